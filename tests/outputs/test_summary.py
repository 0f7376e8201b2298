"""The summary table."""

from dataclasses import asdict, fields

import pytest

import clouddq_spark as dq
from clouddq_spark.outputs.frames import SUMMARY_TYPES
from tests.support import binding, run

CLOUDDQ_COLUMNS = [
    "invocation_id",
    "execution_ts",
    "rule_binding_id",
    "rule_id",
    "table_id",
    "column_id",
    "dimension",
    "metadata_json_string",
    "configs_hashsum",
    "dataplex_lake",
    "dataplex_zone",
    "dataplex_asset_id",
    "dq_run_id",
    "progress_watermark",
    "rows_validated",
    "complex_rule_validation_errors_count",
    "complex_rule_validation_success_flag",
    "last_modified",
    "success_count",
    "success_percentage",
    "failed_count",
    "failed_percentage",
    "null_count",
    "null_percentage",
    "failed_records_query",
]
IN_RANGE = {"B": binding("id", {"RANGE": {"max": 2}})}


def stored(spark, path, *columns):
    frame = spark.read.format("delta").load(str(path))
    return sorted(tuple(row) for row in frame.select(*columns).collect())


def commits(path):
    return len(list((path / "_delta_log").glob("*.json")))


def test_each_run_is_one_commit_with_every_value(spark, tmp_path):
    path = tmp_path / "summary"
    first = run(spark, spark.range(4), IN_RANGE, summary_table=path, metadata={"é": "${x}\\'"})
    dq.evaluate(
        'Rules = [ Mean "x" > 0 ]', spark.sql("SELECT double('NaN') AS x"), summary_table=path
    )
    assert commits(path) == 2
    frame = spark.read.format("delta").load(str(path))
    assert frame.columns[:25] == CLOUDDQ_COLUMNS
    assert frame.columns == [field.name for field in fields(dq.Result)]
    row, other = (
        frame.selectExpr("*", "unix_micros(execution_ts) AS micros").orderBy("micros").collect()
    )
    assert row.micros == round(first[0].execution_ts.timestamp() * 1e6)
    expected = {name: value for name, value in asdict(first[0]).items() if name != "execution_ts"}
    assert {name: row[name] for name in expected} == expected
    assert str(other.metrics) == "{'Column.x.Mean': nan}"


def test_a_repeated_id_replaces_only_its_own_rows(spark, tmp_path):
    path, file = tmp_path / "summary", tmp_path / "t.csv"

    def attempt(bindings, id="nightly"):
        run(spark, file, bindings, summary_table=path, invocation_id=id)

    attempt(IN_RANGE)
    file.write_text("id,x\n1,a\n9,a\nshort\n")
    attempt(IN_RANGE)
    attempt(IN_RANGE, id="earlier")
    file.write_text("id,x\n1,a\n2,a\n")
    attempt({"OTHER": binding("id", "NOT_NULL")})
    attempt(IN_RANGE)
    assert commits(path) == 5
    assert stored(spark, path, "invocation_id", "rule_binding_id", "rule_id", "outcome") == [
        ("earlier", "B", "RANGE", "FAIL"),
        ("earlier", "T", "WELL_FORMED", "FAIL"),
        ("nightly", "B", "RANGE", "PASS"),
        ("nightly", "OTHER", "NOT_NULL", "PASS"),
    ]


@pytest.mark.classic
def test_a_catalog_name_outlives_the_catalog(spark):
    # What an earlier process leaves: the folder, but no entry in a catalog that lived in memory.
    folder = f"{spark.conf.get('spark.sql.warehouse.dir')}/quality.db/results"
    run(spark, spark.range(4), IN_RANGE, summary_table=folder)
    run(spark, spark.range(4), IN_RANGE, summary_table="my-project.quality.results")
    assert spark.table("quality.results").count() == 2
    # The tool can check its own table, whose columns are names that it uses itself.
    bindings = {"B": binding("invocation_id", "PRIMARY_KEY")}
    results = run(spark, {"table": "quality.results"}, bindings)
    assert (results[0].success_count, results.passed_rows().count()) == (2, 2)


def test_other_tables_are_refused_before_any_scan(spark, tmp_path):
    spark.range(1).write.format("delta").save(str(tmp_path / "delta"))
    spark.range(1).write.parquet(str(tmp_path / "parquet"))
    spark.range(1).write.mode("overwrite").saveAsTable("not_a_summary")
    before = sorted(tmp_path.rglob("*"))
    for target in (tmp_path / "delta", tmp_path / "parquet", "not_a_summary"):
        with pytest.raises(dq.RunError, match="is not a summary table"):
            run(spark, spark.range(1), IN_RANGE, summary_table=target, on_query=pytest.fail)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_table_copied_from_clouddq_gains_our_columns(spark, tmp_path):
    old = [f"CAST(NULL AS {SUMMARY_TYPES[name]}) AS {name}" for name in CLOUDDQ_COLUMNS[:24]]
    spark.range(1).selectExpr(*old).write.format("delta").save(str(tmp_path / "s"))
    bindings = {"B": binding("id", "NOT_NULL", incremental=True)}
    run(spark, spark.range(4), bindings, summary_table=tmp_path / "s", invocation_id="first")
    outcomes = spark.read.format("delta").load(str(tmp_path / "s")).select("outcome").collect()
    assert {row.outcome for row in outcomes} == {None, "PASS"}


def test_results_survive_an_output_that_cannot_be_written(spark, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(dq.DeliveryError) as raised:
        run(
            spark,
            spark.range(4),
            IN_RANGE,
            summary_table=tmp_path / "s",
            reports=[tmp_path / "file" / "r.md"],
        )
    assert raised.value.results[0].failed_count == 1
    assert stored(spark, tmp_path / "s", "failed_count") == [(1,)]


def test_tags_leave_the_position_alone(spark, tmp_path):
    spark.range(4).write.format("delta").mode("overwrite").saveAsTable("tagged")
    spec = {
        "rule_dimensions": ["completeness"],
        "rules": {"FULL": {"rule_type": "NOT_NULL", "dimension": "completeness"}},
    }
    bindings = {"B": binding("id", "FULL", {"RANGE": {"max": 2}}, incremental=True)}
    options = {"spec": spec, "summary_table": tmp_path / "s"}
    run(spark, {"table": "tagged"}, bindings, tag_tables=True, **options)
    tags = dict(map(tuple, spark.sql("SHOW TBLPROPERTIES tagged").collect()))
    assert (tags["clouddq.score"], tags["clouddq.score.completeness"]) == ("50.00", "100.00")
    assert "clouddq.checked_at" in tags
    assert [r.rows_validated for r in run(spark, {"table": "tagged"}, bindings, **options)] == [
        0,
        0,
    ]
