"""What is parsed, and what is refused before Spark starts."""

import pytest
from sqlglot import exp

from clouddq_spark.errors import RuleError
from clouddq_spark.sql.googlesql import parse, translate, verify

SCHEMA = {"t": {"Id": exp.DataType.build("int"), "name": exp.DataType.build("string")}}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("farm_fingerprint(x) > 0", "farm_fingerprint"),
        ("nvl(x, 1) = 1", "nvl"),
        ("SAFE.st_geogfromtext(x) IS NULL", "SAFE.st_geogfromtext"),
        ("net.reg_domain(x) = 'a'", "net.reg_domain"),
        ("my_dataset.length(x) = 1", "my_dataset.length"),
        ("x % 2 = 0", "MOD(x, 2)"),
        ("x RLIKE 'a'", "REGEXP_CONTAINS"),
        ("CAST(x AS GEOGRAPHY) IS NULL", "GEOGRAPHY"),
        ("CAST(x AS STRING(2)) = ''", "STRING(2)"),
        ("SAFE_CAST(x AS BIGNUMERIC(76, 38)) IS NULL", "BIGNUMERIC"),
        ("CAST(x AS NUMERIC(a)) = 1", "NUMERIC"),
        ("x LIKE ANY UNNEST()", "ANY UNNEST"),
        ("CAST(x AS STRING FORMAT '999') = ''", "999"),
        ("FORMAT_DATE('%J', x) = ''", "%J"),
        ("PARSE_DATE('%G-%V', x) IS NULL", "%G"),
        ("DATE_TRUNC(x, DECADE) = x", "DECADE"),
        ("EXTRACT(EPOCH FROM x) > 0", "EPOCH"),
        ("REGEXP_CONTAINS(x, y)", "pattern that is not a constant"),
        ("JSON_VALUE(x, '$..a') = ''", "$..a"),
        ("FORMAT('%T', x) = ''", "%T"),
        ("WITH RECURSIVE a AS (SELECT 1) SELECT * FROM a", "RECURSIVE"),
        ("SELECT * FROM t TABLESAMPLE SYSTEM (10 PERCENT)", "TABLESAMPLE"),
        ("SELECT * FROM t PIVOT (SUM(a) FOR b IN (1))", "PIVOT"),
        ("SELECT * FROM t FOR SYSTEM_TIME AS OF '2024-01-01'", "SYSTEM_TIME"),
        ("SELECT 1 a UNION ALL BY NAME SELECT 2 a", "BY NAME"),
    ],
)
def test_what_is_not_verified_is_refused_by_name(text, named):
    with pytest.raises(RuleError, match="sql_dialect: spark") as raised:
        verify(parse(text))
    assert named in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id >", "syntax error"),
        ("'open", "never closed"),
        ("1; 2", "one expression or one query"),
        ("(" * 2000 + "1" + ")" * 2000, "nested too deeply"),
        (r"REGEXP_CONTAINS(name, '\d')", "raw string"),
        ("REGEXP_CONTAINS(name, '(?=a)')", "RE2 has no look-around"),
        ("REGEXP_EXTRACT(name, '(a)(b)')", "more than one capturing group"),
        ("LENGTH(name, 1)", "LENGTH does not take 2 arguments"),
        ("LENGTH(id)", "LENGTH takes STRING or BYTES, not INT64"),
        ("DATE_ADD(name, 1)", "takes an INTERVAL"),
        ("DATE_TRUNC(DATE '2024-01-01', HOUR)", "does not take HOUR with a DATE"),
        ("id = TRUE", "cannot mix INT64 and BOOL"),
        ("RANK() = 1", "needs OVER"),
        ("nmae = ''", "Did you mean 'name'"),
        ("(SELECT id FROM t a, t b)", "ambiguous"),
        ("(SELECT id, name FROM t) IS NULL", "one column"),
        ("id > 1e", "1e is no FLOAT64"),
        ("id > 1e9999999", "no FLOAT64"),
        ("id > 0xFFFFFFFFFFFFFFFF", "too large for an INT64"),
        (r"b'\u1234' IS NULL", "bytes cannot hold"),
        ("[1][0, 1] = 1", "one value in its brackets"),
        ("id IN UNNEST([2], [1])", "one value in its brackets"),
        ("ARRAY(id) IS NULL", "syntax error"),
        ("BIGNUMERIC [] IS NULL", "out of place"),
        ("(SELECT id FROM SELECT t)", "out of place"),
        ("(SELECT ARRAY_AGG(ORDER BY id) FROM t)", "does not take 0 arguments"),
        ("(SELECT SUM(id LIMIT 1) FROM t)", "SUM takes no LIMIT"),
        ("(SELECT 1 FROM t GROUP BY ALL)", "neither a column nor an aggregate"),
        ("EXTRACT(HOUR FROM CURRENT_TIMESTAMP() AT TIME ZONE 8)", "takes STRING, not INT64"),
        ("id >> DATE '2024-01-01'", "takes INT64, not DATE"),
    ],
    ids=lambda text: text[:40],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(RuleError, match=message) as raised:
        translate(parse(text), SCHEMA, outer="t")
    assert "\x1b" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        ("SELECT * FROM `my-project.shop.orders` o, o.items", ["orders"]),
        ("SELECT * FROM my-project.shop.orders JOIN shop.shop USING (id)", ["orders", "shop"]),
        ("SELECT (SELECT 1 FROM d.items) FROM data d", ["data"]),
        ("WITH a AS (SELECT 1 FROM d.items) SELECT * FROM a d", ["a", "items"]),
        ("SELECT * FROM data.items", ["items"]),
        ("EXISTS (SELECT 1 FROM data.items)", []),
    ],
)
def test_paths_to_arrays_are_not_tables(text, tables):
    assert sorted(table.name for table in parse(text).find_all(exp.Table)) == tables


def test_date_parts_are_not_columns():
    tree = parse("DATE_DIFF(a, DATE_TRUNC(b, WEEK(MONDAY)), day)")
    assert sorted(column.name for column in tree.find_all(exp.Column)) == ["a", "b"]


def test_marked_nodes_stay_spark_sql():
    tree = parse("id + 1")
    call = exp.Anonymous(this="nvl", expressions=[parse("LENGTH(name)")])
    typed = exp.TryCast(this=call, to=exp.DataType.build("DOUBLE", dialect="spark"))
    call.meta["spark"] = typed.meta["spark"] = True
    tree.this.replace(typed)
    expected = "(TRY_CAST(nvl(length(`data`.`name`)) AS DOUBLE) + (1D))"
    assert translate(tree, SCHEMA, outer="t") == expected


def test_long_conditions_are_translated():
    text = " OR ".join(f"id = {number}" for number in range(3000))
    assert translate(parse(text), SCHEMA, outer="t").count(" OR ") == 2999
