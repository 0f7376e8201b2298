"""Groups the keys of a large table without shuffling every one.

A cheap pass nominates suspects, and only their rows are grouped. The answer is that of the plain
GROUP BY, which runs instead wherever a shortcut would not pay.
"""

from collections.abc import Sequence
from dataclasses import replace

from clouddq_spark.engine.planner import Planner, Probe, Recipe, over
from clouddq_spark.sql.row_rules import key_groups, repeated_keys
from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.tables import Column
from clouddq_spark.sql.templates import macros, render

FEWEST_ROWS = 500_000
SAMPLE_ROWS = 4096
MOST_SUSPECTS = 500_000
"""They are broadcast."""
ROWS_PER_BUCKET = 2_000_000
FEWEST_BUCKETS = 32

_HASHABLE = ("integer", "decimal", "date", "timestamp", "wall_clock", "boolean")


def has_shortcut(scope: Scope, key: Sequence[Column]) -> bool:
    return not scope.table.is_small and all(c.type == "string" or c.kind in _HASHABLE for c in key)


def group_keys(scope: Scope, key: Sequence[Column], planner: Planner) -> Recipe[str]:
    """A query with the number of copies of at least each key that repeats or has a NULL in it."""
    sql, bits = macros("plan/aggregates"), macros("plan/bits")
    plain = key_groups(scope, key)
    if not has_shortcut(scope, key):
        return plain
    suspect = scope.table.own("suspect")
    values = {"rows": scope.relation, "key": [column.sql for column in key], "suspect": suspect}
    is_integer = len(key) == 1 and key[0].kind == "integer"
    sample = planner.peek(
        render("plan/key_sample", is_integer=is_integer, size=SAMPLE_ROWS, **values)
    )
    keys, words = len({row.hash for row in sample}), len({row.word for row in sample})
    if keys <= len(sample) / 4:
        return plain
    (rows,) = yield [Probe(scope, sql.rows())]
    if rows < FEWEST_ROWS:
        return plain
    if is_integer and words < keys / 4:
        template, mark = "plan/suspect_words", bits.word_or_none(key[0].sql)
    else:
        template, mark = "plan/suspect_hashes", bits.hash(values["key"])
    buckets = max(FEWEST_BUCKETS, rows // ROWS_PER_BUCKET)
    nominated = render(template, buckets=buckets, most=MOST_SUSPECTS + 1, **values)
    (listed,) = yield [Probe(over(nominated), sql.listed(suspect, MOST_SUSPECTS))]
    if listed is None:
        return plain
    suspects = planner.views.of_integers(listed, suspect, f"({nominated})")
    narrowed = render("plan/suspect_rows", suspects=suspects, mark=mark, **values)
    groups = key_groups(Scope(replace(scope.table, name=f"({narrowed})")), key)
    if planner.writes_rows:
        # Writing the rejected rows will need these keys again.
        groups = planner.keep(groups)
    repeated = over(groups).where(f"{scope.table.own('copies')} > 1")
    planner.shortcuts[repeated_keys(scope, key)] = repeated.select("*")
    return groups
