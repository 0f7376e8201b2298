"""How a CSV file separates and quotes its fields."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from clouddq_spark.engine.text_files.options import Options

SEPARATORS = ",;\t|"
SAMPLE_RECORDS = 200
# The csv module takes a separator of one character, so a longer one is swapped for this.
STAND_IN = "\x1f"

Record = list[str]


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
        reader = csv.reader(
            (
                line.replace(self.sep, sep).replace("\0", " ")[: csv.field_size_limit() // 2]
                for line in lines
                if not self.is_comment(line)
            ),
            delimiter=sep,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape if self.escape not in ("", self.quote) else None,
            skipinitialspace=self.padded,
        )
        return list(islice((record for record in reader if filled(record)), most))

    def is_comment(self, line: str) -> bool:
        return bool(self.comment) and line.startswith(self.comment)


def filled(record: Record) -> int:
    """The number of fields, less the blank ones at the end."""
    width = len(record)
    while width and not record[width - 1].strip():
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
