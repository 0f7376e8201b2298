"""What the readers return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StringType, StructField, StructType

from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.errors import RuleError
from clouddq_spark.sql.quoting import without_variables

METADATA = (
    "STRUCT<file_path STRING, file_name STRING, file_size LONG, file_block_start LONG, "
    "file_block_length LONG, file_modification_time TIMESTAMP>"
)


@dataclass(frozen=True)
class TextTable:
    frame: DataFrame
    """One row per record, in file order within each file."""
    columns: tuple[str, ...]
    """The table's own columns, those from folder names included."""
    malformed: str
    """The column that is NULL for a good record, and otherwise holds its text."""
    options: Mapping[str, str]
    """What was decided about the files' form."""
    decimal_comma: bool = False
    metadata: str = "_metadata"
    """Resolves to Spark's `file_path` and the like. A clash adds leading underscores."""


def text_table(
    frames: Sequence[DataFrame],
    columns: Sequence[str],
    partitions: Sequence[str],
    options: Mapping[str, str],
    *,
    decimal_comma: bool = False,
) -> TextTable:
    """Stack and name frames that hold the columns, the partitions and the malformed text."""
    names = list(columns)
    for name in partitions:
        names.append(_unused(name, names))
    malformed, metadata = _unused("_malformed", names), _unused("_metadata", names)
    # A column within the files wins over a folder's of the same name.
    own = [*columns, *(name for name in partitions if name == _unused(name, columns))]
    if len(frames) == 1 and metadata == "_metadata":
        # Left hidden, it costs nothing until it is used.
        frame = frames[0].toDF(*names, malformed)
    else:
        shown = (part.select("*", "_metadata") for part in frames)
        frame = reduce(lambda above, below: above.union(below), shown)
        frame = frame.toDF(*names, malformed, metadata)
    return TextTable(frame, tuple(own), malformed, options, decimal_comma, metadata)


def _unused(name: str, taken: Sequence[str]) -> str:
    lower_case = {other.lower() for other in taken}
    while name.lower() in lower_case:
        name = f"_{name}"
    return name


def empty_table(spark: SparkSession, schema: StructType) -> TextTable:
    malformed, metadata = _unused("_malformed", schema.names), _unused("_metadata", schema.names)
    types = {field.name: field.dataType for field in schema}
    nulls: dict[str, DataType | str] = {**types, malformed: "string", metadata: METADATA}
    frame = spark.range(0).select(*(F.lit(None).cast(to).alias(name) for name, to in nulls.items()))
    return TextTable(frame, tuple(types), malformed, {}, metadata=metadata)


def declared_schema(spark: SparkSession, options: Options) -> StructType:
    """The columns that the user gave as `schema`, or as `column_names`. Usually none."""
    if "schema" not in options:
        return StructType([StructField(name, StringType()) for name in options.column_names])
    try:
        return spark.read.schema(options["schema"]).json([]).schema
    except AnalysisException:
        raise RuleError(
            "Option `schema` must list distinct names with types, such as `id INT, name STRING`."
        ) from None


def select(frame: DataFrame, *expressions: str) -> DataFrame:
    return frame.selectExpr(*map(without_variables, expressions))
