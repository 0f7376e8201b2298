"""JSON, held as text."""

import json
import re

from clouddq_spark.sql.googlesql.casts import as_text, cast
from clouddq_spark.sql.googlesql.coercion import as_kind
from clouddq_spark.sql.googlesql.registry import function, reader
from clouddq_spark.sql.googlesql.types import (
    BOOL,
    FLOAT64,
    INT64,
    JSON,
    STRING,
    TEMPORAL_KINDS,
    Type,
    array_of,
)
from clouddq_spark.sql.googlesql.values import (
    Call,
    Value,
    constant,
    each,
    let,
    listed,
    sharing,
    unsupported,
)
from clouddq_spark.sql.quoting import literal

_STEP = r"""\.([^."'\[\]*?]+)|\."([^"'?*]+)"|\['([^'?*]+)'\]|\[(\d+)\]"""
_UNUSABLE_KEY = r"['?]|^[*]?\z"
_SUBSCRIPT = Call("a JSON subscript")


@reader("json_path")
def read_path(text: str) -> str:
    """The steps after `$`, as Spark writes them."""
    if not re.fullmatch(rf"\$(?:{_STEP})*", text):
        raise unsupported(f"The JSON path {text!r}")
    steps = re.findall(_STEP, text[1:])
    return "".join(f"[{index}]" if index else f"['{''.join(key)}']" for *key, index in steps)


def _fragment(document: object, path: str) -> str:
    """The JSON at `path`. Under a wildcard, Spark keeps the quotes that mark a string."""
    return _at(document, literal(f"$[*]{path}"))


def _at(document: object, path: str) -> str:
    return f"get_json_object(concat('[', {document}, ']'), {path})"


def _scalar(fragment: str) -> str:
    def unquoted(x: Value) -> str:
        text = f"get_json_object(concat('[', {x}, ']'), '$[0]')"
        return f"IF(left({x}, 1) IN ('[', '{{', 'n'), NULL, {text})"

    return let(fragment, unquoted)


@function("JSON_QUERY JSON_EXTRACT", "STRING|JSON json_path")
def query(call: Call, document: Value, path: str) -> Value:
    if document.type == STRING:
        return Value(f"nullif({_fragment(document, path)}, 'null')", STRING)
    if to_key := re.fullmatch(r"(?s)(.*)\['([^']*)'\]", path):
        return member(Value(_fragment(document, to_key[1]), JSON), constant(to_key[2]))
    return Value(_fragment(document, path), JSON)


@function("JSON_VALUE JSON_EXTRACT_SCALAR", "STRING|JSON json_path?")
def value(call: Call, document: Value, path: str = "") -> Value:
    return Value(_scalar(_fragment(document, path)), STRING)


@function("JSON_QUERY_ARRAY JSON_EXTRACT_ARRAY", "STRING|JSON json_path?")
def query_array(call: Call, document: Value, path: str = "") -> Value:
    def elements(array: Value) -> str:
        indexes = f"array_repeat(0, json_array_length({array}))"
        item = _at(array, "concat('$[*][', _n, ']')")
        return f"transform({indexes}, (_z, _n) -> coalesce({item}, 'null'))"

    return Value(let(_fragment(document, path), elements), array_of(document.type))


@function("JSON_VALUE_ARRAY JSON_EXTRACT_STRING_ARRAY", "STRING|JSON json_path?")
def value_array(call: Call, document: Value, path: str = "") -> Value:
    def scalars(items: Value) -> Value:
        nested = each(items, lambda item: f"left({item}, 1) IN ('[', '{{')", "exists")
        sql = f"IF({nested}, NULL, {each(items, lambda item: _scalar(item.sql))})"
        return Value(sql, array_of(STRING))

    return sharing(scalars, query_array(call, document, path))


def member(document: Value, key: Value) -> Value:
    """`document.key`, `document['key']` or `document[0]`."""
    if key.type == INT64:
        return Value(_at(document, f"concat('$[*][', {key}, ']')"), JSON)
    return sharing(_by_key, document, as_kind(_SUBSCRIPT, key, ["STRING"]))


def _by_key(document: Value, key: Value) -> Value:
    found = _at(document, rf"concat('$[*][\'', {key}, '\']')")
    # To Spark, a key that holds JSON's null is absent.
    present = f"array_contains(json_object_keys({document}), {key})"
    sql = f"coalesce({found}, IF({present}, 'null', NULL))"
    unusable = f"{key} RLIKE {literal(_UNUSABLE_KEY)}"
    return Value(_SUBSCRIPT.unless(unusable, "a key that Spark cannot look up", sql), JSON)


@function("PARSE_JSON", "STRING")
def parse(call: Call, text: Value) -> Value:
    # Spark also reads single quotes, several values in a row, and text after the end.
    outside_strings = rf"""regexp_replace({text}, '"(?:[^"\\\\]++|\\\\.)*+"', '0')"""
    one_value = f"json_array_length(concat('[', {text}, ',0]')) = 2"
    closed = f"json_array_length(concat('[[', {text}, '],0]')) = 2"
    valid = rf"{one_value} AND {closed} AND NOT contains({outside_strings}, '\'')"
    attempt = f"IF({valid}, coalesce({_fragment(text, '')}, 'null'), NULL)"
    return Value(call.checked(attempt, "invalid JSON", text), JSON)


@function("JSON_TYPE", "JSON")
def json_type(call: Call, document: Value) -> Value:
    names = {"{": "object", "[": "array", '"': "string", "n": "null"}
    names |= dict.fromkeys("tf", "boolean") | dict.fromkeys("-0123456789", "number")
    table = listed(literal(word) for pair in names.items() for word in pair)
    return Value(f"map({table})[left({document}, 1)]", STRING)


@function("BOOL INT64 FLOAT64", "JSON")
def typed(call: Call, document: Value) -> Value:
    digits = f"regexp_replace({document}, '[.]0+$', '')"
    return cast(call, Value(digits, STRING), Type(call.name))


@function("LAX_BOOL LAX_INT64 LAX_FLOAT64 LAX_STRING", "JSON")
def lax(call: Call, document: Value) -> Value:
    safe = Call(call.name, safe=True)

    def convert(text: Value) -> Value:
        number, flag = cast(safe, text, FLOAT64), cast(safe, text, BOOL)
        from_flag = f"CASE {document} WHEN 'true' THEN 1 WHEN 'false' THEN 0 END"
        whole = f"coalesce({cast(safe, text, INT64)}, {cast(safe, number, INT64)}, {from_flag})"
        truth = f"coalesce({flag}, try_cast({document} AS DOUBLE) <> 0)"
        results = [text, number, Value(whole, INT64), Value(truth, BOOL)]
        return next(result for result in results if call.name == f"LAX_{result.kind}")

    return sharing(convert, Value(_scalar(document.sql), STRING))


@function("TO_JSON_STRING", "ANY")
def to_json_string(call: Call, given: Value) -> Value:
    return Value(_written(given), STRING)


def _written(given: Value) -> str:
    if given.kind == "STRUCT":
        pairs = [
            f"{literal(json.dumps(name, ensure_ascii=False) + ':')}, {_written(field)}"
            for name, field in given.fields()
        ]
        inside = ", ',', ".join(pairs)
        return f"IF({given} IS NULL, 'null', concat('{{', {inside}, '}}'))"
    if given.kind == "ARRAY":
        return f"coalesce(concat('[', array_join({each(given, _written)}, ','), ']'), 'null')"
    return f"coalesce({_written_scalar(given)}, 'null')"


def _written_scalar(given: Value) -> str:
    if given.kind == "JSON":
        return given.sql
    if given.kind in ("STRING", "BYTES"):
        return f"regexp_extract(to_json(array({given})), '(?s).(.*).', 1)"
    text = as_text(given).sql
    if given.kind in TEMPORAL_KINDS:
        return f"""concat('"', replace(replace({text}, ' ', 'T'), '+00', 'Z'), '"')"""
    if given.kind in ("INT64", "NUMERIC"):
        exact = f"{given} BETWEEN -{2**53} AND {2**53} AND {given} % 1 = 0"
        return f"""IF({exact}, {text}, concat('"', {text}, '"'))"""
    named = f"""replace(replace({text}, 'nan', '"NaN"'), '-inf', '"-Infinity"')"""
    return f"""replace({named}, 'inf', '"Infinity"')"""
