"""Shared scans, broken rules, and what a run leaves behind."""

import pytest

import clouddq_spark as dq
from clouddq_spark.runtime.session import with_defaults
from tests.support import (
    binding,
    by_binding,
    counting_jobs,
    counts,
    expression,
    run,
    statement,
    table,
    values,
)


@pytest.fixture(scope="module")
def numbers(spark, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("numbers") / "numbers [1]")
    spark.range(100).selectExpr(
        "id", "id % 4 AS part", "concat('secret', id) AS text"
    ).write.partitionBy("part").parquet(path)
    return path


def filters(**conditions):
    return {"row_filters": {name: {"filter_sql_expr": sql} for name, sql in conditions.items()}}


@pytest.mark.classic
def test_fifty_rules_cost_the_jobs_of_one(spark, numbers):
    spec = filters(EVEN="id % 2 = 0", ODD="id % 2 = 1")
    jobs = []
    for rules in (1, 50):
        bindings = {
            f"B{n}": binding("id", {"RANGE": {"min": n}}, row_filter_id=("EVEN", "ODD")[n % 2])
            for n in range(rules)
        }
        with counting_jobs(spark) as started:
            results = run(spark, numbers, bindings, spec=spec)
            jobs.append(started())
    assert 0 < jobs[0] == jobs[1]
    assert [result.failed_count for result in results] == [n // 2 for n in range(50)]


def test_filters_prune_partitions(spark, tmp_path):
    spark.range(30).selectExpr("id", "id % 3 AS part").write.partitionBy("part").parquet(
        str(tmp_path / "t")
    )
    for file in (tmp_path / "t" / "part=2").glob("*.parquet"):
        file.write_bytes(b"reading this would fail")
    bindings = {name: binding("id", "NOT_NULL", row_filter_id=name) for name in ("A", "B")}
    results = run(spark, tmp_path / "t", bindings, spec=filters(A="part = 0", B="part = 1"))
    assert [counts(result) for result in results] == [(10, 0, None)] * 2
    (one,) = dq.evaluate(
        "Rules = [ RowCount = 10 ]", tmp_path / "t", where="part == '1'", spark=spark
    )
    assert one.outcome == "PASS"
    (whole,) = run(spark, tmp_path / "t", {"ALL_ROWS": binding("id", "NOT_NULL")})
    assert whole.outcome == "ERROR"
    assert "part=2" in whole.message


def test_a_broken_rule_costs_only_its_own_result(spark, numbers):
    bindings = {
        "GOOD": binding("id", {"RANGE": {"max": 89}}),
        "COLUMN": binding("txet", "NOT_NULL"),
        "COLUMN_IN_SQL": binding("id", expression("idd > 0")),
        "SYNTAX": binding("id", expression("id >")),
        "NOT_A_CONDITION": binding("id", expression("id + 1")),
        "MID_SCAN": binding("id", expression("cast(text AS int) > 0")),
        "TABLE": binding(None, statement("select * from nowhere")),
        "FILE": binding("id", "NOT_NULL", entity="GONE"),
        "ALSO_GOOD": binding("text", "NOT_BLANK"),
    }
    spec = {"entities": {"GONE": {"path": numbers + "x"}}}
    results = by_binding(run(spark, numbers, bindings, spec=spec))
    assert counts(results.pop("GOOD")) == (90, 10, 0)
    assert counts(results.pop("ALSO_GOOD")) == (100, 0, 0)
    assert {(r.outcome, r.rows_validated, r.failed_count) for r in results.values()} == {
        ("ERROR", None, None)
    }
    assert "Did you mean 'text'?" in results["COLUMN"].message
    assert "`id`" in results["COLUMN_IN_SQL"].message
    assert "CAST_INVALID_INPUT" in results["MID_SCAN"].message
    assert "cast(text AS int)" in results["MID_SCAN"].message
    assert "nowhere was not found" in results["TABLE"].message
    assert "Did you mean 'numbers [1]'?" in results["FILE"].message
    assert not any("secret" in result.message for result in results.values())


def test_an_expression_sees_only_its_own_rows(spark):
    data = table(
        spark, "id, kind, value", "1, 'n', '5'", "2, 'n', '7'", "3, 's', 'text'", "4, NULL, '9'"
    )
    rules = {
        "GUARDED": "cast(value AS int) BETWEEN 6 AND 8",
        "WINDOW": "id = max(id) OVER () AND count(*) OVER (PARTITION BY 1) = 2",
        "SUBQUERY": "id = (SELECT max(id) FROM data)",
    }
    bindings = {
        name: binding("id", expression(sql), row_filter_id="N") for name, sql in rules.items()
    }
    results = run(
        spark, data, {**bindings, "OTHER": binding("id", "NOT_NULL")}, spec=filters(N="kind = 'n'")
    )
    assert [counts(result) for result in results[:3]] == [(1, 1, 0)] * 3
    (rejected,) = results.rejected_rows().collect()
    assert (rejected.id, len(rejected["_dq_failed_rules"])) == (1, 3)


def test_statements_keep_their_own_with_names(spark):
    queries = [
        "with big as (select * from data where id > 6) select * from big;",
        "with data as (select * from data where id > 6) select * from data",
        "select d.id from data d join other on d.id = other.id -- the end",
        "(select id from data where id > 7) union all (select 1 where ';' = ';')",
    ]
    bindings = {f"B{n}": binding(None, statement(sql)) for n, sql in enumerate(queries)}
    results = run(spark, spark.range(10), bindings, tables={"other": spark.range(3)})
    assert [result.complex_rule_validation_errors_count for result in results] == [3, 3, 3, 3]


@pytest.mark.parametrize("format", ["parquet", "delta", "catalog"])
def test_the_stored_query_gives_the_failing_rows(spark, tmp_path, format):
    data = table(
        spark, "id, `a b`, s", "1, 'x', struct(5 AS f)", "1, 'y', struct(-5 AS f)", "2, NULL, NULL"
    )
    if format == "delta":
        data = data.withColumnRenamed("a b", "ab")
    location = "stored_query" if format == "catalog" else str(tmp_path / "t")
    writer = data.coalesce(1).write.mode("overwrite")
    writer.saveAsTable(location) if format == "catalog" else writer.format(format).save(location)
    spec = {"reference_columns": {"R": {"include_reference_columns": [data.columns[1].upper()]}}}
    bindings = {
        "FIELD": binding("s.f", expression("$column > 0 or '${x}' = ''"), reference_columns_id="R"),
        "KEY": binding("id", "PRIMARY_KEY", reference_columns_id="R"),
        "STATEMENT": binding(None, statement("select id from data where id = 2")),
        "CLEAN": binding("id", "NOT_NULL"),
    }
    results = run(spark, location, bindings, spec=spec)
    if format == "delta":
        data.write.format("delta").mode("append").save(location)
    field, key, returned = (
        spark.sql(result.failed_records_query).collect() for result in results[:3]
    )
    run_id = results.invocation_id
    assert [tuple(row) for row in field] == [
        (run_id, "FIELD", "CUSTOM_SQL_EXPR", "s.f", -5, None, False, None, None, "y")
    ]
    assert [row[data.columns[1]] for row in key] == ["y"]
    assert [tuple(row) for row in returned] == [
        (
            run_id,
            "STATEMENT",
            "CUSTOM_SQL_STATEMENT",
            None,
            None,
            None,
            None,
            1,
            False,
            (2, "STATEMENT", 1),
        )
    ]
    assert results[3].failed_records_query == ""
    assert results.failed_rows("field", "custom_sql_expr").collect() == field


def test_a_delta_table_is_read_at_one_version(spark, tmp_path):
    path = str(tmp_path / "t")
    spark.range(5).write.format("delta").save(path)
    bindings = {
        "ROWS": binding("id", "NOT_NULL"),
        "QUERY": binding(None, statement("select * from data")),
    }

    def append(_sql):
        spark.range(1).write.format("delta").mode("append").save(path)

    rows, query = run(spark, path, bindings, on_query=append, num_threads=1)
    assert (rows.rows_validated, query.complex_rule_validation_errors_count, rows.version) == (
        5,
        5,
        0,
    )


def test_a_file_replaced_in_mid_run_is_an_error(spark, tmp_path):
    file = tmp_path / "t.csv"
    file.write_text("id\n1\n")
    results = run(
        spark,
        file,
        {"B": binding("id", "NOT_NULL")},
        on_query=lambda _: file.write_text("id\n22\n3\n"),
    )
    assert [result.outcome for result in results] == ["ERROR"]
    assert "changed during the run" in results[0].message


def test_so_is_a_file_that_is_only_looked_up_in(spark, tmp_path):
    file = tmp_path / "other.csv"
    file.write_text("id\n1\n")
    checks = dq.on(spark.range(2)).not_null("id").foreign_key("id", file)
    results = checks.run(on_query=lambda _: file.write_text("id\n22\n3\n"))
    assert [result.outcome for result in results] == ["PASS", "ERROR"]


def test_the_session_is_left_as_it_was(spark):
    data = spark.range(5).cache()
    data.createOrReplaceTempView("data")
    before = spark.sql("SET").collect(), spark.sql("SHOW VIEWS").collect()
    results = run(
        spark, data, {"B": binding("id", "UNIQUE", statement("select * from data where id > 2"))}
    )
    assert results.failed_rows("B", "CUSTOM_SQL_STATEMENT").count() == 2
    assert (spark.sql("SET").collect(), spark.sql("SHOW VIEWS").collect()) == before
    assert data.storageLevel.useMemory
    assert values(spark.table("data"), "id") == [0, 1, 2, 3, 4]
    spark.catalog.dropTempView("data")


def bigquery(project, dataset, name="orders"):
    return {
        "source_database": "BIGQUERY",
        "project_name": project,
        "dataset_name": dataset,
        "table_name": name,
    }


def test_names_are_found_by_their_trailing_parts(spark):
    spark.sql("CREATE DATABASE IF NOT EXISTS sales")
    spark.range(2).write.mode("overwrite").saveAsTable("sales.orders")
    spec = {"entities": {"A": bigquery("p-1", "sales"), "B": bigquery("p-1", "archive")}}
    spec["rule_bindings"] = {name: binding("id", "NOT_NULL", entity=name) for name in "AB"}
    results = dq.run(spec, tables={"archive.orders": spark.range(3)}, spark=spark)
    assert [(r.table_id, r.rows_validated) for r in results] == [
        ("p-1.sales.orders", 2),
        ("p-1.archive.orders", 3),
    ]
    with pytest.raises(dq.RunError, match=r"could be p-1\.archive\.orders and p-1\.sales\.orders"):
        dq.run(spec, tables={"orders": spark.range(3)}, spark=spark)
    spec["entities"]["B"] = bigquery("p-2", "sales")
    with pytest.raises(dq.RunError, match=r"could be p-1\.sales\.orders and p-2\.sales\.orders"):
        dq.run(spec, spark=spark)
    spec["entities"]["B"] = bigquery("p-1", "sales", "ordres")
    assert "Did you mean 'orders'?" in dq.run(spec, spark=spark)[1].message


@pytest.mark.parametrize("format", ["orc", "json"])
def test_other_formats(spark, tmp_path, format):
    table(spark, "id, n", "1, 1", "1, 2", "2, 3").coalesce(1).write.format(format).save(
        str(tmp_path / "t")
    )
    results = run(spark, tmp_path / "t", {"B": binding("id", "PRIMARY_KEY")})
    assert counts(results[0]) == (2, 1, 0)
    assert values(results.passed_rows(), "n") == [1, 3]


def test_a_column_that_later_files_added_is_not_lost(spark, tmp_path):
    spark.range(2).write.parquet(str(tmp_path / "t/day=1"))
    table(spark, "id, added", "5L, 'x'").write.parquet(str(tmp_path / "t/day=2"))
    results = run(spark, tmp_path / "t", {"B": binding("added", "NOT_NULL")})
    assert [row.asDict() for row in results.passed_rows().collect()] == [
        {"id": 5, "added": "x", "day": 2}
    ]


def test_a_filter_does_not_hide_a_malformed_record(spark, tmp_path):
    (tmp_path / "t.csv").write_text("id,kind\n1,a\n2,b\n3\n")
    results = dq.evaluate(
        "Rules = [ RowCount = 1 ]", tmp_path / "t.csv", where="kind = 'a'", spark=spark
    )
    assert [(r.rule_id, r.outcome) for r in results] == [
        ("Rule_1", "PASS"),
        ("WELL_FORMED", "FAIL"),
    ]


def test_a_supplied_file_is_read_with_the_entitys_options(spark, tmp_path):
    (file := tmp_path / "t.csv").write_text("a\nNA\n1\n")
    entity = {"format": "csv", "options": {"nullValue": "NA"}}
    (result,) = run(spark, entity, {"B": binding("a", "NOT_NULL")}, tables={"T": file})
    assert counts(result) == (1, 1, None)


@pytest.mark.parametrize("declared", [False, True])
def test_a_password_in_a_location_is_refused_and_never_stored(spark, declared):
    location = "nofs://me:hunter2@nowhere/t.csv"
    data = {"path": location} if declared else location
    (result,) = run(spark, data, {"B": binding("a", "NOT_NULL")})
    assert "holds a password" in result.message
    assert "hunter2" not in repr(result)


def test_rows_with_two_columns_of_one_name_cannot_be_sorted(spark):
    results = run(spark, spark.sql("SELECT 1 a, 2 b, 3 b"), {"B": binding("a", "NOT_NULL")})
    with pytest.raises(dq.RunError, match=r"cannot be sorted.*`b`"):
        results.passed_rows()


@pytest.mark.classic
def test_settings_hold_only_during_the_run_and_yield_to_the_users(spark, tmp_path):
    ours, theirs = "parquet.hadoop.vectored.io.enabled", "parquet.read.allocation.size"
    spark.range(3).write.parquet(str(tmp_path / "t"))
    seen = []

    def look(_=None):
        seen.append((spark.conf.get(ours, None), spark.conf.get(theirs)))

    with with_defaults(spark, {theirs: "4096"}):
        run(spark, tmp_path / "t", {"B": binding("id", "NOT_NULL")}, on_query=look)
        look()
    assert seen == [("false", "4096"), (None, "4096")]
