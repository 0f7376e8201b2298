"""The tables on disk. Each folder holds `data`, our specs for it, and `expected.json`."""

import logging
import shutil
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
from pyarrow import csv, parquet

from benchmarks import CACHE, synthetic
from benchmarks.environments import run_tool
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
    """A Delta table is written as Parquet, and converted by the first workload that needs it."""

    def folder(self, scale: float) -> Path:
        return CACHE / "data" / (self.name if scale == 1 else f"{self.name}@{scale:g}")

    def prepare(self, scale: float) -> Path:
        folder = self.folder(scale)
        if not (folder / "expected.json").exists():
            log.info("Generating %s", folder)
            shutil.rmtree(folder, ignore_errors=True)
            self.write(folder, round(self.rows * scale))
            for counted in [*folder.glob("later"), folder]:
                run_tool("expected", counted, "rows" if counted != folder else self.rule_set)
        write_specs(folder, self.rule_set)
        return folder

    def write(self, folder: Path, total: int) -> None:
        edges = [total * number // self.files for number in range(self.files + 1)]
        for start, stop in pairwise(edges):
            rows = range(start, stop)
            wide = self.rule_set == "wide"
            table = synthetic.wide(rows) if wide else synthetic.orders(rows, total, self.keys)
            self._write_part(table, folder / "data", start)
        if self.rule_set == "orders":
            self._write_part(synthetic.customers(total, self.keys), folder / "customers", 0)
        if self.format == "delta":
            later = synthetic.orders(range(total, total + total // 100), total)
            self._write_part(later, folder / "later" / "data", total)

    def _write_part(self, table: pa.Table, folder: Path, first_row: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        file = folder / f"part-{first_row:09}"
        if self.format == "csv":
            options = csv.WriteOptions(quoting_style="none", quoting_header="none")
            csv.write_csv(table, file.with_suffix(".csv"), options)
        else:
            parquet.write_table(table, file.with_suffix(".parquet"), row_group_size=len(table))


ORDERS = Dataset("orders")
WIDE = Dataset("wide", "wide", rows=1_000_000)
DELTA = Dataset("orders-delta", format="delta")
