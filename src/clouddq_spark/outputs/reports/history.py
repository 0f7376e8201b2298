"""Reduces a summary table of any size, in Spark, to the little that the dashboard shows.

Times are microseconds since 1970, because PySpark would convert timestamps through the local zone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Row, Window
from pyspark.sql import functions as F

from clouddq_spark.outputs.reports.wording import NUMBERED_RULE

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR

MOST_TABLES = 5_000
MOST_SCORED_TABLES = 500
MOST_RULES = 10_000
MOST_POINTS = 120
TREND_RUNS = 30
LONGEST_TEXT = 2_000

BINDING = ["table_id", "rule_binding_id"]
RULE = [*BINDING, "rule_id", "column_id"]
RESULT_COLUMNS = [
    "invocation_id",
    "dimension",
    "outcome",
    "evaluated",
    "severity",
    "threshold",
    "rows_validated",
    "success_count",
    "failed_count",
    "null_count",
    "complex_rule_validation_errors_count",
    "metrics",
]


@dataclass(frozen=True)
class History:
    days: int
    tables: Sequence[Row] = ()
    """`table_id`, `last_at` and `due`; the most recently checked first."""
    scores: Sequence[Row] = ()
    """`table_id`, `dimension` and `points` of `period`, `ran_at`, `passed` and `total`."""
    rules: Sequence[Row] = ()
    """The columns in RULE, `at`, `latest`, `current`, `unit` and `trend`."""


def read_history(summary: DataFrame, days: int) -> History:
    """One more table and rule than the limits are fetched, so that a cut can be told."""
    results = summary.withColumn("at", F.unix_micros("execution_ts"))
    bindings = _bindings(results).cache()
    try:
        tables = (
            bindings.groupBy("table_id")
            .agg(F.max("last_at").alias("last_at"), F.max("due").alias("due"))
            .orderBy(F.desc("last_at"), "table_id")
            .head(MOST_TABLES + 1)
        )
        if not tables:
            return History(days)
        newest = tables[0].last_at
        start = newest - days * DAY
        # The upper bound leaves out a run that lands between these queries.
        results = results.where(F.col("at") <= newest).join(
            bindings.withColumn("active", F.col("due") >= newest), BINDING
        )
        scored = [table.table_id for table in tables[:MOST_SCORED_TABLES]]
        scores = _scores(results.where(F.col("at") > start), newest, scored)
        return History(days, tables, scores.collect(), _rules(results, start).head(MOST_RULES + 1))
    finally:
        bindings.unpersist()


def _bindings(results: DataFrame) -> DataFrame:
    """When each binding last ran, and when it counts as stopped: after two gaps and a day.

    The gap is the median between the days on which it ran lately. The extra day spares weekends.
    """
    newest_first = Window.partitionBy(*BINDING).orderBy(F.desc("day"))
    usual_gap = F.coalesce(F.median("gap"), F.lit(1))
    return (
        results.groupBy(*BINDING, F.floor(F.col("at") / DAY).alias("day"))
        .agg(F.max("at").alias("at"))
        .withColumn("age", F.row_number().over(newest_first))
        .where(F.col("age") <= TREND_RUNS)
        .withColumn("gap", F.lag("day").over(newest_first) - F.col("day"))
        .groupBy(*BINDING)
        .agg(
            F.max("at").alias("last_at"),
            (F.min("day") * DAY).alias("recent_from"),
            (F.max("at") + ((2 * usual_gap + 1) * DAY).cast("long")).alias("due"),
        )
    )


def _scores(results: DataFrame, newest: int, scored: Sequence[str]) -> DataFrame:
    """Rules passed at the end of each period, by table and dimension.

    A binding's run stands until its next, so jobs on different schedules add up to one score.
    Tables that are not `scored` are summed under NULL.
    """
    span = newest - results.agg(F.min("at")).collect()[0][0]
    length = _period_length(span)
    period = F.floor(F.col("at") / length)
    next_period = F.lead(period).over(Window.partitionBy(*BINDING).orderBy("at"))
    until = F.coalesce(next_period - 1, F.when(F.col("active"), newest // length), period)
    standing = (
        _runs(results)
        .select("*", period.alias("first"), until.alias("last"))
        .where(F.col("first") <= F.col("last"))
        .withColumn("period", F.explode(F.sequence("first", "last")))
        .select(
            F.when(F.col("table_id").isin(list(scored)), F.col("table_id")).alias("table_id"),
            "period",
            F.when(F.col("period") == F.col("first"), F.col("at")).alias("ran_at"),
            F.inline("tallies"),
        )
    )
    return (
        standing.groupBy("table_id", "dimension", "period")
        .agg(F.max("ran_at").alias("ran_at"), *(F.sum(n).alias(n) for n in ("passed", "total")))
        .groupBy("table_id", "dimension")
        .agg(F.collect_list(F.struct("period", "ran_at", "passed", "total")).alias("points"))
    )


def _period_length(span: int) -> int:
    """The shortest round period that cuts the span into few enough points."""
    least = span // MOST_POINTS + 1
    round_lengths = (SECOND, 10 * SECOND, 60 * SECOND, 600 * SECOND, HOUR, 6 * HOUR)
    return next((length for length in round_lengths if length >= least), -(-least // DAY) * DAY)


def _runs(results: DataFrame) -> DataFrame:
    """A row for each run of a binding, with its tallies by dimension. Analyzers count as 0."""
    run = [*BINDING, "active", "invocation_id"]
    return (
        results.groupBy(*run, "dimension")
        .agg(
            F.max("at").alias("at"),
            F.count_if(F.col("outcome") == "PASS").alias("passed"),
            F.count("outcome").alias("total"),
        )
        .groupBy(*run)
        .agg(
            F.max("at").alias("at"),
            F.collect_list(F.struct("dimension", "passed", "total")).alias("tallies"),
        )
    )


def _rules(results: DataFrame, start: int) -> DataFrame:
    """Each rule's latest results; the current and failing rules first."""
    # When an edit renumbers a ruleset, a rule must not inherit the past of another.
    text_if_numbered = F.when(F.col("rule_id").rlike(NUMBERED_RULE), F.col("description"))
    newest_first = Window.partitionBy(*RULE, "text").orderBy(F.desc("at"))
    status = F.when(~F.col("evaluated"), "ERROR").otherwise(F.coalesce("outcome", F.lit("METRIC")))
    texts = [F.substring(name, 1, LONGEST_TEXT).alias(name) for name in ("description", "message")]
    unit, value = _trend_measure()
    latest_run = F.max_by("latest.invocation_id", "at").over(Window.partitionBy(*BINDING))
    return (
        results.where((F.col("last_at") > start) & (F.col("at") >= F.col("recent_from")))
        .withColumn("text", text_if_numbered)
        .withColumn("age", F.row_number().over(newest_first))
        .where(F.col("age") <= TREND_RUNS)
        .groupBy(*RULE, "text", "active")
        .agg(
            F.max("at").alias("at"),
            F.max_by(F.struct(*RESULT_COLUMNS, *texts), "at").alias("latest"),
            F.max_by(unit, F.when(value.isNotNull(), F.col("at"))).alias("unit"),
            F.sort_array(
                F.collect_list(F.struct("at", status.alias("status"), value.alias("value")))
            ).alias("trend"),
        )
        .withColumn("current", F.col("active") & (F.col("latest.invocation_id") == latest_run))
        .where(F.col("at") > start)
        .orderBy(F.desc("current"), F.col("latest.outcome").eqNullSafe("PASS"), F.desc("at"), *RULE)
    )


def _trend_measure() -> tuple[Column, Column]:
    """The name and the value of the one number that a rule's chart shows."""
    share = 100 * F.try_divide("failed_count", F.col("success_count") + F.col("failed_count"))
    returned = F.col("complex_rule_validation_errors_count")
    metric = F.array_min(F.map_entries("metrics"))
    unit = F.when(share.isNotNull(), "% of rows failed").when(returned.isNotNull(), "rows returned")
    return unit.otherwise(metric["key"]), F.coalesce(share, returned, metric["value"])
