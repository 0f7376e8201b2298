"""Bounds that hold today's values with room for tomorrow's."""

import math
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

# Beyond these, bounds are no help, and not every type could hold them.
LARGEST_BOUND, LEAST_MARGIN = Decimal("1e30"), Decimal("1e-6")
EARLIEST_YEAR = 1600
_WIDE = Context(prec=100)


def least_share(count: int, total: int) -> Decimal:
    """A share that another draw of as many rows will reach: four standard errors lower."""
    missing = total - count
    error = math.sqrt((count + 2) * (missing + 2) / (total + 4)) / (total + 4)
    return Decimal(max(0, math.floor(100 * (count / total - 4 * error)))) / 100


def widened(least: Decimal, most: Decimal, *, whole: bool) -> tuple[Decimal | None, Decimal | None]:
    """Round numbers one span beyond each end. Numbers that are never negative stay so."""
    size = max(abs(least), abs(most))
    if size > LARGEST_BOUND:
        return Decimal(0) if least >= 0 else None, None
    # Even a float, which keeps seven digits, must tell the bound from the value.
    margin = max(most - least or size or Decimal(1), size * LEAST_MARGIN, LEAST_MARGIN)
    step = Decimal(1).scaleb(margin.adjusted())
    step = max(step, Decimal(1)) if whole else step
    low = _WIDE.subtract(least, margin).quantize(step, ROUND_FLOOR, _WIDE)
    high = _WIDE.add(most, margin).quantize(step, ROUND_CEILING, _WIDE)
    return Decimal(0) if low <= 0 <= least else low, high or Decimal(0)


def earliest_day(first: date, last: date) -> date | None:
    """A New Year's Day at least a year, and as long as the data runs, before it begins."""
    year = first.year - max(1, last.year - first.year)
    return date(year, 1, 1) if year >= EARLIEST_YEAR else None
