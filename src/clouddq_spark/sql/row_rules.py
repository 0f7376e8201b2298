"""Turns a row rule into its one SQL condition for "this row fails"."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from clouddq_spark.checks import row_tests as tests
from clouddq_spark.checks.row_tests import RowRule, RowTest
from clouddq_spark.checks.tables import Rows, Sql
from clouddq_spark.sql import values
from clouddq_spark.sql.date_formats import date_pattern
from clouddq_spark.sql.fast_patterns import spelt_out
from clouddq_spark.sql.known_forms import as_lookup
from clouddq_spark.sql.scopes import Join, Scope, Scopes
from clouddq_spark.sql.tables import Column, Table
from clouddq_spark.sql.templates import macros, render
from clouddq_spark.sql.user_sql import Fitted, split_aggregates, within_partition


@dataclass(frozen=True)
class RowSql:
    scope: Scope
    fails: str
    """For a row of the scope."""
    fails_anywhere: str
    """For any row of the table."""
    is_null: str | None
    """Which rows are counted apart."""
    unreadable: str | None
    """Which rows hold a cell that is not the number or date that the rule needs."""
    joins: tuple[Join, ...]
    needs_places: bool
    is_plain: bool
    """Whether it can be counted inside the table's shared scan."""

    def select(self, *select: str) -> str:
        return self.scope.select(*select, joins=self.joins, placed=self.needs_places)


def row_sql(rule: RowRule, scopes: Scopes, new: Scope | None = None) -> RowSql:
    return scopes.once((rule, new), lambda: _Writer(rule, scopes, new).write())


def key_groups(scope: Scope, key: Sequence[Column], *, only_repeated: bool = False) -> str:
    parts, copies = [column.sortable for column in key], scope.table.own("copies")
    return scope.grouped(parts, {copies: "count(*)"}, only_repeated=only_repeated)


def repeated_keys(scope: Scope, key: Sequence[Column]) -> str:
    return key_groups(scope, key, only_repeated=True)


def _compared(test: tests.InTable, table: Table) -> list[tuple[str, str]]:
    """Pairs of our column and theirs. The key comes first."""
    pairs = list(zip(test.key, test.other_key, strict=True))
    if test.also_equal is None:
        key = {table.column(name) for name in test.key}
        pairs += [(column.name, column.name) for column in table.columns if column not in key]
    return [*pairs, *(test.also_equal or ())]


class _Writer:
    def __init__(self, rule: RowRule, scopes: Scopes, new: Scope | None) -> None:
        self.rule, self.scopes, self.new = rule, scopes, new
        malformed_too = isinstance(rule.test, tests.IsWellFormed)
        self.scope = scopes.of(rule.rows, new, malformed_too=malformed_too)
        self.table = self.scope.table
        self.joins: list[Join] = []
        self.unreadable: list[str] = []
        self.needs_places = False
        self.is_plain = self.scope.is_plain

    def write(self) -> RowSql:
        rule = self.rule
        # Only as the whole test: under a NOT, SQL's IN and a look-up differ on NULL.
        lookup = None
        if isinstance(rule.test, tests.Holds):
            lookup = as_lookup(rule.test.condition, self.table, self.scopes.tables)
        test = self.test(lookup or rule.test)
        nulls = [f"{self.table.column(name).sql} IS NULL" for name in rule.columns]
        # As in SQL, a foreign key with a part missing refers to nothing.
        is_null = (" OR " if isinstance(rule.test, tests.InTable) else " AND ").join(nulls)
        parts = {
            "test": test,
            "is_null": is_null if rule.nulls != "test" else None,
            "nulls_fail": rule.nulls == "fail",
        }
        return RowSql(
            scope=self.scope,
            fails=render("rows/fails", condition=None, **parts),
            fails_anywhere=render("rows/fails", condition=self.scope.condition, **parts),
            is_null=is_null if is_null and rule.nulls == "apart" else None,
            unreadable=" OR ".join(dict.fromkeys(self.unreadable)) or None,
            joins=tuple(dict.fromkeys(self.joins)),
            needs_places=self.needs_places,
            is_plain=self.is_plain and not self.joins,
        )

    def test(self, test: RowTest | RowRule) -> str:
        if isinstance(test, RowRule):
            part = row_sql(test, self.scopes, self.new)
            self.joins += part.joins
            self.needs_places |= part.needs_places
            self.is_plain &= part.is_plain
            return f"NOT ({part.fails_anywhere})"
        return render(f"tests/{test.template}", test=test, table=self.table, **self._values(test))

    def _values(self, test: RowTest) -> dict[str, Any]:
        """What the test's template needs, beyond the test itself."""
        match test:
            case tests.Not():
                return {"parts": [self.test(test.test)]}
            case tests.AllOf() | tests.AnyOf():
                return {"parts": [self.test(part) for part in test.parts]}
            case tests.Holds() | tests.HoldsInGroup():
                return {"condition": self._condition(test)}
            case tests.Implies():
                return {
                    "premise": self._fit(test.premise),
                    "conclusion": self._fit(test.conclusion),
                }
            case tests.IsUnique():
                return {"copies": self._copies(test.key)}
            case tests.IsFirst():
                return self._first(test)
            case tests.InTable() | tests.InQuery():
                return {"found": self._found(test)}
        return {
            "column": self._column(test),
            "compare": values.compare,
            "is_among": values.is_among,
            "date_pattern": date_pattern,
            "spelt_out": spelt_out,
        }

    def _column(self, test: RowTest) -> Column | None:
        if not hasattr(test, "column"):
            return None
        column = self.table.column(test.column)
        if isinstance(test, tests.InRange) and column.is_cell:
            bound = test.max if test.min is None else test.min
            if isinstance(bound, Decimal | date):
                read = values.as_time if isinstance(bound, date) else values.as_number
                self.unreadable.append(f"{column.sql} IS NOT NULL AND {read(column)} IS NULL")
        return column

    def _fit(self, sql: Sql) -> Fitted:
        fitted = self.scopes.fit(sql, self.scope)
        self.unreadable += fitted.unreadable
        self.is_plain &= fitted.is_plain
        if fitted.is_plain or not self.scope.condition:
            return fitted
        return Fitted(within_partition(fitted.text, self._in_scope), fitted.unreadable)

    @property
    def _in_scope(self) -> str:
        return f"({self.scope.condition}) IS TRUE"

    def _condition(self, test: tests.Holds | tests.HoldsInGroup) -> str:
        text = self._fit(test.condition).text
        if isinstance(test, tests.Holds):
            return text
        key = [self.table.column(name).sortable for name in test.group_by]
        prefix = self.table.own(f"value_{_digest(text, self.scope.condition, key)}_")
        text, aggregates = split_aggregates(text, lambda number: f"{prefix}{number}")
        if aggregates:
            named = {f"{prefix}{number}": sql for number, sql in enumerate(aggregates)}
            self._join(self.scope.grouped(key, named), self.table, key)
        return text

    def _copies(self, names: Sequence[str]) -> str:
        """How many rows of the whole table have this row's key, or NULL if it is the only one."""
        whole, key = self.scopes.of(self.rule.rows), [self.table.column(name) for name in names]
        # Where a NULL is settled before the test, a plain `=` allows a faster join.
        strict = len(key) == 1 and self.rule.nulls != "test" and self.rule.columns == tuple(names)
        ours = [column.sortable for column in key]
        alias = self._join(repeated_keys(whole, key), whole.table, ours, int(strict))
        return f"{alias}.{whole.table.own('copies')}"

    def _first(self, test: tests.IsFirst) -> dict[str, Any]:
        key = [self.table.column(name) for name in test.key]
        order = [
            f"{_sort_key(self.table.column(name), direction)} {direction.upper()} NULLS LAST"
            for name, direction in test.order_by
        ]
        self.is_plain, self.needs_places = False, bool(self.table.placed)
        if self.table.placed:
            order.append(f"data.{self.table.own('place')}")
        else:
            order += [column.sortable for column in self.table.columns]
        partition = [column.sortable for column in key]
        return {
            "key": key,
            "partition": [*partition, self._in_scope] if self.scope.condition else partition,
            "order": order,
            "copies": self._copies(test.key) if self.new else None,
        }

    def _found(self, test: tests.InTable | tests.InQuery) -> str:
        """SQL that is NULL unless the other rows hold this one."""
        if isinstance(test, tests.InTable):
            other, strict = self.scopes.of(Rows(test.other)), len(test.key)
            names = _compared(test, self.table)
        else:
            query = self.scopes.fit(test.query, self.scope, query=True).text
            other, strict = Scope(self.scopes.table_of(query)), 0
            names = [(name, name) for name in test.columns or [c.name for c in other.table.columns]]
        pairs = [(self.table.column(ours), other.table.column(theirs)) for ours, theirs in names]
        found = self.table.own("found")
        if strict == len(pairs) == 1 and {column.kind for column in pairs[0]} == {"integer"}:
            # With up to 64 keys in each row, the other table is that much cheaper to join.
            bits, (a, b) = macros("plan/bits"), (column.sql for column in pairs[0])
            words = other.grouped([bits.word(b)], {found: bits.bits(b)})
            return str(
                bits.is_set(f"{self._join(words, other.table, [bits.word(a)], 1)}.{found}", a)
            )
        ours, theirs = zip(*(values.comparable(*pair) for pair in pairs), strict=True)
        alias = self._join(other.grouped(theirs, {found: "TRUE"}), other.table, ours, strict)
        return f"{alias}.{found}"

    def _join(self, query: str, of: Table, key: Sequence[str], strict: int = 0) -> str:
        """Joins a grouped query on our key. NULL equals NULL, but for the first `strict` parts."""
        alias = self.table.own(_digest(query, key, strict))
        on = tuple(
            f"{sql} {'=' if number < strict else '<=>'} {alias}.{of.own('key')}{number}"
            for number, sql in enumerate(key)
        )
        self.joins.append(Join(query, alias, on))
        return alias


def _sort_key(column: Column, direction: str) -> str:
    if not column.is_cell:
        return column.sortable
    return str(
        macros("values").sort_key(column.sql, column.spelling, "2" if direction == "asc" else "0")
    )


def _digest(*parts: object) -> str:
    """Equal joins get one name, so that rules which are evaluated together share them."""
    return hashlib.sha1(repr(parts).encode()).hexdigest()[:10]
