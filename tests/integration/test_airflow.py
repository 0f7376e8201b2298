"""The example DAG, run by a real Airflow."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from tests.conftest import ROOT
from tests.integration.environments import AIRFLOW, SPARK_HOME, environment_with
from tests.integration.tables import ORDERS_SPEC, add_orders, summary

pytestmark = pytest.mark.integration


@pytest.fixture
def airflow(processes, dist, submit_environment, cluster_settings, tmp_path):
    bin = environment_with(AIRFLOW)
    defaults = "".join(f"{key} {value}\n" for key, value in cluster_settings.items())
    (tmp_path / "spark-defaults.conf").write_text(defaults)
    env = {
        **submit_environment,
        "PATH": f"{SPARK_HOME}/bin:{bin}:{os.environ['PATH']}",
        "SPARK_CONF_DIR": tmp_path,
        "AIRFLOW_HOME": tmp_path / "airflow",
        "AIRFLOW__CORE__DAGS_FOLDER": ROOT / "examples/airflow",
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__USAGE_DATA_COLLECTION__ENABLED": "false",
        "SCARF_ANALYTICS": "false",
        "DO_NOT_TRACK": "1",
        "OTEL_SDK_DISABLED": "true",
        "AIRFLOW_CONN_SPARK_DEFAULT": json.dumps({"conn_type": "spark", "host": "local[2]"}),
        "AIRFLOW_VAR_CLOUDDQ_DIST": dist,
        "AIRFLOW_VAR_CLOUDDQ_SPEC": tmp_path / "spec.yaml",
        "AIRFLOW_VAR_CLOUDDQ_SUMMARY_TABLE": tmp_path / "summary",
    }
    return lambda *arguments: processes.start(bin / "airflow", *arguments, env=env, cwd=tmp_path)


def ends_without_retry(run):
    """A retry would take minutes to come."""
    run.wait_for(lambda: run.has_ended or "up_for_retry" in run.stdout)
    assert "up_for_retry" not in run.stdout, run.stdout
    return run


def test_bad_data_holds_back_the_next_task_and_is_not_retried(airflow, tmp_path):
    (tmp_path / "spec.yaml").write_text(ORDERS_SPEC + "    severity: error\n")
    airflow("db", "migrate").exits_with(0)
    add_orders(tmp_path / "orders", range(100), bad=0)
    ends_without_retry(airflow("dags", "test", "data_quality", "2025-06-01")).exits_with(0)
    add_orders(tmp_path / "orders", range(100, 150), bad=3)
    ends_without_retry(airflow("dags", "test", "data_quality", "2025-06-02")).exits_with(1)

    with closing(sqlite3.connect(tmp_path / "airflow/airflow.db")) as database:
        runs = [run for (run,) in database.execute("SELECT run_id FROM dag_run ORDER BY id")]
        tasks = database.execute("SELECT run_id, task_id, state, try_number FROM task_instance")
        assert set(tasks) == {
            (runs[0], "check", "success", 1),
            (runs[0], "publish", "success", 1),
            (runs[1], "check", "failed", 1),
            (runs[1], "publish", "upstream_failed", 0),
        }
    assert summary(tmp_path / "summary", "invocation_id", "rows_validated", "failed_count") == [
        (f"data_quality.check.{runs[0]}", 100, 0),
        (f"data_quality.check.{runs[1]}", 50, 3),
    ]
