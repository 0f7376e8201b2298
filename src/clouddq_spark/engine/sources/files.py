"""Files and folders. They are listed once, so that the whole run sees the same ones."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from pyspark.sql.types import StructType

from clouddq_spark.engine import listing
from clouddq_spark.engine.faults import SPARK_ERRORS
from clouddq_spark.engine.sources.source import Options, Source, option, table_of, with_places
from clouddq_spark.engine.text_files import read_csv, read_json
from clouddq_spark.engine.views import Views, columns_of
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File, Listed, escape_glob
from clouddq_spark.sql.date_formats import date_pattern
from clouddq_spark.sql.quoting import ident
from clouddq_spark.sql.tables import Spelling, Table
from clouddq_spark.sql.templates import render

TEXT_FORMATS = ("csv", "tsv", "json")
SCHEMA_FILES = 32
SMALL_BYTES = 1 << 20


def open_files(views: Views, path: File, format: str | None, options: Options) -> Source:
    if option(options, "modifiedAfter") or option(options, "modifiedBefore"):
        raise RuleError("In place of `modifiedAfter`, give the binding `incremental: true`.")
    root, files = listing.data_files(path, option(options, "pathGlobFilter") or "*")
    format = format or listing.format_of(root, files)
    reader = _Reader(views, root, files, format, options, is_whole=root is path)
    read = reader.text if format in TEXT_FORMATS else reader.typed
    source = read(files)
    return replace(
        source,
        table=replace(source.table, is_small=sum(file.size for file in files) < SMALL_BYTES),
        location=path.location,
        root=root,
        files=files,
        file_options=options,
        last_modified=max(file.modified for file in files),
        of_files=read,
    )


@dataclass(frozen=True)
class _Reader:
    views: Views
    root: File
    files: Sequence[Listed]
    format: str
    options: Options
    is_whole: bool
    """Whether `files` are all that `root` holds, and not those that match a pattern."""

    def typed(self, files: Sequence[Listed]) -> Source:
        root, format = self.root, self.format
        reader = self.views.spark.read.format(format).options(**self.options)
        if nested := listing.is_nested(root, list(self.files)):
            reader = reader.option("recursiveFileLookup", "true")
        if root.is_folder():
            reader = reader.option("basePath", root.uri)
        if schema := self._merged_schema:
            reader = reader.schema(schema)
        whole = self.is_whole and files is self.files
        frame = reader.load([escape_glob(root.uri)] if whole else self._uris(files))
        spelt = ident(format, escape_glob(root.uri))
        if nested or not whole:
            spelt = render(
                "rows/some_files", escape_glob=escape_glob, root=root, format=format, files=files
            )
        table = with_places(
            self.views, table_of(self.views, frame, spelt), frame, parquet=format == "parquet"
        )
        return Source(location=root.location, frame=frame, table=table, format=format)

    def text(self, files: Sequence[Listed]) -> Source:
        options = self.options
        if self.format == "tsv" and not (option(options, "sep") or option(options, "delimiter")):
            options = {**options, "sep": "\t"}
        read = read_json if self.format == "json" else read_csv
        text = read(self.views.spark, self.root, files, options)
        dates = filter(None, (option(options, "timestampFormat"), option(options, "dateFormat")))
        spelling = Spelling(
            text.decimal_comma, option(options, "thousands"), tuple(map(date_pattern, dates))
        )
        frame = text.frame.drop(text.metadata)
        fields = [field for field in frame.schema.fields if field.name in text.columns]
        name = self.views.add(frame, ident(self.root.name.partition(".")[0]))
        table = Table(name, columns_of(fields, cells=True, spelling=spelling), text.malformed)
        return Source(
            location=self.root.location,
            frame=frame,
            table=with_places(self.views, table, text.frame, metadata=text.metadata),
            format="tsv" if text.options.get("sep") == "\t" else self.format,
        )

    @cached_property
    def _merged_schema(self) -> StructType | None:
        """Spark would take one file's columns, and lose those that were added later."""
        if len(self.files) < 2 or option(self.options, "mergeSchema"):
            return None
        by_age = sorted(self.files, key=lambda file: file.modified, reverse=True)
        spread = by_age[:: -(-len(by_age) // SCHEMA_FILES)]
        reader = self.views.spark.read.format(self.format).options(**self.options)
        # A file that cannot be read is an error only if a rule comes to read it.
        reader = reader.options(mergeSchema=True, ignoreCorruptFiles=True, recursiveFileLookup=True)
        with suppress(*SPARK_ERRORS):
            return reader.load(self._uris(spread)).schema
        return None

    def _uris(self, files: Sequence[Listed]) -> list[str]:
        return [escape_glob(self.root.at(file.location).uri) for file in files]
