"""Choosing between values."""

from clouddq_spark.sql.googlesql.coercion import unify
from clouddq_spark.sql.googlesql.functions.comparisons import compare
from clouddq_spark.sql.googlesql.registry import function
from clouddq_spark.sql.googlesql.types import NULL
from clouddq_spark.sql.googlesql.values import Call, Value, constant, listed


@function("IF", "BOOL ANY ANY")
def if_(call: Call, condition: Value, *branches: Value) -> Value:
    values, type = unify(call, branches)
    return Value(f"IF({condition}, {listed(values)})", type)


@function("IFNULL", "ANY ANY")
@function("COALESCE", "ANY ANY*")
def coalesce(call: Call, *given: Value) -> Value:
    values, type = unify(call, given)
    return Value(f"coalesce({listed(values)})", type)


@function("NULLIF", "ANY ANY")
def nullif(call: Call, *given: Value) -> Value:
    (value, other), _ = unify(call, given)
    return Value(f"IF({compare('=', value, other)}, NULL, {value})", value.type)


@function("NULLIFZERO", "NUMBER")
def nullifzero(call: Call, value: Value) -> Value:
    return nullif(call, value, constant(0))


@function("ZEROIFNULL", "NUMBER")
def zeroifnull(call: Call, value: Value) -> Value:
    return coalesce(call, value, constant(0))


@function("ERROR", "STRING")
def error(call: Call, message: Value) -> Value:
    # A message that is worked out from the row could quote its cells.
    return Value(call.fail(message.constant or "an error was raised"), NULL)
