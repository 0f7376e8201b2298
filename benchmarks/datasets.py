"""The tables on disk. Each folder holds `data`, our specs for it, and `expected.json`."""

import json
import logging
import shutil
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
from pyarrow import csv, parquet

from benchmarks import CACHE, synthetic
from benchmarks.environments import run_tool
from benchmarks.rules import Counts
from benchmarks.specs import write_specs

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    name: str
    rule_set: str = "orders"
    rows: int = 10_000_000
    files: int = 8
    keys: synthetic.Keys = "sequential"
    format: str = "parquet"
    later: bool = False
    """Not the table, but the 1% of rows that follow it."""

    def prepare(self, scale: float) -> Path:
        folder = CACHE / "data" / (self.name if scale == 1 else f"{self.name}@{scale:g}")
        if not (folder / "expected.json").exists():
            log.info("Generating %s", folder)
            shutil.rmtree(folder, ignore_errors=True)
            self.write(folder, round(self.rows * scale))
            run_tool("expected", folder, self.rule_set)
        write_specs(folder, self.rule_set)
        return folder

    def write(self, folder: Path, total: int) -> None:
        first, count = (total, total // 100) if self.later else (0, total)
        edges = [first + count * number // self.files for number in range(self.files + 1)]
        for start, stop in pairwise(edges):
            rows = range(start, stop)
            wide = self.rule_set == "wide"
            table = synthetic.wide(rows) if wide else synthetic.orders(rows, total, self.keys)
            self._write_part(table, folder / "data", start)
        if self.rule_set == "orders":
            self._write_part(synthetic.customers(total, self.keys), folder / "customers", 0)

    def _write_part(self, table: pa.Table, folder: Path, first_row: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        file = folder / f"part-{first_row:09}"
        if self.format == "csv":
            options = csv.WriteOptions(quoting_style="none", quoting_header="none")
            csv.write_csv(table, file.with_suffix(".csv"), options)
        else:
            parquet.write_table(table, file.with_suffix(".parquet"), row_group_size=len(table))


def expected(folder: Path) -> dict[str, Counts]:
    stored = json.loads((folder / "expected.json").read_text())
    return {rule_id: Counts(**counts) for rule_id, counts in stored.items()}


ORDERS = Dataset("orders")
WIDE = Dataset("wide", "wide", rows=1_000_000)
