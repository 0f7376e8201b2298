"""The Spark session: the one we are given, or else a local one with Delta."""

import os
from collections.abc import Mapping

from pyspark.sql import SparkSession

from clouddq_spark.errors import RunError
from clouddq_spark.runtime.jars import delta_coordinate
from clouddq_spark.runtime.local import DELTA_SETTINGS, start_local_spark

DELTA_FOR_SPARK = {"3": "3.3.3", "4": "4.4.1"}


def get_spark(settings: Mapping[str, str] | None = None, *, verbose: bool = False) -> SparkSession:
    """The session of the notebook, of spark-submit or of `SPARK_REMOTE`, or a new local one."""
    builder = SparkSession.builder.config(map=dict(settings or {}))
    given = "PYSPARK_GATEWAY_PORT" in os.environ or "SPARK_REMOTE" in os.environ
    if given or _running():
        return builder.getOrCreate()
    return start_local_spark(settings or {}, verbose=verbose)


def _running() -> bool:
    return bool(SparkSession.getActiveSession() or SparkSession._instantiatedSession)


def is_connect(spark: SparkSession) -> bool:
    return ".connect." in type(spark).__module__


def is_local(spark: SparkSession) -> bool:
    """Whether the driver and the executors are this machine, and see its disk."""
    return not is_connect(spark) and spark.sparkContext.master.startswith("local")


def require_delta(spark: SparkSession) -> None:
    """Refuse a session without Delta, with the options that add it."""
    extensions = spark.conf.get("spark.sql.extensions", None) or ""
    on_databricks = "DATABRICKS_RUNTIME_VERSION" in os.environ
    if "DeltaSparkSessionExtension" in extensions or on_databricks or is_connect(spark):
        return
    package = delta_coordinate(spark.version, DELTA_FOR_SPARK.get(spark.version[0], "<version>"))
    options = [f"--packages {package}", *(f"--conf {k}={v}" for k, v in DELTA_SETTINGS.items())]
    raise RunError("This Spark session has no Delta Lake. Start it with:\n  " + " ".join(options))
