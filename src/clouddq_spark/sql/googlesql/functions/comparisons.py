"""Comparing and ordering. To Spark NaN is the greatest number; to BigQuery it equals nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from clouddq_spark.sql.googlesql.coercion import unify
from clouddq_spark.sql.googlesql.types import BOOL, FLOAT64
from clouddq_spark.sql.googlesql.values import Call, Value, each, invalid, listed, sharing, struct


def compare(sign: str, left: Value, right: Value) -> Value:
    if left.kind == right.kind == "STRUCT" and sign in ("=", "<>"):
        equal = sharing(_equal_structs, left, right)
        return equal if sign == "=" else Value(f"(NOT {equal})", BOOL)
    (a, b), type = unify(Call(sign), [left, right])
    if type.kind in ("ARRAY", "JSON", "FOREIGN"):
        raise invalid(f"{sign} does not compare values of type {type.kind}")
    if type == FLOAT64:
        return sharing(lambda x, y: Value(_compare_floats(sign, x, y), BOOL), a, b)
    return Value(f"({a} {sign} {b})", BOOL)


def _equal_structs(left: Value, right: Value) -> Value:
    if len(left.type.fields) != len(right.type.fields):
        raise invalid("structs with different numbers of fields cannot be compared")
    pairs = zip(left.fields(), right.fields(), strict=True)
    return joined("AND", [compare("=", a, b) for (_, a), (_, b) in pairs])


def _compare_floats(sign: str, a: Value, b: Value) -> str:
    if sign == "<>":
        return f"(NOT {_compare_floats('=', a, b)})"
    high, low = (b, a) if sign.startswith("<") else (a, b)
    if high.constant is not None or (sign == "=" and low.constant is not None):
        return f"({a} {sign} {b})"
    unknown = "" if low.constant is not None else f" OR {low} IS NULL"
    return f"({a} {sign} {b} AND (NOT isnan({high}){unknown}))"


def joined(word: str, conditions: Sequence[Value]) -> Value:
    return Value(f"({f' {word} '.join(map(str, conditions))})", BOOL)


def between(value: Value, low: Value, high: Value) -> Value:
    return joined("AND", [compare(">=", value, low), compare("<=", value, high)])


def one_of(value: Value, *options: Value) -> Value:
    if value.kind != "STRUCT":
        (needle, *haystack), type = unify(Call("IN"), [value, *options])
        if type != FLOAT64 or all(option.constant is not None for option in haystack):
            return Value(f"({needle} IN ({listed(haystack)}))", BOOL)
    return joined("OR", [compare("=", value, option) for option in options])


def in_array(value: Value, array: Value) -> Value:
    if value.kind == array.type.element.kind and value.kind not in ("STRUCT", "NULL"):
        found = f"array_contains({array}, {value})"
        found += f" AND NOT isnan({value})" if value.type == FLOAT64 else ""
    else:
        found = each(array, lambda element: compare("=", value, element), "exists")
    return Value(f"IF(array_size({array}) > 0, {found}, FALSE)", BOOL)


def same(left: Value, right: Value) -> Value:
    return Value("({} <=> {})".format(*unify(Call("IS DISTINCT FROM"), [left, right])[0]), BOOL)


@dataclass(frozen=True)
class SortKey:
    value: Value
    descending: bool
    nulls_first: bool

    @property
    def sortable(self) -> str:
        """BigQuery sorts NaN below every number."""
        floating = self.value.type == FLOAT64
        return f"nanvl({self.value}, double('-inf'))" if floating else self.value.sql

    def __str__(self) -> str:
        way, nulls = "DESC" if self.descending else "ASC", "FIRST" if self.nulls_first else "LAST"
        return f"{self.sortable} {way} NULLS {nulls}"


def keyed(value: Value, keys: Sequence[SortKey]) -> str:
    """One entry of a list for `in_order`. It is never NULL, so collect_list keeps it."""
    fields = [("value", value)]
    for number, key in enumerate(keys):
        rank = "IS NULL" if key.nulls_first == key.descending else "IS NOT NULL"
        fields.append((f"k{number}", Value(f"struct({key.value} {rank}, {key.sortable})", BOOL)))
    return struct(fields).sql


def in_order(entries: str, keys: Sequence[SortKey]) -> str:
    """The values of an array of `keyed` entries."""
    steps = " ".join(
        f"WHEN _a.k{n} < _b.k{n} THEN {way} WHEN _a.k{n} > _b.k{n} THEN {-way}"
        for n, way in enumerate(1 if key.descending else -1 for key in keys)
    )
    ordered = f"array_sort({entries}, (_a, _b) -> CASE {steps} ELSE 0 END)" if keys else entries
    return f"{ordered}.value"
