"""What a column's name and values suggest that it is for."""

import re
from functools import lru_cache

from clouddq_spark.profiling.profile import ColumnProfile

MOST_LISTED, MOST_LISTED_NUMBERS = 60, 12
LONGEST_LISTED, MOST_WORDS_LISTED = 40, 4
NEARLY_ALL = 0.975

_PERSONAL_PARTS = (
    r"e ?mail|phone|surname|(first|last|full|user|nick|given|family|middle|maiden)name|address"
    r"|street|birth|passw|passport|secret|salary|diagnos|religio|ethnic|postcode|zipcode"
    r"|\b(names?|mobile|tel|fax|ssn|nino|dob|iban|ip|token|pwd|pin|addr|zip|postal|login)\b"
    r"|\b(card|account|tax|national|licen[cs]e) (id|no|num|number)\b|social security"
    r"|\b(user|customer|client|employee|patient|person|owner|author|manager|contact|assignee|by)$"
)
_FREE_TEXT = r"\b(comment|note|description|desc|text|message|remark|body|review|feedback|title)s?$"
_ID = r"\b(id|uuid|guid|key|pk|sk|ref|no|nr|num|number|seq|sequence|serial|index|idx|offset)$|^id\b"
_TIME = (
    r"\b(year|yr|quarter|month|week|day|hour|date|dt|ds|time|timestamp|ts|epoch|period|version"
    r"|batch)\b| at$"
)
_PERSONAL_VALUE = re.compile(r"\S@\S|(\d[ ().-]{0,2}){7}|\d+\.\d+\.\d+\.\d+")
_FULL_NAME = re.compile(r"[^\W\d_]+([ ,.'-]+[^\W\d_]+)+")
_PERIOD = re.compile(r"\b(19|20)\d\d([-/]?[QW]?\d\d?)*\b")


def is_named_as_id(name: str) -> bool:
    return bool(re.search(_ID, _words(name)))


def is_named_as_time(name: str) -> bool:
    return bool(re.search(_TIME, _words(name)))


def is_personal(name: str) -> bool:
    return bool(re.search(_PERSONAL_PARTS, _words(name)))


def is_free_text(name: str) -> bool:
    return bool(re.search(_FREE_TEXT, _words(name)))


def is_whole(column: ColumnProfile) -> bool:
    return column.kind == "integer" or (column.kind == "decimal" and column.type.endswith(",0)"))


def may_be_key(column: ColumnProfile) -> bool:
    """Measures, instants and free text are unique only by chance."""
    suits = column.kind in ("text", "date") or is_whole(column)
    # Under a collation, values that differ can still be the same key.
    if not suits or "collate" in column.type or is_free_text(column.name):
        return False
    return column.filled > 1 and (column.occurring_once or 0) >= NEARLY_ALL * column.filled


def may_be_listed(column: ColumnProfile) -> bool:
    """Whether it holds a few labels or codes, which are fit to be written into a rule."""
    name, is_text = column.name, column.kind == "text"
    if not (is_text or column.kind == "integer" or (column.inferred and column.kind == "boolean")):
        return False
    if is_personal(name) or is_free_text(name) or is_named_as_id(name):
        return False
    if column.distinct is None or (is_named_as_time(name) and not is_text):
        return False
    most = MOST_LISTED if is_text else MOST_LISTED_NUMBERS
    values = [str(value) for value, _ in column.most_frequent]
    return column.distinct <= most and all(map(_is_label, values)) and not _are_people(values)


def _is_label(value: str) -> bool:
    # U+FFFD stands for bytes that were not UTF-8, and would not match them.
    if not value.isprintable() or "\ufffd" in value:
        return False
    is_short = len(value) <= LONGEST_LISTED and len(value.split()) <= MOST_WORDS_LISTED
    return is_short and not _PERSONAL_VALUE.search(value) and not _PERIOD.search(value)


def _are_people(values: list[str]) -> bool:
    names = [value for value in values if value.istitle() and _FULL_NAME.fullmatch(value)]
    return len(names) > 0.75 * len(values)


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """`customerID` and `CUSTOMER_ID_2` are both `customer id`."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
