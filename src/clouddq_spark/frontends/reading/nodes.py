"""A spec as a tree of text. No scalar is interpreted here, so `NO` and `010` stay as typed."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from numbers import Number
from typing import Any, Literal, TypeGuard

from clouddq_spark.errors import Location, Problem, SpecError

MOST_VALUES = 1_000_000
MOST_DEPTH = 64
MOST_BYTES = 16 << 20

SAME_BOOLEANS = (("true", "True", "TRUE"), ("false", "False", "FALSE"))

Style = Literal["plain", "quoted", "block"]


@dataclass(slots=True, eq=False)
class Node:
    value: "str | list[Node] | dict[str, Node]"
    at: Location | None = None
    name: str = "the spec"
    """The key that it stands under, for messages."""
    style: Style = "plain"

    @property
    def is_null(self) -> bool:
        return self.style == "plain" and self.value in ("", "~", "null")

    def mistake(self, text: str, hint: str = "") -> SpecError:
        return mistake(self.at, text, hint)

    def says_same(self, other: "Node") -> bool:
        """Whatever the order of keys. Takes no longer than the smaller of the two does to read."""
        ours, theirs = self.value, other.value
        if isinstance(ours, dict) and isinstance(theirs, dict):
            return ours.keys() == theirs.keys() and all(
                node.says_same(theirs[key]) for key, node in ours.items()
            )
        if isinstance(ours, list) and isinstance(theirs, list):
            return len(ours) == len(theirs) and all(map(Node.says_same, ours, theirs))
        return ours == theirs or any(ours in both and theirs in both for both in SAME_BOOLEANS)

    def as_text(self) -> Any:
        """Plain lists, dicts and strings."""
        if isinstance(self.value, dict):
            return {key: node.as_text() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.as_text() for node in self.value]
        return self.value

    def as_json(self) -> Any:
        """Like `as_text`, with numbers and Booleans wherever that loses nothing that was typed."""
        if isinstance(self.value, dict):
            return {key: node.as_json() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.as_json() for node in self.value]
        if self.is_null:
            return None
        if self.style == "plain" and re.fullmatch(r"(?i:true|false)|-?[0-9.]{1,40}", self.value):
            with suppress(ValueError):
                parsed = json.loads(self.value.lower())
                if json.dumps(parsed) == self.value.lower():
                    return parsed
        return self.value


class Allowance:
    """What one spec may still take. An alias costs as much as what it stands for."""

    def __init__(self) -> None:
        self.values = 0
        self.characters = 0

    @property
    def is_spent(self) -> bool:
        return self.values > MOST_VALUES or self.characters > 4 * MOST_BYTES

    def spend(self, at: Location | None, depth: int, values: int, characters: int) -> None:
        self.values += values
        self.characters += characters
        if depth > MOST_DEPTH:
            raise mistake(at, f"the spec is nested deeper than the limit of {MOST_DEPTH} levels")
        if self.is_spent:
            limit = f"{MOST_VALUES:,} values or {4 * MOST_BYTES >> 20} MB"
            raise mistake(at, f"the spec, with its aliases expanded, is over the limit of {limit}")


def mistake(at: Location | None, text: str, hint: str = "") -> SpecError:
    return SpecError(Problem(at, text, hint))


def from_python(value: object, name: str) -> Node:
    """Values have no lines, so a node's place is its path, such as `spec.rules.WAGE`."""
    allowance = Allowance()

    def convert(value: object, name: str, at: Location, depth: int) -> Node:
        allowance.spend(at, depth, 1, len(value) if isinstance(value, str) else 0)
        if isinstance(value, Mapping):
            entries = {
                str(key): convert(item, str(key), Location(f"{at}.{key}"), depth + 1)
                for key, item in value.items()
            }
            return Node(entries, at, name)
        if is_list(value):
            items = sorted(value, key=str) if isinstance(value, Set) else value
            return Node([convert(item, name, at, depth + 1) for item in items], at, name)
        is_plain = value is None or isinstance(value, Number)
        return Node(_as_typed(value, at), at, name, "plain" if is_plain else "quoted")

    return convert(value, name, Location(name), 0)


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    """A Spark Column only claims to be iterable."""
    return isinstance(value, Collection | Iterator) and not isinstance(value, str | bytes)


def _as_typed(value: object, at: Location) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case str():
            return str.__str__(value)
        case Number() | date():
            return str(value)
        case timedelta():
            return f"{value.total_seconds():f} seconds"
        case os.PathLike():
            return os.fsdecode(value)
    raise mistake(at, f"a spec cannot hold a value of type {type(value).__name__}")


def canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True, default=str).encode()


def digest(value: object) -> str:
    """A hash that is the same in every process, whatever the order of keys."""
    return hashlib.sha256(canonical(value)).hexdigest()
