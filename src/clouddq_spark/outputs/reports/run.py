"""What the reports of one run say, whatever their format."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from clouddq_spark.checks.result import Result, Sampler, score
from clouddq_spark.errors import RuleError
from clouddq_spark.outputs.reports import wording

SAMPLE_ROWS = 20
MOST_SAMPLED_RULES = 100
SAMPLING_THREADS = 4
LONGEST_CELL = 200


@dataclass(frozen=True)
class Evidence:
    """Failing rows, ready to show, and a remark on those that are missing."""

    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    note: str = ""


@dataclass(frozen=True)
class Group:
    """The rules of one dimension, table or column."""

    label: str
    results: Sequence[Result]

    @property
    def passed(self) -> int:
        return sum(result.outcome == "PASS" for result in self.results)

    @property
    def score(self) -> float:
        return score(self.results) or 0


def origin(results: Sequence[Result]) -> str:
    """Which run this was, and when."""
    if not results:
        return "No rule was run"
    started = min(result.execution_ts for result in results)
    return f"Run {wording.one_line(results[0].invocation_id)}, {wording.moment(started)}"


def breakdowns(results: Sequence[Result]) -> dict[str, list[Group]]:
    """The scores by dimension, table and column, lowest first. An empty one is left out."""
    labels: dict[str, Callable[[Result], str | None]] = {
        "dimension": lambda result: result.dimension,
        "table": lambda result: result.table_id,
        "column": lambda result: result.column_id and wording.subject(result),
    }
    return {by: found for by, label in labels.items() if (found := _groups(results, label))}


def _groups(results: Iterable[Result], label_of: Callable[[Result], str | None]) -> list[Group]:
    members = defaultdict(list)
    for result in results:
        if result.outcome and (label := label_of(result)):
            members[wording.one_line(label)].append(result)
    return sorted((Group(*item) for item in members.items()), key=lambda group: group.score)


def failing_rows(result: Result) -> int:
    """Also for a rule that passed, since a threshold may allow some."""
    return result.failed_count or result.complex_rule_validation_errors_count or 0


def with_evidence(results: Sequence[Result], sampler: Sampler) -> Iterator[tuple[Result, Evidence]]:
    """The results, worst first. Each sample costs a query, so only the first failures get one."""
    ordered = wording.worst_first(results)
    failures = [
        place
        for place, result in enumerate(ordered)
        if wording.status(result) == "FAIL" and failing_rows(result)
    ]
    sampled = failures[:MOST_SAMPLED_RULES]
    with ThreadPoolExecutor(SAMPLING_THREADS) as pool:
        samples = pool.map(lambda place: _sample(ordered[place], sampler), sampled)
        evidence = dict(zip(sampled, samples, strict=True))
    skipped = Evidence(note=f"Rows are shown for the first {MOST_SAMPLED_RULES} failures only.")
    evidence |= dict.fromkeys(failures[MOST_SAMPLED_RULES:], skipped)
    return ((result, evidence.get(place, Evidence())) for place, result in enumerate(ordered))


def unreadable(error: RuleError) -> str:
    return f"The failing rows could not be read: {wording.one_line(str(error))}"


def _sample(result: Result, sampler: Sampler) -> Evidence:
    try:
        sample = sampler(result, SAMPLE_ROWS)
        if sample is None:
            return Evidence()
        rows = [
            [wording.shorten(wording.cell(value), LONGEST_CELL) for value in row]
            for row in islice(sample.rows, SAMPLE_ROWS)
        ]
    except RuleError as error:
        return Evidence(note=unreadable(error))
    total = failing_rows(result)
    note = f"Showing {len(rows)} of {total:,} failing rows." if len(rows) < total else ""
    return Evidence([wording.cell(column) for column in sample.columns], rows, note)
