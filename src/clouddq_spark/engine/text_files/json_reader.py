"""JSON lines, and files that are one JSON document each, as a table."""

import json
from collections.abc import Mapping, Sequence

from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from clouddq_spark.engine.text_files.dialect import BLANKS
from clouddq_spark.engine.text_files.encodings import (
    decoded,
    is_wide,
    require_known,
    spark_charset,
    true_text,
)
from clouddq_spark.engine.text_files.loading import load, partition_columns
from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.engine.text_files.survey import check_encoding
from clouddq_spark.engine.text_files.table import (
    TextTable,
    declared_schema,
    empty_table,
    select,
    text_table,
)
from clouddq_spark.engine.text_files.text_file import TextFile, inspect
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File, Listed
from clouddq_spark.sql.quoting import ident

CORRUPT = "_clouddq_corrupt_record"


def read_json(
    spark: SparkSession, root: File, files: Sequence[Listed], options: Mapping[str, str]
) -> TextTable:
    given = Options(options)
    declared = declared_schema(spark, given)
    looked = inspect(root, files, given.encoding, _is_document)
    documents = {file: found for file, found in looked if found is not None}
    if not documents:
        return empty_table(spark, declared)
    texts, whole = list(documents), given.flag("multiLine")
    whole = any(documents.values()) if whole is None else whole
    _check(spark, root, texts, given, whole=whole)
    parsing = {key: value for key, value in given.items() if key not in ("encoding", "multiline")}
    parsing["columnnameofcorruptrecord"] = CORRUPT
    schema = declared or _inferred(spark, root, texts, parsing, whole=whole)
    partitions = partition_columns(root, texts)
    records = _records(spark, root, texts, partitions, parsing, whole=whole)
    frame = _parsed(records, schema, parsing, types_bind=bool(declared))
    decided = {"multiLine": str(whole).lower(), "encoding": texts[0].encoding}
    return text_table([frame], schema.names, partitions, decided)


def _is_document(file: TextFile) -> bool | None:
    """An array, or an object over several lines of which none is a record. None if empty."""
    lines = [line.rstrip() for line in file.head(2) if line.strip()]
    if not lines:
        return None
    first = lines[0].lstrip()
    opens_object = first.startswith("{") and not first.endswith("}") and len(lines) > 1
    records = (line.startswith("{") and line.endswith("}") for line in lines)
    return first.startswith("[") or (opens_object and not any(records))


def _check(
    spark: SparkSession, root: File, files: Sequence[TextFile], options: Options, *, whole: bool
) -> None:
    require_known(spark, files[0].encoding)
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
        # Only the syntax matters, so each object shrinks to an empty tuple.
        value = json.loads("".join(file.blocks()), object_pairs_hook=lambda _: (), parse_int=str)
    except json.JSONDecodeError as error:
        raise RuleError(
            f"{file}, line {error.lineno}, column {error.colno}: not one valid JSON document "
            f"({error.msg}). If it has a record on each line, set the option `multiLine` to false."
        ) from None
    except RecursionError:
        raise RuleError(f"{file} is nested too deeply.") from None
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        if item not in ((), None):
            raise RuleError(f"{file}: item {number} is not a JSON object, so it makes no row.")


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
    options = {**parsing, "wholetext": str(whole)}
    if encoding != "utf-8" and not is_wide(encoding):
        options |= {"encoding": spark_charset(encoding), "lineSep": "\n"}
    try:
        schema = load(spark, root, files, "json", options).schema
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
    """Each record's text as `_text`, then the partitions."""
    options = {"wholetext": str(whole)}
    frame = load(spark, root, files, "text", options, fields=["_text"], partitions=partitions)
    carried = [ident(name) for name in partitions]
    frame = select(frame, f"{decoded('_text', files[0].encoding)} AS _text", *carried)
    text = F.btrim("_text", F.lit(BLANKS))
    if not whole:
        return frame.where(text != "")
    array = F.when(text.startswith("["), text).otherwise(_in_array(text))
    items = F.coalesce(F.from_json(array, "array<string>", dict(parsing)), F.array(text))
    return frame.select(F.explode(items).alias("_text"), *carried).fillna("null", ["_text"])


def _parsed(
    records: DataFrame, schema: StructType, parsing: Mapping[str, str], *, types_bind: bool
) -> DataFrame:
    """The fields, the partitions and the malformed text."""
    text, options = F.col("_text"), dict(parsing)
    record = F.from_json(text, StructType(schema.fields[:]).add(CORRUPT, "string"), options)
    # Unlike a projection, a generator is not copied into each filter that uses its result.
    parsed = records.select(F.explode(F.array(record)).alias("_record"), "*")
    fits = F.col(f"_record.{CORRUPT}").isNull()
    # The parser stops at the end of the first value. In an array, it has to read on.
    values = F.size(F.from_json(_in_array(text), "array<struct<>>", options))
    one_object = text.rlike(r"^\s*\{") & (values == 1)
    plainly_good = fits & (F.instr(text, "}") == F.length(text))
    # What does not fit an inferred type is only ever "", which stands for no value.
    good = plainly_good | (fits & one_object if types_bind else one_object)
    parsed = parsed.withColumn("_text", F.when(good, None).otherwise(text))
    fields = (f"_record.{ident(name)} AS _c{index}" for index, name in enumerate(schema.names))
    return select(parsed, *fields, *map(ident, records.columns[1:]), "_text")


def _in_array(text: Column) -> Column:
    return F.concat(F.lit("["), text, F.lit("\n]"))
