"""Writes a synthetic `customer_master` with known defects, dated relative to today.

There are 50 customers for each of 14 days, the last of which was three days ago, and one day has
100 more. The comments in spec.yaml give what each check should find.
"""

import csv
import sys
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

COLUMNS = ("client_id", "ssn", "email", "gender", "dob", "ingested_at")


def customers(today: date) -> list[dict[str, str]]:
    ages_in_days = [3 + number // 50 for number in range(700)] + [9] * 100
    rows = [
        {
            "client_id": f"C{number:05}",
            # Numbers that start with 000 are never issued.
            "ssn": f"000-{number % 100:02}-{number:04}",
            "email": f"customer{number}@example.com",
            "gender": "FMX"[number % 3],
            "dob": str(date(1950, 1, 1) + timedelta(days=23 * number)),
            "ingested_at": f"{today - timedelta(days=age)} {number % 24:02}:30:00",
        }
        for number, age in enumerate(ages_in_days)
    ]
    defects = {
        "client_id": ["", "", "", "  ", "\t", "C00500", "C00501"],
        "ssn": ["000123456", "000-12-345", "unknown", "000-12-34567", ""],
        "email": ["no.at.example.com", "two@@example.com", "a b@example.com", "x@y", "@", "", ""],
        "gender": ["f", "Female", "?"],
        "dob": ["1990-02-30", "31/12/1985", str(today + timedelta(days=400)), ""],
    }
    untouched = iter(rows)
    for column, values in defects.items():
        for value in values:
            next(untouched)[column] = value
    return rows


def main(file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, COLUMNS)
        writer.writeheader()
        writer.writerows(customers(datetime.now(timezone.utc).date()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
