"""CloudDQ's own advanced suites, from their unchanged specs."""

import json

import pytest

import clouddq_spark as dq
from tests.googlesql.harness import MODES

ROWS_BY_SUITE = {
    "accuracy_distribution_based": 6,
    "conformity_email_regex": 2,
    "correctness_complex_rule": 2,
    "integrity_reference_data": 4,
    "integrity_subquery": 4,
    "timeliness_volumes_per_period": 11,
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("suite", ROWS_BY_SUITE)
def test_suite(spark, spark_settings, shared, suite, mode):
    folder = shared / "clouddq" / "suites" / suite
    tables = {path.stem: str(path) for path in (folder / "tables").glob("*.parquet")}
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    with spark_settings(MODES[mode]):
        results = dq.run(str(folder / "spec.yaml"), tables=tables, spark=spark)
    found = {(result.rule_binding_id, result.rule_id): result for result in results}
    assert len(found) == len(expected) == ROWS_BY_SUITE[suite]
    for row in expected:
        result = found[row["rule_binding_id"], row["rule_id"]]
        assert result.outcome != "ERROR", result.message
        assert {column: getattr(result, column) for column in row} == pytest.approx(row)
