"""Where the table lies in a CSV file, judged from its first lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from clouddq_spark.engine.text_files.dialect import (
    Dialect,
    Record,
    commonest,
    declared_separator,
    filled,
    find_dialect,
)
from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.engine.text_files.text_file import TextFile, lines_of
from clouddq_spark.errors import RuleError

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
    lines = lines_of(file.head())
    declared = declared_separator(lines[0]) if lines else None
    skipped = max(options.skip_rows or 0, 1 if declared else 0)
    sep = options.sep or declared
    dialect = find_dialect(lines[skipped:], options, sep)
    records = dialect.records(lines[skipped:])
    if not records:
        return None
    has_header = options.has_header
    titles = _titles(file, records) if has_header and options.skip_rows is None else 0
    if not sep and has_header and len(records[titles]) == 1:
        dialect = replace(dialect, sep=_one_column_separator(file, lines[skipped:], options))
        records = dialect.records(lines[skipped:])
    sample = records[titles + has_header :]
    header = records[titles] if has_header else [""] * commonest(map(len, sample))
    names, width = _columns(header, sample) if has_header else (header, len(header))
    above = len(dialect.records(lines[:skipped])) + titles
    return Layout(
        file.encoding,
        dialect,
        names=tuple(name.strip() or f"_c{index}" for index, name in enumerate(names)),
        width=width,
        leading=above + has_header,
        starts_at_top=not above and bool(dialect.records(lines[:1])),
        line_end="\r" if lines[0].endswith("\r") else "\n",
        sample=sample,
    )


def _titles(file: TextFile, records: Sequence[Record]) -> int:
    """How many records stand above the header. They are narrower than the table."""
    usual = commonest(filled(record) for record in reversed(records))
    top = records[:MOST_TITLE_RECORDS]
    count = next((index for index, record in enumerate(top) if filled(record) >= usual), 0)
    titles, header, rows = records[:count], records[count], records[count + 1 :]
    if not titles or not rows or not _could_be_names(header):
        return 0
    if filled(titles[0]) == 1 and all(filled(title) < filled(header) for title in titles):
        return count
    if any(len(row) == len(titles[0]) != len(header) for row in records[1:]):
        return 0
    raise RuleError(
        f"{file} starts with a line that has fewer fields than the rest, so it may be a title. "
        "Set the option `skip_rows` to the number of lines above the header, or to 0."
    )


def _could_be_names(record: Record) -> bool:
    names = [cell.strip() for cell in record if cell.strip()]
    return not any(NUMBER_OR_DATE.fullmatch(name) for name in names)


def _one_column_separator(file: TextFile, lines: Sequence[str], options: Options) -> str:
    """No separator is in the header, so any in the cells is text unless the format claims it."""
    if ".tsv" in file.file.name.lower():
        return "\t"
    split = [line.strip() for line in lines if "," in line]
    numbers = bool(split) and all(re.fullmatch(r"[-+]?[\d.]+,\d+", line) for line in split)
    return ";" if options.decimal == "," or (numbers and not options.decimal) else ","


def _columns(header: Record, sample: Sequence[Record]) -> tuple[Record, int]:
    """The names and the fields per record. Separators that merely end the lines name nothing."""
    widths = {len(record) for record in sample}
    usual = commonest(map(len, sample)) if sample else len(header)
    used = max((filled(record) for record in sample if len(record) == usual), default=0)
    names = header[: max(filled(header), used)]
    all_trail = len(widths) == 1 and used <= len(header)
    return names, usual if usual == len(names) or (all_trail and usual > len(names)) else len(
        header
    )
