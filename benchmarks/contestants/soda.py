"""Soda Core: one data contract, verified on a view of the table."""

import json
from typing import Any

from pyspark.sql import SparkSession
from soda_core.contracts import verify_contract_locally
from soda_sparkdf import SparkDataFrameDataSource

from benchmarks import rules
from benchmarks.job import Job
from benchmarks.rules import Counts, Rule


def check(spark: SparkSession, job: Job) -> None:
    contract = job.scratch / "contract.yml"
    contract.write_text(json.dumps(_contract(job), indent=1))
    with job.timed():
        for table in ("data", "customers") if job.rule_set == "orders" else ("data",):
            job.read(spark, table).createOrReplaceTempView(table)
        source = SparkDataFrameDataSource.from_existing_session(session=spark, name="spark")
        outcome = verify_contract_locally(data_sources=[source], contract_file_path=str(contract))
    [verified] = outcome.contract_verification_results
    found = {result.check.name: result.threshold_value for result in verified.check_results}
    job.verify(found, _definition)


def _contract(job: Job) -> dict[str, Any]:
    columns: dict[str, list[object]] = {}
    for rule in job.rules:
        kind, settings = _check(rule)
        columns.setdefault(rule.column, []).append(
            {kind: {"name": rule.id, "qualifier": rule.id, **settings}}
        )
    return {
        "dataset": "spark/data",
        "columns": [{"name": name, "checks": checks} for name, checks in columns.items()],
    }


def _check(rule: Rule) -> tuple[str, dict[str, object]]:
    match rule:
        case rules.Listed(_, values):
            return "invalid", {"valid_values": values}
        case rules.Between(_, least, most):
            return "invalid", {"valid_min": least, "valid_max": most}
        case rules.Forbidden(_, value):
            return "invalid", {"invalid_values": [value]}
        case rules.Pattern(column, pattern):
            return "invalid", {"valid_format": {"name": column, "regex": pattern}}
        case rules.NotBelow():
            return "failed_rows", {"expression": f"NOT ({rule.sql})"}
        case rules.Unique():
            return "duplicate", {}
        case rules.Known(column):
            reference = {"dataset": "spark/customers", "column": column}
            return "invalid", {"valid_reference_data": reference}
    return "missing", {}


def _definition(rule: Rule, counts: Counts) -> int:
    """The first copy of a repeated key passes."""
    return counts.failed - counts.repeated_keys
