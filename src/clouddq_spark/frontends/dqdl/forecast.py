"""What a metric should be today: a robust line through its past, with any weekly pattern."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median

FEWEST_RUNS, MOST_RUNS = 4, 56
WEEK = 7
_FLAT_TOLERANCE = 0.01
Past = Mapping[int, float]
"""Values by how many days ago they were taken."""


@dataclass(frozen=True)
class Band:
    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high


def expected(past: Past, *, exact: bool = False) -> Band | None:
    """None while there is too little history. If `exact`, a flat past allows no change at all."""
    past = {ago: value for ago, value in past.items() if abs(value) < 1e150}
    if len(past) < FEWEST_RUNS:
        return None
    centre, margin = _forecast(past)
    if min(past.values()) > 0:
        # Growth and weekly dips are often proportions, which logarithms straighten.
        logarithm, spread = _forecast({ago: math.log(value) for ago, value in past.items()})
        if spread < 1 and logarithm < 400 and math.exp(logarithm) * spread < 0.8 * margin:
            centre, margin = math.exp(logarithm), math.exp(logarithm) * spread
    if margin <= 1e-9 * abs(centre):
        margin = abs(centre) * (1e-9 if exact else _FLAT_TOLERANCE)
    return Band(centre - margin, centre + margin)


def _forecast(past: Past) -> tuple[float, float]:
    """Today's value, and how far it may be off."""
    fits = [_fit(past, 1)]
    if len(past) >= 2 * WEEK:
        fits.append(_fit(past, WEEK))
    return min(fits, key=lambda fit: fit[1])


def _fit(past: Past, period: int) -> tuple[float, float]:
    slopes = [
        (past[one] - past[other]) / (one - other)
        for one, other in combinations(past, 2)
        if (one - other) % period == 0
    ]
    slope = median(slopes or [0])
    levels = {ago: value - slope * ago for ago, value in past.items()}
    usual = median(levels.values())
    by_day = defaultdict(list)
    for ago, level in levels.items():
        by_day[ago % period].append(level)

    def level_of(others: Sequence[float]) -> float:
        # The usual level breaks a tie, so that one odd Monday does not set the next.
        return median([*others, usual] if len(others) % 2 == 0 else others)

    errors = sorted(
        abs(level - level_of(day[:n] + day[n + 1 :]))
        for day in by_day.values()
        for n, level in enumerate(day)
    )
    rough = errors[int(0.75 * (len(errors) - 1))]
    kept = [error for error in errors if error <= 4 * rough]
    scale = math.hypot(*kept) / math.sqrt(len(kept))
    return level_of(by_day[0]), scale * (3.6 + 30 / len(past))
