"""Cases from CloudDQ and from Data Cleaners, and our own worked example."""

import json
import runpy

import pytest

import clouddq_spark as dq
from tests.conftest import ROOT, SHARED
from tests.support import binding, by_binding, counts, expression

CLEANERS = SHARED / "data-cleaners"
CUSTOMERS = ROOT / "configs" / "customer_master"


def test_clouddqs_basic_suite(spark, shared):
    suite = shared / "clouddq/suites/basic"
    tables = {"contact_details": suite / "tables/contact_details.parquet"}
    results = {
        (r.rule_binding_id, r.rule_id): r
        for r in dq.run(suite / "spec.yaml", tables=tables, spark=spark)
    }
    expected = json.loads((suite / "expected.json").read_text())
    assert len(results) == len(expected) == 14
    for row in expected:
        if row["rule_binding_id"] == "T9_INCREMENTAL_NO_ROWS_TEST":
            row["rows_validated"] = 9  # This is a first run.
        result = results[row["rule_binding_id"], row["rule_id"]]
        assert {name: getattr(result, name) for name in row} == row


@pytest.fixture(scope="module")
def customers(tmp_path_factory):
    file = tmp_path_factory.mktemp("customers") / "customer_master.csv"
    runpy.run_path(str(CUSTOMERS / "generate.py"))["main"](file)
    return {"customer_master": file}


def found(result):
    returned = result.complex_rule_validation_errors_count
    return counts(result) if returned is None else returned


def test_the_lab_spec(spark, shared, customers):
    results = dq.run(shared / "clouddq/lab-spec.yaml", tables=customers, spark=spark)
    assert list(map(found, results)) == [(795, 2, 3), (797, 3, None), 4]


def test_the_worked_example(spark, customers):
    results = dq.run(CUSTOMERS, tables=customers, spark=spark)
    assert {result.rule_id: found(result) for result in results} == {
        "VALUE_NOT_NULL": (797, 3, None),
        "VALUE_NOT_BLANK": (795, 2, 3),
        "NO_DUPLICATES": 4,
        "VALID_SSN": (795, 4, 1),
        "VALID_EMAIL": (793, 5, 2),
        "VALUE_IN_LIST": (797, 3, 0),
        "PAST_DATE": (796, 3, 1),
        "REGULAR_DAILY_VOLUME": 1,
        "NO_DELAY": 1,
    }


def comparison(p):
    return f"{p['left']} {p['op']} {p['right']}"


def as_rule(check, p):
    """A check of Data Cleaners as one of ours."""
    match check:
        case "primary_key" | "not_null":
            return check.upper()
        case "foreign_key":
            return {
                "FOREIGN_KEY": {"entity_id": "cars_100_tests", "ref_columns": [p["ref_column"]]}
            }
        case "domain_type":
            return {"TYPE": {"type": p["type"]}}
        case "domain_values":
            return {"IN_SET": {"values": p["values"]}}
        case "format":
            letters = [{"DD": "d", "MM": "M", "YYYY": "y"}[part] for part in p["format"].split("_")]
            return {"DATE_FORMAT": {"format": p["delimiter"].join(letters)}}
        case "numeric_range":
            ends = {"min_inclusive": p["include_min"], "max_inclusive": p["include_max"]}
            return {"RANGE": {"min": p["min"], "max": p["max"], **ends}}
        case "conditional":
            return {"CONDITIONAL": {part: comparison(p[part]) for part in ("if", "then")}}
    return (
        expression(comparison(p))
        if check == "expression"
        else {"AGGREGATE": {"expr": comparison(p)}}
    )


def as_binding(case, entity):
    p = case["params"]
    column = p.get("column") or (p["left"] if p.get("left", "1").isidentifier() else None)
    return binding(column, as_rule(case["check"], p), entity=entity)


CASES = (
    [json.loads(line) for line in (CLEANERS / "cases.jsonl").read_text().splitlines()]
    if CLEANERS.exists()
    else []
)
# Data Cleaners has no calendar, and lets through dates such as 31/2.
DATES_THAT_DO_NOT_EXIST = {
    "format_dd_mm": 2,
    "format_mm_dd": 2,
    "format_mm_dd_yyyy": 4,
    "format_yyyy_mm_dd": 1,
}


@pytest.fixture(scope="module")
def cleaners(spark, shared):
    tables = {file.stem: file for file in (CLEANERS / "data").iterdir()}
    single = [case for case in CASES if case["check"] != "all_of"]
    bindings = {case["id"]: as_binding(case, (CLEANERS / case["file"]).stem) for case in single}
    return by_binding(dq.run({"rule_bindings": bindings}, tables=tables, spark=spark))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_data_cleaners(spark, cleaners, case):
    if case["check"] == "all_of":
        bindings = {
            f"B{n}": as_binding(part, "T") for n, part in enumerate(case["params"]["checks"])
        }
        results = dq.run(
            {"rule_bindings": bindings}, tables={"T": CLEANERS / case["file"]}, spark=spark
        )
        assert results.rejected_rows().count() == case["expected_violations"]
        return
    result = cleaners[case["id"].upper()]
    if "spec_error" in case:
        # An unknown column is the spec's fault, and not every row's.
        assert result.outcome == "ERROR"
        return
    _, failed, null = counts(result)
    # NULLs are counted apart, and not among the failures.
    assert (null or 0) == case["missing_value"]
    expected = case["expected_violations"] - case["missing_value"]
    assert failed == expected + DATES_THAT_DO_NOT_EXIST.get(case["id"], 0)
