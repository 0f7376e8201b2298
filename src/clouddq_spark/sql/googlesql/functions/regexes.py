"""Regular expressions. A pattern is rewritten for Java beforehand, so it must be a constant."""

import re

from clouddq_spark.sql.googlesql.registry import function, reader
from clouddq_spark.sql.googlesql.types import BOOL, INT64, STRING, array_of
from clouddq_spark.sql.googlesql.values import Call, Value, constant, int32, invalid, unsupported
from clouddq_spark.sql.patterns import JavaPattern, read_pattern
from clouddq_spark.sql.quoting import literal

reader("pattern")(read_pattern)


@function("REGEXP_CONTAINS", "STRING pattern")
def contains(call: Call, text: Value, pattern: JavaPattern) -> Value:
    return Value(f"({text} RLIKE {literal(pattern.text)})", BOOL)


def _group(call: Call, pattern: JavaPattern) -> int:
    if pattern.groups > 1:
        raise invalid(f"the pattern of {call.name} has more than one capturing group")
    return pattern.groups


def _successive(pattern: JavaPattern) -> str:
    """RE2, unlike Java, finds no empty match just where the last match ended."""
    return rf"(?:{pattern.text})(?:(?!\G)|\A)"


@function("REGEXP_EXTRACT REGEXP_SUBSTR", "STRING pattern INT64? INT64?")
def extract(call: Call, text: Value, pattern: JavaPattern, *rest: Value) -> Value:
    java, group = literal(pattern.text), _group(call, pattern)
    if not rest:
        found, matched = f"regexp_extract({text}, {java}, {group})", f"{text} RLIKE {java}"
        if group:
            # Spark gives '' for a group that took no part, but a reference to that group fails.
            took_part = literal(rf"\A(?>(?s:.*?)(?:{pattern.text}))\1")
            matched = f"{found} <> '' OR {text} RLIKE {took_part}"
        return Value(f"IF({matched}, {found}, NULL)", STRING)
    position, occurrence, *_ = *rest, constant(1)
    tail = Value(f"substr({text}, {int32(position)})", STRING)
    nth = f"get({extract_all(call, tail, pattern)}, {int32(occurrence)} - 1)"
    sql = f"IF({position} > greatest(length({text}), 1), NULL, {nth})"
    return Value(call.at_least(1, position, call.at_least(1, occurrence, sql)), STRING)


@function("REGEXP_EXTRACT_ALL", "STRING pattern")
def extract_all(call: Call, text: Value, pattern: JavaPattern) -> Value:
    # No search starts at the end of the text, unless that is its start too.
    java = literal(rf"(?:\A|(?!\z))(?:{pattern.text})")
    return Value(f"regexp_extract_all({text}, {java}, {_group(call, pattern)})", array_of(STRING))


@function("REGEXP_INSTR", "STRING pattern")
def instr(call: Call, text: Value, pattern: JavaPattern) -> Value:
    if pattern.groups:
        raise unsupported("REGEXP_INSTR with a capturing group")
    java = literal(pattern.text)
    before = f"length(split({text}, {literal(f'(?:{pattern.text})(?s:.*)')}, 2)[0])"
    found = f"IF({text} RLIKE {java}, {before} + 1, 0 * length({text}))"
    return Value(found if pattern.text else f"(0 * length({text}))", INT64)


@function("REGEXP_REPLACE", "STRING pattern STRING")
def replace(call: Call, text: Value, pattern: JavaPattern, replacement: Value) -> Value:
    if replacement.constant is None:
        dollars = rf"replace({replacement}, '$', '\\$')"
        java = rf"regexp_replace({dollars}, '\\G((?:[^\\\\]|\\\\\\D)*+)\\\\(\\d)', '$1\\$$2')"
    else:
        java = literal(_java_replacement(replacement.constant, pattern))
    return Value(f"regexp_replace({text}, {literal(_successive(pattern))}, {java})", STRING)


def _java_replacement(text: str, pattern: JavaPattern) -> str:
    def rewrite(found: re.Match[str]) -> str:
        escaped = found[1]
        if escaped is None or escaped == "\\":
            return "\\" + found[0][-1]
        if not escaped.isdecimal() or int(escaped) > pattern.groups:
            raise invalid(f"the replacement of REGEXP_REPLACE cannot hold {found[0]}")
        return f"${escaped}"

    # Digits are escaped so that none is read as part of a group's number.
    return re.sub(r"\\(.?)|[$0-9]", rewrite, text)
