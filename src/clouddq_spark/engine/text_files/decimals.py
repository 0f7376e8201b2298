"""Whether a CSV file writes one and a half as 1,5."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from clouddq_spark.engine.text_files.dialect import Record
from clouddq_spark.engine.text_files.text_file import TextFile
from clouddq_spark.errors import RuleError

WITH_COMMA = re.compile(r"[-+]?(\d+|\d{1,3}(\.\d{3})+),\d+")
WITH_POINT = re.compile(r"[-+]?(\d+|\d{1,3}(,\d{3})+)\.\d+")
# 1,234 and 1.234 are each a thousand in some countries, and a little over one in others.
EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
NUMBER = re.compile(r"[-+]?\d[\d.,]*")


def has_decimal_commas(file: TextFile, sample: Sequence[Record], sep: str) -> bool:
    """True if the first lines leave no doubt. If they leave some, the user must say."""
    commas: list[str] = []
    points: list[str] = []
    for column in zip_longest(*sample, fillvalue=""):
        cells = [cell.strip() for cell in column if cell.strip()]
        numbers = list(filter(NUMBER.fullmatch, cells))
        if 2 * len(numbers) >= len(cells):
            points += filter(WITH_POINT.fullmatch, numbers)
            found = list(filter(WITH_COMMA.fullmatch, numbers))
            # Semicolons are there to make room for commas. Elsewhere a few are just bad cells.
            if sep == ";" or 2 * len(found) > len(cells):
                commas += found
    if not all(map(EITHER.fullmatch, commas)) and all(map(EITHER.fullmatch, points)):
        return True
    if commas and sep != ",":
        raise RuleError(
            f"{file} has numbers with a comma, which may or may not be the decimal mark. "
            'Set the option `decimal` to "," or to ".".'
        )
    return False
