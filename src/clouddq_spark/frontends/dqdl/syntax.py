"""DQDL's syntax tree. Every node prints as DQDL, with numbers and quoting as they were written."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from clouddq_spark.errors import Location, Problem

MINUTES_IN = {"minutes": 1, "hours": 60, "days": 24 * 60}
BYTES_IN = {"B": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40}


@dataclass(frozen=True)
class Written:
    """An operand or a parameter that is a single token."""

    text: str

    def __str__(self) -> str:
        return self.text


class Number(Written):
    pass


class Word(Written):
    pass


class Keyword(Written):
    pass


NULL, EMPTY, WHITESPACES_ONLY = map(Keyword, ("NULL", "EMPTY", "WHITESPACES_ONLY"))


class Variable(Written):
    def __str__(self) -> str:
        return f"${self.text}"


class Quoted(Written):
    def __str__(self) -> str:
        return f'"{self.text}"'


class Day(Quoted):
    """`"2025-03-09"`"""


class TimeOfDay(Quoted):
    """`"18:40"` or `"7:05 AM"`"""


class Text(Quoted):
    """A string. It keeps its backslashes."""

    @property
    def value(self) -> str:
        return self.text


class ListedText(Text):
    """A string in `in [...]`, the one place where a backslash escapes the next character."""

    @classmethod
    def of(cls, value: str) -> "ListedText":
        """The item for any value, even one that would be read as a date or a time."""
        escaped = re.sub(r'["\\]|(?<=\r)\n', r"\\\g<0>", value)
        looks_like_moment = re.fullmatch(r"\d{4}-\d\d-\d\d|\d?\d:\d\d( [AP]M)?", value)
        return cls(f"\\{escaped}" if looks_like_moment else escaped)

    @property
    def value(self) -> str:
        return re.sub(r"\\(.)", r"\1", self.text, flags=re.DOTALL)


@dataclass(frozen=True)
class Quantity:
    """A duration or a size."""

    amount: str
    unit: str

    def __str__(self) -> str:
        return f"{self.amount} {self.unit}"


@dataclass(frozen=True)
class Now:
    sign: str = "+"
    offset: Quantity | None = None

    def __str__(self) -> str:
        return f"(now() {self.sign} {self.offset})" if self.offset else "now()"


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple["Operand", ...] = ()

    def __str__(self) -> str:
        return f"{self.function}({_joined(self.arguments, ',')})"


@dataclass(frozen=True)
class Parenthesized:
    inner: "Operand"

    def __str__(self) -> str:
        return f"({self.inner})"


@dataclass(frozen=True)
class Arithmetic:
    """Worked from left to right, whatever the operators."""

    first: "Operand"
    steps: tuple[tuple[str, "Operand"], ...]

    def __str__(self) -> str:
        return str(self.first) + "".join(f" {sign} {operand}" for sign, operand in self.steps)


Operand = Written | Quantity | Now | Call | Parenthesized | Arithmetic
Constant = Written | tuple[Written, ...]
Labels = tuple[tuple[str, str], ...]
Variables = tuple[tuple[str, Constant], ...]


@dataclass(frozen=True)
class Condition:
    operator: str
    """`= != < <= > >=`, or `between`, `in` or `matches` with or without `not `."""
    operands: tuple[Operand, ...]
    bracketed: bool = True
    """False for `in $list`."""

    @property
    def negated(self) -> bool:
        return self.operator.startswith(("!", "not "))

    @property
    def relation(self) -> str:
        """The operator without its negation, and with `=` as the `in` that it amounts to."""
        return "in" if self.operator in ("=", "!=") else self.operator.removeprefix("not ")

    def __str__(self) -> str:
        if self.operator.endswith("in") and self.bracketed:
            return f"{self.operator} [{_joined(self.operands, ',')}]"
        return f"{self.operator} {_joined(self.operands, ' and ')}"


@dataclass(frozen=True)
class Parameter:
    value: Written
    filler: str = ""

    def __str__(self) -> str:
        return f"{self.filler} {self.value}".lstrip()


@dataclass(frozen=True, kw_only=True)
class Annotated:
    labels: Labels = ()
    comments: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Printed on the lines above the rule."""
    at: Location | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Rule(Annotated):
    """A rule that is not a composite, or an analyzer."""

    type: str
    parameters: tuple[Parameter, ...] = ()
    condition: Condition | None = None
    where: str | None = None
    threshold: Condition | None = None
    tags: tuple[tuple[str, Constant], ...] = ()

    def __str__(self) -> str:
        """Glue's reprint, which leaves out the labels."""
        return _joined([self.type, *self.parameters, *self._clauses()], " ")

    def source(self) -> str:
        return f"{self} labels={_labels(self.labels)}" if self.labels else str(self)

    def _clauses(self) -> list[str]:
        tags = [f"{name} = {_constant(value, ',')}" for name, value in self.tags]
        if tags and self.type == "Distribution":
            tags = [", ".join(tags)]
        return [
            *([str(self.condition)] if self.condition else []),
            *([f'where "{self.where}"'] if self.where is not None else []),
            *([f"with threshold {self.threshold}"] if self.threshold else []),
            *(f"with {tag}" for tag in tags),
        ]

    def walk(self) -> Iterator["AnyRule"]:
        yield self


@dataclass(frozen=True)
class Composite(Annotated):
    operator: Literal["AND", "OR"]
    operands: tuple["AnyRule", ...]

    def __str__(self) -> str:
        """Glue's reprint: flat while only one operator occurs, and then grouped in pairs."""
        glue = f" {self.operator} "
        uniform = list(takewhile(self._shares_operator, self.operands))
        mixed = self.operands[len(uniform) :]
        flat = glue.join(f"({leaf})" for operand in uniform for leaf in leaves(operand))
        if not mixed:
            return flat
        first, *others = (flat, *mixed) if len(uniform) > 1 else self.operands
        return "(" * len(others) + str(first) + "".join(f"){glue}({other})" for other in others)

    def source(self) -> str:
        text = f" {self.operator} ".join(_grouped(operand) for operand in self.operands)
        return f"({text}) labels={_labels(self.labels)}" if self.labels else text

    def walk(self) -> Iterator["AnyRule"]:
        """Every rule within this one, and then itself."""
        for operand in self.operands:
            yield from operand.walk()
        yield self

    def _shares_operator(self, operand: "AnyRule") -> bool:
        return all(isinstance(r, Rule) or r.operator == self.operator for r in operand.walk())


AnyRule = Rule | Composite


def leaves(rule: AnyRule) -> list[Rule]:
    return [part for part in rule.walk() if isinstance(part, Rule)]


@dataclass(frozen=True)
class Ruleset:
    rules: tuple[AnyRule, ...] = ()
    analyzers: tuple[Rule, ...] = ()
    variables: Variables = ()
    default_labels: Labels = ()
    metadata: tuple[tuple[str, Constant], ...] = ()
    data_sources: tuple[tuple[str, Constant], ...] = ()
    comments: tuple[str, ...] = field(default=(), compare=False)
    closing_comments: tuple[str, ...] = field(default=(), compare=False)
    warnings: tuple[Problem, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        lines = _comments(self.comments)
        for section, entries in (("Metadata", self.metadata), ("DataSources", self.data_sources)):
            if entries:
                pairs = ", ".join(f'"{key}": {_constant(value)}' for key, value in entries)
                lines.append(f"{section} = {{ {pairs} }}")
        lines += [f"{name} = {_constant(value)}" for name, value in self.variables]
        if self.default_labels:
            lines.append(f"DefaultLabels = {_labels(self.default_labels)}")
        for section, rules in (("Rules", self.rules), ("Analyzers", self.analyzers)):
            if rules:
                lines += [f"{section} = [", ",\n".join(map(_indented, rules)), "]"]
        return "\n".join([*lines, *_comments(self.closing_comments), ""])


def _joined(parts: Iterable[object], separator: str) -> str:
    return separator.join(map(str, parts))


def _constant(value: Constant, separator: str = ", ") -> str:
    return f"[{_joined(value, separator)}]" if isinstance(value, tuple) else str(value)


def _labels(labels: Labels) -> str:
    return "[" + ", ".join(f'"{key}"="{value}"' for key, value in labels) + "]"


def _grouped(rule: AnyRule) -> str:
    return rule.source() if isinstance(rule, Composite) and rule.labels else f"({rule.source()})"


def _comments(comments: Iterable[str]) -> list[str]:
    return [f"# {line}".rstrip() for comment in comments for line in comment.splitlines() or [""]]


def _indented(rule: AnyRule) -> str:
    return "\n".join(f"    {line}" for line in (*_comments(rule.comments), rule.source()))
