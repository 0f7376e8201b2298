"""Which rows are new: by a time column, by Delta version, or by file."""

from collections.abc import Callable

from clouddq_spark.checks.check import Incremental
from clouddq_spark.engine.incremental.by_file import window_by_file
from clouddq_spark.engine.incremental.by_time import window_by_time
from clouddq_spark.engine.incremental.by_version import window_by_version
from clouddq_spark.engine.incremental.window import Bookmark, Clock, Window, everything
from clouddq_spark.engine.planner import Recipe
from clouddq_spark.engine.sources import Source
from clouddq_spark.engine.views import Views

__all__ = ["Bookmark", "Clock", "Window", "find_window"]


def find_window(
    source: Source,
    mode: Incremental,
    bookmark: Bookmark,
    clock: Clock,
    views: Views,
    read_manifest: Callable[[str], bytes],
) -> Recipe[Window]:
    if mode.time_column:
        return (yield from window_by_time(source, mode.time_column, bookmark, clock))
    if source.format == "delta" and source.root:
        return window_by_version(source, source.root, bookmark, clock, views)
    if source.of_files:
        return window_by_file(source, bookmark, clock, read_manifest)
    return Window(
        note=everything("it is neither a Delta table nor a folder of files that can be listed")
    )
