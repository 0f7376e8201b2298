"""The rules that test each value of a column."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import TypeVar

from clouddq_spark.checks import row_tests as tests
from clouddq_spark.checks.measurements import ColumnOf, RowTally, Tally
from clouddq_spark.checks.row_tests import RowRule, RowTest, Value
from clouddq_spark.errors import RuleError, did_you_mean
from clouddq_spark.frontends.dqdl import arithmetic, metrics, syntax
from clouddq_spark.frontends.dqdl.criteria import ALL, Meets, unmet
from clouddq_spark.frontends.dqdl.plan import Plan, filtered
from clouddq_spark.frontends.dqdl.readings import Metric, Reading, compliance
from clouddq_spark.frontends.dqdl.subject import Subject
from clouddq_spark.frontends.dqdl.syntax import Condition, Operand
from clouddq_spark.frontends.dqdl.validation import kinds_of

Bound = TypeVar("Bound")
_TYPES = {
    **{name: name.upper() for name in ("Boolean", "Date", "Timestamp", "Float", "Double")},
    "Integer": "INT",
    "Long": "BIGINT",
}
_DATE_FORMATS = [
    form.replace("-", separator)
    for separator in "-/"
    for form in ("yyyy-MM-dd", "dd-MM-yyyy", "MM-dd-yyyy", "yyyy-MM", "MM-yyyy", "dd-MM", "MM-dd")
]
_LONGEST_TEXT = 2**31 - 2
# Glue rounds an age to hundredths of an hour.
_AGE_ROUNDING = timedelta(hours=0.005)


def column_values(subject: Subject) -> Plan:
    condition, column = subject.condition, subject.column
    lists_null = syntax.NULL in condition.operands
    null_passes = condition.relation == "in" and lists_null != condition.negated
    rule = _row_rule(subject, _value_test(subject), null_passes=null_passes)
    share = compliance(subject, metrics.named(subject, "ColumnValues.Compliance"), rule)
    criterion = Meets(share, subject.rule.threshold or ALL, excused=filtered(subject))
    if condition.relation == "matches":
        same = compliance(subject, metrics.named(subject, "PatternMatch"), rule)
        text_only = Reading[str](metrics.demand_text, (ColumnOf(subject.entity, column),))
        criterion = replace(criterion, beside=(same,), veto=text_only)
    elif kinds_of(condition) <= {"number", "size"} and not condition.operator.endswith("in"):
        criterion = replace(criterion, beside=metrics.extremes(subject))
    if not subject.rule.threshold:
        culprits = [] if null_passes else [_null_culprit(subject)]
        if criterion.beside and condition.relation != "matches":
            culprits += _extreme_culprits(condition, criterion.beside)
        criterion = replace(criterion, diagnoses=tuple(culprits))
    return Plan(criterion, rule)


def column_length(subject: Subject) -> Plan:
    condition = subject.condition
    bounds = [float(_number(operand)) for operand in condition.operands]
    within = partial(_length_within, subject.column)
    test = _compared(condition, bounds, within)
    rule = _row_rule(subject, test, null_passes=arithmetic.holds(condition, 0, bounds))
    share = compliance(subject, metrics.named(subject, "LengthCompliance"), rule)
    lengths = metrics.lengths(subject)
    culprits = tuple(_extreme_culprits(condition, lengths))
    return Plan(Meets(share, ALL, lengths, filtered(subject), diagnoses=culprits), rule)


def column_data_type(subject: Subject) -> Plan:
    condition = subject.condition
    if condition.relation == "matches":
        raise RuleError("ColumnDataType takes =, !=, in or not in.")
    casts = _any_of([_cast_test(subject, operand) for operand in condition.operands])
    rule = _row_rule(subject, _negated_if(condition, casts), null_passes=condition.negated)
    share = compliance(subject, metrics.named(subject, "ColumnDataType.Compliance"), rule)
    return Plan(Meets(share, subject.rule.threshold or ALL, excused=subject.rows), rule)


def data_freshness(subject: Subject) -> Plan:
    def aged(least: datetime | None, most: datetime | None, inclusive: bool) -> RowTest:
        """The bounds are the instants at which a value has the least and the greatest age."""
        slack = _AGE_ROUNDING if inclusive else -_AGE_ROUNDING
        earliest, latest = most and most - slack, least and least + slack
        return tests.InRange(subject.column, earliest, latest, False, True, exact_time=True)

    now = subject.setting.now
    bounds = [arithmetic.shifted(now, "-", age) for age in subject.condition.operands]
    rule = _row_rule(subject, _compared(subject.condition, bounds, aged), null_passes=False)
    share = compliance(subject, metrics.named(subject, "DataFreshness.Compliance"), rule)
    return Plan(Meets(share, ALL, excused=subject.rows, wording=_share_of_rows), rule)


def _share_of_rows(share: float) -> str:
    return f"{100 * share:.2f} % of rows passed the threshold"


def _row_rule(subject: Subject, test: RowTest, *, null_passes: bool) -> RowRule:
    return RowRule(subject.rows, test, subject.columns, "pass" if null_passes else "fail")


def _any_of(parts: Sequence[RowTest]) -> RowTest:
    return parts[0] if len(parts) == 1 else tests.AnyOf(tuple(parts))


def _negated_if(condition: Condition, test: RowTest) -> RowTest:
    return tests.Not(test) if condition.negated else test


def _compared(
    condition: Condition,
    bounds: Sequence[Bound],
    within: Callable[[Bound | None, Bound | None, bool], RowTest],
) -> RowTest:
    """The condition in terms of `within(least, most, inclusive)`."""
    relation = condition.relation
    if relation == "in":
        test = _any_of([within(bound, bound, True) for bound in dict.fromkeys(bounds)])
    elif relation == "between":
        test = within(bounds[0], bounds[1], False)
    elif relation.startswith(">"):
        test = within(bounds[0], None, relation == ">=")
    else:
        test = within(None, bounds[0], relation == "<=")
    return _negated_if(condition, test)


def _value_test(subject: Subject) -> RowTest:
    def within(least: Value | None, most: Value | None, inclusive: bool) -> RowTest:
        return tests.InRange(subject.column, least, most, inclusive, inclusive)

    condition = subject.condition
    if condition.relation == "in":
        return _negated_if(condition, _listed_test(subject))
    bounds = [_value(subject, operand) for operand in condition.operands]
    if condition.relation == "matches":
        return _negated_if(condition, tests.Matches(subject.column, rf"\A(?:{bounds[0]})\z"))
    return _compared(condition, bounds, within)


def _listed_test(subject: Subject) -> RowTest:
    column, operands = subject.column, subject.condition.operands
    values = [_value(subject, one) for one in operands if not isinstance(one, syntax.Keyword)]
    parts: list[RowTest] = []
    if values:
        parts.append(tests.InSet(column, tuple(values), subject.flag("IGNORE_CASE")))
    if syntax.EMPTY in operands:
        parts.append(tests.HasLength(column, max=0))
    if syntax.WHITESPACES_ONLY in operands:
        blank = tests.Not(tests.NotBlank(column))
        parts.append(tests.AllOf((tests.HasLength(column, min=1), blank)))
    return _any_of(parts or [tests.Not(tests.NotNull(column))])


def _value(subject: Subject, operand: Operand) -> Value:
    if isinstance(operand, syntax.Text):
        return operand.value
    if isinstance(operand, syntax.Day | syntax.TimeOfDay | syntax.Now):
        return arithmetic.instant(operand, subject.setting.now, subject.tag("timeZone"))
    return _number(operand)


def _number(operand: Operand) -> Decimal:
    if isinstance(operand, syntax.Number):
        return Decimal(operand.text)
    value = arithmetic.constant(operand)
    if not math.isfinite(value):
        raise RuleError(f"{operand} is not a number.")
    return Decimal(repr(value))


def _length_within(
    column: str, least: float | None, most: float | None, inclusive: bool
) -> RowTest:
    def clamped(bound: float) -> float:
        return max(-1, min(bound, _LONGEST_TEXT))

    shortest = longest = None
    if least is not None:
        shortest = math.ceil(clamped(least)) if inclusive else math.floor(clamped(least)) + 1
    if most is not None:
        longest = math.floor(clamped(most)) if inclusive else math.ceil(clamped(most)) - 1
    return tests.HasLength(column, shortest, longest)


def _cast_test(subject: Subject, operand: Operand) -> RowTest:
    name = operand.value.strip() if isinstance(operand, syntax.Text) else str(operand)
    if digits := re.fullmatch(r"(?i)decimal\s*\(\s*([0-9]{1,2})\s*,\s*([0-9]{1,2})\s*\)", name):
        precision, scale = map(int, digits.groups())
        if not (0 < precision <= 38 and scale <= precision):
            raise RuleError(f"{name} is no type: a decimal has 1 to 38 digits, its scale included.")
        return tests.CastsTo(subject.column, f"DECIMAL({precision},{scale})")
    if name.capitalize() not in _TYPES:
        hint = did_you_mean(name[:40], _TYPES) or f"Known: {', '.join(_TYPES)}, Decimal(p,s)."
        raise RuleError(f"Unknown data type {name!r}. {hint}")
    form = subject.tag("format")
    if form is None or name.lower() != "date":
        return tests.CastsTo(subject.column, _TYPES[name.capitalize()])
    if form not in _DATE_FORMATS:
        raise RuleError(f"Unknown date format {form!r}. Known: {', '.join(_DATE_FORMATS)}.")
    return tests.HasDateFormat(subject.column, form)


def _null_culprit(subject: Subject) -> Reading[str]:
    def blame(filled: Tally) -> str | None:
        return unmet(None) if filled.failed else None

    return Reading(blame, (RowTally(metrics.has_value(subject, subject.column)),))


def _extreme_culprits(condition: Condition, extremes: Sequence[Metric]) -> list[Reading[str]]:
    """Glue quotes the minimum or the maximum that is out of bounds."""
    bounds = [arithmetic.constant(operand) for operand in condition.operands]

    def blame(extreme: Metric, *measured: object) -> str | None:
        value = extreme.formula(*measured)
        if value is None or arithmetic.holds(condition, value, bounds):
            return None
        return unmet(float(value))

    return [Reading(partial(blame, one), one.inputs, optional=one.optional) for one in extremes]
