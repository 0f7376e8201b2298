"""The warm medians of every workload that has peers, with their spread.

python -m benchmarks.chart RESULTS IMAGE
"""

import sys
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.results import PEERS, Race, label, load

OUR_COLOUR, PEER_COLOUR, INK = "#1f6feb", "#afb8c1", "#24292f"
STYLE = {"font.size": 9, "text.color": INK, "svg.hashsalt": "", "axes.titlelocation": "left"}


def draw(races: list[Race], image: Path) -> None:
    lines = [races[start : start + 2] for start in range(0, len(races), 2)]
    heights = [2 + max(len(race.timings) for race in line) for line in lines]
    figure = Figure((10, 0.4 + 0.22 * sum(heights)), layout="constrained")
    figure.suptitle("Seconds: the median of the warm runs, with their range. Shorter is better.")
    grid = figure.add_gridspec(len(lines), min(len(races), 2), height_ratios=heights)
    for number, race in enumerate(races):
        _panel(figure.add_subplot(grid[number]), race, heights[number // 2] - 2)
    figure.savefig(image, metadata={"Date": None})


def _panel(axes: Axes, race: Race, places: int) -> None:
    timed = {name: timing for name, timing in race.timings.items() if timing.seconds}
    names = sorted(timed, key=lambda name: timed[name].seconds)
    for place, name in enumerate(names):
        timing = timed[name]
        samples = timing.warm or [timing.seconds]
        colour = OUR_COLOUR if timing.against else PEER_COLOUR
        axes.barh(place, timing.seconds, 0.7, color=colour, alpha=1 if timing.warm else 0.4)
        axes.hlines(place, min(samples), max(samples), INK, linewidth=1)
        text = f"{timing.seconds:.1f}" if timing.warm else f"over {timing.over:g}"
        axes.text(max(samples), place, f" {text}", va="center")
    axes.set_yticks(range(len(names)), map(label, names))
    axes.set(xticks=[], xmargin=0.2, ylim=(places - 0.5, -0.5))
    axes.set_title(race.title, fontsize=10, fontweight="bold")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


if __name__ == "__main__":
    with matplotlib.rc_context(STYLE):
        stored = load(Path(sys.argv[1])).values()
        with_peers = [race for race in stored if race.timings.keys() & set(PEERS)]
        if with_peers:
            draw(with_peers, Path(sys.argv[2]))
