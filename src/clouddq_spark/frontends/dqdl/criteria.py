"""Glue's verdicts and messages."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Protocol

from clouddq_spark.checks.check import Criterion, Facts, Verdict
from clouddq_spark.checks.measurements import History, Measurement, RowCount, RowTally
from clouddq_spark.checks.row_tests import RowRule
from clouddq_spark.checks.tables import Rows
from clouddq_spark.errors import RuleError
from clouddq_spark.frontends.dqdl import arithmetic
from clouddq_spark.frontends.dqdl.readings import Metric, Reading, inputs_of
from clouddq_spark.frontends.dqdl.syntax import Condition, Number

ALL = Condition("=", (Number("1"),))


class GlueCriterion(Criterion, Protocol):
    def may_use(self) -> Iterable[Measurement[Any]]:
        """Measurements whose failure matters only if they are read."""


def as_double(value: float) -> str:
    """As Java prints it."""
    if not math.isfinite(value):
        return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value, "NaN")
    if not value or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    digits, _, exponent = f"{Decimal(repr(value)).normalize():E}".partition("E")
    return f"{digits}{'' if '.' in digits else '.0'}E{int(exponent)}"


def unmet(value: float | None) -> str:
    shown = "NULL" if value is None else as_double(value)
    return f"Value: {shown} does not meet the constraint requirement!"


def no_value(metric: Metric) -> str:
    return f"{metric.name} has no value: there is nothing to measure."


@dataclass(frozen=True)
class Reports:
    """An analyzer: metrics, and no demand on them."""

    metrics: tuple[Metric, ...]

    def needs(self) -> list[Measurement[Any]]:
        return inputs_of(self.metrics, optional=False)

    def may_use(self) -> list[Measurement[Any]]:
        return inputs_of(self.metrics, optional=True)

    def judge(self, facts: Facts) -> Verdict:
        read = [(metric, metric.read(facts)) for metric in self.metrics]
        found = [(metric, float(value)) for metric, value in read if value is not None]
        if not found and not any(metric.is_readable(facts) for metric in self.metrics):
            # Any one may be left out, but not all: the first says why.
            replace(self.metrics[0], optional=False).read(facts)
        return Verdict(
            True,
            None if found else no_value(self.metrics[0]),
            {metric.name: value for metric, value in found},
            {metric.series: value for metric, value in found},
        )


@dataclass(frozen=True)
class Meets:
    """A metric meets a condition, which may look at the metric's history."""

    metric: Metric
    condition: Condition
    beside: tuple[Metric, ...] = ()
    """Reported too."""
    excused: Rows | None = None
    """The rule passes when there are none of these rows."""
    veto: Reading[str] | None = None
    """A reason to fail whatever the metric is."""
    diagnoses: tuple[Reading[str], ...] = ()
    """Messages for a failure that say more than the metric does. The first to apply is used."""
    wording: Callable[[float], str] = unmet

    def __post_init__(self) -> None:
        # Finds an unknown function before anything is measured.
        arithmetic.runs_needed(self.condition)

    @cached_property
    def _history(self) -> History:
        return History(self.metric.series, arithmetic.runs_needed(self.condition))

    def needs(self) -> list[Measurement[Any]]:
        return [
            *inputs_of(self._readings(), optional=False),
            *([RowCount(self.excused)] if self.excused else []),
            *([self._history] if self._history.runs else []),
        ]

    def may_use(self) -> list[Measurement[Any]]:
        return inputs_of(self._readings(), optional=True)

    def judge(self, facts: Facts) -> Verdict:
        measured = Reports((self.metric, *self.beside)).judge(facts)
        failure = self._failure(facts, measured.metrics.get(self.metric.name))
        return replace(measured, passed=failure is None, message=failure)

    def _readings(self) -> list[Reading[Any]]:
        return [self.metric, *self.beside, *self.diagnoses, *filter(None, [self.veto])]

    def _failure(self, facts: Facts, value: float | None) -> str | None:
        if self.veto and (reason := self.veto.read(facts)):
            return reason
        if self.excused and not facts[RowCount(self.excused)]:
            return None
        if value is None:
            return no_value(self.metric)
        past = facts[self._history] if self._history.runs else ()
        try:
            bounds = [arithmetic.number(one, lambda _: past) for one in self.condition.operands]
        except arithmetic.ShortHistory as short:
            # Not an error, which would record no value and so never come to an end.
            return str(short)
        if arithmetic.holds(self.condition, value, bounds):
            return None
        diagnosed = filter(None, (diagnosis.read(facts) for diagnosis in self.diagnoses))
        return next(diagnosed, self.wording(value))


@dataclass(frozen=True)
class Broken:
    """A rule that parses, but can be evaluated on no table."""

    reason: str

    def needs(self) -> list[Measurement[Any]]:
        return []

    may_use = needs

    def judge(self, facts: Facts) -> Verdict:
        raise RuleError(self.reason)


@dataclass(frozen=True)
class Every:
    parts: tuple[GlueCriterion, ...]

    def needs(self) -> list[Measurement[Any]]:
        return [measurement for part in self.parts for measurement in part.needs()]

    def may_use(self) -> list[Measurement[Any]]:
        return [measurement for part in self.parts for measurement in part.may_use()]

    def judge(self, facts: Facts) -> Verdict:
        verdicts = [part.judge(facts) for part in self.parts]
        return combined(verdicts, all(verdict.passed for verdict in verdicts))


@dataclass(frozen=True)
class Either:
    """One part passes. Then it does not matter that another cannot be evaluated."""

    parts: tuple[GlueCriterion, ...]

    def needs(self) -> list[Measurement[Any]]:
        return []

    def may_use(self) -> list[Measurement[Any]]:
        return [wanted for part in self.parts for wanted in (*part.needs(), *part.may_use())]

    def judge(self, facts: Facts) -> Verdict:
        verdicts, errors = [], []
        for part in self.parts:
            try:
                verdicts.append(part.judge(facts))
            except RuleError as error:
                errors.append(error)
        passed = any(verdict.passed for verdict in verdicts)
        if errors and not passed:
            raise errors[0]
        return combined(verdicts, passed)


@dataclass(frozen=True)
class EveryRowPasses:
    """A composite in ROW mode. Its operands give the metrics, and the verdict on no rows."""

    operands: GlueCriterion
    leaves: Every
    rule: RowRule

    def needs(self) -> list[Measurement[Any]]:
        return [RowTally(self.rule), *self.leaves.needs()]

    def may_use(self) -> list[Measurement[Any]]:
        return self.leaves.may_use()

    def judge(self, facts: Facts) -> Verdict:
        measured, tally = self.leaves.judge(facts), facts[RowTally(self.rule)]
        if not tally.rows:
            return self.operands.judge(facts)
        message = unmet(tally.success / tally.rows) if tally.failed else None
        return replace(measured, passed=not tally.failed, message=message)


def faults(criterion: Criterion) -> list[str]:
    """Why it, or an operand of it, can be evaluated on no table."""
    match criterion:
        case Broken(reason):
            return [reason]
        case Every(parts) | Either(parts):
            return [reason for part in parts for reason in faults(part)]
        case EveryRowPasses(operands):
            return faults(operands)
    return []


def combined(verdicts: Sequence[Verdict], passed: bool) -> Verdict:
    messages = [v.message for v in verdicts if v.message and v.passed == passed]
    return Verdict(
        passed,
        "\n".join(messages) or None,
        {name: value for verdict in verdicts for name, value in verdict.metrics.items()},
        {name: value for verdict in verdicts for name, value in verdict.series.items()},
    )
