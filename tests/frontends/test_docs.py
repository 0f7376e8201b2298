"""The examples in the pages on specs, checks and Dataplex."""

import re

import pytest

import clouddq_spark as dq
from clouddq_spark.frontends.builtins.definitions import BUILTINS
from clouddq_spark.frontends.clouddq import layout
from tests.conftest import ROOT
from tests.frontends.specs import load


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def promised(name):
    table = page(name).partition("| Failed | Null |\n")[2].partition("\n\n")[0]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()[1:]]


def obtained(results):
    names = ["rule_binding_id", "rule_id", "outcome", "success_count", "failed_count", "null_count"]
    rows = [[getattr(result, name) for name in names] for result in results]
    return [["" if value is None else str(value) for value in row] for row in rows]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_spec_examples_load_together(monkeypatch):
    monkeypatch.setenv("CRM_PASSWORD", "hunter2")
    loaded = load("---\n".join(blocks("spec.md", "yaml")), environment="test")
    assert [check.description for check in loaded.checks] == [
        "Wage is not NULL",
        "Wage is from 0 to 1000",
        "length(`email_address`) <= 254",
    ]
    assert loaded.entities[1].path.endswith("samples/orders.parquet")
    assert not loaded.warnings


def test_every_builtin_and_binding_field_is_documented():
    for name, rule_type in BUILTINS.items():
        (row,) = re.findall(rf"^\| `{name}` \|.*", page("checks.md"), re.MULTILINE)
        assert all(f"`{param}`" in row for param in rule_type.params)
    assert all(f"`{name}`" in page("spec.md") for name in layout.BINDING.fields)


def test_checks_examples(spark, folder):
    (folder / "cars.csv").write_text(*blocks("checks.md", "text"))
    (folder / "spec.yaml").write_text(*blocks("checks.md", "yaml"))
    assert obtained(dq.run("spec.yaml", spark=spark)) == promised("checks.md")
    exec(*blocks("checks.md", "python"), {})


def test_dataplex_example(spark, folder):
    (folder / "orders.csv").write_text(*blocks("dataplex.md", "text"))
    (folder / "orders.yaml").write_text(*blocks("dataplex.md", "yaml"))
    results = dq.evaluate("orders.yaml", "orders.csv", spark=spark)
    assert obtained(results) == promised("dataplex.md")
