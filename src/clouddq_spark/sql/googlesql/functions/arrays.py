"""Arrays."""

from clouddq_spark.sql.googlesql.clock import MONTHS, micros
from clouddq_spark.sql.googlesql.coercion import unify
from clouddq_spark.sql.googlesql.functions import dates
from clouddq_spark.sql.googlesql.functions.arithmetic import calculate
from clouddq_spark.sql.googlesql.registry import function, templates
from clouddq_spark.sql.googlesql.types import INT64, STRING, array_of
from clouddq_spark.sql.googlesql.values import Call, Value, constant, each, int32, invalid, listed

templates(
    __name__,
    ("ARRAY_LENGTH", "ARRAY", INT64, "array_size({})"),
    ("ARRAY_REVERSE", "ARRAY", None, "reverse({})"),
)


def element(call: Call, array: Value, index: Value, first: int = 0) -> Value:
    sql = f"get({array}, {int32(index)} - {first})"
    if not call.safe:
        outside = f"{index} < {first} OR {index} >= array_size({array}) + {first}"
        sql = call.unless(outside, "an index out of bounds", sql, array)
    return Value(sql, array.type.element)


@function("ARRAY_FIRST ARRAY_LAST", "ARRAY")
def first_or_last(call: Call, array: Value) -> Value:
    sql = f"try_element_at({array}, {1 if call.name == 'ARRAY_FIRST' else -1})"
    return Value(call.unless(f"array_size({array}) = 0", "an empty array", sql), array.type.element)


@function("ARRAY_CONCAT", "ARRAY ARRAY*")
def array_concat(call: Call, *given: Value) -> Value:
    arrays, type = unify(call, given)
    return Value(f"concat({listed(arrays)})", type)


@function("ARRAY_SLICE", "ARRAY INT64 INT64")
def array_slice(call: Call, array: Value, *ends: Value) -> Value:
    first, last = (f"IF({end} < 0, array_size({array}) + {end}, {end})" for end in ends)
    sql = f"filter({array}, (_e, _i) -> _i BETWEEN {first} AND {last})"
    return Value(f"IF({ends[0]} IS NULL OR {ends[1]} IS NULL, NULL, {sql})", array.type)


@function("ARRAY_TO_STRING", "ARRAY STRING STRING?")
def array_to_string(call: Call, array: Value, *rest: Value) -> Value:
    if array.type.element.kind not in ("STRING", "NULL"):
        raise invalid(f"ARRAY_TO_STRING takes strings, not {array.type.element.kind}")
    return Value(f"array_join(CAST({array} AS ARRAY<STRING>), {listed(rest)})", STRING)


def _steps(call: Call, distance: str, step: object, whole: str) -> Value:
    """0, 1, ... up to the number of whole steps in `distance`; none if they point apart."""
    apart = f"signum({distance}) * signum({step}) < 0"
    sql = f"IF({apart}, array(), sequence(0L, {whole.format(distance, step)}))"
    return Value(call.unless(f"{step} = 0", "a step of 0", sql, distance), array_of(INT64))


@function("GENERATE_ARRAY", "NUMBER NUMBER NUMBER?")
def generate_array(call: Call, *given: Value) -> Value:
    (start, end, step, *_), type = unify(call, [*given, constant(1)])
    whole = "{} DIV {}" if type == INT64 else "CAST({} / {} AS BIGINT)"
    steps = _steps(call, calculate(call, "-", end, start).sql, step, whole)

    def term(n: Value) -> str:
        return f"CAST({calculate(call, '+', start, calculate(call, '*', n, step))} AS {type.spark})"

    if type.kind == "NUMERIC":
        type = calculate(call, "/", start, step).type
    return Value(each(steps, term), array_of(type))


@function("GENERATE_DATE_ARRAY", "DATE DATE span?")
@function("GENERATE_TIMESTAMP_ARRAY", "TIMESTAMP TIMESTAMP span")
def generate_dates(call: Call, start: Value, end: Value, span: dates.Span | None = None) -> Value:
    step = span or dates.Span(constant(1), "DAY")

    def term(n: Value) -> Value:
        return dates.add(call, start, dates.Span(Value(f"({n} * {step.count})", INT64), step.part))

    if step.part in MONTHS:
        distance = dates.difference(call, end, start, "MONTH").sql
        steps = _steps(call, distance, f"({step.count} * {MONTHS[step.part]})", "{} DIV {}")
        # Each date follows from the last, so after February the 31st stays the 28th or 29th.
        following = dates.add(call, Value("element_at(_d, -1)", start.type), step)
        sql = f"aggregate({steps}, array({start}), (_d, _n) -> concat(_d, array({following})))"
    else:
        steps = _steps(call, f"({micros(end)} - {micros(start)})", step.value(call), "{} DIV {}")
        sql = each(steps, term)
    terms = Value(sql, array_of(start.type))
    within = each(terms, lambda x: f"IF({step.count} > 0, {x} <= {end}, {x} >= {end})", "filter")
    return Value(within, terms.type)
