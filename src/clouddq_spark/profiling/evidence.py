"""Gathers what recommendations rest on. Samples and sketches only say what is worth counting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from clouddq_spark.engine import keys
from clouddq_spark.engine.planner import Probe, Recipe
from clouddq_spark.profiling import signs
from clouddq_spark.profiling.profile import ColumnProfile
from clouddq_spark.profiling.stacking import describe, sql
from clouddq_spark.profiling.subject import Subject
from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.tables import Column

SAMPLE_ROWS = 2_000
# Each key is a shuffle of the whole column.
MOST_KEYS, MOST_KEYS_SKETCHED = 4, 12
# Five standard errors below a key's share of distinct values.
LEAST_SKETCHED_SHARE = 0.8


@dataclass(frozen=True)
class Evidence:
    whole: ColumnProfile
    """Of every row. Its distinct values are counted only where a rule could come of that."""
    first: ColumnProfile
    """Of the first rows, with every figure."""


def gather(subject: Subject) -> list[Evidence]:
    scope, columns, rows = subject.scope, subject.columns, subject.rows
    listed = signs.MOST_LISTED
    (sample,) = subject.take(
        describe(scope, columns, rows, most_frequent=listed, limit=SAMPLE_ROWS)
    )
    first: dict[Column, ColumnProfile] = dict(zip(columns, sample, strict=True))
    if rows <= SAMPLE_ROWS:
        return [Evidence(profile, profile) for profile in sample]
    few = [column for column in columns if signs.may_be_listed(first[column])]
    many = [column for column in columns if not signs.may_be_listed(first[column])]
    candidates = [column for column in many if signs.may_be_key(first[column])]
    candidates.sort(key=lambda column: not signs.is_named_as_id(column.name))
    of_few, of_many, sketched = subject.take(
        describe(scope, few, rows, most_frequent=listed),
        describe(scope, [_as_sampled(column, first[column]) for column in many], rows),
        _sketch(scope, candidates[:MOST_KEYS_SKETCHED]),
    )
    whole = dict(zip([*few, *many], [*of_few, *of_many], strict=True))
    likely = [c for c, distinct in sketched if distinct >= LEAST_SKETCHED_SHARE * whole[c].filled]
    spreads = subject.take(
        *(keys.spread(scope, [column.name], subject.planner) for column in likely[:MOST_KEYS])
    )
    for column, spread in zip(likely, spreads, strict=False):
        counts = {"distinct": spread.distinct, "occurring_once": spread.occurring_once}
        whole[column] = replace(whole[column], **counts)
    return [Evidence(whole[column], first[column]) for column in columns]


def _as_sampled(column: Column, first: ColumnProfile) -> Column:
    """Cells that began as plain text are spared the tests of their type."""
    return replace(column, is_cell=False) if first.filled and not first.inferred else column


def _sketch(scope: Scope, columns: Sequence[Column]) -> Recipe[list[tuple[Column, int]]]:
    estimates = yield [Probe(scope, sql.roughly_distinct(column)) for column in columns]
    return list(zip(columns, estimates, strict=True))
