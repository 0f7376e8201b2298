"""Aggregates. Each works on a group, over a window and on the elements of an array."""

from dataclasses import replace

from clouddq_spark.sql.googlesql.aggregation import Aggregation, Elements
from clouddq_spark.sql.googlesql.functions.arithmetic import calculate, ieee_divide
from clouddq_spark.sql.googlesql.functions.comparisons import SortKey
from clouddq_spark.sql.googlesql.registry import function
from clouddq_spark.sql.googlesql.types import (
    BOOL,
    FLOAT64,
    INT64,
    STRING,
    array_of,
    decimal,
    full_width,
)
from clouddq_spark.sql.googlesql.values import (
    Value,
    constant,
    invalid,
    let,
    listed,
    sharing,
    struct,
)
from clouddq_spark.sql.quoting import MOST_DECIMAL_DIGITS

_MOST_QUANTILES = 10_000


@function("COUNT", "ANY", "aggregate")
def count(call: Aggregation, value: Value) -> Value:
    return Value(call.of("count", value), INT64)


@function("APPROX_COUNT_DISTINCT", "ANY", "aggregate")
def approx_count_distinct(call: Aggregation, value: Value) -> Value:
    # Spark's estimate is off by more than BigQuery's, and on small tables too.
    return count(replace(call, distinct=True), value)


@function("COUNTIF", "BOOL", "aggregate")
def countif(call: Aggregation, condition: Value) -> Value:
    return count(call, Value(f"IF({condition}, 1, NULL)", INT64))


@function("LOGICAL_AND LOGICAL_OR", "BOOL", "aggregate")
def logical(call: Aggregation, condition: Value) -> Value:
    return Value(call.of("min" if call.name == "LOGICAL_AND" else "max", condition), BOOL)


@function("MIN MAX", "ANY", "aggregate")
def extreme(call: Aggregation, value: Value) -> Value:
    call = replace(call, distinct=False)
    if call.name == "MIN" and value.type == FLOAT64:  # So that NaN wins.
        return Value(f"(-{call.of('max', Value(f'(-{value})', FLOAT64))})", FLOAT64)
    return Value(call.of(call.name.lower(), value), value.type)


@function("SUM", "NUMBER", "aggregate")
def total(call: Aggregation, value: Value) -> Value:
    if value.type == FLOAT64:
        return Value(call.of("sum", value), FLOAT64)
    if value.type == INT64:
        exact = Value(f"CAST({value} AS DECIMAL(19, 0))", decimal(19, 0))
        sql = call.of("sum", exact)
        return Value(call.checked(f"try_cast({sql} AS BIGINT)", "INT64 overflow", sql), INT64)
    type = decimal(value.type.whole_digits + 10, value.type.scale)
    sql = f"CAST({call.of('sum', value)} AS {type.spark})"
    if type.precision == MOST_DECIMAL_DIGITS:  # Outside ANSI mode, an overflow gives NULL.
        sql = call.checked(sql, "NUMERIC overflow", replace(call, distinct=False).of("max", value))
    return Value(sql, type)


@function("AVG", "NUMBER", "aggregate")
def average(call: Aggregation, value: Value) -> Value:
    if value.kind != "NUMERIC":
        return Value(call.of("avg", value), FLOAT64)
    # Spark's own average keeps only four more decimals than the column has.
    size = Value(f"nullif({count(call, value)}, 0)", INT64)
    mean = sharing(lambda *both: calculate(call, "/", *both), total(call, value), size)
    return Value(mean.sql, full_width(value.type))


@function("VARIANCE VAR_SAMP VAR_POP STDDEV STDDEV_SAMP STDDEV_POP", "FLOAT64", "aggregate")
def spread(call: Aggregation, value: Value) -> Value:
    variance = call.of("var_pop" if call.name.endswith("POP") else "var_samp", value)
    return Value(f"sqrt({variance})" if call.name.startswith("STD") else variance, FLOAT64)


@function("COVAR_POP COVAR_SAMP", "FLOAT64 FLOAT64", "aggregate")
def covariance(call: Aggregation, x: Value, y: Value) -> Value:
    return Value(call.of(call.name.lower(), x, y), FLOAT64)


@function("CORR", "FLOAT64 FLOAT64", "aggregate")
def correlation(call: Aggregation, x: Value, y: Value) -> Value:
    # Where a column is constant, Spark's corr fails or gives NULL, by the ANSI setting.
    paired = [Value(f"IF({b} IS NULL, NULL, {a})", FLOAT64) for a, b in ((x, y), (y, x))]
    spreads = Value("sqrt({} * {})".format(*(call.of("var_samp", v) for v in paired)), FLOAT64)
    return ieee_divide(call, Value(call.of("covar_samp", x, y), FLOAT64), spreads)


@function("BIT_AND BIT_OR BIT_XOR", "INT64", "aggregate")
def bitwise(call: Aggregation, value: Value) -> Value:
    return Value(call.of(call.name.lower(), value), INT64)


@function("GROUPING", "ANY", "aggregate")
def grouping(call: Aggregation, key: Value) -> Value:
    return Value(call.of("grouping", key), INT64)


@function("ANY_VALUE", "ANY", "aggregate")
def any_value(call: Aggregation, value: Value) -> Value:
    if call.order:  # From HAVING MAX or HAVING MIN.
        key = call.order[0]
        return extreme_by(replace(call, name="MAX" if key.descending else "MIN"), value, key.value)
    # The least one, so that every pass over the rows agrees.
    return Value(call.of("min", value), value.type)


@function("MAX_BY MIN_BY", "ANY ANY", "aggregate")
def extreme_by(call: Aggregation, value: Value, key: Value) -> Value:
    greatest = call.name.startswith("MAX")
    known = Value(f"({value} IS {'NOT ' * greatest}NULL)", BOOL)
    pair = struct([("key", key), ("known", known), ("value", value)])
    entry = Value(f"IF({key} IS NULL, NULL, {pair})", pair.type)
    return Value(f"{call.of('max' if greatest else 'min', entry)}.value", value.type)


def _unless_empty(values: Value, template: str = "{}") -> str:
    return let(values.sql, lambda x: f"IF(size({x}) > 0, {template.replace('{}', x.sql, 1)}, NULL)")


@function("ARRAY_AGG", "ANY", "aggregate")
def array_agg(call: Aggregation, value: Value) -> Value:
    values = call.collect(value, nulls=not call.ignore_nulls)
    return Value(_unless_empty(values), values.type)


@function("ARRAY_CONCAT_AGG", "ARRAY", "aggregate")
def array_concat_agg(call: Aggregation, array: Value) -> Value:
    return Value(_unless_empty(call.collect(array, nulls=False), "flatten({})"), array.type)


@function("STRING_AGG", "STRING STRING?", "aggregate")
def string_agg(call: Aggregation, text: Value, delimiter: Value | None = None) -> Value:
    joining = f"array_join({{}}, {delimiter or constant(',')})"
    return Value(_unless_empty(call.collect(text, nulls=False), joining), STRING)


def ranked(call: Aggregation, value: Value) -> Value:
    ordered = replace(call, order=[SortKey(value, descending=False, nulls_first=True)])
    return ordered.collect(value, nulls=call.ignore_nulls is False)


def at_fraction(values: object, fraction: object) -> str:
    """The first of the sorted values by which `fraction` of them have been seen."""
    return f"get({values}, CAST(greatest(ceil({fraction} * size({values})), 1) - 1 AS INT))"


@function("APPROX_QUANTILES", "ANY INT64", "aggregate")
def approx_quantiles(call: Aggregation, value: Value, number: Value) -> Value:
    if not 1 <= (number.constant or 0) <= _MOST_QUANTILES:
        raise invalid(f"APPROX_QUANTILES takes a constant from 1 to {_MOST_QUANTILES}")
    steps = range(number.constant + 1)
    sketchable = value.kind in ("INT64", "FLOAT64", "NUMERIC", "DATE", "TIMESTAMP")
    plain = not call.distinct and call.ignore_nulls is not False
    if sketchable and plain and not isinstance(call.rows, Elements):
        # Spark's rank is that fraction of the count rounded up, so it must not come out above it.
        fractions = f"array({listed(f'{step / steps[-1] * (1 - 1e-15)!r}D' for step in steps)})"
        return Value(call.of("percentile_approx", value, fractions, 100_000), array_of(value.type))

    def picked(values: Value) -> str:
        pick = at_fraction(values, f"1 / {number} * _q * (1 - 1e-15)")
        return f"IF(size({values}) > 0, transform(sequence(0, {number}), _q -> {pick}), NULL)"

    return Value(let(ranked(call, value).sql, picked), array_of(value.type))
