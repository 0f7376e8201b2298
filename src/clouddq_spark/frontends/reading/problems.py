"""Gathers a spec's mistakes, so that they are all reported together."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from clouddq_spark.errors import (
    MOST_PROBLEMS_SHOWN,
    Location,
    Problem,
    SpecError,
    did_you_mean,
    near_miss,
)
from clouddq_spark.frontends.reading.nodes import Node

LIKENESS_OF_A_MISSPELLING = 0.75
LONGEST_QUOTE = 80


class Problems:
    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.warnings: set[Problem] = set()
        self.lists: dict[Node, tuple[object, tuple[Any, ...]]] = {}
        """Sound lists with the shape that read them, as many bindings may share a long one."""

    def error(self, at: Location | None, text: str, hint: str = "") -> None:
        self.errors.append(Problem(at, text, hint))

    def warn(self, at: Location | None, text: str, hint: str = "") -> None:
        self.warnings.add(Problem(at, text, hint))

    def note(self, error: SpecError) -> None:
        """An error with no problems stands for one that has been noted already."""
        self.errors += error.problems

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Leaves the block at a SpecError, and notes it."""
        try:
            yield
        except SpecError as error:
            self.note(error)

    def unknown(
        self, at: Location | None, kind: str, name: str, known: Iterable[str], hint: str = ""
    ) -> SpecError:
        # Suggestions search every id, so only those that will be shown are worked out.
        is_shown = len(self.errors) < MOST_PROBLEMS_SHOWN and len(name) < 1000
        suggestion = did_you_mean(name, known) if is_shown else ""
        return SpecError(Problem(at, f"unknown {kind} {shown(name)}", suggestion or hint))

    def given_twice(self, what: str, first: Node, second: Node) -> None:
        self.error(
            second.at, f"{what} is defined twice, differently", f"The other is at {first.at}."
        )

    def finish(self) -> tuple[Problem, ...]:
        """Raises the errors, in the order of their lines. Returns the warnings."""
        if self.errors:
            raise SpecError(*sorted(self.errors, key=_place))
        return tuple(sorted(self.warnings, key=lambda problem: (_place(problem), problem.text)))


def _place(problem: Problem) -> tuple[str, int]:
    return (problem.at.file, problem.at.line or 0) if problem.at else ("", 0)


def shortened(text: str, length: int = LONGEST_QUOTE) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def shown(text: str) -> str:
    return repr(shortened(text))


@lru_cache(maxsize=1024)
def misspelling_of(name: str, known: tuple[str, ...]) -> str | None:
    return near_miss(shortened(name), known, LIKENESS_OF_A_MISSPELLING)
