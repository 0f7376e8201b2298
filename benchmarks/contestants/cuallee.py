"""cuallee: one Check. It has no foreign key rule."""

from cuallee import Check, pyspark_validation  # noqa: F401  (or it is imported while timed)
from pyspark.sql import SparkSession

from benchmarks import rules
from benchmarks.job import Job
from benchmarks.rules import Counts, Rule


def check(spark: SparkSession, job: Job) -> None:
    native = [rule for rule in job.rules if not isinstance(rule, rules.Known)]
    with job.timed():
        data, checks = job.read(spark), Check()
        for rule in native:
            _add(checks, rule)
        # Its rules hold the counts too, which spares it the Python workers of a `collect`.
        checks.validate(data)
        orphans = job.count_orphans(spark, data)
    found = {rule.id: done.violations for rule, done in zip(native, checks.rules, strict=True)}
    job.verify(found | orphans, _definition)


def _add(checks: Check, rule: Rule) -> None:
    match rule:
        case rules.Present(column):
            checks.is_complete(column)
        case rules.Listed(column, values):
            checks.is_contained_in(column, values)
        case rules.Between(column, least, most):
            checks.is_between(column, (least, most))
        case rules.Forbidden(column, value):
            checks.not_contained_in(column, (value,))
        case rules.Pattern(column, pattern):
            checks.has_pattern(column, pattern)
        case rules.NotBelow(column):
            checks.satisfies(column, rule.sql)
        case rules.Unique(column):
            checks.is_unique(column)


def _definition(rule: Rule, counts: Counts) -> int:
    """A NULL fails every rule, and the first copy of a repeated key passes."""
    if isinstance(rule, rules.Present):
        return counts.failed
    return counts.failed - counts.repeated_keys + max(counts.nulls, counts.unknown)
