from dataclasses import replace

import pytest

from clouddq_spark.outputs.reports import wording
from tests.outputs.examples import ANALYZER, FAILED, PASSED, STATEMENT, result

FINDINGS = {
    "failing rows": (FAILED, "2 of 5 rows failed (40%)"),
    "failing rows within a threshold": (
        replace(FAILED, outcome="PASS"),
        "2 of 5 rows failed (40%)",
    ),
    "the message repeats the counts": (
        replace(FAILED, message="2 of 5 rows failed."),
        "2 of 5 rows failed (40%)",
    ),
    "the message adds to them": (
        replace(FAILED, message="2 of 5 rows failed; 90% must pass.", null_count=9),
        "2 of 5 rows failed (40%), 9 null. 90% must pass.",
    ),
    "nulls are counted apart": (PASSED, "4 rows passed, 1 null"),
    "a statement": (STATEMENT, "The statement returned 1 row"),
    "a table-level rule": (result(outcome="FAIL", message="Too\n  old"), "Too old"),
    "an analyzer": (ANALYZER, "Mean = 2.5"),
    "a large metric": (result(metrics={"Sum": 123456789012.0}), "Sum = 123,456,789,012"),
    "not a number": (result(metrics={"Mean": float("nan")}), "Mean = nan"),
    "an error hides counts": (replace(FAILED, evaluated=False, message="Broke"), "Broke"),
}


@pytest.mark.parametrize(("given", "expected"), FINDINGS.values(), ids=FINDINGS)
def test_finding(given, expected):
    assert wording.finding(given) == expected


@pytest.mark.parametrize(
    ("table_id", "expected"),
    [("p.d.t", "d.t"), ("/in/2025/staff.csv", "staff.csv"), ("s3a://b/orders/v1/", "orders/v1")],
)
def test_short_name(table_id, expected):
    assert wording.short_name(table_id) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [(0, "0%"), (0.001, "<0.1%"), (200 / 3, "66.7%"), (99.98, ">99.9%"), (100, "100%")],
)
def test_a_percentage_is_never_rounded_to_all_or_nothing(value, expected):
    assert wording.percent(value) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        pytest.param("Zoë 00501", "Zoë 00501", id="plain"),
        pytest.param(None, "NULL", id="null"),
        pytest.param("NULL", "'NULL'", id="the word null"),
        pytest.param("", "''", id="empty"),
        pytest.param("''", "\"''\"", id="two quotes"),
        pytest.param("a ", "'a '", id="trailing space"),
        pytest.param("a\n\x1b", r"'a\n\x1b'", id="control characters"),
        pytest.param("1\xa0000", r"'1\xa0000'", id="no-break space"),
    ],
)
def test_cell(value, expected):
    assert wording.cell(value) == expected
