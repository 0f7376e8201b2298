"""What the engine can find out about a table. Equal measurements are taken once.

`Measurement[T]` yields a `T`.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Literal, TypeVar

from clouddq_spark.checks.row_tests import RowRule
from clouddq_spark.checks.tables import Entity, Rows, Sql

T = TypeVar("T")


@dataclass(frozen=True)
class Measurement(Generic[T]):
    pass


@dataclass(frozen=True)
class RowCount(Measurement[int]):
    rows: Rows


@dataclass(frozen=True)
class Tally:
    success: int
    failed: int
    null: int
    unreadable: int = 0
    """Failed rows with a cell that is not the number or date that the rule needs."""

    @property
    def rows(self) -> int:
        return self.success + self.failed + self.null


@dataclass(frozen=True)
class RowTally(Measurement[Tally]):
    """How the rows fare under a rule."""

    rule: RowRule


Function = Literal[
    "min", "max", "sum", "mean", "stddev", "variance", "correlation", "min_length", "max_length"
]


@dataclass(frozen=True)
class Statistic(Measurement[float | None]):
    """A statistic of numbers, or of lengths, with NULLs left out. None when there is no value.

    The spread is the population's. The correlation of a constant column is NaN. It is an error
    to ask for numbers from a column, or from a file's cells, that holds anything else.
    """

    rows: Rows
    function: Function
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Newest(Measurement[datetime | None]):
    """The latest instant in a column of dates, timestamps or their text."""

    rows: Rows
    column: str


@dataclass(frozen=True)
class KeySpread:
    """How often keys occur. Rows in which the whole key is NULL count only in `null_rows`."""

    rows: int
    null_rows: int
    distinct: int
    occurring_once: int
    entropy: float


@dataclass(frozen=True)
class Keys(Measurement[KeySpread]):
    rows: Rows
    key: tuple[str, ...]


@dataclass(frozen=True)
class RowsReturned(Measurement[int]):
    """How many rows the user's query returns."""

    rows: Rows
    query: Sql


@dataclass(frozen=True)
class ValueReturned(Measurement[float | None]):
    """The one number or Boolean (as 1 or 0) that the user's query must return."""

    rows: Rows
    query: Sql


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    """As Spark prints it, such as `bigint` or `decimal(10,2)`."""
    is_cell: bool = False
    """Text from a file with no types, which rules may read as a number or a date."""


@dataclass(frozen=True)
class Schema(Measurement[tuple[Field, ...]]):
    entity: Entity


@dataclass(frozen=True)
class ColumnOf(Measurement[Field]):
    """The column, or the field of a struct, that a name stands for."""

    entity: Entity
    column: str


@dataclass(frozen=True)
class DataFile:
    uri: str
    size: int
    modified: datetime
    checksum: str | None


@dataclass(frozen=True)
class Files(Measurement[tuple[DataFile, ...]]):
    """The files at `path`, or with no path those behind the entity."""

    entity: Entity
    path: str | None = None
    checksum: Literal["md5", "sha1", "sha256"] | None = None


@dataclass(frozen=True)
class History(Measurement[tuple[float, ...]]):
    """What the last `runs` earlier runs of this binding on this table put in `Verdict.series`.

    Newest first. Empty when there is no summary table.
    """

    series: str
    runs: int
