"""A result: one row of the summary table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from clouddq_spark.checks.check import Severity

Outcome = Literal["PASS", "FAIL", "ERROR"]
CLOUDDQ_COLUMN_COUNT = 25


@dataclass(frozen=True, kw_only=True)
class Result:
    """The summary's columns, in order: CloudDQ's 25, then ours. Times are in UTC."""

    invocation_id: str
    execution_ts: datetime
    rule_binding_id: str
    rule_id: str
    table_id: str
    column_id: str | None = None
    dimension: str | None = None
    metadata_json_string: str = "{}"
    configs_hashsum: str = ""
    dataplex_lake: str | None = None
    dataplex_zone: str | None = None
    dataplex_asset_id: str | None = None
    dq_run_id: str = ""
    progress_watermark: bool = True
    rows_validated: int | None = None
    complex_rule_validation_errors_count: int | None = None
    complex_rule_validation_success_flag: bool | None = None
    last_modified: datetime | None = None
    success_count: int | None = None
    success_percentage: float | None = None
    failed_count: int | None = None
    failed_percentage: float | None = None
    null_count: int | None = None
    null_percentage: float | None = None
    failed_records_query: str = ""

    outcome: Outcome | None = None
    """None for an analyzer."""
    severity: Severity = "warn"
    threshold: float | None = None
    description: str = ""
    message: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    evaluated: bool = True
    """False for an ERROR, and for a DQDL rule that broke, whose outcome is FAIL."""
    location: str | None = None
    version: int | None = None
    rule_fingerprint: str | None = None
    window_start: str | None = None
    position: str | None = None
    series: dict[str, float] = field(default_factory=dict)


def score(results: Iterable[Result]) -> float | None:
    """The percentage of rules that passed. None when there is no rule."""
    passes = [result.outcome == "PASS" for result in results if result.outcome]
    return 100 * sum(passes) / len(passes) if passes else None


@dataclass(frozen=True)
class Sample:
    """Failing rows as text: the record number in a CSV, the checked and the reference columns."""

    columns: tuple[str, ...]
    rows: Iterable[tuple[str | None, ...]]


Sampler = Callable[[Result, int | None], Sample | None]
"""Gives at most so many failing rows of a result, or with None streams them all.

A result that has no rows to show, such as a table-level rule's, gives None.
"""
