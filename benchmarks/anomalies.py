"""How often DetectAnomalies finds a planted fault, and how often it cries wolf.

    python benchmarks/anomalies.py [SEED]

The model's constants were chosen on seed 0. The figures in docs/dqdl.md are from the default seed.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable
from math import sin
from statistics import fmean, pstdev

from clouddq_spark.frontends.dqdl import forecast

SERIES, DAYS, FAULT_RATE = 100, 100, 0.04
NOISE = 0.02
FAULTS = {"6 sigma": 6 * NOISE, "10 sigma": 10 * NOISE, "25 sigma": 25 * NOISE}
SETTLED = 21
Shape = Callable[[int], float]


def weekly(day: int) -> float:
    return (1.1, 1.0, 1.0, 1.05, 0.9, 0.5, 0.4)[day % 7]


SHAPES: dict[str, Shape] = {
    "Level": lambda day: 1000,
    "Trend": lambda day: 1000 + 20 * day,
    "Weekly": lambda day: 1000 * weekly(day),
    "Weekly, growing 1% a day": lambda day: 1000 * 1.01**day * weekly(day),
    "Weekly, 1 run in 10 missed": lambda day: 1000 * weekly(day),
    "Wandering level": lambda day: 1000 + 100 * sin(day / 11) + 40 * sin(day / 5),
    "Heavy-tailed noise": lambda day: 1000,
    "Lasting step of 30%": lambda day: 1300 if day >= DAYS // 2 else 1000,
}


def noise(name: str, dice: random.Random) -> float:
    if name.startswith("Heavy"):  # Student's t with 4 degrees of freedom, scaled to variance 1.
        return dice.gauss(0, 1) / (dice.gammavariate(2, 2) / 2) ** 0.5
    return dice.gauss(0, 1)


def three_sigma(past: forecast.Past) -> forecast.Band:
    mean, spread = fmean(past.values()), pstdev(past.values())
    return forecast.Band(mean - 3 * spread, mean + 3 * spread)


def tally(name: str, model: Callable[[forecast.Past], forecast.Band | None], seed: int) -> Counter:
    """Counts (kind of day, alarm). Faults stay in the history, as they do in a summary table."""
    dice, counts = random.Random(f"{name} {seed}"), Counter()
    for _ in range(SERIES):
        runs, first = [], dice.randrange(7)
        for day in range(first, first + DAYS):
            if "missed" in name and dice.random() < 0.1:
                continue
            fault = dice.choice(list(FAULTS)) if dice.random() < FAULT_RATE else None
            change = dice.choice((-1, 1)) * FAULTS[fault] if fault else NOISE * noise(name, dice)
            value = SHAPES[name](day) * (1 + change)
            if len(runs) >= forecast.FEWEST_RUNS:
                band = model({day - then: was for then, was in runs[-forecast.MOST_RUNS :]})
                early = "" if len(runs) >= SETTLED else "early "
                counts[f"{early}{fault or 'sound'}", value not in band] += 1
            runs.append((day, value))
    return counts


def alarms(counts: Counter, kind: str, digits: int = 0) -> str:
    return f"{counts[kind, True] / (counts[kind, True] + counts[kind, False]):.{digits}%}"


def main(seed: int = 2027) -> None:
    heads = ["Series", *(f"Hits, {size}" for size in FAULTS), "False alarms"]
    heads += ["False alarms, first 3 weeks", "Mean ± 3 sd: hits, 10 sigma", "Its false alarms"]
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for name in SHAPES:
        ours, plain = tally(name, forecast.expected, seed), tally(name, three_sigma, seed)
        cells = [name, *(alarms(ours, size) for size in FAULTS)]
        cells += [alarms(ours, "sound", 1), alarms(ours, "early sound", 1)]
        cells += [alarms(plain, "10 sigma"), alarms(plain, "sound", 1)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
