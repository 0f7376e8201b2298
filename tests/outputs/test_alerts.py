import json
import threading
import time
from dataclasses import replace
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from clouddq_spark.outputs import alerts
from tests.outputs.examples import ANALYZER, BROKEN, FAILED, PASSED, STATEMENT

HANG, DROP = "hang", "drop"
EPOCH = 1_700_000_000


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.headers["Content-Type"] == "application/json"
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.texts.append(json.loads(body)["text"])
        answer, headers = self.server.answers.pop(0) if self.server.answers else (200, {})
        if answer == HANG:
            self.server.finished.wait()
        elif answer != DROP:
            self.send_response(answer)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def slack(monkeypatch):
    """A webhook on loopback. Pauses between attempts are noted, and not waited out."""
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Webhook) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/SECRET"
        server.texts, server.answers, server.pauses = [], [], []
        server.finished = threading.Event()
        clock = {"sleep": server.pauses.append, "monotonic": time.monotonic, "time": lambda: EPOCH}
        monkeypatch.setattr(alerts, "time", SimpleNamespace(**clock))
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.finished.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("results", "below_score", "posts"),
    [
        pytest.param([PASSED, ANALYZER], None, 0, id="all is well"),
        pytest.param([], 100, 0, id="no rule"),
        pytest.param([PASSED, FAILED], None, 1, id="a failure"),
        pytest.param([PASSED, FAILED], 50, 0, id="a warning, and the score is just met"),
        pytest.param([PASSED, FAILED], 50.1, 1, id="the score is too low"),
        pytest.param([PASSED, STATEMENT], 0, 1, id="severity error, whatever the score"),
        pytest.param([PASSED, BROKEN], 0, 1, id="a broken rule, whatever the score"),
    ],
)
def test_when_an_alert_is_posted(slack, results, below_score, posts):
    alerts.notify_results(slack.url, results, below_score=below_score)
    assert len(slack.texts) == posts


def test_what_an_alert_says(slack):
    alerts.notify_results(f" {slack.url}\n", [PASSED, FAILED], below_score=90)
    alerts.notify_breakage(slack.url, "run-2", "<!channel> & ```\nNo table")
    assert slack.texts == [
        "*Data quality.* Score 50%: 1 passed, 1 failed. The score is below 90%.\n```\nRun run-1\n"
        "FAIL (warn)  WAGE / RANGE on staff [Wage]: 2 of 5 rows failed (40%)\n```",
        "*Data quality.* The job broke.\n```\nRun run-2\n&lt;!channel&gt; &amp; '''\nNo table\n```",
    ]


@pytest.mark.parametrize(("rule_id", "left_out"), [("R", "4,985"), ("&" * 400, "4,998")])
def test_an_alert_fits_in_one_slack_message(slack, rule_id, left_out):
    alerts.notify_results(slack.url, [replace(FAILED, rule_id=rule_id)] * 5000)
    assert len(slack.texts[0]) < 4000
    assert slack.texts[0].endswith(f"... and {left_out} more\n```")


def busy(retry_after):
    return [(429, {"Retry-After": retry_after})]


@pytest.mark.parametrize(
    ("answers", "pauses", "warning"),
    [
        pytest.param([(503, {}), (DROP, {})], [1, 3], None, id="delivered at the third attempt"),
        pytest.param([(500, {})] * 4, [1, 3], "answered 500", id="three attempts at most"),
        pytest.param([(404, {})], [], "answered 404", id="a refusal is final"),
        pytest.param([(302, {"Location": "/SECRET"})], [], "answered 302", id="a redirect"),
        pytest.param(busy("7"), [7], None, id="retry after seconds"),
        pytest.param(busy(formatdate(EPOCH + 9, usegmt=True)), [9], None, id="retry after a date"),
        pytest.param(busy("soon"), [1], None, id="retry after nonsense"),
        pytest.param(busy("3600"), [], "answered 429", id="too long to wait"),
    ],
)
def test_retries(slack, caplog, answers, pauses, warning):
    slack.answers = list(answers)
    alerts.notify_results(slack.url, [FAILED])
    assert slack.pauses == pauses
    assert len(slack.texts) == len(pauses) + 1
    assert caplog.messages == (
        [f"The alert was not delivered: the server {warning}."] if warning else []
    )


@pytest.mark.parametrize(
    ("limit", "warning"), [("TIMEOUT_SECONDS", "TimeoutError"), ("DEADLINE_SECONDS", "no answer")]
)
def test_a_silent_server_is_given_up(slack, caplog, monkeypatch, limit, warning):
    monkeypatch.setattr(alerts, limit, 0.05)
    slack.answers = [(HANG, {})] * 3
    alerts.notify_results(slack.url, [FAILED])
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("url", "warning"),
    [
        pytest.param("file://{folder}/SECRET", "must start with", id="not http"),
        pytest.param("{url} X", "not valid", id="a space"),
        pytest.param("{url}é", "not valid", id="not ascii"),
    ],
)
def test_a_bad_url_is_a_warning_that_keeps_the_secret(slack, tmp_path, caplog, url, warning):
    alerts.notify_breakage(url.format(url=slack.url, folder=tmp_path), "run-1", "Broke")
    assert warning in caplog.text
    assert "SECRET" not in caplog.text
    assert not slack.texts
