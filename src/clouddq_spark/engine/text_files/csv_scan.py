"""The Spark read of CSV files that share a layout."""

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame, SparkSession

from clouddq_spark.engine.text_files.dialect import BLANKS
from clouddq_spark.engine.text_files.encodings import is_wide, recoded, require_known, spark_charset
from clouddq_spark.engine.text_files.layout import Layout
from clouddq_spark.engine.text_files.loading import load
from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.engine.text_files.plain_lines import may_split, split_lines
from clouddq_spark.engine.text_files.survey import Findings
from clouddq_spark.engine.text_files.table import select
from clouddq_spark.engine.text_files.text_file import TextFile
from clouddq_spark.runtime.files import File
from clouddq_spark.sql.quoting import ident, literal

FORMAT_OPTIONS = {"date": "dateformat", "timestamp": "timestampformat"}
SURPLUS_FIELDS = 1 << 14

RECORDS_ABOVE = """count_if(_has_text) OVER (
  PARTITION BY _metadata.file_path ORDER BY _metadata.file_block_start, _position
  ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
)"""


class Scan:
    """Fields are read as `_c0`, `_c1` and so on, and an ill-fitting record's text as `_record`."""

    def __init__(self, layout: Layout, options: Options, findings: Findings) -> None:
        self.layout, self.options, self.findings = layout, options, findings
        self.fields = [f"_c{index}" for index in range(layout.width)]
        # In a file of one column, `""` is how writers tell an empty cell from a blank line.
        self.keep_empty_rows = options.flag("keep_empty_rows") or layout.width == 1
        self.spark_skips_header = layout.starts_at_top and options.has_header
        # The parser of single lines cannot find the line ends in UTF-16, and drops lines of tabs.
        self.whole_files = (
            findings.quoted_line_breaks
            or is_wide(layout.encoding)
            or (self.keep_empty_rows and layout.width > 1 and layout.dialect.sep.isspace())
        )
        # Whole files are split at LF alone: otherwise a CRLF within quotes would lose its CR.
        self.leaves_cr = self.whole_files and findings.crlf
        self.has_empty_rows = findings.empty_rows or self.whole_files

    def frame(
        self,
        spark: SparkSession,
        root: File,
        files: Sequence[TextFile],
        columns: Mapping[str, str],
        partitions: Sequence[str],
    ) -> DataFrame:
        """The columns as these types, then the partitions and the malformed text."""
        require_known(spark, self.layout.encoding)
        carried = [ident(name) for name in partitions]
        records = self._records(spark, root, files, partitions)
        if self.leaves_cr and self.layout.width == 1:
            records = records.where(r"_c0 IS DISTINCT FROM '\r'")
        if self.whole_files or recoded("", self.layout.encoding):
            records = select(records, *self._as_written(), *carried)
        values, faults = self._values(columns)
        (records, is_kept), malformed = self._data_only(records), self._malformed(faults)
        if is_kept or faults:
            # Not a filter: Spark would restate one on n fields in 2^n ways once they are renamed.
            malformed = f"explode(if({is_kept or 'TRUE'}, array({malformed}), array()))"
        return select(records, *values, *carried, malformed)

    def _records(
        self, spark: SparkSession, root: File, files: Sequence[TextFile], partitions: Sequence[str]
    ) -> DataFrame:
        layout = self.layout
        if self.findings.plain and not self.whole_files and may_split(files, layout, self.options):
            return split_lines(spark, root, files, layout, self.findings.header, partitions)
        options, fields = self._spark_options(), [*self.fields, "_record"]
        return load(spark, root, files, "csv", options, fields=fields, partitions=partitions)

    def _spark_options(self) -> dict[str, str]:
        dialect = self.layout.dialect
        return {
            **{key: value for key, value in self.options.items() if key != "nullvalue"},
            **({"linesep": self.layout.line_end} if self.whole_files else {}),
            "sep": dialect.sep.replace("\\", "\\\\"),
            "quote": dialect.quote,
            "escape": dialect.escape,
            "ignoreleadingwhitespace": str(dialect.padded).lower(),
            "encoding": spark_charset(self.layout.encoding),
            "header": str(self.spark_skips_header).lower(),
            "multiline": str(self.whole_files).lower(),
            "maxcolumns": self.options.get("maxcolumns", str(self.layout.width + SURPLUS_FIELDS)),
            "columnnameofcorruptrecord": "_record",
            # The parser cannot count the fields that it skips.
            "columnpruning": "false",
        }

    def _as_written(self) -> list[str]:
        """The fields and `_record`, less the marks that Spark's decoding and parsing leave."""
        texts = {name: recoded(name, self.layout.encoding) for name in (*self.fields, "_record")}
        first, last = self.fields[0], self.fields[-1]
        if self.whole_files and not self.layout.leading:
            texts[first] = f"nullif(trim(LEADING '\ufeff' FROM {texts[first]}), '')"
        if self.leaves_cr:
            for field in self.fields:
                cut = rf"nullif(trim(TRAILING '\r' FROM {texts[field]}), '')"
                # A record that is too short can end at any field.
                texts[field] = cut if field == last else f"nvl2(_record, {cut}, {texts[field]})"
        if self.whole_files:
            texts["_record"] = rf"trim(BOTH '\r\n' FROM {texts['_record']})"
        return [f"{text} AS {name}" for name, text in texts.items()]

    def _data_only(self, records: DataFrame) -> tuple[DataFrame, str | None]:
        """The records below the header, and the condition that leaves out the empty ones."""
        marks = BLANKS + self.layout.dialect.sep + self.layout.dialect.quote
        cells = _has_text(f"concat_ws('', {', '.join(self.fields)})")
        # The first field settles nearly every record.
        good_has_text = f"{_has_text('_c0')} OR {cells}"
        if self.layout.leading and not self.spark_skips_header:
            has_text = f"coalesce({_has_text('_record', marks)}, {good_has_text}) AS _has_text"
            records = select(records, "*", has_text, "monotonically_increasing_id() AS _position")
            records = select(records, "*", f"{RECORDS_ABOVE} AS _above")
            records = records.where(f"_above >= {self.layout.leading}")
        if not self.has_empty_rows:
            return records, None
        good_is_kept = "TRUE" if self.keep_empty_rows else good_has_text
        return records, f"coalesce({_has_text('_record', marks)}, {good_is_kept})"

    def _values(self, columns: Mapping[str, str]) -> tuple[list[str], list[str]]:
        """Each column's value, and the conditions under which a split record is still malformed."""
        null = self.options.get("nullvalue")
        texts = {
            name.lower(): f"nullif({field}, {literal(null)})" if null else field
            for name, field in zip(self.layout.names, self.fields, strict=False)
        }
        values = []
        faults = [_has_text(field) for field in self.fields[len(self.layout.names) :]]
        for name, data_type in columns.items():
            text = value = texts.get(name.lower(), "string(NULL)")
            if data_type != "string":
                if pattern := self.options.get(FORMAT_OPTIONS.get(data_type, "")):
                    value = f"try_to_timestamp({text}, {literal(pattern)})"
                value = f"try_cast({value} AS {data_type})"
                faults.append(f"{text} IS NOT NULL AND {value} IS NULL")
            values.append(value)
        return values, faults

    def _malformed(self, faults: Sequence[str]) -> str:
        """Spark keeps the text of a record that it cannot split. Any other is joined again."""
        if not faults:
            # Always `_record`, but Spark refuses a query that reads nothing else.
            return "coalesce(_record, nullif(_c0, _c0))"
        cells = ", ".join(f"coalesce({field}, '')" for field in self.fields)
        joined = f"concat_ws({literal(self.layout.dialect.sep)}, {cells})"
        faulty = f"array_contains(array({', '.join(faults)}), TRUE)"
        return f"coalesce(_record, if({faulty}, {joined}, NULL))"


def _has_text(sql: str, blanks: str = BLANKS) -> str:
    return f"trim(BOTH {literal(blanks)} FROM {sql}) != ''"
