"""What each released format stored must open, whole, and take more."""

import shutil

import pytest

import clouddq_spark as dq
from clouddq_spark.outputs.summary import SummaryTable
from tests.conftest import ROOT
from tests.support import binding, run, table

FORMATS = sorted(folder for folder in (ROOT / "tests/stored").glob("*") if folder.is_dir())
BINDINGS = {"IDS": binding("id", {"RANGE": {"max": 1}}, incremental_time_filter_column_id="at")}
ROWS = ("1, timestamp'2024-01-01 00:00:00Z'", "2, timestamp'2024-01-02 00:00:00Z'")


def night(spark, folder, *rows):
    """One night's work. Each fixture was made by this, with `ROWS`."""
    data, summary = table(spark, "id, at", *rows), folder / "summary"
    return [
        *run(spark, data, BINDINGS, summary_table=summary),
        *dq.evaluate("nightly", data, store=folder / "rulesets", summary_table=summary),
    ]


@pytest.mark.parametrize("stored", FORMATS, ids=lambda folder: folder.name)
def test_stored_data_opens_and_grows(spark, tmp_path, stored):
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    rows = SummaryTable(spark, str(tmp_path / "summary")).read().orderBy("rule_id").collect()
    assert [(row.rule_id, row.outcome, row.rows_validated, row.failed_count) for row in rows] == [
        ("RANGE", "FAIL", 2, 1),
        ("Rule_1", "FAIL", 2, None),
    ]
    new_rows, growth = night(spark, tmp_path, *ROWS, "0, timestamp'2024-01-03 00:00:00Z'")
    # The position and the history were both read.
    assert (new_rows.rows_validated, growth.outcome) == (1, "PASS")
    assert SummaryTable(spark, str(tmp_path / "summary")).read().count() == 4
    store = dq.RulesetStore(tmp_path / "rulesets")
    updated = store.update("nightly", 'Rules = [ IsComplete "id" ]', mode="upsert")
    assert (updated.table, len(updated.ruleset.rules)) == ("sales.orders", 2)
