"""A quiet local Spark with Delta, bound to loopback."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from clouddq_spark.errors import RunError
from clouddq_spark.runtime.class_archive import ClassArchive
from clouddq_spark.runtime.jars import delta_jars

DELTA_SETTINGS = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
NEEDS_JAVA = (
    "Spark needs Java 17 or later: install it with `sudo apt install default-jre-headless` or "
    "`brew install openjdk@17`, or set JAVA_HOME."
)
_JAVA_OPTIONS = "spark.driver.defaultJavaOptions"
_QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"


def start_local_spark(
    settings: Mapping[str, str],
    *,
    verbose: bool = False,
    archive_classes: bool = False,
    small_job: bool = False,
) -> SparkSession:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    if java is None:
        raise RunError(NEEDS_JAVA)
    jars = [*map(str, delta_jars()), *filter(None, [os.environ.get("SPARK_DIST_CLASSPATH")])]
    settings = {**_defaults(), **settings}
    if small_job:
        # Over in seconds, before Java's optimising compiler has earned back its own work.
        settings[_JAVA_OPTIONS] = f"{_QUICK_JAVA} {settings.get(_JAVA_OPTIONS, '')}"
    archive = ClassArchive(java, [pyspark.__file__, pyspark.__version__, *jars], archive_classes)
    with _environment(SPARK_LOCAL_IP="127.0.0.1", SPARK_DIST_CLASSPATH=os.pathsep.join(jars)):
        gateway = _launch(settings, archive.java_options(), verbose)
        if gateway is None and archive.is_recording:
            # Not every build of Java can record its classes.
            gateway = _launch(settings, "", verbose)
            if gateway is not None:
                archive.give_up()
    if gateway is None:
        raise RunError(f"Spark did not start; --debug shows why. {NEEDS_JAVA}")
    archive.save_at_exit(gateway.proc)
    # We need no Python workers, but the caller's own code on this session may.
    with _environment(PYSPARK_PYTHON=os.environ.get("PYSPARK_PYTHON", sys.executable)):
        SparkContext(conf=SparkConf(_jvm=gateway.jvm), gateway=gateway)
    return SparkSession.builder.getOrCreate()


def _launch(settings: Mapping[str, str], java_options: str, verbose: bool) -> Any:
    conf = SparkConf().setAll(list(settings.items()))
    conf.set(_JAVA_OPTIONS, f"{settings.get(_JAVA_OPTIONS, '')} {java_options}")
    # Spark's log can quote cells, and stdout is kept for results.
    output = 2 if verbose else subprocess.DEVNULL
    try:
        return launch_gateway(conf, {"stdout": output, "stderr": output})  # type: ignore[no-untyped-call]
    except RuntimeError:
        return None


def _defaults() -> dict[str, str]:
    """Ours, less whatever the user has set in Spark's usual places."""
    cores = os.cpu_count() or 2
    defaults = {
        **DELTA_SETTINGS,
        "spark.master": "local[*]",
        "spark.app.name": "clouddq",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": os.environ.get("SPARK_DRIVER_MEMORY", "4g"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        # Each broadcast look-up takes a page, and a few dozen of 64 MB would fill the heap.
        "spark.buffer.pageSize": "2m",
        "spark.sql.ansi.enabled": "true",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": str(4 * cores),
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    if Path("metastore_db").is_dir() or (_conf_folder() / "hive-site.xml").exists():
        defaults["spark.sql.catalogImplementation"] = "hive"
    file = _conf_folder() / "spark-defaults.conf"
    theirs = re.sub(r"(?m)^\s*#.*", "", file.read_text()) if file.exists() else ""
    theirs += f" {os.environ.get('PYSPARK_SUBMIT_ARGS', '')}"
    theirs = theirs.replace("--master", "spark.master").replace("--driver-", "spark.driver.")
    return {key: value for key, value in defaults.items() if key not in theirs}


def _conf_folder() -> Path:
    home = os.environ.get("SPARK_HOME") or Path(pyspark.__file__).parent
    return Path(os.environ.get("SPARK_CONF_DIR") or Path(home, "conf"))


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(values)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
