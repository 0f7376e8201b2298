"""The command, run in this process on the shared session."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from clouddq_spark.cli import cli
from clouddq_spark.cli.driver import clean_arguments, find_config
from clouddq_spark.cli.options import are_small

SPEC = """
entities:
  T: {path: t.csv}
rule_bindings:
  LOOSE: {entity_id: T, column_id: id, rule_ids: [RANGE: {max: 1}]}
  STRICT: {entity_id: T, column_id: id, severity: error, rule_ids: [RANGE: {max: 1}]}
  BROKEN: {entity_id: T, column_id: idd, rule_ids: [NOT_NULL]}
"""


@pytest.fixture
def clouddq(tmp_path, monkeypatch):
    (tmp_path / "spec.yaml").write_text(SPEC)
    (tmp_path / "t.csv").write_text("id\n1\n2\n")
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(cli, line.split(), catch_exceptions=False)


@pytest.mark.classic
@pytest.mark.usefixtures("spark")
@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("loose spec.yaml", 0),
        ("run LOOSE spec.yaml --fail_on warn", 3),
        ("LOOSE,STRICT spec.yaml", 3),
        ("ALL spec.yaml --fail_on never", 1),
    ],
)
def test_exit_codes_of_runs_that_store_their_rows(clouddq, tmp_path, line, code):
    assert clouddq(line).exit_code == code
    assert len(list(tmp_path.glob("dq_results/dq_summary/_delta_log/*.json"))) == 1


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("ALL missing.yaml", 2, "missing.yaml does not exist"),
        ("LOSE spec.yaml", 1, "Did you mean 'LOOSE'?"),
        ("ALL spec.yaml --table t.csv", 2, "NAME=LOCATION"),
        ("ALL spec.yaml --table t=a.csv --table T=b.csv", 2, "T is given twice"),
        ("evaluate RowCount>0", 1, "Rules stand in a list"),
        ("evaluate spec.yaml", 1, "this is a CloudDQ spec"),
        ("ALL spec.yaml --metadata [1]", 2, "JSON object"),
        ("valdate spec.yaml", 2, "Did you mean 'validate'?"),
        ("evaluate nightly", 1, "no ruleset called 'nightly'"),
        ("validate spec.yaml", 0, "3 checks"),
    ],
)
def test_what_is_settled_without_spark(clouddq, line, code, message):
    result = clouddq(line)
    assert (result.exit_code, message in result.output) == (code, True), result.output


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("drop table t", "DROP is not allowed"),
        ("id > 0; select 1", "more than one statement"),
        ("reflect('a', 'b') = 1", "can run other code"),
        ("id > 0) or (true", "brackets do not pair up"),
        ("id >", "syntax error"),
    ],
)
def test_validate_finds_bad_sql(clouddq, tmp_path, sql, message):
    rule = f'CUSTOM_SQL_EXPR: {{custom_sql_expr: "{sql}"}}'
    (tmp_path / "spec.yaml").write_text(SPEC.replace("NOT_NULL", rule))
    result = clouddq("validate spec.yaml")
    assert result.exit_code == 1
    assert "spec.yaml:7" in result.stderr
    assert message in result.stderr


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('ColumnDataType a = "String"', "r.dqdl:2:1: Unknown data type 'String'"),
        ("(RowCount > mean(last(3))) or (RowCount > 0)", "r.dqdl:2:2: Unknown function mean"),
        ('RowCount > 0 where "a >"', "r.dqdl:2:1: The SQL has a syntax error"),
        ('(RowCount > 0 where "a >") or (RowCount > 1)', "The SQL has a syntax error"),
    ],
)
def test_validate_finds_dqdl_that_can_never_run(clouddq, tmp_path, rule, message):
    (tmp_path / "r.dqdl").write_text(f"Rules = [\n{rule}]")
    result = clouddq("validate r.dqdl")
    assert (result.exit_code, message in result.stderr) == (1, True), result.output


@pytest.mark.parametrize(
    "option",
    [
        "--table t=ftp://me:hunter2@host/t.csv",
        "--table t=s3a://b/t.csv?sep=;&fs.s3a.secret.key=hunter2",
        "--report ftp://me:hunter2@host/r.html",
    ],
)
def test_the_opening_line_holds_no_secret(clouddq, option):
    result = clouddq(f"ALL missing.yaml {option}")
    assert "***" in result.stdout
    assert "hunter2" not in result.output


@pytest.mark.parametrize(
    ("locations", "expected"),
    [(["t.csv?sep=;", "."], True), (["t.csv", "sales.orders"], False), (["s3a://b/t"], False)],
)
def test_small_jobs(clouddq, locations, expected):
    assert are_small(locations) is expected


@pytest.mark.usefixtures("spark")
def test_options_after_a_catalog_name_are_refused(clouddq, caplog):
    assert clouddq("LOOSE spec.yaml --dry_run --table t=db.t?versionAsOf=1").exit_code == 1
    assert "takes no options" in caplog.text


@pytest.mark.usefixtures("spark")
def test_a_clouddq_command_line_prints_clouddqs_lines(clouddq):
    result = clouddq(
        "LOOSE spec.yaml --gcp_project_id=p --gcp_bq_dataset_id d --gcp_region_id US "
        "--target_bigquery_summary_table=p.from_cli.summary --summary_to_stdout "
        "--print_sql_queries "
        '--progress_watermark False --metadata {"a":1} --num_threads 2 --skip_sql_validation '
        "--enable_experimental_bigquery_entity_uris --intermediate_table_expiration_hours 1"
    )
    configs, summary, completion = map(json.loads, result.stdout.splitlines())
    assert configs["clouddq_run_configs"]["gcp_project_id"] == "p"
    row = summary["clouddq_summary_statistics"]
    assert (row["failed_count"], row["progress_watermark"], row["metadata_json_string"]) == (
        1,
        False,
        '{"a": 1}',
    )
    assert completion["clouddq_job_completion_config"]["target_rule_binding_ids"] == ["LOOSE"]
    assert "SELECT" in result.stderr


@pytest.mark.usefixtures("spark")
def test_a_dry_run_finds_errors_and_writes_nothing(clouddq, tmp_path):
    assert clouddq("STRICT spec.yaml --dry_run --report r.html").exit_code == 0
    assert clouddq("ALL spec.yaml --dry_run").exit_code == 1
    assert sorted(file.name for file in tmp_path.iterdir()) == ["spec.yaml", "t.csv"]


@pytest.mark.usefixtures("spark")
def test_a_stored_ruleset_remembers_its_table(clouddq, tmp_path):
    (tmp_path / "r.dqdl").write_text('Rules = [ RowCount = 1, Mean "id" > 5 ]')
    assert clouddq("ruleset create nightly r.dqdl --table t.csv").exit_code == 0
    result = clouddq(
        "evaluate nightly --where id>1 --severity error --summary_to_stdout "
        "--target_summary_table ./s"
    )
    rows = [
        json.loads(line)["clouddq_summary_statistics"] for line in result.stdout.splitlines()[1:-1]
    ]
    assert [(row["rule_binding_id"], row["outcome"]) for row in rows] == [
        ("nightly", "PASS"),
        ("nightly", "FAIL"),
    ]
    assert result.exit_code == 3


@pytest.mark.parametrize("line", ["--help", "validate spec.yaml"])
def test_spark_is_not_even_imported(clouddq, line):
    command = [sys.executable, "-X", "importtime", "-m", "clouddq_spark", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "pyspark" not in done.stderr


def test_the_arguments_of_a_dataplex_task():
    given = [
        "clouddq-executable.zip",
        " ALL",
        " gs://b/c.zip",
        ' --gcp_project_id="p"',
        "--metadata '{\"a\": 1}'",
        "",
    ]
    cleaned = ["ALL", "gs://b/c.zip", "--gcp_project_id=p", '--metadata={"a": 1}']
    assert list(clean_arguments(given)) == cleaned
    assert list(clean_arguments(["--where", "'a' = 'b'"])) == ["--where", "'a' = 'b'"]
    empty = ["--invocation_id", "", "--dry_run"]
    assert list(clean_arguments([*empty, ""])) == empty


def test_a_dataplex_task_uses_the_config_that_came_with_it(clouddq, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["clouddq_driver.py", "clouddq-executable.zip"])
    assert find_config("gs://bucket/spec.yaml", {}) == [str(tmp_path / "spec.yaml")]
