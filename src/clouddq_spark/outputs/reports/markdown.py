"""The report as GitHub-flavoured Markdown."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from clouddq_spark.checks.result import Result, Sampler
from clouddq_spark.outputs.reports import run, wording

# An underscore inside a word is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def report(results: Sequence[Result], sampler: Sampler) -> Iterator[str]:
    yield "# Data quality report\n\n"
    yield f"**{_escape(wording.headline(results))}**\n\n{_escape(run.origin(results))}\n"
    if any(map(wording.is_problem, results)):
        yield "\n## Failures and errors\n"
    for result, evidence in run.with_evidence(results, sampler):
        if wording.is_problem(result):
            yield from _problem(result, evidence)
    for by, groups in run.breakdowns(results).items():
        yield f"\n## Score by {by}\n"
        yield from _table(
            (by.title(), "Score", "Rules passed"),
            (
                (g.label, wording.percent(g.score), f"{g.passed:,} of {len(g.results):,}")
                for g in groups
            ),
        )
    for title, status in (("Passed", "PASS"), ("Analyzers", "METRIC")):
        if alike := [result for result in results if wording.status(result) == status]:
            yield f"\n## {title}\n"
            yield from _table(wording.COLUMNS, map(wording.cells, alike))


def _problem(result: Result, evidence: run.Evidence) -> Iterator[str]:
    yield f"\n### {wording.verdict(result)}: {_escape(wording.name(result))}\n\n"
    items = [
        ("Checked", wording.subject(result)),
        ("Rule", wording.one_line(result.description)),
        ("Finding", wording.finding(result)),
        ("Figures", wording.figures(result)),
    ]
    yield from (f"- **{label}:** {_escape(text)}\n" for label, text in items if text)
    if evidence.rows:
        yield from _table(evidence.columns, evidence.rows)
    if evidence.note:
        yield f"\n{_escape(evidence.note)}\n"
    if sql := wording.printable(result.failed_records_query).strip():
        fence = "`" + max(["``", *re.findall("`+", sql)], key=len)
        yield f"\n{fence}sql\n{sql}\n{fence}\n"


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield f"\n{_row(columns)}|{'---|' * len(columns)}\n"
    yield from map(_row, rows)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_escape, cells))} |\n"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", html.escape(text, quote=False))
