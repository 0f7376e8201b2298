"""Compares a column with values from a rule, each in the column's own type."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timezone
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, InvalidOperation
from operator import ge, gt, le, lt

from clouddq_spark.checks.row_tests import Value
from clouddq_spark.errors import RuleError
from clouddq_spark.sql.quoting import MOST_DECIMAL_DIGITS, literal
from clouddq_spark.sql.tables import NUMBERS, TIMES, Column
from clouddq_spark.sql.templates import macros

_WIDE = Context(prec=100)
_OPERATORS = {"<": lt, "<=": le, ">": gt, ">=": ge}


def compare(column: Column, operator: str, bound: Value, *, exact_time: bool = False) -> str:
    """`column <operator> bound`. NULL for NaN, and for text that is not of the bound's type."""
    read = macros("values")
    value = _for_column(bound, column)
    if value is None:
        raise RuleError(f"Column {column.name} ({column.type}) cannot be compared with {bound}.")
    if isinstance(value, date):
        return _compare_times(column, operator, value, exact_time=exact_time)
    if isinstance(value, str):
        return f"{read.text(column)} {operator} {literal(value)}"
    if column.kind == "float":
        return f"nanvl({column.sql}, NULL) {operator} {_float(value, column)}"
    if column.kind == "text":
        spelt = str(value).replace(".", "," if column.spelling.decimal_comma else ".")
        if value.is_infinite():
            return f"{read.double(column.sql, column.spelling)} {operator} {literal(value)}"
        return str(read.compare_text_numbers(column.sql, operator, literal(spelt), column.spelling))
    # Left to Spark, a bound and a wide decimal would both be rounded to fit one type.
    nearest = _fit(value, column, ROUND_CEILING if operator in ("<", ">=") else ROUND_FLOOR)
    if nearest is None:
        return _always(_OPERATORS[operator](0, value), column)
    return f"{column.sql} {operator} {literal(nearest)}"


def is_among(column: Column, listed: Sequence[Value], *, ignore_case: bool = False) -> str:
    read = macros("values")
    values = [value for item in listed if (value := _for_column(item, column)) is not None]
    texts = [value for value in values if isinstance(value, str)]
    numbers = [value for value in values if isinstance(value, Decimal)]
    times = [value for value in values if isinstance(value, date)]
    tests = []
    if texts and (ignore_case or column.kind == "boolean"):
        tests.append(_in(f"lower({read.text(column)})", [literal(text.lower()) for text in texts]))
    elif texts:
        tests.append(_in(read.text(column), [literal(text) for text in texts]))
    if numbers:
        tests.append(_is_among_numbers(column, numbers))
    if times:
        by_day = not column.is_cell and column.kind in ("text", "date")
        literals = [time_literal(moment, "date" if by_day else column.kind) for moment in times]
        tests.append(_in(_day(column) if by_day else as_time(column), literals))
    return " OR ".join(tests) or _always(False, column)


def as_number(column: Column) -> str:
    if column.kind == "text":
        return str(macros("values").double(column.sql, column.spelling))
    return column.sql


def as_time(column: Column) -> str:
    return column.sql if column.kind in TIMES else str(macros("values").instant(column))


def time_literal(moment: date, kind: str) -> str:
    """A literal that Spark compares with a column of this kind without a time zone's help."""
    instant = _instant(moment)
    if kind == "date":
        return literal(instant.date())
    if kind == "wall_clock":
        return f"TIMESTAMP_NTZ '{instant.replace(tzinfo=None).isoformat(' ')}'"
    return literal(instant)


def comparable(ours: Column, theirs: Column) -> tuple[str, str]:
    """Two key columns in one type. Text stays text unless the other side has a type."""
    read = macros("values")
    kinds = {ours.kind, theirs.kind}

    def converted(column: Column, other: Column) -> str:
        if kinds <= set(NUMBERS):
            return _comparable_number(column, other)
        if len(kinds) == 1:
            return column.sortable
        if kinds <= {*TIMES, "text"}:
            return str(read.instant(column))
        if column.kind != "text" and other.kind == "text":
            return column.sql
        if column.kind == "text" and other.kind == "float":
            return f"CAST({as_number(column)} AS {other.type})"
        if column.kind == "text" and other.kind in NUMBERS:
            whole, scale = _digits(other)
            return str(read.unrounded(column.sql, column.spelling, min(max(18, scale), 38 - whole)))
        if column.kind == "text":
            return f"try_cast({column.sql} AS {other.type})"
        first, second = (f"{each.name} ({each.type})" for each in (ours, theirs))
        raise RuleError(f"Column {first} cannot be compared with {second}.")

    return converted(ours, theirs), converted(theirs, ours)


def _comparable_number(column: Column, other: Column) -> str:
    """Left to the join, Spark would round keys that were grouped apart, and so multiply rows."""
    if column.type == other.type:
        return column.sql
    if "float" in (column.kind, other.kind):
        return f"CAST({column.sql} AS DOUBLE)"
    if sum(map(max, _digits(column), _digits(other))) > MOST_DECIMAL_DIGITS:
        return str(macros("values").text(column))
    return column.sql


def _for_column(value: Value, column: Column) -> Value | None:
    """The value as something that the column can hold, if it is one."""
    if column.kind in NUMBERS:
        try:
            number = Decimal(str(value))
        except InvalidOperation:
            return None
        return None if number.is_nan() and column.kind != "float" else number
    if column.kind in TIMES:
        return value if isinstance(value, date) else _parse_time(str(value))
    if column.kind == "boolean":
        words = {"1": "true", "yes": "true", "0": "false", "no": "false"}
        return words.get(str(value).lower(), str(value))
    return value if column.kind == "text" or isinstance(value, str) else None


def _parse_time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(re.sub(r"\s*(Z|UTC)$", "+00:00", text.strip()))
    except ValueError:
        return None


def _instant(moment: date) -> datetime:
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


def _day(column: Column) -> str:
    return column.sql if column.kind == "date" else str(macros("values").utc_day(as_time(column)))


def _compare_times(column: Column, operator: str, moment: date, *, exact_time: bool) -> str:
    read = macros("values")
    if column.kind in ("timestamp", "wall_clock"):
        return f"{column.sql} {operator} {time_literal(moment, column.kind)}"
    by_instant = f"{read.instant(column)} {operator} {time_literal(moment, 'timestamp')}"
    by_day = f"{_day(column)} {operator} {time_literal(moment, 'date')}"
    if exact_time or (column.is_cell and not isinstance(moment, datetime)):
        return by_instant
    return f"if({read.has_time(column.sql)}, {by_instant}, {by_day})" if column.is_cell else by_day


def _is_among_numbers(column: Column, numbers: list[Decimal]) -> str:
    if column.kind == "float":
        return _in(column.sql, [_float(number, column) for number in numbers])
    if column.kind == "text":
        exact = Column(column.path, "decimal(38,18)")
        fitted = [literal(fit) for number in numbers if (fit := _fit(number, exact)) is not None]
        as_decimal = macros("values").decimal(column.sql, column.spelling)
        nearly = _in(as_number(column), [literal(float(number)) for number in numbers])
        return f"{nearly} AND coalesce({_in(as_decimal, fitted or ['NULL'])}, TRUE)"
    held = [literal(fit) for number in numbers if (fit := _fit(number, column)) == number]
    return _in(column.sql, held) if held else _always(False, column)


def _digits(column: Column) -> tuple[int, int]:
    """How many digits an exact column holds before and after the point."""
    precision, scale = map(int, re.findall(r"\d+", column.type) or (19, 0))
    return precision - scale, scale


def _fit(number: Decimal, column: Column, rounding: str = ROUND_FLOOR) -> Decimal | None:
    """The number at the column's scale, or None if it is beyond all that the column holds."""
    whole, scale = _digits(column)
    if number.copy_abs() >= 10**whole:
        return None
    fitted = number.quantize(Decimal(1).scaleb(-scale), rounding, _WIDE)
    return fitted if fitted.copy_abs() < 10**whole else None


def _float(number: Decimal, column: Column) -> str:
    double = literal(float(number))
    return f"CAST({double} AS FLOAT)" if column.type == "float" else double


def _in(operand: str, literals: list[str]) -> str:
    return f"{operand} IN ({', '.join(dict.fromkeys(literals))})"


def _always(answer: bool, column: Column) -> str:
    return f"CASE WHEN {column.sql} IS NOT NULL THEN {literal(answer)} END"
