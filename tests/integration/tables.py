"""Makes data and reads results without Spark, so that Spark's answers have an independent check."""

import json
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

ORDERS_SPEC = """
entities:
  ORDERS: {path: orders}
rule_bindings:
  AMOUNT:
    entity_id: ORDERS
    column_id: amount
    incremental: true
    rule_ids: [RANGE: {min: 0}]
"""


def add_orders(folder, ids, *, bad):
    """One more file, whose first `bad` amounts are negative. Returns the ids of those."""
    folder.mkdir(parents=True, exist_ok=True)
    amounts = np.where(np.arange(len(ids)) < bad, -1, 1)
    table = pa.table({"id": np.arange(ids.start, ids.stop), "amount": amounts})
    pq.write_table(table, folder / f"from-{ids.start}.parquet")
    return list(ids[:bad])


def ids_in(folder):
    return sorted(pq.read_table(folder, columns=["id"])["id"].to_pylist())


def commits(delta_table):
    return sorted(delta_table.glob("_delta_log/" + "[0-9]" * 20 + ".json"))


def delta_rows(table):
    """The rows in the files that the log has added and not removed, oldest run first."""
    live = set()
    for commit in commits(table):
        actions = [json.loads(line) for line in commit.read_text().splitlines()]
        live -= {action["remove"]["path"] for action in actions if "remove" in action}
        live |= {action["add"]["path"] for action in actions if "add" in action}
    rows = [row for path in live for row in pq.read_table(table / unquote(path)).to_pylist()]
    return sorted(rows, key=lambda row: row["execution_ts"])


def summary(table, *columns):
    return [tuple(row[column] for column in columns) for row in delta_rows(table)]
