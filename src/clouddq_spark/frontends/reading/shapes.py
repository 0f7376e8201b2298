"""What a spec may hold. A shape both reads a node and describes itself as JSON Schema."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from clouddq_spark.errors import Location, SpecError, did_you_mean
from clouddq_spark.frontends.reading.nodes import Node
from clouddq_spark.frontends.reading.problems import Problems, misspelling_of, shortened, shown

Schema = dict[str, Any]
A_MAP = "a map of names to values"
CURLY_QUOTES = tuple("\u2018\u2019\u201c\u201d\u201e")


class Shape(ABC):
    @abstractmethod
    def read(self, node: Node, problems: Problems) -> Any:
        """The node's value. Raises SpecError if it has none of this shape."""

    @abstractmethod
    def schema(self) -> Schema: ...


@dataclass(frozen=True)
class Scalar(Shape):
    expected: str
    parse: Callable[[str], Any]
    """Raises ValueError for text that is not what is expected."""
    json: Schema
    choices: tuple[str, ...] = ()

    def read(self, node: Node, problems: Problems) -> Any:
        text = node.value
        if not isinstance(text, str) or (not text and node.style == "plain"):
            raise wrong_kind(node, self.expected)
        if node.style == "block":
            text = text.rstrip("\n")
        elif node.style == "plain" and text.startswith(CURLY_QUOTES):
            raise node.mistake(
                f"{node.name} starts with a curly quote, which quotes nothing in YAML",
                "Type straight quotes in its place, or around the value if it belongs there.",
            )
        try:
            return self.parse(text)
        except (ValueError, ArithmeticError):
            hint = did_you_mean(shortened(text), self.choices)
            message = f"{node.name} must be {self.expected}, not {shown(text)}"
            raise node.mistake(message, hint) from None

    def schema(self) -> Schema:
        return self.json


@dataclass(frozen=True)
class Raw(Shape):
    """Gives the node itself, for a caller that needs its line or reads it later."""

    json: Schema = field(default_factory=dict)

    def read(self, node: Node, problems: Problems) -> Node:
        return node

    def schema(self) -> Schema:
        return self.json


class Free(Shape):
    """Anything at all, as plain lists, dicts and text."""

    def read(self, node: Node, problems: Problems) -> Any:
        return node.as_text()

    def schema(self) -> Schema:
        return {}


@dataclass(frozen=True)
class ListOf(Shape):
    """One or more items, as a tuple."""

    item: Shape
    or_single: bool = False
    or_empty: bool = False

    def read(self, node: Node, problems: Problems) -> tuple[Any, ...]:
        if isinstance(node.value, str) and self.or_single:
            return (self.item.read(node, problems),)
        if not isinstance(node.value, list):
            raise wrong_kind(node, "a list, such as [a, b]")
        if not node.value and not self.or_empty:
            raise node.mistake(f"{node.name} is an empty list")
        shape, known = problems.lists.get(node, (None, ()))
        if shape is self:
            return known
        values = []
        name = f"an item of {node.name}"
        for item in node.value:
            try:
                values.append(self.item.read(Node(item.value, item.at, name, item.style), problems))
            except SpecError as error:
                problems.note(error)
        if len(values) == len(node.value):
            problems.lists[node] = (self, tuple(values))
        return tuple(values)

    def schema(self) -> Schema:
        array = {"type": "array", "items": self.item.schema(), "minItems": int(not self.or_empty)}
        return {"anyOf": [array, self.item.schema()]} if self.or_single else array


@dataclass(frozen=True)
class MapOf(Shape):
    """Values under keys of the user's choosing."""

    item: Shape

    def read(self, node: Node, problems: Problems) -> dict[str, Any]:
        values = {}
        for key, item in entries(node).items():
            with problems.collecting():
                values[key] = self.item.read(item, problems)
        return values

    def schema(self) -> Schema:
        return {"type": "object", "additionalProperties": self.item.schema()}


@dataclass(frozen=True)
class Field:
    shape: Shape
    doc: str
    required: bool = False


class Fields(dict[str, Any]):
    """A record's values. Those that are absent, null or mistaken are left out."""

    def __init__(self, node: Node, *, is_whole: bool = True) -> None:
        self.node = node
        self.nodes = entries(node)
        self.is_whole = is_whole

    def at(self, name: str) -> Location | None:
        return self.nodes.get(name, self.node).at


@dataclass(frozen=True)
class Record(Shape):
    """Named fields. A misspelt one is an error; any other unknown one, a warning."""

    fields: Mapping[str, Field]
    strict: bool = False
    """Every unknown field is an error."""
    mistaken: Mapping[str, str] = field(default_factory=dict)
    """Names that look like no field, yet must not be passed over, each with its advice."""

    def read(self, node: Node, problems: Problems) -> Fields:
        if not isinstance(node.value, dict) and not node.is_null:
            problems.note(wrong_kind(node, A_MAP))
            return Fields(Node({}, node.at, node.name), is_whole=False)
        found = Fields(node)
        errors_before = len(problems.errors)
        meant = set()
        for name, item in found.nodes.items():
            if name not in self.fields:
                meant.add(self._note_unknown(name, item, node.name, problems))
            elif not item.is_null:
                meant.add(name)
                try:
                    found[name] = self.fields[name].shape.read(item, problems)
                except SpecError as error:
                    problems.note(error)
        for name, declared in self.fields.items():
            if declared.required and name not in meant:
                problems.error(node.at, f"{node.name} needs {name}", declared.doc)
        found.is_whole = len(problems.errors) == errors_before
        return found

    def _note_unknown(self, name: str, item: Node, owner: str, problems: Problems) -> str | None:
        text = f"unknown field {shown(name)} in {owner}"
        close = misspelling_of(name, tuple(self.fields))
        if close or name in self.mistaken:
            problems.error(item.at, text, self.mistaken.get(name, f"Did you mean {close!r}?"))
        elif self.strict:
            listing = f"It takes {', '.join(self.fields)}."
            problems.error(item.at, text, did_you_mean(shortened(name), self.fields) or listing)
        elif not name.startswith("x-"):
            problems.warn(item.at, f"{text} is ignored")
        return close

    def schema(self) -> Schema:
        required = [name for name, declared in self.fields.items() if declared.required]
        return {
            "type": "object" if required else ["object", "null"],
            "properties": {
                name: {"description": declared.doc, **declared.shape.schema()}
                for name, declared in self.fields.items()
            },
            **({"required": required} if required else {}),
            **({} if self.strict else {"patternProperties": {"^x-": {}}}),
            "additionalProperties": False,
        }


def entries(node: Node) -> dict[str, Node]:
    if isinstance(node.value, dict):
        return node.value
    if node.is_null:
        return {}
    raise wrong_kind(node, A_MAP)


def wrong_kind(node: Node, expected: str) -> SpecError:
    if node.value == "":
        return node.mistake(f"{node.name} has no value; it must be {expected}")
    found = {dict: "a map", list: "a list", str: "a single value"}[type(node.value)]
    hint = "Put text in quotes if it has a colon or starts with a bracket."
    return node.mistake(f"{node.name} must be {expected}, not {found}", hint * (expected == "text"))
