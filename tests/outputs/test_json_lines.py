import json
from dataclasses import replace
from datetime import timedelta, timezone
from pathlib import PurePosixPath

from clouddq_spark.outputs import json_lines
from tests.outputs.examples import FAILED, MARKED_UP, MARKUP, NOW, RESULTS

CLOUDDQ_COLUMNS = """
    invocation_id execution_ts rule_binding_id rule_id table_id column_id dimension
    metadata_json_string configs_hashsum dataplex_lake dataplex_zone dataplex_asset_id dq_run_id
    progress_watermark rows_validated complex_rule_validation_errors_count
    complex_rule_validation_success_flag last_modified success_count success_percentage
    failed_count failed_percentage null_count null_percentage failed_records_query
"""


def statistics(result):
    line = json_lines.summary_line(result)
    assert line.isascii()
    assert line.isprintable()
    return json.loads(line)["clouddq_summary_statistics"]


def test_a_summary_line_has_clouddqs_columns_and_then_ours():
    row = statistics(replace(FAILED, last_modified=NOW.astimezone(timezone(timedelta(hours=9)))))
    assert list(row)[:26] == [*CLOUDDQ_COLUMNS.split(), "outcome"]
    assert row["execution_ts"] == row["last_modified"] == "2025-03-30T12:00:05.000120Z"
    assert (row["failed_count"], row["dataplex_lake"]) == (2, None)
    assert (row["progress_watermark"], row["metadata_json_string"]) == (True, "{}")


def test_a_summary_line_is_always_valid_json():
    metrics = {"a": float("nan"), "b": float("inf"), "c": float("-inf"), "d": 0.5}
    row = statistics(replace(MARKED_UP, metrics=metrics))
    assert row["metrics"] == {"a": "NaN", "b": "Infinity", "c": "-Infinity", "d": 0.5}
    assert row["rule_id"] == MARKUP


def test_run_configs_line():
    line = json_lines.run_configs_line({"path": PurePosixPath("a/b"), "ids": ("X",), "dry": False})
    assert line == '{"clouddq_run_configs": {"path": "a/b", "ids": ["X"], "dry": false}}'


def test_completion_line():
    line = json_lines.completion_line(
        invocation_id="i", target="d.t", summary_to_stdout=True, binding_ids=["A"], results=RESULTS
    )
    assert line == (
        '{"clouddq_job_completion_config": {"invocation_id": "i", '
        '"target_bigquery_summary_table": "d.t", "summary_to_stdout": true, '
        '"target_rule_binding_ids": ["A"], "partition_date": "2025-03-30", '
        '"num_rows_loaded_to_target_table": 5}}'
    )
