"""Runs that share a summary table, at the same time."""

import os
import signal

import pytest

import clouddq_spark as dq
from tests.integration.tables import ORDERS_SPEC, add_orders, commits, ids_in, summary

pytestmark = pytest.mark.integration


def test_four_jobs_all_land_in_a_table_that_does_not_exist_yet(clouddq, tmp_path):
    (tmp_path / "spec.yaml").write_text(ORDERS_SPEC)
    for n in range(4):
        add_orders(tmp_path / f"shop{n}", range(100), bad=n)
    # Two name their run, and so replace rows. Two only append.
    names = [["--invocation_id=a"], ["--invocation_id=b"], [], []]
    jobs = [clouddq("ALL", "spec.yaml", f"--table=orders=./shop{n}", *names[n]) for n in range(4)]
    for job in jobs:
        job.exits_with(0)

    table = tmp_path / "dq_results/dq_summary"
    stored = summary(table, "location", "rows_validated", "failed_count")
    assert sorted(stored) == [(f"{tmp_path}/shop{n}", 100, n) for n in range(4)]
    assert len(commits(table)) == 4


def test_a_run_that_is_overtaken_makes_no_other_skip_rows(clouddq, spark, tmp_path):
    def run(name):
        places = {"summary_table": results / "dq_summary", "output": results}
        dq.run(tmp_path / "spec.yaml", spark=spark, invocation_id=name, policy="isolate", **places)

    orders, results = tmp_path / "orders", tmp_path / "dq_results"
    (tmp_path / "spec.yaml").write_text(ORDERS_SPEC)
    bad = add_orders(orders, range(100), bad=1)
    slow = clouddq(
        "ALL", "spec.yaml", "--invocation_id=slow", "--policy=isolate", "--print_sql_queries"
    )
    slow.wait_for(lambda: "SELECT" in slow.stdout)
    os.kill(slow.pid, signal.SIGSTOP)
    bad += add_orders(orders, range(100, 300), bad=10)
    run("quick")
    bad += add_orders(orders, range(300, 700), bad=100)
    os.kill(slow.pid, signal.SIGCONT)
    slow.exits_with(0)
    run("next")

    stored = summary(results / "dq_summary", "invocation_id", "rows_validated", "failed_count")
    assert stored == [("slow", 100, 1), ("quick", 300, 11), ("next", 400, 100)]
    assert ids_in(results / "orders/rejected") == bad
    assert ids_in(results / "orders/passed") == sorted({*range(700)} - {*bad})
