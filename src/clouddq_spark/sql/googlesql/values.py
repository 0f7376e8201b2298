"""A translated expression, and the means to build one from others."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce
from typing import Any

from clouddq_spark.errors import RuleError
from clouddq_spark.sql.googlesql.types import BOOL, FLOAT64, INT64, NULL, STRING, Type
from clouddq_spark.sql.quoting import ident, literal

# Repeated text is faster than a lambda, which Spark does not compile, but nesting multiplies it.
MOST_REPEATED_CHARACTERS = 1500
_QUOTED = re.compile(r"'[^'\\]*(?:\\.[^'\\]*)*'|`[^`]*`")


@dataclass(frozen=True)
class Value:
    """Spark SQL that needs no brackets around it, with its BigQuery type."""

    sql: str
    type: Type
    # What a literal says. A FLOAT64 is kept as a Decimal, since it may yet become a NUMERIC.
    constant: Any = None

    def __str__(self) -> str:
        return self.sql

    @property
    def kind(self) -> str:
        return self.type.kind

    def fields(self) -> list[tuple[str, "Value"]]:
        pairs = zip(self.type.spark_names, self.type.fields, strict=True)
        return [(name, Value(f"{self}.{ident(stored)}", type)) for stored, (name, type) in pairs]


def constant(value: bool | int | Decimal | str) -> Value:
    if isinstance(value, Decimal):
        sql, type = literal(float(value)), FLOAT64
    else:
        sql, type = literal(value), {bool: BOOL, int: INT64, str: STRING}[value.__class__]
    return Value(f"({sql})" if sql.startswith("-") else sql, type, value)


def struct(fields: Sequence[tuple[str, Value]]) -> Value:
    type = Type("STRUCT", tuple((name, value.type) for name, value in fields))
    pairs = zip(type.spark_names, fields, strict=True)
    return Value(f"named_struct({listed(f'{literal(n)}, {v}' for n, (_, v) in pairs)})", type)


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def unsupported(what: str) -> RuleError:
    return RuleError(
        f"{what} is not supported in GoogleSQL rules. "
        "Set `sql_dialect: spark` on the entity to write its rules in Spark SQL."
    )


def not_constant(name: str, kind: str) -> RuleError:
    return unsupported(f"{name} with a {kind.replace('_', ' ')} that is not a constant")


def invalid(problem: str) -> RuleError:
    return RuleError(f"Invalid GoogleSQL: {problem}.")


@dataclass(frozen=True)
class Call:
    """One use of a function or operator, which decides what its run-time errors become."""

    name: str
    safe: bool = False

    def fail(self, problem: str) -> str:
        message = literal(f"GoogleSQL: {problem} in {self.name}")
        return "NULL" if self.safe else f"raise_error({message})"

    def unless(self, condition: str, problem: str, result: object, *inputs: object) -> str:
        """`result`, or an error if `condition` holds and none of `inputs` is NULL."""
        tests = " AND ".join([f"({condition})", *_known(inputs)])
        return f"IF({tests}, {self.fail(problem)}, {result})"

    def checked(self, result: str, problem: str, *inputs: object, type: Type = NULL) -> str:
        """`result`, or an error if it is NULL although none of `inputs` is."""
        if self.safe:
            return result
        tests = " AND ".join(_known(inputs)) or "TRUE"
        failure = f"IF({tests}, {self.fail(problem)}, NULL)"
        # Spark takes a pass for each cast that it must add to a chain, and gives up after 100.
        failure = failure if type == NULL else f"CAST({failure} AS {type.spark})"
        return f"coalesce({result}, {failure})"

    def at_least(self, least: int, count: Value, result: str, *inputs: object) -> str:
        if count.constant is not None and count.constant >= least:
            return result
        return self.unless(f"{count} < {least}", f"a number below {least}", result, *inputs)


def _known(inputs: Iterable[object]) -> list[str]:
    return [f"{x} IS NOT NULL" for x in inputs if getattr(x, "constant", None) is None]


def int32(value: Value) -> str:
    """A position or a length, for Spark's functions that would let it wrap around."""
    most = 2**31 - 2
    if value.constant is not None:
        return str(max(-most, min(value.constant, most)))
    return f"CAST(IF({value} > {most}, {most}, IF({value} < -{most}, -{most}, {value})) AS INT)"


def has_subquery(sql: object) -> bool:
    return "SELECT " in str(sql) and "SELECT " in _QUOTED.sub("", str(sql))


def variable(*around: object) -> str:
    """A name for a lambda's variable that none of the text `around` it can hold."""
    return "v" + hashlib.sha256(listed(around).encode(errors="replace")).hexdigest()[:10]


def sharing(build: Callable[..., Value], *arguments: Value) -> Value:
    """`build(*arguments)`, with a long argument that it repeats written and worked out once."""
    hidden = [a.sql for a in arguments if a.constant is None and not has_subquery(a)]
    marks = {text: f"<{variable(text)}>" for text in hidden}
    result = _lifting(build, [replace(a, sql=marks.get(a.sql, a.sql)) for a in arguments])
    sql = result.sql
    can_bind = not has_subquery(sql)
    for text, mark in marks.items():
        repeats = sql.count(mark) - 1
        costly = repeats * len(text) > MOST_REPEATED_CHARACTERS
        if can_bind and (costly or (repeats > 0 and "rand()" in text)):
            name = mark.strip("<>")
            sql = f"transform(array({text}), {name} -> {sql.replace(mark, name)})[0]"
        else:
            sql = sql.replace(mark, text)
    return replace(result, sql=sql)


def _lifting(build: Callable[..., Value], arguments: list[Value]) -> Value:
    """Spark allows no subquery in or under a lambda, so there it is made a column first."""
    result = build(*arguments)
    names = {a.sql: variable(a) for a in arguments if a.constant is None and has_subquery(a)}
    own_text = reduce(lambda text, subquery: text.replace(subquery, ""), names, result.sql)
    if not names or " -> " not in own_text:
        return result
    lifted = build(*(Value(names[a.sql], a.type) if a.sql in names else a for a in arguments))
    columns = listed(f"{subquery} AS {name}" for subquery, name in names.items())
    return Value(f"(SELECT {lifted} FROM (SELECT {columns}))", lifted.type)


def let(sql: str, build: Callable[[Value], str], type: Type = STRING) -> str:
    """`sharing`, for a step on the way to a result."""
    return sharing(lambda value: Value(build(value), type), Value(sql, type)).sql


def each(array: Value, build: Callable[[Value], object], function: str = "transform") -> str:
    name = variable(array, function)
    return f"{function}({array}, {name} -> {build(Value(name, array.type.element))})"
