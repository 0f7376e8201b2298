"""The report as JUnit XML: a suite for each table, a case for each rule, and no cell values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import timezone
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from clouddq_spark.checks.result import Result
from clouddq_spark.outputs.reports import wording


def report(results: Sequence[Result]) -> Iterator[str]:
    by_table = defaultdict(list)
    for result in results:
        by_table[result.table_id].append(result)
    root = Element("testsuites", _totals("clouddq", results))
    root.extend([_suite(table, members) for table, members in by_table.items()])
    indent(root)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield tostring(root, encoding="unicode") + "\n"


def _totals(name: str, results: Sequence[Result]) -> dict[str, str]:
    counts = Counter(map(wording.status, results))
    return {
        "name": wording.one_line(name),
        "tests": str(len(results) - counts["METRIC"]),
        "failures": str(counts["FAIL"]),
        "errors": str(counts["ERROR"]),
    }


def _suite(table: str, results: Sequence[Result]) -> Element:
    started = f"{results[0].execution_ts.astimezone(timezone.utc):%Y-%m-%dT%H:%M:%S}"
    suite = Element("testsuite", _totals(table, results), skipped="0", timestamp=started)
    properties = SubElement(suite, "properties")
    run_id = wording.one_line(results[0].invocation_id)
    SubElement(properties, "property", name="invocation_id", value=run_id)
    for result in results:
        if wording.status(result) != "METRIC":
            suite.append(_case(result))
            continue
        for metric, value in result.metrics.items():
            SubElement(properties, "property", name=wording.one_line(metric), value=str(value))
    return suite


def _case(result: Result) -> Element:
    name = result.rule_id + (f" [{result.column_id}]" if result.column_id else "")
    case = Element(
        "testcase", classname=wording.one_line(result.rule_binding_id), name=wording.one_line(name)
    )
    if wording.is_problem(result):
        tag = "failure" if wording.status(result) == "FAIL" else "error"
        problem = SubElement(case, tag, message=wording.explanation(result), type=result.severity)
        lines = [
            result.description,
            result.message,
            wording.figures(result),
            result.failed_records_query,
        ]
        problem.text = wording.printable("\n".join(filter(None, lines)))
    return case
