"""The metrics of one table and its columns, which rules, analyzers and DetectAnomalies share."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from clouddq_spark.checks.measurements import (
    ColumnOf,
    Field,
    Function,
    Keys,
    KeySpread,
    RowCount,
    RowTally,
    Schema,
    Statistic,
    Tally,
    ValueReturned,
)
from clouddq_spark.checks.row_tests import NotNull, RowRule
from clouddq_spark.errors import RuleError
from clouddq_spark.frontends.dqdl.readings import (
    Metric,
    as_measured,
    metric,
    share,
    share_passing,
)
from clouddq_spark.frontends.dqdl.subject import Subject

Metrics = tuple[Metric, ...]
_STATISTICS: dict[str, Function] = {
    "Minimum": "min",
    "Maximum": "max",
    "Mean": "mean",
    "Sum": "sum",
    "StandardDeviation": "stddev",
    "Variance": "variance",
    "ColumnCorrelation": "correlation",
}
_OF_KEYS: dict[str, Callable[[KeySpread], float | None]] = {
    "Uniqueness": lambda keys: share(keys.occurring_once, keys.rows),
    "UniqueValueRatio": lambda keys: share(keys.occurring_once, keys.distinct),
    "DistinctValuesCount": lambda keys: keys.distinct + bool(keys.null_rows),
    "Entropy": lambda keys: keys.entropy if keys.rows else None,
}


def demand_text(field: Field) -> None:
    # A column of nothing but NULLs may have no type.
    if not re.match("string|varchar|char|void", field.type):
        raise RuleError(f"Expected column {field.name} to hold strings, but it is {field.type}.")


def named(subject: Subject, statistic: str) -> str:
    scope = "Multicolumn" if len(subject.columns) > 1 else "Column"
    return f"{scope}.{','.join(subject.columns)}.{statistic}"


def has_value(subject: Subject, column: str) -> RowRule:
    return RowRule(subject.rows, NotNull(column), (column,))


def row_count(subject: Subject) -> Metric:
    return metric(subject, "Dataset.*.RowCount", as_measured, RowCount(subject.rows))


def column_count(subject: Subject) -> Metric:
    return metric(subject, "Dataset.*.ColumnCount", len, Schema(subject.entity))


def completeness(subject: Subject, column: str | None = None) -> Metric:
    column = subject.column if column is None else column
    tally = RowTally(has_value(subject, column))
    return metric(subject, f"Column.{column}.Completeness", share_passing, tally)


def statistic(name: str, subject: Subject) -> Metric:
    measured = Statistic(subject.rows, _STATISTICS[name], subject.columns)
    return metric(subject, named(subject, name), as_measured, measured)


def of_keys(name: str, subject: Subject) -> Metric:
    keys = Keys(subject.rows, subject.columns)
    return metric(subject, named(subject, name), _OF_KEYS[name], keys)


def custom_sql(subject: Subject) -> Metric:
    query = subject.parameters[0]
    value = ValueReturned(subject.rows, subject.sql(query))
    return metric(subject, "Dataset.*.CustomSQL", as_measured, value, of=query.split())


def extremes(subject: Subject) -> Metrics:
    return optional(statistic("Minimum", subject), statistic("Maximum", subject))


def lengths(subject: Subject) -> Metrics:
    """NULL has length 0."""

    def shortest(field: Field, filled: Tally, length: float | None) -> float | None:
        demand_text(field)
        return 0 if filled.failed else length

    def longest(field: Field, filled: Tally, length: float | None) -> float | None:
        demand_text(field)
        return (length or 0) if filled.rows else None

    rows, columns = subject.rows, subject.columns
    about = ColumnOf(subject.entity, subject.column), RowTally(has_value(subject, subject.column))
    least, most = Statistic(rows, "min_length", columns), Statistic(rows, "max_length", columns)
    return (
        metric(subject, named(subject, "MinimumLength"), shortest, *about, least),
        metric(subject, named(subject, "MaximumLength"), longest, *about, most),
    )


def value_range(subject: Subject) -> Metrics:
    """The extremes of numbers, and the lengths of text."""
    least, most = extremes(subject)
    # A file's cells can be read both ways, and count as numbers if they all are.
    return least, most, *optional(*(replace(one, unless=least) for one in lengths(subject)))


def all_statistics(subject: Subject) -> Metrics:
    def numeric_entropy(_mean: float | None, keys: KeySpread) -> float | None:
        return _OF_KEYS["Entropy"](keys)

    mean, keys = statistic("Mean", subject), of_keys("Uniqueness", subject)
    spread, total = statistic("StandardDeviation", subject), statistic("Sum", subject)
    # Reading the mean fails on text, and so leaves the entropy out.
    entropy = metric(
        subject, named(subject, "Entropy"), numeric_entropy, *mean.inputs, *keys.inputs
    )
    return (
        row_count(subject),
        column_count(subject),
        completeness(subject),
        *value_range(subject),
        *optional(keys, mean, spread, total, entropy),
    )


def optional(*metrics: Metric) -> Metrics:
    return tuple(replace(one, optional=True) for one in metrics)


SINGLE: dict[str, Callable[[Subject], Metric]] = {
    "RowCount": row_count,
    "ColumnCount": column_count,
    "Completeness": completeness,
    "CustomSql": custom_sql,
    **{name: partial(of_keys, name) for name in _OF_KEYS},
    **{name: partial(statistic, name) for name in _STATISTICS if not name.endswith("imum")},
}
"""The rule types that stand for one number."""
