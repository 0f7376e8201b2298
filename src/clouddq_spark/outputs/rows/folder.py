"""One table's output folder, which changes only by whole batches.

Rows are written aside, a numbered state file commits them, and then they are moved into place.
That last step can be repeated, so the next run finishes what a crash cut short.
"""

import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import quote

from pyspark.sql import DataFrame, SparkSession

from clouddq_spark.checks.tables import Entity
from clouddq_spark.errors import RuleError, RunError
from clouddq_spark.outputs.rows.formats import write_delta, write_files
from clouddq_spark.outputs.rows.state import Batch, State
from clouddq_spark.runtime.files import File, escape_glob
from clouddq_spark.runtime.session import in_parallel, locate_data

KINDS = ("passed", "rejected")
STATES_KEPT = 20
ABANDONED_AFTER_SECONDS = 2 * 24 * 3600
_OUR_FILE = re.compile(r"part-(\d{10}[0-9a-f]{8})-\d{5,}\.(csv|tsv|parquet)")


class OutputFolder:
    def __init__(self, spark: SparkSession, output: str, entity: Entity) -> None:
        self.spark = spark
        name = re.sub(
            r"[^\w. -]|^\.",
            lambda found: quote(found[0], safe="").replace(".", "%2E"),
            entity.id.lower(),
        )
        self.root = locate_data(output, spark) / name
        self._own = self.root / "_clouddq"

    def refuse_if_unsafe(self, inputs: Iterable[File]) -> None:
        for file in inputs:
            one, other = f"{file.real_location}/", f"{self.root.real_location}/"
            if one.startswith(other) or other.startswith(one):
                raise RunError(f"The output {self.root} overlaps {file}. Choose another --output.")
        if foreign := next(self._foreign_files(), None):
            raise RunError(
                f"{foreign} is not ours, so {self.root} is left alone. Choose another --output."
            )

    def state(self) -> State:
        state = self._stored_state()
        if state.batches and self._staging(state.batches[-1]).exists():
            with self._own.locked():
                self._publish(state := self._stored_state())
        return state

    def manifest(self, name: str) -> bytes:
        return (self._own / "manifests" / name).read()

    @contextmanager
    def staged(self, batch: Batch, frames: Mapping[str, DataFrame], format: str) -> Iterator[None]:
        staging = self._staging(batch)
        try:
            (staging / "started").write([])
            work = lambda kind: write_files(frames[kind], (staging / kind).uri, format)  # noqa: E731
            in_parallel(self.spark, work, list(frames), threads=2)
            yield
        finally:
            if batch not in self._stored_state().batches:
                staging.delete()

    def commit(self, before: State, after: State, manifest: tuple[str, bytes] | None) -> None:
        if manifest:
            (self._own / "manifests" / manifest[0]).write([manifest[1]])
        with self._own.locked():
            try:
                (self._own / "states" / f"{after.number:010}.json").write(
                    [after.to_json()], overwrite=False
                )
            except FileExistsError:
                raise RuleError(
                    "another run wrote there meanwhile. No row is lost: run again."
                ) from None
            if before.format != after.format:
                for kind in KINDS:
                    (self.root / kind).delete()
            self._publish(after)
        for old in self._states()[:-STATES_KEPT]:
            old.delete()
        for staging in (self._own / "staging").children():
            if int(staging.name[:10]) < time.time() - ABANDONED_AFTER_SECONDS:
                staging.delete()

    def _states(self) -> list[File]:
        return [file for file in (self._own / "states").children() if not file.name.startswith(".")]

    def _stored_state(self) -> State:
        states = self._states()
        return State.from_json(states[-1].read()) if states else State()

    def _staging(self, batch: Batch) -> File:
        return self._own / "staging" / batch.id

    def _publish(self, state: State) -> None:
        batch, alone = state.batches[-1], len(state.batches) == 1
        if not self._staging(batch).exists():
            return
        for kind in KINDS:
            (self.root / kind / "_SUCCESS").delete()
        for kind in KINDS:
            staged, target = self._staging(batch) / kind, self.root / kind
            if kind not in state.kinds and alone:
                target.delete()
            elif state.format != "delta":
                self._move_files(staged, target, state)
            elif staged.exists():
                rows = self.spark.read.parquet(escape_glob(staged.uri))
                replaces = None if alone or not target.exists() else state.replaced
                write_delta(rows, target.uri, batch.id if batch.end else None, replaces)
                staged.move_to(self._staging(batch) / f"{kind}.done")
        for kind in KINDS:
            if (self.root / kind).exists():
                (self.root / kind / "_SUCCESS").write([])
        self._staging(batch).delete()

    def _move_files(self, staged: File, target: File, state: State) -> None:
        live, batch = {batch.id for batch in state.batches}, state.batches[-1].id
        moved = 0
        for file in target.children():
            if ours := _OUR_FILE.fullmatch(file.name):
                moved += ours[1] == batch
                if ours[1] not in live:
                    file.delete()
        parts = [file for file in staged.children() if file.name.startswith("part-")]
        for number, file in enumerate(parts, moved):
            file.move_to(target / f"part-{batch}-{number:05}.{state.format}", overwrite=True)

    def _foreign_files(self) -> Iterator[File]:
        if self.root.exists() and not self.root.is_folder():
            yield self.root
        yield from (
            file for file in self.root.children() if not _is_expected(file, (*KINDS, "_clouddq"))
        )
        was_written = self._own.exists()
        for kind in (self.root / name for name in KINDS):
            if kind.exists() and not kind.is_folder():
                yield kind
            is_delta = was_written and (kind / "_delta_log").exists()
            for file in kind.children():
                by_delta = is_delta and re.fullmatch(r"_delta_log|part-.*\.parquet|\w\w", file.name)
                ours = was_written and _OUR_FILE.fullmatch(file.name)
                if not (by_delta or ours or _is_expected(file, ["_SUCCESS"])):
                    yield file


def _is_expected(file: File, names: Iterable[str]) -> bool:
    return file.name in names or bool(re.fullmatch(r"\..*\.(crc|tmp)|\.DS_Store", file.name))
