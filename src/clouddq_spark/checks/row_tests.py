"""Tests of a single row. Each has one template, under `sql_templates/tests/`.

A test is true, false, or unknown (a NULL, or text where a number is needed). Only true passes,
and `Not` of unknown stays unknown. Columns are named as the user wrote them.
"""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import ClassVar, Literal

from clouddq_spark.checks.tables import Entity, Rows, Sql

Value = str | Decimal | date | datetime
"""Text is read as the column's type. The others make a text column be read as their own type.

A `datetime` is an instant and carries its zone. Against a date, it is cut to its day in UTC.
"""

Nulls = Literal["apart", "fail", "pass", "test"]
"""What becomes of a row with no value: counted as null, failed, passed, or tested as any other."""


@dataclass(frozen=True)
class RowTest:
    template: ClassVar[str]


@dataclass(frozen=True)
class RowRule:
    """The one definition of "this row fails". Rows outside `rows` never do.

    A row has no value when it is NULL in all of `columns`, and there is at least one.
    """

    rows: Rows
    test: RowTest
    columns: tuple[str, ...] = ()
    nulls: Nulls = "test"


@dataclass(frozen=True)
class NotNull(RowTest):
    template = "not_null"
    column: str


@dataclass(frozen=True)
class NotBlank(RowTest):
    """The text holds something other than Unicode white space."""

    template = "not_blank"
    column: str


@dataclass(frozen=True)
class Matches(RowTest):
    """A Java regular expression is found in the value's text. Anchors are up to the pattern."""

    template = "matches"
    column: str
    pattern: str


@dataclass(frozen=True)
class InSet(RowTest):
    template = "in_set"
    column: str
    values: tuple[Value, ...]
    ignore_case: bool = False


@dataclass(frozen=True)
class InRange(RowTest):
    """Unknown for NaN."""

    template = "in_range"
    column: str
    min: Value | None = None
    max: Value | None = None
    min_inclusive: bool = True
    max_inclusive: bool = True
    exact_time: bool = False
    """Compare dates and text with an instant as instants too, and not by the day."""


@dataclass(frozen=True)
class HasLength(RowTest):
    """The value's text has from `min` to `max` characters."""

    template = "has_length"
    column: str
    min: int | None = None
    max: int | None = None


@dataclass(frozen=True)
class IsType(RowTest):
    """The value, less the blanks around it, is written as one of this type."""

    template = "is_type"
    column: str
    type: Literal["INTEGER", "NUMERIC", "BOOLEAN", "ALPHA", "DATE", "TIMESTAMP"]


@dataclass(frozen=True)
class CastsTo(RowTest):
    """Spark's lenient (non-ANSI) cast gives a value. Never unknown."""

    template = "casts_to"
    column: str
    type: str
    """BOOLEAN, DATE, TIMESTAMP, INT, BIGINT, FLOAT, DOUBLE or DECIMAL(p,s)."""


@dataclass(frozen=True)
class HasDateFormat(RowTest):
    """The text is a real date or time in a format that `sql.date_formats` accepts."""

    template = "has_date_format"
    column: str
    format: str


@dataclass(frozen=True)
class Holds(RowTest):
    """The user's expression, which may use subqueries and windows."""

    template = "holds"
    condition: Sql


@dataclass(frozen=True)
class Implies(RowTest):
    template = "implies"
    premise: Sql
    conclusion: Sql


@dataclass(frozen=True)
class HoldsInGroup(RowTest):
    """The user's expression, in which aggregates run over the row's group, or over all rows."""

    template = "holds"
    condition: Sql
    group_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class IsUnique(RowTest):
    """No other row has this key. NULL equals NULL."""

    template = "is_unique"
    key: tuple[str, ...]


@dataclass(frozen=True)
class IsFirst(RowTest):
    """No part of the key is NULL, and no earlier row has it."""

    template = "is_first"
    key: tuple[str, ...]
    order_by: tuple[tuple[str, Literal["asc", "desc"]], ...] = ()


@dataclass(frozen=True)
class InTable(RowTest):
    """Some row of `other` has this key. A key with a NULL in it matches nothing."""

    template = "found"
    key: tuple[str, ...]
    other: Entity
    other_key: tuple[str, ...]
    also_equal: tuple[tuple[str, str], ...] | None = ()
    """More pairs of our column and theirs, where NULL equals NULL. None: all ours, by name."""


@dataclass(frozen=True)
class InQuery(RowTest):
    """The query returns a row equal to this one in the columns it returns. NULL equals NULL."""

    template = "found"
    query: Sql
    columns: tuple[str, ...] | None = None
    """Compare only these."""


@dataclass(frozen=True)
class Not(RowTest):
    template = "not"
    test: RowTest


@dataclass(frozen=True)
class AllOf(RowTest):
    """A part that is a whole rule is true for every row that it does not fail."""

    template = "all_of"
    parts: tuple[RowTest | RowRule, ...]


@dataclass(frozen=True)
class AnyOf(RowTest):
    template = "any_of"
    parts: tuple[RowTest | RowRule, ...]


@dataclass(frozen=True)
class IsWellFormed(RowTest):
    """The record of a text file could be read. No other test sees one that could not."""

    template = "is_well_formed"
