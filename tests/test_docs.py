"""The examples in the README and the general pages of the manual."""

import re
import shlex
import shutil
from dataclasses import fields

import pytest
from click.testing import CliRunner

import clouddq_spark as dq
from clouddq_spark.cli import cli
from tests.conftest import ROOT
from tests.support import table

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def command_in(page):
    text = "".join(blocks(page, "console")).replace("\\\n", "")
    return shlex.split(re.search(r"\$ clouddq (.*)", text)[1])


@pytest.fixture
def folder(spark, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "configs/employees", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.classic
def test_the_readmes_spec_prints_what_the_readme_shows(folder):
    (folder / "spec.yaml").write_text(blocks("README.md", "yaml")[0])
    printed = CliRunner().invoke(cli, command_in("README.md"), catch_exceptions=False).stdout
    shown = blocks("README.md", "console")[1].splitlines()[2:]
    assert printed.replace(f"{folder}/", "").splitlines()[1:-1] == shown
    assert (folder / "dq.html").exists()
    assert list(folder.glob("dq_results/employees/rejected/*.csv"))


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(spark, folder, page, capsys):
    for block in blocks(page, "python"):
        # The JVM keeps the working folder that it started in.
        exec(
            block.replace('"employees.csv"', repr(str(folder / "employees.csv"))), {"spark": spark}
        )
    assert "RANGE" in capsys.readouterr().out


@pytest.mark.classic
@pytest.mark.parametrize("page", ["docs/rows.md", "docs/coming-from-clouddq.md"])
def test_command_lines(folder, page):
    shutil.copytree(ROOT / "configs/employees", folder / "configs")
    assert CliRunner().invoke(cli, command_in(page), catch_exceptions=False).exit_code == 0


def test_the_incremental_spec(spark, folder):
    (folder / "spec.yaml").write_text(blocks("docs/incremental.md", "yaml")[0])
    table(spark, "id, created_at", "1, timestamp'2024-01-01'").write.parquet(str(folder / "events"))
    assert [result.rows_validated for result in dq.run("spec.yaml", spark=spark)] == [1, 1, 1]


def test_every_option_and_column_is_in_the_manual():
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("cli.md", "summary-table.md"))
    options = [option for name in ("run", "evaluate") for option in cli.commands[name].params]
    names = [
        option.opts[0]
        for option in options
        if not (getattr(option, "help", "") or "Ignored").startswith("Ignored")
    ]
    names += [column.name for column in fields(dq.Result)]
    assert [name for name in names if f"`{name}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"`[^`]*`", "", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []
