"""Bounds: whether they leave room for a value, and how they read in words."""

from datetime import date, datetime, time, timezone
from typing import Any

from clouddq_spark.checks.row_tests import InRange, Value


def in_range(
    column: str, least: Value | None, most: Value | None, min_inclusive: bool, max_inclusive: bool
) -> InRange:
    """A date is its midnight in UTC, whether the column holds dates, timestamps or text."""
    is_time = isinstance(least, date) or isinstance(most, date)
    return InRange(column, least, most, min_inclusive, max_inclusive, exact_time=is_time)


def range_in_words(
    least: object, most: object, min_inclusive: bool = True, max_inclusive: bool = True
) -> str:
    """Raises ValueError, with words that follow a rule's name, if no value can be in range."""
    if least is None and most is None:
        raise ValueError("needs a min or a max")
    if least is not None and most is not None:
        low, high = _comparable(least), _comparable(most)
        if type(low) is not type(high):
            raise ValueError(f"has bounds of different kinds: {least} and {most}")
        if low > high and not isinstance(low, str):
            raise ValueError(f"has a min ({least}) above its max ({most})")
        if low == high and not (min_inclusive and max_inclusive):
            raise ValueError(f"leaves no value between its min and max, both {least}")
        if min_inclusive and max_inclusive:
            return f"from {least} to {most}"
    lower = f"{'at least' if min_inclusive else 'above'} {least}"
    upper = f"{'at most' if max_inclusive else 'below'} {most}"
    return " and ".join([lower] * (least is not None) + [upper] * (most is not None))


def _comparable(bound: object) -> Any:
    if isinstance(bound, date) and not isinstance(bound, datetime):
        return datetime.combine(bound, time(), timezone.utc)
    return bound
