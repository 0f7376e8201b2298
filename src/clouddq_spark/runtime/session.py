"""The Spark session: the one we are given, or else a local one with Delta."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import pyspark
from py4j.protocol import Py4JError
from pyspark import inheritable_thread_target
from pyspark.sql import SparkSession

from clouddq_spark.errors import RunError
from clouddq_spark.runtime.files import File, is_remote, locate
from clouddq_spark.runtime.jars import delta_coordinate
from clouddq_spark.runtime.local import DELTA_SETTINGS, start_local_spark

Item = TypeVar("Item")
Done = TypeVar("Done")

DELTA_FOR_SPARK = {"3": "3.3.3", "4": "4.4.1"}


def get_spark(settings: Mapping[str, str] | None = None, **local: bool) -> SparkSession:
    """The session of the notebook, of spark-submit or of `SPARK_REMOTE`, or a new local one."""
    builder = SparkSession.builder.config(map=dict(settings or {}))
    given = "PYSPARK_GATEWAY_PORT" in os.environ or "SPARK_REMOTE" in os.environ
    if given or _running():
        return builder.getOrCreate()
    return start_local_spark(settings or {}, **local)


def _running() -> bool:
    return bool(SparkSession.getActiveSession() or SparkSession._instantiatedSession)


def is_connect(spark: SparkSession) -> bool:
    return ".connect." in type(spark).__module__


def is_local(spark: SparkSession) -> bool:
    """Whether the driver and the executors are this machine, and see its disk."""
    return not is_connect(spark) and bool(re.match(r"local\b", str(spark.sparkContext.master)))


def require_delta(spark: SparkSession) -> None:
    """Refuse a session without Delta, with the options that add it."""
    extensions = spark.conf.get("spark.sql.extensions", None) or ""
    on_databricks = "DATABRICKS_RUNTIME_VERSION" in os.environ
    if "DeltaSparkSessionExtension" in extensions or on_databricks or is_connect(spark):
        return
    package = delta_coordinate(spark.version, DELTA_FOR_SPARK.get(spark.version[0], "<version>"))
    options = [f"--packages {package}", *(f"--conf {k}={v}" for k, v in DELTA_SETTINGS.items())]
    raise RunError("This Spark session has no Delta Lake. Start it with:\n  " + " ".join(options))


def locate_data(location: str, spark: SparkSession) -> File:
    """Like `locate`, but on a cluster a bare path is on its default file system, as for Spark."""
    if location.startswith("/") and not os.path.exists(location) and not is_connect(spark):
        from clouddq_spark.runtime.hadoop import HadoopFile

        if not is_local(spark) and is_remote((file := HadoopFile(location, spark)).location):
            return file
    return locate(location, spark)


@contextmanager
def with_defaults(spark: SparkSession, settings: Mapping[str, str]) -> Iterator[None]:
    """Those of the settings that the user has not set, for a while."""
    ours = [key for key in settings if spark.conf.get(key, None) is None]
    try:
        for key in ours:
            spark.conf.set(key, settings[key])
        yield
    finally:
        # A Spark that has ended needs nothing restored, and saying so would hide why it ended.
        with suppress(ConnectionError, Py4JError):
            for key in ours:
                spark.conf.unset(key)


def in_parallel(
    spark: SparkSession, work: Callable[[Item], Done], items: Sequence[Item], threads: int
) -> list[Done]:
    """`map` on threads that keep the caller's job group and scheduler pool."""
    if len(items) < 2 or threads < 2:
        return [work(item) for item in items]
    # Only Spark 4 and Connect take the session, and then pass its tags on too.
    takes_session = is_connect(spark) or not pyspark.__version__.startswith("3.")
    inheriting: Any = (
        inheritable_thread_target(spark) if takes_session else inheritable_thread_target
    )
    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(inheriting(work), item) for item in items]
        # A fault waits for the rest, so that nothing is still writing while it is cleared up.
        wait(futures)
        return [future.result() for future in futures]
    finally:
        # On Ctrl-C, start nothing more and wait for nothing.
        pool.shutdown(wait=False, cancel_futures=True)
