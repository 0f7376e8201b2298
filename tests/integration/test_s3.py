"""Spec, data, summary, rows and report all on s3a://, served by moto."""

import pyspark
import pytest
from pyarrow import fs

from clouddq_spark.runtime.jars import fetch
from tests.integration.environments import MOTO, environment_with
from tests.integration.processes import free_port, is_listening
from tests.integration.tables import ORDERS_SPEC, add_orders, ids_in, summary

pytestmark = pytest.mark.integration

KEY, REGION = "dummy", "us-east-1"
# They must match the Hadoop that each Spark is built with.
S3A_JARS = {
    "3.5": ("org.apache.hadoop:hadoop-aws:3.3.4", "com.amazonaws:aws-java-sdk-bundle:1.12.262"),
    "4.2": (
        "org.apache.hadoop:hadoop-aws:3.5.0",
        "software.amazon.awssdk:bundle:2.35.4",
        "software.amazon.s3.analyticsaccelerator:analyticsaccelerator-s3:1.3.1",
    ),
}.get(pyspark.__version__[:3])
SPEC = (
    ORDERS_SPEC.replace("entities:", "entities:\n  SHOPS: {path: shops.csv}")
    + "  SHOP: {entity_id: SHOPS, column_id: name, rule_ids: [NOT_NULL]}\n"
)


@pytest.fixture
def endpoint(processes, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    port = free_port()
    env = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": KEY, "AWS_DEFAULT_REGION": REGION}
    moto = processes.start(
        environment_with(MOTO) / "moto_server", "--host=127.0.0.1", f"--port={port}", env=env
    )
    moto.wait_for(lambda: is_listening(port))
    return f"http://127.0.0.1:{port}"


@pytest.fixture
def s3(endpoint):
    login = {"access_key": KEY, "secret_key": KEY, "region": REGION}
    waits = {"request_timeout": 120, "connect_timeout": 120}
    s3 = fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True, **login, **waits)
    s3.create_dir("lake")
    return s3


def s3a_options(endpoint):
    settings = {
        "endpoint": endpoint,
        "endpoint.region": REGION,
        "path.style.access": "true",
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": KEY,
        "secret.key": KEY,
    }
    return [
        f"--conf=spark.jars={','.join(str(fetch(jar)) for jar in S3A_JARS)}",
        *(f"--conf=spark.hadoop.fs.s3a.{key}={value}" for key, value in settings.items()),
    ]


@pytest.mark.skipif(not S3A_JARS, reason="the S3A JARs of this Spark are not listed")
def test_a_first_and_an_incremental_run_on_s3(clouddq, s3, endpoint, tmp_path):
    def run_after_upload(folder):
        fs.copy_files(str(folder), "lake", destination_filesystem=s3)
        clouddq(
            *("ALL", "s3a://lake/spec.yaml", "--target_summary_table=s3a://lake/dq/summary"),
            *("--policy=isolate", "--output=s3a://lake/rows", "--report=s3a://lake/dq/report.md"),
            *s3a_options(endpoint),
        ).exits_with(0)

    monday, tuesday, lake = tmp_path / "monday", tmp_path / "tuesday", tmp_path / "lake"
    bad = add_orders(monday / "orders", range(100), bad=7)
    (monday / "spec.yaml").write_text(SPEC)
    (monday / "shops.csv").write_text("id,name\n1,North\n2,\n")
    run_after_upload(monday)
    bad += add_orders(tuesday / "orders", range(4200, 4250), bad=2)
    run_after_upload(tuesday)

    lake.mkdir()
    fs.copy_files("lake", str(lake), source_filesystem=s3)
    stored = summary(lake / "dq/summary", "location", "rows_validated", "failed_count")
    orders, shops = "s3a://lake/orders", ("s3a://lake/shops.csv", 2, 1)
    assert sorted(stored) == [(orders, 50, 2), (orders, 100, 7), shops, shops]
    assert ids_in(lake / "rows/orders/rejected") == bad
    assert ids_in(lake / "rows/orders/passed") == [*range(7, 100), *range(4202, 4250)]
    [passed] = lake.glob("rows/shops/passed/part-*")
    assert passed.read_text() == "id,name\n1,North\n"
    assert "2 of 50" in (lake / "dq/report.md").read_text()
