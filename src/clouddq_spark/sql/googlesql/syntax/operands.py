"""Literals, names, fields, elements and casts."""

import math
import re
from decimal import Decimal

from sqlglot import exp

from clouddq_spark.errors import MissingColumnError
from clouddq_spark.sql.googlesql.casts import cast
from clouddq_spark.sql.googlesql.clock import MICROS, MONTHS
from clouddq_spark.sql.googlesql.coercion import as_kind, unify
from clouddq_spark.sql.googlesql.functions import arrays, date_formats, dates, json
from clouddq_spark.sql.googlesql.registry import clause, form
from clouddq_spark.sql.googlesql.scopes import Scope, named
from clouddq_spark.sql.googlesql.types import BYTES, NULL, Type, array_of, from_bigquery, from_spark
from clouddq_spark.sql.googlesql.values import (
    Call,
    Value,
    constant,
    invalid,
    listed,
    sharing,
    struct,
    unsupported,
)
from clouddq_spark.sql.quoting import MOST_DECIMAL_DIGITS

clause(exp.Identifier, parts="quoted")
clause(exp.Var)
clause(exp.PropertyEQ)


@form(exp.Literal, "Numbers and strings, with every kind of quote and escape", "is_string")
@form(exp.RawString, "Raw strings: `r'...'`")
def literal_(node: exp.Expr, scope: Scope) -> Value:
    if not node.is_number:
        return constant(node.name)
    if not node.name.isdecimal():
        return _float(node.name)
    return _integer(node, 10)


def _float(text: str) -> Value:
    if not re.fullmatch(r"\d*\.?\d*([eE][+-]?\d+)?", text) or math.isinf(float(text)):
        raise invalid(f"{text} is no FLOAT64")
    return constant(Decimal(text if float(text) else 0))


def _integer(node: exp.Expr, base: int) -> Value:
    if len(node.name) > 19 or int(node.name, base) >= 2**63 + isinstance(node.parent, exp.Neg):
        raise invalid(f"{node.sql('bigquery')} is too large for an INT64")
    return constant(int(node.name, base))


@form(exp.HexString, "Hexadecimal integers", "is_integer")
def hexadecimal(node: exp.Expr, scope: Scope) -> Value:
    return _integer(node, 16)


@form(exp.ByteString, "Bytes: `b'...'`", "is_bytes")
def bytes_(node: exp.Expr, scope: Scope) -> Value:
    return Value(f"X'{node.name.encode('latin-1').hex()}'", BYTES)


@form(exp.Boolean, "`TRUE`, `FALSE`")
def boolean(node: exp.Expr, scope: Scope) -> Value:
    return constant(bool(node.this))


@form(exp.Null, "`NULL`")
def null(node: exp.Expr, scope: Scope) -> Value:
    return Value("NULL", NULL)


@form(exp.Paren)
def brackets(node: exp.Expr, scope: Scope) -> Value:
    return scope.value(node.this)


@form(exp.ParseJSON, "`JSON '...'`", "is_literal")
def json_literal(node: exp.Expr, scope: Scope) -> Value:
    return json.parse(Call("a JSON literal"), scope.value(node.this))


def span(node: exp.Expr, scope: Scope) -> dates.Span:
    part = node.text("unit").upper()
    if part not in (*MICROS, *MONTHS, "WEEK"):
        raise unsupported(f"`{node.sql('bigquery')}`")
    count = scope.value(node.this)
    if isinstance(count.constant, str) and count.constant.removeprefix("-").isdecimal():
        count = constant(int(count.constant))  # sqlglot puts quotes around a number here.
    return dates.Span(as_kind(Call("INTERVAL"), count, ["INT64"]), part)


@form(exp.Interval, "`INTERVAL n part`", "unit")
def interval(node: exp.Expr, scope: Scope) -> Value:
    written = span(node, scope)
    if written.part in MONTHS and not isinstance(node.parent, exp.Predicate):
        raise unsupported(f"`{node.sql('bigquery')}`, unless it is added to a date or compared,")
    return written.value(Call("INTERVAL"))


@form(exp.Column, "Columns, fields of structs, and a table's name for its row", "table db catalog")
def column(node: exp.Column, scope: Scope) -> Value:
    value, fields = scope.resolve([part.name for part in node.parts])
    for name in fields:
        value = _field(value, name)
    return value


@form(exp.Dot)
def dot(node: exp.Dot, scope: Scope) -> Value:
    return _field(scope.value(node.this), node.expression.name)


def _field(value: Value, name: str) -> Value:
    if value.kind == "JSON":
        return json.member(value, constant(name))
    if value.kind != "STRUCT":
        raise invalid(f"a value of type {value.kind} has no field {name}")
    if found := named(value.fields(), name):
        return found
    raise MissingColumnError(name, [own for own, _ in value.type.fields])


@form(exp.Bracket, "`a[i]`, `OFFSET`, `ORDINAL`, `SAFE_OFFSET`, `SAFE_ORDINAL`", "offset safe")
def subscript(node: exp.Bracket, scope: Scope) -> Value:
    call = Call("an array subscript", safe=bool(node.args.get("safe")))
    value, index = scope.value(node.this), scope.value(node.expressions[0])
    if value.kind == "JSON":
        return json.member(value, index)
    return sharing(
        lambda array, position: arrays.element(call, array, position, node.args.get("offset") or 0),
        as_kind(call, value, ["ARRAY"]),
        as_kind(call, index, ["INT64"]),
    )


def array_literal(node: exp.Expr, scope: Scope) -> Value:
    elements, type = unify(Call("an array"), [scope.value(item) for item in node.expressions])
    return Value(f"array({listed(elements)})", array_of(type))


def implicit_name(node: exp.Expr) -> str:
    """The name that a column or a field gets from its expression."""
    if isinstance(node, exp.Alias):
        return node.alias
    return node.name if isinstance(node, exp.Column | exp.Dot | exp.PropertyEQ) else ""


@form(exp.Struct, "`STRUCT(...)`, `STRUCT<...>(...)`, `(a, b)`")
@form(exp.Tuple)
def struct_(node: exp.Expr, scope: Scope) -> Value:
    fields = [
        (implicit_name(item), item.expression if isinstance(item, exp.PropertyEQ) else item)
        for item in node.expressions
    ]
    return struct([(name, scope.value(item)) for name, item in fields])


def target_type(node: exp.Cast) -> Type:
    sizes_fit = all(map(_has_usable_size, node.to.find_all(exp.DataType)))
    if not sizes_fit or "FOREIGN" in (type := from_bigquery(node.to)).spark:
        raise unsupported(f"The type {node.to.sql('bigquery')}")
    return type


def _has_usable_size(written: exp.DataType) -> bool:
    """Only a decimal's precision and scale are kept, as far as Spark has them."""
    if not written.expressions or written.is_type("array", "struct"):
        return True
    sizes = [part.name for part in written.expressions]
    if not (written.is_type("decimal", "bigdecimal") and all(map(str.isdecimal, sizes))):
        return False
    precision, scale, *_ = *map(float, sizes), 0
    return max(scale, 1) <= precision <= MOST_DECIMAL_DIGITS


@form(exp.Cast, "`CAST`, with or without `FORMAT`; literals such as `DATE '...'`", "to format safe")
@form(exp.TryCast, "`SAFE_CAST`", "to format safe")
def cast_(node: exp.Cast, scope: Scope) -> Value:
    value = scope.value(node.this)
    if node.meta_get("spark"):
        return Value(f"TRY_CAST({value} AS {node.to.sql('spark')})", from_spark(node.to))
    call = Call("CAST", safe=isinstance(node, exp.TryCast) or bool(node.args.get("safe")))
    type = target_type(node)
    if written := node.args.get("format"):
        pieces = date_formats.read_cast_format(written.name)
        return sharing(lambda x: date_formats.cast_with_format(call, pieces, x, type), value)
    return cast(call, value, type)
