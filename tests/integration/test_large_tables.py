"""Many rows never gather in the driver, nor many files in the summary table."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import clouddq_spark as dq
from tests.integration.tables import summary

pytestmark = pytest.mark.integration

ROWS = 10_000_000
SPEC = """
entities:
  ORDERS: {path: orders.parquet, policy: isolate}
rule_bindings:
  ID: {entity_id: ORDERS, column_id: id, rule_ids: [PRIMARY_KEY]}
  AMOUNT: {entity_id: ORDERS, column_id: amount, rule_ids: [RANGE: {min: 0}]}
"""


def test_isolate_on_ten_million_rows_fits_a_2_gb_driver(clouddq, tmp_path):
    """Of every four rows, the second has a negative amount and the fourth repeats a key."""
    line = np.arange(ROWS)
    orders = {
        "line": line,
        "id": line - (line % 4 == 3),
        "amount": np.where(line % 4 == 1, -1, line),
        "note": pa.array(line * 1_000_003).cast(pa.string()),
    }
    pq.write_table(pa.table(orders), tmp_path / "orders.parquet")
    (tmp_path / "spec.yaml").write_text(SPEC)
    options = ("--conf=spark.driver.memory=2g", "--conf=spark.master=local[2]")
    clouddq("ALL", "spec.yaml", *options, java=None).exits_with(0)

    results = tmp_path / "dq_results"
    stored = summary(results / "dq_summary", "rule_id", "rows_validated", "failed_count")
    assert sorted(stored) == [("PRIMARY_KEY", ROWS, ROWS // 4), ("RANGE", ROWS, ROWS // 4)]
    for kind, lines in (("passed", line[::2]), ("rejected", line[1::2])):
        written = pq.read_table(results / "orders" / kind, columns=["line"])["line"]
        assert np.array_equal(np.sort(written), lines)


@pytest.mark.parametrize("target", ["{folder}/summary", "compacted_summary"], ids=["path", "name"])
def test_the_summary_is_compacted_now_and_then(spark, tmp_path, monkeypatch, target):
    monkeypatch.setattr("clouddq_spark.outputs.summary.COMPACT_EVERY", 3)
    target = target.format(folder=tmp_path)
    for _ in range(3):
        dq.on(spark.range(5)).not_null("id").run(spark=spark, summary_table=target)

    table = f"delta.`{target}`" if "/" in target else target
    history = spark.sql(f"DESCRIBE HISTORY {table}").collect()
    assert [commit.operation == "OPTIMIZE" for commit in history] == [True, False, False, False]
    assert (spark.table(table).count(), len(spark.table(table).inputFiles())) == (3, 1)
    assert spark.conf.get("spark.databricks.delta.optimize.minFileSize", None) is None
