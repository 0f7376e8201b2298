"""Turns Ctrl-C, or the death of a local Spark, into one clear message."""

import logging
import signal
import subprocess
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from clouddq_spark.errors import DQError, RunError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_INTERRUPTED = "Interrupted. Each output is whole or absent, so it is safe to run again."
_JVM_ENDED = (
    "Spark's JVM ended during the run: it was killed, or ran out of memory. It is safe to run "
    "again; --conf spark.driver.memory=8g gives it more."
)


class JavaWatch:
    def __init__(self) -> None:
        self._java: subprocess.Popen[bytes] | None = None
        self._interrupted = False

    def start(self, spark: "SparkSession", until: ExitStack) -> None:
        from clouddq_spark.runtime.session import is_connect

        # There is no such process of ours under spark-submit.
        self._java = None if is_connect(spark) else getattr(spark._sc._gateway, "proc", None)
        if self._java:
            with suppress(ValueError):  # Only the main thread handles signals.
                before = signal.signal(signal.SIGINT, self._interrupt)
                until.callback(signal.signal, signal.SIGINT, before)

    def _interrupt(self, *_: object) -> None:
        """Spark ends first, so that it is not still writing while its drafts are removed."""
        assert self._java
        self._interrupted = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        logging.disable()
        self._java.terminate()
        self._java.wait()
        raise KeyboardInterrupt

    def why_stopped(self, error: BaseException) -> RunError | None:
        """Once Spark is gone, whatever calls it fails in a way of its own."""
        if self._interrupted or isinstance(error, KeyboardInterrupt):
            return RunError(_INTERRUPTED)
        with suppress(subprocess.TimeoutExpired):
            # Its sockets close a moment before it has ended.
            if self._java and self._java.wait(0 if isinstance(error, DQError) else 2) is not None:
                return RunError(_JVM_ENDED)
        return None
