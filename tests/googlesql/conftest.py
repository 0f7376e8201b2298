import pytest

from tests.googlesql.harness import create_tables


@pytest.fixture(scope="package")
def schema(spark, tmp_path_factory):
    return create_tables(spark, tmp_path_factory.mktemp("tables"))
