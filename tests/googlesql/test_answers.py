"""Runs the cases beside this file. Their answers were worked out from BigQuery's reference, by a
model; none was run on BigQuery."""

import re
from datetime import date
from itertools import accumulate

import pytest

from clouddq_spark.sql import googlesql
from clouddq_spark.sql.googlesql.registry import FUNCTIONS
from tests.googlesql.harness import CASES, MODES, expression, lines, query, values

QUERIES = CASES.parent / "queries"
LENIENT = MODES["not ANSI, Los Angeles"]


def cases(name):
    pairs = [line.split(" =>") for line in lines(QUERIES / name)]
    return [pytest.param(text, answer, id=text[:70]) for text, answer in pairs]


def untrue(spark, schema, texts):
    results = zip(texts, values(spark, schema, texts), strict=True)
    return [(text, result) for text, result in results if result is not True]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("path", sorted(CASES.glob("*.sql")), ids=lambda path: path.stem)
def test_expressions_are_true(spark, spark_settings, schema, path, mode):
    with spark_settings(MODES[mode]):
        assert untrue(spark, schema, lines(path)) == []


@pytest.mark.parametrize("mode", MODES)
def test_outside_expressions_are_true(spark, spark_settings, schema, shared, mode):
    with spark_settings(MODES[mode]):
        assert untrue(spark, schema, lines(shared / "clouddq" / "googlesql.txt")) == []


@pytest.mark.parametrize(("text", "rows"), cases("queries.sql"))
def test_queries(spark, spark_settings, schema, text, rows):
    with spark_settings(LENIENT):
        found = [tuple(row) for row in spark.sql(query(text, schema)).collect()]
    assert sorted(found, key=repr) == sorted(eval(rows, {"date": date}), key=repr)


@pytest.mark.parametrize(("text", "ids"), cases("subqueries.sql"))
def test_conditions_that_see_other_rows(spark, schema, text, ids):
    condition = googlesql.translate(googlesql.parse(f"({text})"), schema, outer="sales")
    rows = spark.sql(f"SELECT id, {condition} FROM sales AS data").collect()
    assert sorted(str(id) for id, holds in rows if holds) == ids.split()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("text", lines(QUERIES / "errors.sql"))
def test_errors_are_raised_and_quote_no_cell(spark, spark_settings, schema, text, mode):
    sql = f"SELECT {expression(text, schema)} FROM one_row AS data"
    with spark_settings(MODES[mode]), pytest.raises(Exception, match="GoogleSQL: ") as raised:
        spark.sql(sql).collect()
    assert "Hello" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(SELECT SUM(NUMERIC '9e28') FROM sales)", "NUMERIC overflow"),
        ("(SELECT SUM(x) FROM UNNEST([NUMERIC '9e28', NUMERIC '9e28']) x)", "NUMERIC overflow"),
        ("PARSE_JSON(doc)['why?']", "a key that Spark cannot look up"),
    ],
)
def test_what_spark_would_make_null_is_an_error(spark, spark_settings, schema, text, message):
    with spark_settings(LENIENT), pytest.raises(Exception, match=message):
        values(spark, schema, [text])


def test_every_function_has_a_case():
    text = " ".join(path.read_text(encoding="utf-8") for path in CASES.parent.glob("*/*.sql"))
    assert set(FUNCTIONS) - set(re.findall(r"((?:NET\.)?\w+)\(", text)) == set()


def test_output_columns_keep_their_names(spark, schema):
    text = "SELECT SKU, data, data + 1, s.data AS Other, 2 FROM skus s ORDER BY 3"
    assert spark.sql(query(text, schema)).columns == ["SKU", "data", "f0_", "Other", "f1_"]


@pytest.mark.parametrize(
    ("condition", "pushed"),
    [
        ("day = '2024-01-01'", "EqualTo(day,2024-01-01)"),
        ("text IN ('US', 'NO') AND int32 > 5", "GreaterThan(int32,5)"),
        ("half >= 1", "GreaterThanOrEqual(half,1.0)"),
        ("price > 1.5", "GreaterThan(price,1.50)"),
        ("ts >= TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 1 DAY)", "GreaterThanOrEqual(ts,"),
        ("ts < '2024-01-01 10:00:00'", "LessThan(ts,"),
        ("day > DATE_TRUNC(CURRENT_DATE() - 7, WEEK)", "GreaterThan(day,"),
        ("day > DATE_SUB(CURRENT_DATE(), INTERVAL 1 MONTH)", "GreaterThan(day,"),
        ("day = PARSE_DATE('%Y%m%d', '20240101')", "EqualTo(day,2024-01-01)"),
        ("text = FORMAT_DATE('%Y%m%d', CURRENT_DATE())", "EqualTo(Text,2"),
        ("one = EXTRACT(YEAR FROM CURRENT_DATE()) - 1", "EqualTo(one,2"),
    ],
)
def test_simple_filters_reach_the_scan(spark, spark_settings, schema, condition, pushed):
    sql = f"EXPLAIN SELECT 1 FROM one_row AS data WHERE {expression(condition, schema)}"
    with spark_settings({"spark.sql.maxMetadataStringLength": "1000"}):
        assert pushed in spark.sql(sql).first()[0].partition("PushedFilters")[2]


@pytest.mark.parametrize(
    ("start", "step", "answer"),
    [
        ("one", "ABS({} + 1 - 1) + 1", 6),
        ("half", "ROUND({} / one, 1)", 2.5),
        ("day", "PARSE_DATE('%F', FORMAT_DATE('%F', {}))", date(2024, 3, 10)),
        ("one", "CASE {} WHEN 1 THEN 2 WHEN 2 THEN 1 END", 2),
    ],
)
def test_nested_calls_stay_small(spark, schema, start, step, answer):
    texts = list(accumulate(range(10), lambda text, _: step.format(text), initial=start))[1:]
    sizes = [len(expression(text, schema)) for text in texts]
    assert sizes[9] < 3 * sizes[4] + 3000
    # Spark 3.5 gives up on planning some of these at twenty calls deep.
    assert values(spark, schema, [texts[4]]) == [answer]


@pytest.mark.parametrize(
    ("term", "total"), [("one", 60), ("half", 150), ("price", 1199.4), ("fine", 60.00000006)]
)
def test_long_sums(spark, schema, term, total):
    assert values(spark, schema, [f"{' + '.join([term] * 60)} = {total}"]) == [True]
