"""Opens a table of any kind, as it stands now, for the whole of a run."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from functools import partial
from typing import Any
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from clouddq_spark.engine import listing
from clouddq_spark.engine.faults import SPARK_ERRORS, root_cause
from clouddq_spark.engine.text_files import read_csv, read_json
from clouddq_spark.engine.views import Views, columns_of
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime import metastore
from clouddq_spark.runtime.files import File, Listed, escape_glob, is_remote
from clouddq_spark.runtime.session import is_connect, locate_data, require_delta
from clouddq_spark.sql.date_formats import date_pattern
from clouddq_spark.sql.quoting import ident
from clouddq_spark.sql.tables import Spelling, Table
from clouddq_spark.sql.templates import render

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
SCHEMA_FILES = 32
SMALL_BYTES = 1 << 20
_DATE_OPTIONS = ("timestampformat", "dateformat")
_JDBC_DRIVERS = {
    "jdbc:db2": "com.ibm.db2.jcc.DB2Driver",
    "jdbc:mariadb": "org.mariadb.jdbc.Driver",
    "jdbc:mysql": "com.mysql.cj.jdbc.Driver",
    "jdbc:oracle": "oracle.jdbc.OracleDriver",
    "jdbc:postgresql": "org.postgresql.Driver",
    "jdbc:sqlite": "org.sqlite.JDBC",
    "jdbc:sqlserver": "com.microsoft.sqlserver.jdbc.SQLServerDriver",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Source:
    location: str
    frame: DataFrame
    table: Table
    format: str | None = None
    version: int | None = None
    last_modified: datetime | None = None
    catalog_name: tuple[str, ...] = ()
    root: File | None = None
    files: Sequence[Listed] = ()
    of_files: "Callable[[Sequence[Listed]], Source] | None" = field(default=None, repr=False)
    """The same table, with only some of its files."""

    @property
    def is_dear(self) -> bool:
        """Whether a second scan costs as much as the first, whichever columns it reads."""
        return self.format in ("csv", "tsv", "json", "jdbc") and not self.table.is_small

    def require_unchanged(self) -> None:
        """Spark can read a file that is replaced under it without noticing."""
        if self.root and self.files:
            now = set(self.root.walk()) if self.root.exists() else set()
            if changed := next((file for file in self.files if file not in now), None):
                raise RuleError(f"{changed.location} changed during the run. Run it again.")


def inputs_of(source: Source, spark: SparkSession) -> list[File]:
    """The files and folders that a table is read from, which no output may touch."""
    if source.root and "*" not in source.location:
        return [source.root]
    files = [file.location for file in source.files] or map(unquote, source.frame.inputFiles())
    by_folder = {location.rpartition("/")[0]: location for location in files}
    reachable = [path for path in by_folder.values() if not (is_connect(spark) and is_remote(path))]
    return [locate_data(path, spark) for path in reachable]


def from_micros(micros: int) -> datetime:
    """PySpark would hand a timestamp over in the machine's own zone.

    Spark's years reach further than Python's, so a time beyond those becomes the nearest it has.
    """
    try:
        return EPOCH + timedelta(microseconds=micros)
    except OverflowError:
        return (datetime.max if micros > 0 else datetime.min).replace(tzinfo=timezone.utc)


def connector_location(format: str, options: Mapping[str, str], name: str) -> str:
    lower = {key.lower(): value for key, value in options.items()}
    # A URL's user and parameters can hold a password.
    server = re.sub(r"(?<=//)[^/]*@|(?<=:)[^:/]+/[^/]*@|[?;].*", "", lower.get("url", format))
    return lower.get("path") or f"{server}/{lower.get('dbtable') or lower.get('table') or name}"


def _keeps_file_order(frame: DataFrame) -> bool:
    """After a shuffle, rows need not come in the same order twice."""
    any_frame: Any = frame
    if is_connect(frame.sparkSession):
        plan = any_frame._explain_string()
    else:
        plan = any_frame._jdf.queryExecution().sparkPlan().toString()
    steps = re.findall(r"^[ :+*()\d-]*([A-Z]\w+)", plan, re.MULTILINE)
    return "FileScan" in steps and {*steps} <= {"FileScan", "ColumnarToRow", "Filter", "Project"}


class Opener:
    def __init__(self, views: Views) -> None:
        self.views, self.spark = views, views.spark

    def frame(self, frame: DataFrame, name: str) -> Source:
        if frame.isStreaming:
            raise RuleError(f"{name} is a stream. Check each of its batches, with foreachBatch.")
        table = self.table(frame, ident(name))
        if _keeps_file_order(frame):
            with suppress(AnalysisException):
                table = self._with_places(table, frame, ident(name))
        return Source(location=name, frame=frame, table=table)

    def catalog_table(self, name: tuple[str, ...]) -> Source:
        details = metastore.describe(self.spark, name)
        format = details.get("Provider", "").lower() or None
        if format == "delta":
            root = None if is_connect(self.spark) else locate_data(details["Location"], self.spark)
            source = self._delta(ident(*name), ".".join(name), {})
            return replace(source, catalog_name=name, root=root)
        frame = self.spark.table(ident(*name))
        table = self.table(frame, ident(*name))
        own = {"catalog_name": name, "format": format} if details else {}
        return Source(location=".".join(name), frame=frame, table=table, **own)  # type: ignore[arg-type]

    def path(self, path: str, format: str | None, options: Mapping[str, str]) -> Source:
        if is_connect(self.spark) and is_remote(path):
            return self._unlisted(path, format or listing.format_by_name(path), options)
        root = locate_data(path, self.spark)
        if format == "delta" or listing.is_delta(root):
            if format not in (None, "delta"):
                raise RuleError(
                    f"{root} is a Delta table: as {format}, its deleted rows would count."
                )
            return replace(self._delta(ident("delta", root.uri), root.location, options), root=root)
        lower = {key.lower(): value for key, value in options.items()}
        if lower.keys() & {"modifiedafter", "modifiedbefore"}:
            raise RuleError("In place of `modifiedAfter`, give the binding `incremental: true`.")
        folder, files = listing.data_files(root, lower.get("pathglobfilter", "*"))
        format = format or listing.format_of(folder, files)
        if format in ("csv", "tsv", "json"):
            read = partial(self._text_files, folder, format, options)
        else:
            whole = files if folder is root else None
            read = partial(self._typed_files, folder, format, options, whole)
        source = read(files)
        table = replace(source.table, is_small=sum(file.size for file in files) < SMALL_BYTES)
        newest = max(file.modified for file in files)
        return replace(
            source,
            table=table,
            location=root.location,
            root=folder,
            files=files,
            last_modified=newest,
            of_files=read,
        )

    def connector(self, format: str, options: Mapping[str, str], name: str) -> Source:
        lower = {key.lower(): value for key, value in options.items()}
        if "path" in lower:
            rest = {key: value for key, value in options.items() if key.lower() != "path"}
            return self.path(lower["path"], format, rest)
        location = connector_location(format, options, name)
        # Without a fetch size, PostgreSQL's driver holds the whole table in memory.
        defaults = {"fetchsize": "10000"} if format == "jdbc" and "fetchsize" not in lower else {}
        try:
            frame = self.spark.read.format(format).options(**defaults, **options).load()
            table = self.table(frame, ident(name))
        except SPARK_ERRORS as error:
            cause = root_cause(error)
            # Java does not look for a driver in the JARs that Spark adds, unless it is named.
            driver = _JDBC_DRIVERS.get(":".join(lower.get("url", "").split(":")[:2]))
            if "No suitable driver" in cause and driver and "driver" not in lower:
                return self.connector(format, {**options, "driver": driver}, name)
            if format == "jdbc" and re.search("No suitable driver|ClassNotFoundException", cause):
                cause = (
                    "Spark lacks its JDBC driver. Add the JAR with --conf spark.jars=FILE, or with "
                    "spark-submit's --jars, and name its class in the option `driver`."
                )
            raise RuleError(f"Cannot open {location}: {cause}") from None
        return Source(location=location, frame=frame, table=table, format=format)

    def table(self, frame: DataFrame, spelt: str) -> Table:
        return Table(self.views.add(frame, spelt), columns_of(frame.schema.fields))

    def _delta(self, relation: str, location: str, options: Mapping[str, str]) -> Source:
        require_delta(self.spark)
        history = self.views.frame(f"DESCRIBE HISTORY {relation} LIMIT 1")
        version, micros = history.selectExpr("version", "unix_micros(timestamp)").collect()[0]
        wanted = {key.lower(): value for key, value in options.items()}
        if "timestampasof" in wanted or not wanted.get("versionasof", "0").isdigit():
            raise RuleError(f"To check {location} as it was, give its number as `versionAsOf`.")
        version = int(wanted.get("versionasof", version))
        pinned = f"{relation} VERSION AS OF {version}"
        frame = self.views.frame(f"SELECT * FROM {pinned}")
        return Source(
            location=location,
            frame=frame,
            table=self.table(frame, pinned),
            format="delta",
            version=version,
            last_modified=from_micros(micros),
        )

    def _unlisted(self, path: str, format: str | None, options: Mapping[str, str]) -> Source:
        if format == "delta":
            return self._delta(ident("delta", path), path, options)
        if format in (None, "csv", "tsv", "json"):
            raise RuleError(
                f"Over Spark Connect, {path} needs a `format`, and text files cannot be read. "
                "Pass a DataFrame instead."
            )
        frame = self.spark.read.format(str(format)).options(**options).load(path)
        table = self.table(frame, ident(str(format), path))
        return Source(location=path, frame=frame, table=table, format=format)

    def _typed_files(
        self,
        root: File,
        format: str,
        options: Mapping[str, str],
        whole: Sequence[Listed] | None,
        files: Sequence[Listed],
    ) -> Source:
        reader = self.spark.read.format(format).options(**options)
        nested = listing.is_nested(root, list(whole or files))
        if nested:
            reader = reader.option("recursiveFileLookup", "true")
        if root.is_folder():
            reader = reader.option("basePath", root.uri)
        if schema := self._merged_schema(root, format, options, whole or files):
            reader = reader.schema(schema)
        uris = [root.uri] if files is whole else [root.at(file.location).uri for file in files]
        frame = reader.load(list(map(escape_glob, uris)))
        spelt = ident(format, escape_glob(root.uri))
        if files is not whole or nested:
            spelt = render(
                "rows/some_files", escape_glob=escape_glob, root=root, format=format, files=files
            )
        table = self._with_places(
            self.table(frame, spelt), frame, spelt, parquet=format == "parquet"
        )
        return Source(location=root.location, frame=frame, table=table, format=format)

    def _merged_schema(
        self, root: File, format: str, options: Mapping[str, str], files: Sequence[Listed]
    ) -> StructType | None:
        """Spark would take one file's columns, and lose those that were added later."""
        if len(files) < 2 or "mergeschema" in map(str.lower, options):
            return None
        by_age = sorted(files, key=lambda file: file.modified, reverse=True)
        spread = by_age[:: -(-len(files) // SCHEMA_FILES)]
        reader = self.spark.read.format(format).options(**options)
        # A file that cannot be read is an error only if a rule comes to read it.
        reader = reader.options(mergeSchema=True, ignoreCorruptFiles=True, recursiveFileLookup=True)
        with suppress(*SPARK_ERRORS):
            return reader.load([escape_glob(root.at(file.location).uri) for file in spread]).schema
        return None

    def _text_files(
        self, root: File, format: str, options: Mapping[str, str], files: Sequence[Listed]
    ) -> Source:
        dates = [value for key, value in options.items() if key.lower() in _DATE_OPTIONS]
        lower = {key.lower(): value for key, value in options.items()}
        tabs = {"sep": "\t"} if format == "tsv" and not lower.keys() & {"sep", "delimiter"} else {}
        read = read_json if format == "json" else read_csv
        text = read(self.spark, root, files, {**tabs, **options})
        spelling = Spelling(
            text.decimal_comma, lower.get("thousands"), tuple(map(date_pattern, dates))
        )
        frame = text.frame.drop(text.metadata)
        fields = [field for field in frame.schema.fields if field.name in text.columns]
        spelt = ident(root.name.partition(".")[0])
        columns = columns_of(fields, cells=True, spelling=spelling)
        table = Table(self.views.add(frame, spelt), columns, text.malformed)
        table = self._with_places(table, text.frame, spelt, metadata=text.metadata)
        format = "tsv" if text.options.get("sep") == "\t" else format
        return Source(location=root.location, frame=frame, table=table, format=format)

    def _with_places(
        self,
        table: Table,
        frame: DataFrame,
        spelt: str,
        *,
        parquet: bool = False,
        metadata: str = "_metadata",
    ) -> Table:
        place = render("rows/placed", metadata=metadata, parquet=parquet, name=table.own("place"))
        if table.find(metadata):
            return table
        placed = frame.selectExpr("*", place)
        # Spark Connect finds out only now whether the frame comes straight from files.
        placed.schema  # noqa: B018
        return replace(table, placed=self.views.add(placed, f"(SELECT *, {place} FROM {spelt})"))
