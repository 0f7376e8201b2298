"""JSON lines, and files that are one JSON document each, as a table."""

import json
from collections.abc import Mapping, Sequence

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from clouddq_spark.engine.text_files.encodings import decoded, is_wide, spark_charset, true_text
from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.engine.text_files.survey import check_encoding
from clouddq_spark.engine.text_files.table import (
    TextTable,
    declared_schema,
    empty_table,
    load,
    partition_columns,
    select,
    text_table,
)
from clouddq_spark.engine.text_files.text_file import TextFile, lines_of, text_files
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File, Listed
from clouddq_spark.sql.quoting import ident

CORRUPT = "_clouddq_corrupt_record"


def read_json(
    spark: SparkSession, root: File, files: Sequence[Listed], options: Mapping[str, str]
) -> TextTable:
    given = Options(options)
    declared = declared_schema(spark, given)
    texts = [file for file in text_files(root, files, given.encoding) if file.head().strip()]
    if not texts:
        return empty_table(spark, declared)
    whole = given.flag("multiLine")
    if whole is None:
        whole = any(_is_document(file.head()) for file in texts)
    _check(spark, root, texts, given, whole=whole)
    parsing = {key: value for key, value in given.items() if key not in ("encoding", "multiline")}
    parsing["columnnameofcorruptrecord"] = CORRUPT
    schema = declared or _inferred(spark, root, texts, parsing, whole=whole)
    partitions = partition_columns(root, [file.file for file in texts])
    records = _records(spark, root, texts, partitions, parsing, whole=whole)
    decided = {"multiLine": str(whole).lower(), "encoding": texts[0].encoding}
    return text_table(_parsed(records, schema, parsing), schema.names, partitions, decided)


def _is_document(head: str) -> bool:
    """An array, or an object over several lines of which none is a record by itself."""
    lines = [line for line in lines_of(head) if line.strip()]
    if head.lstrip().startswith("["):
        return True
    opens_object = lines[0].lstrip().startswith("{") and not lines[0].rstrip().endswith("}")
    records = (line.startswith("{") and line.rstrip().endswith("}") for line in lines)
    return opens_object and len(lines) > 1 and not any(records)


def _check(
    spark: SparkSession, root: File, files: Sequence[TextFile], options: Options, *, whole: bool
) -> None:
    for file in files:
        if file.encoding != files[0].encoding or (is_wide(file.encoding) and not whole):
            raise RuleError(f"{file} has the encoding {file.encoding.upper()}. Save it as UTF-8.")
    lenient = any(key.startswith("allow") and options.flag(key) for key in options)
    if not whole or lenient:
        check_encoding(spark, root, files)
        return
    for file in files:
        _check_document(file)


def _check_document(file: TextFile) -> None:
    """Spark would read up to the first value's end, and ignore the rest."""
    try:
        # The hooks keep nothing, as only the syntax matters.
        json.loads("".join(file.blocks()), object_pairs_hook=len, parse_int=len)
    except json.JSONDecodeError as error:
        raise RuleError(
            f"{file}, line {error.lineno}, column {error.colno}: not one valid JSON document "
            f"({error.msg}). If it has a record on each line, set the option `multiLine` to false."
        ) from None
    except RecursionError:
        raise RuleError(f"{file} is nested too deeply.") from None


def _inferred(
    spark: SparkSession,
    root: File,
    files: Sequence[TextFile],
    parsing: Mapping[str, str],
    *,
    whole: bool,
) -> StructType:
    """From every record: a sample would lose the fields and types that it missed."""
    encoding = files[0].encoding
    # With `multiLine`, Spark would take brackets in a path for a pattern a second time.
    reader = spark.read.format("json").options(**parsing).option("wholetext", whole)
    if encoding != "utf-8" and not is_wide(encoding):
        reader = reader.option("encoding", spark_charset(encoding)).option("lineSep", "\n")
    try:
        schema = load(reader, root, [file.file for file in files]).schema
    except AnalysisException as error:
        if "COLUMN_ALREADY_EXISTS" not in str(error):
            raise
        raise RuleError(
            f"{root} has keys that are repeated or differ only in letter case. "
            "List the ones to read in the option `schema`."
        ) from None
    fields = [field.jsonValue() for field in schema if field.name != CORRUPT]
    written = true_text(json.dumps(fields, ensure_ascii=False), encoding)
    return StructType.fromJson({"fields": json.loads(written)})


def _records(
    spark: SparkSession,
    root: File,
    files: Sequence[TextFile],
    partitions: Sequence[str],
    parsing: Mapping[str, str],
    *,
    whole: bool,
) -> DataFrame:
    """Each record's text as `_text`, then the partitions and the file's metadata."""
    carried = [ident(name) for name in partitions]
    reader = spark.read.format("text").options(**parsing).option("wholetext", whole)
    reader = reader.schema(", ".join(f"{name} STRING" for name in ("_text", *carried)))
    frame = load(reader, root, [file.file for file in files], partitioned=bool(partitions))
    text = F.expr(decoded("_text", files[0].encoding))
    if whole:
        text = F.btrim(text, F.lit("\ufeff \t\r\n"))
        array = F.when(text.startswith("["), text).otherwise(
            F.concat(F.lit("["), text, F.lit("\n]"))
        )
        elements = F.coalesce(F.from_json(array, "array<string>", dict(parsing)), F.array(text))
        frame = frame.select(F.explode(elements).alias("_text"), *carried, "_metadata")
        return frame.fillna("null", ["_text"])
    frame = frame.select(text.alias("_text"), *carried, "_metadata")
    return frame.where(r"trim(BOTH ' \t\r' FROM _text) != ''")


def _parsed(records: DataFrame, schema: StructType, parsing: Mapping[str, str]) -> DataFrame:
    text, options = F.col("_text"), dict(parsing)
    record = F.from_json(text, StructType(schema.fields[:]).add(CORRUPT, "string"), options)
    # The parser stops at the end of the first value. In an array, it has to read on.
    values = F.from_json(F.concat(F.lit("["), text, F.lit("\n]")), "array<struct<>>", options)
    alone = (F.instr(text, "}") == F.length(text)) | (F.size(values) == 1)
    _, *carried, _ = map(ident, records.columns)
    # Unlike a projection, a generator is not copied into each filter that uses its result.
    parsed = records.select(F.explode(F.array(record)).alias("_record"), alone.alias("_alone"), "*")
    return select(
        parsed,
        *(ident("_record", name) for name in schema.names),
        *carried,
        f"if(_record.{CORRUPT} IS NULL AND _alone, NULL, _text)",
        "_metadata",
    )
