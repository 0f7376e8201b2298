"""How a rule type, its parameters and a column become a check."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

from clouddq_spark.checks.check import Check, Criterion, Incremental
from clouddq_spark.checks.criteria import EnoughRowsPass
from clouddq_spark.checks.row_tests import Nulls, RowRule, RowTest
from clouddq_spark.checks.tables import Dialect, Entity, Rows, Sql
from clouddq_spark.errors import Location, RuleError, SpecError
from clouddq_spark.frontends.builtins import placeholders
from clouddq_spark.frontends.reading.nodes import Node, canonical, digest, mistake
from clouddq_spark.frontends.reading.problems import Problems, shortened
from clouddq_spark.frontends.reading.scalars import FRACTION, TEXT, choice
from clouddq_spark.frontends.reading.shapes import Field, Fields, Free, Raw, Record, entries
from clouddq_spark.frontends.spec import read_only

T = TypeVar("T")
LONGEST_DESCRIPTION = 200
BYTES_PER_FIELD = 100
SETTINGS = {
    "severity": Field(choice("warn", "error"), "Whether a failure makes the run exit 3."),
    "threshold": Field(FRACTION, "The least share of tested rows that must pass. Default 1."),
    "dimension": Field(TEXT, "A name from rule_dimensions."),
    "description": Field(Free(), "The rule in words, for the summary."),
}


def description(note: object, words: str) -> str:
    """The user's note if there is one, else our words, on one short line."""
    text = note if isinstance(note, str) and note.strip() else words
    return shortened(" ".join(text[: 10 * LONGEST_DESCRIPTION].split()), LONGEST_DESCRIPTION)


@dataclass(frozen=True)
class Table:
    """An entity, and how rules on it are read."""

    entity: Entity
    dialect: Dialect = "spark"
    columns: Mapping[str, str] = field(default_factory=dict)
    """Names under upper-case ids. Empty if the spec does not list them."""
    types: Mapping[str, str] = field(default_factory=dict)
    """Upper-case types under names, where the spec gives them."""
    digest: str = ""

    def column(self, column_id: str) -> str:
        return self.columns.get(column_id.upper(), column_id)

    def may_have(self, column_id: str) -> bool:
        """Where the spec lists columns, it must be one of them or a field of one."""
        spellings = {column_id.upper(), column_id.upper().partition(".")[0]}
        return (
            not self.columns or column_id.upper() in self.columns or bool(spellings & self._names)
        )

    @cached_property
    def _names(self) -> set[str]:
        return {name.upper() for name in self.columns.values()}


class Tables(Protocol):
    """The other tables that a rule may read."""

    @property
    def entities(self) -> Mapping[str, Entity]: ...

    def find(self, entity_id: str, at: Location | None) -> Table: ...


@dataclass(frozen=True, kw_only=True)
class Target:
    """What a binding applies its rules to."""

    binding_id: str
    table: Table
    tables: Tables
    column: str | None = None
    filters: tuple[Sql, ...] = ()
    incremental: Incremental | None = None


@dataclass(frozen=True)
class RuleType:
    name: str
    doc: str
    params: Mapping[str, Field]
    build: Callable[["Use"], Check]
    template: str | None = None
    """The parameter in which a binding's arguments fill placeholders."""

    def record(self, *, strict: bool = True) -> Record:
        return Record({**self.params, **SETTINGS}, strict=strict and not self.template)


@dataclass(frozen=True)
class Rule:
    """A rule type with its parameters read, ready for any column."""

    id: str
    type: RuleType
    params: Fields
    arguments: Mapping[str, str]

    @classmethod
    def read(cls, type: RuleType, node: Node, problems: Problems, *, strict: bool = True) -> "Rule":
        """`node` holds the parameters and arguments, and its name is the rule's id."""
        given = entries(node)
        template = given.get(type.template or "", Node("")).value
        names = placeholders.names_in(template) if isinstance(template, str) else set()
        names -= type.params.keys()
        arguments = {
            name: placeholders.argument_text(item, problems)
            for name, item in given.items()
            if name in names
        }
        record = type.record(strict=strict)
        if unfilled := sorted(names - {"column", *given, *SETTINGS})[:100]:
            # Listed as fields, so that a misspelt argument is caught as one.
            more = dict.fromkeys(unfilled, Field(Raw(), "An argument."))
            record = replace(record, fields={**record.fields, **more})
        rest = {name: item for name, item in given.items() if name not in names}
        params = record.read(Node(rest, node.at, node.name), problems)
        if not params.is_whole:
            raise SpecError
        return cls(node.name, type, params, arguments)

    @property
    def settings(self) -> dict[str, Any]:
        return {name: self.params[name] for name in SETTINGS if name in self.params}

    @cached_property
    def definition(self) -> bytes:
        """What it tests, and nothing about how a failure is judged or described."""
        params = {name: self.params[name] for name in self.type.params if name in self.params}
        return canonical([self.type.name, params, self.arguments])

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.definition).hexdigest()

    @property
    def size(self) -> int:
        """Roughly the bytes that one use of it takes to read and to fill in."""
        longest = max(map(len, self.arguments.values()), default=0)
        fields = len(self.params.nodes) * BYTES_PER_FIELD
        return len(self.definition) + self.definition.count(b"$") * longest + fields

    def check(self, target: Target, settings: Mapping[str, Any], **fields: Any) -> Check:
        """`fields` are further fields of the check."""
        use = Use(self, target, settings.get("threshold", 1.0))
        check = self.type.build(use)
        filters = [condition.text for condition in target.filters]
        window = target.incremental and target.incremental.time_column
        tested = [self.digest, target.column, use.names, target.table.dialect, filters, window]
        fields = {"rule_id": self.id, **fields}
        fields["metadata"] = {**check.metadata, **fields.get("metadata", {})}
        dimension = settings.get("dimension", check.dimension)
        return replace(
            check,
            binding_id=target.binding_id,
            description=description(settings.get("description"), check.description),
            dimension=dimension and dimension.upper(),
            severity=settings.get("severity"),
            fingerprint=digest(tested),
            incremental=target.incremental,
            at=self.params.node.at,
            **fields,
        )

    def warn_if_no_threshold(self, check: Check, problems: Problems) -> None:
        """For a rule that was given one."""
        if not isinstance(check.criterion, EnoughRowsPass):
            text = f"threshold has no effect on {self.type.name}"
            problems.warn(self.params.at("threshold"), text)


@dataclass
class Use:
    """One rule on one column: all that a rule type's definition works with."""

    rule: Rule
    target: Target
    threshold: float
    names: list[str] = field(default_factory=list)
    """What the column ids among the parameters turned out to stand for."""

    @property
    def params(self) -> Fields:
        return self.rule.params

    @property
    def rows(self) -> Rows:
        return Rows(self.target.table.entity, self.target.filters)

    @property
    def column(self) -> str:
        if self.target.column is None:
            raise self.mistake("needs a column", f"Give {self.target.binding_id} a column_id.")
        return self.target.column

    @property
    def key(self) -> tuple[str, ...]:
        return self.columns(self.params.get("columns", ())) or (self.column,)

    def columns(self, ids: tuple[str, ...], table: Table | None = None) -> tuple[str, ...]:
        names = tuple(map((table or self.target.table).column, ids))
        self.names += names
        return names

    def mistake(self, text: str, hint: str = "", param: str = "") -> SpecError:
        return mistake(self.params.at(param), f"{self.rule.id} {text}", hint)

    def converted(self, param: str, convert: Callable[[str], T]) -> T:
        try:
            return convert(self.params[param])
        except (RuleError, ValueError) as error:
            raise self.mistake(f"has a bad {param}: {error}", param=param) from None

    def filled(self, text: str) -> str:
        """The text with the rule's arguments and the column's name in it."""
        text = placeholders.with_arguments(text, self.rule.arguments)
        # CloudDQ's types read `$$` as `$`. A name's own `$$` must come through that.
        escapes = bool(self.rule.type.template)
        if "column" in placeholders.names_in(text):
            column = self.column.replace("$", "$$") if escapes else self.column
            text = placeholders.with_column(text, column, self.target.table.dialect)
        return text.replace("$$", "$") if escapes else text

    def sql(self, param: str, *, query: bool = False) -> Sql:
        text = self.converted(param, self.filled)
        sql = Sql(text, self.target.table.dialect, at=self.params.at(param))
        return read_only(sql, query=query)

    def row_check(
        self, test: RowTest, words: str, nulls: Nulls = "apart", key: tuple[str, ...] = ()
    ) -> Check:
        column = self.target.column or (key[0] if len(key) == 1 else None)
        columns = key or ((column,) if column else ())
        rule = RowRule(self.rows, test, columns, nulls if columns else "test")
        criterion = EnoughRowsPass(rule, self.threshold)
        return self.table_check(
            criterion, words, row_rule=rule, column=column, threshold=self.threshold
        )

    def table_check(self, criterion: Criterion, words: str, **fields: Any) -> Check:
        return Check(
            binding_id=self.target.binding_id,
            rule_id=self.rule.id,
            description=words,
            rows=self.rows,
            criterion=criterion,
            **fields,
        )
