"""Reports of one run, and the dashboard of many."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from clouddq_spark.checks.result import Result, Sampler
from clouddq_spark.errors import RunError
from clouddq_spark.outputs.reports import html, junit, markdown, text
from clouddq_spark.outputs.reports.html import notebook_table
from clouddq_spark.runtime.files import File

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

__all__ = ["notebook_table", "report_format", "write_dashboard", "write_report"]

SUFFIXES = (".html", ".md", ".txt", ".xml")
CHUNK_BYTES = 1 << 20


def report_format(name: str) -> str:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise RunError(f"The name of the report {name} must end in {', '.join(SUFFIXES)}.")
    return suffix


def write_report(
    file: File, results: Sequence[Result], sampler: Sampler, *, all_records: bool = False
) -> None:
    """The suffix picks the format. With `all_records`, a text report lists every failing row."""
    match report_format(file.name):
        case ".html":
            pieces = html.report(results, sampler)
        case ".md":
            pieces = markdown.report(results, sampler)
        case ".txt":
            pieces = text.report(results, sampler, all_records=all_records)
        case _:
            pieces = junit.report(results)
    file.write(_chunks(pieces))


def write_dashboard(
    file: File, history: "DataFrame", *, days: int = 90, now: datetime | None = None
) -> None:
    """Chart the `days` up to the newest row of a summary table."""
    from clouddq_spark.outputs.reports import dashboard
    from clouddq_spark.outputs.reports.history import read_history

    file.write(
        _chunks(dashboard.page(read_history(history, days), now or datetime.now(timezone.utc)))
    )


def _chunks(pieces: Iterable[str]) -> Iterable[bytes]:
    """Few and large, since each chunk of a remote file is a call to the JVM."""
    chunk = bytearray()
    for piece in pieces:
        chunk += piece.encode()
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
