"""Every rule type: its name, its parameters, and the check that it makes."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from clouddq_spark.checks import row_tests
from clouddq_spark.checks.check import Check
from clouddq_spark.checks.criteria import IsFresh, ReturnsNothing
from clouddq_spark.frontends.builtins.placeholders import names_in
from clouddq_spark.frontends.builtins.ranges import in_range, range_in_words
from clouddq_spark.frontends.builtins.rules import RuleType, Use
from clouddq_spark.frontends.reading.scalars import (
    BOUND,
    COUNT,
    DURATION,
    FLAG,
    NAMES,
    TEXT,
    VALUE,
    choice,
)
from clouddq_spark.frontends.reading.shapes import Field, ListOf, Shape

Definition = Callable[[Use], Check]
BUILTINS: dict[str, RuleType] = {}
MOST_VALUES_DESCRIBED = 5

KEY = Field(NAMES, "The columns of the key. Default: the binding's column.")
DECLARED = Field(ListOf(TEXT, or_single=True, or_empty=True), "Arguments that a binding must give.")
TYPES = choice("INTEGER", "NUMERIC", "BOOLEAN", "ALPHA", "DATE", "TIMESTAMP")


def builtin(
    name: str, doc: str, template: str | None = None, /, **params: Field
) -> Callable[[Definition], Definition]:
    def register(build: Definition) -> Definition:
        BUILTINS[name] = RuleType(name, doc, params, build, template)
        return build

    return register


def needed(shape: Shape, doc: str) -> Field:
    return Field(shape, doc, required=True)


@builtin("NOT_NULL", "The value is not NULL.")
def _not_null(use: Use) -> Check:
    return use.row_check(row_tests.NotNull(use.column), f"{use.column} is not NULL", "test")


@builtin("NOT_BLANK", "The text holds something other than white space.")
def _not_blank(use: Use) -> Check:
    return use.row_check(row_tests.NotBlank(use.column), f"{use.column} is not blank")


@builtin("REGEX", "The pattern is found in the text.", pattern=needed(VALUE, "The pattern."))
def _regex(use: Use) -> Check:
    from clouddq_spark.sql.patterns import to_java

    typed = use.params["pattern"]
    # CloudDQ pastes the pattern into a SQL string, so its users double each backslash.
    if use.target.table.dialect == "bigquery" and "\\" not in typed.replace("\\\\", ""):
        typed = typed.replace("\\\\", "\\")
    pattern = use.converted("pattern", lambda _: to_java(typed, strict=False))
    return use.row_check(row_tests.Matches(use.column, pattern), f"{use.column} matches {typed}")


@builtin(
    "CUSTOM_SQL_EXPR",
    "A SQL condition is true for the row.",
    "custom_sql_expr",
    custom_sql_expr=needed(TEXT, "The condition, with $column and $arguments."),
    custom_sql_arguments=DECLARED,
)
def _custom_sql_expr(use: Use) -> Check:
    _require_declared_arguments(use, "custom_sql_expr")
    condition = use.sql("custom_sql_expr")
    return use.row_check(row_tests.Holds(condition), condition.text)


@builtin(
    "CUSTOM_SQL_STATEMENT",
    "A query over `data` returns no rows.",
    "custom_sql_statement",
    custom_sql_statement=needed(TEXT, "The query, with $column and $arguments."),
    custom_sql_arguments=DECLARED,
)
def _custom_sql_statement(use: Use) -> Check:
    _require_declared_arguments(use, "custom_sql_statement")
    query = use.sql("custom_sql_statement", query=True)
    words = f"Returns no rows: {query.text}"
    return use.table_check(ReturnsNothing(use.rows, query), words, statement=query)


def _require_declared_arguments(use: Use, param: str) -> None:
    declared = [name for name in use.params.get("custom_sql_arguments", ()) if name != "column"]
    used = names_in(use.params[param])
    if unused := [f"${name}" for name in declared if name not in used]:
        raise use.mistake(f"declares {', '.join(unused)}, which its SQL does not use", param=param)
    if missing := [name for name in declared if name not in use.rule.arguments]:
        example = f"- {use.rule.id}: {{{missing[0]}: ...}}"
        raise use.mistake(f"needs a value for {', '.join(missing)}", f"Write {example}")


@builtin("UNIQUE", "No other row has the same key.", columns=KEY)
def _unique(use: Use) -> Check:
    key = use.key
    return use.row_check(row_tests.IsUnique(key), f"{_listed(key)} is unique", key=key)


@builtin(
    "PRIMARY_KEY",
    "The key is whole, and the row is the first to have it.",
    columns=KEY,
    order_by=Field(NAMES, "Which copy is the first, such as [updated desc, id]."),
)
def _primary_key(use: Use) -> Check:
    key = use.key
    order: list[Any] = []
    for term in use.params.get("order_by", ()):
        directed = re.fullmatch(r"(.*\S) +(asc|desc)", term, re.IGNORECASE)
        column, direction = directed.groups() if directed else (term, "asc")
        order.append((*use.columns((column,)), direction.lower()))
    test = row_tests.IsFirst(key, tuple(order))
    return use.row_check(test, f"{_listed(key)} is a primary key", "test", key)


@builtin(
    "FOREIGN_KEY",
    "The key is found in another entity.",
    entity_id=needed(TEXT, "The entity that holds the keys."),
    columns=KEY,
    ref_columns=Field(NAMES, "The other entity's columns. Default: the same names."),
)
def _foreign_key(use: Use) -> Check:
    other = use.target.tables.find(use.params["entity_id"], use.params.at("entity_id"))
    key = use.key
    other_key = use.columns(use.params.get("ref_columns", key), other)
    if len(other_key) != len(key):
        raise use.mistake(f"compares {_listed(key)} with {_listed(other_key)}, of another length")
    words = f"{_listed(key)} is in {other.entity.id}.{_listed(other_key)}"
    return use.row_check(row_tests.InTable(key, other.entity, other_key), words, key=key)


@builtin("TYPE", "The value is written as one of a type.", type=needed(TYPES, "The type."))
def _type(use: Use) -> Check:
    name = use.params["type"]
    return use.row_check(row_tests.IsType(use.column, name), f"{use.column} is of type {name}")


@builtin("IN_SET", "The value is listed.", values=needed(ListOf(VALUE), "The allowed values."))
def _in_set(use: Use) -> Check:
    values = use.params["values"]
    return use.row_check(row_tests.InSet(use.column, values), set_in_words(use.column, values))


def set_in_words(column: str, values: tuple[str, ...]) -> str:
    more = len(values) - MOST_VALUES_DESCRIBED
    rest = f" and {more:,} more" if more > 0 else ""
    return f"{column} is one of {', '.join(values[:MOST_VALUES_DESCRIBED])}{rest}"


@builtin(
    "DATE_FORMAT",
    "The text is a real date in a given form.",
    format=needed(TEXT, "The form, such as dd/MM/yyyy."),
)
def _date_format(use: Use) -> Check:
    from clouddq_spark.sql.date_formats import date_pattern

    use.converted("format", date_pattern)
    form = use.params["format"]
    words = f"{use.column} is a date written as {form}"
    return use.row_check(row_tests.HasDateFormat(use.column, form), words)


@builtin(
    "RANGE",
    "The number, date or time is within bounds.",
    min=Field(BOUND, "The lower bound."),
    max=Field(BOUND, "The upper bound."),
    min_inclusive=Field(FLAG, "Whether min itself passes. Default true."),
    max_inclusive=Field(FLAG, "Whether max itself passes. Default true."),
)
def _range(use: Use) -> Check:
    ends = [use.params.get(name, True) for name in ("min_inclusive", "max_inclusive")]
    bounds: list[Any] = [use.params.get("min"), use.params.get("max"), *ends]
    words = f"{use.column} is {_range_in_words(use, bounds)}"
    return use.row_check(in_range(use.column, *bounds), words)


@builtin(
    "LENGTH",
    "The text's length is within bounds.",
    min=Field(COUNT, "The fewest characters."),
    max=Field(COUNT, "The most characters."),
)
def _length(use: Use) -> Check:
    bounds = [use.params.get("min"), use.params.get("max")]
    words = f"{use.column} has {_range_in_words(use, bounds)} characters"
    return use.row_check(row_tests.HasLength(use.column, *bounds), words)


def _range_in_words(use: Use, bounds: list[Any]) -> str:
    try:
        return range_in_words(*bounds)
    except ValueError as error:
        raise use.mistake(str(error)) from None


@builtin(
    "CONDITIONAL",
    "Where one condition holds, another does too.",
    **{"if": needed(TEXT, "A SQL condition."), "then": needed(TEXT, "What must then hold.")},
)
def _conditional(use: Use) -> Check:
    premise, conclusion = use.sql("if"), use.sql("then")
    words = f"If {premise.text} then {conclusion.text}"
    return use.row_check(row_tests.Implies(premise, conclusion), words, "test")


@builtin(
    "AGGREGATE",
    "A condition that mixes the row with aggregates holds.",
    expr=needed(TEXT, "A condition such as price <= 2 * avg(price)."),
    group_by=Field(NAMES, "The columns that aggregates are grouped by. Default: none."),
)
def _aggregate(use: Use) -> Check:
    return use.row_check(*_in_group(use, "expr"))


@builtin(
    "GROUP",
    "The row's group meets a condition.",
    group_by=needed(NAMES, "The columns that make a group."),
    having=needed(TEXT, "A condition such as count(*) >= 5."),
)
def _group(use: Use) -> Check:
    return use.row_check(*_in_group(use, "having"), "test")


def _in_group(use: Use, param: str) -> tuple[row_tests.RowTest, str]:
    condition, group = use.sql(param), use.columns(use.params.get("group_by", ()))
    words = f"For each {_listed(group)}: {condition.text}" if group else condition.text
    return row_tests.HoldsInGroup(condition, group), words


@builtin(
    "FRESHNESS",
    "The newest value is recent.",
    max_age=needed(DURATION, "How old it may be, such as 36 hours."),
)
def _freshness(use: Use) -> Check:
    age = use.params["max_age"]
    words = f"The newest {use.column} is at most {age.total_seconds() / 3600:g} hours old"
    return use.table_check(IsFresh(use.rows, use.column, age), words, column=use.column)


@builtin("DQDL", "A DQDL rule passes.", rule=needed(TEXT, 'One rule, such as IsComplete "id".'))
def _dqdl(use: Use) -> Check:
    from clouddq_spark.frontends.dqdl import embedded_check

    text, entities = use.converted("rule", use.filled), use.target.tables.entities
    at, incremental = use.params.at("rule"), bool(use.target.incremental)
    check = embedded_check(text, rows=use.rows, entities=entities, at=at, incremental=incremental)
    return replace(check, column=use.target.column or check.column)


def _listed(columns: tuple[str, ...]) -> str:
    return columns[0] if len(columns) == 1 else f"({', '.join(columns)})"
