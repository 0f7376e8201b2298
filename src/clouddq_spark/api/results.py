"""What a run gives back."""

import os
from collections.abc import Iterator, Sequence
from typing import cast, overload

from pyspark.sql import DataFrame

from clouddq_spark.api.options import Path
from clouddq_spark.checks.result import Result, Sample, score
from clouddq_spark.checks.tables import Entity, Policy
from clouddq_spark.engine import failing_rows
from clouddq_spark.engine.faults import quiet_pyspark
from clouddq_spark.engine.run import WELL_FORMED, Findings, Run
from clouddq_spark.engine.sorting import Sorter
from clouddq_spark.engine.sources import inputs_of
from clouddq_spark.errors import RunError, did_you_mean
from clouddq_spark.outputs.frames import frame_of, summary_frame
from clouddq_spark.outputs.rows import FORMATS, OutputFolder, write_rows
from clouddq_spark.runtime.files import File, locate

POLICIES = ("warn", "isolate", "purge")


class Results(Sequence[Result]):
    """One result for each rule, in the spec's order. Frames are computed when they are used."""

    def __init__(
        self,
        run: Run,
        judged: Sequence[tuple[Findings, Result]],
        *,
        filtered_rows_pass: bool = True,
    ) -> None:
        self._run, self._judged, self._filtered_rows_pass = run, judged, filtered_rows_pass
        self._rules = [result for found, result in judged if not found.check.is_analyzer]
        self.analyzers = [result for found, result in judged if found.check.is_analyzer]
        """DQDL's analyzers, which have metrics and no outcome."""
        self.invocation_id = run.settings.invocation_id

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | Sequence[Result]:
        return self._rules[index]

    def __len__(self) -> int:
        return len(self._rules)

    def __iter__(self) -> Iterator[Result]:
        return iter(self._rules)

    def __repr__(self) -> str:
        from clouddq_spark.outputs.console import result_lines

        return "\n".join(result_lines(self.rows))

    def _repr_html_(self) -> str:
        from clouddq_spark.outputs.reports import notebook_table

        return notebook_table(self.rows)

    @property
    def rows(self) -> list[Result]:
        """The rows of the summary: the rules, and the analyzers too."""
        return [result for _, result in self._judged]

    @property
    def passed(self) -> bool:
        """Whether every rule passed, whatever its severity."""
        return all(result.outcome == "PASS" for result in self)

    @property
    def score(self) -> float | None:
        """The percentage of rules that passed."""
        return score(self)

    def to_df(self) -> DataFrame:
        """The rows as they are stored in the summary table."""
        return summary_frame(self._run.spark, self.rows)

    def to_glue_df(self) -> DataFrame:
        """Glue's shape: `Name`, `Description`, `Result`, `ResultId`, `EvaluationMessage`."""
        names = ("Name", "Description", "Result", "ResultId", "EvaluationMessage")
        cells = (
            (r.rule_id, r.description, r.outcome, r.invocation_id, _glue_message(r)) for r in self
        )
        rows = [dict(zip(names, row, strict=True)) for row in cells]
        return frame_of(self._run.spark, rows, dict.fromkeys(names, "string"))

    def failed_rows(self, binding_id: str, rule_id: str, column: str | None = None) -> DataFrame:
        """What the rule's `failed_records_query` returns. `column` picks among `column_ids`."""
        wanted = f"{binding_id}.{rule_id}"
        names = [f"{result.rule_binding_id}.{result.rule_id}" for result in self.rows]
        matches = [
            (found, result)
            for name, (found, result) in zip(names, self._judged, strict=True)
            if name.lower() == wanted.lower()
            and (not column or column.lower() == (result.column_id or "").lower())
        ]
        if not matches:
            raise RunError(
                f"There is no result for {wanted}. {did_you_mean(wanted, names)}".strip()
            )
        if len(matches) > 1:
            raise RunError(f"{wanted} was checked on several columns. Name one.")
        found, result = matches[0]
        if not result.evaluated:
            raise RunError(f"{wanted} could not be evaluated: {result.message}")
        return self._run.views.frame(failing_rows.failed_records_query(self._run, found))

    def passed_rows(self, entity: str | None = None) -> DataFrame:
        """The rows that no rule failed. Name the entity if the run checked several."""
        return self._only_sorter(entity).passed()

    def rejected_rows(self, entity: str | None = None) -> DataFrame:
        """The other rows, with `_dq_failed_rules` and `_dq_invocation_id`."""
        return self._only_sorter(entity).rejected()

    def row_outcomes(self, entity: str | None = None) -> DataFrame:
        """Glue's shape: every row, with the `DataQualityRules…` columns."""
        return self._only_sorter(entity).outcomes(filtered_rows_pass=self._filtered_rows_pass)

    def write(
        self,
        output: Path,
        policy: Policy | None = None,
        format: str | None = None,
        *,
        default: Policy = "isolate",
    ) -> None:
        """Write `passed`, and under `isolate` also `rejected`, in a folder for each entity.

        With no `policy` it is the entity's own, or else the `default`.
        """
        sorters = [sorter for sorter in self._sorters() if sorter.judged[0][0].source]
        entities = [sorter.entity for sorter in sorters]
        plans = plan_outputs(self._run, entities, output, policy, format, default=default)
        faults = []
        for sorter in sorters:
            if plan := plans.get(sorter.entity):
                try:
                    with quiet_pyspark():
                        write_rows(sorter, *plan, format and format.lower())
                except RunError as error:
                    faults.append(str(error))
        if faults:
            raise RunError("\n".join(faults))

    def report(self, file: Path, *, all_records: bool = False) -> None:
        """Write a report: `.html`, `.md`, `.txt`, or `.xml` for JUnit."""
        from clouddq_spark.outputs.reports import write_report

        findings = {id(result): found for found, result in self._judged}

        def sampler(result: Result, limit: int | None) -> Sample | None:
            if not result.failed_records_query:
                return None
            return failing_rows.sample(self._run, findings[id(result)], limit)

        with quiet_pyspark(), self._run.planner.tuned():
            write_report(locate(file, self._run.spark), self.rows, sampler, all_records=all_records)

    def _sorters(self) -> list[Sorter]:
        entities = dict.fromkeys(
            f.check.rows.entity for f, r in self._judged if r.rule_id != WELL_FORMED
        )
        sorters = []
        for entity in entities:
            own = [
                (found, result)
                for found, result in self._judged
                if found.check.rows.entity == entity
            ]
            windows = {found.window.new for found, _ in own}
            sorters.append(
                Sorter(self._run, entity, own, windows.pop() if len(windows) == 1 else None)
            )
        return sorters

    def _only_sorter(self, entity: str | None) -> Sorter:
        sorters = self._sorters()
        chosen = [s for s in sorters if entity is None or s.entity.id.lower() == entity.lower()]
        if len(chosen) != 1:
            raise RunError(f"Name one of the entities: {', '.join(s.entity.id for s in sorters)}.")
        return chosen[0]


def _glue_message(result: Result) -> str | None:
    return None if result.outcome == "PASS" else result.message


def plan_outputs(
    run: Run,
    entities: Sequence[Entity],
    output: Path,
    policy: str | None,
    format: str | None,
    *,
    default: Policy,
    keep: Sequence[File] = (),
) -> dict[Entity, tuple[OutputFolder, Policy]]:
    """Where each entity's rows will go, once it is certain that they can do no harm there."""
    for value, allowed in ((policy, POLICIES), (format, FORMATS)):
        if value and value.lower() not in allowed:
            raise RunError(f"{value!r} is not one of {', '.join(allowed)}.")
    inputs = [file for source in run.catalog.sources for file in inputs_of(source, run.spark)]
    plans: dict[Entity, tuple[OutputFolder, Policy]] = {}
    for entity in entities:
        chosen = cast(Policy, policy.lower()) if policy else entity.policy or default
        if chosen != "warn":
            folder = OutputFolder(run.spark, os.fspath(output), entity)
            folder.refuse_if_unsafe([*inputs, *keep])
            plans[entity] = (folder, chosen)
    return plans
