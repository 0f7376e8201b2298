import pytest

from clouddq_spark.frontends.clouddq import load_spec
from tests.frontends.specs import check, load, problems, spec


def filled(text, column="c", dialect="spark"):
    binding = {"entity_id": "T", "column_id": column}
    binding["rule_ids"] = [{"CUSTOM_SQL_EXPR": {"custom_sql_expr": text}}]
    parsed = {"entities": {"T": {"sql_dialect": dialect}}, "rule_bindings": {"B": binding}}
    return load_spec(parsed).checks[0].row_rule.test.condition.text


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("$column > ${column}", "a b", "`a b` > `a b`"),
        ("$column", "a`; drop", "`a``; drop`"),
        ("$column.x", "a.b", "`a.b`.x"),
        ("$column", "Data", "data.`Data`"),
        ("data.$column", "data", "data.`data`"),
        ("${column}_old = new_$column", "a b", "`a b_old` = `new_a b`"),
        ("`$column` = `x ${column}`", "a`b", "`a``b` = `x a``b`"),
        ("k = '$column'", "it's \\", "k = 'it\\'s \\\\'"),
        ('k = "$column"', 'a"b', 'k = "a\\"b"'),
        ("'it\\'s' = $column", "c", "'it\\'s' = `c`"),
        ("r'\\' = $column", "c", "r'\\' = `c`"),
        ("-- isn't $column\n$column /* ' */ = $column", "c", "-- isn't $column\n`c` /* ' */ = `c`"),
        ("$column = '$$5 $$column $.a ^a$'", "c", "`c` = '$5 $column $.a ^a$'"),
        ("$column = $column_x + $COLUMN", "c", "`c` = $column_x + $COLUMN"),
        ("$column = '$column'", "$$ $column {{x}}", "`$$ $column {{x}}` = '$$ $column {{x}}'"),
    ],
)
def test_column_stays_a_name(text, column, expected):
    assert filled(text, column) == expected


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("# isn't\n$column", "c", "# isn't\n`c`"),
        ("'''it's''' = $column", "c", "'''it's''' = `c`"),
        ("$column", "a`b", "`a\\`b`"),
    ],
)
def test_column_in_googlesql(text, column, expected):
    assert filled(text, column, "bigquery") == expected


def rule(text, declared=""):
    params = f"custom_sql_expr: '{text}', custom_sql_arguments: [{declared}]"
    return f"rules: {{R: {{rule_type: CUSTOM_SQL_EXPR, params: {{{params}}}}}}}"


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        ("$a + ${b}", "a: 010, b: 1.10", "010 + 1.10"),
        ("$a or $b", "a: NO, b: false", "NO or false"),
        ("$a", "a: 2024-01-01", "2024-01-01"),
        ("$a", "a: $column + 1", "`c` + 1"),
        ("$column", "column: a + b", "a + b"),
        ("$a", "a: '\"$$\"'", '"$$"'),
        ("c in unnest($a)", "a: [1, NO, '2', it's]", "c in unnest([1, 'NO', '2', 'it\\'s'])"),
    ],
)
def test_arguments_are_pasted_as_typed(text, arguments, expected):
    assert check(f"R: {{{arguments}}}", more=rule(text)).row_rule.test.condition.text == expected


def test_threshold_is_an_argument_only_where_the_sql_uses_it():
    used = check("R: {threshold: 100}", "column_id: c, threshold: 0.5", more=rule("c > $threshold"))
    assert (used.row_rule.test.condition.text, used.threshold) == ("c > 100", 0.5)
    assert check("R: {threshold: 0.9}", more=rule("c > 0")).threshold == 0.9


@pytest.mark.parametrize(
    ("call", "more", "message"),
    [
        ("R", rule("c > $low", "low"), "6: R needs a value for low"),
        ("R: {low: 1}", rule("$low", "low, high"), "7: R declares $high"),
        ("R: {contry: NO}", rule('c = "$country"'), "Did you mean 'country'?"),
        ("R: {a: '1; drop table t'}", rule("c > $a"), "7: the SQL holds more than one statement"),
        ("R: {a: {b: 1}}", rule("c > $a"), "must be text, not a map"),
    ],
)
def test_mistake_in_arguments(call, more, message):
    (problem,) = problems(spec(call, more=more))
    assert message in problem


def test_unused_argument_is_a_warning():
    (warning,) = load(spec("R: {other: 1}", more=rule("c > 0"))).warnings
    assert "'other'" in warning.text
