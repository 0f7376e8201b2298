import json
import re

import pytest

from tests.outputs.examples import NOW, dashboard


@pytest.fixture(scope="module")
def page(spark, spark_settings, tmp_path_factory):
    with spark_settings({"spark.sql.session.timeZone": "Pacific/Auckland"}):
        return dashboard(spark, tmp_path_factory.mktemp("dashboard") / "d.html")


def section(page, name):
    return re.search(f'<section[^>]* id="{name}">(.*?)</section>', page, re.DOTALL)[1]


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("newly-failed", {"ADDED", "BREAKS"}),
        ("recovered", {"MENDS", "SLOW"}),
        ("still-failing", {"STAYS_BAD"}),
        ("passing", {"STAYS_GOOD", "Rule_1"}),
        ("analyzers", {"MEASURES"}),
        ("retired", {"REMOVED", "IDLE", "Rule_1"}),
    ],
)
def test_each_rule_is_compared_with_its_run_before(page, name, rules):
    assert set(re.findall(r"<b>\w / (\w+)</b>", section(page, name))) == rules


def test_a_failure_says_when_it_began(page):
    assert "Failing since 2025-03-30 10:00 UTC" in section(page, "still-failing")


def test_a_table_has_stopped_when_it_is_late_by_its_own_schedule(page):
    assert re.findall('value="(.*?)"', section(page, "checked")) == ["orders", "monthly"]
    assert re.findall('value="(.*?)"', section(page, "stopped")) == ["paused", "ancient"]
    assert "900 days ago" in section(page, "stopped")


def test_a_run_stands_in_the_score_until_the_next(page):
    scores = json.loads(re.search('type="application/json">(.*?)</script>', page)[1])

    def summed(name):
        return [sum(at) for at in zip(*(series[name] for series in scores["series"]), strict=True)]

    assert [(NOW.timestamp() - time) // 3600 for time in scores["times"]] == [168, 144, 120, 48, 1]
    assert summed("passed") == [1, 0, 1, 5, 4]
    assert summed("total") == [1, 1, 1, 7, 7]
    assert '<b id="score">57.1%</b>' in page


def test_trends(page):
    def values(name):
        charts = re.findall("data-chart='(.*?)'", section(page, name))
        return [json.loads(chart)["values"] for chart in charts]

    assert values("newly-failed") == [[25], [0, 0, 25]]
    assert values("still-failing") == [[0, 25, None]]
    assert values("analyzers") == [[None, None, None]]


def test_names_stay_text(page):
    assert "</script><b>" not in page


def test_an_empty_summary_table(spark, tmp_path):
    assert "The summary table is empty" in dashboard(spark, tmp_path / "d.html", [])
