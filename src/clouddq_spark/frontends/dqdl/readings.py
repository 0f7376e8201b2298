"""Values that are worked out from the engine's measurements, and Glue's metrics among them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from clouddq_spark.checks.check import Facts
from clouddq_spark.checks.measurements import Measurement, RowTally, Tally
from clouddq_spark.checks.row_tests import RowRule
from clouddq_spark.errors import RuleError
from clouddq_spark.frontends.dqdl.subject import Subject, digest

T = TypeVar("T", covariant=True)


@dataclass(frozen=True)
class Reading(Generic[T]):
    formula: Callable[..., T | None]
    """Takes the value of each input. Gives None when there is nothing to say."""
    inputs: tuple[Measurement[Any], ...]
    optional: bool = field(default=False, kw_only=True)
    """Left out where it cannot be measured, as a minimum is on a column of text."""

    def read(self, facts: Facts) -> T | None:
        try:
            return self.formula(*(facts[measurement] for measurement in self.inputs))
        except RuleError:
            if self.optional:
                return None
            raise

    def is_readable(self, facts: Facts) -> bool:
        try:
            replace(self, optional=False).read(facts)
        except RuleError:
            return False
        return True


@dataclass(frozen=True)
class Metric(Reading[float]):
    name: str
    series: str
    """The name in the history, which also tells apart what Glue's name does not."""
    unless: Reading[float] | None = None
    """The metric is left out where this one, which is measured beside it, can be read."""

    def read(self, facts: Facts) -> float | None:
        return None if self.unless and self.unless.is_readable(facts) else super().read(facts)


def metric(
    subject: Subject,
    name: str,
    formula: Callable[..., float | None],
    *inputs: Measurement[Any],
    of: object = None,
) -> Metric:
    """`of` is whatever the value depends on, apart from its name and the rule's `where`."""
    where = subject.rule.where and subject.rule.where.strip()
    series = f"{name}#{digest(where, of)}" if where or of else name
    return Metric(formula, inputs, name, series)


def compliance(subject: Subject, name: str, rule: RowRule) -> Metric:
    return metric(subject, name, share_passing, RowTally(rule), of=subject.test_digest)


def share_passing(tally: Tally) -> float | None:
    return share(tally.success, tally.rows)


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def as_measured(value: float | None) -> float | None:
    return value


def inputs_of(readings: Iterable[Reading[Any]], *, optional: bool) -> list[Measurement[Any]]:
    return [wanted for one in readings if one.optional == optional for wanted in one.inputs]
