"""Writes the passed and the rejected rows of a table."""

import logging
from dataclasses import replace

from pyspark.sql import DataFrame

from clouddq_spark.checks.tables import Policy
from clouddq_spark.engine.faults import as_rule_error
from clouddq_spark.engine.incremental import Window
from clouddq_spark.engine.run import WELL_FORMED
from clouddq_spark.engine.sorting import Sorter
from clouddq_spark.errors import RuleError, RunError
from clouddq_spark.outputs.rows.folder import OutputFolder
from clouddq_spark.outputs.rows.formats import FORMATS
from clouddq_spark.outputs.rows.state import Batch

log = logging.getLogger(__name__)

__all__ = ["FORMATS", "OutputFolder", "write_rows"]


def write_rows(sorter: Sorter, folder: OutputFolder, policy: Policy, format: str | None) -> None:
    try:
        with as_rule_error(), sorter.run.planner.holding():
            _write(sorter, folder, policy, format)
    except RuleError as error:
        raise RunError(
            f"The rows of {sorter.entity.id} were not written to {folder.root}: {error}"
        ) from None


def _write(sorter: Sorter, folder: OutputFolder, policy: Policy, format: str | None) -> None:
    run, source = sorter.run, sorter.run.catalog.source(sorter.entity)
    format = format or (source.format if source.format in FORMATS else "parquet")
    checks = [found.check for found, _ in sorter.judged if found.check.rule_id != WELL_FORMED]
    mode = checks[0].incremental if all(check.incremental for check in checks) else None
    if sorter.unevaluated:
        log.warning(
            "No rows of %s were written as passed: a rule could not be evaluated", sorter.entity.id
        )
        if mode:
            return
    state = folder.state()
    batch = Batch.new(
        run.settings.invocation_id, source.location, [check.binding_id for check in checks]
    )
    window = Window()
    if mode:
        # The folder keeps its own position, so no crash or new rule skips or doubles a row.
        recipe = run.window(source, mode, state.bookmark(batch), folder.manifest)
        window = run.planner.run({"window": recipe})["window"]
        if isinstance(window, RuleError):
            raise window
        batch = replace(
            batch, start=window.start, end=window.end, is_final=run.settings.progress_watermark
        )
    sorter = replace(sorter, new=window.new)
    sorter.prepare()
    frames: dict[str, DataFrame] = {} if sorter.unevaluated else {"passed": sorter.passed()}
    if policy == "isolate":
        frames["rejected"] = sorter.rejected()
    with folder.staged(batch, frames, str(format)):
        source.require_unchanged()
        folder.commit(state, state.after(batch, str(format), tuple(frames)), window.manifest)
    log.info(
        "Wrote the %s rows of %s to %s", " and ".join(frames) or "no", sorter.entity.id, folder.root
    )
