"""One Spark session for the whole run, and the outside test cases."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
OVER_CONNECT = "SPARK_REMOTE" in os.environ
# Tests run many tiny queries, which the optimising compiler only slows down.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if OVER_CONNECT and item.get_closest_marker("classic"):
        pytest.skip("needs a SparkContext")


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from clouddq_spark.runtime.session import get_spark

    if OVER_CONNECT:
        return get_spark()
    return get_spark(
        {
            "spark.master": "local[2]",
            "spark.driver.memory": "4g",
            "spark.sql.ui.retainedExecutions": "10",
            "spark.driver.extraJavaOptions": QUICK_JAVA,
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
    )


@pytest.fixture(scope="session")
def spark_settings(spark):
    """`with spark_settings({...}):` changes the session's settings for a while."""

    @contextmanager
    def changed(values):
        before = {key: spark.conf.get(key) for key in values}
        try:
            for key, value in values.items():
                spark.conf.set(key, value)
            yield
        finally:
            for key, value in before.items():
                spark.conf.set(key, value)

    return changed


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the outside test cases are not in ../shared")
    return SHARED
