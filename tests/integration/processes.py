"""Starts programs, watches them, and makes sure that they end."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

PATIENCE_SECONDS = 900
# A test's Spark must not take after the session that pytest itself may be running.
_NOT_INHERITED = ("SPARK_", "PYSPARK_", "PYTHONPATH", "AWS_", "AIRFLOW", "PG", "CLOUDDQ_NOTIFY")
_LOOPBACK_ONLY = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "no_proxy": "127.0.0.1",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, describe):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Timed out: {describe()}"
        time.sleep(0.02)
    return found


class Process:
    """A program in a process group of its own, with its output in files."""

    def __init__(self, command, logs, *, env=(), **options):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        self._stdout, self._stderr = logs / "stdout", logs / "stderr"
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            self._popen = subprocess.Popen(
                list(map(str, command)),
                env={**inherited, **_LOOPBACK_ONLY, **{k: str(v) for k, v in dict(env).items()}},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                **options,
            )
        self.pid = self._popen.pid

    @property
    def stdout(self):
        return self._stdout.read_text(errors="replace")

    @property
    def stderr(self):
        return self._stderr.read_text(errors="replace")

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def has_ended(self):
        return self._popen.poll() is not None

    def tail(self):
        return f"{self._popen.args}\n{self.stdout[-3000:]}\n{self.stderr[-3000:]}"

    def wait_for(self, condition):
        """Until the condition holds, which it must before the program ends."""

        def holds():
            has_ended = self.has_ended
            found = condition()
            assert found or not has_ended, f"It ended too soon: {self.tail()}"
            return found

        return wait_until(holds, self.tail)

    def exits_with(self, code):
        wait_until(lambda: self.has_ended, self.tail)
        assert self._popen.returncode == code, self.tail()
        return self

    def children(self):
        """The ids of the living processes that it started, also once it has died itself."""
        found = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _parent, group = stat.read_text().rpartition(")")[2].split()[:3]
                if int(group) == self.pid != int(stat.parent.name) and state != "Z":
                    found.append(int(stat.parent.name))
        return found

    def leaves_no_child(self):
        wait_until(lambda: not self.children(), self.tail)

    def stop(self):
        if not self.has_ended or self.children():
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        self._popen.wait()


class Processes(ExitStack):
    """Stops all that it started."""

    def __init__(self, tmp_path_factory):
        super().__init__()
        self._folders = tmp_path_factory

    def start(self, *command, **options):
        process = Process(command, self._folders.mktemp("log"), **options)
        self.callback(process.stop)
        return process
