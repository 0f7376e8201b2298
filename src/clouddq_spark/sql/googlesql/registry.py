"""The list of what is translated. Whatever is not registered here is refused."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from sqlglot import exp

from clouddq_spark.sql.googlesql.types import Type
from clouddq_spark.sql.googlesql.values import Call, Value, invalid

Build = TypeVar("Build", bound=Callable[..., Any])
Role = Literal["scalar", "aggregate", "window"]

_KIND_GROUPS = {"NUMBER": "FLOAT64|INT64|NUMERIC", "TEXT": "STRING|BYTES"}


@dataclass(frozen=True)
class Function:
    """`signature` lists each parameter's kinds, the preferred first. `?` marks one as optional
    and `*` as optional and repeatable. A kind in lower case is a key of `READERS`."""

    name: str
    signature: str
    build: Callable[..., Value]
    role: Role

    @property
    def family(self) -> str:
        return self.build.__module__.rpartition(".")[2]

    def parameters(self, count: int) -> list[list[str]]:
        """The kinds that each of `count` arguments may have."""
        written = self.signature.split()
        least = sum(parameter[-1] not in "?*" for parameter in written)
        if self.signature.endswith("*"):
            written += written[-1:] * count
        if not least <= count <= len(written):
            raise invalid(f"{self.name} does not take {count} argument{'s' * (count != 1)}")
        bare = [parameter.rstrip("?*") for parameter in written[:count]]
        return [_KIND_GROUPS.get(parameter, parameter).split("|") for parameter in bare]


@dataclass(frozen=True)
class Form:
    """A kind of node. `build` is None for a clause, which the node above it translates."""

    title: str
    parts: frozenset[str]
    build: Callable[..., Value] | None


FUNCTIONS: dict[str, Function] = {}
FORMS: dict[type[exp.Expr], Form] = {}
# Arguments that are read during translation, such as patterns, and so must be constants.
READERS: dict[str, Callable[[str], Any]] = {}


def function(names: str, signature: str, role: Role = "scalar") -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        FUNCTIONS.update({name: Function(name, signature, build, role) for name in names.split()})
        return build

    return register


def templates(module: str, *rows: tuple[str, str, Type | None, str]) -> None:
    """Functions that are one piece of text: names, signature, result (None: as given), text."""

    def register(names: str, signature: str, result: Type | None, text: str) -> None:
        def build(call: Call, *arguments: Value) -> Value:
            return Value(text.format(*arguments), result or arguments[0].type)

        build.__module__ = module
        function(names, signature)(build)

    for row in rows:
        register(*row)


def reader(kind: str) -> Callable[[Build], Build]:
    def register(read: Build) -> Build:
        READERS[kind] = read
        return read

    return register


def form(node: type[exp.Expr], title: str = "", parts: str = "") -> Callable[[Build], Build]:
    """Register `build(node, scope)`. The node may have `parts` besides its operands."""

    def register(build: Build) -> Build:
        FORMS[node] = Form(title, _with_operands(parts), build)
        return build

    return register


def clause(node: type[exp.Expr], title: str = "", parts: str = "") -> None:
    FORMS[node] = Form(title, _with_operands(parts), None)


def _with_operands(parts: str) -> frozenset[str]:
    return frozenset(["this", "expression", "expressions", *parts.split()])


def find_function(written: str) -> tuple[Function | None, Call]:
    name = written.upper().removeprefix("SAFE.")
    return FUNCTIONS.get(name), Call(name, safe=name != written.upper())
