"""The dashboard: scores over time, what changed, and what is no longer checked."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from itertools import takewhile
from typing import Any

from pyspark.sql import Row

from clouddq_spark.checks.result import Result
from clouddq_spark.outputs.reports import html, wording
from clouddq_spark.outputs.reports.history import (
    MOST_RULES,
    MOST_TABLES,
    RULE,
    SECOND,
    TREND_RUNS,
    History,
)

SECTIONS = {
    "newly-failed": "Newly failed",
    "recovered": "Recovered",
    "still-failing": "Still failing",
    "passing": "Passing",
    "analyzers": "Analyzers",
    "retired": "No longer run",
}


@dataclass(frozen=True)
class Table:
    name: str
    last_checked: datetime
    stopped: bool
    passed: int
    total: int

    @property
    def score(self) -> float:
        return 100 * self.passed / self.total if self.total else math.inf


@dataclass(frozen=True)
class Rule:
    latest: Result
    current: bool
    """Whether it was part of its binding's latest run, and that binding has not stopped."""
    unit: str
    trend: Sequence[Row]
    """`at`, `status` and `value` of its latest results, oldest first."""

    @property
    def streak(self) -> int:
        """For how many runs it has passed, or not passed."""
        passes = [point.status == "PASS" for point in reversed(self.trend)]
        return len(list(takewhile(lambda passed: passed == passes[0], passes)))

    @property
    def section(self) -> str:
        if not self.current:
            return "retired"
        if wording.is_problem(self.latest):
            return "newly-failed" if self.streak == 1 else "still-failing"
        if self.latest.outcome is None:
            return "analyzers"
        return "recovered" if self.streak == 1 < len(self.trend) else "passing"

    @property
    def standing(self) -> str:
        state = "Failing" if wording.is_problem(self.latest) else "Passing"
        last_run = f"Last run {wording.moment(self.latest.execution_ts)}."
        if self.section in ("analyzers", "retired"):
            return last_run
        if self.streak == TREND_RUNS:
            return f"{last_run} {state} for at least {TREND_RUNS} runs."
        return f"{last_run} {state} since {wording.moment(_instant(self.trend[-self.streak].at))}."

    @property
    def bars(self) -> dict[str, str]:
        """An SVG path for each status. Problems are taller, so they show without colour too."""
        paths: dict[str, str] = defaultdict(str)
        for place, (_, status, _) in enumerate(self.trend, TREND_RUNS - len(self.trend)):
            paths[status] += f"M{5 * place + 2} 18v-{18 if status in ('FAIL', 'ERROR') else 8}"
        return paths

    @property
    def chart(self) -> dict[str, Any]:
        values = (point.value for point in self.trend)
        return {
            "unit": self.unit,
            "times": [point.at // SECOND for point in self.trend],
            "values": [v if v is not None and math.isfinite(v) else None for v in values],
        }


def page(history: History, now: datetime) -> Iterator[str]:
    scores = _score_chart(history.scores)
    passed, total = Counter[str | None](), Counter[str | None]()
    for series in scores["series"]:
        passed[series["table"]] += series["passed"][-1]
        total[series["table"]] += series["total"][-1]
    tables = [
        Table(name, _instant(row.last_at), _instant(row.due) < now, passed[name], total[name])
        for row in history.tables[:MOST_TABLES]
        for name in [wording.one_line(row.table_id)]
    ]
    sections = defaultdict(list)
    for rule in map(_rule, history.rules[:MOST_RULES]):
        sections[rule.section].append(rule)
    return html.page(
        "dashboard",
        days=history.days,
        now=now,
        score=100 * passed.total() / total.total() if total.total() else None,
        scores=scores,
        tables=tables,
        choices=[(tag, title, len(sections[tag])) for tag, title in SECTIONS.items()],
        sections=sections,
        trend_runs=TREND_RUNS,
        most_tables=MOST_TABLES if len(history.tables) > MOST_TABLES else None,
        most_rules=MOST_RULES if len(history.rules) > MOST_RULES else None,
    )


def _score_chart(scores: Sequence[Row]) -> dict[str, Any]:
    """Tallies for each table and dimension, at the end of every period in which something ran."""
    ran_at: dict[int, int] = {}
    for row in scores:
        for period, at, _, _ in row.points:
            if at is not None:
                ran_at[period] = max(at, ran_at.get(period, at))
    periods = sorted(ran_at)
    tables = {wording.one_line(row.table_id) for row in scores if row.table_id}
    return {
        "times": [ran_at[period] // SECOND for period in periods],
        "labels": [(name, wording.short_name(name)) for name in sorted(tables)],
        "series": [_series(row, periods) for row in scores],
    }


def _series(row: Row, periods: Sequence[int]) -> dict[str, Any]:
    points = {period: (passed, total) for period, _, passed, total in row.points}
    passed, total = zip(*(points.get(period, (0, 0)) for period in periods), strict=True)
    return {
        "table": row.table_id and wording.one_line(row.table_id),
        "dimension": row.dimension and wording.one_line(row.dimension),
        "passed": passed,
        "total": total,
    }


def _rule(row: Row) -> Rule:
    columns = {name: row[name] for name in RULE} | row.latest.asDict()
    stated = {name: value for name, value in columns.items() if value is not None}
    latest = Result(execution_ts=_instant(row.at), **stated)
    return Rule(latest, row.current, wording.one_line(row.unit or ""), row.trend)


def _instant(microseconds: int) -> datetime:
    return datetime.fromtimestamp(0, timezone.utc) + timedelta(microseconds=microseconds)
