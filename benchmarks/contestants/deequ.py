"""Deequ, through PyDeequ: one VerificationSuite. Its metrics are shares of the rows."""

from pydeequ.checks import Check, CheckLevel
from pydeequ.scala_utils import ScalaFunction1, to_scala_seq
from pydeequ.suggestions import DEFAULT, ConstraintSuggestionRunner
from pydeequ.verification import VerificationSuite
from pyspark.java_gateway import ensure_callback_server_started
from pyspark.sql import DataFrame, SparkSession

from benchmarks import rules
from benchmarks.job import Job, expected, require
from benchmarks.rules import Counts, Rule


def check(spark: SparkSession, job: Job) -> None:
    # On a free port, where PyDeequ would take a fixed one.
    ensure_callback_server_started(spark.sparkContext._gateway)
    native = [rule for rule in job.rules if not isinstance(rule, rules.Known)]
    with job.timed():
        data, checks = job.read(spark), Check(spark, CheckLevel.Warning, "rules")
        for rule in native:
            _add(checks, rule)
        outcome = VerificationSuite(spark).onData(data).addCheck(checks).run()
        shares = {
            rule: _share_known(spark, data, job.read(spark, "customers"), rule.column)
            for rule in job.rules
            if isinstance(rule, rules.Known)
        }
    results = outcome.verificationRun.checkResults().values().head().constraintResults()
    for number, rule in enumerate(native):
        shares[rule] = results.apply(number).metric().get().value().get()
    truth = expected(job.folder)
    found = {rule.id: _count(rule, share, truth[rule.id]) for rule, share in shares.items()}
    job.verify(found, _definition)


def recommend(spark: SparkSession, job: Job) -> None:
    with job.timed():
        runner = ConstraintSuggestionRunner(spark).onData(job.read(spark))
        suggested = runner.addConstraintRule(DEFAULT()).run()
    require(suggested["constraint_suggestions"], "no suggestions")


def _add(checks: Check, rule: Rule) -> None:
    match rule:
        case rules.Present(column):
            checks.isComplete(column)
        case rules.Listed(column, values):
            checks.isContainedIn(column, values)
        case rules.Between(column, least, most):
            checks.satisfies(f"{column} BETWEEN {least} AND {most}", rule.id)
        case rules.Forbidden(column, value):
            checks.satisfies(f"{column} != {value}", rule.id)
        case rules.Pattern(column, pattern):
            checks.hasPattern(column, pattern)
        case rules.NotBelow():
            checks.satisfies(rule.sql, rule.id)
        case rules.Unique(column):
            checks.isUnique(column)


def _share_known(spark: SparkSession, data: DataFrame, reference: DataFrame, column: str) -> float:
    """PyDeequ does not wrap this check, which shows its share only to the assertion."""
    seen: list[float] = []

    def is_one(share: float) -> bool:
        seen.append(share)
        return share == 1

    assertion = ScalaFunction1(spark.sparkContext._gateway, is_one)
    # Scala calls a function from Double to Boolean by this name.
    setattr(assertion, "apply$mcZD$sp", is_one)
    integrity = spark._jvm.com.amazon.deequ.comparison.ReferentialIntegrity
    key = to_scala_seq(spark._jvm, [column])
    integrity.subsetCheck(data._jdf, key, reference._jdf, key, assertion)
    return seen[0]


def _count(rule: Rule, share: float, counts: Counts) -> int:
    return round((1 - share) * (counts.rows - counts.nulls * isinstance(rule, rules.Unique)))


def _definition(rule: Rule, counts: Counts) -> int:
    """A NULL fails a pattern, a condition and the foreign key, which counts each value once."""
    if isinstance(rule, rules.Known):
        return counts.missing_keys + (counts.nulls > 0)
    spared = isinstance(rule, rules.Present | rules.Listed | rules.Unique)
    return counts.failed if spared else counts.failed + max(counts.nulls, counts.unknown)
