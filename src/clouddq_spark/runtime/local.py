"""A quiet local Spark with Delta, bound to loopback."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from clouddq_spark.errors import RunError
from clouddq_spark.runtime.jars import delta_jars

DELTA_SETTINGS = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}


def start_local_spark(settings: Mapping[str, str], *, verbose: bool = False) -> SparkSession:
    if not shutil.which(Path(os.environ.get("JAVA_HOME", ""), "bin", "java")) and not shutil.which(
        "java"
    ):
        raise RunError("Spark needs Java 17 or later.")
    conf = SparkConf(loadDefaults=False).setAll(list({**_defaults(), **settings}.items()))
    environment = {
        **os.environ,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_DIST_CLASSPATH": os.pathsep.join(map(str, delta_jars())),
    }
    os.environ.update(environment)
    output = sys.__stderr__ if verbose else subprocess.DEVNULL
    gateway = launch_gateway(conf, {"stdout": output, "stderr": output})
    SparkContext(conf=conf, gateway=gateway)
    return SparkSession.builder.getOrCreate()


def _defaults() -> dict[str, str]:
    cores = os.cpu_count() or 2
    return {
        **DELTA_SETTINGS,
        "spark.master": "local[*]",
        "spark.app.name": "clouddq",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.ansi.enabled": "true",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": str(4 * cores),
        "spark.databricks.delta.snapshotPartitions": "1",
    }
