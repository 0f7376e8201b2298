"""What names mean at one place in a query."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from sqlglot import exp

from clouddq_spark.errors import MissingColumnError, RuleError
from clouddq_spark.sql.googlesql.aggregation import Group, Rows
from clouddq_spark.sql.googlesql.call_nodes import as_call
from clouddq_spark.sql.googlesql.coercion import coerce
from clouddq_spark.sql.googlesql.registry import FORMS
from clouddq_spark.sql.googlesql.types import FLOAT32, FLOAT64, Type, distinct_names, from_spark
from clouddq_spark.sql.googlesql.values import Value, invalid, struct, unsupported
from clouddq_spark.sql.quoting import ident

Schema = dict[str, dict[str, exp.DataType]]
Columns = list[tuple[str, Value]]

MOST_CHARACTERS = 5_000_000
ROW = "data"


@dataclass(frozen=True)
class Source:
    """One item of a FROM clause."""

    name: str
    columns: Columns
    # What the bare name stands for, where that is not the struct of the columns.
    element: Value | None = None

    @classmethod
    def of_element(cls, name: str, element: Value) -> "Source":
        return cls(name, element.fields() if element.kind == "STRUCT" else [], element)

    @property
    def star(self) -> Columns:
        return self.columns or ([(self.name, self.element)] if self.element else [])


@dataclass(frozen=True)
class Relation:
    """A translated query."""

    sql: str
    columns: list[tuple[str, Type]]
    # As after SELECT AS STRUCT: each row is one value, in the only column.
    of_values: bool = False

    @cached_property
    def spark_names(self) -> list[str]:
        # Spark would take `data.x` for a field of such a column, and not look for the outer row.
        return distinct_names([name for name, _ in self.columns], reserved=(ROW,))

    def source(self, name: str, alias: str) -> Source:
        pairs = zip(self.columns, self.spark_names, strict=True)
        columns = [(own, Value(ident(alias, stored), type)) for (own, type), stored in pairs]
        return Source.of_element(name, columns[0][1]) if self.of_values else Source(name, columns)


@dataclass
class Uses:
    """What the expressions of one SELECT turned out to use."""

    outer_columns: int = 0
    aggregates: bool = False


@dataclass(frozen=True)
class Scope:
    schema: Schema
    numbers: Iterator[int]
    parent: "Scope | None" = None
    sources: tuple[Source, ...] = ()
    # What `*` lists, and so what a bare name can mean.
    columns: Columns = field(default_factory=list)
    aliases: Columns = field(default_factory=list)
    aliases_first: bool = True
    queries: dict[str, Relation] = field(default_factory=dict)
    windows: dict[str, exp.Window] = field(default_factory=dict)
    rows: Rows = field(default_factory=Group)
    uses: Uses = field(default_factory=Uses)
    in_lambda: bool = False

    @classmethod
    def empty(cls, schema: Schema) -> "Scope":
        return cls(schema, count(1))

    @classmethod
    def of_row(cls, schema: Schema, table: str | None) -> "Scope":
        scope = cls.empty(schema)
        if table is None:
            return scope
        columns = [(name, Value(ident(ROW, name), type)) for name, type in scope.columns_of(table)]
        return scope.adding(Source(ROW, columns))

    def columns_of(self, table: str) -> list[tuple[str, Type]]:
        if table not in self.schema:
            raise RuleError(f"There is no table called {table}.")
        return [(name, from_spark(type)) for name, type in self.schema[table].items()]

    def inner(self) -> "Scope":
        return Scope(
            self.schema, self.numbers, self, queries=self.queries, in_lambda=self.in_lambda
        )

    def adding(self, *sources: Source) -> "Scope":
        columns = [column for source in sources for column in source.star]
        return replace(self, sources=(*self.sources, *sources), columns=self.columns + columns)

    def new_name(self, name: str) -> str:
        """A name that no other table, column or variable has."""
        return f"_{name if name.isascii() and name.isalnum() else 't'}_{next(self.numbers)}".lower()

    def value(self, node: exp.Expr) -> Value:
        form = FORMS.get(exp.Anonymous if as_call(node) else type(node))
        if form is None or form.build is None:
            raise invalid(f"{node.sql('bigquery')} is out of place")
        value = form.build(node, self)
        if len(value.sql) > MOST_CHARACTERS:
            raise unsupported("An expression as large as this")
        return coerce(value, FLOAT64) if value.type == FLOAT32 else value

    def source(self, name: str) -> Source | None:
        return next((s for s in self.sources if s.name.lower() == name.lower()), None)

    def resolve(self, path: list[str]) -> tuple[Value, list[str]]:
        """The value that a dotted name starts with, and the fields that are left of the name."""
        scope: Scope | None = self
        known: list[str] = []
        while scope:
            if found := scope._own(path):
                return found
            known += [name for name, _ in scope.columns]
            scope.uses.outer_columns += 1
            scope = scope.parent
        raise MissingColumnError(".".join(path), known)

    def _own(self, path: list[str]) -> tuple[Value, list[str]] | None:
        name, *rest = path
        source = self.source(name)
        if source and rest:
            if column := named(source.columns, rest[0]):
                return column, rest[1:]
            if not source.element and not named(self.columns, name):
                raise MissingColumnError(rest[0], [own for own, _ in source.columns])
        if self.aliases_first and (value := named(self.aliases, name)):
            return value, rest
        if source and source.element:
            return source.element, rest
        value = named(self.columns, name) or named(self.aliases, name)
        if not value and source:
            value = struct(source.columns)
        if value and rest and self.parent and value.kind not in ("STRUCT", "JSON"):
            return None  # As in `data.id`, beside a column called `data`.
        return (value, rest) if value else None


def named(columns: Columns, name: str) -> Value | None:
    found = {value.sql: value for own, value in columns if own.lower() == name.lower()}
    if len(found) > 1:
        raise invalid(f"the name {name} is ambiguous")
    return next(iter(found.values()), None)
