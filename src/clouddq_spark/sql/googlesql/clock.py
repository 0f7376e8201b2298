"""Moving between instants and wall-clock time without the session's time zone.

Spark's date_trunc, date_format, to_date and casts from TIMESTAMP all read that setting, so
everything here goes through microseconds since 1970 and TIMESTAMP_NTZ.
"""

import re

from clouddq_spark.sql.googlesql.types import DATE, DATETIME, TIMESTAMP
from clouddq_spark.sql.googlesql.values import Value
from clouddq_spark.sql.quoting import literal

EPOCH = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"
MICROS = {
    "MICROSECOND": 1,
    "MILLISECOND": 10**3,
    "SECOND": 10**6,
    "MINUTE": 60 * 10**6,
    "HOUR": 3600 * 10**6,
    "DAY": 86400 * 10**6,
}
MONTHS = {"MONTH": 1, "QUARTER": 3, "YEAR": 12}
ZONE = r"[Zz]|(?i:UTC|GMT)|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|[A-Za-z]+(?:/[\w+-]+)+"


def is_utc(zone: Value | None) -> bool:
    return zone is None or bool(re.fullmatch(r"(?i)UTC|[+-]00?(:00)?", zone.constant or ""))


def micros(value: Value) -> str:
    """Microseconds since 1970-01-01 00:00, on the value's own clock."""
    if value.kind == "TIMESTAMP":
        return f"unix_micros({value})"
    if value.kind == "DATE":
        return f"(unix_date({value}) * {MICROS['DAY']}L)"
    return f"CAST(CAST({value} - {EPOCH} AS DECIMAL(18, 6)) * 1000000 AS BIGINT)"


def later(civil_time: object, microseconds: str) -> str:
    return f"({civil_time} + {microseconds} * INTERVAL '0.000001' SECOND)"


def civil(value: Value, zone: Value | None = None) -> Value:
    """The DATETIME that a clock in `zone` shows."""
    if value.kind == "DATE":
        return Value(f"CAST({value} AS TIMESTAMP_NTZ)", DATETIME)
    if value.kind != "TIMESTAMP":
        return Value(value.sql, DATETIME)
    in_utc = later(EPOCH, micros(value))
    return Value(in_utc if is_utc(zone) else f"convert_timezone('UTC', {zone}, {in_utc})", DATETIME)


def instant(value: Value, zone: Value | None = None) -> Value:
    """The TIMESTAMP at which a clock in `zone` shows `value`."""
    if not is_utc(zone):
        value = Value(f"convert_timezone({zone}, 'UTC', {civil(value)})", DATETIME)
    return Value(f"timestamp_micros({micros(value)})", TIMESTAMP)


def date_of(value: Value, zone: Value | None = None) -> Value:
    return value if value.kind == "DATE" else Value(f"CAST({civil(value, zone)} AS DATE)", DATE)


def time_of(value: Value, zone: Value | None = None) -> str:
    return later(EPOCH, f"pmod({micros(civil(value, zone))}, {MICROS['DAY']}L)")


def offset_micros(timestamp: Value, zone: Value | None) -> str:
    return "0" if is_utc(zone) else f"({micros(civil(timestamp, zone))} - {micros(timestamp)})"


def offset_text(timestamp: Value, zone: Value | None, separator: str) -> str:
    """The offset from UTC, such as -08:00."""
    if is_utc(zone):
        return literal(f"+00{separator}00")
    minutes = f"({offset_micros(timestamp, zone)} DIV {MICROS['MINUTE']})"
    parts = f"IF({minutes} < 0, '-', '+'), abs({minutes}) DIV 60, abs({minutes}) % 60"
    return f"format_string('%s%02d{separator}%02d', {parts})"


def civil_text(value: Value) -> str:
    """A DATETIME as text, with 0, 3 or 6 digits of fraction."""
    padded = f"regexp_replace(CAST({value} AS STRING), '([.][0-9]+)', '$1\\\\0\\\\0')"
    return f"regexp_extract({padded}, '^[^.]+([.]([0-9]{{3}})+)?', 0)"


def timestamp_text(timestamp: Value, zone: Value | None = None) -> str:
    offset = f"replace({offset_text(timestamp, zone, ':')}, ':00', '')"
    return f"concat({civil_text(civil(timestamp, zone))}, {offset})"
