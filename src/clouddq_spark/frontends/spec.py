"""What a loaded spec gives the engine, and what every front end does to get there."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from clouddq_spark.checks.check import Check
from clouddq_spark.checks.tables import Entity, Sql
from clouddq_spark.errors import Problem
from clouddq_spark.frontends.reading.nodes import mistake


@dataclass(frozen=True)
class Spec:
    checks: tuple[Check, ...]
    """In the spec's order: one for each binding, rule and column."""
    entities: tuple[Entity, ...]
    """Also those that no check reads, since rule SQL may name them."""
    warnings: tuple[Problem, ...] = ()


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


def told_apart(checks: Iterable[Check]) -> tuple[Check, ...]:
    """Numbers the repeats of a rule (`RANGE`, `RANGE_2`), so that each has a row in the summary."""
    checks = list(checks)
    taken = {(check.binding_id, check.rule_id) for check in checks}
    numbers: Counter[tuple[str, str, str | None]] = Counter()
    for index, check in enumerate(checks):
        key = (check.binding_id, check.rule_id, check.column)
        numbers[key] += 1
        if numbers[key] > 1:
            while (check.binding_id, f"{check.rule_id}_{numbers[key]}") in taken:
                numbers[key] += 1
            checks[index] = replace(check, rule_id=f"{check.rule_id}_{numbers[key]}")
    return tuple(checks)
