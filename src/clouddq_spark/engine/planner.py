"""Runs recipes side by side, with as few queries as their aggregates fit in."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pyspark.sql import DataFrame, Row

from clouddq_spark.engine.faults import UnreadableError, as_rule_error
from clouddq_spark.engine.sources import Source
from clouddq_spark.engine.tuning import tuned
from clouddq_spark.engine.views import Views
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.session import in_parallel
from clouddq_spark.sql.read_once import with_numbers_read
from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.tables import Table
from clouddq_spark.sql.templates import render

log = logging.getLogger(__name__)

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

# Beyond this, Spark no longer compiles a query into one loop, and it runs several times slower.
MOST_AGGREGATES = 64


@dataclass(frozen=True)
class Probe:
    """One aggregate over some rows. Its value is of a bounded size."""

    scope: Scope
    aggregate: str


Recipe = Generator[Sequence[Probe], Sequence[Any], T]
"""Yields the probes that it needs, is sent their values, and in the end returns a measurement."""


def over(query: str) -> Scope:
    """The rows of a query. Probes over the same query share one run of it."""
    return Scope(Table(f"({query})", ()))


@dataclass
class Planner:
    views: Views
    sources: Callable[[], Iterable[Source]]
    threads: int = 8
    dry_run: bool = False
    on_query: Callable[[str], None] = lambda sql: None
    on_progress: Callable[[int, int], None] = lambda done, total: None
    writes_rows: bool = False
    shortcuts: dict[str, str] = field(default_factory=dict)
    """Faster queries for the same rows, by the plain query that each stands for."""
    _kept: dict[str, tuple[DataFrame, str]] = field(default_factory=dict)
    _peeked: dict[str, list[Row]] = field(default_factory=dict)
    _values: dict[Probe, Any] = field(default_factory=dict)
    _reads: Counter[str] = field(default_factory=Counter)
    _held: list[Source] = field(default_factory=list)
    _done: list[object] = field(default_factory=list)
    _planned: int = 0
    _holders: int = 0

    def run(self, recipes: Mapping[Key, Recipe[Any]]) -> dict[Key, Any]:
        """What each recipe returns, or the RuleError that stopped it."""
        finished: dict[Key, Any] = {}
        asked: Mapping[Key, Sequence[Probe] | None] = dict.fromkeys(recipes)
        while asked:
            waiting = {}
            for key, probes in asked.items():
                try:
                    with as_rule_error():
                        waiting[key] = self._resume(recipes[key], probes)
                except StopIteration as returned:
                    finished[key] = returned.value
                except RuleError as error:
                    finished[key] = error
            self.take([probe for probes in waiting.values() for probe in probes])
            asked = waiting
        return finished

    def hold(self, source: Source) -> None:
        """Read the table once, now, and serve every later query from that copy."""
        if source not in self._held and not self.dry_run:
            self._held.append(source)
            try:
                with as_rule_error():
                    source.frame.persist().count()
            except RuleError:
                log.debug("%s could not be read; its rules will say why", source.location)

    def peek(self, query: str) -> list[Row]:
        """A few rows to choose a plan by. Only a LIMIT at the very top spares the other files."""
        if query not in self._peeked and not self.dry_run:
            for source in self.sources():
                if source.is_dear and source.table.name in self.views.names_in(query):
                    self.hold(source)
            self.on_query(self.views.standalone(query))
            self._peeked[query] = self.views.frame(query).collect()
        return self._peeked.get(query, [])

    def keep(self, query: str) -> str:
        """A query for the same rows, which are computed once and kept until the run ends."""
        if any(query == kept for _, kept in self._kept.values()):
            return query
        if query not in self._kept:
            spelt = self.views.standalone(query)
            frame = self.views.frame(query).persist()
            self._kept[query] = (frame, f"SELECT * FROM {self.views.add(frame, f'({spelt})')}")
        return self._kept[query][1]

    def tuned(self) -> AbstractContextManager[None]:
        """The best settings for the tables that are open by now."""
        return tuned(self.views.spark, self.sources())

    @contextmanager
    def holding(self) -> Iterator[None]:
        """What is held or kept is let go when the outermost such block ends."""
        self._holders += 1
        try:
            with self.tuned():
                yield
        finally:
            self._holders -= 1
            if not self._holders:
                self.release()

    def release(self) -> None:
        for frame, _ in reversed(self._kept.values()):
            frame.unpersist()
        self._kept.clear()
        for source in self._held:
            source.frame.unpersist()
        self._held.clear()

    def _resume(self, recipe: Recipe[Any], probes: Sequence[Probe] | None) -> Sequence[Probe]:
        if probes is None:
            return next(recipe)
        values = [self._values[probe] for probe in probes]
        if errors := [value for value in values if isinstance(value, RuleError)]:
            raise errors[0]
        if self.dry_run and probes:
            raise StopIteration
        return recipe.send(values)

    def take(self, probes: Sequence[Probe]) -> None:
        batches = list(_batches(p for p in dict.fromkeys(probes) if p not in self._values))
        self._planned += len(batches)
        self._reads.update(name for batch in batches for name in self.views.names_in(_query(batch)))
        read_again = [
            source
            for source in self.sources()
            if source.is_dear and self._reads[source.table.name] > (source.format != "jdbc")
        ]
        in_parallel(self.views.spark, self.hold, read_again, self.threads)
        in_parallel(self.views.spark, self._take_batch, batches, self.threads)

    def _take_batch(self, batch: list[Probe]) -> None:
        self.on_query(self.views.standalone(_query(batch)))
        try:
            self._collect(self._frame(batch), batch)
        except RuleError:
            if sound := self._sound(batch):
                self._collect(self._frame(sound), sound)
        self._done.append(batch)
        self.on_progress(len(self._done), self._planned)

    def _frame(self, batch: list[Probe]) -> DataFrame:
        with as_rule_error():
            return self.views.frame(_query(batch))

    def _sound(self, batch: list[Probe]) -> list[Probe]:
        """The probes that Spark accepts, found by halves and without reading a row."""
        try:
            self._frame(batch)
        except RuleError as error:
            if len(batch) > 1:
                return [probe for half in _halves(batch) for probe in self._sound(half)]
            self._values[batch[0]] = error
            return []
        return batch

    def _collect(self, frame: DataFrame, batch: list[Probe]) -> None:
        """A fault in mid-scan is narrowed down too, so that it costs only its own rule a result."""
        try:
            with as_rule_error():
                values = [None] * len(batch) if self.dry_run else frame.collect()[0]
            self._values.update(zip(batch, values, strict=True))
        except RuleError as error:
            if len(batch) == 1 or isinstance(error, UnreadableError):
                self._values.update(dict.fromkeys(batch, error))
            else:
                for half in _halves(batch):
                    self._collect(self._frame(half), half)


def _halves(batch: list[Probe]) -> tuple[list[Probe], list[Probe]]:
    return batch[: len(batch) // 2], batch[len(batch) // 2 :]


def _batches(probes: Iterable[Probe]) -> Iterator[list[Probe]]:
    scans: dict[tuple[str, str | None], dict[str, list[Probe]]] = {}
    for probe in probes:
        # A filter with a subquery in it cannot stand inside an aggregate.
        scan = (probe.scope.table.name, None if probe.scope.is_plain else probe.scope.condition)
        column = re.search(r"`[^`]*`|$", probe.aggregate)
        scans.setdefault(scan, {}).setdefault(column[0] if column else "", []).append(probe)
    for by_column in scans.values():
        # A column's aggregates stay together, so that it is read once. Columns with the same
        # rules then also make queries of the same shape, whose compiled code Spark uses again.
        of_no_column = by_column.pop("", [])
        batch: list[Probe] = []
        for together in (*by_column.values(), of_no_column):
            if batch and len(batch) + len(together) > MOST_AGGREGATES:
                yield batch
                batch = []
            batch += together
            while len(batch) > MOST_AGGREGATES:
                yield batch[:MOST_AGGREGATES]
                batch = batch[MOST_AGGREGATES:]
        if batch:
            yield batch


def _query(batch: Sequence[Probe]) -> str:
    table, aggregates = with_numbers_read(batch[0].scope.table, [p.aggregate for p in batch])
    conditions = [probe.scope.condition for probe in batch]
    return render(
        "plan/scan",
        counts=zip(aggregates, conditions, strict=True),
        conditions=list(dict.fromkeys(conditions)),
        table=table,
    )
