"""`make bench`, or `python -m benchmarks`."""

import logging
import signal
import sys
from contextlib import closing
from typing import Any

import click

from benchmarks import CACHE, ROOT, environments, results
from benchmarks.harness import FAR_BEHIND, Harness
from benchmarks.workloads import WORKLOADS

RESULTS, TRIALS = ROOT / "benchmarks" / "results.json", CACHE / "trials.json"
PAGE, CHART = ROOT / "docs" / "performance.md", ROOT / "docs" / "images" / "performance.svg"
CONTESTANTS = sorted({entry.name for workload in WORKLOADS.values() for entry in workload.entries})


@click.command(
    context_settings={"show_default": True}, epilog=f"Workloads: {', '.join(WORKLOADS)}."
)
@click.argument("names", nargs=-1, type=click.Choice(list(WORKLOADS)), metavar="[WORKLOAD]...")
@click.option("--only", "-c", multiple=True, type=click.Choice(CONTESTANTS), help="A contestant.")
@click.option("--runs", default=3, help="Warm runs of each contestant.")
@click.option("--first_runs", default=3, help="Runs in a fresh JVM, on orders and wide.")
@click.option("--scale", default=1.0, help="The share of the rows.")
@click.option("--limit", type=float, help="Seconds until a run is stopped.  [default: 120 or more]")
@click.option(
    "--drop_slow", is_flag=True, help=f"Time a peer once if {FAR_BEHIND}x behind another."
)
@click.option("--one_jvm", is_flag=True, help="Only try things out: one JVM at a time, no warm-up.")
@click.option("--keep", is_flag=True, help="Store even a partial run in benchmarks/results.json.")
@click.option("--prepare", is_flag=True, help="Only build the environments and the data.")
@click.option("--publish", is_flag=True, help="Only rewrite the docs' table and chart.")
def main(
    names: tuple[str, ...],
    only: tuple[str, ...],
    keep: bool,
    prepare: bool,
    publish: bool,
    **options: Any,
) -> None:
    """Time the workloads. With none named, all but orders-100m."""
    if publish:
        return _publish()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    chosen = [WORKLOADS[name] for name in names] or [w for w in WORKLOADS.values() if w.by_default]
    plan = {w: [entry for entry in w.entries if not only or entry.name in only] for w in chosen}
    harness, races = Harness(**options), {}
    is_partial = only or harness.one_jvm or harness.scale != 1 or harness.runs < 3
    file = TRIALS if is_partial and not keep else RESULTS
    for workload, entries in plan.items():
        harness.prepare(workload, entries)
    if prepare:
        return None
    with closing(harness):
        for workload in filter(plan.get, plan):
            timings = harness.measure(workload, plan[workload])
            race = results.Race(workload.title, environments.machine(), harness.scale, timings)
            races[workload.name] = race
            results.save(file, workload.name, race, list(WORKLOADS))
    click.echo(f"{results.table(races)}Stored in {file}.")
    sys.exit(any(timing.error for race in races.values() for timing in race.timings.values()))


def _publish() -> None:
    if not (races := results.load(RESULTS)):
        raise click.ClickException(f"There are no results in {RESULTS}.")
    environments.run_tool("chart", RESULTS, CHART)
    picture = f"![Seconds for each tool](images/{CHART.name})\n\n" if CHART.exists() else ""
    PAGE.write_text(results.with_results(PAGE.read_text(), picture + results.table(races)))


if __name__ == "__main__":
    main()
