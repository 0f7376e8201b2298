"""Rounding, powers, logarithms and angles."""

from clouddq_spark.sql.googlesql.casts import cast
from clouddq_spark.sql.googlesql.coercion import coerce, unify
from clouddq_spark.sql.googlesql.registry import function, reader, templates
from clouddq_spark.sql.googlesql.types import (
    BIGNUMERIC,
    BOOL,
    FLOAT64,
    INT64,
    NUMERIC,
    STRING,
    full_width,
)
from clouddq_spark.sql.googlesql.values import (
    Call,
    Value,
    constant,
    each,
    invalid,
    let,
    listed,
    unsupported,
)
from clouddq_spark.sql.quoting import literal

INFINITY = "double('inf')"
_ALL_WHOLE_FROM = "4503599627370496D"  # 2 ** 52; NaN is above it for Spark.
_AS_IN_SPARK = ["SIN", "COS", "TAN", "ATAN", "SINH", "COSH", "TANH", "ASINH", "CBRT"]

templates(
    __name__,
    *((name, "FLOAT64", FLOAT64, f"{name.lower()}({{}})") for name in _AS_IN_SPARK),
    ("ATAN2", "FLOAT64 FLOAT64", FLOAT64, "atan2({}, {})"),
    ("IS_NAN", "FLOAT64", BOOL, "({} = double('nan'))"),
    ("IS_INF", "FLOAT64", BOOL, f"(abs({{}}) = {INFINITY})"),
    ("RAND", "", FLOAT64, "rand()"),
    ("BIT_COUNT", "INT64", INT64, "bit_count(CAST({} AS BIGINT))"),
)


def finite(value: object) -> str:
    return f"abs({value}) < {INFINITY}"


@function("PARSE_NUMERIC PARSE_BIGNUMERIC", "STRING")
def parse_numeric(call: Call, text: Value) -> Value:
    """Unlike CAST, it takes commas before the point, and a sign at either end."""
    parts = literal(r"^\s*([+-]?)\s*([\d,]*(?:\.\d*)?(?:[eE][+-]?\d+)?)\s*([+-]?)\s*\z")
    plain = f"replace(regexp_replace({text}, {parts}, '$1$3$2'), ',', '')"
    number = Value(f"IF({text} RLIKE {parts}, {plain}, {text})", STRING)
    return cast(call, number, NUMERIC if call.name == "PARSE_NUMERIC" else BIGNUMERIC)


@function("SIGN", "NUMBER")
def sign(call: Call, value: Value) -> Value:
    type = full_width(value.type) if value.kind == "NUMERIC" else value.type
    return Value(f"CAST(signum({value}) AS {type.spark})", type)


@reader("rounding_mode")
def read_rounding_mode(text: str) -> str:
    if text not in ("ROUND_HALF_AWAY_FROM_ZERO", "ROUND_HALF_EVEN"):
        raise invalid(f"{text} is no rounding mode")
    return "bround" if text == "ROUND_HALF_EVEN" else "round"


@function("ROUND", "FLOAT64|NUMERIC INT64? rounding_mode?")
def round_(call: Call, value: Value, digits: Value | None = None, mode: str = "round") -> Value:
    return _to_digits(call, value, digits, f"{mode}({{0}}, {{1}})")


@function("TRUNC", "FLOAT64|NUMERIC INT64?")
def trunc(call: Call, value: Value, digits: Value | None = None) -> Value:
    return _to_digits(call, value, digits, "IF({0} < 0, ceil({0}, {1}), floor({0}, {1}))")


@function("CEIL CEILING FLOOR", "FLOAT64|NUMERIC")
def ceil_or_floor(call: Call, value: Value) -> Value:
    return _to_digits(call, value, None, f"{call.name.lower()}({{0}}, {{1}})")


def _to_digits(call: Call, value: Value, digits: Value | None, template: str) -> Value:
    digits = digits or constant(0)
    if value.kind == "NUMERIC":
        if digits.constant is None:
            raise unsupported(f"{call.name} of a NUMERIC to a varying number of digits")
        if digits.constant >= value.type.scale:
            return value
        type = full_width(value.type)
        attempt = f"try_cast({template.format(value, digits.constant)} AS {type.spark})"
        return Value(call.checked(attempt, "NUMERIC overflow", value, type=type), type)

    def whole(x: Value) -> str:
        # Given a scale, ceil and floor go through a decimal too small for a tiny double.
        rounded = template.replace(", {1}", "").format(x)
        return f"IF(abs({x}) < {_ALL_WHOLE_FROM}, CAST({rounded} AS DOUBLE), {x})"

    if digits.constant == 0:
        return Value(whole(value), FLOAT64)
    up, down = (f"pow(10, greatest({way}{digits}, 0))" for way in "+-")

    def scaled_back(x: Value) -> str:
        return f"IF(abs({x}) >= {_ALL_WHOLE_FROM}, {value}, {whole(x)} / {up} * {down})"

    return Value(let(f"({value} * pow(10, {digits}))", scaled_back), FLOAT64)


def _real(call: Call, formula: str, undefined: str, *given: Value) -> Value:
    """Work in doubles. Decimal arguments give a decimal result."""
    doubles = [coerce(value, FLOAT64) for value in given]
    sql = call.unless(
        undefined.format(*doubles), "an argument out of range", formula.format(*doubles), *doubles
    )
    result = Value(sql, FLOAT64)
    exact = unify(call, given)[1].kind == "NUMERIC"
    return cast(call, result, full_width(*(x.type for x in given))) if exact else result


_LOG_UNDEFINED = f"{{0}} <= 0 AND {finite('{0}')}"
_PARTIAL = {
    "SQRT": ("sqrt({0})", "{0} < 0"),
    "EXP": ("exp({0})", f"{finite('{0}')} AND exp({{0}}) = {INFINITY}"),
    # Minus infinity gives NaN, where Spark gives NULL.
    "LN": ("coalesce(ln({0}), {0} * 0)", _LOG_UNDEFINED),
    "LOG10": ("coalesce(log10({0}), {0} * 0)", _LOG_UNDEFINED),
    "ASIN": ("asin({0})", "abs({0}) > 1 AND NOT isnan({0})"),
    "ACOSH": ("acosh({0})", "{0} < 1"),
    "ATANH": ("atanh({0})", "abs({0}) >= 1 AND NOT isnan({0})"),
    "ACOS": ("acos({0})", "abs({0}) > 1 AND NOT isnan({0})"),
}


@function(" ".join(_PARTIAL), "NUMBER")
def partial(call: Call, value: Value) -> Value:
    return _real(call, *_PARTIAL[call.name], value)


@function("LOG", "NUMBER NUMBER?")
def log(call: Call, value: Value, base: Value | None = None) -> Value:
    if base is None:
        return _real(call, *_PARTIAL["LN"], value)
    return _real(call, "log({1}, {0})", "{0} <= 0 OR {1} <= 0 OR {1} = 1", value, base)


@function("POW POWER", "NUMBER NUMBER")
def power(call: Call, base: Value, exponent: Value) -> Value:
    undefined = f"{finite('{0}')} AND {finite('{1}')} AND NOT {finite('pow({0}, {1})')}"
    return _real(call, "pow({0}, {1})", undefined, base, exponent)


@function("GREATEST LEAST", "ANY ANY*")
def extreme(call: Call, *given: Value) -> Value:
    values, type = unify(call, given)
    if len(values) == 1:
        return values[0]
    result = f"{call.name.lower()}({listed(values)})"
    if call.name == "LEAST" and type == FLOAT64:
        result = f"(-greatest({listed(f'-{value}' for value in values)}))"  # So that NaN wins.
    return Value(f"IF({' OR '.join(f'{x} IS NULL' for x in values)}, NULL, {result})", type)


@function("RANGE_BUCKET", "ANY ARRAY")
def range_bucket(call: Call, point: Value, bounds: Value) -> Value:
    def reached(bound: Value) -> str:
        return "{} <= {}".format(*unify(call, [bound, point])[0])

    unknown = f"{point} IS NULL" + (f" OR isnan({point})" if point.type == FLOAT64 else "")
    return Value(f"IF({unknown}, NULL, array_size({each(bounds, reached, 'filter')}))", INT64)
