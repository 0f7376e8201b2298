"""The errors that users see. Each is printed as a message, never as a traceback."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

MOST_PROBLEMS_SHOWN = 100


@dataclass(frozen=True)
class Location:
    """Where something was written. Lines and columns count from 1."""

    file: str
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


@dataclass(frozen=True)
class Problem:
    """One mistake in a spec: where it is, what it is, and what to do."""

    at: Location | None
    text: str
    hint: str = ""

    def __str__(self) -> str:
        place = f"{self.at}: " if self.at else ""
        return f"{place}{self.text}" + (f"\n  {self.hint}" if self.hint else "")


class DQError(Exception):
    """Any fault that is the input's or the environment's, as opposed to a bug of ours."""


class SpecError(DQError):
    """Mistakes in rules as they are written, all reported together."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        lines = [str(problem) for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if len(self.problems) > MOST_PROBLEMS_SHOWN:
            lines.append(f"... and {len(self.problems) - MOST_PROBLEMS_SHOWN} more")
        super().__init__("\n".join(lines))


class RuleError(DQError):
    """A rule cannot be evaluated. The message is stored, so it quotes no cell and no secret."""


class MissingColumnError(RuleError):
    """A rule names a column that its table lacks."""

    def __init__(self, column: str, known: Iterable[str]) -> None:
        self.column = column
        # Glue's wording, which serves every front end.
        message = f"Input data does not include column {column}! {did_you_mean(column, known)}"
        super().__init__(message.strip())


class RunError(DQError):
    """The run as a whole cannot go on, or its results cannot be delivered."""


class DeliveryError(RunError):
    """The checks ran, but some output could not be written. `results` holds what they found."""

    def __init__(self, message: str, results: Sequence[Any]) -> None:
        super().__init__(message)
        self.results = results


def near_miss(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name that `name` most resembles, letter case aside."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[close[0]] if close else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A suggestion for a near miss, or nothing."""
    close = near_miss(name, known)
    return f"Did you mean {close!r}?" if close else ""
