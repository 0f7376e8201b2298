"""The cases drawn from Deequ's tests, AWS's parser and Glue's documentation."""

import json
from collections import Counter

import pytest

from clouddq_spark.api import run_checks
from clouddq_spark.checks.tables import Entity
from clouddq_spark.errors import SpecError
from clouddq_spark.frontends.dqdl import compile_ruleset, parse
from tests.conftest import SHARED
from tests.frontends.dqdl.tables import table


def lines_of(name):
    file = SHARED / "dqdl" / name
    if not file.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"{name} is not in ../shared"))]
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


CASES = lines_of("cases.jsonl")


@pytest.mark.parametrize("line", lines_of("syntax.jsonl"))
def test_syntax(line):
    if line["valid"]:
        ruleset = parse(line["ruleset"])
        assert len(ruleset.rules) == line["rules"]
        assert parse(str(ruleset)) == ruleset
    else:
        with pytest.raises(SpecError):
            parse(line["ruleset"])


@pytest.fixture(scope="module")
def run(spark):
    """All the cases in one run. Equal tables are one entity, unless their failing rows matter."""
    checks, tables, ids = [], {}, {}
    for case in CASES:
        entities = {}
        for alias, data in case["tables"].items():
            if alias != "primary" and "CustomSql" in case["ruleset"]:
                name = alias
            elif alias == "primary" and "failing_rows" in case:
                name = case["id"]
            else:
                name = ids.setdefault(json.dumps(data), f"table{len(ids)}")
            if name not in tables:
                tables[name] = table(spark, data["schema"], data["rows"])
            entities[alias] = Entity(id=name)
        checks += compile_ruleset(
            parse(case["ruleset"]),
            name=case["id"],
            primary=entities["primary"],
            options=case.get("options"),
            entities=entities,
        )
    return run_checks(checks, tables=tables, spark=spark), tables


@pytest.mark.parametrize("case", CASES, ids=lambda case: case and case["id"])
def test_case(case, run):
    results, tables = run
    own = [result for result in results if result.rule_binding_id == case["id"]]
    assert [result.outcome for result in own] == case["expected"], [r.message for r in own]
    metrics = {name: value for result in own for name, value in result.metrics.items()}
    for name, value in case.get("metrics", {}).items():
        assert metrics[name] == pytest.approx(value, abs=1e-9)
    if "failing_rows" in case:
        given = tables[case["id"]].collect()
        outcomes = results.row_outcomes(case["id"]).collect()
        failed = [row[:-4] for row in outcomes if row.DataQualityEvaluationResult == "Failed"]
        assert len(outcomes) == len(given)
        assert Counter(failed) == Counter(tuple(given[n]) for n in case["failing_rows"])
