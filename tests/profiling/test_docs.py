"""Runs the pages' examples in order, and compares what they print with what the page shows."""

import re
import shlex

import pytest
from click.testing import CliRunner

from clouddq_spark.cli import cli
from tests.conftest import ROOT


def examples(page):
    """Each block of code, with the block of text that follows it, if one does."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    blocks = re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)
    for (language, code), (kind, shown) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if language in ("python", "sh", "csv"):
            yield language, code, shown if kind in ("text", "yaml") else None


def command(line):
    done = CliRunner().invoke(cli, shlex.split(line)[1:], catch_exceptions=False)
    assert done.exit_code == (3 if "--severity error" in line else 0), done.output
    return done.stdout


# Glue's page uses the default summary table, which only a local master has.
@pytest.mark.parametrize(
    "page", [pytest.param("coming-from-glue.md", marks=pytest.mark.classic), "recommend.md"]
)
def test_the_page_is_true(page, spark, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {"spark": spark}
    for language, code, shown in examples(page):
        if language == "csv":
            (tmp_path / "stock.csv").write_text(code)
            continue
        if language == "python":
            # Spark's own working folder was fixed when it started.
            exec(code.replace('.parquet("', f'.parquet("{tmp_path}/'), names)
            printed = capsys.readouterr().out
        else:
            printed = "".join(map(command, code.splitlines()))
        assert shown is None or printed.replace(str(tmp_path), "/data") == shown
