"""Keys: one grouping serves every rule on the same rows and key."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from clouddq_spark.checks.measurements import Keys, KeySpread, Measurement, RowTally, Tally
from clouddq_spark.checks.row_tests import IsFirst, IsUnique, RowRule
from clouddq_spark.checks.tables import Rows
from clouddq_spark.engine.planner import Planner, Probe, Recipe, over
from clouddq_spark.engine.shortcuts import group_keys
from clouddq_spark.sql.known_forms import Duplicates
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


@dataclass(frozen=True)
class KeyCounts:
    rows: int
    all_null: int
    any_null: int
    whole: Repeats
    """Among keys with no NULL in them."""
    some: Repeats
    """Among keys that are not all NULL."""

    def tally(self, rule: RowRule) -> Tally:
        if isinstance(rule.test, IsFirst):
            failed = self.any_null + self.whole.rows - self.whole.keys
            return Tally(self.rows - failed, failed, 0)
        nulls_fail = rule.nulls == "fail" or (rule.nulls == "test" and self.all_null > 1)
        failed = self.some.rows + self.all_null * nulls_fail
        null = self.all_null if rule.nulls == "apart" else 0
        return Tally(self.rows - failed - null, failed, null)

    def returned_by(self, statement: Duplicates) -> int:
        if statement.returns == "rows":
            return self.whole.rows
        return self.some.keys + (self.all_null > 1)


def key_of(rule: RowRule) -> tuple[str, ...] | None:
    """The key, if its counts are all that the rule's tally takes."""
    if isinstance(rule.test, IsUnique) and (rule.nulls == "test" or rule.columns == rule.test.key):
        return rule.test.key
    if isinstance(rule.test, IsFirst) and rule.nulls in ("test", "fail"):
        return rule.test.key
    return None


def grouped_keys(measurements: Iterable[Measurement[Any]]) -> set[tuple[Rows, tuple[str, ...]]]:
    keys = set()
    for measurement in measurements:
        match measurement:
            case Keys(rows, key):
                keys.add((rows, key))
            case RowTally(rule) if own := key_of(rule):
                keys.add((rule.rows, own))
    return keys


def spread(scope: Scope, key: Sequence[str], planner: Planner) -> Recipe[KeySpread]:
    counts = yield from count_keys(scope, key, planner)
    rows = counts.rows - counts.all_null
    once = rows - counts.some.rows
    distinct = once + counts.some.keys
    entropy = math.log(rows) - counts.some.information / rows if distinct > 1 else 0.0
    return KeySpread(rows, counts.all_null, distinct, once, entropy)


def count_keys(scope: Scope, names: Sequence[str], planner: Planner) -> Recipe[KeyCounts]:
    key = [scope.table.column(name) for name in names]
    groups = over((yield from group_keys(scope, key, planner)))
    nulls = [f"{scope.table.own('key')}{number} IS NULL" for number in range(len(key))]
    all_null, any_null = " AND ".join(nulls), " OR ".join(nulls)
    copies = scope.table.own("copies")
    rows, _, *values = yield [
        Probe(scope, sql.rows()),
        # This keeps out a WHERE on all n parts, which Spark would restate in 2^n ways.
        Probe(groups, sql.rows()),
        *(Probe(groups.where(null), sql.sum(copies)) for null in (all_null, any_null)),
        *(
            Probe(groups.where(f"{copies} > 1", f"NOT ({null})"), aggregate)
            for null in (any_null, all_null)
            for aggregate in (sql.rows(), sql.sum(copies), sql.information(copies))
        ),
    ]
    values = [value or 0 for value in values]
    return KeyCounts(rows, values[0], values[1], Repeats(*values[2:5]), Repeats(*values[5:]))
