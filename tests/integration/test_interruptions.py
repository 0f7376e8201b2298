"""A run is killed or interrupted, and nothing is lost or doubled."""

import os
import shutil
import signal
from glob import glob

import pytest

import clouddq_spark as dq
from tests.integration.tables import ORDERS_SPEC, add_orders, commits, ids_in, summary

pytestmark = pytest.mark.integration

FIRST, SECOND = range(1000), range(1000, 501_000)
JOB = (
    *("ALL", "spec.yaml", "--invocation_id=second", "--policy=isolate"),
    *("--target_summary_table=results/summary", "--output=results/rows"),
)
LOG_OF_READS = """
appender.file.type = File
appender.file.name = file
appender.file.fileName = reads.log
logger.scan.name = org.apache.spark.sql.execution.datasources.FileScanRDD
logger.scan.level = info
logger.scan.appenderRef.file.ref = file
"""


def is_scanning(_job, results):
    log = results.parent / "reads.log"
    return log.exists() and "from-1000.parquet" in log.read_text()


def is_writing_rows(job, results):
    staged = glob(f"{results}/rows/orders/_clouddq/staging/**/part-*", recursive=True)
    return staged or "Wrote the" in job.stderr


def is_about_to_commit(_job, results):
    return len(glob(f"{results}/summary/*.parquet")) > 1


def has_committed(_job, results):
    return len(commits(results / "summary")) > 1


@pytest.fixture
def run_in(spark, tmp_path):
    def run(results, invocation_id):
        dq.run(
            tmp_path / "spec.yaml",
            spark=spark,
            invocation_id=invocation_id,
            policy="isolate",
            summary_table=results / "summary",
            output=results / "rows",
        )

    return run


@pytest.fixture
def bad_ids(run_in, tmp_path):
    """One file has been checked, and a second has arrived."""
    (tmp_path / "spec.yaml").write_text(ORDERS_SPEC)
    bad = add_orders(tmp_path / "orders", FIRST, bad=10)
    run_in(tmp_path / "results", "first")
    return bad + add_orders(tmp_path / "orders", SECOND, bad=200_000)


def counts(results):
    return summary(results / "summary", "invocation_id", "rows_validated", "failed_count")


def assert_each_row_is_written_once(results, bad_ids):
    assert ids_in(results / "rows/orders/rejected") == bad_ids
    assert ids_in(results / "rows/orders/passed") == sorted({*FIRST, *SECOND} - {*bad_ids})


@pytest.mark.parametrize(
    "moment", [is_scanning, is_writing_rows, is_about_to_commit, has_committed]
)
def test_the_run_after_a_killed_driver_is_right(clouddq, run_in, bad_ids, tmp_path, moment):
    results, copy = tmp_path / "results", tmp_path / "copy"
    (tmp_path / "log4j2.properties").write_text(LOG_OF_READS)
    job = clouddq(*JOB, env={"SPARK_CONF_DIR": tmp_path})
    job.wait_for(lambda: moment(job, results))
    os.kill(job.pid, signal.SIGKILL)
    job.leaves_no_child()
    shutil.copytree(results, copy)
    landed = has_committed(job, results)

    run_in(results, "second")
    assert counts(results) == [("first", 1000, 10), ("second", 500_000, 200_000)]
    assert_each_row_is_written_once(results, bad_ids)

    run_in(copy, "third")
    assert counts(copy)[1:] == (
        [("second", 500_000, 200_000), ("third", 0, None)]
        if landed
        else [("third", 500_000, 200_000)]
    )
    assert_each_row_is_written_once(copy, bad_ids)


def test_a_killed_jvm_is_one_message(clouddq, run_in, bad_ids, tmp_path):
    results = tmp_path / "results"
    job = clouddq(*JOB)
    job.wait_for(lambda: is_writing_rows(job, results))
    for java in job.children():
        os.kill(java, signal.SIGKILL)

    [message] = messages(job.exits_with(1))
    assert message.startswith("Spark's JVM ended during the run")
    run_in(results, "second")
    assert counts(results) == [("first", 1000, 10), ("second", 500_000, 200_000)]
    assert_each_row_is_written_once(results, bad_ids)


def test_ctrl_c_is_one_message_and_leaves_nothing_behind(clouddq, tmp_path):
    (tmp_path / "spec.yaml").write_text(ORDERS_SPEC)
    # So many rows that they are still being written when the signal arrives.
    add_orders(tmp_path / "orders", range(5_000_000), bad=2_000_000)
    results = tmp_path / "results"
    job = clouddq(*JOB, "--output_format=csv", "--report=results/report.html")
    job.wait_for(lambda: is_writing_rows(job, results))
    # A terminal signals the whole group.
    os.killpg(job.pid, signal.SIGINT)

    job.exits_with(1).leaves_no_child()
    [message] = messages(job)
    assert message.startswith("Interrupted.")
    assert [path for path in results.rglob("*") if path.is_file()] == []


def messages(job):
    return [line for line in job.stderr.splitlines() if line and " INFO " not in line]
