"""The options that every kind of run takes."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

from clouddq_spark.checks.check import Severity
from clouddq_spark.checks.tables import Policy

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "DataFrame | Path"


class Options(TypedDict, total=False):
    """Each means what the command's option of the same name does."""

    tables: Mapping[str, Data] | None
    spark: "SparkSession | None"
    summary_table: Path | None
    invocation_id: str | None
    severity: Severity
    progress_watermark: bool
    num_threads: int
    dry_run: bool
    policy: Policy | None
    output: Path | None
    output_format: Literal["tsv", "csv", "parquet", "delta"] | None
    reports: Sequence[Path]
    report_all_records: bool
    tag_tables: bool
    on_query: Callable[[str], None]
    """Called with each query before it runs."""
    on_progress: Callable[[int, int], None]
    """Called with the number of queries done, and planned so far."""
