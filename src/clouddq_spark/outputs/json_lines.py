"""The lines of `--summary_to_stdout`, in CloudDQ's shape: one JSON object with a single key."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import datetime, timezone
from typing import Any

from clouddq_spark.checks.result import Result


def run_configs_line(arguments: Mapping[str, Any]) -> str:
    """The caller leaves secrets out of `arguments`."""
    return _line("clouddq_run_configs", arguments)


def summary_line(result: Result) -> str:
    columns = {column.name: getattr(result, column.name) for column in fields(result)}
    return _line("clouddq_summary_statistics", columns)


def completion_line(
    *,
    invocation_id: str,
    target: str | None,
    summary_to_stdout: bool,
    binding_ids: Iterable[str],
    results: Sequence[Result],
) -> str:
    ran_at = max((result.execution_ts for result in results), default=datetime.now(timezone.utc))
    completion = {
        "invocation_id": invocation_id,
        "target_bigquery_summary_table": target,
        "summary_to_stdout": summary_to_stdout,
        "target_rule_binding_ids": list(binding_ids),
        "partition_date": ran_at.astimezone(timezone.utc).date(),
        "num_rows_loaded_to_target_table": len(results),
    }
    return _line("clouddq_job_completion_config", completion)


def _line(kind: str, content: Mapping[str, Any]) -> str:
    return json.dumps({kind: _plain(content)}, allow_nan=False, default=str)


def _plain(value: Any) -> Any:
    match value:
        case float() if not math.isfinite(value):
            # JSON has no such numbers, so they become the strings NaN, Infinity and -Infinity.
            return json.dumps(value)
        case datetime():
            return f"{value.astimezone(timezone.utc):%Y-%m-%dT%H:%M:%S.%fZ}"
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case _:
            return value
