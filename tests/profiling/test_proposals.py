"""Which rules a column's figures lead to. None of this needs Spark."""

from datetime import date
from decimal import Decimal

import pytest

from clouddq_spark.profiling import as_dqdl, bounds
from clouddq_spark.profiling.evidence import Evidence
from clouddq_spark.profiling.profile import ColumnProfile, Frequent
from clouddq_spark.profiling.proposals import propose


def column(name="c", kind="integer", **figures):
    figures = {"rows": 1000, "nulls": 0, **figures}
    return ColumnProfile(name=name, path=(name,), type=kind, kind=kind, **figures)


def labels(name, counts, kind="text"):
    lengths = [len(str(value)) for value in counts]
    return column(
        name,
        kind,
        distinct=len(counts),
        most_frequent=tuple(map(Frequent._make, counts.items())),
        min=min(counts),
        max=max(counts),
        min_length=min(lengths),
        max_length=max(lengths),
    )


def rules(whole, first=None):
    """Without the first, on completeness, or the column's name."""
    proposals = propose(Evidence(whole, first or whole))
    found = [rule for one in proposals for rule in as_dqdl.rules_for(whole, one)]
    return [str(rule).replace(f' "{whole.name}"', "") for rule in found[1:]]


UNIQUE = {"distinct": 1000, "occurring_once": 1000}
CASES = {
    "a measure gets a span on each side": (column(min=120, max=170), ["between 70 and 220"]),
    "never negative": (column(min=3, max=500), ["between -1 and 1000"]),
    "never negative, with fractions": (
        column(kind="float", min=0.0, max=0.25),
        ["between -0.0001 and 0.5"],
    ),
    "negative": (column(kind="float", min=-12.5, max=-7.0), ["between -18 and -1"]),
    "infinite": (column(kind="float", min=1.0, max=float("inf")), [">= 0"]),
    "NaN takes a threshold": (
        column(kind="float", min=4.0, max=5.0, invalid=10),
        ["between 3 and 6 with threshold >= 0.97"],
    ),
    "NULLs are left to their own rule": (
        column(min=4, max=5, nulls=1),
        ['between 3 and 6 where "`c` IS NOT NULL"'],
    ),
    "few rows, as in Glue": (column(rows=3, min=4, max=5), ["between 3 and 6"]),
    "an id has no upper bound": (column("customerID", min=1, max=50), [">= 0"]),
    "nor has an epoch": (column("created_at", min=10**9, max=2 * 10**9), [">= 0"]),
    "nor a date": (
        column(kind="date", min=date(2020, 5, 1), max=date(2023, 1, 1)),
        ['>= "2017-01-01"'],
    ),
    "a year is not listed": (labels("year", {13: 1000}, "integer"), [">= 0"]),
    "codes": (labels("c", {2: 600, 7: 400}, "integer"), ['in ["2","7"]']),
    "labels": (labels("c", {'a"\\': 600, "09:30": 400}), [r'in ["a\"\\","\09:30"]']),
    "a rare label is not listed": (
        labels("c", {"open": 999, "opne": 1}),
        ['in ["open"] with threshold >= 0.99'],
    ),
    "a personal number": (labels("ssn", {5: 500, 6: 500}, "integer"), []),
}


@pytest.mark.parametrize(("figures", "conditions"), CASES.values(), ids=CASES)
def test_values(figures, conditions):
    assert rules(figures) == [f"ColumnValues {condition}" for condition in conditions]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("firstName", "Ada"),
        ("EMAIL_2", "none"),
        ("approved_by", "ada"),
        ("comments", "fine"),
        ("c", "ada@example.com"),
        ("c", "(555) 010-9999"),
        ("c", "10.0.0.1"),
        ("c", "Ada Lovelace"),
        ("c", "it came a day late"),
        ("c", "2024-01"),
    ],
)
def test_no_list_of_personal_values_free_text_or_periods(name, value):
    assert rules(labels(name, {value: 1000})) == [f"ColumnLength = {len(value)}"]


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        pytest.param(column(min=1, max=1000, **UNIQUE), 2, id="a counter is a key"),
        pytest.param(column(min=1, max=10**9, **UNIQUE), 1, id="unique, perhaps by chance"),
        pytest.param(
            column("id", min=1, max=999, distinct=999, occurring_once=998), 1, id="nearly"
        ),
        pytest.param(
            column("id", min=1, max=980, distinct=980, occurring_once=960), 0, id="barely"
        ),
    ],
)
def test_keys(figures, expected):
    assert rules(figures) == [*["Uniqueness > 0.95", "IsUnique"][:expected], "ColumnValues >= 0"]


def test_a_number_that_rises_with_the_rows_has_no_upper_bound():
    whole = column(rows=10**6, min=0, max=5000, mean=2500.0)
    assert rules(whole, column(min=0, max=10)) == ["ColumnValues >= 0"]
    assert rules(whole, column(min=0, max=4990)) == ["ColumnValues between -1 and 10000"]


@pytest.mark.parametrize(
    ("count", "total", "share"), [(843, 1000, "0.79"), (999_999, 10**6, "0.99"), (1, 2, "0")]
)
def test_least_share(count, total, share):
    assert bounds.least_share(count, total) == Decimal(share)
