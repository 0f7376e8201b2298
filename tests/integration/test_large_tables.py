"""Rows never gather in the driver."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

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
