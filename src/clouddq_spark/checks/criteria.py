"""The criteria that several front ends share."""

from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction

from clouddq_spark.checks.check import Facts, Verdict
from clouddq_spark.checks.measurements import Newest, RowsReturned, RowTally
from clouddq_spark.checks.row_tests import RowRule
from clouddq_spark.checks.tables import Rows, Sql


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True)
class EnoughRowsPass:
    """`success / (success + failed)` is at least the threshold."""

    rule: RowRule
    threshold: float = 1.0

    def needs(self) -> list[RowTally]:
        return [RowTally(self.rule)]

    def judge(self, facts: Facts) -> Verdict:
        tally = facts[RowTally(self.rule)]
        tested = tally.success + tally.failed
        if not tested:
            return Verdict(True, "No values to check.")
        subject = f"Column.{self.rule.columns[0]}" if len(self.rule.columns) == 1 else "Dataset.*"
        metrics = {f"{subject}.Compliance": tally.success / tested}
        # Fractions, so that 9 of 10 meets a threshold typed as 0.9 whatever floats make of it.
        if Fraction(tally.success, tested) >= Fraction(str(self.threshold)):
            return Verdict(True, None, metrics)
        needed = f"; {self.threshold * 100:g}% must pass" if self.threshold < 1 else ""
        return Verdict(
            False, f"{tally.failed:,} of {counted(tested, 'row')} failed{needed}.", metrics
        )


@dataclass(frozen=True)
class ReturnsNothing:
    rows: Rows
    query: Sql

    def needs(self) -> list[RowsReturned]:
        return [RowsReturned(self.rows, self.query)]

    def judge(self, facts: Facts) -> Verdict:
        returned = facts[RowsReturned(self.rows, self.query)]
        if returned:
            return Verdict(False, f"The statement returned {counted(returned, 'row')}.")
        return Verdict(True)


@dataclass(frozen=True)
class IsFresh:
    """The newest value is at most `max_age` old. A table with no value at all is not fresh."""

    rows: Rows
    column: str
    max_age: timedelta

    def needs(self) -> list[Newest]:
        return [Newest(self.rows, self.column)]

    def judge(self, facts: Facts) -> Verdict:
        newest = facts[Newest(self.rows, self.column)]
        if newest is None:
            return Verdict(False, f"{self.column} holds no date or time.")
        hours, allowed = (age / timedelta(hours=1) for age in (facts.now - newest, self.max_age))
        metrics = {f"Column.{self.column}.AgeHours": hours}
        if hours <= allowed:
            return Verdict(True, None, metrics)
        return Verdict(
            False, f"The newest value is {hours:,.1f} hours old, over {allowed:g}.", metrics
        )
