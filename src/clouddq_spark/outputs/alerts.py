"""Messages for a Slack incoming webhook. Its URL is a secret, and sending never raises."""

import html
import json
import logging
import math
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.client import HTTPException, InvalidURL
from urllib.error import HTTPError, URLError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from clouddq_spark.checks.result import Result, score
from clouddq_spark.outputs.reports import wording

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10.0
PAUSES_SECONDS = (1.0, 3.0)
DEADLINE_SECONDS = 45.0
MOST_LINES = 15
LONGEST_LINE = 300
# Slack splits a message at 4,000 characters, which would break the code block.
MOST_LISTED_CHARACTERS = 3000


def notify_results(
    url: str, results: Sequence[Result], *, below_score: float | None = None
) -> None:
    """Post if a rule failed or broke.

    With `below_score`, failures of severity `warn` are tolerated until the score is below it.
    """
    problems = wording.worst_first(filter(wording.is_problem, results))
    points = score(results)
    title = f"*Data quality.* {wording.headline(results)}."
    if below_score is not None and points is not None and points < below_score:
        title += f" The score is below {below_score:g}%."
    elif not any(below_score is None or _is_urgent(problem) for problem in problems):
        return
    _send(url, _message(title, results[0].invocation_id, list(map(wording.line, problems))))


def notify_breakage(url: str, invocation_id: str, message: str) -> None:
    """Post that the job itself broke. The message must hold no secret and no cell value."""
    lines = [wording.one_line(line) for line in message.splitlines()]
    _send(url, _message("*Data quality.* The job broke.", invocation_id, lines))


def _is_urgent(problem: Result) -> bool:
    return wording.status(problem) == "ERROR" or problem.severity == "error"


def _message(title: str, invocation_id: str, lines: Sequence[str]) -> str:
    listed = [_escape(f"Run {wording.one_line(invocation_id)}")]
    for line in map(_escape, lines[:MOST_LINES]):
        if sum(map(len, listed)) + len(line) > MOST_LISTED_CHARACTERS:
            break
        listed.append(line)
    if left_out := len(lines) + 1 - len(listed):
        listed.append(f"... and {left_out:,} more")
    return "\n".join([_escape(title), "```", *listed, "```"])


def _escape(text: str) -> str:
    """Slack reads `<...>` as a mention or a link, and has no escape for a backtick."""
    return html.escape(wording.shorten(text, LONGEST_LINE).replace("`", "'"), quote=False)


def _send(url: str, text: str) -> None:
    # A socket's time-out bounds neither a name look-up nor a reply that trickles in.
    faults: list[str | None] = []
    body = json.dumps({"text": text}).encode()
    sender = threading.Thread(target=lambda: faults.append(_post(url.strip(), body)), daemon=True)
    sender.start()
    sender.join(DEADLINE_SECONDS)
    if fault := faults[0] if faults else f"no answer in {DEADLINE_SECONDS:g} seconds":
        log.warning("The alert was not delivered: %s.", fault)


def _post(url: str, body: bytes) -> str | None:
    """What went wrong, if anything. An exception's own text may quote the URL, so is not used."""
    if not url.lower().startswith(("http://", "https://")):
        return "its URL must start with https:// or http://"
    deadline = time.monotonic() + DEADLINE_SECONDS
    for pause in (*PAUSES_SECONDS, math.inf):
        try:
            request = Request(url, body, {"Content-Type": "application/json"})
            build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS).close()
            return None
        except HTTPError as refusal:
            refusal.close()
            fault = f"the server answered {refusal.code}"
            if refusal.code < 500 and refusal.code not in (408, 429):
                break
            pause = max(pause, _seconds_until(refusal.headers.get("Retry-After", "")))
        except (ValueError, OverflowError, InvalidURL):
            return "its URL is not valid"
        except (OSError, HTTPException) as error:
            cause = error.reason if isinstance(error, URLError) else error
            fault = f"the server could not be reached ({type(cause).__name__})"
        if time.monotonic() + pause >= deadline:
            break
        time.sleep(pause)
    return fault


def _seconds_until(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    with suppress(ValueError):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0


class _NoRedirects(HTTPRedirectHandler):
    """A redirected POST becomes a GET, which would lose the message and report success."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None
