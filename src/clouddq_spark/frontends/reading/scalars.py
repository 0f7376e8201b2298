"""The kinds of single value, each read from the text that was typed."""

import re
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

from clouddq_spark.frontends.reading.shapes import Field, Free, ListOf, Scalar

Bound = Decimal | date | datetime
# An editor's YAML reader takes `010` and `NO` for a number and a Boolean, so schemas allow those.
ANY_SCALAR = {"type": ["string", "number", "boolean"]}
SECONDS = {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "hr": 3600}
SECONDS |= {"day": 86400, "week": 604800}
SECONDS |= {f"{unit}s": length for unit, length in SECONDS.items()}
SECONDS |= {unit[0]: length for unit, length in SECONDS.items()}


def choice(*names: str) -> Scalar:
    """One of `names`, in any letter case."""
    by_lower_case = {name.lower(): name for name in names}

    def parse(text: str) -> str:
        if text.lower() not in by_lower_case:
            raise ValueError(text)
        return by_lower_case[text.lower()]

    spellings = dict.fromkeys([*names, *map(str.swapcase, names)])
    return Scalar(f"one of {', '.join(names)}", parse, {"enum": list(spellings)}, names)


def number_between(least: int, most: int) -> Scalar:
    def parse(text: str) -> float:
        if not least <= float(text) <= most:
            raise ValueError(text)
        return float(text)

    schema = {"type": "number", "minimum": least, "maximum": most}
    return Scalar(f"a number from {least} to {most}", parse, schema)


def parse_number(text: str) -> Decimal:
    number = Decimal(text.lower().replace(".inf", "inf"))
    if number.is_nan():
        raise ValueError(text)
    return number


def parse_bound(text: str) -> Bound:
    if re.fullmatch(r"\d{4}-\d\d?-\d\d?", text):
        return date(*map(int, text.split("-")))
    if not re.match(r"\d{4}-\d\d-\d\d[T ]", text):
        return parse_number(text)
    # Python 3.10 reads only numeric offsets, and fractions of three or six digits.
    text = re.sub(r" ?(Z|UTC)$", "+00:00", text)
    text = re.sub(r"\.(\d+)", lambda found: f".{found[1]:0<6.6}", text)
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).astimezone(timezone.utc)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError(text)
    return text


def _flag(text: str) -> bool:
    return ["false", "no", "off", "true", "yes", "on"].index(text.lower()) >= 3


def _count(text: str) -> int:
    if not 0 <= int(text) < 2**31:
        raise ValueError(text)
    return int(text)


def _duration(text: str) -> timedelta:
    part = r"(\d{1,12}(?:\.\d{1,9})?) ?([a-z]{1,7}) ?"
    parts = re.findall(part, text.lower())
    if not parts or re.sub(part, "", text.lower()) or any(unit not in SECONDS for _, unit in parts):
        raise ValueError(text)
    return timedelta(seconds=sum(float(amount) * SECONDS[unit] for amount, unit in parts))


VALUE = Scalar("text", str, ANY_SCALAR)
TEXT = Scalar("text", _not_blank, ANY_SCALAR)
NAMES = ListOf(TEXT, or_single=True)
FLAG = Scalar("true or false", _flag, {"type": "boolean"})
COUNT = Scalar("a whole number, 0 or more", _count, {"type": "integer", "minimum": 0})
FRACTION = number_between(0, 1)
BOUND = Scalar(
    "a number, or a date or time such as 2024-01-31 09:30:00",
    parse_bound,
    {"type": ["number", "string"]},
)
DURATION = Scalar("a length of time such as 36 hours", _duration, {"type": "string"})
NOTE = Field(Free(), "A note for readers of the spec.")
