"""A contestant's process: one Spark session, which does a job for each line of its input.

python -m benchmarks.worker SETTINGS REPLY_DESCRIPTOR
"""

import json
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path

from pyspark.sql import SparkSession

from benchmarks.job import Job


def perform(spark: SparkSession, task: str, folder: str, scratch: str, **rest: str) -> float:
    module, function = task.split(".")
    job = Job(Path(folder), Path(scratch), **rest)
    getattr(import_module(f"benchmarks.contestants.{module}"), function)(spark, job)
    return job.seconds


def forget(spark: SparkSession) -> None:
    """Leave the next run nothing but compiled code."""
    spark.catalog.clearCache()
    for view in spark.sql("SHOW VIEWS").where("isTemporary").collect():
        spark.catalog.dropTempView(view.viewName)
    spark._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()
    # This also frees shuffle files and broadcasts, and hands memory back to the other workers.
    spark._jvm.System.gc()


def main(settings: dict[str, str], descriptor: int) -> None:
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    with os.fdopen(descriptor, "w", buffering=1) as replies:
        print(json.dumps({}), file=replies)
        for line in sys.stdin:
            try:
                reply: dict[str, object] = {"seconds": perform(spark, **json.loads(line))}
            except Exception as error:
                traceback.print_exc()
                reply = {"error": f"{type(error).__name__}: {error}"[:600]}
            forget(spark)
            print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), int(sys.argv[2]))
