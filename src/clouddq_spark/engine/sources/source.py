"""An open table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from urllib.parse import unquote

from pyspark.sql import DataFrame, SparkSession

from clouddq_spark.engine.views import Views, columns_of
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File, Listed, is_remote
from clouddq_spark.runtime.session import is_connect, locate_data
from clouddq_spark.sql.tables import Table
from clouddq_spark.sql.templates import render

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
Options = Mapping[str, str]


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
    file_options: Options = field(default_factory=dict, repr=False)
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


def option(options: Options, name: str) -> str | None:
    """As in Spark, the letter case of an option's name means nothing."""
    return next((value for key, value in options.items() if key.lower() == name.lower()), None)


def table_of(views: Views, frame: DataFrame, spelt: str) -> Table:
    return Table(views.add(frame, spelt), columns_of(frame.schema.fields))


def with_places(
    views: Views,
    table: Table,
    frame: DataFrame,
    *,
    parquet: bool = False,
    metadata: str = "_metadata",
) -> Table:
    """The table, knowing where in its files each row lies."""
    if table.find(metadata):
        return table
    place = render("rows/placed", metadata=metadata, parquet=parquet, name=table.own("place"))
    spelt = f"(SELECT *, {place} FROM {views.standalone(table.name)})"
    return replace(table, placed=views.add(frame.selectExpr("*", place), spelt))
