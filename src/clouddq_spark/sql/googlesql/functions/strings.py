"""Strings and bytes."""

import re

from clouddq_spark.sql.googlesql import clock
from clouddq_spark.sql.googlesql.casts import as_text
from clouddq_spark.sql.googlesql.registry import function, reader, templates
from clouddq_spark.sql.googlesql.types import BOOL, BYTES, INT64, STRING, array_of
from clouddq_spark.sql.googlesql.values import (
    Call,
    Value,
    constant,
    each,
    int32,
    invalid,
    let,
    listed,
    unsupported,
    variable,
)
from clouddq_spark.sql.quoting import literal

_WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
_WORD_BREAKS = _WHITE_SPACE + '[](){}/|\\<>!?@"^#$&~_,.:;*%+-'
_NEEDLESS_ESCAPE = r"(\\[%_\\])|\\"

templates(
    __name__,
    ("LENGTH", "TEXT", INT64, "length({})"),
    ("CHAR_LENGTH CHARACTER_LENGTH", "STRING", INT64, "length({})"),
    ("BYTE_LENGTH OCTET_LENGTH", "TEXT", INT64, "octet_length({})"),
    ("LOWER", "STRING", STRING, "lower({})"),
    ("UPPER", "STRING", STRING, "upper({})"),
    ("REVERSE", "STRING", STRING, "reverse({})"),
    ("STARTS_WITH", "TEXT TEXT", BOOL, "startswith({}, {})"),
    ("ENDS_WITH", "TEXT TEXT", BOOL, "endswith({}, {})"),
    ("STRPOS", "STRING STRING", INT64, "instr({}, {})"),
    ("REPLACE", "STRING STRING STRING", STRING, "replace({}, {}, {})"),
    ("TRANSLATE", "STRING STRING STRING", STRING, "translate({}, {}, {})"),
    ("UNICODE", "STRING", INT64, "ascii({})"),
    ("SOUNDEX", "STRING", STRING, "soundex(regexp_replace({}, '[^A-Za-z]', ''))"),
    ("EDIT_DISTANCE", "STRING STRING", INT64, "levenshtein({}, {})"),
    ("GENERATE_UUID", "", STRING, "uuid()"),
)


def characters(text: Value) -> Value:
    return Value(f"regexp_extract_all({text}, '(?s).', 0)", array_of(STRING))


@function("CONCAT", "ANY ANY*")
def concat(call: Call, *parts: Value) -> Value:
    if all(isinstance(part.constant, str) for part in parts):
        return constant("".join(part.constant for part in parts))
    if any(part.type == BYTES for part in parts):
        return Value(f"concat({listed(parts)})", BYTES)
    return Value(f"concat({listed(map(as_text, parts))})", STRING)


@function("TRIM LTRIM RTRIM", "STRING STRING?")
def trim(call: Call, text: Value, unwanted: Value | None = None) -> Value:
    spaces = "'" + "".join(f"\\u{ord(space):04x}" for space in _WHITE_SPACE) + "'"
    if call.name == "TRIM":
        return Value(f"btrim({text}, {unwanted or spaces})", STRING)
    return Value(f"{call.name.lower()}({unwanted or spaces}, {text})", STRING)


@function("SUBSTR SUBSTRING", "TEXT INT64 INT64?")
def substr(call: Call, text: Value, position: Value, length: Value | None = None) -> Value:
    start = int32(position)
    if length is None:
        return Value(f"substr({text}, {start})", text.type)
    if position.constant is None or position.constant < 0:
        # Spark would count the length from before the text's start.
        start = f"IF({position} < -length({text}), 1, {start})"
    sql = call.at_least(0, length, f"substr({text}, {start}, {int32(length)})", text, position)
    return Value(sql, text.type)


@function("LEFT RIGHT", "TEXT INT64")
def left_or_right(call: Call, text: Value, length: Value) -> Value:
    count = int32(length)
    start = "1" if call.name == "LEFT" else f"greatest(length({text}) - {count}, 0) + 1"
    return Value(call.at_least(0, length, f"substr({text}, {start}, {count})", text), text.type)


@function("LPAD RPAD", "STRING INT64 STRING?")
def pad(call: Call, text: Value, length: Value, padding: Value | None = None) -> Value:
    padding = padding or constant(" ")
    sql = f"{call.name.lower()}({text}, {int32(length)}, {padding})"
    if not padding.constant:
        sql = call.unless(f"{padding} = ''", "empty padding", sql, text, length)
    return Value(call.at_least(0, length, sql, text, padding), STRING)


@function("REPEAT", "STRING INT64")
def repeat(call: Call, text: Value, times: Value) -> Value:
    return Value(call.at_least(0, times, f"repeat({text}, {int32(times)})", text), STRING)


@function("SPLIT", "STRING STRING?")
def split(call: Call, text: Value, delimiter: Value | None = None) -> Value:
    delimiter = delimiter or constant(",")
    if delimiter.constant:
        return Value(f"split({text}, {literal(re.escape(delimiter.constant))})", array_of(STRING))
    escaped = rf"regexp_replace({delimiter}, '\\p{{Punct}}', '\\\\$0')"
    sql = f"IF({delimiter} = '' AND {text} <> '', {characters(text)}, split({text}, {escaped}))"
    return Value(sql, array_of(STRING))


@function("INSTR", "STRING STRING INT64? INT64?")
def instr(call: Call, text: Value, part: Value, *rest: Value) -> Value:
    if not rest:
        return Value(f"instr({text}, {part})", INT64)
    start, occurrence, *_ = *rest, constant(1)
    places = Value(f"sequence(1, length({text}) + 1)", array_of(INT64))

    def found(place: Value) -> str:
        last = f"length({text}) + 1 + {start}"
        within = f"IF({start} > 0, {place} >= {start}, {place} <= {last})"
        return f"substr({text}, {place}, length({part})) = {part} AND {within}"

    nth = f"CAST(signum({start}) AS INT) * {int32(occurrence)}"
    known = " AND ".join(f"{x} IS NOT NULL" for x in (text, part, start, occurrence))
    sql = f"IF({known}, coalesce(try_element_at({each(places, found, 'filter')}, {nth}), 0), NULL)"
    return Value(call.unless(f"{start} = 0 OR {occurrence} < 1", "a bad position", sql), INT64)


@function("INITCAP", "STRING STRING?")
def initcap(call: Call, text: Value, breaks: Value | None = None) -> Value:
    letter, index = variable(text, "letter"), variable(text, "index")
    starts = f"contains({breaks or literal(_WORD_BREAKS)}, substr({text}, {index}, 1))"
    cased = f"IF({index} = 0 OR {starts}, upper({letter}), lower({letter}))"
    sql = f"array_join(transform({characters(text)}, ({letter}, {index}) -> {cased}), '')"
    return Value(f"IF({breaks} IS NULL, NULL, {sql})" if breaks else sql, STRING)


@function("ASCII", "STRING")
def ascii_(call: Call, text: Value) -> Value:
    return Value(call.unless(f"ascii({text}) > 127", "a non-ASCII letter", f"ascii({text})"), INT64)


@function("CHR", "INT64")
def chr_(call: Call, code: Value) -> Value:
    outside = f"{code} NOT BETWEEN 0 AND 1114111 OR {code} BETWEEN 55296 AND 57343"
    # The byte-order mark goes first, or U+FEFF itself would be taken for one.
    letter = f"decode(unhex(concat('0000FEFF', lpad(hex({code}), 8, '0'))), 'UTF-32')"
    return Value(call.unless(outside, "an invalid code point", letter), STRING)


@function("TO_CODE_POINTS", "STRING")
def to_code_points(call: Call, text: Value) -> Value:
    return Value(each(characters(text), lambda letter: f"ascii({letter})"), array_of(INT64))


@function("CODE_POINTS_TO_STRING", "ARRAY")
def code_points_to_string(call: Call, codes: Value) -> Value:
    def whole(letters: Value) -> str:
        return f"IF(exists({letters}, _c -> _c IS NULL), NULL, array_join({letters}, ''))"

    return Value(let(each(codes, lambda code: chr_(call, code)), whole), STRING)


@function("STRING", "TIMESTAMP|DATE|DATETIME|JSON STRING?")
def string(call: Call, value: Value, zone: Value | None = None) -> Value:
    if value.kind == "JSON":
        text = f"from_json(concat('[', {value}, ']'), 'array<string>')[0]"
        return Value(call.unless(f"NOT startswith({value}, '\"')", "not a string", text), STRING)
    return Value(clock.timestamp_text(value, zone), STRING) if zone else as_text(value)


def like(text: Value, pattern: Value) -> Value:
    """BigQuery lets a backslash escape any character, and Spark only its wildcards."""
    if isinstance(pattern.constant, str):
        plain = literal(re.sub(_NEEDLESS_ESCAPE, r"\1", pattern.constant))
    else:
        plain = f"regexp_replace({pattern}, {literal(_NEEDLESS_ESCAPE)}, '$1')"
    return Value(f"({text} LIKE {plain})", BOOL)


_KINDS_BY_SPECIFIER = {"s": "STRING", **dict.fromkeys("dioxX", "INT64")}


@reader("printf_format")
def read_printf_format(text: str) -> list[str]:
    pieces = re.findall(r"%%|%[^a-zA-Z]*.?|[^%]+", text)
    supported = r"[^%]+|%%|%t|%-?\d*(\.\d+)?s|%[-+0' ]*\d*([dioxX]|(\.\d+)?[feE])"
    for piece in pieces:
        if not re.fullmatch(supported, piece):
            raise unsupported(f"The FORMAT specifier {piece}")
    return pieces


@function("FORMAT", "printf_format ANY*")
def format_(call: Call, pieces: list[str], *values: Value) -> Value:
    slots = [n for n, piece in enumerate(pieces) if piece[0] == "%" and piece != "%%"]
    if len(slots) != len(values):
        raise invalid(f"FORMAT has {len(slots)} specifiers and {len(values)} values")
    parts = [literal(piece.replace("%%", "%")) for piece in pieces]
    for slot, value in zip(slots, values, strict=True):
        parts[slot] = _formatted(call, pieces[slot], value)
    return Value(f"concat({listed(parts)})", STRING)


def _formatted(call: Call, specifier: str, value: Value) -> str:
    letter = specifier[-1]
    if letter == "t":
        text = as_text(value).sql
        if value.kind == "FLOAT64":
            text = f"regexp_replace({text}, '^(-?[0-9]+)$', '$1.0')"
        return f"coalesce({text}, 'NULL')"
    wanted = _KINDS_BY_SPECIFIER.get(letter)
    if value.kind not in ("NULL", *([wanted] if wanted else ["FLOAT64", "NUMERIC", "INT64"])):
        raise invalid(f"FORMAT's {specifier} does not take {value.kind}")
    java = literal(specifier.replace("'", ",").replace("i", "d"))
    argument = value if wanted else f"CAST({value} AS DOUBLE)"
    if letter == "f" and value.kind == "FLOAT64":
        # format_string rounds the shortest decimal spelling up; C rounds the exact value to even.
        decimals = specifier[:-1].partition(".")[2] or "6"
        rounded = f"replace(format_number({value}, {decimals}), ',', '')"
        argument = f"coalesce(try_cast({rounded} AS DOUBLE), {value})"
    text = f"format_string({java}, {argument})"
    if value.kind == "FLOAT64":
        text = f"{'upper' if letter == 'E' else 'lower'}(replace({text}, 'inity', ''))"
    elif letter in "oxX":
        text = call.at_least(0, value, text)
    return f"IF({value} IS NULL, NULL, {text})"
