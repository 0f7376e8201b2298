"""Whole queries: WITH, set operations and brackets."""

from dataclasses import replace
from itertools import count

from sqlglot import exp

from clouddq_spark.sql.googlesql.aggregation import NeedsRelation
from clouddq_spark.sql.googlesql.coercion import coerce, supertype
from clouddq_spark.sql.googlesql.registry import clause
from clouddq_spark.sql.googlesql.scopes import Relation, Scope
from clouddq_spark.sql.googlesql.syntax.select_lists import SelectList
from clouddq_spark.sql.googlesql.syntax.selects import Select, aliased, limits_and_order, order_keys
from clouddq_spark.sql.googlesql.types import distinct_names
from clouddq_spark.sql.googlesql.values import Call, invalid, listed

_SELECT_ALL = exp.select("*")

clause(exp.With, "`WITH`, but not `RECURSIVE`")
clause(exp.CTE, parts="alias")


def whole_query(node: exp.Expr, scope: Scope) -> str:
    """The query with its columns called what the user called them."""
    relation = query(node, scope)
    source = relation.source("", "_result")
    unnamed = count()
    names = distinct_names([name or f"f{next(unnamed)}_" for name, _ in source.star])
    if names == relation.spark_names:
        return relation.sql
    columns = aliased([value for _, value in source.star], names)
    return f"SELECT {columns} FROM ({relation.sql}) AS _result"


def query(node: exp.Expr, outer: Scope) -> Relation:
    if outer.in_lambda:
        raise NeedsRelation
    if not isinstance(node, exp.Query):
        raise invalid(f"{node.sql('bigquery')} is not a query")
    definitions = []
    for definition in node.args["with_"].expressions if node.args.get("with_") else []:
        relation, name = query(definition.this, outer), outer.new_name(definition.alias)
        definitions.append(f"{name} AS ({relation.sql})")
        known = {definition.alias.lower(): replace(relation, sql=name)}
        outer = replace(outer, queries=outer.queries | known)
    if isinstance(node, exp.Select):
        body = Select(node, outer, query).relation()
    else:
        inner = (
            _combined(node, outer)
            if isinstance(node, exp.SetOperation)
            else query(node.this, outer)
        )
        body = _sorted(node, inner, outer)
    return replace(body, sql=f"WITH {listed(definitions)} {body.sql}") if definitions else body


def _combined(node: exp.SetOperation, outer: Scope) -> Relation:
    name = f"{node.key.upper()} {'DISTINCT' if node.args.get('distinct') else 'ALL'}"
    sides = [query(side, outer) for side in (node.this, node.expression)]
    if len(sides[0].columns) != len(sides[1].columns):
        raise invalid(f"the two sides of {name} have different numbers of columns")
    pairs = zip(sides[0].columns, sides[1].columns, strict=True)
    result = replace(
        sides[0], columns=[(n, supertype(Call(name), [a, b])) for (n, a), (_, b) in pairs]
    )

    def fitted(side: Relation) -> str:
        given = [value for _, value in replace(side, of_values=False).source("", "_side").columns]
        values = [coerce(x, type) for x, (_, type) in zip(given, result.columns, strict=True)]
        if values == given:
            return f"({side.sql})"
        return f"(SELECT {aliased(values, result.spark_names)} FROM ({side.sql}) AS _side)"

    return replace(result, sql=f" {name} ".join(map(fitted, sides)))


def _sorted(node: exp.Expr, inner: Relation, outer: Scope) -> Relation:
    """With the ORDER BY and LIMIT that follow a set operation or brackets."""
    if not (node.args.get("order") or node.args.get("limit")):
        return inner
    alias = outer.new_name("")
    source = inner.source("", alias)
    listing = SelectList(_SELECT_ALL, outer.inner().adding(source))
    keys = order_keys(node, listing)
    return replace(
        inner, sql=f"SELECT * FROM ({inner.sql}) AS {alias}{limits_and_order(node, keys)}"
    )
