"""One quick pass over whole files, for what Spark's readers would get wrong in silence.

They turn undecodable bytes into U+FFFD, and must be told beforehand whether a quoted field can
hold a line break. Told so, they let an unclosed quote swallow the rows after it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from clouddq_spark.engine.text_files.dialect import BLANKS, Dialect
from clouddq_spark.engine.text_files.loading import among, load
from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.engine.text_files.text_file import TextFile, lines_of
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File, is_remote

MOST_REMOTE_BYTES_ON_DRIVER = 16 << 20
MOST_REMOTE_FILES_ON_DRIVER = 32


@dataclass
class Findings:
    quoted_line_breaks: bool = False
    crlf: bool = False
    empty_rows: bool = False
    """Whether there may be any. Looking for them makes Spark convert every column."""
    header: str = ""
    """The first line, if it is a header."""
    plain: bool = False
    """No quote or NUL anywhere, and the header is the first line of every file and no other."""

    def note_plainness(self, block: str, *, has_header: bool) -> None:
        if has_header:
            first = lines_of(block)[0]
            header, block = first.rstrip("\r\n"), block[len(first) :]
            self.header = self.header or header
            self.plain &= header == self.header
        self.plain &= "\0" not in block and not (self.header and self.header in block)


def check_encoding(spark: SparkSession, root: File, files: Sequence[TextFile]) -> None:
    for file in _worth_reading(spark, root, files):
        for _ in file.blocks():
            pass


def survey(
    spark: SparkSession, root: File, files: Sequence[TextFile], dialect: Dialect, options: Options
) -> Findings:
    """Refuses bytes that do not decode, and quotes that would be misread."""
    suspects = _worth_reading(spark, root, files, dialect.quote)
    unread = len(suspects) < len(files)
    findings = Findings(crlf=unread, empty_rows=unread, plain=not unread)
    for file in suspects:
        quotes = _Quotes(file, dialect, options)
        for index, block in enumerate(file.blocks()):
            findings.crlf = findings.crlf or ("\r" in block and "\r\n" in block)
            findings.empty_rows = findings.empty_rows or _has_empty_row(block, dialect)
            if dialect.quote and dialect.quote in block:
                quotes.follow(block, index)
                findings.plain = False
            if findings.plain:
                findings.note_plainness(block, has_header=options.has_header and not index)
        quotes.require_closed()
        findings.quoted_line_breaks |= quotes.span_lines
    return findings


def _worth_reading(
    spark: SparkSession, root: File, files: Sequence[TextFile], quote: str = ""
) -> Sequence[TextFile]:
    """The files that the driver must read through. Executors clear large remote ones."""
    few = len(files) <= MOST_REMOTE_FILES_ON_DRIVER
    small = few and sum(file.size for file in files) <= MOST_REMOTE_BYTES_ON_DRIVER
    if small or not is_remote(root.location) or files[0].encoding != "utf-8":
        return files
    line = F.col("value")
    # A trip through Java's strings changes exactly the bytes that are not UTF-8.
    suspect = F.split(line, "\n")[0] != line
    if quote:
        quotes = F.octet_length(line) - F.octet_length(F.replace(line, F.lit(quote)))
        suspect |= (quotes % 2 == 1) | line.contains(f"\\{quote}")
    lines = load(spark, root, files, "text", {})
    found = lines.where(suspect).select("_metadata.file_path").distinct().collect()
    return among(files, (row.file_path for row in found))


def _has_empty_row(block: str, dialect: Dialect) -> bool:
    marks = re.escape(BLANKS.strip("\r\n") + dialect.sep + dialect.quote)
    # A search is several times faster when its pattern starts with one fixed character.
    lines = f"\n{block}\n".replace("\r", "\n")
    return re.search(f"\n[{marks}]+\n", lines) is not None


class _Quotes:
    """Follows the quoting through the blocks of one file."""

    def __init__(self, file: TextFile, dialect: Dialect, options: Options) -> None:
        self.file, self.dialect = file, dialect
        self.may_span_lines = options.flag("multiLine") is not False
        self.escape_is_assumed = "escape" not in options
        self.span_lines = False
        self.opened_at: tuple[int, int] | None = None

    def follow(self, block: str, index: int) -> None:
        escaped = ("\\" if self.escape_is_assumed else self.dialect.escape) + self.dialect.quote
        plain = escaped == self.dialect.quote * 2 or escaped not in block
        if plain and not self.opened_at and _quotes_pair_up(block, self.dialect.quote):
            return
        for number, line in enumerate(lines_of(block), 1):
            if self.dialect.quote in line and (self.opened_at or not self.dialect.is_comment(line)):
                self._follow_line(line, (index, number))

    def _follow_line(self, line: str, place: tuple[int, int]) -> None:
        patterns = self.dialect.patterns
        if self.opened_at:
            if not patterns.carries_on.match(line):
                self.require_closed()
            if not patterns.ends_open.fullmatch(self.dialect.quote + line):
                self.opened_at = None
        elif self.escape_is_assumed and "\\" in line and patterns.backslashed.match(line):
            raise RuleError(
                f"{self._where(*place)}: a backslash seems to protect a quote. Set the option "
                "`escape` to a backslash, or to the quote if backslashes are plain text."
            )
        elif self.may_span_lines and patterns.ends_open.fullmatch(line):
            self.span_lines, self.opened_at = True, place

    def require_closed(self) -> None:
        if self.opened_at:
            raise RuleError(
                f"{self._where(*self.opened_at)}: a quote is opened and never properly closed, so "
                "it would swallow the rows after it. Mend the file, or set the option `multiLine` "
                'to false, `quote` to "" or `escape` to the character that protects quotes.'
            )

    def _where(self, block: int, line: int) -> str:
        before = sum(len(lines_of(text)) for text in islice(self.file.blocks(), block))
        return f"{self.file}, line {before + line}"


def _quotes_pair_up(block: str, quote: str) -> bool:
    """Whether every line has an even number of quotes, at the speed of a copy."""
    mark = quote.encode()
    marks = block.encode().translate(None, bytes(range(256)).translate(None, mark + b"\r\n"))
    return marks.count(mark) == 2 * marks.count(mark * 2)
