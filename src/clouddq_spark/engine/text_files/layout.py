"""Where the table lies in a CSV file, judged from its first lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from clouddq_spark.engine.text_files.decimals import WITH_COMMA
from clouddq_spark.engine.text_files.dialect import (
    SEPARATORS,
    Dialect,
    Record,
    commonest,
    declared_separator,
    filled,
    find_dialect,
)
from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.engine.text_files.text_file import TextFile
from clouddq_spark.errors import RuleError

LEAST_LINES = 50
MOST_TITLE_RECORDS = 20
NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ -]*")


@dataclass(frozen=True)
class Layout:
    """Files with equal layouts are read together."""

    encoding: str
    dialect: Dialect
    names: tuple[str, ...]
    """From the header, or else `_c0`, `_c1` and so on."""
    width: int
    """The fields in a good record: more than the names if lines end in a separator."""
    leading: int
    """The records before the data, the header included and empty ones aside."""
    starts_at_top: bool
    """Whether the first line is the header or, without one, data."""
    line_end: str
    sample: Sequence[Record] = field(compare=False, repr=False)


def find_layout(file: TextFile, options: Options) -> Layout | None:
    """Nothing for a file without a single record."""
    lines = file.head((options.skip_rows or 0) + LEAST_LINES, options.character("comment", ""))
    declared = declared_separator(lines[0]) if lines else None
    skipped = max(options.skip_rows or 0, 1 if declared else 0)
    dialect, titles = _dialect_and_titles(file, lines[skipped:], options, options.sep or declared)
    records = dialect.records(lines[skipped:])
    if not records:
        return None
    sample = records[titles + options.has_header :]
    if options.has_header:
        names, width = _columns(records[titles], sample)
    else:
        width = commonest(map(len, sample))
        names = [""] * width
    above = len(dialect.records(lines[:skipped])) + titles
    return Layout(
        file.encoding,
        dialect,
        names=tuple(name.strip() or f"_c{index}" for index, name in enumerate(names)),
        width=width,
        leading=above + options.has_header,
        starts_at_top=not above and bool(dialect.records(lines[:1])),
        line_end="\r" if lines[0].endswith("\r") else "\n",
        sample=sample,
    )


def _dialect_and_titles(
    file: TextFile, lines: Sequence[str], options: Options, sep: str | None
) -> tuple[Dialect, int]:
    """The header is found with a first guess at the dialect, and then refines it."""
    if not sep and _is_column_of_comma_numbers(lines, options):
        sep = ";"
    dialect = find_dialect(lines, options, sep)
    records = dialect.records(lines)
    if not records:
        return dialect, 0
    may_have_title = options.has_header and options.skip_rows is None
    titles = _titles(file, records, dialect, lines) if may_have_title else 0
    width = len(records[titles]) if options.has_header else commonest(map(len, records))
    if width == 1 and not sep:
        # With one column, a separator in the cells is text, unless the format claims it.
        return replace(dialect, sep="\t" if ".tsv" in file.file.name.lower() else ","), titles
    may_be_padded = "ignoreleadingwhitespace" not in options and not dialect.sep.isspace()
    if may_be_padded and _is_padded(records[titles:], dialect.sep):
        return replace(dialect, padded=True), titles
    return dialect, titles


def _is_column_of_comma_numbers(lines: Sequence[str], options: Options) -> bool:
    """One name above cells such as 1,5, which are not two fields."""
    if options.decimal == "." or not (options.has_header or options.decimal):
        return False
    split = [line.strip() for line in lines if not set(SEPARATORS).isdisjoint(line.strip())]
    return bool(split) and all(map(WITH_COMMA.fullmatch, split))


def _titles(
    file: TextFile, records: Sequence[Record], dialect: Dialect, lines: Sequence[str]
) -> int:
    """How many records stand above the header. They are narrower than the table."""
    usual = commonest(filled(record) for record in records[len(records) // 2 :])
    top = records[:MOST_TITLE_RECORDS]
    count = next((index for index, record in enumerate(top) if filled(record) >= usual), 0)
    first, header, rows = records[0], records[count], records[count + 1 :]
    if not count or not rows:
        return 0
    one_cell = filled(first) == 1
    names = not any(NUMBER_OR_DATE.fullmatch(cell.strip()) for cell in header)
    # Without one of these signs, it could as well be one column with a comma in its cells.
    set_apart = first[0].startswith("#") or len(dialect.records(lines[: count + 1])) <= count
    is_caption = len(header) > 2 and (len(first) > 1 or " " in first[0])
    if one_cell and names and (set_apart or is_caption):
        return count
    others = rows if one_cell else records[1:]
    if not (one_cell or names) or any(len(row) == len(first) != len(header) for row in others):
        return 0
    raise RuleError(
        f"{file} starts with a line that has fewer fields than the rest, so it may be a title. "
        "Set the option `skip_rows` to the number of lines above the header, or to 0."
    )


def _is_padded(records: Sequence[Record], sep: str) -> bool:
    """Whether a space follows every separator, in the header too, unless a quote has to."""
    # A quote after a space does not count yet, so only the fields before the first are sure.
    fields = (
        cell
        for record in records
        for cell in takewhile(lambda cell: not cell.startswith(' "'), record[1:])
    )
    header_is = len(records[0]) > 1 and records[0][1].startswith(" ")
    return header_is and all(cell.startswith(" ") for cell in fields if cell and sep not in cell)


def _columns(header: Record, sample: Sequence[Record]) -> tuple[Record, int]:
    """The names, and the fields in a record. Separators that merely end the lines name nothing."""
    usual = commonest(map(len, sample)) if sample else len(header)
    used = max((filled(record) for record in sample if len(record) == usual), default=0)
    names = header[: max(filled(header), used)]
    only_rows_trail = used <= len(header) < usual and len(header) not in map(len, sample)
    return names, usual if only_rows_trail or len(names) <= usual <= len(header) else len(header)
