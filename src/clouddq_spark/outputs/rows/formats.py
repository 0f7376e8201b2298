"""The formats that rows are written in."""

import re

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from clouddq_spark.sql.quoting import ident, literal

FORMATS = ("tsv", "csv", "parquet", "delta")
BATCH_COLUMN = "_dq_batch"

# Left alone, Spark drops microseconds, and the seconds of an old time zone's offset.
_TIME_OPTIONS = {
    "timeZone": "UTC",
    "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
}
# It also trims cells, and escapes quotes with backslashes.
_CSV_OPTIONS = {
    "header": "true",
    "escape": '"',
    "ignoreLeadingWhiteSpace": "false",
    "ignoreTrailingWhiteSpace": "false",
    **_TIME_OPTIONS,
}


def write_files(frame: DataFrame, uri: str, format: str) -> None:
    """Rows meant for Delta are written as Parquet first."""
    if format in ("csv", "tsv"):
        cells = frame.select(*(_as_cell(name, type) for name, type in frame.dtypes))
        # A row of one NULL would be a blank line, which readers skip.
        null = '""' if len(frame.columns) == 1 else ""
        cells.write.options(
            **_CSV_OPTIONS, nullValue=null, sep="\t" if format == "tsv" else ","
        ).csv(uri)
    else:
        untyped = {
            name: F.lit(None).cast("string") for name, type in frame.dtypes if type == "void"
        }
        (frame.withColumns(untyped) if untyped else frame).write.parquet(uri)


def write_delta(frame: DataFrame, uri: str, batch: str | None, replaces: list[str] | None) -> None:
    """Replace the batches named, or with None the whole table. Doing it twice changes nothing."""
    if batch:
        frame = frame.withColumn(BATCH_COLUMN, F.lit(batch))
    writer = frame.write.format("delta").mode("overwrite")
    if any(re.search(r"[ ,;{}()\n\t=]", name) for name in frame.columns):
        writer = writer.option("delta.columnMapping.mode", "name")
    if replaces is None:
        writer = writer.option("overwriteSchema", "true")
    else:
        batches = ", ".join(map(literal, [batch, *replaces]))
        writer = writer.options(mergeSchema="true", replaceWhere=f"{BATCH_COLUMN} IN ({batches})")
    writer.save(uri)


def _as_cell(name: str, type: str) -> Column:
    column = F.col(ident(name))
    if re.fullmatch("_dq_x*failed_rules", name) and type == "array<string>":
        column = F.array_join(column, ", ")
    elif type.startswith(("array", "map", "struct", "variant")):
        column = F.to_json(column, _TIME_OPTIONS)
    elif type == "binary":
        column = F.hex(column)
    elif type == "void" or type.startswith("interval"):
        column = column.cast("string")
    return column.alias(name)
