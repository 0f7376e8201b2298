import re
import tracemalloc
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from clouddq_spark.checks.result import Sample
from clouddq_spark.errors import RuleError, RunError
from clouddq_spark.outputs import reports
from clouddq_spark.runtime.files import LocalFile
from tests.outputs.examples import FAILED, MARKED_UP, MARKUP, PASSED, RESULTS, report, wages

WITH_ROWS = [".html", ".md", ".txt"]
TEXT_REPORT = """\
DATA QUALITY REPORT
Run run-1, 2025-03-30 12:00 UTC
Score 50%: 1 passed, 1 failed

FAIL (warn)  WAGE / RANGE on staff [Wage]: 2 of 5 rows failed (40%)
    Wage is from 0 to 1000
    Rows checked: 5, Passed: 3, Failed: 2, Null: 0
    record | Wage
    ------ | ------
    4      | -1
    5      | 102213

PASS         ID / TYPE on staff [ID]: 4 rows passed, 1 null

SCORE BY DIMENSION
    50%         1/2  VALIDITY

SCORE BY TABLE
    50%         1/2  staff

SCORE BY COLUMN
     0%         0/1  staff [Wage]
   100%         1/1  staff [ID]
"""


def numbers(result, limit):
    return Sample(("n",), ((f"cell{n:0100}",) for n in range(result.failed_count)))


@pytest.mark.parametrize("all_records", [False, True])
def test_text_report(tmp_path, all_records):
    assert report(tmp_path / "r.TXT", [PASSED, FAILED], all_records=all_records) == TEXT_REPORT


@pytest.mark.parametrize("suffix", WITH_ROWS)
def test_errors_come_first_and_analyzers_last_and_unscored(tmp_path, suffix):
    text = report(tmp_path / f"r{suffix}")
    order = ["checks / Rule_1", "TOTALS / MATCH", "WAGE / RANGE", "ID / TYPE", "Mean = 2.5"]
    assert sorted(order, key=text.index) == order
    assert "25%" in text
    assert "102213" in text


@pytest.mark.parametrize("suffix", reports.SUFFIXES)
def test_a_run_without_rules_has_a_report(tmp_path, suffix):
    assert re.search('No rule was run|tests="0"', report(tmp_path / f"r{suffix}", []))


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(RunError, match=r"\.html, \.md, \.txt, \.xml"):
        report(tmp_path / "r.pdf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", WITH_ROWS)
def test_sampling_is_bounded_and_says_so(tmp_path, suffix):
    asked = []

    def sampler(result, limit):
        asked.append(limit)
        return numbers(result, limit)

    text = report(tmp_path / f"r{suffix}", [replace(FAILED, failed_count=30)] * 102, sampler)
    assert asked == [20] * 100
    assert text.count("cell000") == 20 * 100
    assert text.count("Showing 20 of 30 failing rows.") == 100
    assert text.count("Rows are shown for the first 100 failures only.") == 2


@pytest.mark.parametrize(
    ("suffix", "all_records"), [*((suffix, False) for suffix in WITH_ROWS), (".txt", True)]
)
def test_rows_that_cannot_be_read_give_their_cause(tmp_path, suffix, all_records):
    def rows():
        yield ("1",)
        raise RuleError("the file is gone")

    text = report(
        tmp_path / f"r{suffix}",
        [FAILED],
        lambda *_: Sample(("n",), rows()),
        all_records=all_records,
    )
    assert "The failing rows could not be read: the file is gone" in text


def test_all_records_are_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(reports, "CHUNK_BYTES", 10_000)
    many = replace(FAILED, outcome="PASS", failed_count=10_000, rows_validated=10**6)
    tracemalloc.start()
    reports.write_report(LocalFile(f"{tmp_path}/r.txt"), [many], numbers, all_records=True)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    text = (tmp_path / "r.txt").read_text()
    assert text.count("cell000") == 10_000
    assert peak < len(text) / 4


def marked_up(path):
    return report(path, [MARKED_UP], lambda *_: Sample((MARKUP,), [(MARKUP,)]))


@pytest.mark.parametrize("suffix", reports.SUFFIXES)
def test_control_characters_are_spelt_out_and_nothing_is_a_template(tmp_path, suffix):
    text = marked_up(tmp_path / f"r{suffix}")
    assert text.replace("\n", "").isprintable()
    assert "x1b" in text
    assert "{{ 7" in text


def test_html_holds_no_markup_of_the_users(tmp_path):
    for page in marked_up(tmp_path / "r.html"), reports.notebook_table([MARKED_UP]):
        assert "<b>x" not in page
        assert "&lt;b&gt;x&lt;/b&gt; &amp;" in page
        assert page.count("</script>") == page.count("<script>")


def test_markdown_renders_the_users_text_as_text(tmp_path):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(marked_up(tmp_path / "r.md"))
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert [child.content for child in inline].count(repr(MARKUP)) == 2
    assert [token.tag for token in tokens].count("h1") == 2
    [sql] = [token.content for token in tokens if token.type == "fence"]
    assert sql.endswith("```\n<b>'\n")


def test_junit(tmp_path):
    text = report(tmp_path / "r.xml", RESULTS, wages)
    root = ElementTree.fromstring(text)
    assert root.attrib == {"name": "clouddq", "tests": "4", "failures": "2", "errors": "1"}
    assert {
        (suite.get("name"), case.get("classname"), case.get("name")): [part.tag for part in case]
        for suite in root
        for case in suite.iter("testcase")
    } == {
        ("orders", "TOTALS", "MATCH"): ["failure"],
        ("orders", "checks", "Rule_1"): ["error"],
        ("staff", "ID", "TYPE [ID]"): [],
        ("staff", "WAGE", "RANGE [Wage]"): ["failure"],
    }
    assert root.find(".//property[@name='Mean']").get("value") == "2.5"
    assert "102213" not in text


def test_junit_stays_well_formed(tmp_path):
    failure = ElementTree.fromstring(marked_up(tmp_path / "r.xml")).find(".//failure")
    assert failure.text.startswith("<b>x</b> & ")


def test_a_notebook_shows_the_first_hundred_results_failures_first():
    table = reports.notebook_table([PASSED] * 150 + [FAILED])
    assert table.index("WAGE / RANGE") < table.index("ID / TYPE")
    assert table.count("ID / TYPE") == 99
    assert "and 51 more" in table
