"""Results in words, the same at the terminal, in reports and in alerts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from typing import Literal

from clouddq_spark.checks.criteria import counted
from clouddq_spark.checks.result import Result, score

Status = Literal["ERROR", "FAIL", "PASS", "METRIC"]
WORST_FIRST: tuple[Status, ...] = ("ERROR", "FAIL", "PASS", "METRIC")
COLUMNS = ("Rule", "Checked", "Finding")
NUMBERED_RULE = r"^(Rule|Analyzer)_\d+$"
"""DQDL's ids, which say only where a rule stands in its ruleset."""

# Control characters other than tabs and line ends, marks that reorder text, and what XML forbids.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def status(result: Result) -> Status:
    return (result.outcome or "METRIC") if result.evaluated else "ERROR"


def is_problem(result: Result) -> bool:
    return status(result) in ("ERROR", "FAIL")


def worst_first(results: Iterable[Result]) -> list[Result]:
    """Errors, failures by severity, passes, analyzers; within each, in the spec's order."""
    return sorted(
        results,
        key=lambda r: (WORST_FIRST.index(status(r)), is_problem(r) and r.severity != "error"),
    )


def verdict(result: Result) -> str:
    """The status, and for a failure its severity."""
    return f"FAIL ({result.severity})" if status(result) == "FAIL" else status(result)


def name(result: Result) -> str:
    return one_line(f"{result.rule_binding_id} / {result.rule_id}")


def subject(result: Result, *, short: bool = False) -> str:
    """The table and the column that were checked."""
    table = short_name(result.table_id) if short else result.table_id
    return one_line(table + (f" [{result.column_id}]" if result.column_id else ""))


def short_name(table_id: str) -> str:
    """A file's name, or the last two parts of a folder's or a table's."""
    if "/" not in table_id:
        return ".".join(table_id.split(".")[-2:])
    parts = table_id.rstrip("/").split("/")
    return "/".join(parts[-1 if "." in parts[-1] else -2 :])


def cells(result: Result) -> tuple[str, str, str]:
    """A row under COLUMNS."""
    return name(result), subject(result, short=True), shorten(explanation(result), 400)


def finding(result: Result) -> str:
    """What the rule found, in a line: its counts, and what its message adds to them."""
    message = one_line(result.message or "")
    if status(result) == "ERROR":
        return message or "Could not be evaluated"
    counts, aside = _counts(result)
    if not counts:
        metrics = (f"{key} = {number(value)}" for key, value in result.metrics.items())
        return message or one_line(", ".join(metrics))
    return ". ".join(filter(None, [counts + aside, message.removeprefix(counts).lstrip(".; ")]))


def _counts(result: Result) -> tuple[str, str]:
    """Rows counted as null are no part of the share, as they are no part of a threshold."""
    passed, failed = result.success_count or 0, result.failed_count
    nulls = f", {result.null_count:,} null" if result.null_count else ""
    if failed:
        share = percent(100 * failed / (passed + failed))
        return f"{failed:,} of {counted(passed + failed, 'row')} failed", f" ({share}){nulls}"
    if (returned := result.complex_rule_validation_errors_count) is not None:
        return f"The statement returned {counted(returned, 'row')}", ""
    if passed and result.outcome == "PASS":
        return f"{counted(passed, 'row')} passed", nulls
    return "", ""


def explanation(result: Result) -> str:
    """The finding, after the rule's text where its id is only a number."""
    numbered = re.match(NUMBERED_RULE, result.rule_id)
    parts = one_line(result.description) if numbered else "", finding(result)
    return ": ".join(filter(None, parts))


def line(result: Result) -> str:
    text = f"{verdict(result):<12} {name(result)} on {subject(result)}: {explanation(result)}"
    return text.removesuffix(": ")


def facts(result: Result) -> list[tuple[str, str]]:
    """The counts and metrics that this kind of rule has, each with its label."""
    counts = {
        "Rows checked": result.rows_validated,
        "Passed": result.success_count,
        "Failed": result.failed_count,
        "Null": result.null_count,
        "Rows returned": result.complex_rule_validation_errors_count,
    }
    listed = [(label, f"{count:,}") for label, count in counts.items() if count is not None]
    if result.threshold is not None and result.threshold < 1:
        listed.append(("Must pass", f"{number(100 * result.threshold)}%"))
    return listed + [(one_line(key), number(value)) for key, value in result.metrics.items()]


def figures(result: Result) -> str:
    """The facts in a line."""
    return ", ".join(f"{label}: {value}" for label, value in facts(result))


def headline(results: Sequence[Result]) -> str:
    """Such as `Score 60%: 3 passed, 1 failed, 1 could not be evaluated`."""
    counts = Counter(map(status, results))
    parts = [f"{counts['PASS']:,} passed", f"{counts['FAIL']:,} failed"]
    if counts["ERROR"]:
        parts.append(f"{counts['ERROR']:,} could not be evaluated")
    if counts["METRIC"]:
        parts.append(counted(counts["METRIC"], "analyzer"))
    points = score(results)
    return f"{'No score' if points is None else f'Score {percent(points)}'}: {', '.join(parts)}"


def percent(value: float) -> str:
    """To one decimal, but never rounded to all or to nothing."""
    if 0 < value < 0.1:
        return "<0.1%"
    if 99.9 < value < 100:
        return ">99.9%"
    return f"{round(value, 1):g}%"


def number(value: float) -> str:
    return f"{value:,.15g}" if float(value).is_integer() else f"{value:,.10g}"


def moment(at: datetime) -> str:
    return f"{at.astimezone(timezone.utc):%Y-%m-%d %H:%M} UTC"


def printable(text: str) -> str:
    """The text with its lines kept, and what could steer a terminal or a parser spelt out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, printable(text).expandtabs(1).splitlines())))


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def cell(value: str | None) -> str:
    """A cell's text. It is quoted and escaped wherever the bare text would mislead."""
    if value is None:
        return "NULL"
    plain = value.isprintable() and value == value.strip() and value not in ("", "NULL")
    looks_quoted = value.startswith(("'", '"')) and value.endswith(value[0])
    return value if plain and not looks_quoted else repr(value)
