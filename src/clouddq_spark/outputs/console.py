"""Progress and results: drawn at a terminal, and plain lines anywhere else."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from clouddq_spark.checks.result import Result
from clouddq_spark.outputs.reports import wording

if TYPE_CHECKING:
    from rich.table import Table

MOST_ROWS = {"ERROR": 200, "FAIL": 200, "PASS": 30, "METRIC": 30}
LEFT_OUT = {"ERROR": "errors", "FAIL": "failures", "PASS": "passes", "METRIC": "analyzers"}
STYLES = {"ERROR": "bold magenta", "FAIL": "bold red", "PASS": "green", "METRIC": "cyan"}


def print_results(results: Sequence[Result]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a letter of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.stdout.isatty():
        _draw(results)
    else:
        print("\n".join(result_lines(results)), flush=True)


def result_lines(results: Sequence[Result]) -> Iterator[str]:
    """One line for each rule, failures first, and a last one with the score."""
    yield from map(wording.line, wording.worst_first(results))
    yield wording.headline(results)


@contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """Shows a bar on stderr, if that is a terminal. Yields a function of queries done and due."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

    with Progress(
        SpinnerColumn(),
        "{task.description}",
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        # Rich would otherwise move a piped stdout to the terminal.
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("Starting Spark", total=None)

        def advance(done: int, total: int) -> None:
            stage = f"Checking: {done:,}/{total:,} queries" if done < total else "Finishing"
            # One step is kept back, since a full bar stops the spinner while results are written.
            bar.update(task, description=stage, completed=done, total=total + 1)

        yield advance


def _draw(results: Sequence[Result]) -> None:
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    ordered = wording.worst_first(results)
    shown: list[Result] = []
    left_out = []
    for status, most in MOST_ROWS.items():
        alike = [result for result in ordered if wording.status(result) == status]
        shown += alike[:most]
        if len(alike) > most:
            left_out.append(f"{len(alike) - most:,} more {LEFT_OUT[status]}")
    if shown:
        console.print(_table(shown))
    if left_out:
        console.print(f"Not shown: {', '.join(left_out)}. --report FILE lists all.", style="dim")
    console.print(
        wording.headline(results),
        style="bold red" if any(map(wording.is_problem, results)) else "bold green",
    )


def _table(results: Sequence[Result]) -> "Table":
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        Column("Outcome", no_wrap=True, min_width=7),
        *(Column(title, overflow="fold") for title in wording.COLUMNS),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for result in results:
        verdict = Text(wording.verdict(result), STYLES[wording.status(result)])
        table.add_row(verdict, *map(Text, wording.cells(result)))
    return table
