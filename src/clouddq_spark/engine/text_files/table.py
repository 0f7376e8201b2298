"""What the readers return, and how they hand a list of files to Spark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, StructField, StructType

from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File, escape_glob
from clouddq_spark.sql.quoting import without_variables

# Given more paths than this, Spark lists them in a job with a task for each.
MOST_PATHS_WITHOUT_A_JOB = 32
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
    """The column with Spark's `file_path` and the like. A clash adds leading underscores."""


def text_table(
    frame: DataFrame,
    columns: Sequence[str],
    partitions: Sequence[str],
    options: Mapping[str, str],
    *,
    decimal_comma: bool = False,
) -> TextTable:
    """Name a frame of the columns, the partitions, the malformed text and the file's metadata."""
    names = list(columns)
    for name in partitions:
        names.append(_unused(name, names))
    malformed, metadata = _unused("_malformed", names), _unused("_metadata", names)
    # A column within the files wins over a folder's of the same name.
    own = [*columns, *(name for name in partitions if name == _unused(name, columns))]
    named = frame.toDF(*names, malformed, metadata)
    return TextTable(named, tuple(own), malformed, options, decimal_comma, metadata)


def _unused(name: str, taken: Sequence[str]) -> str:
    lower_case = {other.lower() for other in taken}
    while name.lower() in lower_case:
        name = f"_{name}"
    return name


def empty_table(spark: SparkSession, schema: StructType) -> TextTable:
    nulls = [F.lit(None).cast(field.dataType) for field in schema]
    frame = spark.range(0).select(*nulls, *(F.lit(None).cast(t) for t in ("string", METADATA)))
    return text_table(frame, schema.names, (), {})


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


def partition_columns(root: File, files: Sequence[File]) -> tuple[str, ...]:
    """The names in folders such as `day=2024-01-01`, if every file lies under the same ones."""
    nestings = {
        tuple(
            unquote(folder.partition("=")[0]) if "=" in folder else ""
            for folder in file.location.removeprefix(root.location).strip("/").split("/")[:-1]
        )
        for file in files
    }
    names = nestings.pop() if len(nestings) == 1 else ()
    return names if all(names) else ()


def load(
    reader: DataFrameReader, root: File, files: Sequence[File], *, partitioned: bool = False
) -> DataFrame:
    """Exactly these files, through a reader that has its format and options."""
    if partitioned:
        reader = reader.option("basePath", root.uri)
    else:
        reader = reader.option("recursiveFileLookup", "true")
    if len(files) > MOST_PATHS_WITHOUT_A_JOB:
        whole = reader.load(escape_glob(root.uri))
        if {uri_path(unquote(uri)) for uri in whole.inputFiles()} == {
            uri_path(file.uri) for file in files
        }:
            return whole
    return reader.load([escape_glob(file.uri) for file in files])


def uri_path(uri: str) -> str:
    """What follows the scheme, which Spark writes with one slash or with three."""
    return uri.partition(":")[2].lstrip("/")
