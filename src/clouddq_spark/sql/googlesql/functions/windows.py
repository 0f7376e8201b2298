"""Functions that exist only with OVER."""

from dataclasses import replace

from clouddq_spark.sql.googlesql.aggregation import Aggregation, Window
from clouddq_spark.sql.googlesql.casts import cast
from clouddq_spark.sql.googlesql.coercion import unify
from clouddq_spark.sql.googlesql.functions.aggregates import at_fraction, ranked
from clouddq_spark.sql.googlesql.registry import function
from clouddq_spark.sql.googlesql.types import FLOAT64, INT64, full_width
from clouddq_spark.sql.googlesql.values import Value, constant, let, listed, unsupported


def _over(call: Aggregation, sql: str, *, ordered: bool = False) -> str:
    assert isinstance(call.rows, Window)
    # Spark insists on an order where BigQuery takes the rows as they come.
    window = replace(call.rows, order=call.rows.order or "ORDER BY NULL") if ordered else call.rows
    return window.over(sql + " IGNORE NULLS" * bool(call.ignore_nulls))


@function("ROW_NUMBER RANK DENSE_RANK PERCENT_RANK CUME_DIST", "", "window")
@function("NTILE", "INT64", "window")
def numbering(call: Aggregation, *buckets: Value) -> Value:
    type = FLOAT64 if call.name in ("PERCENT_RANK", "CUME_DIST") else INT64
    return Value(_over(call, f"{call.name.lower()}({listed(buckets)})", ordered=True), type)


@function("FIRST_VALUE LAST_VALUE", "ANY", "window")
@function("NTH_VALUE", "ANY INT64", "window")
def navigation(call: Aggregation, value: Value, *position: Value) -> Value:
    sql = f"{call.name.lower()}({listed([value, *position])})"
    return Value(_over(call, sql, ordered=bool(position)), value.type)


@function("LAG LEAD", "ANY INT64? ANY?", "window")
def neighbour(
    call: Aggregation, value: Value, offset: Value | None = None, *default: Value
) -> Value:
    values, type = unify(call, [value, *default])
    first, *rest = (f"CAST({x} AS {type.spark})" if default else x for x in values)
    sql = f"{call.name.lower()}({listed([first, offset or constant(1), *rest])})"
    return Value(_over(call, sql, ordered=True), type)


@function("PERCENTILE_CONT", "NUMBER FLOAT64", "window")
def percentile_cont(call: Aggregation, value: Value, fraction: Value) -> Value:
    if call.ignore_nulls is False:
        raise unsupported("PERCENTILE_CONT with RESPECT NULLS")
    result = Value(call.of("percentile", value, fraction), FLOAT64)
    return cast(call, result, full_width(value.type)) if value.kind == "NUMERIC" else result


@function("PERCENTILE_DISC", "ANY FLOAT64", "window")
def percentile_disc(call: Aggregation, value: Value, fraction: Value) -> Value:
    assert isinstance(call.rows, Window)
    exact = f"CAST({fraction} AS DECIMAL(16, 15))"
    if call.ignore_nulls is False:
        return Value(let(ranked(call, value).sql, lambda x: at_fraction(x, exact)), value.type)
    # The least value whose rank is high enough. Spark's function would round it to a double.
    in_order = replace(call.rows, order=f"ORDER BY {value} NULLS LAST").over("row_number()")
    far_enough = f"{in_order} >= {exact} * {call.of('count', value)}"
    return Value(call.of("min", Value(f"IF({far_enough}, {value}, NULL)", value.type)), value.type)
