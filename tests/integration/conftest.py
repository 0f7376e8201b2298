"""The ways to start the job."""

import sys

import pytest

from clouddq_spark.runtime.jars import delta_jars
from clouddq_spark.runtime.local import DELTA_SETTINGS
from tests.conftest import ROOT
from tests.integration.environments import SPARK_HOME, empty_environment
from tests.integration.processes import Processes

# Most runs are short, and the optimising compiler only slows those down.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"


@pytest.fixture
def processes(tmp_path_factory):
    with Processes(tmp_path_factory) as processes:
        yield processes


@pytest.fixture(scope="module")
def module_processes(tmp_path_factory):
    with Processes(tmp_path_factory) as processes:
        yield processes


@pytest.fixture
def clouddq(processes, tmp_path):
    """Starts the command in the test's folder, with a Spark of its own."""

    def start(*arguments, java=QUICK_JAVA, env=()):
        options = f"--conf=spark.driver.extraJavaOptions={java or '-server'}"
        command = (sys.executable, "-m", "clouddq_spark", *arguments, options)
        scratch = {"SPARK_LOCAL_DIRS": tmp_path / "scratch"}
        return processes.start(*command, cwd=tmp_path, env={**scratch, **dict(env)})

    return start


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """What `make dist` builds."""
    folder = tmp_path_factory.mktemp("dist")
    with Processes(tmp_path_factory) as processes:
        processes.start(sys.executable, ROOT / "scripts/build_dist.py", folder).exits_with(0)
    return folder


@pytest.fixture(scope="session")
def submit_environment(tmp_path_factory):
    """Drivers get a Python with nothing installed, and executors get none."""
    return {
        "SPARK_HOME": SPARK_HOME,
        "PYSPARK_DRIVER_PYTHON": empty_environment(tmp_path_factory.mktemp("bare")) / "python",
        "PYSPARK_PYTHON": "/no/such/python",
    }


@pytest.fixture(scope="session")
def cluster_settings():
    """What a cluster's spark-defaults.conf would hold."""
    return {
        **DELTA_SETTINGS,
        "spark.jars": ",".join(map(str, delta_jars())),
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": QUICK_JAVA,
        "spark.executor.extraJavaOptions": QUICK_JAVA,
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.databricks.delta.snapshotPartitions": "1",
    }
