"""Great Expectations: one suite on a whole-frame batch. It has no foreign key expectation."""

import great_expectations as gx
from great_expectations import expectations
from great_expectations.data_context.types.base import ProgressBarsConfig
from pyspark.sql import SparkSession

from benchmarks import rules
from benchmarks.job import Job
from benchmarks.rules import Counts, Rule

# The least that still gives counts.
RESULT_FORMAT = {"result_format": "BASIC", "partial_unexpected_count": 0}


def check(spark: SparkSession, job: Job) -> None:
    native = [rule for rule in job.rules if not isinstance(rule, rules.Known)]
    with job.timed():
        data, context = job.read(spark), gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        # It scans many times. Caching pays for text, but not for a columnar format.
        source = context.data_sources.add_spark("spark", persist=job.format == "csv")
        whole = source.add_dataframe_asset("data").add_batch_definition_whole_dataframe("whole")
        suite = gx.ExpectationSuite("rules", expectations=list(map(_expectation, native)))
        outcome = whole.get_batch({"dataframe": data}).validate(suite, result_format=RESULT_FORMAT)
        orphans = job.count_orphans(spark, data)
    found = {
        result.expectation_config.meta["id"]: result.result.get("unexpected_count")
        for result in outcome.results
    }
    job.verify(found | orphans, _definition)


def _expectation(rule: Rule) -> expectations.Expectation:
    named = {"column": rule.column, "meta": {"id": rule.id}}
    match rule:
        case rules.Listed(_, values):
            return expectations.ExpectColumnValuesToBeInSet(value_set=list(values), **named)
        case rules.Between(_, least, most):
            return expectations.ExpectColumnValuesToBeBetween(
                min_value=least, max_value=most, **named
            )
        case rules.Forbidden(_, value):
            return expectations.ExpectColumnValuesToNotBeInSet(value_set=[value], **named)
        case rules.Pattern(_, pattern):
            return expectations.ExpectColumnValuesToMatchRegex(regex=pattern, **named)
        case rules.NotBelow(column, other):
            return expectations.ExpectColumnPairValuesAToBeGreaterThanB(
                column_A=column,
                column_B=other,
                or_equal=True,
                ignore_row_if="either_value_is_missing",
                meta=named["meta"],
            )
        case rules.Unique():
            return expectations.ExpectColumnValuesToBeUnique(**named)
    return expectations.ExpectColumnValuesToNotBeNull(**named)


def _definition(rule: Rule, counts: Counts) -> int:
    return counts.failed + counts.nulls * isinstance(rule, rules.Known)
