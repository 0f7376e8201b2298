"""Parsing and printing."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clouddq_spark.checks.tables import Entity
from clouddq_spark.errors import SpecError
from clouddq_spark.frontends.dqdl import compile_ruleset, parse
from clouddq_spark.frontends.dqdl.parser import DEEPEST_NESTING, MOST_CHARACTERS, parse_rule
from clouddq_spark.frontends.dqdl.syntax import Condition, ListedText, Rule, Ruleset

A, B, C, D = (f'IsComplete "{column}"' for column in "abcd")


def rule(text):
    return parse(f"Rules = [ {text} ]").rules[0]


@pytest.mark.parametrize(
    ("written", "reprinted"),
    [
        ('ColumnValues  "a"in[ 0, 1.50 ,-2 ]', 'ColumnValues "a" in [0,1.50,-2]'),
        ('ColumnValues a not in ["x", empty, null]', 'ColumnValues a not in ["x",EMPTY,NULL]'),
        ("RowCount between 1 AND avg( last(3) )*2", "RowCount between 1 and avg(last(3)) * 2"),
        ("ColumnCorrelation of a and b>0", "ColumnCorrelation of a and b > 0"),
        ('ColumnValues "d">(now()-3 days)', 'ColumnValues "d" > (now() - 3 days)'),
        (
            'ColumnValues "a" = "x" where "b" with IGNORE_CASE="true" with THRESHOLD>0.5',
            'ColumnValues "a" = "x" where "b" with threshold > 0.5 with IGNORE_CASE = "true"',
        ),
        (f'{A} labels=["k"="v"]', A),
        (f"(({A}))", A),
        (f"({A}) and (({B}) and ({C}))", f"({A}) AND ({B}) AND ({C})"),
        (f"({A}) or ({B}) and ({C})", f"({A}) OR (({B}) AND ({C}))"),
        (f"({A}) and ({B}) or ({C}) or ({D})", f"((({A}) AND ({B})) OR ({C})) OR ({D})"),
        (f"({A}) or ({B}) or ({C}) and ({D})", f"(({A}) OR ({B})) OR (({C}) AND ({D}))"),
        (f"{A} and # both\n ({B})", f"({A}) AND ({B})"),
    ],
)
def test_glues_reprint(written, reprinted):
    assert str(rule(written)) == reprinted


@pytest.mark.parametrize(
    "text",
    [
        'Rules = [ ColumnValues "a" > 0 with threshold > 0.5 labels=["k"="v"] ]',
        'Rules = [ ColumnValues "a" > 0 labels=["k"=""] with threshold > 0.5 ]',
        'Rules = [ FileSize > 1 B with filterOrder = ["uriRegex", "recentFiles"] ]',
        f'Rules = [ ({A} labels=["k"="v"]) or ({B}) ]',
        'v = "x" Rules = [ ColumnValues "a" = $v, ColumnValues "a" in [$v, "y"] ]',
        "\ufeffRules = [\r\n\tRowCount > 0\r\n] # no newline",
        'Analyzers = [ Distribution "a" with bins = 5, rebin = false, RowCount ]',
    ],
)
def test_what_glue_documents_is_accepted(text):
    assert parse(str(parse(text))) == parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Rules = [\n  RowCount >\n]", "f:3:1: expected a value, but found `]`"),
        ("Rules = [ RowCount > 1", "f:1:23: expected `,` or `]`, but found the end"),
        ("Rules = [ RowCount > 1, ]", "Remove the comma before it."),
        ("Rules = [ RowCount > 1\n IsUnique a ]", "Is a comma missing before it?"),
        (f"Rules = [ {A} {B} ]", "Put a comma between rules"),
        ('Rules = [ IsCompleat "a" ]', "f:1:11: unknown rule type 'IsCompleat'\n  Did you mean"),
        ("Rules = [ RowCount BETWEEN 1 and 2 ]", "Did you mean `between`?"),
        ("Rules = [ ColumnValues a = Null ]", "f:1:28: expected a value, but found `Null`"),
        ("Rules = [ DataFreshness a < 1 day ]", "Did you mean `days`?"),
        ("Rules = [ IsComplete \u201ca\u201d ]", "straight quotes"),
        ('Rules = [ IsComplete "2025-01-01" ]', "in backticks"),
        ("RowCount > 1", "Rules stand in a list"),
        ("Rules = [ Mean a ]", 'Mean needs a number condition\n  For example: Mean "qty" > 1'),
        ('Rules = [ CustomSql "q" > 1 with threshold > 0.5 ]', "not both"),
        ("Analyzers = [ RowCount ] Rules = [ RowCount > 1 ]", "expected the end"),
        ('v = "a $b" Rules = [ RowCount > 1 ]', "f:1:1: the variable v cannot refer to another"),
        ('v = ["a"] Rules = [ ColumnValues a = $v ]', "$v is a list"),
        ("Rules = [ Mean a, Sum a ]", "f:1:19: Sum needs"),
    ],
)
def test_mistakes_say_where_and_what(text, message):
    with pytest.raises(SpecError, match=re.escape(message)):
        parse(text, "f")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("RowCount > 1 + 2 * 3", "left to right"),
        ("RowCount > abs(1 - 2 / 3)", "left to right"),
        ('IsUnique "a" and IsComplete "b"', "single IsUnique rule"),
        ("ColumnValues a > 0 with treshold = 0.9", "the tag treshold has no effect"),
        ('ColumnValues a matches "x" with IGNORE_CASE = "true"', "has no effect"),
        ('ColumnValues a = "x" with IGNORE_CASE = "yes"', "is off"),
        ('ColumnValues a > "2025-01-01" with timeZone = "Europe/Oslo"', "has no effect"),
        ('ColumnDataType a = "Timestamp" with format = "dd-MM"', "has no effect"),
        ("FileSize > 1 with recentFiles = 1 with recentfiles = 2", "given twice"),
        ('ColumnValues a in ["x"] with ignore_case = "TRUE"', None),
        ('FileFreshness > "09:00" with timeZone = "UTC" with failFast = "true"', None),
        ('ColumnDataType a = "date" with format = "dd-MM"', None),
        ("RowCount > 2 * 3 + 1", None),
        ("RowCount > 1 + (2 * 3)", None),
        ("DetectAnomalies of Completeness of a", None),
    ],
)
def test_traps_get_a_warning(text, warning):
    warnings = parse(f"Rules = [ {text} ]").warnings
    assert [warning in problem.text for problem in warnings] == ([True] if warning else [])


def test_comments_stay_with_their_rules():
    text = f"# top\nRules = [\n# first\n{A}, # too\n{B} # second\n# end\n]"
    expected = (
        f"# top\nRules = [\n    # first\n    # too\n    {A},\n    # second\n    {B}\n]\n# end\n"
    )
    assert str(parse(text)) == expected


def nested(depth):
    text = A
    for level in range(depth):
        text = f"(RowCount > 0) {'or' if level % 2 else 'and'} ({text})"
    return f"Rules = [ {text} ]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(nested(DEEPEST_NESTING + 1), "nest at most", id="nesting"),
        pytest.param(
            f"Rules = [ {'RowCount > 0 or RowCount > 1 and (' * 30} {A} {')' * 30} ]",
            "nest at most",
            id="nesting by precedence",
        ),
        pytest.param("Rules = [" + "(" * 1_000_000, "nest at most", id="only parentheses"),
        pytest.param(" " * (MOST_CHARACTERS + 1), "at most 5,000,000", id="size"),
        pytest.param('"\\' * 500_000, "never closed", id="escaped quotes"),
        pytest.param(
            f'v = "{"x" * 100_000}" Rules = [{"CustomSql $v, " * 600} RowCount > 0]',
            "variables expand",
            id="expansion",
        ),
    ],
)
def test_input_past_a_limit_is_refused(text, message):
    with pytest.raises(SpecError, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        pytest.param(nested(DEEPEST_NESTING), 1, id="nesting"),
        pytest.param(f"Rules = [{', '.join([A] * 5000)}]", 5000, id="rules"),
        pytest.param(f"Rules = [ {' or '.join([f'({A})'] * 2000)} ]", 1, id="operands"),
        pytest.param(f"Rules = [ RowCount > {' + '.join(['1'] * 5000)} ]", 1, id="terms"),
        pytest.param(f"Rules = [ ColumnValues a in {list(range(10_000))} ]", 1, id="values"),
        pytest.param(f"Rules = [ DataFreshness a < {'9' * 5000} days ]", 1, id="digits"),
    ],
)
def test_large_input_within_the_limits(text, count):
    ruleset = parse(text)
    assert parse(str(ruleset)) == ruleset
    assert len(compile_ruleset(ruleset, name="n", primary=Entity(id="t"))) == count


def joined(*parts):
    return st.tuples(*(st.just(p) if isinstance(p, str) else p for p in parts)).map(" ".join)


def one_of(words):
    return st.sampled_from(words.split("|"))


def listed(items, most=3):
    return st.lists(items, min_size=1, max_size=most).map(", ".join)


def conditions(operands):
    return (
        joined(one_of("=|!=|<|<=|>|>="), operands)
        | joined(one_of("between|not between"), operands, one_of("and|AND"), operands)
        | joined(one_of("in|not in"), "[", listed(operands), "]")
    )


strings = st.lists(one_of('a| |\n|#|,|(|]|é|`|.|\\"|\\\\|\\d'), max_size=4).map(
    lambda parts: f'"x{"".join(parts)}"'
)
numbers = st.recursive(
    one_of("0|7|-3|1.50|null|last()"),
    lambda inner: (
        joined(inner, one_of("+|-|*|/"), inner)
        | joined("(", inner, ")")
        | joined(one_of("avg|last|abs|index|std|f"), "(", listed(inner, 2), ")")
    ),
    max_leaves=4,
)
moments = one_of('"2025-01-31"|"2025-02-31"|"7:05 PM"|now()|(now() - 3 days)|NULL')
texts = strings | one_of("$one|NULL|empty|WHITESPACES_ONLY")
parameters = joined(one_of("|of"), strings | one_of("a|b.c|$one"))
labels = st.just("") | joined('labels=["k"=', strings, "]")
wheres = st.just("") | joined("where", strings)
value_conditions = (
    conditions(numbers)
    | conditions(moments)
    | joined(one_of("=|!="), texts)
    | joined("in [", listed(texts), "]")
    | joined("not matches", strings)
    | st.just("not in $many")
)
withs = (
    st.just("") | joined("with threshold", conditions(numbers)) | joined("with format =", strings)
)
simple_rules = (
    joined(one_of("Mean|ColumnLength|Uniqueness"), parameters, conditions(numbers), wheres, labels)
    | joined("ColumnValues", parameters, value_conditions, wheres, withs, labels)
    | joined("ColumnDataType", parameters, "=", texts, withs)
    | joined(one_of("IsPrimaryKey|DetectAnomalies"), parameters, parameters, labels)
    | joined(one_of("DatasetMatch|AggregateMatch|ReferentialIntegrity"), strings, strings, "= 1")
    | joined(one_of("CustomSql|ColumnNamesMatchPattern|ColumnExists"), strings)
    | joined("DataFreshness a", conditions(one_of("5 minutes|2 days")))
    | joined("FileSize", conditions(one_of("5|2 KB")), withs)
    | joined("FileFreshness", conditions(moments))
)
rules = st.recursive(
    simple_rules,
    lambda inner: (
        joined("(", inner, one_of(") and (|) OR (|) AND ( RowCount > 0 ) or ("), inner, ")")
        | joined("((", inner, ') or (RowCount > 0)) labels=["group"="x"]')
    ),
    max_leaves=4,
)
rulesets = joined(
    one_of('|Metadata = {"Version": "1.0"}'),
    one_of('|DataSources = {"Primary": "p", "AdditionalDataSources": ["r"]}'),
    'one = "a" many = ["a", "b"]',
    one_of('|DefaultLabels = ["team"="x"]'),
    "Rules = [ # a comment\n",
    listed(rules),
    "]",
    one_of('|Analyzers = [ RowCount, AllStatistics of a, Distribution "a" with bins = 3 ]'),
)


@given(rulesets)
def test_a_ruleset_prints_as_dqdl_that_parses_to_the_same(text):
    ruleset = parse(text)
    assert parse(str(ruleset)) == ruleset
    for one in ruleset.rules:
        again = parse(f'one = "a" many = ["a"] Rules = [ {one} ]').rules[0]
        assert str(again) == str(one)
    checks = compile_ruleset(ruleset, name="n", primary=Entity(id="t"))
    assert len(checks) == len(ruleset.rules) + len(ruleset.analyzers)


@given(st.text() | one_of('a\r\nb|2025-01-01|7:05 AM|18:40|\\|"'))
def test_any_value_can_be_listed(value):
    condition = Condition("in", (ListedText.of(value),))
    built = Ruleset((Rule("ColumnValues", rule(A).parameters, condition),))
    assert parse(str(built)).rules[0].condition.operands[0].value == value


SPLINTERS = one_of('"|(|)|[|]|,|=|$|#|\\|-|\n|and|with|where|labels|not|in|0|1.5|days|KB|Rules|')


@settings(max_examples=200)
@given(
    st.tuples(st.just(parse), rulesets) | st.tuples(st.just(parse_rule), rules),
    st.lists(st.tuples(st.integers(0, 999), SPLINTERS | st.text(max_size=2)), max_size=3),
)
def test_damaged_text_raises_nothing_but_spec_error(sound, edits):
    read, text = sound
    words = text.split(" ")
    for place, splinter in edits:
        words[place % len(words)] = splinter
    try:
        ruleset = read(" ".join(words))
    except SpecError as error:
        located = all(problem.at for problem in error.problems)
    else:
        checks = compile_ruleset(ruleset, name="n", primary=Entity(id="t"))
        located = all(check.at for check in checks)
    assert located
