import pytest
from click.testing import CliRunner

import clouddq_spark as dq
from clouddq_spark.cli.report import report
from clouddq_spark.errors import RunError


def test_a_run_reaches_its_report_and_the_dashboard(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wages = spark.sql("SELECT * FROM VALUES (120), (102213) AS staff(Wage)")
    results = dq.on(wages).range("Wage", 0, 1000).run(summary_table="./dq_results/dq_summary")
    results.report("dq.html")
    assert ">102213</td>" in (tmp_path / "dq.html").read_text()

    outcome = CliRunner().invoke(report, catch_exceptions=False)
    assert outcome.stdout == f"Wrote {tmp_path}/dq_dashboard.html\n"
    page = (tmp_path / "dq_dashboard.html").read_text()
    assert "1 of 2 rows failed (50%)" in page
    assert "102213" not in page


def test_a_missing_summary_table_is_named(spark, tmp_path):
    arguments = [f"{tmp_path}/absent", "--report", f"{tmp_path}/d.html"]
    with pytest.raises(RunError, match=r"no summary table at .*absent"):
        CliRunner().invoke(report, arguments, catch_exceptions=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a --target_summary_table b", "Give the table once"),
        ("--output rules.yaml", "must end in .html"),
        ("--days 0", "not in the range"),
    ],
)
def test_bad_usage(arguments, message):
    outcome = CliRunner().invoke(report, arguments)
    assert outcome.exit_code == 2
    assert message in outcome.stderr
