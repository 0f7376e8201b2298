"""Opens a table of any kind, as it stands now, for the whole of a run."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from clouddq_spark.engine import listing
from clouddq_spark.engine.sources.connectors import connector_location, open_connector
from clouddq_spark.engine.sources.delta import open_delta
from clouddq_spark.engine.sources.files import TEXT_FORMATS, open_files
from clouddq_spark.engine.sources.source import (
    Options,
    Source,
    from_micros,
    inputs_of,
    option,
    table_of,
    with_places,
)
from clouddq_spark.engine.views import Views
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime import metastore
from clouddq_spark.runtime.files import format_by_name, is_remote
from clouddq_spark.runtime.secrets import PASSWORD, masked
from clouddq_spark.runtime.session import is_connect, locate_data
from clouddq_spark.sql.quoting import ident

__all__ = [
    "Source",
    "connector_location",
    "from_micros",
    "inputs_of",
    "open_catalog_table",
    "open_format",
    "open_frame",
    "open_path",
    "table_of",
]


def open_frame(views: Views, frame: DataFrame, name: str) -> Source:
    if frame.isStreaming:
        raise RuleError(f"{name} is a stream. Check each of its batches, with foreachBatch.")
    table = table_of(views, frame, ident(name))
    if _keeps_file_order(frame):
        with suppress(AnalysisException):
            # Not every such frame still knows its files, and Spark Connect says so only if asked.
            frame.select("_metadata").schema  # noqa: B018
            table = with_places(views, table, frame)
    return Source(location=name, frame=frame, table=table)


def open_catalog_table(views: Views, name: tuple[str, ...]) -> Source:
    details, location = metastore.describe(views.spark, name), ".".join(name)
    format = details.get("Provider", "").lower() or None
    if format == "delta":
        folder = details["Location"]
        root = None if _is_out_of_reach(views, folder) else locate_data(folder, views.spark)
        return replace(open_delta(views, ident(*name), location, root, {}), catalog_name=name)
    frame = views.spark.table(ident(*name))
    table = table_of(views, frame, ident(*name))
    # A temporary view has no details, and is in no catalog.
    return Source(
        location=location,
        frame=frame,
        table=table,
        format=format,
        catalog_name=name if details else (),
    )


def open_path(views: Views, path: str, format: str | None, options: Options) -> Source:
    if PASSWORD.search(path):
        raise RuleError(
            f"{masked(path)} holds a password, and locations are stored with the results. "
            "Give it in Spark's Hadoop settings."
        )
    if _is_out_of_reach(views, path):
        return _open_unlisted(views, path, format or format_by_name(path), options)
    root = locate_data(path, views.spark)
    if format != "delta" and not listing.is_delta(root):
        return open_files(views, root, format, options)
    if format not in (None, "delta"):
        raise RuleError(f"{root} is a Delta table: as {format}, its deleted rows would count.")
    return open_delta(views, ident("delta", root.uri), root.location, root, options)


def open_format(views: Views, format: str, options: Options, name: str) -> Source:
    if path := option(options, "path"):
        return open_path(
            views, path, format, {k: v for k, v in options.items() if k.lower() != "path"}
        )
    return open_connector(views, format, options, name)


def _is_out_of_reach(views: Views, path: str) -> bool:
    return is_connect(views.spark) and is_remote(path)


def _open_unlisted(views: Views, path: str, format: str | None, options: Options) -> Source:
    if format == "delta":
        return open_delta(views, ident("delta", path), path, None, options)
    if format is None or format in TEXT_FORMATS:
        raise RuleError(
            f"Over Spark Connect, {path} needs a `format`, and text files cannot be read. "
            "Pass a DataFrame instead."
        )
    frame = views.spark.read.format(format).options(**options).load(path)
    return Source(
        location=path, frame=frame, table=table_of(views, frame, ident(format, path)), format=format
    )


def _keeps_file_order(frame: DataFrame) -> bool:
    """After a shuffle, rows need not come in the same order twice."""
    any_frame: Any = frame
    if is_connect(frame.sparkSession):
        plan = any_frame._explain_string()
    else:
        plan = any_frame._jdf.queryExecution().sparkPlan().toString()
    steps = re.findall(r"^[ :+*()\d-]*([A-Z]\w+)", plan, re.MULTILINE)
    return "FileScan" in steps and {*steps} <= {"FileScan", "ColumnarToRow", "Filter", "Project"}
