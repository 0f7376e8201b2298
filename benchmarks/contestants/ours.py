"""clouddq-spark, called on the same plain session that the peers get."""

import shutil
from functools import partial

from pyspark.sql import SparkSession

import clouddq_spark as dq
import clouddq_spark.api.job  # Imported here, as the peers' libraries are, and not while timed.
from benchmarks import rules
from benchmarks.job import Job, expected, require
from benchmarks.rules import Counts, Rule


def check(spark: SparkSession, job: Job) -> None:
    with job.timed():
        results = _run(spark, job)
    job.verify(failures(results), partial(definition, job.form))


def check_dqdl(spark: SparkSession, job: Job) -> None:
    tables = {"customers": job.folder / "customers"} if job.rule_set == "orders" else {}
    ruleset = job.folder / f"{job.rule_set}.dqdl"
    with job.timed():
        results = dq.evaluate(ruleset, job.folder / "data", tables=tables, spark=spark)
    found = {
        rule.id: _statement_value(result)
        if isinstance(rule, rules.NotBelow)
        else result.failed_count
        for rule, result in zip(job.rules, results, strict=True)
    }
    job.verify(found, _dqdl_definition)


def isolate(spark: SparkSession, job: Job) -> None:
    output = job.scratch / "sorted"
    with job.timed():
        results = _run(spark, job, policy="isolate", output=output)
    job.verify(failures(results), partial(definition, job.form))
    passed, rejected = (
        spark.read.parquet(str(output / "data" / part)).count() for part in ("passed", "rejected")
    )
    truth = expected(job.folder).values()
    worst = max(truth, key=lambda counts: counts.failed)
    require(passed + rejected == worst.rows, f"{passed} passed and {rejected} rejected rows")
    require(worst.failed <= rejected <= sum(c.failed for c in truth), f"{rejected} rejected rows")
    shutil.rmtree(output)


def check_and_copy(spark: SparkSession, job: Job) -> None:
    check(spark, job)
    with job.timed():
        job.read(spark).write.parquet(str(job.scratch / "copy"))
    shutil.rmtree(job.scratch / "copy")


def recommend(spark: SparkSession, job: Job) -> None:
    propose = dq.recommend
    with job.timed():
        ruleset = str(propose(job.read(spark)))
    require(f'"{job.rules[0].column}"' in ruleset, "no rule for the first column")


def failures(results: dq.Results) -> dict[str, int | None]:
    for result in results:
        require(result.evaluated, f"{result.rule_id} was not evaluated: {result.message}")
    return {
        result.rule_id: result.complex_rule_validation_errors_count
        if result.failed_count is None
        else result.failed_count
        for result in results
    }


def _run(spark: SparkSession, job: Job, **options: object) -> dq.Results:
    tables = {"orders": job.folder / "data", "customers": job.folder / "customers"}
    spec = job.folder / f"{job.rule_set}.{job.form or 'builtins'}.yaml"
    return dq.run(spec, tables=tables if job.form else None, spark=spark, **options)


def _statement_value(result: dq.Result) -> int | None:
    return next(map(round, result.metrics.values()), None)


def definition(form: str, rule: Rule, counts: Counts) -> int:
    if isinstance(rule, rules.Unique) and form == "group_exists":
        # The statement returns a row for each repeated key, and NULL is a key to GROUP BY.
        return counts.repeated_keys + (counts.nulls > 1)
    if isinstance(rule, rules.NotBelow):
        # An expression that gives NULL fails, unless the rule's own column is NULL.
        return counts.failed + counts.unknown - counts.nulls
    return counts.failed


def _dqdl_definition(rule: Rule, counts: Counts) -> int:
    """A NULL fails DQDL's foreign key and its value rules but `!=`, and repeats like any key."""
    is_lone_null = isinstance(rule, rules.Unique) and counts.nulls == 1
    spared = is_lone_null or isinstance(rule, rules.Present | rules.NotBelow | rules.Forbidden)
    return counts.failed if spared else counts.failed + counts.nulls
