"""What a loaded spec gives the engine, and what every front end does to get there."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from clouddq_spark.checks.check import Check
from clouddq_spark.checks.tables import Entity, Sql
from clouddq_spark.errors import Problem
from clouddq_spark.frontends.reading.nodes import mistake

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Spec:
    checks: tuple[Check, ...]
    """In the spec's order: one for each binding, rule and column."""
    entities: tuple[Entity, ...]
    """Also those that no check reads, since rule SQL may name them."""
    warnings: tuple[Problem, ...] = ()


def log_warnings(warnings: Iterable[Problem]) -> None:
    for warning in warnings:
        log.warning("%s", warning)


def read_only(sql: Sql, *, query: bool = False) -> Sql:
    """Refuses all but one read-only query or expression. SQL that is merely wrong gets through."""
    if reason := _refusal(sql, query):
        raise mistake(sql.at, reason)
    return sql


@lru_cache(maxsize=256)
def _refusal(sql: Sql, query: bool) -> str | None:
    # Imported late, as sqlglot takes longer to load than a spec without SQL does to read.
    from clouddq_spark.sql.parsing import refusal

    return refusal(sql, query=query)


def row_filters(condition: Sql) -> tuple[Sql, ...]:
    return () if condition.text.strip().lower() == "true" else (read_only(condition),)


def told_apart(rule_ids: Sequence[str]) -> list[str]:
    """Numbers a binding's repeats (`RANGE`, `RANGE_2`), so that each has its row in the summary."""
    taken = set(rule_ids)
    numbers: Counter[str] = Counter()
    distinct = []
    for rule_id in rule_ids:
        numbers[rule_id] += 1
        while numbers[rule_id] > 1 and f"{rule_id}_{numbers[rule_id]}" in taken:
            numbers[rule_id] += 1
        distinct.append(f"{rule_id}_{numbers[rule_id]}" if numbers[rule_id] > 1 else rule_id)
    return distinct
