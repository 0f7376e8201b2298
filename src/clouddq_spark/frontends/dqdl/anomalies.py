"""DetectAnomalies: a metric lies within what its history leads one to expect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from clouddq_spark.checks.check import Facts, Verdict
from clouddq_spark.checks.measurements import History, Measurement
from clouddq_spark.errors import RuleError, did_you_mean
from clouddq_spark.frontends.dqdl import forecast
from clouddq_spark.frontends.dqdl.analyzers import ANALYZABLE, analyzed
from clouddq_spark.frontends.dqdl.criteria import Reports, as_double, combined
from clouddq_spark.frontends.dqdl.plan import Plan
from clouddq_spark.frontends.dqdl.readings import Metric
from clouddq_spark.frontends.dqdl.signatures import signature
from clouddq_spark.frontends.dqdl.subject import Subject
from clouddq_spark.frontends.dqdl.syntax import Rule
from clouddq_spark.frontends.dqdl.validation import parameter_faults

_DAY = timedelta(days=1).total_seconds()


def detect_anomalies(subject: Subject) -> Plan:
    return Plan(IsUsual(Reports(analyzed(watched(subject)))))


def watched(subject: Subject) -> Subject:
    """The analyzer whose metrics the rule watches."""
    written = subject.parameters[0]
    rule_type = next((name for name in ANALYZABLE if name.lower() == written.lower()), None)
    if rule_type is None:
        hint = did_you_mean(written[:40], ANALYZABLE)
        raise RuleError(f"DetectAnomalies cannot watch {written!r}. {hint}".strip())
    rule = Rule(rule_type, subject.rule.parameters[1:], tags=subject.rule.tags)
    for fault in parameter_faults(rule, signature(rule_type, len(rule.parameters))):
        raise RuleError(f"{rule_type} {fault}.")
    return replace(subject, rule=rule)


@dataclass(frozen=True)
class IsUsual:
    analyzer: Reports

    def needs(self) -> list[Measurement[Any]]:
        pasts = (history for metric in self.analyzer.metrics for history in _histories(metric))
        return [*self.analyzer.needs(), *pasts]

    def may_use(self) -> list[Measurement[Any]]:
        return self.analyzer.may_use()

    def judge(self, facts: Facts) -> Verdict:
        measured = self.analyzer.judge(facts)
        if not measured.metrics:
            return replace(measured, passed=False)
        verdicts = [
            _judged(metric, measured.metrics[metric.name], facts)
            for metric in self.analyzer.metrics
            if metric.name in measured.metrics
        ]
        return combined([measured, *verdicts], all(verdict.passed for verdict in verdicts))


def _histories(metric: Metric) -> tuple[History, History]:
    """The values, and when they were taken."""
    runs = forecast.MOST_RUNS
    return History(metric.series, runs), History(f"{metric.series}@", runs)


def _judged(metric: Metric, value: float, facts: Facts) -> Verdict:
    values, times = _histories(metric)
    now = facts.now.timestamp()
    stamp = {times.series: now}
    past = dict(zip(_days_ago(now, facts[times], len(facts[values])), facts[values], strict=True))
    band = forecast.expected(past, exact=metric.name == "Dataset.*.ColumnCount")
    if band is None:
        runs = f"{len(past)} of the {forecast.FEWEST_RUNS} earlier runs that it takes"
        return Verdict(True, f"Too little history to judge {metric.name}: {runs}.", series=stamp)
    if value in band:
        return Verdict(True, series=stamp)
    usual = f"{band.low:,.7g} to {band.high:,.7g}"
    message = f"Value: {as_double(value)} of {metric.name} is anomalous: expected {usual}."
    return Verdict(False, message, series=stamp)


def _days_ago(now: float, times: Sequence[float], runs: int) -> Sequence[int]:
    """Real days while each run has a day to itself, so that a missed night shifts no weekday.

    Otherwise, and for runs of unknown time, each run counts as a day.
    """
    days = [round((now - time) / _DAY) for time in times[:runs]]
    if not days or days != sorted(set(days)) or days[0] < 1:
        return range(1, runs + 1)
    return [*days, *range(days[-1] + 1, days[-1] + 1 + runs - len(days))]
