"""The nine expectations: the fields of each, and what it tests."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from clouddq_spark.checks import row_tests
from clouddq_spark.checks.check import Criterion, Facts, Verdict
from clouddq_spark.checks.criteria import ReturnsNothing
from clouddq_spark.checks.measurements import Statistic, ValueReturned
from clouddq_spark.checks.tables import Rows, Sql
from clouddq_spark.errors import RuleError
from clouddq_spark.frontends.builtins.definitions import needed, set_in_words
from clouddq_spark.frontends.builtins.ranges import in_range, range_in_words
from clouddq_spark.frontends.reading.nodes import mistake
from clouddq_spark.frontends.reading.scalars import (
    ANY_SCALAR,
    FLAG,
    TEXT,
    VALUE,
    choice,
    parse_bound,
    parse_number,
)
from clouddq_spark.frontends.reading.shapes import Field, Fields, ListOf, Scalar, Shape
from clouddq_spark.frontends.spec import read_only
from clouddq_spark.sql.patterns import to_java

Built = tuple[row_tests.RowTest | Criterion, str]


@dataclass(frozen=True)
class Expectation:
    build: Callable[[Fields, str, Rows], Built]
    """From its fields, column and rows: a row test or a criterion, and the rule in words."""
    fields: Mapping[str, Field]
    column: Literal["values", "needed", "optional"]
    """`values`: it tests the column's values, so a NULL fails unless `ignoreNull` is set."""


@dataclass(frozen=True)
class StatisticInRange:
    statistic: Statistic
    min: Decimal | None
    max: Decimal | None
    min_inclusive: bool
    max_inclusive: bool

    def needs(self) -> list[Statistic]:
        return [self.statistic]

    def judge(self, facts: Facts) -> Verdict:
        value, (column,) = facts[self.statistic], self.statistic.columns
        if value is None:
            return Verdict(False, f"{column} holds no number.")
        name = {"min": "Minimum", "max": "Maximum", "mean": "Mean"}[self.statistic.function]
        metrics = {f"Column.{column}.{name}": value}
        least = -math.inf if self.min is None else float(self.min)
        most = math.inf if self.max is None else float(self.max)
        if (least < value or (self.min_inclusive and least == value)) and (
            value < most or (self.max_inclusive and value == most)
        ):
            return Verdict(True, None, metrics)
        wanted = range_in_words(self.min, self.max, self.min_inclusive, self.max_inclusive)
        return Verdict(False, f"The {name.lower()} is {value:.15g}, not {wanted}.", metrics)


@dataclass(frozen=True)
class IsTrue:
    value: ValueReturned

    def needs(self) -> list[ValueReturned]:
        return [self.value]

    def judge(self, facts: Facts) -> Verdict:
        value = facts[self.value]
        if value == 1:
            return Verdict(True)
        if value:
            raise RuleError("The expression gives a number, where true or false is needed.")
        return Verdict(False, f"The condition is {'NULL' if value is None else 'false'}.")


def _bound_or_text(text: str) -> row_tests.Value | None:
    try:
        return parse_bound(text)
    except (ValueError, ArithmeticError):
        return text or None


def _range_fields(bound: Shape) -> dict[str, Field]:
    return {
        "minValue": Field(bound, "The lower bound."),
        "maxValue": Field(bound, "The upper bound."),
        "strictMinEnabled": Field(FLAG, "Whether minValue itself fails."),
        "strictMaxEnabled": Field(FLAG, "Whether maxValue itself fails."),
    }


def _bounds(given: Fields) -> tuple[list[Any], str]:
    inclusive = [not given.get(name) for name in ("strictMinEnabled", "strictMaxEnabled")]
    bounds: list[Any] = [given.get("minValue"), given.get("maxValue"), *inclusive]
    try:
        return bounds, range_in_words(*bounds)
    except ValueError as error:
        raise given.node.mistake(f"{given.node.name} {error}") from None


def _sql(given: Fields, name: str, *, query: bool = False) -> Sql:
    text = given[name].replace("${data()}", "data")
    return read_only(Sql(text, "bigquery", at=given.at(name)), query=query)


def _non_null(given: Fields, column: str, rows: Rows) -> Built:
    return row_tests.NotNull(column), f"{column} is not NULL"


def _range(given: Fields, column: str, rows: Rows) -> Built:
    bounds, words = _bounds(given)
    return in_range(column, *bounds), f"{column} is {words}"


def _set(given: Fields, column: str, rows: Rows) -> Built:
    return row_tests.InSet(column, given["values"]), set_in_words(column, given["values"])


def _regex(given: Fields, column: str, rows: Rows) -> Built:
    try:
        pattern = to_java(given["regex"], strict=False)
    except RuleError as error:
        raise mistake(given.at("regex"), f"bad regex: {error}") from None
    return row_tests.Matches(column, pattern), f"{column} matches {given['regex']}"


def _uniqueness(given: Fields, column: str, rows: Rows) -> Built:
    return row_tests.IsUnique((column,)), f"{column} is unique"


def _statistic_range(given: Fields, column: str, rows: Rows) -> Built:
    bounds, words = _bounds(given)
    statistic = Statistic(rows, given["statistic"].lower(), (column,))
    return StatisticInRange(statistic, *bounds), f"The {statistic.function} of {column} is {words}"


def _row_condition(given: Fields, column: str, rows: Rows) -> Built:
    condition = _sql(given, "sqlExpression")
    return row_tests.Holds(condition), condition.text


def _table_condition(given: Fields, column: str, rows: Rows) -> Built:
    condition = _sql(given, "sqlExpression")
    # The count makes it one row even if the condition holds no aggregate, but only subqueries.
    columns = f"(\n{condition.text.rstrip().rstrip(';')}\n) as holds, count(*) as n"
    text = f"select holds from (select {columns} from data)"
    return IsTrue(ValueReturned(rows, Sql(text, "bigquery", at=condition.at))), condition.text


def _assertion(given: Fields, column: str, rows: Rows) -> Built:
    query = _sql(given, "sqlStatement", query=True)
    return ReturnsNothing(rows, query), f"Returns no rows: {query.text}"


BOUND = Scalar("a value", _bound_or_text, ANY_SCALAR)
NUMBER = Scalar("a number", lambda text: parse_number(text) if text else None, ANY_SCALAR)
STATISTIC = {"statistic": needed(choice("MEAN", "MIN", "MAX"), "MEAN, MIN or MAX.")}
CONDITION = {"sqlExpression": needed(TEXT, "A GoogleSQL condition.")}
EXPECTATIONS = {
    "nonNullExpectation": Expectation(_non_null, {}, "needed"),
    "rangeExpectation": Expectation(_range, _range_fields(BOUND), "values"),
    "setExpectation": Expectation(_set, {"values": needed(ListOf(VALUE), "A list.")}, "values"),
    "regexExpectation": Expectation(_regex, {"regex": needed(VALUE, "A pattern.")}, "values"),
    "uniquenessExpectation": Expectation(_uniqueness, {}, "values"),
    "statisticRangeExpectation": Expectation(
        _statistic_range, STATISTIC | _range_fields(NUMBER), "needed"
    ),
    "rowConditionExpectation": Expectation(_row_condition, CONDITION, "optional"),
    "tableConditionExpectation": Expectation(_table_condition, CONDITION, "optional"),
    "sqlAssertion": Expectation(
        _assertion, {"sqlStatement": needed(TEXT, "A query over ${data()}.")}, "optional"
    ),
}
