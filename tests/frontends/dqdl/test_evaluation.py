"""Rules on Spark, with answers worked out by hand."""

import hashlib
import json
import os
from datetime import datetime, timezone

import pytest

import clouddq_spark as dq
from clouddq_spark.api import run_checks
from clouddq_spark.checks.tables import Entity
from clouddq_spark.frontends.dqdl import compile_ruleset, parse
from tests.frontends.dqdl.tables import table

NOW = datetime(2026, 3, 10, 12, 0, 30, tzinfo=timezone.utc)
SCHEMA = "id int, n int, s string, d string, t timestamp, `a.b` string"
ROWS = [
    (1, 5, "ab", "2026-03-10", "2026-03-10 11:00:00Z", "29/02"),
    (2, 10, "", "2026-03-09", "2026-03-10 08:00:00Z", "30/02"),
    (3, None, " \t", "junk", "2026-03-09 12:00:30Z", "1.5"),
    (4, 10, None, None, None, None),
    (5, -1, 'A"b\n', "2026-03-10T23:00:00", "2026-03-10 13:00:00Z", "7"),
]
REFERENCE = "id int, m bigint, s string", [(1, 5, "ab"), (2, 9, ""), (4, 10, None), (9, 0, "x")]

FAILING_ROWS = {
    "ColumnValues n between -1 and 10": [2, 3, 4, 5],
    "ColumnValues n not between -1 and 10": [1, 3],
    "ColumnValues n >= 2 + 3 * 2": [1, 3, 5],
    "ColumnValues n != 10": [2, 4],
    "ColumnValues n not in [10,NULL]": [2, 3, 4],
    'ColumnValues n in ["5","10"]': [3, 5],
    'ColumnValues n not in ["x"]': [],
    "ColumnValues n = NULL": [1, 2, 4, 5],
    "ColumnValues s != EMPTY": [2],
    "ColumnValues s = WHITESPACES_ONLY": [1, 2, 4, 5],
    'ColumnValues s in ["AB","a\\"B\n"] with IGNORE_CASE = "TRUE"': [2, 3, 4],
    "ColumnValues s in $words": [2, 3, 4, 5],
    'ColumnValues s matches "a|A.b|"': [1, 3, 4, 5],
    'ColumnValues s not matches "a"': [4],
    'ColumnValues n > 5 where "id > 2"': [3, 5],
    "ColumnValues d > (now() - 1 days)": [2, 3, 4],
    'ColumnValues d = "2026-03-10"': [2, 3, 4],
    'ColumnValues d not between "2026-03-09" and "2026-03-11"': [1, 3, 4, 5],
    "ColumnValues t between (now() - 3 hours) and now()": [2, 3, 4, 5],
    'ColumnValues t >= "12:00 PM" with timeZone = "Europe/Oslo"': [2, 3, 4],
    "ColumnLength s < 2.5": [5],
    "ColumnLength s != 2": [1, 3],
    "ColumnLength s in [0,4]": [1, 3],
    "ColumnLength s not between 0 and 4": [1, 3],
    'ColumnDataType "`a.b`" = "integer"': [1, 2, 4],
    'ColumnDataType "a.b" not in ["Long","Boolean"]': [3, 5],
    'ColumnDataType "a.b" = "Date" with format = "dd/MM"': [2, 3, 4, 5],
    "DataFreshness t <= 24 hours": [4],
    "DataFreshness t < 1 days": [3, 4],
    "DataFreshness t = 1 days": [1, 2, 4, 5],
    "DataFreshness t between 30 minutes and 5 hours": [3, 4, 5],
    "DataFreshness d > 13 hours": [1, 3, 4, 5],
    "IsUnique n": [2, 4],
    "IsPrimaryKey n": [2, 3, 4],
    "IsPrimaryKey id s": [4],
    'ReferentialIntegrity "id, n" "ref.{id, m}" = 1': [2, 3, 5],
    'DatasetMatch "REF" "id" "s" = 1': [3, 5],
    'DatasetMatch "ref" "id" "n->m,s" = 1': [2, 3, 5],
    'CustomSql "select n from primary where id = 2;"': [1, 3, 5],
    '(IsComplete n) AND (ColumnValues n > 5 where "id > 1")': [3, 5],
    "(IsComplete n) OR (IsUnique id)": [],
}
VERDICTS = {
    "ColumnValues id > 1": "Value: 1.0 does not meet the constraint requirement!",
    "ColumnValues id between 0 and 5": "Value: 5.0 does not meet",
    "ColumnValues n < 99": "Value: NULL does not meet",
    "ColumnValues n < 99 with threshold > 0.8": "Value: 0.8 does not meet",
    "ColumnValues id in [1,2]": "Value: 0.4 does not meet",
    "ColumnLength s > 0": "Value: 0.0 does not meet",
    "DataFreshness t < 2 days": "80.00 % of rows passed the threshold",
    "(Sum n = 1) OR (RowCount = 1)": "Value: 24.0 does not meet the constraint requirement!\nV",
    'Mean n > 99 where "id > 99"': None,
    'RowCount > 0 where "id > 99"': "Value: 0.0 does not meet",
    'DistinctValuesCount n = 0 where "id > 99"': None,
    'Mean n > 0 where "id = 3"': "Column.n.Mean has no value",
    "DistinctValuesCount n = 4": None,
    "ColumnExists nn": "Input data does not include column nn!",
    '(ColumnExists id) OR (Mean gone > 0 where "gone")': None,
    'ColumnNamesMatchPattern "^\\p{Lower}+\\z"': "Columns that do not match the pattern: a.b",
    'SchemaMatch "ref" < 1': "The column counts differ: 6 here and 3 in ref.",
    'RowCountMatch "ref" = 1.25': None,
    'AggregateMatch "SUM(n)" "sum(ref.m)" = 1': None,
    'DatasetMatch "ref" "n->m" "s" >= 0': "The key is not unique in the table",
    'CustomSql "select id from ref" with threshold > 0': "The query returned 1 row not in",
    'CustomSql "select p.id from primary p join ref r on p.id = r.id" with threshold = 0.6': None,
}
NOT_EVALUATED = {
    "IsComplete nn": "Input data does not include column nn!",
    "(Mean nn > 0) OR (RowCount = 0)": "Input data does not include column nn!",
    'RowCount > 0 where "id >"': "",
    "Mean s > 0": "numbers",
    "ColumnLength n > 0": "text",
    'ColumnValues n matches "5"': "to hold strings",
    'ColumnValues d > "2026-02-30"': "no such date",
    "ColumnValues n > NULL": "NULL cannot be used",
    'ColumnDataType s = "String"': "Unknown data type 'String'",
    'ColumnDataType s = "Date" with format = "yy"': "Unknown date format",
    'ColumnNamesMatchPattern "("': "cannot be used",
    'CustomSql "drop table ref"': "DROP is not allowed",
    'CustomSql "select count(*) from primary"': "",
    'RowCountMatch "nowhere" > 0': "nowhere",
    'ReferentialIntegrity "id,n" "ref.id" = 1': "as many columns on each side",
    'AggregateMatch "max(n)" "max(n)" = 1': "neither sum",
}
ANALYZERS = {
    "ColumnValues n": {"Minimum": -1, "Maximum": 10},
    "ColumnValues s": {"MinimumLength": 0, "MaximumLength": 4},
    "AllStatistics s": {
        "RowCount": 5,
        "ColumnCount": 6,
        "Completeness": 0.8,
        "Uniqueness": 1,
        "MinimumLength": 0,
        "MaximumLength": 4,
    },
    "AllStatistics n": {
        "RowCount": 5,
        "ColumnCount": 6,
        "Completeness": 0.8,
        "Uniqueness": 0.5,
        "Minimum": -1,
        "Maximum": 10,
        "Mean": 6,
        "Sum": 24,
        "StandardDeviation": 20.5**0.5,
        "Entropy": 1.0397207708,
    },
    "Distribution n with bins = 3": {
        "DistinctValuesCount": 4,
        "Minimum": -1,
        "Maximum": 10,
        "Bin1": 1,
        "Bin2": 1,
        "Bin3": 2,
    },
    "Distribution s with bins = 2": {"DistinctValuesCount": 5},
    'CustomSql "select 3"': {"CustomSQL": 3},
    "ColumnValues gone": {},
}


def run(spark, text, tables, **options):
    checks = compile_ruleset(parse(text), name="n", primary=Entity(id="t"), now=NOW, **options)
    return run_checks(checks, tables=tables, spark=spark)


@pytest.fixture(scope="module")
def tables(spark):
    return {"t": table(spark, SCHEMA, ROWS), "ref": table(spark, *REFERENCE)}


@pytest.fixture(scope="module")
def evaluated(spark, spark_settings, tables):
    """Each rule's result, and the rows' outcomes, far from UTC and with ANSI mode off."""
    rules = ",".join([*FAILING_ROWS, *VERDICTS, *NOT_EVALUATED])
    text = f'words = ["ab", "x"] Rules = [{rules}] Analyzers = [{",".join(ANALYZERS)}]'
    settings = {"spark.sql.session.timeZone": "Pacific/Auckland", "spark.sql.ansi.enabled": "false"}
    with spark_settings(settings):
        results = run(spark, text, tables)
        return {r.description: r for r in results.rows}, results.row_outcomes().collect()


@pytest.mark.parametrize(("rule", "ids"), FAILING_ROWS.items())
def test_failing_rows(evaluated, rule, ids):
    results, rows = evaluated
    assert results[rule].evaluated, results[rule].message
    assert sorted(row.id for row in rows if rule in row.DataQualityRulesFail) == ids
    assert results[rule].failed_count == len(ids)
    assert results[rule].outcome == ("FAIL" if ids else "PASS")


@pytest.mark.parametrize(("rule", "message"), VERDICTS.items())
def test_verdicts_and_messages(evaluated, rule, message):
    result = evaluated[0][rule]
    assert (result.outcome, result.evaluated) == ("FAIL" if message else "PASS", True)
    assert result.message.startswith(message) if message else result.message is None


@pytest.mark.parametrize(("rule", "cause"), NOT_EVALUATED.items())
def test_what_cannot_be_evaluated_fails_alone(evaluated, rule, cause):
    result = evaluated[0][rule]
    assert (result.outcome, result.evaluated, result.metrics) == ("FAIL", False, {})
    assert cause in result.message


@pytest.mark.parametrize(("analyzer", "metrics"), ANALYZERS.items())
def test_analyzers(evaluated, analyzer, metrics):
    result = evaluated[0][analyzer]
    found = {name.rpartition(".")[2]: value for name, value in result.metrics.items()}
    assert found == pytest.approx(metrics)
    assert (result.outcome, result.evaluated) == (None, bool(metrics))


def test_rules_without_row_outcomes_are_skipped_and_broken_ones_fail_every_row(evaluated):
    row = evaluated[1][0]
    assert {"DistinctValuesCount n = 4", "(Sum n = 1) OR (RowCount = 1)"} < {
        *row.DataQualityRulesSkip
    }
    assert 'ColumnDataType s = "String"' in row.DataQualityRulesFail


def test_composites_by_row(spark, tables):
    rules = {
        "(ColumnValues n = NULL) or (ColumnValues n > -5)": "PASS",
        "(ColumnValues n = NULL) or (ColumnValues n > 0)": "FAIL",
        "(ColumnValues n = NULL) or (Completeness n = 1)": "FAIL",
        "(IsComplete s) or (ColumnValues n > -5 with threshold = 1)": "FAIL",
        "(IsComplete id) or (ColumnValues n > f())": "FAIL",
    }
    options = {"compositeRuleEvaluation.method": "ROW"}
    results = run(spark, f"Rules = [{','.join(rules)}]", {"t": tables["t"]}, options=options)
    assert [result.outcome for result in results] == list(rules.values())
    assert results[1].message == "Value: 0.8 does not meet the constraint requirement!"


def test_an_empty_table(spark):
    passing = ['ColumnDataType s = "Date"', "DataFreshness t < 1 days", "RowCount = 0"]
    passing += ["DistinctValuesCount n = 0", 'IsPrimaryKey n where "n > 0"']
    failing = ["IsComplete n", "IsUnique n", "Sum n = 0", "Entropy n = 0", "ColumnValues n != 1"]
    failing += ["ColumnLength s < 9", 'ReferentialIntegrity n "primary.n" >= 0']
    results = run(
        spark, f"Rules = [{','.join(passing + failing)}]", {"t": table(spark, SCHEMA, [])}
    )
    assert [result.description for result in results if result.outcome == "PASS"] == passing
    assert all(result.evaluated for result in results)


def test_file_rules(spark, tmp_path):
    files = {"in/a.csv": ("x\n1\n", 1), "in/b.csv": ("x\n1\n", 30), "in/c.csv": ("x\n22\n", 50)}
    files |= {
        "copy/c.csv": ("x\n1\n", 0),
        "copy/b.csv": ("x\n1\n", 0),
        "copy/a.csv": ("x\n22\n", 0),
    }
    for name, (text, hours_old) in files.items():
        (file := tmp_path / name).parent.mkdir(exist_ok=True)
        file.write_bytes(text.encode())
        os.utime(file, (NOW.timestamp() - 3600 * hours_old,) * 2)
    here, copy, md5 = tmp_path / "in", tmp_path / "copy", hashlib.md5(b"x\n22\n").hexdigest()
    rules = {
        "FileSize between 3 B and 1 KB": "PASS",
        f'FileSize "{here}" = 4': "FAIL",
        "FileSize = 4 with threshold > 0.6": "PASS",
        "FileSize = 4 with recentFiles = 2": "PASS",
        'FileSize = 5 with recentFiles = 1 with uriRegex = "c\\.csv$"': "FAIL",
        'FileSize = 5 with recentFiles = 1 with uriRegex = "c\\.csv$" '
        'with filterOrder = ["uriRegex", "recentFiles"]': "PASS",
        "FileFreshness > (now() - 2 days)": "FAIL",
        'FileFreshness > "2026-03-08"': "PASS",
        'FileFreshness > "11:30" with recentFiles = 1 with timeZone = "+01:00"': "PASS",
        "FileUniqueness between 0.33 and 0.34": "PASS",
        f'FileMatch "{here}/c.csv" in ["{md5.upper()}"] with hashAlgorithm = "MD5"': "PASS",
        f'FileMatch in ["{md5}"] with hashAlgorithm = "MD5"': "FAIL",
        f'FileMatch "{here}" "{copy}"': "PASS",
        f'FileMatch "{here}" "{copy}" with matchFileName = "true"': "FAIL",
        f'FileSize "{tmp_path}/gone" > 0': "FAIL",
    }
    results = run(spark, f"Rules = [{','.join(rules)}]", {"t": str(here)})
    assert dict(zip(rules, (result.outcome for result in results), strict=True)) == rules
    assert results[1].metrics == {
        "Dataset.*.FileSize.Compliance": 2 / 3,
        "Dataset.*.FileCount": 3,
        "Dataset.*.MinimumFileSize": 4,
        "Dataset.*.MaximumFileSize": 5,
    }
    assert results[4].message == "No files were found."


def test_history_is_kept_by_a_rules_where_and_not_by_the_runs(spark, tmp_path):
    data = tmp_path / "sales.csv"
    data.write_text("day,qty\n1,5\n1,0\n2,7\n2,1\n2,0\n")
    shared = {"name": "sales", "summary_table": tmp_path / "summary", "spark": spark}
    first = 'Rules = [ RowCount > 0 where "qty > 0" ] Analyzers = [ AllStatistics "qty" ]'
    (analyzer,) = dq.evaluate(first, data, where="day = 1", **shared).analyzers
    assert "Column.qty.Maximum" in analyzer.metrics
    assert "Column.qty.MaximumLength" not in analyzer.metrics
    second = """Rules = [
        RowCount = last() + 1, RowCount = last() * 2 where "qty > 0", Sum "qty" < avg(last(9)),
        DetectAnomalies "Sum" "qty"
    ]"""
    results = dq.evaluate(second, data, where="day = 2", **shared)
    assert [result.outcome for result in results] == ["PASS", "PASS", "FAIL", "PASS"]
    assert "1 of the 4 earlier runs" in results[3].message


def test_a_rule_in_a_yaml_binding(spark, tables):
    spec = {
        "entities": {"T": {"table": "t"}, "OTHER": {"table": "ref"}},
        "row_filters": {"EARLY": {"filter_sql_expr": "id < 5"}},
        "rule_bindings": {
            "B": {
                "entity_id": "T",
                "row_filter_id": "EARLY",
                "rule_ids": [{"DQDL": {"rule": '(RowCount = 2 where "n = 10") and (Sum n = 25)'}}],
            },
            "C": {
                "entity_id": "T",
                "rule_ids": [{"DQDL": {"rule": 'ReferentialIntegrity id "other.id" = 0.6'}}],
            },
        },
    }
    assert [result.outcome for result in dq.run(spec, tables=tables, spark=spark)] == ["PASS"] * 2


def test_checks_carry_ids_labels_and_fingerprints():
    def compiled(values):
        text = f"""v = {json.dumps(values)} DefaultLabels = ["team"="a", "tier"="b"]
            Rules = [ ColumnValues x in $v with threshold >= 0.9 labels=["team"="c"], RowCount > 0 ]
            Analyzers = [ Mean x ]"""
        return compile_ruleset(parse(text), name="n", primary=Entity(id="t"))

    first, second, analyzer = compiled(["a"])
    assert (first.rule_id, second.rule_id, analyzer.rule_id) == ("Rule_1", "Rule_2", "Analyzer_1")
    assert (first.column, first.dimension, first.threshold) == ("x", "VALIDITY", 0.9)
    assert first.metadata == {"team": "c", "tier": "b"}
    edited = compiled(["b"])
    assert (edited[0].fingerprint == first.fingerprint, edited[1].fingerprint) == (
        False,
        second.fingerprint,
    )
