"""The report as plain text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from clouddq_spark.checks.result import Result, Sampler
from clouddq_spark.errors import RuleError
from clouddq_spark.outputs.reports import run, wording

INDENT = "    "
WIDEST_COLUMN = 40


def report(results: Sequence[Result], sampler: Sampler, *, all_records: bool) -> Iterator[str]:
    yield f"DATA QUALITY REPORT\n{run.origin(results)}\n{wording.headline(results)}\n\n"
    if all_records:
        entries = ((r, _all_records(r, sampler)) for r in wording.worst_first(results))
    else:
        entries = ((r, _samples(evidence)) for r, evidence in run.with_evidence(results, sampler))
    for result, records in entries:
        yield wording.line(result) + "\n"
        if wording.is_problem(result) or (all_records and run.failing_rows(result)):
            yield from (f"{INDENT}{line}\n" for line in chain(_details(result), records))
            yield "\n"
    for by, groups in run.breakdowns(results).items():
        yield f"\nSCORE BY {by.upper()}\n"
        for group in groups:
            tally = f"{group.passed:,}/{len(group.results):,}"
            yield f"{wording.percent(group.score):>7} {tally:>11}  {group.label}\n"


def _details(result: Result) -> Iterable[str]:
    return filter(None, [wording.one_line(result.description), wording.figures(result)])


def _samples(evidence: run.Evidence) -> Iterator[str]:
    if evidence.rows:
        yield from _grid(evidence.columns, iter(evidence.rows))
    if evidence.note:
        yield evidence.note


def _all_records(result: Result, sampler: Sampler) -> Iterator[str]:
    try:
        if result.evaluated and run.failing_rows(result) and (sample := sampler(result, None)):
            rows = ([wording.cell(value) for value in row] for row in sample.rows)
            yield from _grid([wording.cell(column) for column in sample.columns], rows)
    except RuleError as error:
        yield run.unreadable(error)


def _grid(columns: Sequence[str], rows: Iterator[Sequence[str]]) -> Iterator[str]:
    """The first rows set the widths, so that the rest can be streamed."""
    first = list(islice(rows, run.SAMPLE_ROWS))
    widths = [
        min(max(map(len, cells)), WIDEST_COLUMN) for cells in zip(columns, *first, strict=True)
    ]
    for row in chain([columns, ["-" * width for width in widths]], first, rows):
        cells = (cell.replace("|", r"\|") for cell in row)
        yield " | ".join(map(str.ljust, cells, widths)).rstrip()
