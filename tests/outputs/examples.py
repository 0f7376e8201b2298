"""Results and summary rows for the tests of what people read."""

from dataclasses import replace
from datetime import datetime, timedelta, timezone

from clouddq_spark.checks.result import Result, Sample
from clouddq_spark.outputs.reports import write_dashboard, write_report
from clouddq_spark.runtime.files import LocalFile

NOW = datetime(2025, 3, 30, 12, 0, 5, 120, tzinfo=timezone.utc)
MARKUP = "<b>x</b> & {{ 7*7 }} [red] `a` *b* | \x1b[2J\x00\u202e\ud800 </script>\n# end"


def result(binding="WAGE", rule="RANGE", **columns):
    given = {"invocation_id": "run-1", "execution_ts": NOW, "table_id": "staff", "outcome": "PASS"}
    return Result(rule_binding_id=binding, rule_id=rule, **given | columns)


PASSED = result(
    "ID",
    "TYPE",
    column_id="ID",
    dimension="VALIDITY",
    rows_validated=5,
    success_count=4,
    failed_count=0,
    null_count=1,
)
FAILED = result(
    column_id="Wage",
    dimension="VALIDITY",
    outcome="FAIL",
    description="Wage is from 0 to 1000",
    rows_validated=5,
    success_count=3,
    failed_count=2,
    null_count=0,
    failed_records_query="SELECT * FROM staff WHERE Wage < 0",
)
STATEMENT = result(
    "TOTALS",
    "MATCH",
    table_id="orders",
    outcome="FAIL",
    severity="error",
    rows_validated=1200,
    complex_rule_validation_errors_count=1,
)
BROKEN = result(
    "checks",
    "Rule_1",
    table_id="orders",
    outcome="FAIL",
    evaluated=False,
    description='IsComplete "x"',
    message="No column x",
)
ANALYZER = result("checks", "Analyzer_1", table_id="orders", outcome=None, metrics={"Mean": 2.5})
RESULTS = [ANALYZER, PASSED, FAILED, STATEMENT, BROKEN]

MARKED_UP = replace(
    FAILED,
    **dict.fromkeys(["invocation_id", "rule_binding_id", "rule_id", "table_id"], MARKUP),
    **dict.fromkeys(["column_id", "dimension", "description", "message"], MARKUP),
    failed_records_query=f"SELECT '{MARKUP}\n```\n<b>'",
    metrics={MARKUP: 1.0},
)


def wages(result, limit):
    rows = [("4", "-1"), ("5", "102213")]
    return Sample(("record", "Wage"), rows) if result.column_id else None


def report(path, results=RESULTS, sampler=wages, **options):
    write_report(LocalFile(str(path)), results, sampler, **options)
    return path.read_text(encoding="utf-8")


SUMMARY_SCHEMA = """
    invocation_id string, execution_ts timestamp, rule_binding_id string, rule_id string,
    table_id string, column_id string, dimension string, outcome string, evaluated boolean,
    severity string, threshold double, description string, message string, rows_validated long,
    success_count long, failed_count long, null_count long,
    complex_rule_validation_errors_count long, metrics map<string, double>
"""
OUTCOMES = {
    "P": {"rows_validated": 8, "failed_count": 0, "success_count": 8},
    "F": {"rows_validated": 8, "failed_count": 2, "success_count": 6, "outcome": "FAIL"},
    "E": {"evaluated": False, "outcome": "ERROR", "message": "No such column"},
    "A": {"outcome": None, "metrics": {"Mean": float("nan")}},
}


def runs(table, rule, hours_ago, outcomes, binding="B", **columns):
    """One rule's results, a letter for each run."""
    return [
        result(
            binding,
            rule,
            table_id=table,
            invocation_id=f"run-{hours}",
            execution_ts=NOW - timedelta(hours=hours),
            **OUTCOMES[letter] | columns,
        )
        for hours, letter in zip(hours_ago, outcomes, strict=True)
        if letter != " "
    ]


THREE_DAYS = [48, 2, 1]
HISTORY = [
    *runs("orders", "BREAKS", THREE_DAYS, "PPF", dimension="VALIDITY"),
    *runs("orders", "MENDS", THREE_DAYS, "PFP", dimension="VALIDITY"),
    *runs("orders", "STAYS_BAD", THREE_DAYS, "PFE", column_id="id"),
    *runs("orders", "STAYS_GOOD", THREE_DAYS, "PPP", dimension="</script><b>"),
    *runs("orders", "REMOVED", THREE_DAYS, "FF "),
    *runs("orders", "ADDED", THREE_DAYS, "  F"),
    *runs("orders", "MEASURES", THREE_DAYS, "AAA"),
    *runs("orders", "Rule_1", THREE_DAYS, "FF ", binding="D", description="RowCount > 9"),
    *runs("orders", "Rule_1", THREE_DAYS, "  P", binding="D", description="RowCount > 1"),
    *runs("monthly", "SLOW", [24 * 65, 24 * 35, 24 * 5], "FFP"),
    *runs("paused", "IDLE", [24 * 7, 24 * 6], "PF"),
    *runs("ancient", "OLD", [24 * 900], "F"),
]


def dashboard(spark, path, history=HISTORY):
    frame = spark.createDataFrame([vars(row) for row in history], SUMMARY_SCHEMA)
    write_dashboard(LocalFile(str(path)), frame.coalesce(1), days=10, now=NOW)
    return path.read_text(encoding="utf-8")
