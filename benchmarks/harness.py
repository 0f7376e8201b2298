"""Takes the contestants in turn, and keeps their times."""

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from benchmarks import CACHE, environments
from benchmarks.processes import ContestantError, Worker, WorkerDiedError, time_command
from benchmarks.results import PEERS, Timing
from benchmarks.specs import write_small_files
from benchmarks.workloads import Entry, Workload

log = logging.getLogger(__name__)

SCRATCH = CACHE / "scratch"
SETUP_LIMIT = 1800
FAR_BEHIND = 1.5
# Added to the limit in a new JVM, so that a stopped run says something of the warm ones too.
COLD_SECONDS = 30


@dataclass
class Harness:
    runs: int
    first_runs: int
    scale: float
    limit: float | None
    drop_slow: bool
    one_jvm: bool
    _workers: dict[tuple[str, str], Worker] = field(default_factory=dict)

    def prepare(self, workload: Workload, entries: Sequence[Entry]) -> None:
        """Install, download and generate, so that none of it is mixed with the timing."""
        for entry in entries:
            environments.python(entry.environment)
            environments.jars(entry.environment)
            if dataset := entry.dataset or workload.dataset:
                dataset.prepare(self.scale)

    def measure(self, workload: Workload, entries: Sequence[Entry]) -> dict[str, Timing]:
        shutil.rmtree(SCRATCH, ignore_errors=True)
        SCRATCH.mkdir(parents=True)
        write_small_files(SCRATCH)
        timings = {entry.name: Timing(list(entry.against), entry.target) for entry in entries}
        if workload.setup:
            try:
                self._ask(workload, Entry("setup", workload.setup), SETUP_LIMIT)
            except ContestantError as error:
                log.error("%s, setup: %s", workload.name, error)
                return {name: Timing(error=f"setup: {error}") for name in timings}
        for _ in range(self.first_runs):
            for entry in entries:
                if entry.first_run and not self._is_dropped(entry.name, timings, "first"):
                    self._record(workload, entry, timings[entry.name], self._first_run, "first")
        for round in range(self.runs):
            for entry in entries:
                if not self._is_dropped(entry.name, timings, "warm"):
                    sample = partial(self._warm_run, is_new=not round)
                    self._record(workload, entry, timings[entry.name], sample, "warm")
        return timings

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].stop()

    def _is_dropped(self, name: str, timings: dict[str, Timing], kind: str) -> bool:
        times = {peer: getattr(timings[peer], kind) for peer in PEERS if peer in timings}
        best = {peer: min(seconds) for peer, seconds in times.items() if seconds}
        return self.drop_slow and name in best and best[name] > FAR_BEHIND * min(best.values())

    def _record(
        self, workload: Workload, entry: Entry, timing: Timing, run: Callable[..., float], kind: str
    ) -> None:
        if timing.over or timing.error:
            return
        limit = self.limit or workload.limit
        try:
            seconds = run(workload, entry, limit)
            getattr(timing, kind).append(round(seconds, 3))
            log.info("%s, %s, %s: %.2f s", workload.name, entry.name, kind, seconds)
        except TimeoutError:
            timing.over = limit
            log.info("%s, %s, %s: over %g s", workload.name, entry.name, kind, limit)
        except ContestantError as error:
            timing.error = str(error)
            log.error("%s, %s: %s", workload.name, entry.name, error)

    def _first_run(self, workload: Workload, entry: Entry, limit: float) -> float:
        self._stop(workload, entry)
        return self._warm_up(workload, entry, limit)

    def _warm_up(self, workload: Workload, entry: Entry, limit: float) -> float:
        self._worker(entry.environment, workload.memory).is_warm = True
        return self._ask(workload, entry, limit + COLD_SECONDS)

    def _warm_run(self, workload: Workload, entry: Entry, limit: float, is_new: bool) -> float:
        if entry.command:
            jars = ",".join(environments.jars(entry.environment))
            command = [word.replace("{jars}", jars) for word in entry.command]
            if is_new and not self.one_jvm:
                # It creates the table that the timed runs append to.
                time_command(command, SCRATCH, limit)
            return time_command(command, SCRATCH, limit)
        if not (self.one_jvm or self._worker(entry.environment, workload.memory).is_warm):
            self._warm_up(workload, entry, limit)
        return self._ask(workload, entry, limit)

    def _ask(self, workload: Workload, entry: Entry, limit: float) -> float:
        dataset = entry.dataset or workload.dataset
        assert dataset
        request = {
            "task": entry.task,
            "folder": dataset.folder(self.scale),
            "scratch": SCRATCH,
            "rule_set": workload.rule_set,
            "format": dataset.format,
            "form": entry.form,
        }
        try:
            return self._worker(entry.environment, workload.memory).ask(request, limit)
        except (TimeoutError, WorkerDiedError):
            self._stop(workload, entry)
            raise

    def _worker(self, *key: str) -> Worker:
        if key not in self._workers:
            if self.one_jvm:
                self.close()
            self._workers[key] = Worker(*key)
        return self._workers[key]

    def _stop(self, workload: Workload, entry: Entry) -> None:
        if worker := self._workers.pop((entry.environment, workload.memory), None):
            worker.stop()
