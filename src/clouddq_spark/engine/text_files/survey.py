"""One quick pass over whole files, for what Spark's readers would get wrong in silence.

They turn undecodable bytes into U+FFFD, and must be told beforehand whether a quoted field can
hold a line break. Told so, they let an unclosed quote swallow the rows after it.
"""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from clouddq_spark.engine.text_files.dialect import Dialect
from clouddq_spark.engine.text_files.table import load, uri_path
from clouddq_spark.engine.text_files.text_file import TextFile, lines_of
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File, is_remote

MOST_REMOTE_BYTES_ON_DRIVER = 16 << 20


def check_encoding(spark: SparkSession, root: File, files: Sequence[TextFile]) -> None:
    for file in _worth_reading(spark, root, files):
        for _ in file.blocks():
            pass


def spans_lines(
    spark: SparkSession,
    root: File,
    files: Sequence[TextFile],
    dialect: Dialect,
    allowed: bool | None,
) -> bool:
    """Whether a quoted field holds a line break. Refuses bad bytes and unclosed quotes."""
    if allowed is False or not dialect.quote:
        check_encoding(spark, root, files)
        return False
    suspects = _worth_reading(spark, root, files, dialect.quote)
    return sum(_has_quoted_line_breaks(file, dialect) for file in suspects) > 0


def _worth_reading(
    spark: SparkSession, root: File, files: Sequence[TextFile], quote: str = ""
) -> Sequence[TextFile]:
    """The files that the driver must read through. Executors clear large remote ones."""
    small = sum(file.size for file in files) <= MOST_REMOTE_BYTES_ON_DRIVER
    if small or not is_remote(root.location) or any(file.encoding != "utf-8" for file in files):
        return files
    line = F.col("value")
    # A trip through Java's strings changes exactly the bytes that are not UTF-8.
    suspect = F.concat_ws("\n", F.split(line, "\n")).cast("binary") != line.cast("binary")
    if quote:
        suspect |= (F.octet_length(line) - F.octet_length(F.replace(line, F.lit(quote)))) % 2 == 1
    lines = load(spark.read.format("text"), root, [file.file for file in files])
    found = lines.where(suspect).select("_metadata.file_path").distinct().collect()
    paths = {uri_path(unquote(row.file_path)) for row in found}
    return [file for file in files if uri_path(file.file.uri) in paths]


def _has_quoted_line_breaks(file: TextFile, dialect: Dialect) -> bool:
    leaves_open, continues = _line_patterns(dialect)
    found, opened_in = False, None
    for index, block in enumerate(file.blocks()):
        if opened_in is None and _quotes_pair_up(block, dialect):
            continue
        for number, line in enumerate(lines_of(block), 1):
            if dialect.quote not in line:
                continue
            if opened_in is None:
                if leaves_open.fullmatch(line) and not dialect.is_comment(line):
                    found, opened_in = True, (index, number)
            elif not continues.match(line):
                raise _unclosed(file, *opened_in)
            elif not leaves_open.fullmatch(dialect.quote + line):
                opened_in = None
    if opened_in:
        raise _unclosed(file, *opened_in)
    return found


def _quotes_pair_up(block: str, dialect: Dialect) -> bool:
    """Whether every line has an even number of quotes, at the speed of a copy."""
    if dialect.quote not in block:
        return True
    if dialect.escape != dialect.quote and dialect.escape + dialect.quote in block:
        return False
    quote = dialect.quote.encode()
    others = bytes(range(256)).translate(None, quote + b"\r\n")
    marks = block.encode().translate(None, others)
    return marks.count(quote) == 2 * marks.count(quote * 2)


def _line_patterns(dialect: Dialect) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A line that ends inside quotes, and one that properly carries on from inside them."""
    sep, quote = re.escape(dialect.sep), re.escape(dialect.quote)
    escape = re.escape(dialect.escape or dialect.quote)
    escaped = quote * 2 if escape == quote else f"{escape}."
    inside = f"[^{quote}{escape}]*(?:{escaped}[^{quote}{escape}]*)*"
    opening = f" *{quote}" if dialect.padded else quote
    plain = f"(?:(?!{sep}).)*"
    field = f"(?:{opening}{inside}{quote}(?!{quote})|(?!{opening})){plain}"
    return (
        re.compile(f"(?:{field}{sep})*{opening}{inside}", re.DOTALL),
        re.compile(rf"{inside}(?:\Z|{quote}\s*(?:{sep}|\Z))", re.DOTALL),
    )


def _unclosed(file: TextFile, block: int, line: int) -> RuleError:
    line += sum(len(lines_of(text)) for _, text in zip(range(block), file.blocks(), strict=False))
    return RuleError(
        f"{file}, line {line}: a quote is opened and never properly closed, so the rows after it "
        'cannot be told apart. Mend it, or set the option `multiLine` to false or `quote` to "".'
    )
