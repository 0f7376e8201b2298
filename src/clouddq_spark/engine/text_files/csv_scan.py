"""The Spark read of CSV files that share a layout."""

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame, SparkSession

from clouddq_spark.engine.text_files.encodings import is_wide, recoded, spark_charset
from clouddq_spark.engine.text_files.layout import Layout
from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.engine.text_files.table import load, select
from clouddq_spark.engine.text_files.text_file import TextFile
from clouddq_spark.runtime.files import File
from clouddq_spark.sql.quoting import ident, literal

FORMAT_OPTIONS = {"date": "dateformat", "timestamp": "timestampformat"}


def scan(
    spark: SparkSession,
    root: File,
    files: Sequence[TextFile],
    layout: Layout,
    options: Options,
    *,
    columns: Mapping[str, str],
    partitions: Sequence[str],
    multi_line: bool,
) -> DataFrame:
    """The columns as these types, the partitions, the malformed text and the file's metadata."""
    # Only the parser of whole files can find the line ends in UTF-16.
    multi_line = multi_line or is_wide(layout.encoding)
    fields = [f"_c{index}" for index in range(layout.width)]
    carried = [ident(name) for name in partitions]
    reader = spark.read.format("csv").options(**_spark_options(layout, options, multi_line))
    schema = ", ".join(f"{name} STRING" for name in (*fields, "_record", *carried))
    paths = [file.file for file in files]
    records = load(reader.schema(schema), root, paths, partitioned=bool(partitions))
    records = select(records, *_as_written(fields, layout, multi_line), *carried, "_metadata")
    records = _data_records(records, fields, layout, options)

    texts = {
        name.lower(): _with_nulls(field, options)
        for name, field in zip(layout.names, fields, strict=False)
    }
    values = []
    faults = [f"{field} IS NOT NULL" for field in fields[len(layout.names) :]]
    for name, data_type in columns.items():
        text = texts.get(name.lower(), "string(NULL)")
        values.append(_typed(text, data_type, options))
        if data_type != "string":
            faults.append(f"{text} IS NOT NULL AND {values[-1]} IS NULL")
    return select(records, *values, *carried, _malformed(fields, faults, layout), "_metadata")


def _spark_options(layout: Layout, options: Options, multi_line: bool) -> dict[str, str]:
    dialect = layout.dialect
    return {
        **{key: value for key, value in options.items() if key not in ("nullvalue", "linesep")},
        **({"linesep": layout.line_end} if multi_line else {}),
        "sep": dialect.sep.replace("\\", "\\\\"),
        "quote": dialect.quote,
        "escape": dialect.escape,
        "encoding": spark_charset(layout.encoding),
        "header": str(layout.starts_at_top and options.has_header).lower(),
        "multiline": str(multi_line).lower(),
        "maxcolumns": str(layout.width + 20480),
        "columnnameofcorruptrecord": "_record",
        # The parser cannot count fields that it skips.
        "columnpruning": "false",
    }


def _as_written(fields: Sequence[str], layout: Layout, multi_line: bool) -> list[str]:
    """The fields and `_record`, less the marks that the parser of whole files leaves on them."""
    texts = {name: recoded(name, layout.encoding) for name in (*fields, "_record")}
    if multi_line:
        first, last = fields[0], fields[-1]
        if not layout.leading:
            texts[first] = f"nullif(trim(LEADING '\ufeff' FROM {texts[first]}), '')"
        # Records are split at LF alone: otherwise a CRLF within quotes would lose its CR.
        texts[last] = f"nullif(trim(TRAILING '\\r' FROM {texts[last]}), '')"
        texts["_record"] = f"trim(BOTH '\\r\\n' FROM {texts['_record']})"
    return [f"{text} AS {name}" for name, text in texts.items()]


def _data_records(
    records: DataFrame, fields: Sequence[str], layout: Layout, options: Options
) -> DataFrame:
    """Leave out the empty rows, and what stands above the data."""
    blanks = f" \t\r\n{layout.dialect.sep}{layout.dialect.quote}"
    cells = f"concat_ws('', {', '.join(fields)})"
    has_text = f"trim(BOTH {literal(blanks)} FROM coalesce(_record, {cells})) != ''"
    if layout.leading and not (layout.starts_at_top and options.has_header):
        records = select(
            records, "*", f"{has_text} AS _has_text", "monotonically_increasing_id() AS _position"
        )
        above = """count_if(_has_text) OVER (
            PARTITION BY _metadata.file_path ORDER BY _metadata.file_block_start, _position
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS _above"""
        records = records.selectExpr("*", above).where(f"_above >= {layout.leading}")
    if options.flag("keep_empty_rows") or len(fields) == 1:
        kept = f"_record IS NULL OR {has_text}"
    else:
        # The first test settles nearly every record.
        kept = f"trim(BOTH {literal(blanks)} FROM {fields[0]}) != '' OR {has_text}"
    return records.where(kept)


def _with_nulls(field: str, options: Options) -> str:
    return f"nullif({field}, {literal(options['nullvalue'])})" if "nullvalue" in options else field


def _typed(text: str, data_type: str, options: Options) -> str:
    if data_type == "string":
        return text
    if pattern := options.get(FORMAT_OPTIONS.get(data_type, "")):
        text = f"try_to_timestamp({text}, {literal(pattern)})"
    return f"try_cast({text} AS {data_type})"


def _malformed(fields: Sequence[str], faults: Sequence[str], layout: Layout) -> str:
    """Spark keeps the text of a record that it cannot split. Any other is put together again."""
    if not faults:
        return "_record"
    cells = ", ".join(f"coalesce({field}, '')" for field in fields)
    rebuilt = f"concat_ws({literal(layout.dialect.sep)}, {cells})"
    return (
        f"coalesce(_record, if(array_contains(array({', '.join(faults)}), true), {rebuilt}, NULL))"
    )
