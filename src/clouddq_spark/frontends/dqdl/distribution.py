"""The Distribution analyzer: how many of a column's numbers fall in each of some equal bins."""

from clouddq_spark.checks.measurements import RowTally, Tally
from clouddq_spark.checks.row_tests import HoldsInGroup, RowRule
from clouddq_spark.frontends.dqdl import metrics
from clouddq_spark.frontends.dqdl.readings import Metric, metric
from clouddq_spark.frontends.dqdl.subject import Subject
from clouddq_spark.sql.quoting import ident

USUAL_BINS, MOST_BINS = 20, 100


def distribution(subject: Subject) -> metrics.Metrics:
    """Of text it reports only the number of values, since a summary holds no cells."""
    bins = subject.count("bins", MOST_BINS) or USUAL_BINS
    distinct = metrics.of_keys("DistinctValuesCount", subject)
    return (
        distinct,
        *metrics.extremes(subject),
        *(_bin(subject, n + 1, bins) for n in range(bins)),
    )


def _bin(subject: Subject, number: int, bins: int) -> Metric:
    def count(_minimum: float | None, tally: Tally) -> int:
        return tally.success

    value = f"try_cast({ident(subject.column)} AS DOUBLE)"
    # The maximum closes the last bin, and a constant column fills the first.
    place = f"least(coalesce(width_bucket({value}, min({value}), max({value}), {bins}), 1), {bins})"
    test = HoldsInGroup(subject.sql(f"{place} = {number}"))
    tally = RowTally(RowRule(subject.rows, test, subject.columns, "apart"))
    name = metrics.named(subject, f"Distribution.Bin{number}")
    # Reading the minimum fails on text, and so leaves the bin out.
    numeric = metrics.statistic("Minimum", subject).inputs
    return metrics.optional(metric(subject, name, count, *numeric, tally, of=bins))[0]
