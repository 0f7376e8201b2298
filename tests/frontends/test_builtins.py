"""Each built-in makes the right check, and the same one from YAML and from the builder."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest

from clouddq_spark.checks import row_tests as t
from clouddq_spark.checks.criteria import IsFresh, ReturnsNothing
from clouddq_spark.checks.tables import Entity, Rows, Sql
from clouddq_spark.errors import SpecError
from clouddq_spark.frontends.builder import Builder
from clouddq_spark.frontends.builtins.definitions import BUILTINS
from clouddq_spark.sql.patterns import to_java
from tests.frontends.specs import BIGQUERY, check, load, problems, spec

C = ("c",)
NOON = datetime(2024, 1, 31, 12, tzinfo=timezone.utc)
ROW_RULES = {
    "NOT_NULL": (lambda b: b.not_null("c"), t.NotNull("c"), C, "test"),
    "NOT_BLANK": (lambda b: b.not_blank("c"), t.NotBlank("c"), C, "apart"),
    "REGEX: {pattern: '^a;#--'}": (
        lambda b: b.regex("c", "^a;#--"),
        t.Matches("c", to_java("^a;#--")),
        C,
        "apart",
    ),
    "CUSTOM_SQL_EXPR: {custom_sql_expr: $column > 0}": (
        lambda b: b.custom_sql_expr("$column > 0", column="c"),
        t.Holds(Sql("`c` > 0")),
        C,
        "apart",
    ),
    "UNIQUE": (lambda b: b.unique("c"), t.IsUnique(C), C, "apart"),
    "UNIQUE: {columns: [a, b]}": (
        lambda b: b.unique("a", "b"),
        t.IsUnique(("a", "b")),
        ("a", "b"),
        "apart",
    ),
    "PRIMARY_KEY: {order_by: [at DESC, short desc asc, n]}": (
        lambda b: b.primary_key(["c"], order_by=["at DESC", "short desc asc", "n"]),
        t.IsFirst(C, (("at", "desc"), ("short desc", "asc"), ("n", "asc"))),
        C,
        "test",
    ),
    "TYPE: {type: alpha}": (lambda b: b.type("c", "ALPHA"), t.IsType("c", "ALPHA"), C, "apart"),
    "IN_SET: {values: [NO, on, 010, 1.10, null, '', 12:30, 2024-01-01]}": (
        lambda b: b.in_set(
            "c", ["NO", "on", "010", Decimal("1.10"), "null", "", "12:30", date(2024, 1, 1)]
        ),
        t.InSet("c", ("NO", "on", "010", "1.10", "null", "", "12:30", "2024-01-01")),
        C,
        "apart",
    ),
    "DATE_FORMAT: {format: dd/MM/yyyy}": (
        lambda b: b.date_format("c", "dd/MM/yyyy"),
        t.HasDateFormat("c", "dd/MM/yyyy"),
        C,
        "apart",
    ),
    "RANGE: {min: 0.1, max: 9223372036854775807, min_inclusive: no}": (
        lambda b: b.range("c", 0.1, 2**63 - 1, min_inclusive=False),
        t.InRange("c", Decimal("0.1"), Decimal(2**63 - 1), False, True),
        C,
        "apart",
    ),
    "RANGE: {min: 010, max: .inf}": (
        lambda b: b.range("c", 10, float("inf")),
        t.InRange("c", Decimal(10), Decimal("Infinity")),
        C,
        "apart",
    ),
    "RANGE: {min: 2024-01-01, max: '2024-01-31T14:00:00.0+02:00'}": (
        lambda b: b.range("c", date(2024, 1, 1), datetime(2024, 1, 31, 12)),
        t.InRange("c", date(2024, 1, 1), NOON, exact_time=True),
        C,
        "apart",
    ),
    "LENGTH: {max: 0}": (lambda b: b.length("c", max=0), t.HasLength("c", None, 0), C, "apart"),
    "AGGREGATE: {expr: c < avg(c), group_by: g}": (
        lambda b: b.aggregate("c < avg(c)", "g", column="c"),
        t.HoldsInGroup(Sql("c < avg(c)"), ("g",)),
        C,
        "apart",
    ),
    "GROUP: {group_by: [g], having: count(*) > 4}": (
        lambda b: b.group(["g"], "count(*) > 4"),
        t.HoldsInGroup(Sql("count(*) > 4"), ("g",)),
        (),
        "test",
    ),
    "CONDITIONAL: {if: a = '$$', then: b > 0}": (
        lambda b: b.conditional("a = '$$'", "b > 0"),
        t.Implies(Sql("a = '$$'"), Sql("b > 0")),
        (),
        "test",
    ),
}


@pytest.mark.parametrize("rule", ROW_RULES)
def test_row_rule(rule):
    build, test, columns, nulls = ROW_RULES[rule]
    from_yaml = check(rule, "column_id: c" if columns == C else "", entity="")
    (built,) = build(Builder("t")).checks()
    for made in (from_yaml, built):
        assert made.row_rule == t.RowRule(Rows(Entity(id="T")), test, columns, nulls)
        assert (made.criterion.rule, made.threshold) == (made.row_rule, 1.0)
        assert made.rule_id == rule.partition(":")[0]
        assert made.column == ("c" if columns == C else None)
    assert from_yaml.description == built.description.replace("inf", "Infinity")


def test_the_builder_has_every_builtin():
    assert all(callable(getattr(Builder, name.lower())) for name in BUILTINS)


@pytest.mark.parametrize(
    ("typed", "hours"), [("36 hours", 36), ("1.5 Days", 36), ("1d 12h", 36), ("90 min", 1.5)]
)
def test_freshness(typed, hours):
    expected = IsFresh(Rows(Entity(id="T")), "c", timedelta(hours=hours))
    assert check(f"FRESHNESS: {{max_age: {typed}}}", entity="").criterion == expected
    assert Builder("t").freshness("c", timedelta(hours=hours)).checks()[0].criterion == expected


def test_statement_has_no_column_unless_there_are_several():
    rule = "CUSTOM_SQL_STATEMENT: {custom_sql_statement: select $column from data}"
    made = check(rule)
    assert made.criterion == ReturnsNothing(made.rows, Sql("select `c` from data"))
    assert (made.statement, made.column, made.row_rule) == (made.criterion.query, None, None)
    assert [each.column for each in load(spec(rule, "column_ids: [a, b]")).checks] == ["a", "b"]


def test_foreign_key_takes_column_ids_of_both_entities():
    made = check(
        "FOREIGN_KEY: {entity_id: other, ref_columns: k}",
        entity="table: t, columns: {C: {name: ours}}",
        more="---\nentities: {OTHER: {table: o, columns: {K: {name: theirs}}}}",
    )
    assert made.row_rule.test == t.InTable(("ours",), Entity(id="OTHER", name=("o",)), ("theirs",))


def test_builder_keeps_each_other_table_once():
    frame = object()
    builder = (
        Builder().foreign_key("a", frame).foreign_key("b", "x.csv").foreign_key("c", frame, "k")
    )
    tests = [made.row_rule.test for made in builder.checks()]
    assert [builder.tables[test.other.id] for test in tests] == [frame, "x.csv", frame]
    assert (len(builder.tables), [test.other_key for test in tests]) == (
        2,
        [("a",), ("b",), ("k",)],
    )


def test_dqdl_takes_the_bindings_ids_column_and_severity():
    made = check("""DQDL: {rule: 'IsComplete "$column"', severity: error}""")
    assert (made.binding_id, made.rule_id, made.column, made.severity) == (
        "B",
        "DQDL",
        "c",
        "error",
    )
    assert made.description == Builder().dqdl('IsComplete "c"').checks()[0].description


def test_builder_ids_and_options():
    builder = Builder().range("Wage", 0).unique("a", "b").range("Wage", 0).range("Wage", max=9)
    builder.custom_sql_statement("select 1 from data")
    builder.not_null("x", where="y > 0", severity="error", threshold=0.9, dimension="completeness")
    *_, last = checks = builder.checks()
    assert [f"{made.binding_id}.{made.rule_id}" for made in checks] == [
        "WAGE.RANGE",
        "A_B.UNIQUE",
        "WAGE.RANGE_2",
        "DATA.CUSTOM_SQL_STATEMENT",
        "X.NOT_NULL",
    ]
    assert last.rows.filters == (Sql("y > 0"),)
    assert (last.severity, last.criterion.threshold, last.dimension) == (
        "error",
        0.9,
        "COMPLETENESS",
    )


def test_a_threshold_that_cannot_apply_gets_a_warning(caplog):
    Builder().freshness("c", "1 day", threshold=0.9)
    assert "threshold has no effect on FRESHNESS" in caplog.text
    more = "rules: {R: {rule_type: FRESHNESS, threshold: 0.9, params: {max_age: 1 day}}}"
    assert len(load(spec("R", more=more)).warnings) == 1
    assert not load(spec("FRESHNESS: {max_age: 1 day}", "column_id: c, threshold: 0.9")).warnings


class Column:
    """Like Spark's."""

    def __iter__(self):
        raise TypeError("Column is not iterable")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda b: b.range("c", 9, 1), "min .9. above its max"),
        (lambda b: b.in_set("c", "abc"), "must be a list"),
        (lambda b: b.in_set("c", ["a", None]), "has no value"),
        (lambda b: b.not_null("c", severty="error"), "Did you mean 'severity'"),
        (lambda b: b.not_null(["a", "b"]), "column must be text"),
        (lambda b: b.unique([]), "empty list"),
        (lambda b: b.unique(Column()), "cannot hold a value of type Column"),
        (lambda b: b.not_null("c", where=Column()), "cannot hold a value of type Column"),
        (lambda b: b.not_null("c", where="1; drop table t"), "more than one statement"),
    ],
)
def test_builder_mistake(build, message):
    with pytest.raises(SpecError, match=message):
        build(Builder())


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("RANGE", "needs a min or a max"),
        ("RANGE: {min: 1, max: 1, max_inclusive: false}", "leaves no value"),
        ("RANGE: {min: 1, max: 2024-01-01}", "different kinds"),
        ("RANGE: {min: .nan}", "must be a number"),
        ("RANGE: {min: 2023-02-29}", "must be a number, or a date"),
        ("RANGE: {min: 0, max: 1,000}", "quotes around a value that holds a comma"),
        ("RANGE: {min: 0, maximum: 9}", "Did you mean 'max'?"),
        ("LENGTH: {min: -1}", "whole number"),
        ("TYPE: {type: INTEGR}", "Did you mean 'INTEGER'?"),
        ("IN_SET: {values: []}", "empty list"),
        ("IN_SET: {values: [\u201ca\u201d]}", "curly quote"),
        ("REGEX: {pattern: '('}", "bad pattern"),
        ("REGEX", "needs pattern"),
        ("DATE_FORMAT: {format: '%Y'}", "bad format"),
        ("FRESHNESS: {max_age: 36}", "such as 36 hours"),
        ("FRESHNESS: {max_age: 1 month}", "such as 36 hours"),
        ("FOREIGN_KEY: {entity_id: TT}", "Did you mean 'T'?"),
        ("FOREIGN_KEY: {entity_id: T, ref_columns: [a, b]}", "of another length"),
        ("NOT_NULL: {threshold: 95}", "from 0 to 1"),
        ("GROUP: {group_by: g, having: '1; drop table t'}", "more than one statement"),
        ("CUSTOM_SQL_STATEMENT: {custom_sql_statement: delete from data}", "DELETE is not allowed"),
        ("DQDL: {rule: IsCompleat}", "in the DQDL rule"),
    ],
)
def test_mistake_in_parameters(rule, message):
    (problem,) = problems(spec(rule))
    assert problem.startswith("6: ")
    assert message in problem


@pytest.mark.parametrize(
    ("entity", "typed", "meant"),
    [
        pytest.param(BIGQUERY, r"\\d\\.", r"\d\.", id="pairs are halved"),
        pytest.param(BIGQUERY, r"\\\d", r"\\\d", id="not if one stands alone"),
        pytest.param("table: t", r"\\d", r"\\d", id="nor on a Spark entity"),
        pytest.param(f"{BIGQUERY}, sql_dialect: spark", r"\\d", r"\\d", id="nor if overridden"),
        pytest.param(BIGQUERY, r"\$$", r"\$$", id="a dollar and an anchor"),
    ],
)
def test_backslashes_in_patterns(entity, typed, meant):
    made = check(f"REGEX: {{pattern: '{typed}'}}", entity=entity)
    assert made.row_rule.test.pattern == to_java(meant)


def test_description_stays_short():
    (made,) = Builder().in_set("c", range(10_000)).checks()
    assert made.description == "c is one of 0, 1, 2, 3, 4 and 9,995 more"
    assert len(made.row_rule.test.values) == 10_000
