import io
import re
import sys
from dataclasses import replace

import pytest

from clouddq_spark.outputs import console
from tests.conftest import ROOT
from tests.outputs.examples import FAILED, MARKED_UP, PASSED, RESULTS


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def text(self):
        return re.sub(r"\x1b\[[0-9;]*m", "", self.getvalue())


@pytest.fixture
def terminal(monkeypatch):
    """Makes `stdout` or `stderr` a wide terminal."""

    def attach(stream):
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setenv("COLUMNS", "600")
        monkeypatch.setattr(sys, stream, Terminal())
        return getattr(sys, stream)

    return attach


def test_a_scheduler_gets_plain_lines(capsys):
    with console.progress() as advance:
        advance(1, 2)
    console.print_results(RESULTS)
    assert capsys.readouterr() == (
        'ERROR        checks / Rule_1 on orders: IsComplete "x": No column x\n'
        "FAIL (error) TOTALS / MATCH on orders: The statement returned 1 row\n"
        "FAIL (warn)  WAGE / RANGE on staff [Wage]: 2 of 5 rows failed (40%)\n"
        "PASS         ID / TYPE on staff [ID]: 4 rows passed, 1 null\n"
        "METRIC       checks / Analyzer_1 on orders: Mean = 2.5\n"
        "Score 25%: 1 passed, 2 failed, 1 could not be evaluated, 1 analyzer\n",
        "",
    )


def test_letters_that_stdout_lacks_are_spelt_out(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    console.print_results([replace(PASSED, column_id="Größe")])
    assert rb"[Gr\xf6\xdfe]" in sys.stdout.buffer.getvalue()


def test_a_rule_takes_one_line_whatever_it_holds():
    line, _ = console.result_lines([MARKED_UP])
    assert line.isprintable()


def test_a_terminal_gets_failures_first_and_few_passes(terminal):
    screen = terminal("stdout")
    console.print_results([PASSED] * 5000 + [FAILED])
    text = screen.text()
    assert text.index("2 of 5 rows failed") < text.index("ID / TYPE")
    assert text.count("ID / TYPE") == 30
    assert "4,970 more passes" in text
    assert text.endswith("Score >99.9%: 5,000 passed, 1 failed\n")


def test_a_terminal_shows_markup_as_text(terminal):
    screen = terminal("stdout")
    console.print_results([MARKED_UP])
    assert r"[red] `a` *b* | \x1b[2J" in screen.text()


def test_progress_leaves_a_piped_stdout_alone(capsys, terminal):
    screen = terminal("stderr")
    with console.progress() as advance:
        print("{}")
        advance(3, 4)
    assert "Starting Spark" in screen.text()
    assert "3/4 queries" in screen.text()
    assert capsys.readouterr().out == "{}\n"


def test_the_manual_shows_these_lines():
    assert "\n".join(console.result_lines(RESULTS)) in (ROOT / "docs/reports.md").read_text()
