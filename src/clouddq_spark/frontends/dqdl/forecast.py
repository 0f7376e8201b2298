"""What a metric should be today: its recent level, moved by its trend and its weekday.

Each of the three is a median, so an earlier anomaly moves none of them.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import geometric_mean, median
from typing import NamedTuple

FEWEST_RUNS, MOST_RUNS = 4, 56
WEEK = 7
_RECENT = 13
"""The runs that set the level. A change that lasts for more than half of them is the new level."""
_LEAST_TOLERANCE = 0.01
_SMALL_SHARE = 0.1
_ROUNDING = 1e-9
_LARGEST = 1e150
Past = Mapping[int, float]
"""Values by how many days ago they were taken."""


@dataclass(frozen=True)
class Band:
    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high


class _Fit(NamedTuple):
    today: float
    margin: float
    misfit: float
    """The sum of the earlier runs' errors, less the largest tenth."""


def expected(past: Past, *, exact: bool = False) -> Band | None:
    """None while there is too little history. If `exact`, a flat past allows no change at all."""
    past = {ago: past[ago] for ago in sorted(past) if abs(past[ago]) < _LARGEST}
    if len(past) < FEWEST_RUNS:
        return None
    periods = (1, WEEK) if len(past) >= 2 * WEEK else (1,)
    small = _SMALL_SHARE * abs(median(past.values()))
    fits = [_fit(past, period, small) for period in periods]
    if min(past.values()) > 0:
        fits += filter(None, (_fit_in_proportion(past, period) for period in periods))
    today, margin, _ = min(fits, key=lambda fit: fit.misfit)
    # A past that is short, or free of noise, cannot say how much noise to expect.
    if len(past) < WEEK or margin <= _ROUNDING * abs(today):
        margin = max(margin, abs(today) * (_ROUNDING if exact else _LEAST_TOLERANCE))
    return Band(today - margin, today + margin)


def _fit_in_proportion(past: Past, period: int) -> _Fit | None:
    """Growth and weekend dips are often percentages, which logarithms turn into steps."""
    fit = _fit({ago: math.log(value) for ago, value in past.items()}, period, _SMALL_SHARE)
    if fit.margin > 0.5 or fit.today > math.log(_LARGEST):
        return None
    today = math.exp(fit.today)
    # The geometric mean makes the misfits of the two scales comparable, as in Box and Cox.
    return _Fit(today, today * math.expm1(fit.margin), fit.misfit * geometric_mean(past.values()))


def _fit(past: Past, period: int, small: float) -> _Fit:
    slope = _slope(past, period)
    untilted = [value - slope * ago for ago, value in past.items()]
    levels, today = untilted, 0.0
    # The second pass measures against levels that the first has freed of the pattern.
    for _ in range(2 if period == WEEK else 0):
        effects, today = _weekday_effects([ago % WEEK for ago in past], untilted, levels)
        levels = [value - effect for value, effect in zip(untilted, effects, strict=True)]
    errors = sorted(abs(level - median(_before(levels, run))) for run, level in enumerate(levels))
    # About four standard deviations, and more while there are few runs to estimate them from.
    width = 3.5 + 30 / (len(past) - period + 1)
    misfit = math.fsum(errors[: len(errors) * 9 // 10])
    return _Fit(median(levels[:_RECENT]) + today, width * _deviation(errors, small), misfit)


def _slope(past: Past, period: int) -> float:
    """Siegel's repeated median, over like weekdays so close together that a step spoils few."""
    slopes = defaultdict(list)
    for newer, older in combinations(past, 2):
        if (days := older - newer) % period == 0 and days <= 2 * WEEK:
            for ago in (newer, older):
                slopes[ago].append((past[older] - past[newer]) / days)
    return median([median(around) for around in slopes.values()] or [0])


def _weekday_effects(
    weekdays: Sequence[int], values: Sequence[float], levels: Sequence[float]
) -> tuple[list[float], float]:
    """What each run's weekday adds, judging by the other runs; and what today's adds."""
    gaps: dict[int, dict[int, float]] = defaultdict(dict)
    for run, (weekday, value) in enumerate(zip(weekdays, values, strict=True)):
        start = max(0, min(run - WEEK // 2, len(values) - WEEK))
        gaps[weekday][run] = value - median(levels[start : start + WEEK])

    def effect(weekday: int, without: int | None = None) -> float:
        others = [gap for run, gap in gaps[weekday].items() if run != without]
        # Zero breaks a tie, so that one odd Monday of two does not set the next.
        return median(others if len(others) % 2 else [*others, 0])

    return [effect(weekday, run) for run, weekday in enumerate(weekdays)], effect(0)


def _before(levels: list[float], run: int) -> list[float]:
    """The runs before this one, or for one of the first runs those around it."""
    earlier = levels[run + 1 : run + 1 + _RECENT]
    return earlier if len(earlier) >= 5 else levels[-WEEK:run] + earlier


def _deviation(sizes: Sequence[float], small: float) -> float:
    """The root mean square of sorted errors. Outliers are left out, unless small and frequent."""
    most, nearly_all = (sizes[int(share * (len(sizes) - 1))] for share in (0.75, 0.9))
    largest = max(3.5 * most, min(1.5 * nearly_all, small))
    usual = [size for size in sizes if size <= largest]
    return math.hypot(*usual) / math.sqrt(len(usual))
