"""Positions in a table, and the rows between two of them."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from clouddq_spark.sql.scopes import Scope


@dataclass(frozen=True)
class Bookmark:
    """Where to start, and for a repeated run also where its first attempt ended."""

    start: str | None = None
    end: str | None = None


@dataclass(frozen=True)
class Window:
    new: Scope | None = None
    """None for the whole table."""
    start: str | None = None
    end: str | None = None
    note: str | None = None
    manifest: tuple[str, bytes] | None = None
    """A list of files that `end` names, and that must be stored before it is."""


@dataclass(frozen=True)
class Clock:
    now: datetime

    def position(self, **place: Any) -> str:
        """JSON that starts with the time it was reached, so the latest is the greatest text."""
        return json.dumps({"at": self.now.isoformat(timespec="microseconds"), **place})


def read_position(position: str | None) -> dict[str, Any]:
    return json.loads(position) if position else {}


def everything(reason: str) -> str:
    return f"Checked all rows: cannot tell what is new, as {reason}."
