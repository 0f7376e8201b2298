"""Which rows of which table, as SQL."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Protocol, TypeVar, cast

from clouddq_spark.checks.tables import Entity, Rows, Sql
from clouddq_spark.sql.quoting import ident
from clouddq_spark.sql.tables import Column, Table
from clouddq_spark.sql.templates import render
from clouddq_spark.sql.user_sql import Fitted, Relation, Setting, fit

T = TypeVar("T")


class Tables(Protocol):
    """The open tables of a run. Each method raises RuleError for what it cannot open."""

    def of(self, entity: Entity) -> Table: ...

    def entity_named(self, name: tuple[str, ...]) -> Entity: ...

    def columns_of(self, query: str) -> tuple[Column, ...]: ...


@dataclass(frozen=True)
class Scope:
    """The rows of a table for which all the conditions are true."""

    table: Table
    conditions: tuple[str, ...] = ()

    @property
    def condition(self) -> str | None:
        return " AND ".join(self.conditions) or None

    @cached_property
    def is_plain(self) -> bool:
        return all(Fitted(condition).is_plain for condition in self.conditions)

    def where(self, *conditions: str) -> "Scope":
        return replace(self, conditions=(*self.conditions, *conditions))

    def select(self, *select: str, joins: Sequence["Join"] = (), placed: bool = False) -> str:
        table = self.table.placed if placed else self.table.name
        return render(
            "rows/select", select=select, table=table, joins=joins, condition=self.condition
        )

    def grouped(
        self, key: Sequence[str], values: dict[str, str], *, only_repeated: bool = False
    ) -> str:
        return render(
            "rows/grouped",
            key=key,
            key_name=self.table.own("key"),
            values=values,
            table=self.table.name,
            condition=self.condition,
            only_repeated=only_repeated,
        )

    @property
    def relation(self) -> str:
        """The rows with the table's own columns, for a FROM clause."""
        if self.table.malformed:
            return f"({self.select(*(column.sql for column in self.table.columns))})"
        return f"({self.select('*')})" if self.conditions else self.table.name


@dataclass(frozen=True)
class Join:
    """A query with one row for each key, joined to the checked rows."""

    query: str
    alias: str
    on: tuple[str, ...]


class Scopes:
    def __init__(self, tables: Tables, now: datetime) -> None:
        self.tables, self.now = tables, now
        self._known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work_out: Callable[[], T]) -> T:
        if (known := self._known.get(key)) is None:
            known = self._known[key] = work_out()
        return cast(T, known)

    def of(self, rows: Rows, new: Scope | None = None, *, malformed_too: bool = False) -> Scope:
        """The scope of `rows`, within the `new` rows of an incremental run."""
        key = (rows, new, malformed_too)
        return self.once(key, lambda: self._work_out(*key))

    def fit(self, sql: Sql, scope: Scope, *, query: bool = False) -> Fitted:
        setting = Setting(scope.table, lambda: scope.relation, self._other, self.now)
        return fit(sql, setting, query=query)

    def table_of(self, query: str) -> Table:
        """What a query returns. Of columns that share a name, as after a join, the first has it."""
        columns = self.tables.columns_of(query)
        first = {column.name.lower(): column for column in reversed(columns)}
        if len(first) == len(columns):
            return Table(f"({query})", columns)
        columns = tuple(
            column
            if first[column.name.lower()] is column
            else Column((f"{column.name}:{number}",), column.type)
            for number, column in enumerate(columns, 1)
        )
        names = ", ".join(ident(column.name) for column in columns)
        return Table(f"(SELECT * FROM ({query}) AS data({names}))", columns)

    def _work_out(self, rows: Rows, new: Scope | None, malformed_too: bool) -> Scope:
        entity = rows.entity
        whole = Scope(self.tables.of(entity))
        scope = new or whole
        if scope.table.malformed and not malformed_too:
            well_formed = render("tests/is_well_formed", table=scope.table)
            whole, scope = whole.where(well_formed), scope.where(well_formed)
        if entity.sample_percent:
            scope = scope.where(
                render("rows/sample", table=scope.table, percent=entity.sample_percent)
            )
        filters = [entity.where, *rows.filters]
        conditions = [self.fit(sql, whole).text for sql in filters if sql]
        if scope.table.malformed and malformed_too:
            conditions = [
                render("rows/or_malformed", table=scope.table, condition=c) for c in conditions
            ]
        return scope.where(*conditions)

    def _other(self, name: tuple[str, ...]) -> Relation:
        scope = self.of(Rows(self.tables.entity_named(name)))
        return Relation(scope.table, scope.relation)
