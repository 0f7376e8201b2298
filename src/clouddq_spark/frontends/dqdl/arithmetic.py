"""Works out the operands of a condition, and whether a value meets it."""

import math
import operator
import re
import statistics
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from clouddq_spark.errors import RuleError, did_you_mean
from clouddq_spark.frontends.dqdl import syntax
from clouddq_spark.frontends.dqdl.syntax import Condition, Operand
from clouddq_spark.frontends.dqdl.validation import clock_time

MOST_RUNS = 10_000
Last = Callable[[int], Sequence[float]]
"""Gives the metric's latest earlier values, at most so many, newest first."""


class ShortHistory(Exception):
    """`index` asks for a run that there has not been yet."""


class _Values(NamedTuple):
    found: Sequence[float]
    wanted: int = 1
    """`last(k)` is a list of k, however few runs there have been."""


def divide(dividend: float, divisor: float) -> float:
    """As doubles do, without raising."""
    return dividend / divisor if divisor else dividend * math.inf


def _mean(values: Sequence[float]) -> float:
    # Exact, so that the mean of equal values is equal to them.
    return statistics.mean(values) if all(map(math.isfinite, values)) else sum(values)


def _spread(values: Sequence[float]) -> float:
    mean = _mean(values)
    return math.sqrt(_mean([(value - mean) * (value - mean) for value in values]))


_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_REDUCTIONS: dict[str, Callable[[Sequence[float]], float]] = {
    "avg": _mean,
    "median": statistics.median,
    "min": min,
    "max": max,
    "sum": sum,
    "std": _spread,
}


def holds(condition: Condition, value: Any, bounds: Sequence[Any]) -> bool:
    """`bounds` are the condition's operands, worked out."""
    match condition.operator:
        case "between":
            return bool(bounds[0] < value < bounds[1])
        case "not between":
            return bool(value <= bounds[0] or value >= bounds[1])
        case "=" | "!=" | "in" | "not in":
            return any(value == bound for bound in bounds) != condition.negated
    return bool(_COMPARISONS[condition.operator](value, bounds[0]))


def runs_needed(condition: Condition) -> int:
    """How far back the condition looks. Raises RuleError if no history could make it work."""
    asked = [0]

    def last(runs: int) -> Sequence[float]:
        asked.append(runs)
        return [1.0] * runs

    for operand in condition.operands:
        number(operand, last)
    return max(asked)


def constant(operand: Operand) -> float:
    def refuse(_runs: int) -> Sequence[float]:
        raise RuleError("last() can be compared with a metric or a threshold, not used here.")

    return number(operand, refuse)


def number(operand: Operand, last: Last) -> float:
    values = _worked_out(operand, last)
    if values.wanted > 1:
        raise RuleError(f"{operand} is a list. Reduce it with {', '.join(_REDUCTIONS)} or index.")
    return values.found[0]


def _worked_out(operand: Operand, last: Last) -> _Values:
    match operand:
        case syntax.Number(text):
            return _Values([float(text)])
        case syntax.Parenthesized(inner):
            return _worked_out(inner, last)
        case syntax.Arithmetic(first, steps):
            result = number(first, last)
            for sign, step in steps:
                result = _OPERATIONS[sign](result, number(step, last))
            return _Values([result])
        case syntax.Call():
            return _called(operand, last)
    raise RuleError(f"{operand} cannot be used as a number here.")


def _called(call: syntax.Call, last: Last) -> _Values:
    match call.function, call.arguments:
        case "last", (() | (_,)):
            runs = _whole(call.arguments[0], 1, MOST_RUNS, call) if call.arguments else 1
            return _Values(last(runs)[:runs] or [0.0], runs)
        case "abs", (argument,):
            values = _worked_out(argument, last)
            return _Values([abs(value) for value in values.found], values.wanted)
        case "index", (argument, position):
            values = _worked_out(argument, last)
            index = _whole(position, 0, values.wanted - 1, call)
            if index >= len(values.found):
                raise ShortHistory(f"{call} needs {index + 1} earlier runs.")
            return _Values([values.found[index]])
        case name, (_, *_) if name in _REDUCTIONS:
            pooled = [value for part in call.arguments for value in _worked_out(part, last).found]
            unknown = any(map(math.isnan, pooled))
            return _Values([math.nan if unknown else _REDUCTIONS[name](pooled)])
    known = ["last", "abs", "index", *_REDUCTIONS]
    if call.function in known:
        raise RuleError(f"{call} has the wrong number of arguments.")
    hint = did_you_mean(call.function[:40], known)
    raise RuleError(f"Unknown function {call.function}. {hint}".strip())


def _whole(operand: Operand, least: int, most: int, call: syntax.Call) -> int:
    value = constant(operand)
    if not (value.is_integer() and least <= value <= most):
        raise RuleError(f"In {call}, {operand} must be a whole number from {least} to {most:,}.")
    return int(value)


def size(operand: Operand) -> float:
    if isinstance(operand, syntax.Quantity):
        return float(operand.amount) * syntax.BYTES_IN[operand.unit]
    return constant(operand)


def shifted(start: datetime, sign: str, duration: Operand | None) -> datetime:
    if not isinstance(duration, syntax.Quantity):
        return start
    try:
        minutes = float(sign + duration.amount) * syntax.MINUTES_IN[duration.unit]
        moved = start + timedelta(minutes=minutes)
    except OverflowError:
        moved = datetime.min
    if not datetime.min.year < moved.year < datetime.max.year:
        raise RuleError(f"{duration} reaches beyond the calendar.")
    return moved


def instant(operand: Operand, now: datetime, zone: str | None) -> datetime:
    match operand:
        case syntax.Now(sign, offset):
            return shifted(now.replace(second=0, microsecond=0), sign, offset)
        case syntax.TimeOfDay(text):
            place = _zone(zone)
            return datetime.combine(now.astimezone(place).date(), clock_time(text), place)
        case syntax.Day(text):
            try:
                return datetime.combine(date.fromisoformat(text), time(), timezone.utc)
            except ValueError:
                raise RuleError(f"There is no such date as {text}.") from None
    raise RuleError(f"{operand} cannot be used as a date here.")


def _zone(name: str | None) -> tzinfo:
    if name is None or name in ("UTC", "Z"):
        return timezone.utc
    try:
        if offset := re.fullmatch(r"(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?", name):
            hours, minutes = (int(offset[1] + (part or "0")) for part in offset.groups()[1:])
            return timezone(timedelta(hours=hours, minutes=minutes))
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise RuleError(f"Unknown time zone {name!r}. Write it like Europe/Oslo.") from None
