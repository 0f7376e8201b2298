"""From what was measured to the rows of the summary."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from clouddq_spark.checks.check import Verdict
from clouddq_spark.checks.measurements import (
    ColumnOf,
    Files,
    RowCount,
    RowsReturned,
    RowTally,
    Schema,
)
from clouddq_spark.checks.result import Result
from clouddq_spark.checks.row_tests import NotNull
from clouddq_spark.engine.failing_rows import failed_records_query
from clouddq_spark.engine.faults import DataError
from clouddq_spark.engine.run import Findings, Run
from clouddq_spark.errors import RuleError

LONGEST_SQL_SHOWN = 1000


def judge(run: Run, findings: Sequence[Findings]) -> list[tuple[Findings, Result]]:
    """One result for each of the findings. After a dry run, only for those with an error."""
    results, recorded = [], set[tuple[str | None, str, str]]()
    # The longest first, so that masking one secret leaves no part of another.
    hidden = "|".join(map(re.escape, sorted(run.catalog.secrets, key=len, reverse=True)))
    for found in findings:
        result = _result(run, found)
        if result is None:
            continue
        # Rules that share a metric record it once, or each run would count twice in its history.
        owner = (result.location, result.rule_binding_id)
        series = {name: v for name, v in result.series.items() if (*owner, name) not in recorded}
        recorded.update((*owner, name) for name in series)
        message = (
            re.sub(hidden, "***", result.message) if hidden and result.message else result.message
        )
        results.append((found, replace(result, series=series, message=message)))
    return results


def _result(run: Run, found: Findings) -> Result | None:
    check, blank = found.check, _blank(run, found)
    try:
        if found.error:
            raise found.error.with_traceback(None)
        for measurement in check.needs():
            # Whether a column or a file is there can itself be the question.
            if not isinstance(measurement, ColumnOf | Schema | Files):
                found[measurement]
        if run.settings.dry_run:
            return None
        verdict = check.criterion.judge(found)
        counts = _counts(found)
        failing = counts.get("failed_count") or counts.get("complex_rule_validation_errors_count")
        query = run.views.standalone(failed_records_query(run, found)) if failing else ""
    except RuleError as error:
        outcome = None if check.is_analyzer else check.outcome_on_error
        return replace(blank, outcome=outcome, evaluated=False, message=_cause(error, found))
    return replace(
        blank,
        **counts,
        failed_records_query=query,
        outcome=None if check.is_analyzer else "PASS" if verdict.passed else "FAIL",
        message=_message(verdict, found),
        metrics={name: float(value) for name, value in verdict.metrics.items()},
        series={name: float(value) for name, value in verdict.series.items()},
    )


def _blank(run: Run, found: Findings) -> Result:
    check, source, settings = found.check, found.source, run.settings
    entity = check.rows.entity
    column = source and check.column and source.table.find(check.column)
    started = f"{settings.now:%Y-%m-%d %H:%M:%S.%f}+00"
    watermark = str(settings.progress_watermark).lower()
    return Result(
        invocation_id=settings.invocation_id,
        execution_ts=settings.now,
        rule_binding_id=check.binding_id,
        rule_id=check.rule_id,
        table_id=entity.table_id or run.catalog.place_of(entity),
        column_id=column.name if column else check.column,
        dimension=check.dimension,
        metadata_json_string=json.dumps(dict(check.metadata), sort_keys=True, default=str),
        configs_hashsum=check.configs_hashsum or check.fingerprint,
        dataplex_lake=entity.dataplex_lake,
        dataplex_zone=entity.dataplex_zone,
        dataplex_asset_id=entity.dataplex_asset_id,
        dq_run_id=f"{check.binding_id}_{check.rule_id}_{started}_{watermark}",
        progress_watermark=settings.progress_watermark,
        last_modified=source.last_modified if source else None,
        severity=check.severity or settings.severity,
        threshold=check.threshold,
        description=check.description,
        location=source.location if source else None,
        version=source.version if source else None,
        rule_fingerprint=check.fingerprint or None,
        window_start=found.window.start,
        position=found.window.end,
    )


def _counts(found: Findings) -> dict[str, Any]:
    check = found.check
    counts: dict[str, Any] = {"rows_validated": found[RowCount(check.rows)]}
    if check.statement:
        errors = found[RowsReturned(check.rows, check.statement)]
        counts["complex_rule_validation_errors_count"] = errors
        counts["complex_rule_validation_success_flag"] = not errors
    if check.row_rule:
        tally = found[RowTally(check.row_rule)]
        counts["rows_validated"] = tally.rows
        kinds = (
            ("success", "failed")
            if isinstance(check.row_rule.test, NotNull)
            else ("success", "failed", "null")
        )
        # As in CloudDQ, with no rows there are no counts either.
        for kind in kinds if tally.rows else ():
            counts[f"{kind}_count"] = getattr(tally, kind)
            counts[f"{kind}_percentage"] = getattr(tally, kind) / tally.rows
    return counts


def _message(verdict: Verdict, found: Findings) -> str | None:
    sentences = [verdict.message]
    rule = found.check.row_rule
    if rule and not verdict.passed and (tally := found[RowTally(rule)]).unreadable:
        sentences.append(f"In {tally.unreadable:,}, a cell is no number or date.")
        if tally.unreadable > tally.success:
            sentences.append(
                "If the file spells them its own way, give the entity the option "
                "`dateFormat`, `decimal` or `thousands`."
            )
    return " ".join(filter(None, (*sentences, found.window.note))) or None


def _cause(error: RuleError, found: Findings) -> str:
    written = [sql.text for sql in found.check.user_sql()] if isinstance(error, DataError) else []
    return f"{error} SQL: {'; '.join(written)[:LONGEST_SQL_SHOWN]}" if written else str(error)
