"""Our runs that have a past: incremental ones, and those with years of history to look through."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import clouddq_spark as dq
from benchmarks.contestants.ours import definition, failures
from benchmarks.job import Job, expected, require
from benchmarks.rules import Counts, Rule
from clouddq_spark.outputs.summary import SummaryTable

HISTORY_TABLES, HISTORY_FILES = 160, 40
DYNAMIC_RULES = """Rules = [
  RowCount > avg(last(10)) * 0.5,
  Completeness "email" >= min(last(30)),
  Mean "amount" < max(last(7)) * 2
]"""


def convert_to_delta(spark: SparkSession, job: Job) -> None:
    for table in (job.folder / "data", job.folder / "customers"):
        if not (table / "_delta_log").exists():
            spark.sql(f"CONVERT TO DELTA parquet.`{table}`")


def check_then_append(spark: SparkSession, job: Job) -> None:
    """Leaves a table that has grown by 1% since the run in each summary table."""
    convert_to_delta(spark, job)
    table = _linked_copy(job.folder / "data", job.scratch / "data")
    for form in ("builtins", "by_version", "by_time"):
        _run(spark, replace(job, form=form), job.scratch / form)
    later = spark.read.parquet(str(job.folder / "later" / "data"))
    later.write.format("delta").mode("append").save(str(table))


def check_after_append(spark: SparkSession, job: Job) -> None:
    with _timed_without_commit(job, job.scratch / job.form) as summary:
        results = _run(spark, job, summary)
    later = expected(job.folder / "later")

    def in_window(rule: Rule, earlier: Counts) -> int:
        new = definition(job.form, rule, later[rule.id])
        return new + definition(job.form, rule, earlier) if job.form == "builtins" else new

    job.verify(failures(results), in_window)


def write_history(spark: SparkSession, job: Job) -> None:
    """Tonight's rows, repeated for many tables and nights. The table they check is small."""
    rows = expected(job.folder)[job.rules[0].id].rows // 2
    small = spark.read.parquet(str(job.folder / "later" / "data")).limit(rows // 1000)
    small.write.format("delta").save(str(job.scratch / "data"))
    SummaryTable(spark, str(job.scratch / "empty")).append([])
    _look_back(spark, job, long := job.scratch / "long")
    tonight = spark.read.format("delta").load(str(long))
    runs = spark.range(0, rows // tonight.count(), 1, HISTORY_FILES)
    table, age = f"id % {HISTORY_TABLES}", f"make_dt_interval(1 + id DIV {HISTORY_TABLES})"
    then = f"execution_ts - {age}"
    changes = {
        "invocation_id": "md5(string(id))",
        "dq_run_id": "concat(md5(string(id)), rule_binding_id, rule_id)",
        "location": f"if({table} = 0, location, concat(location, {table}))",
        "position": f"replace(position, string(date(execution_ts)), string(date({then})))",
        "execution_ts": then,
    }
    columns = [f"{changes.get(name, name)} AS {name}" for name in tonight.columns]
    history = runs.crossJoin(F.broadcast(tonight)).selectExpr(*columns)
    history.write.format("delta").mode("append").save(str(long))


def check_with_history(spark: SparkSession, job: Job) -> None:
    with _timed_without_commit(job, job.scratch / job.form) as summary:
        incremental, dynamic = _look_back(spark, job, summary)
    has_past = job.form == "long"
    require(all(result.evaluated for result in (*incremental, *dynamic)), "a rule broke")
    require(all((r.rows_validated == 0) == has_past for r in incremental), "a position is wrong")
    require(dynamic.passed == has_past, "last(k) is wrong")


def _look_back(spark: SparkSession, job: Job, summary: Path) -> tuple[dq.Results, dq.Results]:
    return (
        _run(spark, replace(job, form="by_version"), summary),
        dq.evaluate(DYNAMIC_RULES, job.scratch / "data", spark=spark, summary_table=summary),
    )


def _run(spark: SparkSession, job: Job, summary: Path) -> dq.Results:
    spec = job.folder / f"rows.{job.form}.yaml"
    return dq.run(spec, tables={"DATA": job.scratch / "data"}, spark=spark, summary_table=summary)


@contextmanager
def _timed_without_commit(job: Job, summary: Path) -> Iterator[Path]:
    """Gives a copy of the summary table, so that every run starts from the same one."""
    append = SummaryTable.append

    def subtracted(*arguments: object, **options: object) -> None:
        with job.timed(-1):
            append(*arguments, **options)

    copy = _linked_copy(summary, job.scratch / "summary")
    with mock.patch.object(SummaryTable, "append", subtracted), job.timed():
        yield copy


def _linked_copy(table: Path, copy: Path) -> Path:
    """Delta never changes a file in place, so links are as good as copies."""
    shutil.rmtree(copy, ignore_errors=True)
    return shutil.copytree(table, copy, copy_function=os.link)
