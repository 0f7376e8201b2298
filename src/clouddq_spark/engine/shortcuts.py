"""Finds the repeated keys of a large table without shuffling every key.

A cheap pass nominates suspects, and only their rows are grouped. The answer is that of the plain
GROUP BY, which runs instead wherever a shortcut would not pay.
"""

from collections.abc import Sequence
from dataclasses import replace

from clouddq_spark.engine.planner import Planner, Probe, Recipe, over
from clouddq_spark.sql.row_rules import repeated_keys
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


def find_repeated_keys(
    scope: Scope, key: Sequence[Column], planner: Planner, also: Sequence[Probe]
) -> Recipe[str]:
    """A query with one row for each repeated key, and its number of copies.

    The probes in `also` are taken early, so that they share the table's one scan.
    """
    sql, bits = macros("plan/aggregates"), macros("plan/bits")
    plain = repeated_keys(scope, key)
    if scope.table.is_small or not all(c.type == "string" or c.kind in _HASHABLE for c in key):
        return plain
    suspect = scope.table.own("suspect")
    values = {"rows": scope.relation, "key": [column.sql for column in key], "suspect": suspect}
    is_integer = len(key) == 1 and key[0].kind == "integer"
    sample = over(render("plan/key_sample", is_integer=is_integer, size=SAMPLE_ROWS, **values))
    rows, sampled, keys, words, *_ = yield [
        Probe(scope, sql.rows()),
        Probe(sample, sql.rows()),
        Probe(sample, sql.roughly_distinct("hash")),
        Probe(sample, sql.roughly_distinct("word")),
        *also,
    ]
    if rows < FEWEST_ROWS or keys < sampled / 4:
        return plain
    if is_integer and words < keys / 4:
        template, mark = "plan/suspect_words", bits.word_or_none(key[0].sql)
    else:
        template, mark = "plan/suspect_hashes", bits.hash(values["key"])
    buckets = max(FEWEST_BUCKETS, rows // ROWS_PER_BUCKET)
    suspects = planner.keep(render(template, buckets=buckets, most=MOST_SUSPECTS + 1, **values))
    (found,) = yield [Probe(over(suspects), sql.rows())]
    if found > MOST_SUSPECTS:
        return plain
    narrowed = render("plan/suspect_rows", suspects=f"({suspects})", mark=mark, **values)
    shortcut = repeated_keys(Scope(replace(scope.table, name=f"({narrowed})")), key)
    # Writing the rejected rows will need these keys again.
    planner.shortcuts[plain] = planner.keep(shortcut) if planner.writes_rows else shortcut
    return planner.shortcuts[plain]
