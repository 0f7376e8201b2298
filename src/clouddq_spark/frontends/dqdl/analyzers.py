"""The metrics that a rule type has without any condition."""

from collections.abc import Callable

from clouddq_spark.errors import RuleError
from clouddq_spark.frontends.dqdl import file_rules, metrics, reference_rules
from clouddq_spark.frontends.dqdl.distribution import distribution
from clouddq_spark.frontends.dqdl.metrics import Metrics
from clouddq_spark.frontends.dqdl.subject import Subject

_SINGLE = metrics.SINGLE | reference_rules.METRICS
_SEVERAL: dict[str, Callable[[Subject], Metrics]] = {
    "ColumnLength": metrics.lengths,
    "ColumnValues": metrics.value_range,
    "AllStatistics": metrics.all_statistics,
    "Distribution": distribution,
    **dict.fromkeys(
        ("FileSize", "FileFreshness", "FileUniqueness", "FileMatch"), file_rules.analyzed
    ),
}
ANALYZABLE = (*_SINGLE, *_SEVERAL)


def analyzed(subject: Subject) -> Metrics:
    rule_type = subject.rule.type
    if rule_type not in ANALYZABLE:
        raise RuleError(f"{rule_type} has no metric without a condition. Write it as a rule.")
    return (_SINGLE[rule_type](subject),) if rule_type in _SINGLE else _SEVERAL[rule_type](subject)
