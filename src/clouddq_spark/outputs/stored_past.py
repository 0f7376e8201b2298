"""Positions and earlier metrics, read back from the summary table."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Any

from clouddq_spark.engine.faults import SPARK_ERRORS, root_cause
from clouddq_spark.engine.incremental import Bookmark, Clock
from clouddq_spark.engine.past import Past, RuleKey
from clouddq_spark.engine.views import Views
from clouddq_spark.errors import RunError
from clouddq_spark.outputs.summary import SummaryTable
from clouddq_spark.sql.templates import render


class StoredPast(Past):
    """Looks at recent rows first, which spares it the files that years of runs have left."""

    def __init__(
        self, table: SummaryTable, invocation_id: str, now: datetime, *, repeated: bool
    ) -> None:
        self._table, self._now, self._views = table, now, Views(table.spark)
        frame = table.current()
        self._values = {
            "summary": frame is not None and self._views.add(frame, "summary"),
            "invocation_id": invocation_id,
            "repeated": repeated,
        }

    def bookmarks(self, rules: Collection[RuleKey]) -> Mapping[RuleKey, Bookmark]:
        found: dict[RuleKey, Bookmark] = {}
        recently = self._now - timedelta(days=8)
        for since in (recently, None):
            if missing := [rule for rule in rules if rule not in found]:
                earliest = Clock(recently).position().rstrip("}")
                for *key, latest, start, end in self._ask(
                    "bookmarks", rules=missing, since=since, position_since=earliest
                ):
                    if end or latest:
                        found.setdefault(
                            RuleKey(*key), Bookmark(start, end) if end else Bookmark(latest)
                        )
        return found

    def series(
        self, location: str, binding_id: str, runs: Mapping[str, int]
    ) -> Mapping[str, list[float]]:
        found: dict[str, list[float]] = {}
        for since in (self._now - timedelta(days=2 * max(runs.values()) + 7), None):
            if short := {name: n for name, n in runs.items() if len(found.get(name, ())) < n}:
                found.update({name: [] for name in short})
                for name, value in self._ask(
                    "series", location=location, binding_id=binding_id, runs=short, since=since
                ):
                    found[name].append(value)
        return found

    def manifest(self, name: str) -> bytes:
        return self._table.manifest(name).read()

    def _ask(self, template: str, **values: object) -> list[tuple[Any, ...]]:
        if not self._values["summary"]:
            return []
        try:
            return list(
                self._views.frame(render(f"summary/{template}", **self._values, **values)).collect()
            )
        except SPARK_ERRORS as error:
            raise RunError(
                f"Cannot read the summary table {self._table.target}: {root_cause(error)}"
            ) from None
