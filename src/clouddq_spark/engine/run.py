"""One run: open the tables, find what is new, take the measurements, judge them."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from pyspark.sql import SparkSession

from clouddq_spark.checks.check import Check, Incremental, Severity
from clouddq_spark.checks.criteria import EnoughRowsPass
from clouddq_spark.checks.measurements import History, Measurement, RowTally
from clouddq_spark.checks.row_tests import IsWellFormed, RowRule
from clouddq_spark.checks.tables import Entity, Rows
from clouddq_spark.engine.catalog import Catalog, Supplied
from clouddq_spark.engine.incremental import Bookmark, Clock, Window, find_window
from clouddq_spark.engine.keys import grouped_keys
from clouddq_spark.engine.past import Past, RuleKey
from clouddq_spark.engine.planner import Planner, Recipe
from clouddq_spark.engine.recipes import Recipes
from clouddq_spark.engine.sources import Source
from clouddq_spark.engine.views import Views
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.session import in_parallel
from clouddq_spark.sql.scopes import Scope, Scopes

log = logging.getLogger(__name__)

T = TypeVar("T")
WELL_FORMED = "WELL_FORMED"


@dataclass(frozen=True, kw_only=True)
class Settings:
    invocation_id: str
    now: datetime
    severity: Severity = "warn"
    progress_watermark: bool = True
    num_threads: int = 8
    dry_run: bool = False
    on_query: Callable[[str], None] = lambda sql: None
    on_progress: Callable[[int, int], None] = lambda done, total: None


@dataclass
class Findings:
    """All that was found out for one check. These are the `Facts` that its criterion judges."""

    check: Check
    now: datetime
    source: Source | None = None
    window: Window = field(default_factory=Window)
    error: RuleError | None = None
    values: dict[Measurement[Any], Any] = field(default_factory=dict)

    def __getitem__(self, measurement: Measurement[T]) -> T:
        value: T = self.values[measurement]
        if isinstance(value, RuleError):
            raise value.with_traceback(None)
        return value


class Run:
    def __init__(
        self,
        spark: SparkSession,
        settings: Settings,
        entities: Iterable[Entity],
        tables: Mapping[str, Supplied],
    ) -> None:
        self.spark, self.settings = spark, settings
        self.views = Views(spark)
        self.catalog = Catalog(self.views, entities, tables)
        self.scopes = Scopes(self.catalog, settings.now)
        self._windows: dict[tuple[Source, Incremental, Bookmark], Window] = {}
        self.planner = Planner(
            self.views,
            lambda: self.catalog.sources,
            settings.num_threads,
            settings.dry_run,
            settings.on_query,
            settings.on_progress,
        )

    def open(self, checks: Sequence[Check]) -> None:
        """Open the checked tables side by side. One that fails says so when its rules run."""

        def open_one(entity: Entity) -> None:
            with suppress(RuleError):
                self.catalog.source(entity)

        entities = list(dict.fromkeys(check.rows.entity for check in checks))
        in_parallel(self.spark, open_one, entities, self.settings.num_threads)

    def measure(self, checks: Sequence[Check], past: Past) -> list[Findings]:
        findings = [self._begin(check) for check in checks]
        self._find_windows(
            [found for found in findings if found.source and found.check.incremental], past
        )
        # A checked file's lines are counted in its shared scan, another's once SQL has named it.
        lines = self._well_formed(findings)
        self._take([*findings, *lines], past)
        lines += (later := self._well_formed(findings, done=lines))
        self._take(later, past)
        self._fail_changed(findings)
        return [*findings, *filter(_has_bad_lines, lines)]

    def window(
        self,
        source: Source,
        mode: Incremental,
        bookmark: Bookmark,
        read_manifest: Callable[[str], bytes],
    ) -> Recipe[Window]:
        key = (source, mode, bookmark)
        if key not in self._windows:
            clock = Clock(self.settings.now)
            self._windows[key] = yield from find_window(*key, clock, self.views, read_manifest)
        return self._windows[key]

    def _fail_changed(self, findings: list[Findings]) -> None:
        for source in self.catalog.sources:
            try:
                source.require_unchanged()
            except RuleError as error:
                for found in findings:
                    if found.source is source or found.check.may_read_other_tables():
                        found.error = error

    def _begin(self, check: Check) -> Findings:
        found = Findings(check, self.settings.now)
        try:
            found.source = self.catalog.source(check.rows.entity)
            for name in (check.column, *check.reference_columns):
                if name and name != "*" and (check.row_rule or name != check.column):
                    found.source.table.column(name)
        except RuleError as error:
            found.error = error
        return found

    def _find_windows(self, findings: list[Findings], past: Past) -> None:
        keys = [rule_key(found) for found in findings]
        bookmarks = past.bookmarks(keys) if keys else {}
        wanted = [
            (found.source, found.check.incremental, bookmarks.get(key, Bookmark()))
            for found, key in zip(findings, keys, strict=True)
        ]
        windows = self.planner.run({want: self.window(*want, past.manifest) for want in wanted})  # type: ignore[arg-type]
        for found, want in zip(findings, wanted, strict=True):
            if isinstance(windows[want], RuleError):
                found.error = windows[want]
            else:
                found.window = windows[want] or Window()

    def _well_formed(
        self, findings: list[Findings], done: Sequence[Findings] = ()
    ) -> list[Findings]:
        """A check of the lines of each text file that the run has opened."""
        lines = []
        checked = [found.check.rows.entity for found in findings if found.source]
        seen = {found.source for found in done}
        for entity in dict.fromkeys([*checked, *self.catalog.opened_entities]):
            source = self.catalog.source(entity)
            if source.table.malformed and source not in seen:
                seen.add(source)
                own = [found for found in findings if found.source is source]
                windows = {found.window.new for found in own}
                window = Window(windows.pop() if len(windows) == 1 else None)
                check = well_formed_check(entity, [found.check for found in own])
                lines.append(Findings(check, self.settings.now, source, window))
        return lines

    def _take(self, findings: list[Findings], past: Past) -> None:
        wanted = [
            (found, measurement, _new_rows(found, measurement))
            for found in findings
            if not found.error
            for measurement in (*found.check.needs(), *found.check.may_use())
        ]
        keys = grouped_keys(measurement for _, measurement, new in wanted if new is None)
        recipes = partial(Recipes, self.catalog, self.scopes, self.planner, keys=keys)
        taken = self.planner.run(
            {
                (measurement, new): recipes(new).measure(measurement)
                for _, measurement, new in wanted
                if not isinstance(measurement, History)
            }
        )
        histories: dict[tuple[str, str], list[tuple[Findings, History]]] = defaultdict(list)
        for found, measurement, new in wanted:
            if isinstance(measurement, History):
                histories[rule_key(found)[:2]].append((found, measurement))
            else:
                found.values[measurement] = taken[measurement, new]
        for (location, binding_id), asked in histories.items():
            longest_last = sorted(
                (history for _, history in asked), key=lambda history: history.runs
            )
            series = past.series(location, binding_id, {h.series: h.runs for h in longest_last})
            for found, history in asked:
                found.values[history] = tuple(series.get(history.series, [])[: history.runs])


def rule_key(found: Findings) -> RuleKey:
    assert found.source
    check = found.check
    return RuleKey(found.source.location, check.binding_id, check.rule_id, check.fingerprint)


def well_formed_check(entity: Entity, beside: Sequence[Check]) -> Check:
    rule = RowRule(Rows(entity), IsWellFormed())
    return Check(
        binding_id=entity.id.upper(),
        rule_id=WELL_FORMED,
        description="Every record of the file can be read, and has as many fields as the header",
        rows=rule.rows,
        criterion=EnoughRowsPass(rule),
        row_rule=rule,
        threshold=1.0,
        severity="error" if any(check.severity == "error" for check in beside) else None,
    )


def _has_bad_lines(found: Findings) -> bool:
    assert found.check.row_rule
    with suppress(RuleError):
        tally = found[RowTally(found.check.row_rule)]
        return tally is not None and tally.failed > 0
    return False


def _new_rows(found: Findings, measurement: Measurement[Any]) -> Scope | None:
    """A window narrows only the check's own table."""
    rows = getattr(getattr(measurement, "rule", measurement), "rows", None)
    return found.window.new if rows and rows.entity == found.check.rows.entity else None
