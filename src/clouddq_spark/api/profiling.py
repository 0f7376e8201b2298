"""`dq.profile` and `dq.recommend`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone

from pyspark.sql import SparkSession

from clouddq_spark.api.options import Data
from clouddq_spark.checks.tables import Entity, Sql
from clouddq_spark.engine.faults import as_rule_error, quiet_pyspark
from clouddq_spark.engine.run import Run, Settings
from clouddq_spark.errors import Location, RuleError, RunError
from clouddq_spark.frontends.spec import read_only
from clouddq_spark.profiling import recommendation
from clouddq_spark.profiling.profile import Profile
from clouddq_spark.profiling.recommendation import Recommendation
from clouddq_spark.profiling.subject import Subject
from clouddq_spark.runtime.session import get_spark

Progress = Callable[[int, int], None]


def _silent(done: int, total: int) -> None:
    pass


def profile(
    data: Data,
    spark: SparkSession | None = None,
    *,
    where: str | None = None,
    on_progress: Progress = _silent,
) -> Profile:
    """Exact figures for each column of a DataFrame or a location."""
    with _opened(data, spark, where, on_progress) as subject:
        return subject.profile()


def recommend(
    data: Data,
    spark: SparkSession | None = None,
    *,
    where: str | None = None,
    on_progress: Progress = _silent,
) -> Recommendation:
    """Rules that the data passes. `str()` of them is DQDL, and `to_yaml()` is a spec."""
    with _opened(data, spark, where, on_progress) as subject:
        return recommendation.recommend(subject, supplied=not isinstance(data, str | os.PathLike))


@contextmanager
def _opened(
    data: Data, spark: SparkSession | None, where: str | None, on_progress: Progress
) -> Iterator[Subject]:
    condition = read_only(Sql(where, at=Location("where"))) if where else None
    entity = Entity(id="primary", where=condition)
    spark = spark or getattr(data, "sparkSession", None) or get_spark()
    settings = Settings(
        invocation_id="profile", now=datetime.now(timezone.utc), on_progress=on_progress
    )
    run = Run(spark, settings, [entity], {entity.id: data})
    try:
        with quiet_pyspark(), as_rule_error(), run.planner.holding():
            subject = Subject(run, entity)
            with run.planner.tuned():
                yield subject
            subject.source.require_unchanged()
    except RuleError as error:
        raise RunError(str(error)) from None
