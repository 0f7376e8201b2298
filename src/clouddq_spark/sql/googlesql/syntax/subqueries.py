"""Subqueries as values, and IN.

A correlated subquery becomes an aggregate wherever it can, as that is the form that every
supported Spark can rewrite into a join.
"""

import re
from dataclasses import replace

from sqlglot import exp

from clouddq_spark.sql.googlesql.aggregation import Aggregation, NeedsRelation
from clouddq_spark.sql.googlesql.coercion import as_kind, unify
from clouddq_spark.sql.googlesql.functions import comparisons
from clouddq_spark.sql.googlesql.functions.comparisons import SortKey
from clouddq_spark.sql.googlesql.registry import form
from clouddq_spark.sql.googlesql.scopes import Relation, Scope, Uses
from clouddq_spark.sql.googlesql.syntax import array_queries
from clouddq_spark.sql.googlesql.syntax.calls import row_count
from clouddq_spark.sql.googlesql.syntax.operands import array_literal
from clouddq_spark.sql.googlesql.syntax.queries import query
from clouddq_spark.sql.googlesql.syntax.selects import Select
from clouddq_spark.sql.googlesql.types import BOOL, FLOAT64, array_of
from clouddq_spark.sql.googlesql.values import (
    Call,
    Value,
    invalid,
    let,
    listed,
    sharing,
    struct,
    unsupported,
)

_CALL = Call("a scalar subquery")
_SEVERAL = "more than one row"
_SET_PARTS = "distinct with_ order limit offset"
_SELECT_PARTS = f"{_SET_PARTS} kind from_ joins where group having qualify windows"


def _bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Subquery) and not any(
        map(node.args.get, ("order", "limit", "with_"))
    ):
        node = node.this
    return node


def _within_row(node: exp.Expr, scope: Scope) -> Value | None:
    try:
        return array_queries.results(node, scope)
    except NeedsRelation:
        if scope.in_lambda:
            raise
        return None


def _relation(node: exp.Expr, scope: Scope) -> tuple[Relation, bool]:
    """The subquery, and whether it uses the outer row."""
    between = replace(scope.inner(), uses=Uses())
    return query(node, between), between.uses.outer_columns > 0


def _row(relation: Relation, alias: str) -> Value:
    source = relation.source("", alias)
    return source.element or (
        source.columns[0][1] if len(source.columns) == 1 else struct(source.columns)
    )


def _one_column(node: exp.Expr) -> exp.Expr:
    if isinstance(node, exp.Select) and len(node.expressions) > 1 and not node.args.get("kind"):
        raise invalid("a subquery that gives a value must select one column, or AS STRUCT")
    return node


@form(exp.Subquery, "Scalar subqueries, also correlated", "alias with_ order limit offset joins")
@form(exp.Select, "`SELECT`, `SELECT AS STRUCT`, `SELECT AS VALUE`", _SELECT_PARTS)
@form(exp.Union, "`UNION`, `INTERSECT`, `EXCEPT`", _SET_PARTS)
@form(exp.Intersect, parts=_SET_PARTS)
@form(exp.Except, parts=_SET_PARTS)
def scalar(node: exp.Expr, scope: Scope) -> Value:
    node = _one_column(_bare(node))
    if rows := _within_row(node, scope):
        return _only_element(rows)
    if _is_simple(node):
        select = Select(node, scope, query)
        if select.is_total:
            value = select.listing.outputs[0][1]
            return Value(f"(SELECT {value}{select.rows})", value.type)
    relation, correlated = _relation(node, scope)
    if correlated and node.args.get("limit"):
        return _only_element(_collected(node, scope))
    alias = scope.new_name("")
    value, source = _row(relation, alias), f"FROM ({relation.sql}) AS {alias}"
    # Inside the subquery, the test would also run for keys that no checked row has.
    several = f"(SELECT count(*) {source}) > 1"
    return Value(_CALL.unless(several, _SEVERAL, f"(SELECT first({value}) {source})"), value.type)


def _is_simple(node: exp.Expr) -> bool:
    clauses = ("with_", "group", "having", "qualify", "limit")
    return isinstance(node, exp.Select) and not any(map(node.args.get, clauses))


def _only_element(rows: Value) -> Value:
    def only(array: Value) -> str:
        return _CALL.unless(f"size({array}) > 1", _SEVERAL, f"get({array}, 0)")

    at_most_one = rows.sql.startswith("array(") or re.fullmatch(r"(?s)slice\(.*, 1\)", rows.sql)
    return Value(f"get({rows}, 0)" if at_most_one else let(rows.sql, only), rows.type.element)


def _collected(node: exp.Expr, scope: Scope) -> Value:
    """The rows of a query on tables as an array, in the query's order."""
    alias = scope.new_name("")
    keys: list[SortKey] = []
    if isinstance(node, exp.Select) and not node.args.get("with_"):
        relation, keys = Select(node, scope, query).unsorted(alias)
    elif node.args.get("order") or node.args.get("limit"):
        raise unsupported("ORDER BY or LIMIT after WITH or a set operation, in such a subquery,")
    else:
        relation = query(node, scope)
    value = _row(replace(relation, columns=relation.columns[: -len(keys) or None]), alias)
    array = array_queries.limited(Aggregation("ARRAY", order=keys).collect(value, nulls=True), node)
    return Value(f"(SELECT {array} FROM ({relation.sql}) AS {alias})", array_of(value.type))


@form(
    exp.Array,
    "`[...]`, `ARRAY<...>[...]`, `ARRAY(SELECT ...)`",
    "struct_name_inheritance value_constructor",
)
def array(node: exp.Array, scope: Scope) -> Value:
    if not node.meta_get("subquery"):
        return array_literal(node, scope)
    inner = _one_column(_bare(node.expressions[0]))
    return _within_row(inner, scope) or _collected(inner, scope)


@form(exp.Exists, "`EXISTS`")
def exists(node: exp.Exists, scope: Scope) -> Value:
    inner = _bare(node.this)
    if row_count(inner.args.get("limit")) and not inner.args.get("offset"):
        inner.set("limit", None)
    if not inner.args.get("limit"):
        inner.set("order", None)
    if rows := _within_row(inner, scope):
        return Value(f"(size({rows}) > 0)", BOOL)
    if _is_simple(inner):
        select = Select(inner, scope, query)
        if not select.reads_outer_row and not select.is_total:
            return Value(f"EXISTS (SELECT 1{select.rows})", BOOL)
    return Value(f"((SELECT count(*) FROM ({query(inner, scope).sql})) > 0)", BOOL)


@form(exp.In, "`IN` a list, `UNNEST` or a subquery", "query unnest")
def in_(node: exp.In, scope: Scope) -> Value:
    value = scope.value(node.this)
    if unnest := node.args.get("unnest"):
        array = as_kind(Call("IN UNNEST"), scope.value(unnest.expressions[0]), ["ARRAY"])
        return _in_array(value, array)
    if not node.args.get("query"):
        if not node.expressions:
            raise invalid("the list after IN is empty")
        return sharing(comparisons.one_of, value, *map(scope.value, node.expressions))
    inner = _bare(node.args["query"])
    if rows := _within_row(inner, scope):
        return _in_array(value, rows)
    return _in_relation(node, value, *_relation(inner, scope), scope.new_name(""))


def _in_array(value: Value, array: Value) -> Value:
    return sharing(comparisons.in_array, value, array)


def _in_relation(
    node: exp.In, value: Value, relation: Relation, correlated: bool, alias: str
) -> Value:
    row, rows = _row(relation, alias), f"FROM ({relation.sql}) AS {alias}"
    if value.kind == "STRUCT" and (correlated or not _null_acts_as_false(node)):
        equal = comparisons.compare("=", value, row)
        surely, maybe = (f"(SELECT count(*) {rows} WHERE {equal}{x}) > 0" for x in ("", " IS NULL"))
        return _three_valued(surely, maybe)
    if correlated:
        (value, row), _ = unify(Call("IN"), [value, row])
        entries = Aggregation("IN").collect(row, nulls=True)
        return _in_array(value, Value(f"(SELECT {entries} {rows})", entries.type))
    pairs = [(value, row)]
    if value.kind == row.kind == "STRUCT" and len(value.type.fields) == len(row.type.fields):
        pairs = [(a, b) for (_, a), (_, b) in zip(value.fields(), row.fields(), strict=True)]
    left, right = zip(*(unify(Call("IN"), pair)[0] for pair in pairs), strict=True)
    numbers = [f" AND NOT isnan({x})" for x in left if x.type == FLOAT64]
    found = f"(({listed(left)}) IN (SELECT {listed(right)} {rows}){''.join(numbers)})"
    if _null_acts_as_false(node):
        return Value(found, BOOL)
    # Outside WHERE, Spark gives FALSE where the answer is NULL.
    has_null = f"(SELECT max({row} IS NULL) {rows})"
    unknown = f"{has_null} OR ({value} IS NULL AND {has_null} IS NOT NULL)"
    return _three_valued(found, unknown)


def _three_valued(found: str, unknown: str) -> Value:
    return Value(f"(CASE WHEN {found} THEN TRUE WHEN {unknown} THEN NULL ELSE FALSE END)", BOOL)


def _null_acts_as_false(node: exp.Expr) -> bool:
    parent = node.parent
    while isinstance(parent, exp.And | exp.Or | exp.Paren):
        parent = parent.parent
    return parent is None or isinstance(parent, exp.Where | exp.Having | exp.Join)
