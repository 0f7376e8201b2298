"""The pages in headless Chromium, each in a frame of a chosen width."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from clouddq_spark.checks.result import Sample
from tests.outputs.examples import MARKED_UP, MARKUP, RESULTS, dashboard, report

pytestmark = pytest.mark.integration

FLAGS = """
    --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --virtual-time-budget=5000 --dump-dom
"""
DRIVER = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const click = (selector) => document.querySelector(selector).click();
const texts = (selector) => all(selector).map((element) => element.textContent);
const shown = () => all(".rule").filter((rule) => rule.checkVisibility())
  .map((rule) => rule.querySelector("b").textContent);
const type = (text) => { search.value = text; search.dispatchEvent(new Event("input")); };
const settle = () => new Promise((done) => setTimeout(done, 100));
const answer = (value) => { parent.document.title = JSON.stringify(value); };
const faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
addEventListener("load", async () => {
  const seen = [];
  try { STEPS } catch (error) { faults.push(String(error)); }
  await settle();
  answer({ seen, faults, overflows: document.documentElement.scrollWidth > innerWidth });
});
</script>"""


@pytest.fixture(params=[1200, 360], ids=["desktop", "phone"])
def browse(request, tmp_path):
    """Runs steps of JavaScript on a page, and gives what they pushed to `seen`."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []

    def run(page, steps):
        driven = html.escape(page.replace("<body>", "<body>" + DRIVER.replace("STEPS", steps)))
        frame = tmp_path / "frame.html"
        frame.write_text(
            f'<meta charset="utf-8"><iframe width={request.param} height=3000 srcdoc="{driven}">'
            "</iframe>",
            encoding="utf-8",
        )
        command = [chromium, *FLAGS.split(), *as_root, f"--user-data-dir={tmp_path}/profile"]
        dom = subprocess.check_output([*command, frame.as_uri()], encoding="utf-8", timeout=120)
        answer = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
        assert (answer["faults"], answer["overflows"]) == ([], False)
        return answer["seen"]

    return run


def test_filtering_a_report(browse, tmp_path):
    steps = """
        seen.push(shown().length);
        type("STAFF  from 0"); seen.push(shown());
        type("nowhere"); seen.push(shown(), nothing.checkVisibility());
        type(""); click("[data-tag=FAIL]"); seen.push(shown());
        click("[data-facet=table][value=orders]"); seen.push(shown());
        click("#facet"); click("[data-tag='']"); seen.push(shown().length);
        click("[data-facet=column][value='staff [ID]']"); seen.push(shown());
    """
    assert browse(report(tmp_path / "r.html"), steps) == [
        5,
        ["WAGE / RANGE"],
        [],
        True,
        ["TOTALS / MATCH", "WAGE / RANGE"],
        ["TOTALS / MATCH"],
        5,
        ["ID / TYPE"],
    ]


def test_cells_show_as_text_and_fit_the_page(browse, tmp_path):
    sample = Sample(("a", "b"), [(MARKUP, "w" * 200)])
    page = report(tmp_path / "r.html", [MARKED_UP, *RESULTS[:2]], lambda *_: sample)
    assert browse(page, 'seen.push(...texts("td"))') == [repr(MARKUP), "w" * 200]


def test_the_dashboard_draws_and_filters(browse, spark, tmp_path):
    steps = """
        const legend = (chart) => texts(`${chart} .u-label, ${chart} .u-value`).join(" ");
        await settle(); seen.push(legend("#by-table"));
        click("[data-tag=recovered]"); seen.push(shown());
        click("[data-facet=table][value=orders]"); seen.push(shown());
        click("#recovered summary");
        await settle(); seen.push(legend("#by-dimension"), legend("#recovered"));
    """
    assert browse(dashboard(spark, tmp_path / "d.html"), steps) == [
        "UTC 2025-03-30 11:00 All 57.1% orders 50% monthly 100% paused \N{EN DASH}",
        ["B / MENDS", "B / SLOW"],
        ["B / MENDS"],
        "UTC 2025-03-30 11:00 All 50% VALIDITY 50% </script><b> 100%",
        "UTC 2025-03-30 11:00 % of rows failed 0",
    ]
