"""The table that is being described, opened as a run would open it."""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

from clouddq_spark.checks.criteria import counted
from clouddq_spark.checks.tables import Entity, Rows
from clouddq_spark.engine.planner import Probe, Recipe
from clouddq_spark.engine.run import Run
from clouddq_spark.errors import RuleError
from clouddq_spark.profiling.profile import Profile
from clouddq_spark.profiling.stacking import describe
from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.tables import Column
from clouddq_spark.sql.templates import macros, render

log = logging.getLogger(__name__)
sql = macros("plan/aggregates")

MOST_FREQUENT = 5


class Subject:
    """Raises RuleError for whatever cannot be opened or read."""

    def __init__(self, run: Run, entity: Entity) -> None:
        self.planner, self.entity = run.planner, entity
        self.source = run.catalog.source(entity)
        self.scope = run.scopes.of(Rows(entity))
        table = self.source.table
        self.columns = [
            column for column in _nameable(table.columns) if table.find(column.name) == column
        ]
        if self.source.is_dear:
            run.planner.hold(self.source)
        (self.rows, self.malformed), *_ = self.take(_count(self.scope))
        if self.malformed:
            log.warning("Left out: %s", counted(self.malformed, "malformed record"))

    def take(self, *recipes: Recipe[Any]) -> list[Any]:
        """What the recipes return, run side by side."""
        taken = self.planner.run(dict(enumerate(recipes)))
        for value in taken.values():
            if isinstance(value, RuleError):
                raise value
        return [taken[number] for number in range(len(recipes))]

    def profile(self) -> Profile:
        (columns,) = self.take(
            describe(self.scope, self.columns, self.rows, most_frequent=MOST_FREQUENT)
        )
        return Profile(self.source.location, self.rows, self.malformed, tuple(columns))


def _count(scope: Scope) -> Recipe[tuple[int, int]]:
    """The rows in scope, and the table's malformed records."""
    probes = [Probe(scope, sql.rows())]
    if scope.table.malformed:
        well_formed = render("tests/is_well_formed", table=scope.table)
        probes.append(Probe(Scope(scope.table).where(f"NOT ({well_formed})"), sql.rows()))
    rows, *malformed = yield probes
    return rows, sum(malformed)


def _nameable(columns: tuple[Column, ...]) -> Iterator[Column]:
    """The columns and their fields, less those that Spark cannot tell apart."""
    uses = Counter(column.name.lower() for column in columns)
    for column in columns:
        if uses[column.name.lower()] > 1:
            log.warning("Left out: %s, since another column has the same name", column.name)
        else:
            yield column
            yield from _nameable(column.fields)
