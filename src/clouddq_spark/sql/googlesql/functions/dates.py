"""Dates, datetimes, times and timestamps. As in BigQuery, the argument's type, not the
function's name, decides how it is treated."""

from dataclasses import dataclass

from clouddq_spark.sql.googlesql import clock
from clouddq_spark.sql.googlesql.casts import cast, timestamp_from_text
from clouddq_spark.sql.googlesql.clock import MICROS, MONTHS, civil, date_of, instant, micros
from clouddq_spark.sql.googlesql.coercion import as_kind, unify
from clouddq_spark.sql.googlesql.registry import function, reader, templates
from clouddq_spark.sql.googlesql.types import (
    DATE,
    DATETIME,
    INT64,
    INTERVAL,
    TEMPORAL_KINDS,
    TIME,
    TIMESTAMP,
    Type,
)
from clouddq_spark.sql.googlesql.values import (
    Call,
    Value,
    constant,
    invalid,
    let,
    listed,
    unsupported,
)

_WEEKDAYS = ["SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"]
_WEEK_STARTS = {"WEEK": 1, "ISOWEEK": 2} | {f"WEEK({d})": n for n, d in enumerate(_WEEKDAYS, 1)}
_MOST_DAYS = 10_000 * 366
_TIME_PARTS = [part for part in MICROS if part != "DAY"]
_FIELDS = {
    "DAY": "day({})",
    "DAYOFWEEK": "dayofweek({})",
    "DAYOFYEAR": "dayofyear({})",
    "ISOWEEK": "weekofyear({})",
    "MONTH": "month({})",
    "QUARTER": "quarter({})",
    "YEAR": "year({})",
    "ISOYEAR": "date_part('YEAROFWEEK', {})",
}
_TAKES = {
    "DATE": "DATE|DATETIME|TIMESTAMP",
    "DATETIME": "DATETIME|TIMESTAMP",
    "TIMESTAMP": "TIMESTAMP|DATETIME",
    "TIME": "TIME",
}

templates(
    __name__,
    ("CURRENT_TIMESTAMP", "", TIMESTAMP, "current_timestamp()"),
    ("UNIX_DATE", "DATE", INT64, "unix_date({})"),
    ("UNIX_SECONDS", "TIMESTAMP", INT64, "unix_seconds({})"),
    ("UNIX_MILLIS", "TIMESTAMP", INT64, "unix_millis({})"),
    ("UNIX_MICROS", "TIMESTAMP", INT64, "unix_micros({})"),
)


@reader("part")
def read_part(text: str) -> str:
    if text.upper() not in {*MICROS, *_WEEK_STARTS, *_FIELDS, "DATE", "TIME", "DATETIME"}:
        raise unsupported(f"The date part {text}")
    return text.upper()


def _check_part(call: Call, value: Value, part: str, others: tuple[str, ...] = ()) -> None:
    allowed = [] if value.kind == "TIME" else ["DAY", *_WEEK_STARTS, *MONTHS, "ISOYEAR", *others]
    if part not in allowed + ([] if value.kind == "DATE" else _TIME_PARTS):
        raise invalid(f"{call.name} does not take {part} with a {value.kind}")


@function("CURRENT_DATE CURRENT_DATETIME CURRENT_TIME", "STRING?")
def current(call: Call, zone: Value | None = None) -> Value:
    now = Value("current_timestamp()", TIMESTAMP)
    return extract(call, now, call.name.removeprefix("CURRENT_"), zone)


def extract(call: Call, value: Value, part: str, zone: Value | None = None) -> Value:
    _check_part(call, value, part, (*_FIELDS, "DATE", "TIME", "DATETIME"))
    if part in ("DATE", "DATETIME"):
        return (date_of if part == "DATE" else civil)(value, zone)
    if part == "TIME":
        return Value(clock.time_of(value, zone), TIME)
    if part in ("HOUR", "MINUTE", "SECOND"):
        return Value(f"{part.lower()}({civil(value, zone)})", INT64)
    if part in MICROS and part != "DAY":
        return Value(f"(pmod({micros(value)}, 1000000) DIV {MICROS[part]})", INT64)
    day = date_of(value, zone).sql
    if part in _FIELDS:
        return Value(_FIELDS[part].format(day), INT64)
    return Value(let(day, lambda d: f"((dayofyear({d}) + 6 - {_into_week(d, part)}) DIV 7)"), INT64)


def _into_week(day: object, week: str) -> str:
    return f"pmod(dayofweek({day}) - {_WEEK_STARTS[week]}, 7)"


def _first_day(day: object, part: str) -> str:
    if part in MONTHS:
        return f"trunc({day}, '{part}')"
    if part == "ISOYEAR":
        return _first_day(f"make_date({_FIELDS[part].format(day)}, 1, 4)", "ISOWEEK")
    if part == "DAY":
        return str(day)
    return let(str(day), lambda d: f"date_sub({d}, {_into_week(d, part)})")


def truncate(call: Call, value: Value, part: str, zone: Value | None = None) -> Value:
    _check_part(call, value, part)
    if part in _TIME_PARTS:
        shown = micros(value if clock.is_utc(zone) else civil(value, zone))
        return _shifted(value, f"(-pmod({shown}, {MICROS[part]}L))")
    day = Value(_first_day(date_of(value, zone), part), DATE)
    return instant(day, zone) if value.kind == "TIMESTAMP" else cast(call, day, value.type)


def _shifted(value: Value, microseconds: str) -> Value:
    if value.kind == "TIMESTAMP":
        return Value(f"timestamp_micros({micros(value)} + {microseconds})", TIMESTAMP)
    moved = Value(clock.later(civil(value), microseconds), DATETIME)
    return Value(clock.time_of(moved), TIME) if value.kind == "TIME" else moved


def difference(call: Call, end: Value, start: Value, part: str) -> Value:
    kinds = {end.kind, start.kind} - {"STRING", "NULL"}
    if not kinds or ("TIMESTAMP" in kinds and (len(kinds) > 1 or part not in MICROS)):
        # Types that BigQuery would not take, as when a DATETIME was stored as a TIMESTAMP.
        own = Type(call.name.removesuffix("_DIFF"))
        own = DATETIME if own == DATE and part in _TIME_PARTS else own
        end, start = cast(call, end, own), cast(call, start, own)
    (end, start), type = unify(call, [end, start])
    _check_part(call, end, part)
    if type != TIMESTAMP:
        return Value(f"({_ordinal(end, part)} - {_ordinal(start, part)})", INT64)
    if part not in MICROS:
        raise invalid(f"{call.name} does not take {part} with a TIMESTAMP")
    return Value(f"(({micros(end)} - {micros(start)}) DIV {MICROS[part]})", INT64)


def _ordinal(value: Value, part: str) -> str:
    """A number that rises by one at each boundary of `part`."""
    if part in _TIME_PARTS:
        # Counted from before the year 1, so that DIV rounds down.
        return f"(({micros(value)} + {800_000 * MICROS['DAY']}) DIV {MICROS[part]})"
    day = date_of(value)
    if part in _WEEK_STARTS:
        return f"((unix_date({day}) + {700_000 * 7 + 5 - _WEEK_STARTS[part]}) DIV 7)"
    if part in ("MONTH", "QUARTER"):
        return f"((year({day}) * 12 + month({day}) - 1) DIV {MONTHS[part]})"
    return f"unix_date({day})" if part == "DAY" else _FIELDS[part].format(day)


@dataclass(frozen=True)
class Span:
    """What `INTERVAL count part` says."""

    count: Value
    part: str

    @property
    def days(self) -> int | None:
        return {"DAY": 1, "WEEK": 7}.get(self.part)

    def value(self, call: Call) -> Value:
        """Its length, in which a month has 30 days, as when BigQuery compares intervals."""
        days = self.days or 30 * MONTHS.get(self.part, 0)
        unit = days * MICROS["DAY"] or MICROS[self.part]
        most = _MOST_DAYS * MICROS["DAY"] // unit
        return Value(_within(call, self.count, most, f"({self.count} * {unit}L)"), INTERVAL)


def add(call: Call, value: Value, span: Span, sign: str = "") -> Value:
    _check_part(call, value, span.part)
    sign = "-" if call.name.endswith("_SUB") else sign
    if span.part in MONTHS:
        if value.kind == "TIMESTAMP":
            return instant(add(call, civil(value), span, sign))
        months = f"make_ym_interval(0, {_small(call, span.count, sign, MONTHS[span.part])})"
        return Value(f"({value} + {months})", value.type)
    if value.kind == "DATE" and span.days:
        return Value(f"date_add({value}, {_small(call, span.count, sign, span.days)})", DATE)
    return shift(value, span.value(call), sign)


def shift(value: Value, interval: Value, sign: str) -> Value:
    return _shifted(value, f"({sign}{interval})")


def _small(call: Call, count: Value, sign: str, factor: int) -> str:
    return _within(call, count, _MOST_DAYS, f"(CAST({sign}{count} AS INT) * {factor})")


def _within(call: Call, count: Value, most: int, sql: str) -> str:
    """Outside ANSI mode, Spark would let a larger count wrap around."""
    if count.constant is not None and abs(count.constant) <= most:
        return sql
    return call.unless(f"{count} NOT BETWEEN -{most} AND {most}", "a date out of range", sql)


for _name, _kinds in _TAKES.items():
    function(f"{_name}_TRUNC", f"{_kinds} part STRING?")(truncate)
    _either = f"{_kinds}|STRING" if _name in ("DATE", "TIME") else f"{_kinds}|DATE|STRING"
    function(f"{_name}_DIFF", f"{_either} {_either} part")(difference)
    function(f"{_name}_ADD {_name}_SUB", f"{_kinds} span")(add)


@function("DATE_BUCKET DATETIME_BUCKET TIMESTAMP_BUCKET", "TIMESTAMP|DATETIME|DATE span ANY?")
def bucket(call: Call, value: Value, width: Span, origin: Value | None = None) -> Value:
    if width.part in MONTHS or (width.count.constant or 0) < 1:
        raise unsupported(f"{call.name} by months, or by a width that is not a positive constant,")
    _check_part(call, value, width.part)
    start = cast(call, origin or constant("1950-01-01"), value.type)
    excess = f"pmod({micros(value)} - {micros(start)}, {width.value(call)})"
    return cast(call, _shifted(value, f"(-{excess})"), value.type)


@function("LAST_DAY", "DATE|DATETIME part?")
def last_day(call: Call, value: Value, part: str = "MONTH") -> Value:
    day = date_of(value)
    _check_part(call, day, part)
    # From a period's first day, this many days lead into the next period.
    days = {"DAY": 1, "MONTH": 31, "QUARTER": 92, "YEAR": 366, "ISOYEAR": 380}.get(part, 7)
    following = _first_day(f"date_add({_first_day(day, part)}, {days})", part)
    return Value(f"date_sub({following}, 1)", DATE)


@function("DATE_FROM_UNIX_DATE TIMESTAMP_SECONDS TIMESTAMP_MILLIS TIMESTAMP_MICROS", "INT64")
def from_epoch(call: Call, count: Value) -> Value:
    part = {"DATE": "DAY", "SECONDS": "SECOND", "MILLIS": "MILLISECOND", "MICROS": "MICROSECOND"}
    unit = MICROS[part[call.name.rpartition("_")[2]]]
    first, end = (days * MICROS["DAY"] // unit for days in (-719_162, 2_932_897))
    outside = f"{count} NOT BETWEEN {first} AND {end - 1}"
    sql = call.unless(outside, "a date out of range", f"{call.name.lower()}({count})")
    return Value(sql, DATE if unit == MICROS["DAY"] else TIMESTAMP)


def _from_numbers(call: Call, layout: str, spark_type: str, *given: Value) -> str:
    numbers = [as_kind(call, number, ["INT64"]) for number in given]
    text = f"format_string('{layout}', {listed(numbers)})"
    strict = f"regexp_extract({text}, '^(?!0000)[0-9]{{4}}(-[0-9]+){{2}}( [0-9:]+)?$', 0)"
    return call.checked(f"try_cast({strict} AS {spark_type})", "no such date or time", *numbers)


def _local(call: Call, value: Value, zone: Value | None, *others: Value) -> Value:
    if others:
        raise invalid(f"{call.name} does not take {len(others) + 2} arguments")
    value = as_kind(call, value, TEMPORAL_KINDS)
    return civil(value, zone and as_kind(call, zone, ["STRING"]))


@function("DATE", "ANY ANY? INT64?")
def date(call: Call, value: Value, *rest: Value) -> Value:
    if len(rest) == 2:
        return Value(_from_numbers(call, "%04d-%d-%d", "DATE", value, *rest), DATE)
    if value.kind == "STRING":
        value = cast(call, value, TIMESTAMP)
    return value if value.kind == "DATE" else date_of(_local(call, value, *rest or [None]))


@function("DATETIME", "ANY ANY? INT64*")
def datetime(call: Call, value: Value, *rest: Value) -> Value:
    if len(rest) == 5:
        sql = _from_numbers(call, "%04d-%d-%d %d:%d:%d", "TIMESTAMP_NTZ", value, *rest)
        return Value(sql, DATETIME)
    if len(rest) == 1 and rest[0].kind == "TIME":
        return _shifted(as_kind(call, value, ["DATE"]), micros(rest[0]))
    if value.kind == "STRING":
        value = cast(call, value, TIMESTAMP if rest else DATETIME)
    return _local(call, value, *rest or [None])


@function("TIME", "ANY ANY? INT64?")
def time(call: Call, value: Value, *rest: Value) -> Value:
    if len(rest) == 2:
        sql = _from_numbers(call, "1970-01-01 %d:%d:%d", "TIMESTAMP_NTZ", value, *rest)
        return Value(sql, TIME)
    return Value(clock.time_of(_local(call, value, *rest or [None])), TIME)


@function("TIMESTAMP", "STRING|DATE|DATETIME|TIMESTAMP STRING?")
def timestamp(call: Call, value: Value, zone: Value | None = None) -> Value:
    if value.kind == "STRING":
        attempt = timestamp_from_text(value, zone or "'UTC'")
        inputs = [value, zone] if zone else [value]
        return Value(
            call.checked(attempt, "a STRING that is no valid TIMESTAMP", *inputs), TIMESTAMP
        )
    return value if value.kind == "TIMESTAMP" else instant(value, zone)
