"""Splits large CSV files that have no quotes at their separators, which a parser does slowly."""

from collections.abc import Sequence

from pyspark.sql import DataFrame, SparkSession

from clouddq_spark.engine.text_files.layout import Layout
from clouddq_spark.engine.text_files.loading import load
from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.engine.text_files.table import select
from clouddq_spark.engine.text_files.text_file import TextFile
from clouddq_spark.runtime.files import File
from clouddq_spark.sql.quoting import ident, without_variables
from clouddq_spark.sql.templates import macros

FEWEST_BYTES = 8 << 20
# Any other option may change how Spark's parser splits a line.
HARMLESS_OPTIONS = {
    *("sep", "header", "encoding", "quote", "escape", "multiline", "pathglobfilter"),
    *("schema", "column_names", "mergeschema", "keep_empty_rows", "nullvalue"),
    *("dateformat", "timestampformat", "decimal", "thousands"),
}


def may_split(files: Sequence[TextFile], layout: Layout, options: Options) -> bool:
    return (
        sum(file.size for file in files) >= FEWEST_BYTES
        and layout.encoding == "utf-8"
        and layout.starts_at_top
        and len(layout.dialect.sep) == 1
        and not layout.dialect.padded
        and options.keys() <= HARMLESS_OPTIONS
    )


def split_lines(
    spark: SparkSession,
    root: File,
    files: Sequence[TextFile],
    layout: Layout,
    header: str,
    partitions: Sequence[str],
) -> DataFrame:
    """The very fields and `_record` that Spark's CSV reader would give."""
    sql = macros("plan/split_lines")
    lines = load(spark, root, files, "text", {}, fields=["_line"], partitions=partitions)
    lines = lines.where(without_variables(sql.is_record(header)))
    split = select(lines, "*", sql.cells(layout.dialect.sep))
    fields = [sql.field(index) for index in range(layout.width)]
    return select(split, *fields, sql.record(layout.width), *map(ident, partitions))
