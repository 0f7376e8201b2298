"""How a CSV file separates and quotes its fields."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from clouddq_spark.engine.text_files.options import Options
from clouddq_spark.errors import RuleError

SEPARATORS = ",;\t|"
BLANKS = " \t\ufeff\r\n"
SAMPLE_RECORDS = 200
LONGEST_FIELD = 2**31 - 1
# The csv module takes a separator of one character, so a longer one is swapped for this.
STAND_IN = "\x1f"

Record = list[str]


@dataclass(frozen=True)
class LinePatterns:
    ends_open: re.Pattern[str]
    """A whole line that ends inside quotes."""
    carries_on: re.Pattern[str]
    """A line that starts inside quotes, and either stays there or closes them at a field's end."""
    backslashed: re.Pattern[str]
    """A line with a quoted field that only makes sense if a backslash protects a quote."""


@dataclass(frozen=True)
class Dialect:
    sep: str
    quote: str
    escape: str
    comment: str
    padded: bool
    """Whether blanks before a field are no part of it."""

    def records(self, lines: Iterable[str], most: int | None = None) -> list[Record]:
        """The records that hold anything."""
        sep = self.sep if len(self.sep) == 1 else STAND_IN
        csv.field_size_limit(LONGEST_FIELD)
        kept = (line for line in lines if not self.is_comment(line))
        reader = csv.reader(
            (line.replace(self.sep, sep).replace("\0", "?") for line in kept),
            delimiter=sep,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape if self.escape not in ("", self.quote) else None,
            skipinitialspace=self.padded,
        )
        return list(islice((record for record in reader if filled(record)), most))

    def is_comment(self, line: str) -> bool:
        return bool(self.comment) and line.startswith(self.comment)

    @cached_property
    def patterns(self) -> LinePatterns:
        sep, quote = re.escape(self.sep), re.escape(self.quote)
        escape = re.escape(self.escape or self.quote)
        escaped = quote * 2 if escape == quote else f"{escape}."
        inside = f"[^{quote}{escape}]*(?:{escaped}[^{quote}{escape}]*)*"
        opening = f" *{quote}" if self.padded else quote
        field = f"(?:{opening}{inside}{quote}(?!{quote})|(?!{opening}))(?:(?!{sep}).)*"
        into_quotes = f"(?:{field}{sep})*{opening}{inside}"
        field_end = rf"\s*(?:{sep}|\Z)"
        return LinePatterns(
            ends_open=re.compile(into_quotes, re.DOTALL),
            carries_on=re.compile(rf"{inside}(?:\Z|{quote}{field_end})", re.DOTALL),
            backslashed=re.compile(rf"{into_quotes}(?<=\\){quote}(?!{quote}|{field_end})"),
        )


def filled(record: Record) -> int:
    """The number of fields, less the blank ones at the end."""
    width = len(record)
    while width and not record[width - 1].strip(BLANKS):
        width -= 1
    return width


def commonest(widths: Iterable[int]) -> int:
    """Of equally common widths, the first."""
    return Counter(widths).most_common(1)[0][0]


def find_dialect(lines: Sequence[str], options: Options, sep: str | None) -> Dialect:
    quote = options.character("quote", '"')
    dialect = Dialect(
        sep or ",",
        quote,
        options.character("escape", quote),
        options.character("comment", ""),
        bool(options.flag("ignoreLeadingWhiteSpace")),
    )
    if dialect.quote and dialect.quote in dialect.sep:
        raise RuleError("Options `sep` and `quote` must differ.")
    return dialect if sep else replace(dialect, sep=_likeliest_separator(lines, dialect))


def declared_separator(line: str) -> str | None:
    """The separator in Excel's first line, `sep=;`."""
    found = re.fullmatch(r'("?)sep=(.)\1[,;\t]*\s*', line, re.IGNORECASE)
    return found[2] if found else None


def _likeliest_separator(lines: Sequence[str], dialect: Dialect) -> str:
    """The one that splits most records alike, unless another also fits and explains the header."""
    fits = {}
    for sep in SEPARATORS:
        if any(sep in line for line in lines):
            records = replace(dialect, sep=sep).records(lines, SAMPLE_RECORDS)
            if split := [record for record in records if len(record) > 1]:
                width = commonest(map(len, split))
                fits[sep] = [record for record in split if len(record) == width]
    most = max(map(len, fits.values()), default=0)

    def rank(sep: str) -> tuple[bool, int, int]:
        count, header = len(fits[sep]), fits[sep][0]
        fully_split = set(SEPARATORS).isdisjoint("".join(header).replace(sep, ""))
        return fully_split and 2 * count >= most, count, len(header)

    return max(fits, key=rank, default=",")
