"""The whole job, in order: refuse what is unsafe, check, then deliver."""

import logging
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from datetime import datetime, timezone
from functools import partial

from clouddq_spark.api.options import Options
from clouddq_spark.api.results import Results, plan_outputs
from clouddq_spark.checks.check import Check
from clouddq_spark.checks.measurements import History
from clouddq_spark.checks.tables import Entity
from clouddq_spark.engine.faults import quiet_pyspark
from clouddq_spark.engine.past import Past
from clouddq_spark.engine.run import Findings, Run, Settings
from clouddq_spark.engine.verdicts import judge
from clouddq_spark.errors import DeliveryError, RunError, did_you_mean
from clouddq_spark.outputs.stored_past import StoredPast
from clouddq_spark.outputs.summary import SummaryTable
from clouddq_spark.outputs.tags import tag_table
from clouddq_spark.runtime.session import get_spark

log = logging.getLogger(__name__)


def execute(
    checks: Sequence[Check],
    entities: Sequence[Entity],
    options: Options,
    *,
    filtered_rows_pass: bool = True,
) -> Results:
    for unknown in options.keys() - Options.__optional_keys__:
        hint = did_you_mean(unknown, Options.__optional_keys__)
        raise TypeError(f"There is no option {unknown!r}. {hint}".strip())
    spark = options.get("spark") or get_spark()
    entities = list(dict.fromkeys([*(check.rows.entity for check in checks), *entities]))
    run = Run(spark, _settings(options), entities, options.get("tables") or {})
    with quiet_pyspark(), run.planner.holding():
        summary = (
            SummaryTable(spark, os.fspath(target))
            if (target := options.get("summary_table"))
            else None
        )
        past = _past(summary, run, options)
        run.planner.writes_rows = bool(options.get("output"))
        run.open(checks)
        _refuse_unsafe_outputs(run, checks, summary, options)
        with run.planner.tuned():
            findings = run.measure(checks, past)
        results = Results(run, judge(run, findings), filtered_rows_pass=filtered_rows_pass)
        _warn_of_oversights(run, checks, summary)
        if not run.settings.dry_run:
            _deliver(results, list(_deliveries(run, results, findings, summary, options)))
    return results


def _settings(options: Options) -> Settings:
    given = {field.name: options.get(field.name) for field in fields(Settings)}
    given.update(
        invocation_id=given["invocation_id"] or str(uuid.uuid4()), now=datetime.now(timezone.utc)
    )
    return Settings(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]


def _past(summary: SummaryTable | None, run: Run, options: Options) -> Past:
    if summary is None:
        return Past()
    settings = run.settings
    return StoredPast(
        summary, settings.invocation_id, settings.now, repeated=bool(options.get("invocation_id"))
    )


def _refuse_unsafe_outputs(
    run: Run, checks: Sequence[Check], summary: SummaryTable | None, options: Options
) -> None:
    for report in map(str, options.get("reports", ())):
        from clouddq_spark.outputs.reports import report_format

        report_format(report)
    if output := options.get("output"):
        entities = list(dict.fromkeys(check.rows.entity for check in checks))
        policy, format = options.get("policy"), options.get("output_format")
        keep = [summary.folder] if summary and summary.folder else []
        plan_outputs(run, entities, output, policy, format, default="warn", keep=keep)
    elif options.get("policy") not in (None, "warn"):
        raise RunError("A policy that writes rows needs an output folder.")


def _warn_of_oversights(run: Run, checks: Sequence[Check], summary: SummaryTable | None) -> None:
    for name in run.catalog.unused_names():
        known = [
            part
            for entity in run.catalog.opened_entities
            for part in (entity.id, *entity.name[-1:])
        ]
        log.warning("No rule reads the table given as %s. %s", name, did_you_mean(name, known))
    needs_past = (
        c.incremental or any(isinstance(m, History) for m in c.criterion.needs()) for c in checks
    )
    if summary is None and any(needs_past):
        log.warning("With no summary table there are no earlier runs: this counts as the first")


def _deliveries(
    run: Run,
    results: Results,
    findings: list[Findings],
    summary: SummaryTable | None,
    options: Options,
) -> Iterator[Callable[[], None]]:
    if output := options.get("output"):
        yield partial(
            results.write,
            output,
            options.get("policy"),
            options.get("output_format"),
            default="warn",
        )
    if summary and results.rows:
        read = (
            [source.location for source in run.catalog.sources]
            if options.get("invocation_id")
            else None
        )
        manifests = dict(found.window.manifest for found in findings if found.window.manifest)
        yield partial(summary.append, results.rows, replace_in=read, manifests=manifests)
    for source in run.catalog.sources if options.get("tag_tables") else ():
        yield partial(tag_table, run.views, source, results.rows)
    for report in options.get("reports", ()):
        yield partial(results.report, report, all_records=options.get("report_all_records", False))


def _deliver(results: Results, deliveries: list[Callable[[], None]]) -> None:
    """One output that fails does not hold back the others."""
    faults = []
    for deliver in deliveries:
        try:
            deliver()
        except (RunError, OSError) as error:
            faults.append(str(error))
    if faults:
        raise DeliveryError("\n".join(faults), results)
