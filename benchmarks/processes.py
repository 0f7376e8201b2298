"""Starting, timing and ending the contestants' processes."""

import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks import CACHE, ROOT, environments

START_LIMIT = 180


class ContestantError(Exception):
    pass


class WorkerDiedError(ContestantError):
    pass


class Worker:
    """The other end of `benchmarks.worker`."""

    def __init__(self, environment: str, memory: str) -> None:
        self.is_warm = False
        self._folder = tempfile.mkdtemp(prefix="spark-", dir=CACHE)
        settings = {
            **environments.SETTINGS,
            "spark.driver.memory": memory,
            "spark.driver.extraClassPath": os.pathsep.join(environments.jars(environment)),
            "spark.local.dir": self._folder,
            "spark.sql.warehouse.dir": self._folder,
        }
        replies, far_end = os.pipe()
        command = ["python", "-m", "benchmarks.worker", json.dumps(settings), str(far_end)]
        self._environment, self._replies = environment, os.fdopen(replies)
        self._process = _start(command, environment, ROOT, pass_fds=[far_end])
        os.close(far_end)
        try:
            self._reply(START_LIMIT)
        except BaseException:
            self.stop()
            raise

    def ask(self, request: Mapping[str, object], limit: float) -> float:
        print(json.dumps(request, default=str), file=self._process.stdin, flush=True)
        reply = self._reply(limit)
        if "error" in reply:
            raise ContestantError(reply["error"])
        return float(reply["seconds"])

    def stop(self) -> None:
        _end(self._process)
        self._replies.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _reply(self, limit: float) -> dict[str, Any]:
        if not select.select([self._replies], [], [], limit)[0]:
            raise TimeoutError
        if not (line := self._replies.readline()):
            raise WorkerDiedError(f"the worker died; see {_log(self._environment)}")
        return dict(json.loads(line))


def time_command(command: Sequence[str], folder: Path, limit: float) -> float:
    """Seconds until the command exits, in our environment."""
    start = time.perf_counter()
    process = _start(command, environments.OURS, folder)
    try:
        # With a time-out, `wait` would poll, and round the time up by as much as 50 ms.
        while process.poll() is None:
            if time.perf_counter() - start > limit:
                raise TimeoutError
            time.sleep(0.005)
        seconds = time.perf_counter() - start
    finally:
        _end(process)
    if process.returncode:
        raise ContestantError(f"exit code {process.returncode}; see {_log(environments.OURS)}")
    return seconds


def _log(environment: str) -> Path:
    return CACHE / f"{environment}.log"


def _start(
    command: Sequence[str], environment: str, folder: Path, pass_fds: Sequence[int] = ()
) -> subprocess.Popen[str]:
    with _log(environment).open("a") as log:
        return subprocess.Popen(
            command,
            cwd=folder,
            env=environments.variables(environment),
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            text=True,
            pass_fds=pass_fds,
            start_new_session=True,
        )


def _end(process: subprocess.Popen[str]) -> None:
    """The JVM is in the process's own group, and goes with it."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
