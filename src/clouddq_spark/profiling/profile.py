"""What is known of a table's columns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from clouddq_spark.errors import MissingColumnError
from clouddq_spark.sql.tables import Kind

Value = bool | int | float | Decimal | date | str


class Frequent(NamedTuple):
    value: Value
    rows: int


@dataclass(frozen=True, kw_only=True)
class ColumnProfile:
    """A figure that does not apply to the column is None."""

    name: str
    path: tuple[str, ...] = field(repr=False)
    type: str
    """Spark's type, or for a text file's cells the type that they are written as."""
    kind: Kind = field(repr=False)
    inferred: bool = False
    rows: int
    nulls: int
    invalid: int = 0
    """NaNs, and cells that are not of the inferred type. The range and the mean leave them out."""
    distinct: int | None = None
    occurring_once: int | None = None
    min: Value | None = None
    max: Value | None = None
    mean: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    most_frequent: tuple[Frequent, ...] = ()

    @property
    def filled(self) -> int:
        return self.rows - self.nulls


@dataclass(frozen=True, repr=False)
class Profile:
    """The columns in the table's order, each struct followed by its fields."""

    location: str
    rows: int
    malformed: int
    """Records of a text file that could not be read. They count in no other figure."""
    columns: tuple[ColumnProfile, ...]

    def __iter__(self) -> Iterator[ColumnProfile]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, column: int | str) -> ColumnProfile:
        if isinstance(column, int):
            return self.columns[column]
        by_name = {one.name: one for one in self.columns}
        if column not in by_name:
            raise KeyError(str(MissingColumnError(column, by_name)))
        return by_name[column]

    def __repr__(self) -> str:
        from clouddq_spark.profiling import display

        return display.as_text(self)

    def _repr_html_(self) -> str:
        from clouddq_spark.profiling import display

        return display.as_html(self)

    def to_json(self) -> str:
        from clouddq_spark.profiling import display

        return display.as_json(self)
