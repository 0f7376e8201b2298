"""Java's class-data archive, which takes seconds off every start of a local Spark."""

import atexit
import hashlib
import logging
import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from clouddq_spark.runtime.jars import cache_folder

log = logging.getLogger(__name__)

LONGEST_WAIT_SECONDS = 60


class ClassArchive:
    """One run records the classes that it loads, and later runs map them into memory."""

    def __init__(self, java: str, class_path: Sequence[str], may_record: bool) -> None:
        builds = [
            (path, os.path.getmtime(path)) for path in (java, *class_path) if os.path.exists(path)
        ]
        name = hashlib.sha256(
            repr((os.path.realpath(java), builds, class_path)).encode()
        ).hexdigest()
        self._file = cache_folder() / f"classes-{name[:16]}.jsa"
        self._draft = self._file.with_suffix(f".{os.getpid()}.tmp")
        self.is_recording = (
            may_record and not self._file.exists() and os.access(cache_folder(), os.W_OK)
        )

    def java_options(self) -> str:
        if self.is_recording:
            return f'"-XX:ArchiveClassesAtExit={self._draft}"'
        usable = self._file.exists() and self._file.stat().st_size
        return f'"-XX:SharedArchiveFile={self._file}"' if usable else ""

    def give_up(self) -> None:
        """An empty archive keeps later runs from trying."""
        self.is_recording = False
        self._file.touch()

    def save_at_exit(self, java: "subprocess.Popen[bytes]") -> None:
        if self.is_recording:
            atexit.register(self._save, java)

    def _save(self, java: "subprocess.Popen[bytes]") -> None:
        log.info("Saving Java's classes, so that later runs start faster (first run only)")
        assert java.stdin
        java.stdin.close()
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            # One that was killed says nothing about whether this Java can record.
            if java.wait(LONGEST_WAIT_SECONDS) in (0, 1):
                self._draft.touch()
                self._draft.replace(self._file)
        java.kill()
        self._draft.unlink(missing_ok=True)
        # Each is over 100 MB, and every upgrade leaves one behind.
        for old in sorted(cache_folder().glob("classes-*.jsa"), key=os.path.getmtime)[:-3]:
            old.unlink(missing_ok=True)
