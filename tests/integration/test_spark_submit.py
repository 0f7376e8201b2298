"""The zip under spark-submit, from a Python that has nothing installed."""

import json
import os
import re
import signal
import urllib.request
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from tests.conftest import ROOT
from tests.integration.environments import SPARK_HOME
from tests.integration.processes import free_port, is_listening
from tests.integration.tables import add_orders, commits, summary

pytestmark = pytest.mark.integration

ROWS, FILES = 3_000_000, 6
SPEC = """
entities:
  ORDERS: {path: orders}
  CUSTOMERS: {path: customers.csv}
row_filters:
  OPEN: {filter_sql_expr: status = 'open'}
rule_bindings:
  ID: {entity_id: ORDERS, column_id: id, rule_ids: [UNIQUE]}
  CUSTOMER:
    entity_id: ORDERS
    column_id: customer
    rule_ids: [FOREIGN_KEY: {entity_id: CUSTOMERS}]
  STATUS: {entity_id: ORDERS, column_id: status, rule_ids: [REGEX: {pattern: ^(open|paid)$}]}
  AMOUNT:
    entity_id: ORDERS
    column_id: amount
    row_filter_id: OPEN
    rule_ids: [NOT_NULL, RANGE: {min: 0, max: 900}]
"""
CLOUDDQ_SPEC = """
entities:
  ORDERS:
    source_database: BIGQUERY
    project_name: shop
    dataset_name: sales
    table_name: orders
    columns: {AMOUNT: {name: amount, data_type: INT64}}
row_filters:
  NONE: {filter_sql_expr: "True"}
rules:
  POSITIVE: {rule_type: CUSTOM_SQL_EXPR, params: {custom_sql_expr: "SAFE_DIVIDE($column, 2) > 0"}}
rule_bindings:
  AMOUNT: {entity_id: ORDERS, column_id: AMOUNT, row_filter_id: NONE, rule_ids: [POSITIVE]}
"""
COUNTS = ("invocation_id", "rule_binding_id", "rule_id", "rows_validated", "failed_count")


@pytest.fixture(scope="module")
def cluster(module_processes, submit_environment, tmp_path_factory):
    """A standalone master, and two workers of one core each."""
    work, port, page = tmp_path_factory.mktemp("work"), free_port(), free_port()
    url = f"spark://127.0.0.1:{port}"

    def daemon(name, *arguments):
        command = (SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{name}")
        options = "-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false"
        env = {**submit_environment, "SPARK_DAEMON_JAVA_OPTS": options, "SPARK_LOCAL_DIRS": work}
        return module_processes.start(*command, "--host", "127.0.0.1", *arguments, env=env)

    def registered():
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://127.0.0.1:{page}/json/", timeout=60) as response:
                return json.load(response)["aliveworkers"]
        except (OSError, ValueError):  # While it starts, the master answers with a page.
            return 0

    master = daemon("master.Master", "--port", port, "--webui-port", page)
    master.wait_for(lambda: is_listening(port))
    size = ("--cores", 1, "--memory", "1g", "--webui-port", 0)
    workers = [daemon("worker.Worker", *size, "--work-dir", work / name, url) for name in "ab"]
    master.wait_for(lambda: registered() == 2)
    return SimpleNamespace(url=url, workers=workers, work=work)


@pytest.fixture
def submit(processes, dist, submit_environment, cluster_settings, tmp_path):
    def start(*arguments, master="local[2]", options=(), settings=cluster_settings):
        return processes.start(
            *(SPARK_HOME / "bin/spark-submit", "--master", master, *options),
            *(part for pair in settings.items() for part in ("--conf", "=".join(pair))),
            *("--py-files", dist / "clouddq_spark.zip", dist / "clouddq_driver.py", *arguments),
            env=submit_environment,
            cwd=tmp_path,
        )

    return start


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The spec, and the rows checked and failed by each rule as pandas counts them."""
    folder, random = tmp_path_factory.mktemp("shop"), np.random.default_rng(1)
    amounts = pd.Series(random.integers(-50, 1000, ROWS), dtype="Int64")
    orders = pd.DataFrame(
        {
            "id": random.integers(0, 100 * ROWS, ROWS),
            "customer": random.integers(0, 1010, ROWS),
            "status": random.choice(["open", "paid", "lost"], ROWS, p=[0.5, 0.49, 0.01]),
            "amount": amounts.mask(random.random(ROWS) < 0.02),
        }
    )
    (folder / "orders").mkdir()
    for number in range(FILES):
        orders[number::FILES].to_parquet(folder / f"orders/orders-{number}.parquet", index=False)
    pd.DataFrame({"customer": range(1000)}).to_csv(folder / "customers.csv", index=False)
    (folder / "spec.yaml").write_text(SPEC)
    amounts = orders.amount[orders.status == "open"]
    counts = [
        ("ID", "UNIQUE", ROWS, orders.id.duplicated(keep=False).sum()),
        ("CUSTOMER", "FOREIGN_KEY", ROWS, (orders.customer >= 1000).sum()),
        ("STATUS", "REGEX", ROWS, (orders.status == "lost").sum()),
        ("AMOUNT", "NOT_NULL", len(amounts), amounts.isna().sum()),
        ("AMOUNT", "RANGE", len(amounts), (~amounts.dropna().between(0, 900)).sum()),
    ]
    return SimpleNamespace(spec=folder / "spec.yaml", counts=counts)


def executor_in_mid_scan(cluster, old_logs):
    """The process id of an executor that has begun to read the orders."""
    for name, worker in zip("ab", cluster.workers, strict=True):
        for log in {*cluster.work.glob(f"{name}/*/*/stderr")} - old_logs:
            if re.search(r"Reading File.*orders-\d", log.read_text()):
                own = [
                    p for p in worker.children() if Path(f"/proc/{p}/cwd").resolve() == log.parent
                ]
                return own[0]
    return None


def test_two_runs_on_a_cluster_count_right_though_one_loses_an_executor(
    submit, cluster, shop, tmp_path
):
    table = tmp_path / "summary"
    arguments = ("ALL", shop.spec, "--target_summary_table", table, "--invocation_id")
    submit(*arguments, "calm", master=cluster.url).exits_with(0)
    logs = {*cluster.work.glob("*/*/*/stderr")}
    assert ["Finished task" in log.read_text() for log in logs] == [True, True]

    job = submit(*arguments, "rough", master=cluster.url)
    os.kill(job.wait_for(lambda: executor_in_mid_scan(cluster, logs)), signal.SIGKILL)
    assert "Lost executor" in job.exits_with(0).output

    expected = {(run, *counts) for run in ("calm", "rough") for counts in shop.counts}
    assert sorted(summary(table, *COUNTS)) == sorted(expected)
    assert len(commits(table)) == 2


def test_a_cluster_needs_a_summary_table(submit, cluster, shop, tmp_path):
    job = submit("ALL", shop.spec, master=cluster.url).exits_with(2)
    assert "On a cluster, give --target_summary_table" in job.output
    assert not (tmp_path / "dq_results").exists()


def test_missing_delta_is_told_with_the_options_that_add_it(submit, shop, cluster_settings):
    settings = {k: v for k, v in cluster_settings.items() if "delta" not in v.lower()}
    job = submit("ALL", shop.spec, settings=settings).exits_with(1)
    artifact, version = Path(cluster_settings["spark.jars"].split(",")[0]).stem.rsplit("-", 1)
    assert f"--packages io.delta:{artifact}:{version.partition('.')[0]}." in job.output
    assert "--conf spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension" in job.output
    assert "Traceback" not in job.output
    told = next(line for line in job.stdout.splitlines() if "--packages" in line)
    manual = (ROOT / "docs/production.md").read_text()
    assert [word for word in told.split() if word not in manual] == []


@pytest.mark.parametrize(
    ("option", "shipped"), [("--files", "rules.yaml"), ("--archives", "rules.zip#unpacked")]
)
def test_a_dataplex_task_runs_the_config_that_came_with_it(submit, tmp_path, option, shipped):
    add_orders(tmp_path / "orders", range(100), bad=7)
    (bucket := tmp_path / "bucket").mkdir()
    (bucket / "rules.yaml").write_text(CLOUDDQ_SPEC)
    with zipfile.ZipFile(bucket / "rules.zip", "w") as archive:
        archive.writestr("configs/sales/rules.yml", CLOUDDQ_SPEC)
    task_args = (
        'clouddq-executable.zip, ALL, gs://bucket/config.zip, --gcp_project_id="shop", '
        '--gcp_region_id="us-central1", --gcp_bq_dataset_id="dq", --table="orders=./orders", '
        '--target_bigquery_summary_table="shop.dq.results", --summary_to_stdout'
    )
    job = submit(*task_args.split(","), options=(option, bucket / shipped)).exits_with(0)

    table = tmp_path / "spark-warehouse/dq.db/results"
    assert summary(table, "table_id", *COUNTS[2:]) == [("shop.sales.orders", "POSITIVE", 100, 7)]
    lines = [json.loads(line) for line in job.stdout.splitlines()]
    assert [kind for line in lines for kind in line] == [
        "clouddq_run_configs",
        "clouddq_summary_statistics",
        "clouddq_job_completion_config",
    ]
    assert "Stored 1 row in" in job.stderr


def test_the_zip_holds_the_dqdl_grammar_and_the_report_pages(submit, tmp_path):
    add_orders(tmp_path / "orders", range(4200, 4300), bad=7)
    (tmp_path / "rules.dqdl").write_text('Rules = [ IsUnique "id", ColumnValues "id" > 4200 ]')
    options = ("--table=primary=./orders", "--report=report.html", "--severity=error")
    submit("evaluate", "rules.dqdl", *options).exits_with(3)

    stored = summary(tmp_path / "dq_results/dq_summary", "rule_id", "outcome", "failed_count")
    assert sorted(stored) == [("Rule_1", "PASS", 0), ("Rule_2", "FAIL", 1)]
    page = (tmp_path / "report.html").read_text()
    assert all(part in page for part in ("<style", "<script", "Rule_2", ">4200<"))
