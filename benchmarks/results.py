"""The times, as stored and as a table."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median

PEERS = ("deequ", "soda", "cuallee", "gx")
START, END = "<!-- results -->", "<!-- /results -->"
LABELS = {
    "clouddq": "clouddq-spark",
    "clouddq-dqdl": "clouddq-spark, DQDL",
    "clouddq-3.5": "clouddq-spark, Spark 3.5",
    "clouddq-join-in": "clouddq-spark, self-join and IN",
    "clouddq-group-exists": "clouddq-spark, GROUP BY and EXISTS",
    "clouddq-submit": "clouddq-spark, spark-submit",
    "deequ": "Deequ",
    "soda": "Soda Core",
    "gx": "Great Expectations",
    "script": "plain script",
    "script-submit": "plain script, spark-submit",
    "check-and-copy": "checks and a copy",
    "by-version": "by table version",
    "by-time": "by time column",
    "full": "full run",
    "long": "long history",
    "empty": "empty history",
    "10m": "10 million rows",
    "100m": "100 million rows",
}


@dataclass
class Timing:
    against: list[str] = field(default_factory=list)
    target: float | None = None
    first: list[float] = field(default_factory=list)
    warm: list[float] = field(default_factory=list)
    over: float | None = None
    """The time limit, if a run was stopped at it."""
    error: str | None = None

    @property
    def seconds(self) -> float | None:
        """The warm median. For a contestant that was stopped with none, a lower bound."""
        if self.error:
            return None
        return median(self.warm) if self.warm else self.over


@dataclass
class Race:
    """One workload, from one run of the benchmark."""

    title: str
    machine: str
    scale: float
    timings: dict[str, Timing]


def load(file: Path) -> dict[str, Race]:
    stored = json.loads(file.read_text()) if file.exists() else {}
    return {
        name: Race(**race | {"timings": {k: Timing(**v) for k, v in race["timings"].items()}})
        for name, race in stored.items()
    }


def save(file: Path, name: str, race: Race, order: Sequence[str]) -> None:
    """Replaces the whole workload, so that no ratio compares two runs of the benchmark."""
    races = load(file) | {name: race}
    stored = {name: asdict(races[name]) for name in order if name in races}
    file.write_text(json.dumps(stored, indent=1) + "\n")


def label(name: str) -> str:
    return LABELS.get(name, name)


def table(races: Mapping[str, Race]) -> str:
    head = ("Workload", "Contestant", "Warm, s", "First run, s", "Result", "Target")
    rows = [head, ("---", "---", "--:", "--:", "---", "---")]
    rows += [row for race in races.values() for row in _rows(race)]
    machines = "; ".join(dict.fromkeys(race.machine for race in races.values()))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\nMeasured on {machines}.\n"


def with_results(page: str, results: str) -> str:
    return f"{page[: page.index(START)]}{START}\n{results}{page[page.index(END) :]}"


def _rows(race: Race) -> Iterator[tuple[str, ...]]:
    title = race.title if race.scale == 1 else f"{race.title} (at scale {race.scale:g})"
    for name, timing in race.timings.items():
        stopped = timing.over and f"over {timing.over:g}"
        warm = "error" if timing.error else _spread(timing.warm) or stopped or ""
        yield (title, label(name), warm, _spread(timing.first), *_verdict(timing, race.timings))
        title = ""


def _spread(samples: Sequence[float]) -> str:
    if len(samples) < 2:
        return "".join(f"{_seconds(one)} (one run)" for one in samples)
    return f"{_seconds(median(samples))} ({_seconds(min(samples))} to {_seconds(max(samples))})"


def _seconds(value: float) -> str:
    return f"{value:.2f}" if value < 2 else f"{value:.1f}"


def _verdict(timing: Timing, timings: Mapping[str, Timing]) -> tuple[str, str]:
    rivals = {n: s for n in timing.against if n in timings and (s := timings[n].seconds)}
    if not (timing.warm and timing.seconds):
        return "", "**missed**" if timing.target else ""
    if timing.against and not rivals:
        return "", ""
    share, result, target = timing.seconds, "", f"{timing.target} s"
    if rivals:
        fastest = min(rivals, key=rivals.__getitem__)
        share /= rivals[fastest]
        bound = "" if timings[fastest].warm else "better than "
        result = f"{bound}{_ratio(share)} {'as' if share < 1 else 'of'} {label(fastest)}"
        target = "ahead" if timing.target == 1 else _ratio(timing.target or 1)
    if timing.target is None:
        return result, ""
    return result, f"{target}: {'met' if share <= timing.target else '**missed**'}"


def _ratio(share: float) -> str:
    return f"{1 / share:.3g}x as fast" if share < 1 else f"{share:.3g}x the time"
