"""CAST, by BigQuery's rules for what text is a value and how a value reads as text."""

import contextlib
import re
from collections.abc import Callable
from datetime import date

from clouddq_spark.sql.googlesql import clock
from clouddq_spark.sql.googlesql.types import FLOAT32, FLOAT64, STRING, Type
from clouddq_spark.sql.googlesql.values import (
    Call,
    Value,
    each,
    invalid,
    let,
    listed,
    sharing,
    struct,
)
from clouddq_spark.sql.quoting import literal

_DATE = r"(?!0000)\d{4}-\d\d?-\d\d?"
_TIME = r"\d\d?:\d\d?:\d\d?(?:\.\d{1,6})?"
_DECIMAL = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_FLOAT = rf"{_DECIMAL}|(?i:[+-]?inf(?:inity)?|nan)"
_TIMESTAMP = literal(rf"^\s*({_DATE})(?:[ Tt]({_TIME}))?\s*({clock.ZONE})?\s*\z")


def cast(call: Call, value: Value, to: Type) -> Value:
    if value.type == FLOAT32:
        value = Value(f"CAST({value} AS DOUBLE)", FLOAT64)
    if value.type == to:
        return value
    if value.kind == "NULL":
        return Value(f"CAST(NULL AS {to.spark})", to)
    if to.kind == "DATE" and isinstance(value.constant, str):
        with contextlib.suppress(ValueError):
            if re.fullmatch(_DATE, value.constant):
                return Value(literal(date.fromisoformat(value.constant)), to)
    return sharing(lambda shared: Value(_convert(call, shared, to), to), value)


def _convert(call: Call, value: Value, to: Type) -> str:
    pair = (value.kind, to.kind)
    if pair in _ALWAYS:
        return _ALWAYS[pair](value)
    if pair in _ATTEMPTS:
        attempt = _ATTEMPTS[pair](value, to.spark)
        return call.checked(attempt, f"a {value.kind} that is no valid {to.kind}", value)
    if pair == ("ARRAY", "ARRAY"):
        return each(value, lambda element: cast(call, element, to.element))
    if pair == ("STRUCT", "STRUCT") and len(value.type.fields) == len(to.fields):
        pairs = zip(value.fields(), to.fields, strict=True)
        fields = [(name, cast(call, field, type)) for (_, field), (name, type) in pairs]
        return f"IF({value} IS NULL, NULL, {struct(fields)})"
    raise invalid(f"{value.kind} cannot be cast to {to.kind}")


def as_text(value: Value) -> Value:
    return cast(Call("CAST"), value, STRING)


def _whole(text: Value, pattern: str) -> str:
    """The text without its padding if it has this form, else '', which no cast takes."""
    padded = literal(rf"^\s*({pattern})\s*\z")
    return f"regexp_extract({text}, {padded}, 1)"


def _integer(text: Value, spark_type: str) -> str:
    digits = f"substring_index(lower({_whole(text, '[+-]?0[xX]0*[0-9a-fA-F]{1,16}')}), 'x', -1)"
    signed = f"concat(IF(contains({text}, '-'), '-', ''), conv({digits}, 16, 10))"
    return f"coalesce(try_cast({text} AS BIGINT), try_cast({signed} AS BIGINT))"


def timestamp_from_text(text: Value, zone: object = "'UTC'") -> str:
    day, time, own_zone = (f"regexp_extract({text}, {_TIMESTAMP}, {n})" for n in (1, 2, 3))
    day, time = f"nullif({day}, '')", f"coalesce(nullif({time}, ''), '0:0:0')"
    parts = [day, "' '", time, "' '", zone_or(own_zone, zone)]
    return f"try_cast(concat({listed(parts)}) AS TIMESTAMP)"


def zone_or(written: str, otherwise: object) -> str:
    zone = f"regexp_replace({written}, '^(?i:z|utc|gmt)$', 'UTC')"
    return f"coalesce(nullif({zone}, ''), {otherwise})"


def _float_text(value: Value) -> str:
    short = f"format_string('%.15g', {value})"
    digits = f"IF(try_cast({short} AS DOUBLE) = {value}, {short}, format_string('%.17g', {value}))"
    trimmed = f"regexp_replace({digits}, '(?:([.][0-9]*[1-9])|[.])0*(?=e|$)|inity', '$1')"
    return f"IF({value} IS NULL, NULL, lower({trimmed}))"


def repaired_text(data: Value) -> str:
    """Bytes as text. The pass through Java's strings replaces whatever is not UTF-8."""
    return f"regexp_replace(CAST({data} AS STRING), '^', '')"


def _valid_text(data: Value, spark_type: str) -> str:
    return let(repaired_text(data), lambda x: f"IF(CAST({x} AS BINARY) = {data}, {x}, NULL)")


def _plainly(spark_type: str) -> Callable[[Value], str]:
    return lambda value: f"CAST({value} AS {spark_type})"


def _trying(value: Value, spark_type: str) -> str:
    return f"try_cast({value} AS {spark_type})"


def _rounding(value: Value, spark_type: str) -> str:
    return f"try_cast(round({value}) AS {spark_type})"


def _reading(pattern: str, wrapper: str = "{}") -> Callable[[Value, str], str]:
    return lambda text, type: f"try_cast({wrapper.format(_whole(text, pattern))} AS {type})"


_ALWAYS: dict[tuple[str, str], Callable[[Value], str]] = {
    **{(kind, "FLOAT64"): _plainly("DOUBLE") for kind in ("INT64", "NUMERIC")},
    **{(kind, "STRING"): _plainly("STRING") for kind in ("INT64", "BOOL", "DATE")},
    ("BOOL", "INT64"): _plainly("BIGINT"),
    ("INT64", "BOOL"): lambda value: f"({value} <> 0)",
    ("STRING", "BYTES"): _plainly("BINARY"),
    ("FLOAT64", "STRING"): _float_text,
    ("NUMERIC", "STRING"): lambda value: f"format_number({value}, '0.{'#' * value.type.scale}#')",
    ("DATETIME", "STRING"): clock.civil_text,
    ("TIME", "STRING"): lambda value: f"substr({clock.civil_text(value)}, 12)",
    ("TIMESTAMP", "STRING"): clock.timestamp_text,
    **{(kind, "DATE"): lambda x: clock.date_of(x).sql for kind in ("DATETIME", "TIMESTAMP")},
    **{(kind, "TIME"): clock.time_of for kind in ("DATETIME", "TIMESTAMP")},
    **{(kind, "DATETIME"): lambda x: clock.civil(x).sql for kind in ("DATE", "TIMESTAMP")},
    **{(kind, "TIMESTAMP"): lambda x: clock.instant(x).sql for kind in ("DATE", "DATETIME")},
}
# These give NULL where BigQuery raises an error.
_ATTEMPTS: dict[tuple[str, str], Callable[[Value, str], str]] = {
    **{(kind, "NUMERIC"): _trying for kind in ("INT64", "NUMERIC", "FLOAT64")},
    **{(kind, "INT64"): _rounding for kind in ("NUMERIC", "FLOAT64")},
    ("BYTES", "STRING"): _valid_text,
    ("STRING", "INT64"): _integer,
    ("STRING", "FLOAT64"): _reading(_FLOAT),
    ("STRING", "NUMERIC"): _reading(_DECIMAL),
    ("STRING", "BOOL"): _reading(r"(?i:^true\z|^false\z)"),
    ("STRING", "DATE"): _reading(_DATE),
    ("STRING", "DATETIME"): _reading(f"{_DATE}(?:[ Tt]{_TIME})?", "upper({})"),
    ("STRING", "TIME"): _reading(_TIME, "concat('1970-01-01 ', nullif({}, ''))"),
    ("STRING", "TIMESTAMP"): lambda text, _: timestamp_from_text(text),
}
