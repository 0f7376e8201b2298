"""Arithmetic that never wraps around, divides by zero or drops NUMERIC's digits in silence."""

from dataclasses import replace
from functools import partial

from clouddq_spark.sql.googlesql.coercion import as_kind, coerce, unify
from clouddq_spark.sql.googlesql.registry import function
from clouddq_spark.sql.googlesql.types import FLOAT64, INT64, NUMERIC, Type, decimal, full_width
from clouddq_spark.sql.googlesql.values import Call, Value, constant, listed, sharing
from clouddq_spark.sql.quoting import MOST_DECIMAL_DIGITS

NUMBERS = ("FLOAT64", "INT64", "NUMERIC")
_TRYING = {"+": "try_add", "-": "try_subtract", "*": "try_multiply", "/": "try_divide"}


def calculate(call: Call, sign: str, left: Value, right: Value) -> Value:
    (a, b), type = unify(call, [as_kind(call, value, NUMBERS) for value in (left, right)])
    if type.kind == "NUMERIC":
        return _calculate_exactly(call, sign, a, b)
    if sign == "/":
        a, b = coerce(a, FLOAT64), coerce(b, FLOAT64)
        return Value(_dividing(call, a, b, f"({a} / {b})"), FLOAT64)
    if type == FLOAT64:
        return Value(f"({a} {sign} {b})", FLOAT64)
    if a.constant is not None and b.constant is not None:
        x, y = a.constant, b.constant
        if abs(known := {"+": x + y, "-": x - y, "*": x * y}[sign]) < 2**63:
            return constant(known)
    attempt = f"{_TRYING[sign]}(CAST({a} AS BIGINT), CAST({b} AS BIGINT))"
    return Value(call.checked(attempt, "INT64 overflow", a, b, type=INT64), INT64)


def _dividing(call: Call, a: Value, b: Value, result: str) -> str:
    return result if b.constant else call.unless(f"{b} = 0", "division by zero", result, a)


def _calculate_exactly(call: Call, sign: str, a: Value, b: Value) -> Value:
    wholes = [a.type.whole_digits, b.type.whole_digits]
    scales = [a.type.scale, b.type.scale]
    whole, scale = (sum(wholes) + 1, sum(scales)) if sign == "*" else (max(wholes) + 1, max(scales))
    result = full_width(a.type, b.type)
    if sign != "/" and whole + scale <= MOST_DECIMAL_DIGITS and scale <= result.scale:
        return Value(f"({a} {sign} {b})", decimal(whole, scale))
    # Spark rounds a result to as few as 6 decimals if its operands' types are wide, whatever
    # their values. So try the narrowest types first.
    attempts = [
        _attempt(sign, a, b, kept, result)
        for kept in sorted({result.scale, NUMERIC.scale, 6}, reverse=True)
    ]
    sql = call.checked(f"coalesce({listed(attempts)})", "NUMERIC overflow", a, b, type=result)
    return Value(_dividing(call, a, b, sql) if sign == "/" else sql, result)


def _attempt(sign: str, a: Value, b: Value, kept: int, result: Type) -> str:
    """The operation on types for which Spark keeps `kept` decimals; NULL if they are too small."""
    room = MOST_DECIMAL_DIGITS - kept
    wholes = {
        "*": [(room - 1) // 2, room - 1 - (room - 1) // 2],
        "/": [room - b.type.scale, MOST_DECIMAL_DIGITS],
    }.get(sign, [room - 1, room - 1])
    operands = [
        x if kept < NUMERIC.scale else f"try_cast({x} AS {decimal(whole, x.type.scale).spark})"
        for x, whole in zip((a, b), wholes, strict=True)
    ]
    return f"try_cast({_TRYING[sign]}({listed(operands)}) AS {result.spark})"


def long_sum(signs: list[str], *terms: Value) -> Value:
    """Many integers or decimals, checked once. A check at each step would nest too deeply."""
    call = Call("+")
    decimals = [coerce(term, NUMERIC) for term in terms]
    given = [term.type for term in terms]
    result = INT64 if set(given) == {INT64} else full_width(*given)
    # Each level of a balanced sum takes one more digit.
    room = MOST_DECIMAL_DIGITS - len(terms).bit_length() - result.scale
    narrow = decimal(room, result.scale).spark

    def balanced(parts: list[str]) -> str:
        half = len(parts) // 2
        return f"({balanced(parts[:half])} + {balanced(parts[half:])})" if half else parts[0]

    parts = [f"{sign}try_cast({x} AS {narrow})" for sign, x in zip(signs, decimals, strict=True)]
    attempt = f"try_cast({balanced(parts)} AS {result.spark})"
    return Value(call.checked(attempt, f"{result.kind} overflow", *terms), result)


def negate(call: Call, value: Value) -> Value:
    if value.kind in ("INT64", "FLOAT64") and value.constant is not None:
        return constant(-value.constant if value.type == INT64 else value.constant.copy_negate())
    if value.kind == "INT64":
        return calculate(call, "-", constant(0), value)
    if value.kind == "INTERVAL":
        return Value(f"(-{value})", value.type)
    number = as_kind(call, value, NUMBERS)
    return Value(f"(-{number})", number.type)


@function("SAFE_ADD SAFE_SUBTRACT SAFE_MULTIPLY SAFE_DIVIDE", "NUMBER NUMBER")
def safely(call: Call, a: Value, b: Value) -> Value:
    sign = {"ADD": "+", "SUBTRACT": "-", "MULTIPLY": "*", "DIVIDE": "/"}[call.name[5:]]
    return calculate(replace(call, safe=True), sign, a, b)


@function("SAFE_NEGATE", "NUMBER")
def safe_negate(call: Call, value: Value) -> Value:
    return negate(replace(call, safe=True), value)


@function("IEEE_DIVIDE", "FLOAT64 FLOAT64")
def ieee_divide(call: Call, a: Value, b: Value) -> Value:
    # pow keeps the sign of a zero: it gives one infinity or the other.
    return Value(f"IF({b} = 0, {a} * pow({b}, -1), {a} / {b})", FLOAT64)


@function("DIV", "INT64|NUMERIC INT64|NUMERIC")
def div(call: Call, a: Value, b: Value) -> Value:
    if "NUMERIC" in (a.kind, b.kind):  # Spark's DIV would wrap around at 64 bits.
        multiple = sharing(partial(calculate, call, "-"), a, mod(call, a, b))
        return sharing(partial(calculate, call, "/"), multiple, b)
    quotient = f"(CAST({a} AS BIGINT) DIV {b})"
    if (b.constant or -1) == -1:
        overflows = f"{a} = {-(2**63)} AND {b} = -1"
        quotient = call.unless(overflows, "INT64 overflow", quotient)
    return Value(_dividing(call, a, b, quotient), INT64)


@function("MOD", "INT64|NUMERIC INT64|NUMERIC")
def mod(call: Call, left: Value, right: Value) -> Value:
    (a, b), type = unify(call, [left, right])
    return Value(_dividing(call, a, b, f"CAST({a} % {b} AS {type.spark})"), type)


@function("ABS", "NUMBER")
def absolute(call: Call, value: Value) -> Value:
    if value.kind == "INT64":
        return Value(f"IF({value} < 0, {negate(call, value)}, {value})", INT64)
    return Value(f"abs({value})", value.type)
