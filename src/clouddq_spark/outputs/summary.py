"""The summary table: one Delta commit for each run."""

import logging
import random
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress

from pyspark.sql import DataFrame, SparkSession

from clouddq_spark.checks.result import CLOUDDQ_COLUMN_COUNT, Result
from clouddq_spark.engine.faults import SPARK_ERRORS, root_cause
from clouddq_spark.errors import RunError
from clouddq_spark.outputs.frames import SUMMARY_TYPES, summary_frame
from clouddq_spark.runtime import metastore
from clouddq_spark.runtime.files import File, is_remote
from clouddq_spark.runtime.session import is_connect, locate_data, require_delta, with_defaults
from clouddq_spark.sql.quoting import ident
from clouddq_spark.sql.templates import render

log = logging.getLogger(__name__)

COMMIT_ATTEMPTS = 10
COMPACT_EVERY = 50
MANIFESTS = "_manifests"
_LOST_A_RACE = re.compile(
    r"Concurrent\w+Exception|ChangedException|DELTA_CONCURRENT|_CHANGED|ALREADY_EXISTS"
)
# CloudDQ added these over the years, so a table copied from it may lack them.
_ADDED_LATER = (
    "dimension",
    "dataplex_",
    "complex_rule_validation_success",
    "last_modified",
    "failed_records",
)
_PROPERTIES = {"delta.dataSkippingStatsColumns": "invocation_id,execution_ts"}
# Files of this size are left alone, so that each keeps to its own stretch of time.
_COMPACTION = {
    "spark.databricks.delta.optimize.minFileSize": str(8 << 20),
    "spark.databricks.delta.optimize.maxFileSize": str(32 << 20),
}


class SummaryTable:
    def __init__(self, spark: SparkSession, target: str) -> None:
        require_delta(spark)
        self.spark, self.target = spark, target
        self.name: metastore.Name = ()
        self.folder: File | None = None
        self._is_clouddqs = False
        """A copy of CloudDQ's own table has none of our rows, nor the columns to find them by."""
        if "/" not in target:
            name = metastore.split_name(target)
            self.name = (
                name[1:] if len(name) == 3 and not metastore.is_catalog(spark, name[0]) else name
            )
            self.folder = self._catalog_folder()
        elif not (is_connect(spark) and is_remote(target)):
            self.folder = locate_data(target, spark)

    def read(self) -> DataFrame:
        frame = self.current()
        if frame is None:
            raise RunError(f"There is no summary table at {self.target}.")
        return frame

    def current(self) -> DataFrame | None:
        """The rows with all of today's columns, or None if the table is yet to be made."""
        try:
            frame = self._open()
        except SPARK_ERRORS as error:
            raise RunError(
                f"Cannot open the summary table {self.target}: {root_cause(error)}"
            ) from None
        if frame is None:
            return None
        types = dict(frame.dtypes)
        for number, (name, type) in enumerate(SUMMARY_TYPES.items()):
            optional = number >= CLOUDDQ_COLUMN_COUNT or name.startswith(_ADDED_LATER)
            if types.get(name, type if optional else None) != type:
                raise self._refusal(f"it has no column {name} of type {type}")
        self._is_clouddqs = "location" not in types
        if missing := [name for name in SUMMARY_TYPES if name not in types]:
            return frame.selectExpr(
                "*", *(f"CAST(NULL AS {SUMMARY_TYPES[n]}) AS {n}" for n in missing)
            )
        return frame

    def append(
        self,
        results: Sequence[Result],
        *,
        replace_in: Iterable[str] | None = None,
        manifests: Mapping[str, bytes] | None = None,
    ) -> None:
        """With `replace_in`, the locations that were read, rows of the same run give way."""
        try:
            for name, content in (manifests or {}).items():
                self.manifest(name, create=True).write([content])
            same = replace_in is not None and render(
                "summary/same_rows", results=results, locations=replace_in
            )
            self._commit(summary_frame(self.spark, results), same or None)
        except (*SPARK_ERRORS, OSError) as error:
            raise RunError(
                f"Cannot write the summary table {self.target}: {root_cause(error)}"
            ) from None

    def manifest(self, name: str, *, create: bool = False) -> File:
        if self.folder is None and create and self.name:
            # Only the catalog knows where a new table will lie.
            self._commit(summary_frame(self.spark, []), None)
            self.folder = self._catalog_folder()
        if self.folder is None:
            raise FileNotFoundError(f"the folder of {self.target} cannot be reached")
        return self.folder / MANIFESTS / name

    @property
    def _uri(self) -> str:
        return self.folder.uri if self.folder else self.target

    def _catalog_folder(self) -> File | None:
        if not metastore.exists(self.spark, self.name):
            return metastore.warehouse_folder(self.spark, self.name)
        details = metastore.describe(self.spark, self.name)
        if details.get("Provider", "").lower() != "delta":
            raise self._refusal("it is not a Delta table")
        location = details["Location"]
        return (
            None
            if is_connect(self.spark) and is_remote(location)
            else locate_data(location, self.spark)
        )

    def _open(self) -> DataFrame | None:
        if self.name and metastore.exists(self.spark, self.name):
            return self.spark.table(ident(*self.name))
        if self.folder and not self._has_commits():
            inside = {file.name for file in self.folder.children()}
            foreign = "_delta_log" not in inside and inside - {MANIFESTS}
            if foreign or (self.folder.exists() and not self.folder.is_folder()):
                raise self._refusal("it holds other files")
            return None
        if self.folder is None and (self.name or not self._is_remote_table()):
            return None
        return self.spark.read.format("delta").load(self._uri)

    def _has_commits(self) -> bool:
        assert self.folder
        log_folder = self.folder / "_delta_log"
        return (log_folder / f"{0:020}.json").exists() or (log_folder / "_last_checkpoint").exists()

    def _is_remote_table(self) -> bool:
        return bool(self.spark.catalog.tableExists(ident("delta", self.target)))

    def _refusal(self, reason: str) -> RunError:
        return RunError(f"{self.target} is not a summary table: {reason}. It was left untouched.")

    def _commit(self, frame: DataFrame, replace_where: str | None) -> None:
        # Delta's commit is not atomic between processes on a local disk.
        with self.folder.locked() if self.folder else nullcontext():
            for attempt in range(1, COMMIT_ATTEMPTS + 1):
                try:
                    self._write(frame, replace_where)
                    break
                except SPARK_ERRORS as error:
                    if attempt == COMMIT_ATTEMPTS or not _LOST_A_RACE.search(f"{error!r} {error}"):
                        raise
                    log.info("Another job wrote to %s first; trying again", self.target)
                    time.sleep(random.uniform(0, attempt))
            # The rows are stored. Small files that stay now are merged the next time.
            with suppress(*SPARK_ERRORS):
                self._compact_if_due()

    def _compact_if_due(self) -> None:
        """Delta's own auto compaction would rewrite the table once in every new process."""
        version = self.spark.conf.get("spark.databricks.delta.lastCommitVersionInSession", None)
        if not version or (int(version) + 1) % COMPACT_EVERY:
            return
        with with_defaults(self.spark, _COMPACTION):
            self.spark.sql(f"OPTIMIZE {ident(*(self.name or ('delta', self._uri)))}").collect()

    def _write(self, frame: DataFrame, replace_where: str | None) -> None:
        in_catalog = bool(self.name) and metastore.exists(self.spark, self.name)
        exists = in_catalog or (
            self._has_commits() if self.folder else not self.name and self._is_remote_table()
        )
        writer = frame.write.format("delta").mode("append").option("mergeSchema", "true")
        if not exists:
            writer = writer.options(**_PROPERTIES)
        elif replace_where and not self._is_clouddqs:
            writer = writer.mode("overwrite").option("replaceWhere", replace_where)
        # The catalog will not make a table of its own in a folder that already has manifests.
        if in_catalog or (self.name and not (self.folder and self.folder.children())):
            metastore.create_database(self.spark, self.name)
            writer.saveAsTable(ident(*self.name))
        else:
            writer.save(self._uri)
            if self.name:
                metastore.exists(self.spark, self.name)
