"""Hands a list of files to Spark."""

from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from pyspark.sql import DataFrame, SparkSession

from clouddq_spark.engine.text_files.text_file import TextFile
from clouddq_spark.runtime.files import File, escape_glob
from clouddq_spark.sql.quoting import ident

# Given more paths than this, Spark lists them in a job with a task for each.
MOST_PATHS_WITHOUT_A_JOB = 32


def partition_columns(root: File, files: Iterable[TextFile]) -> tuple[str, ...]:
    """The names in folders such as `day=2024-01-01`, if every file lies under the same ones."""
    nestings = {
        tuple(
            unquote(folder.partition("=")[0]) if "=" in folder else ""
            for folder in str(file).removeprefix(root.location).strip("/").split("/")[:-1]
        )
        for file in files
    }
    names = nestings.pop() if len(nestings) == 1 else ()
    return names if all(names) else ()


def load(
    spark: SparkSession,
    root: File,
    files: Sequence[TextFile],
    format: str,
    options: Mapping[str, str],
    *,
    fields: Sequence[str] = (),
    partitions: Sequence[str] = (),
) -> DataFrame:
    """Exactly these files. Named fields, and the partitions with them, are read as text."""
    nesting = {"basePath": root.uri} if partitions else {"recursiveFileLookup": "true"}
    reader = spark.read.format(format).options(**options, **nesting)
    if fields:
        reader = reader.schema(", ".join(f"{ident(n)} STRING" for n in (*fields, *partitions)))
    if len(files) > MOST_PATHS_WITHOUT_A_JOB:
        folder = escape_glob(root.uri)
        # Listed as plain text first, since other files could upset inference or partitions.
        if _reads(spark.read.text(folder, recursiveFileLookup=True), files):
            frame = reader.load(folder)
            if _reads(frame, files):
                return frame
    return reader.load([escape_glob(file.file.uri) for file in files])


def _reads(frame: DataFrame, files: Sequence[TextFile]) -> bool:
    found = frame.inputFiles()
    return len(found) == len(files) == len(among(files, found))


def among(files: Sequence[TextFile], spark_uris: Iterable[str]) -> list[TextFile]:
    """The files that Spark means by these URIs, which it percent-encodes."""
    paths = {_after_scheme(unquote(uri)) for uri in spark_uris}
    return [file for file in files if _after_scheme(file.file.uri) in paths]


def _after_scheme(uri: str) -> str:
    return uri.partition(":")[2].lstrip("/")
