import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clouddq_spark.checks import row_tests as t
from clouddq_spark.checks.tables import Entity, Rows, Sql
from clouddq_spark.errors import RuleError, SpecError
from clouddq_spark.frontends.dataplex import load_dataplex
from clouddq_spark.frontends.dataplex.expectations import EXPECTATIONS
from clouddq_spark.sql.patterns import to_java
from tests.frontends.specs import load, problems

TABLE = Entity(id="PRIMARY")


def on_table(file):
    return load_dataplex(file, TABLE, "spec")


def rules(*typed, more=""):
    return "rules:\n" + "".join(f"- {{dimension: VALIDITY, {rule}}}\n" for rule in typed) + more


def check(rule):
    (only,) = load(rules(f"column: c, {rule}"), on_table).checks
    return only


@pytest.mark.parametrize(
    ("rule", "test", "nulls"),
    [
        ("nonNullExpectation: {}", t.NotNull("c"), "test"),
        ("non_null_expectation: null", t.NotNull("c"), "test"),
        (
            "rangeExpectation: {min_value: '1.5', maxValue: '', strictMinEnabled: true}",
            t.InRange("c", Decimal("1.5"), None, False, True),
            "fail",
        ),
        ("rangeExpectation: {minValue: a, maxValue: m}", t.InRange("c", "a", "m"), "fail"),
        (
            "setExpectation: {values: [NO, 01]}, ignore_null: true",
            t.InSet("c", ("NO", "01")),
            "apart",
        ),
        (r"regexExpectation: {regex: '\\d$'}", t.Matches("c", to_java(r"\\d$")), "fail"),
        ("uniquenessExpectation: {}, ignoreNull: true", t.IsUnique(("c",)), "apart"),
        (
            "rowConditionExpectation: {sqlExpression: c > 0}",
            t.Holds(Sql("c > 0", "bigquery")),
            "test",
        ),
    ],
)
def test_row_expectation(rule, test, nulls):
    assert check(rule).row_rule == t.RowRule(Rows(TABLE), test, ("c",), nulls)


@pytest.mark.parametrize(("typed", "applied"), [("0", 1.0), ("0.9", 0.9), ("~", 1.0)])
def test_threshold(typed, applied):
    made = check(f"nonNullExpectation: {{}}, threshold: {typed}")
    assert (made.threshold, made.criterion.threshold) == (applied, applied)


def verdict(made, value):
    return made.criterion.judge(dict.fromkeys(made.criterion.needs(), value))


@pytest.mark.parametrize(
    ("value", "passes"),
    [(0.1, True), (0.09, False), (4.99, True), (5.0, False), (None, False), (float("nan"), False)],
)
def test_statistic_range(value, passes):
    bounds = "minValue: '0.1', maxValue: '5', strictMaxEnabled: true"
    made = check(f"statisticRangeExpectation: {{statistic: MEAN, {bounds}}}")
    assert verdict(made, value).passed is passes


def test_table_condition():
    made = check("tableConditionExpectation: {sqlExpression: COUNT(*) > 0}")
    assert [verdict(made, value).passed for value in (1.0, 0.0, None)] == [True, False, False]
    with pytest.raises(RuleError, match="true or false"):
        verdict(made, 7.0)


def test_spec_level_fields():
    text = rules(
        "name: same, sqlAssertion: {sqlStatement: 'select * from ${data()}'}",
        "name: off, suspended: true, column: c, nonNullExpectation: {}",
        "name: same, column: c, nonNullExpectation: {}",
        "column: c, nonNullExpectation: {}, attributes: {team_name: a}",
        more="row_filter: c > 0\nsamplingPercent: 12.5\npostScanActions: {bigquery_export: {}}\n",
    )
    loaded = load(text, on_table)
    assert [(made.binding_id, made.rule_id) for made in loaded.checks] == [
        ("spec", "same"),
        ("spec", "same_2"),
        ("spec", "Rule_4"),
    ]
    assert loaded.checks[0].statement == Sql("select * from data", "bigquery")
    assert loaded.checks[2].metadata == {"team_name": "a"}
    narrowed = Entity(id="PRIMARY", where=Sql("c > 0", "bigquery"), sample_percent=12.5)
    assert {made.rows for made in loaded.checks} == {Rows(narrowed)}
    assert [warning.text for warning in loaded.warnings] == ["bigquery_export is not carried out"]


@pytest.mark.parametrize("more", ["rowFilter:", "samplingPercent: 0", "samplingPercent: 100"])
def test_whole_table(more):
    text = rules("column: c, nonNullExpectation: {}", more=more)
    assert load(text, on_table).entities == (TABLE,)


def test_row_filter_joins_the_runs_own():
    narrowed = Entity(id="PRIMARY", where=Sql("day = 1"))
    text = rules("column: c, nonNullExpectation: {}", more="rowFilter: c > 0")
    (made,) = load(text, lambda file: load_dataplex(file, narrowed, "spec")).checks
    assert made.rows == Rows(narrowed, (Sql("c > 0", "bigquery"),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rules("column: c"), "2: Rule_1 needs exactly one expectation"),
        (rules("column: c, nonNullExpectation: {}, uniquenessExpectation: {}"), "exactly one"),
        (rules("nonNullExpectation: {}"), "needs a column"),
        (rules("column: c, notNullExpectation: {}"), "Did you mean 'nonNullExpectation'?"),
        (rules("column: c, rangeExpectation: {}"), "needs a min or a max"),
        (rules("column: c, nonNullExpectation: {}, threshold: 90"), "from 0 to 1"),
        (rules("sqlAssertion: {sqlStatement: drop table t}"), "DROP is not allowed"),
        (rules("column: c, nonNullExpectation: {}", more="rowFiler: a"), "3: unknown field"),
        ("rule_bindings: {}", "this is a CloudDQ spec"),
        ("", "must be one document"),
    ],
)
def test_mistake(text, message):
    (problem,) = problems(text, loader=on_table)
    assert message in problem


def test_a_whole_scan_warns_that_it_is_not_incremental():
    rule = "{dimension: X, column: c, nonNullExpectation: {}}"
    text = f"dataQualitySpec: {{rules: [{rule}]}}\nexecutionSpec: {{field: day}}"
    (warning,) = load(text, on_table).warnings
    assert (warning.at.line, "incremental" in warning.text) == (2, True)


@settings(max_examples=100)
@given(st.data(), st.sampled_from(list(EXPECTATIONS)))
def test_odd_values_give_one_check_or_a_spec_error(data, kind):
    odd = st.sampled_from(["1", "", "(", "MIN", "2024-01-01", ["a"], {}, None, True])
    fields = data.draw(
        st.fixed_dictionaries({}, optional=dict.fromkeys(EXPECTATIONS[kind].fields, odd))
    )
    rule = {"dimension": "X", "column": data.draw(odd), kind: fields}
    try:
        loaded = load(json.dumps({"rules": [rule]}), on_table)
    except SpecError as error:
        loaded = error
    assert loaded.problems if isinstance(loaded, SpecError) else len(loaded.checks) == 1
