"""How each kind of measurement is taken."""

import hashlib
import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from clouddq_spark.checks import measurements as kinds
from clouddq_spark.checks import row_tests as tests
from clouddq_spark.checks.measurements import DataFile, Field, Measurement, Tally
from clouddq_spark.checks.row_tests import RowRule
from clouddq_spark.checks.tables import Rows, Sql
from clouddq_spark.engine import listing
from clouddq_spark.engine.catalog import Catalog
from clouddq_spark.engine.keys import count_keys, key_of, spread
from clouddq_spark.engine.planner import Planner, Probe, Recipe, over
from clouddq_spark.engine.shortcuts import has_shortcut
from clouddq_spark.engine.sources import from_micros
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File
from clouddq_spark.runtime.session import locate_data
from clouddq_spark.sql.known_forms import as_duplicates, as_filter
from clouddq_spark.sql.row_rules import row_sql
from clouddq_spark.sql.scopes import Scope, Scopes
from clouddq_spark.sql.tables import NUMBERS, TIMES, Column, require_kind
from clouddq_spark.sql.templates import macros
from clouddq_spark.sql.values import as_number

sql = macros("plan/aggregates")


@dataclass(frozen=True)
class Recipes:
    catalog: Catalog
    scopes: Scopes
    planner: Planner
    new: Scope | None
    """On an incremental run, the rows to keep to."""
    keys: Collection[tuple[Rows, tuple[str, ...]]] = ()
    """Those that the run groups."""

    def measure(self, measurement: Measurement[Any]) -> Recipe[Any]:
        match measurement:
            case kinds.RowCount(rows):
                return (yield [Probe(self._scope(rows), sql.rows())])[0]
            case kinds.RowTally(rule):
                return (yield from self._tally(rule))
            case kinds.Statistic():
                return (yield from self._statistic(measurement))
            case kinds.Newest(rows, column):
                return (yield from newest(self._scope(rows), column))
            case kinds.Keys(rows, key):
                return (yield from spread(self._scope(rows), key, self.planner))
            case kinds.RowsReturned(rows, query):
                return (yield from self._returned(self._scope(rows), query))
            case kinds.ValueReturned(rows, query):
                return (yield from self._value(self._scope(rows), query))
        return self._without_a_scan(measurement)

    def _without_a_scan(self, measurement: Measurement[Any]) -> Any:
        match measurement:
            case kinds.Schema(entity):
                return tuple(map(_field, self.catalog.of(entity).columns))
            case kinds.ColumnOf(entity, column):
                return _field(self.catalog.of(entity).column(column))
            case kinds.Files():
                return self._files(measurement)
        raise NotImplementedError(measurement)

    def _returned(self, scope: Scope, query: Sql) -> Recipe[int]:
        if duplicates := as_duplicates(query, scope.table):
            return (yield from count_keys(scope, duplicates.key, self.planner)).returned_by(
                duplicates
            )
        returned = self._filtered(scope, query, counted=False)
        returned = returned or over(self.scopes.fit(query, scope, query=True).text)
        (rows,) = yield [Probe(returned, sql.rows())]
        return int(rows)

    def _filtered(self, scope: Scope, query: Sql, *, counted: bool) -> Scope | None:
        """A query that only picks rows can share the table's scan."""
        condition = as_filter(query, scope.table, counted=counted)
        fitted = condition and self.scopes.fit(condition, scope)
        return scope.where(fitted.text) if fitted and fitted.is_plain else None

    def _scope(self, rows: Rows) -> Scope:
        return self.scopes.of(rows, self.new)

    def _tally(self, rule: RowRule) -> Recipe[Tally]:
        row = row_sql(rule, self.scopes, self.new)
        scope = row.scope
        if self.new is None and (key := key_of(rule)):
            return (yield from count_keys(scope, key, self.planner)).tally(rule)
        if isinstance(rule.test, tests.NotNull) and rule.nulls in ("test", "fail"):
            return (yield from self._present(rule.rows, scope, rule.test.column))
        conditions = {
            "failed": row.fails,
            "null": row.is_null,
            "unreadable": row.unreadable and f"({row.unreadable}) AND {row.fails}",
        }
        wanted = {name: condition for name, condition in conditions.items() if condition}
        if not row.is_plain:
            scope = over(row.select(*(f"{test} AS {name}_row" for name, test in wanted.items())))
            wanted = {name: f"{name}_row" for name in wanted}
        probes = {name: Probe(scope, sql.rows_where(test)) for name, test in wanted.items()}
        # Counting a column's values is cheaper, and shared with its other rules.
        by_values = row.is_plain and row.is_null and len(rule.columns) == 1
        if by_values:
            probes["null"] = Probe(scope, sql.values(scope.table.column(rule.columns[0])))
        rows, *values = yield [Probe(scope, sql.rows()), *probes.values()]
        counts = {"null": 0, **dict(zip(probes, values, strict=True))}
        if by_values:
            counts["null"] = rows - counts["null"]
        return Tally(success=rows - counts["failed"] - counts["null"], **counts)

    def _present(self, of: Rows, scope: Scope, name: str) -> Recipe[Tally]:
        column = scope.table.column(name)
        if self.new is None and (of, (name,)) in self.keys and has_shortcut(scope, [column]):
            # The grouping counts its NULLs too, so the shared scan need not read the column.
            counts = yield from count_keys(scope, [name], self.planner)
            return Tally(counts.rows - counts.all_null, counts.all_null, 0)
        rows, values = yield [Probe(scope, sql.rows()), Probe(scope, sql.values(column))]
        return Tally(values, rows - values, 0)

    def _statistic(self, statistic: kinds.Statistic) -> Recipe[float | None]:
        scope = self._scope(statistic.rows)
        columns = [scope.table.column(name) for name in statistic.columns]
        if statistic.function.endswith("_length"):
            require_kind(columns[0], ["text"], "text")
            (length,) = yield [Probe(scope, getattr(sql, statistic.function)(columns[0].sql))]
            return None if length is None else float(length)
        for column in columns:
            require_kind(column, ["text"] if column.is_cell else NUMBERS, "numbers")
        x, *others = map(as_number, columns)
        if statistic.function == "correlation":
            aggregates = [sql.co_moment(x, *others), sql.moment(x, *others), sql.moment(*others, x)]
        else:
            aggregates = [getattr(sql, statistic.function)(x)]
        value, *moments = yield from _of_numbers(scope, columns, aggregates)
        if value is None and statistic.function == "sum":
            (value,) = yield [Probe(scope, sql.sum_of_doubles(x))]
        if value is not None and moments:
            spread = math.sqrt(moments[0] * moments[1])
            return value / spread if spread else math.nan
        return None if value is None else float(value)

    def _value(self, scope: Scope, written: Sql) -> Recipe[float | None]:
        if picked := self._filtered(scope, written, counted=True):
            return float((yield [Probe(picked, sql.rows())])[0])
        query = self.scopes.fit(written, scope, query=True).text
        columns = self.catalog.columns_of(query)
        if len(columns) != 1:
            raise RuleError(f"The query must return one column, but it returns {len(columns)}.")
        require_kind(columns[0], [*NUMBERS, "boolean", "text"], "a number")
        returned = over(query)
        rows, value = yield [Probe(returned, sql.rows()), Probe(returned, sql.number(columns[0]))]
        if rows != 1:
            raise RuleError(f"The query must return one row, but it returns {rows:,}.")
        return None if value is None else float(value)

    def _files(self, wanted: kinds.Files) -> tuple[DataFile, ...]:
        spark = self.catalog.views.spark
        if wanted.path:
            root, files = listing.data_files(locate_data(wanted.path, spark))
            found = [root.at(file.location) for file in files]
        else:
            source = self.catalog.source(wanted.entity)
            locations = [file.location for file in source.files] or map(
                unquote, source.frame.inputFiles()
            )
            found = [locate_data(location, spark) for location in sorted(locations)]
        return tuple(
            DataFile(
                listed.location, listed.size, listed.modified, _checksum(file, wanted.checksum)
            )
            for file in found
            for listed in file.walk()
        )


def newest(scope: Scope, name: str) -> Recipe[datetime | None]:
    column = scope.table.column(name)
    require_kind(column, [*TIMES, "text"], "dates or timestamps")
    (micros,) = yield [Probe(scope, sql.newest(column))]
    return None if micros is None else from_micros(micros)


def _of_numbers(scope: Scope, columns: list[Column], aggregates: list[str]) -> Recipe[list[Any]]:
    """The aggregates' values, unless they would leave out cells that are not numbers."""
    cells = [column for column in columns if column.is_cell]
    unreadable = [sql.rows_where(f"{c.sql} IS NOT NULL AND {as_number(c)} IS NULL") for c in cells]
    values = yield [Probe(scope, aggregate) for aggregate in (*unreadable, *aggregates)]
    for column, count in zip(cells, values, strict=False):
        if count:
            raise RuleError(
                f"The rule needs numbers, but {count:,} of {column.name}'s cells are not."
            )
    return list(values[len(cells) :])


def _field(column: Column) -> Field:
    return Field(column.name, column.type.replace("`", ""), column.is_cell)


def _checksum(file: File, algorithm: str | None) -> str | None:
    if algorithm is None:
        return None
    digest = hashlib.new(algorithm)
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()
