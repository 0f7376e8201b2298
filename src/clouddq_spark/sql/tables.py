"""What SQL needs to know of an open table: its name in queries, and its columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from clouddq_spark.errors import MissingColumnError, RuleError
from clouddq_spark.sql.date_formats import DatePattern
from clouddq_spark.sql.quoting import ident

Kind = Literal[
    "integer", "decimal", "float", "text", "boolean", "date", "timestamp", "wall_clock", "other"
]
NUMBERS: tuple[Kind, ...] = ("integer", "decimal", "float")
TIMES: tuple[Kind, ...] = ("date", "timestamp", "wall_clock")

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), "integer"),
    **dict.fromkeys(("float", "double"), "float"),
    **dict.fromkeys(("string", "varchar", "char", "void"), "text"),
    "decimal": "decimal",
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamp",
    "timestamp_ntz": "wall_clock",
}


@dataclass(frozen=True)
class Spelling:
    """How a text column writes its numbers and dates, beyond `1234.5` and ISO 8601."""

    decimal_comma: bool = False
    thousands: str | None = None
    dates: tuple[DatePattern, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Column:
    path: tuple[str, ...]
    type: str
    fields: tuple["Column", ...] = ()
    is_cell: bool = False
    spelling: Spelling = Spelling()

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def sql(self) -> str:
        """Every query calls the table whose rows it is looking at `data`."""
        return f"data.{ident(*self.path)}"

    @cached_property
    def kind(self) -> Kind:
        return _KINDS.get(self.type.replace("(", " ").split()[0], "other")

    @property
    def sortable(self) -> str:
        """Spark neither sorts nor hashes maps and variants."""
        unsortable = re.search("map<|variant", re.sub("`[^`]*`", "", self.type))
        return f"CAST({self.sql} AS STRING)" if unsortable else self.sql


@dataclass(frozen=True)
class Table:
    name: str
    """A word that stands for the table in our SQL until the query is sent or stored."""
    columns: tuple[Column, ...] = field(compare=False)
    malformed: str | None = None
    """In a text file, an extra column that holds the lines which could not be read."""
    placed: str | None = None
    """Where rows lie in files: like `name`, with an extra column `own("place")` that sorts them."""
    is_small: bool = False
    """Known to be so small that the simplest plan is the fastest."""

    def own(self, word: str) -> str:
        """A name for a column of ours that none of the table's can clash with."""
        return self._prefix + word

    @cached_property
    def _prefix(self) -> str:
        prefix = "_dq_"
        while any(column.name.lower().startswith(prefix) for column in self.columns):
            prefix += "x"
        return prefix

    @cached_property
    def has_cells(self) -> bool:
        return any(column.is_cell for column in self.columns)

    @cached_property
    def _by_lower_name(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in _with_fields(self.columns):
            found.setdefault(column.name.lower(), []).append(column)
        return found

    def find(self, name: str) -> Column | None:
        """By exact name, then ignoring case, then as a path into a struct."""
        matches = self._by_lower_name.get(name.lower(), [])
        return min(matches, key=lambda match: (len(match.path), match.name != name), default=None)

    def column(self, name: str) -> Column:
        if found := self.find(name):
            return found
        if not self.columns:
            raise RuleError(f"The table has no column {name}: it is empty, with no header.")
        raise MissingColumnError(name, [column.name for column in _with_fields(self.columns)])


def _with_fields(columns: Iterable[Column]) -> Iterable[Column]:
    for column in columns:
        yield column
        yield from _with_fields(column.fields)


def require_kind(column: Column, kinds: Iterable[Kind], wanted: str) -> None:
    if column.kind not in kinds:
        raise RuleError(
            f"Column {column.name} is of type {column.type}, but the rule needs {wanted}."
        )
