"""Dynamic rules and DetectAnomalies, over made-up runs that need no Spark."""

import math
from collections import defaultdict
from datetime import datetime, timedelta, timezone

import pytest

from clouddq_spark.checks.measurements import Field, History, RowTally, Schema, Tally
from clouddq_spark.checks.tables import Entity, Rows
from clouddq_spark.errors import RuleError
from clouddq_spark.frontends.dqdl import compile_ruleset, embedded_check, parse
from clouddq_spark.frontends.dqdl.criteria import as_double

WEEK = [1000, 1040, 990, 1010, 950, 300, 250]


def wobble(day):
    return 12 * math.sin(day * day)


class Runs:
    """Stands in for the engine and its summary table. A run measures one number."""

    def __init__(self):
        self.past = defaultdict(list)
        self.now = datetime(2026, 1, 5, 2, tzinfo=timezone.utc)

    def __getitem__(self, measurement):
        assert measurement in self.needed
        if isinstance(measurement, History):
            return tuple(self.past[measurement.series][: measurement.runs])
        if isinstance(measurement, RowTally):
            return Tally(self.value, 100 - self.value, 0)
        if isinstance(measurement, Schema):
            return (Field("a", "int"),) * self.value
        return self.value

    def run(self, rule, value, after=timedelta(days=1)):
        (check,) = compile_ruleset(parse(f"Rules = [{rule}]"), name="n", primary=Entity(id="t"))
        self.value, self.needed = value, {*check.needs(), *check.may_use()}
        self.now += after
        verdict = check.criterion.judge(self)
        for series, recorded in verdict.series.items():
            self.past[series].insert(0, recorded)
        return verdict

    def alarms(self, values, rule='DetectAnomalies "RowCount"', **when):
        return [n for n, value in enumerate(values) if not self.run(rule, value, **when).passed]


@pytest.mark.parametrize(
    ("expression", "earlier", "expected"),
    [
        ("last()", [], 0),
        ("avg(last(5))", [], 0),
        ("last()", [1, 2, 9], 9),
        ("last(1)", [1, 2, 9], 9),
        ("avg(last(2))", [1, 2, 9], 5.5),
        ("avg(last(10))", [1, 2, 9], 4),
        ("avg(last(3))", [0.1, 0.1, 0.1], 0.1),
        ("median(last(3))", [1, 2, 9], 2),
        ("min(last(2))", [1, 2, 9], 2),
        ("max(last(3))", [1, 9, 2], 9),
        ("sum(last(3))", [1, 2, 9], 12),
        ("std(last(2))", [1, 2, 8], 3),
        ("std(last(5))", [7], 0),
        ("index(last(3), 2)", [1, 2, 9], 1),
        ("abs(last())", [-4], 4),
        ("max(abs(last(2)))", [-4, 3], 4),
        ("last() + 1 * 2", [4], 10),
        ("last() + (1 * 2)", [4], 6),
        ("1 / last()", [], math.inf),
    ],
)
def test_operands(expression, earlier, expected):
    runs = Runs()
    runs.alarms(earlier, 'Sum "a" > 0')
    assert runs.run(f'Sum "a" = {expression}', expected).passed
    assert not Runs().run(f'Sum "a" = {expression}', 123).passed


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("RowCount > last(3)", "is a list"),
        ("RowCount > last(3) * 2", "is a list"),
        ("RowCount > average(last(3))", "Unknown function average"),
        ("RowCount > avg()", "wrong number of arguments"),
        ("RowCount > avg(last(0))", "whole number from 1"),
        ("RowCount > index(last(3), 3)", "whole number from 0 to 2"),
        ("RowCount = NULL", "NULL cannot be used"),
        ('ColumnValues "a" > last()', "a metric or a threshold"),
        ('DetectAnomalies "Meen" "a"', "Did you mean 'Mean'"),
        ('DetectAnomalies "Mean"', "Mean takes 1 parameter"),
    ],
)
def test_what_no_history_can_mend_is_an_error(rule, message):
    with pytest.raises(RuleError, match=message):
        Runs().run(rule, 1)


def test_an_index_beyond_the_history_fails_until_there_is_one():
    assert Runs().alarms([5, 5, 5, 5], "RowCount = index(last(3), 2)") == [0, 1, 2]


def test_a_threshold_has_a_history():
    rule = 'ColumnValues "a" in ["x"] with threshold >= last()'
    assert Runs().alarms([80, 90, 85, 85], rule) == [2]


@pytest.mark.parametrize(
    ("other", "rule"),
    [
        ('RowCount > 0 where "a = 1"', 'RowCount > last() where "a = 2"'),
        ('RowCount > 0 where "a = 1"', "RowCount > last()"),
        ('CustomSql "select 1" > 0', 'CustomSql "select 2" > last()'),
        ('ColumnValues a = "x"', 'ColumnValues a = "y" with threshold > last()'),
        ('ReferentialIntegrity a "r.a" > 0', 'ReferentialIntegrity b "r.b" > last()'),
        ('AggregateMatch "sum(a)" "sum(r.a)" > 0', 'AggregateMatch "avg(a)" "avg(r.a)" > last()'),
    ],
)
def test_metrics_of_one_name_keep_histories_apart(other, rule):
    runs = Runs()
    runs.run(other, 100)
    assert runs.alarms([50, 40], rule) == [1]


@pytest.mark.parametrize(
    ("operator", "passes"),
    [("= 1", False), ("< 1", False), ("not between 0 and 1", False), ("!= 1", True)],
)
def test_nan_meets_only_a_negation(operator, passes):
    assert Runs().run(f'Mean "a" {operator}', math.nan).passed == passes


@pytest.mark.parametrize(
    ("value", "text"),
    [(4.0, "4.0"), (1e7, "1.0E7"), (-12345678.5, "-1.23456785E7"), (0.00025, "2.5E-4")],
)
def test_values_print_as_in_java(value, text):
    assert as_double(value) == text


@pytest.mark.parametrize("incremental", [False, True])
def test_no_rows_pass_only_where_just_the_new_ones_are_checked(incremental):
    rows = Rows(Entity(id="t"))
    check = embedded_check("Mean a > 0", rows=rows, entities={}, at=None, incremental=incremental)
    assert check.criterion.judge(dict.fromkeys(check.needs())).passed == incremental


def test_too_little_history_passes_and_says_so():
    runs = Runs()
    verdicts = [runs.run('DetectAnomalies "RowCount"', count) for count in (100, 103, 98, 101, 9)]
    assert [verdict.passed for verdict in verdicts] == [True] * 4 + [False]
    assert "Too little history to judge Dataset.*.RowCount: 3 of the 4" in verdicts[3].message
    assert verdicts[4].message.startswith("Value: 9.0 of Dataset.*.RowCount is anomalous")


@pytest.mark.parametrize(
    ("usual", "faults"),
    [
        pytest.param(lambda day: 1000, {30: 1200}, id="spike"),
        pytest.param(lambda day: 1000 + 50 * day, {30: 2000}, id="falls behind a trend"),
        pytest.param(lambda day: 1000, {15: 9000, 16: 9000, 17: 9000, 19: 1200}, id="repeats"),
        pytest.param(lambda day: WEEK[day % 7], {28: 300, 33: 1000}, id="on the wrong weekday"),
        pytest.param(lambda day: WEEK[day % 7] + 9 * day, {22: 3000, 29: 3000}, id="a week apart"),
    ],
)
def test_only_the_faults_are_anomalies(usual, faults):
    alarms = Runs().alarms(faults.get(day, usual(day) + wobble(day)) for day in range(45))
    assert [day for day in alarms if day >= 14] == sorted(faults)


def test_a_lasting_change_becomes_usual_after_a_week():
    values = [(1000 if day < 30 else 2000) + wobble(day) for day in range(50)]
    assert Runs().alarms(values) == list(range(30, 37))


def test_a_missed_night_shifts_no_weekday():
    runs = Runs()
    runs.alarms(WEEK[day % 7] + wobble(day) for day in range(28))
    runs.now += timedelta(days=1)
    assert runs.alarms(WEEK[day % 7] + wobble(day) for day in range(29, 42)) == []


def test_runs_within_a_day_count_as_days():
    values = [WEEK[day % 7] + wobble(day) for day in range(28)] + [300]
    assert [n for n in Runs().alarms(values, after=timedelta(seconds=5)) if n >= 14] == [28]


def test_a_flat_past_allows_one_percent_but_no_new_column():
    assert Runs().alarms([200] * 8 + [201, 210]) == [9]
    assert Runs().alarms([200] * 8 + [201], 'DetectAnomalies "ColumnCount"') == [8]


def test_nan_and_infinity_are_anomalies_and_teach_nothing():
    values = [5, 5, 5, 5, math.nan, math.inf, 5]
    assert Runs().alarms(values, 'DetectAnomalies "Mean" "a"') == [4, 5]
