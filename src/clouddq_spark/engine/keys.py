"""Keys: one grouping serves every rule on the same rows and key."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from clouddq_spark.checks.measurements import KeySpread, Tally
from clouddq_spark.checks.row_tests import IsFirst, IsUnique, RowRule
from clouddq_spark.engine.planner import Probe, Recipe, over
from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.templates import macros

sql = macros("plan/aggregates")


@dataclass(frozen=True)
class Repeats:
    """The keys that occur more than once."""

    keys: int
    rows: int
    information: float
    """The sum of `n ln n` over their counts."""

    def __add__(self, other: "Repeats") -> "Repeats":
        return Repeats(
            self.keys + other.keys, self.rows + other.rows, self.information + other.information
        )


@dataclass(frozen=True)
class KeyCounts:
    rows: int
    all_null: int
    any_null: int
    whole: Repeats
    """Among keys with no NULL in them."""
    partial: Repeats
    """Among keys with a NULL and a value."""


def count_keys(scope: Scope, names: Sequence[str]) -> Recipe[KeyCounts]:
    key = [scope.table.column(name).sortable for name in names]
    nulls = [f"{part} IS NULL" for part in key]
    copies, name = scope.table.own("copies"), scope.table.own("key")
    repeated = over(
        scope.where(f"NOT ({' AND '.join(nulls)})").grouped(
            key, {copies: "count(*)"}, only_repeated=True
        )
    )
    whole = " AND ".join(f"{name}{number} IS NOT NULL" for number in range(len(key)))
    of = macros("plan/repeats")
    aggregates = [of.keys(), of.rows(copies), of.information(copies)]
    rows, all_null, any_null, *values = yield [
        Probe(scope, sql.rows()),
        Probe(scope, sql.rows_where(" AND ".join(nulls))),
        Probe(scope, sql.rows_where(" OR ".join(nulls))),
        *(Probe(repeated.where(kind), a) for kind in (whole, f"NOT ({whole})") for a in aggregates),
    ]
    values = [value or 0 for value in values]
    return KeyCounts(rows, all_null, any_null, Repeats(*values[:3]), Repeats(*values[3:]))


def spread(scope: Scope, key: Sequence[str]) -> Recipe[KeySpread]:
    counts = yield from count_keys(scope, key)
    rows, repeats = counts.rows - counts.all_null, counts.whole + counts.partial
    once = rows - repeats.rows
    distinct = once + repeats.keys
    entropy = math.log(rows) - repeats.information / rows if distinct > 1 else 0.0
    return KeySpread(rows, counts.all_null, distinct, once, entropy)


def tally(rule: RowRule, scope: Scope) -> Recipe[Tally] | None:
    """A key rule's counts without a join back to the rows, if it is one."""
    test = rule.test
    if isinstance(test, IsUnique) and (rule.nulls == "test" or rule.columns == test.key):
        return _unique(scope, test.key, rule)
    if isinstance(test, IsFirst) and rule.nulls in ("test", "fail"):
        return _first(scope, test.key)
    return None


def _unique(scope: Scope, key: Sequence[str], rule: RowRule) -> Recipe[Tally]:
    counts = yield from count_keys(scope, key)
    failed = counts.whole.rows + counts.partial.rows
    if rule.nulls == "fail" or (rule.nulls == "test" and counts.all_null > 1):
        failed += counts.all_null
    null = counts.all_null if rule.nulls == "apart" else 0
    return Tally(counts.rows - failed - null, failed, null)


def _first(scope: Scope, key: Sequence[str]) -> Recipe[Tally]:
    counts = yield from count_keys(scope, key)
    failed = counts.any_null + counts.whole.rows - counts.whole.keys
    return Tally(counts.rows - failed, failed, 0)
