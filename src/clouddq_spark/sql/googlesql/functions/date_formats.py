"""FORMAT_DATE, PARSE_DATE and their kin. Spark's own patterns are stricter in some ways, looser
in others and read the session's settings, so each element is worked out here."""

import re
from dataclasses import replace
from typing import NamedTuple

from clouddq_spark.sql.googlesql import clock
from clouddq_spark.sql.googlesql.casts import cast, zone_or
from clouddq_spark.sql.googlesql.registry import function, reader
from clouddq_spark.sql.googlesql.types import STRING, TEMPORAL_KINDS, TIME, TIMESTAMP, Type
from clouddq_spark.sql.googlesql.values import Call, Value, let, listed, unsupported
from clouddq_spark.sql.quoting import literal

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday"
_SHORTHANDS = {
    "%F": "%Y-%m-%d",
    "%T": "%H:%M:%S",
    "%X": "%H:%M:%S",
    "%R": "%H:%M",
    "%r": "%I:%M:%S %p",
    "%D": "%m/%d/%y",
    "%x": "%m/%d/%y",
    "%c": "%a %b %e %H:%M:%S %Y",
    "%h": "%b",
    "%n": "\n",
    "%t": "\t",
}
_PIECE = re.compile(r"%E[0-9*]*.|%.|%|[^%]+", re.DOTALL)


def _padded(number: str, width: int = 2, padding: str = "0") -> str:
    return f"lpad(CAST({number} AS STRING), {width}, '{padding}')"


def _named(names: str, number: str) -> str:
    return f"elt({number}, {listed(map(literal, names.split()))})"


_HOUR_12 = "pmod(hour({t}) - 1, 12) + 1"
_FRACTION = "rpad(substr(CAST({t} AS STRING), 21), 6, '0')"
_SECOND = _padded("second({t})")
# {t} is a TIMESTAMP_NTZ and {d} its date.
_WRITERS = {
    "%Y": "CAST(year({d}) AS STRING)",
    "%E4Y": _padded("year({d})", 4),
    "%y": _padded("year({d}) % 100"),
    "%C": _padded("year({d}) DIV 100"),
    "%G": "CAST(date_part('YEAROFWEEK', {d}) AS STRING)",
    "%g": _padded("date_part('YEAROFWEEK', {d}) % 100"),
    "%Q": "CAST(quarter({d}) AS STRING)",
    "%m": _padded("month({d})"),
    "%B": _named(_MONTHS, "month({d})"),
    "%b": f"left({_named(_MONTHS, 'month({d})')}, 3)",
    "%d": _padded("day({d})"),
    "%e": _padded("day({d})", padding=" "),
    "%j": _padded("dayofyear({d})", 3),
    "%A": _named(_DAYS, "dayofweek({d})"),
    "%a": f"left({_named(_DAYS, 'dayofweek({d})')}, 3)",
    "%u": "CAST(weekday({d}) + 1 AS STRING)",
    "%w": "CAST(dayofweek({d}) - 1 AS STRING)",
    "%U": _padded("(dayofyear({d}) + 7 - dayofweek({d})) DIV 7"),
    "%W": _padded("(dayofyear({d}) + 6 - weekday({d})) DIV 7"),
    "%V": _padded("weekofyear({d})"),
    "%H": _padded("hour({t})"),
    "%k": _padded("hour({t})", padding=" "),
    "%I": _padded(_HOUR_12),
    "%l": _padded(_HOUR_12, padding=" "),
    "%p": "IF(hour({t}) < 12, 'AM', 'PM')",
    "%P": "IF(hour({t}) < 12, 'am', 'pm')",
    "%M": _padded("minute({t})"),
    "%S": _SECOND,
    "%E0S": _SECOND,
    "%E*S": "substr(CAST({t} AS STRING), 18)",
    **{f"%E{n}S": f"concat({_SECOND}, '.', rpad({_FRACTION}, {n}, '0'))" for n in range(1, 10)},
    "%s": "CAST(unix_seconds({instant}) AS STRING)",
    "%z": "{offset}",
    "%Ez": "{offset_with_colon}",
    "%Z": "'UTC'",
}


class _Field(NamedTuple):
    name: str
    pattern: str
    value: str = "{}"


def _any_of(names: str) -> str:
    return f"(?i:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in names.split())})"


_TWO_DIGITS = r"\d\d?+"
_OFFSET = r"[Zz]|[+-]\d\d?(?::?\d\d)?"
_SHORT_MONTHS = f"array({listed(literal(name[:3].lower()) for name in _MONTHS.split())})"
_FIELDS = {
    "%Y": _Field("year", r"(?!0{4}|0+\b)\d{1,4}+", "lpad({}, 4, '0')"),
    "%E4Y": _Field("year", r"(?!0000)\d{4}"),
    "%y": _Field("year", _TWO_DIGITS, "1969 + pmod(CAST({} AS INT) - 69, 100)"),
    "%m": _Field("month", _TWO_DIGITS),
    **dict.fromkeys(
        ["%b", "%B"],
        _Field("month", _any_of(_MONTHS), f"array_position({_SHORT_MONTHS}, lower(left({{}}, 3)))"),
    ),
    "%Q": _Field("month", "[1-4]", "CAST({} AS INT) * 3 - 2"),
    **dict.fromkeys(["%d", "%e"], _Field("day", _TWO_DIGITS)),
    "%j": _Field("day_of_year", r"\d{1,3}+", "CAST({} AS INT)"),
    **dict.fromkeys(["%a", "%A"], _Field("weekday", _any_of(_DAYS))),
    **dict.fromkeys(["%H", "%k"], _Field("hour", _TWO_DIGITS)),
    **dict.fromkeys(["%I", "%l"], _Field("hour_12", "(?>1[0-2]|0?[1-9])", "CAST({} AS INT) % 12")),
    **dict.fromkeys(["%p", "%P"], _Field("half", "(?i:[ap]m)", "IF(lower({}) = 'pm', 12, 0)")),
    "%M": _Field("minute", _TWO_DIGITS),
    **dict.fromkeys(["%S", "%E0S"], _Field("second", _TWO_DIGITS)),
    "%E*S": _Field("second", r"\d\d?+(?:\.\d+)?"),
    **{f"%E{n}S": _Field("second", rf"\d\d?+(?:\.\d{{1,{n}}})?") for n in range(1, 10)},
    "%s": _Field("epoch", r"-?\d{1,11}+", "CAST({} AS BIGINT)"),
    **dict.fromkeys(["%z", "%Ez"], _Field("zone", _OFFSET)),
    "%Z": _Field("zone", clock.ZONE),
}
ELEMENTS = {"FORMAT": [*_WRITERS, *_SHORTHANDS, "%%"], "PARSE": [*_FIELDS, *_SHORTHANDS, "%%"]}


def _pieces(text: str, use: str) -> list[str]:
    for piece in _PIECE.findall(text):
        if piece.startswith("%") and piece not in ELEMENTS[use]:
            raise unsupported(f"The format element {piece}")
    return _PIECE.findall(_PIECE.sub(lambda found: _SHORTHANDS.get(found[0], found[0]), text))


@reader("output_format")
def read_output_format(text: str) -> list[str]:
    return _pieces(text, "FORMAT")


@reader("input_format")
def read_input_format(text: str) -> list[str]:
    return _pieces(text, "PARSE")


@function("FORMAT_DATE", "output_format DATE|DATETIME|TIMESTAMP")
@function("FORMAT_DATETIME", "output_format DATETIME|TIMESTAMP")
@function("FORMAT_TIME", "output_format TIME")
@function("FORMAT_TIMESTAMP", "output_format TIMESTAMP|DATETIME STRING?")
def write(call: Call, pieces: list[str], value: Value, zone: Value | None = None) -> Value:
    if "%Z" in pieces and not clock.is_utc(zone):
        raise unsupported("The format element %Z outside UTC")
    instant = value if value.type == TIMESTAMP else clock.instant(value)
    fillings = {
        "instant": instant,
        "offset": clock.offset_text(instant, zone, ""),
        "offset_with_colon": clock.offset_text(instant, zone, ":"),
    }

    def text(shown: Value) -> str:
        day = value if value.kind == "DATE" else f"CAST({shown} AS DATE)"
        parts = [
            _WRITERS[piece].format(t=shown, d=day, **fillings)
            if piece in _WRITERS
            else literal(piece.replace("%%", "%"))
            for piece in pieces
        ]
        return f"IF({value} IS NULL, NULL, concat({listed(parts)}))"

    return Value(let(clock.civil(value, zone).sql, text), STRING)


@function("PARSE_DATE PARSE_DATETIME PARSE_TIME", "input_format STRING")
@function("PARSE_TIMESTAMP", "input_format STRING STRING?")
def read(call: Call, pieces: list[str], text: Value, zone: Value | None = None) -> Value:
    type = Type(call.name.removeprefix("PARSE_"))
    pattern = literal(rf"^\s*{''.join(map(_pattern, pieces))}\s*\z")
    fields = [_FIELDS[piece] for piece in pieces if piece in _FIELDS]
    found = {
        field.name: field.value.format(f"regexp_extract({text}, {pattern}, {group})")
        for group, field in enumerate(fields, 1)
    }
    attempt = f"IF({text} RLIKE {pattern}, {_assemble(call, found, type, zone)}, NULL)"
    inputs = [text, zone] if zone else [text]
    return Value(call.checked(attempt, "text that does not fit the format", *inputs), type)


def _pattern(piece: str) -> str:
    if piece in _FIELDS:
        return (" ?" if piece in ("%e", "%k", "%l") else "") + f"({_FIELDS[piece].pattern})"
    text = piece.replace("%%", "%")
    return r"\s*".join(map(re.escape, re.split(r"\s+", text)))


def _assemble(call: Call, found: dict[str, str], type: Type, zone: Value | None) -> str:
    if "epoch" in found:
        return cast(call, Value(f"timestamp_seconds({found['epoch']})", TIMESTAMP), type).sql
    day = "'1970-01-01'" if type == TIME else _day(found)
    hour = found.get("hour", "0")
    if "hour_12" in found:
        hour = f"{found['hour_12']} + {found.get('half', 0)}"
    parts = [day, "' '", hour, "':'", found.get("minute", "0"), "':'", found.get("second", "0")]
    if type == TIMESTAMP:
        parts += ["' '", zone_or(found.get("zone", "''"), zone or "'UTC'")]
    # Spark's cast to DATE would pass over a time that does not exist.
    via = "TIMESTAMP_NTZ" if type.kind == "DATE" else type.spark
    return f"CAST(try_cast(concat({listed(parts)}) AS {via}) AS {type.spark})"


def _day(found: dict[str, str]) -> str:
    year = found.get("year", "1970")
    if number := found.get("day_of_year"):
        day = f"date_add(make_date(CAST({year} AS INT), 1, 1), {number} - 1)"
        return f"IF(dayofyear({day}) = {number}, CAST({day} AS STRING), NULL)"
    return f"concat({year}, '-', {found.get('month', 1)}, '-', {found.get('day', 1)})"


_CAST_ELEMENTS = {
    "YYYY": "%E4Y",
    "MONTH": "%B",
    "MON": "%b",
    "MM": "%m",
    "DDD": "%j",
    "DD": "%d",
    "HH24": "%H",
    "HH12": "%I",
    "HH": "%I",
    "MI": "%M",
    **{f"SS.FF{digits}": f"%E{digits}S" for digits in range(1, 7)},
    "SS": "%S",
    "AM": "%p",
    "PM": "%p",
    "TZH:TZM": "%Ez",
}


@reader("cast_format")
def read_cast_format(text: str) -> list[str]:
    """The format of `CAST(... FORMAT 'YYYY-MM-DD')`, in the elements above."""
    pieces = []
    known = "|".join(map(re.escape, _CAST_ELEMENTS))
    for word, quoted, other in re.findall(rf'(?is)(?!SSSSS)({known})|"([^"]*)"|(.)', text):
        if other not in "-./,';: ":
            raise unsupported(f"CAST with FORMAT {text!r}")
        if word in ("am", "pm"):
            pieces.append("%P")
        elif word.upper().startswith("MON") and not word.istitle():
            pieces.append(_CAST_ELEMENTS[word.upper()] + ("^" if word[0].isupper() else "_"))
        else:
            pieces.append(_CAST_ELEMENTS.get(word.upper()) or (quoted + other).replace("%", "%%"))
    return pieces


for _month in ("%B", "%b"):
    _WRITERS[f"{_month}^"] = f"upper({_WRITERS[_month]})"
    _WRITERS[f"{_month}_"] = f"lower({_WRITERS[_month]})"
    _FIELDS[f"{_month}^"] = _FIELDS[f"{_month}_"] = _FIELDS[_month]


def cast_with_format(call: Call, pieces: list[str], value: Value, to: Type) -> Value:
    if value.type == STRING and to.kind in TEMPORAL_KINDS:
        return read(replace(call, name=f"PARSE_{to.kind}"), pieces, value)
    if value.kind in TEMPORAL_KINDS and to == STRING:
        return write(call, pieces, value)
    raise unsupported(f"CAST from {value.kind} to {to.kind} with FORMAT")
