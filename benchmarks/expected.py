"""The right answers, counted by DuckDB in the files as they were written.

python -m benchmarks.expected FOLDER RULE_SET
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import duckdb

from benchmarks import rules
from benchmarks.rules import Counts, Rule


def count(database: duckdb.DuckDBPyConnection, rule: Rule) -> Counts:
    column = rule.column
    unknown = f"({rule.sql}) IS NULL" if isinstance(rule, rules.NotBelow) else "false"
    keys = (
        f"SELECT count(*) AS copies FROM data WHERE {column} IS NOT NULL "
        f"GROUP BY {column} HAVING copies > 1"
    )
    query = (
        f"SELECT count(*), count(*) - count({column}), count(*) FILTER ({_breaks(rule)}), "
        f"count(*) FILTER ({unknown}) FROM data"
    )
    [(rows, nulls, failed, unknowns)] = database.sql(query).fetchall()
    if isinstance(rule, rules.Unique):
        [(failed, repeated)] = database.sql(
            f"SELECT sum(copies), count(*) FROM ({keys})"
        ).fetchall()
        return Counts(rows, nulls, failed or 0, repeated_keys=repeated)
    if isinstance(rule, rules.Known):
        query = f"SELECT count(DISTINCT {column}) FROM data WHERE {_breaks(rule)}"
        [(missing,)] = database.sql(query).fetchall()
        return Counts(rows, nulls, failed, missing_keys=missing)
    return Counts(rows, nulls, failed, unknowns)


def _breaks(rule: Rule) -> str:
    match rule:
        case rules.Present(column):
            return f"{column} IS NULL"
        case rules.Listed(column, values):
            return f"{column} NOT IN {values}"
        case rules.Between(column, least, most):
            return f"{column} NOT BETWEEN {least} AND {most}"
        case rules.Forbidden(column, value):
            return f"{column} = {value}"
        case rules.Pattern(column, pattern):
            return f"NOT regexp_full_match({column}, '{pattern}')"
        case rules.NotBelow():
            return f"NOT ({rule.sql})"
        case rules.Known(column):
            return f"{column} NOT IN (SELECT {column} FROM customers)"
    return "false"


def main(folder: Path, rule_set: str) -> None:
    database = duckdb.connect(config={"temp_directory": str(folder / "spill")})
    database.sql("SET enable_progress_bar = false")
    for table in ("data", "customers"):
        if files := sorted(map(str, (folder / table).glob("part-*"))):
            read = database.read_csv if files[0].endswith(".csv") else database.read_parquet
            read(files).create_view(table)
    counts = {rule.id: asdict(count(database, rule)) for rule in rules.RULE_SETS[rule_set]}
    (folder / "expected.json").write_text(json.dumps(counts, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
