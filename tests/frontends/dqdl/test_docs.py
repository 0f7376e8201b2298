"""The examples in the pages on DQDL."""

import re

import pytest

from clouddq_spark.checks.tables import Entity
from clouddq_spark.frontends.dqdl import compile_ruleset, parse
from clouddq_spark.frontends.dqdl.criteria import Broken
from clouddq_spark.frontends.dqdl.signatures import SIGNATURES, signature
from tests.conftest import ROOT

PAGES = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("dqdl.md", "rulesets.md"))


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES, re.DOTALL)


def compiled(text):
    ruleset = parse(text)
    checks = compile_ruleset(ruleset, name="n", primary=Entity(id="t"))
    assert not ruleset.warnings
    assert not any(isinstance(check.criterion, Broken) for check in checks)
    return ruleset, checks


@pytest.mark.parametrize("text", blocks("dqdl"))
def test_rulesets(text):
    assert compiled(text)[1]


def test_python(tmp_path, monkeypatch):
    pytest.importorskip("pandas")
    monkeypatch.chdir(tmp_path)
    exec(*blocks("python"), {})
    assert (tmp_path / "rulesets/stock.dqdl").exists()


def test_the_table_of_rule_types_is_complete_and_true():
    shown = set()
    for examples, *marks in re.findall(r"(?m)^\| (`.*?`) \|.*\| (W )?\| (T )?\| (R )?\|$", PAGES):
        for example in re.findall("`(.*?)`", examples):
            ruleset, (check,) = compiled(f"Rules = [ {example} ]")
            (rule,) = ruleset.rules
            takes = signature(rule.type, len(rule.parameters))
            threshold = takes.threshold and not (rule.type == "CustomSql" and rule.condition)
            assert [takes.where, threshold, bool(check.row_rule)] == list(map(bool, marks)), example
            shown.add(rule.type)
    assert shown == {name for name, takes in SIGNATURES.items() if not takes.analyzer_only}
