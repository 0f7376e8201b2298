"""What a contestant is asked to do. It runs in every environment, so it needs only PySpark."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from benchmarks.rules import ORDERS_SCHEMA, RULE_SETS, Counts, Known, Rule


class WrongAnswerError(Exception):
    pass


@dataclass
class Job:
    folder: Path
    scratch: Path
    """Kept for the length of the workload."""
    rule_set: str
    format: str
    form: str = ""
    """Which of a task's ways to take, where it has several."""
    seconds: float = 0

    @property
    def rules(self) -> tuple[Rule, ...]:
        return RULE_SETS[self.rule_set]

    @contextmanager
    def timed(self, sign: int = 1) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds += sign * (time.perf_counter() - start)

    def read(self, spark: SparkSession, table: str = "data") -> DataFrame:
        reader = spark.read.format(self.format)
        if self.format == "csv":
            # With no schema, Spark would read the files once more to infer it.
            types = ORDERS_SCHEMA if table == "data" else {"customer_id": "LONG", "name": "STRING"}
            reader = reader.schema(", ".join(map(" ".join, types.items()))).option("header", True)
        return reader.load(str(self.folder / table))

    def count_orphans(self, spark: SparkSession, data: DataFrame) -> dict[str, int]:
        """A plain anti-join, for the tools with no foreign key rule. NULL keys count."""
        return {
            rule.id: data.join(self.read(spark, "customers"), rule.column, "left_anti").count()
            for rule in self.rules
            if isinstance(rule, Known)
        }

    def verify(
        self, found: Mapping[str, int | None], definition: Callable[[Rule, Counts], int]
    ) -> None:
        """`definition` says which of the true counts the tool reports for a rule."""
        truth = expected(self.folder)
        wrong = [
            f"{rule.id} is {found.get(rule.id)}, not {right}"
            for rule in self.rules
            if found.get(rule.id) != (right := definition(rule, truth[rule.id]))
        ]
        require(not wrong, f"{len(wrong)} wrong counts: {'; '.join(wrong[:8])}")


def expected(folder: Path) -> dict[str, Counts]:
    stored = json.loads((folder / "expected.json").read_text())
    return {rule_id: Counts(**counts) for rule_id, counts in stored.items()}


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise WrongAnswerError(otherwise)
