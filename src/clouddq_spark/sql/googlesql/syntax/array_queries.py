"""Subqueries that read only arrays, worked out within the row.

Spark would join the table to itself for these, and before 4.0 it refuses many of them.
"""

from dataclasses import replace

from sqlglot import exp

from clouddq_spark.sql.googlesql.aggregation import Elements, NeedsRelation
from clouddq_spark.sql.googlesql.functions.comparisons import in_order, keyed
from clouddq_spark.sql.googlesql.scopes import Scope
from clouddq_spark.sql.googlesql.syntax.calls import row_count
from clouddq_spark.sql.googlesql.syntax.operators import condition
from clouddq_spark.sql.googlesql.syntax.select_lists import SelectList
from clouddq_spark.sql.googlesql.syntax.selects import order_keys
from clouddq_spark.sql.googlesql.syntax.sources import element_sources, is_unconditional, unnested
from clouddq_spark.sql.googlesql.types import array_of
from clouddq_spark.sql.googlesql.values import Value, let, struct


def results(select: exp.Expr, outer: Scope) -> Value:
    """The subquery's rows as an array; rows of several columns are structs."""
    if not isinstance(select, exp.Select) or any(
        map(select.args.get, ("group", "qualify", "with_"))
    ):
        raise NeedsRelation
    scope = replace(outer.inner(), in_lambda=True)
    row = scope.new_name("row")
    rows, scope = _rows(select, row, scope)
    if where := select.args.get("where"):
        rows = f"filter({rows}, {row} -> {condition(where.this, scope)})"
    listing = SelectList(select, replace(scope, rows=Elements(rows, row)))
    outputs = listing.outputs
    value = outputs[0][1] if len(outputs) == 1 else struct(outputs)
    keys = order_keys(select, listing)
    if having := select.args.get("having"):
        sql = f"IF({condition(having.this, listing.scope)}, array({value}), array())"
    elif scope.uses.aggregates:
        sql = f"array({value})"
    elif keys:
        sql = in_order(f"transform({rows}, {row} -> {keyed(value, keys)})", keys)
    else:
        sql = f"transform({rows}, {row} -> {value})"
    sql = f"array_distinct({sql})" if select.args.get("distinct") else sql
    return Value(limited(sql, select), array_of(value.type))


def limited(array: object, node: exp.Expr) -> str:
    limit, offset = (row_count(node.args.get(key)) for key in ("limit", "offset"))
    return str(array) if limit is None else f"slice({array}, {(offset or 0) + 1}, {limit})"


def _rows(select: exp.Select, row: str, scope: Scope) -> tuple[str, Scope]:
    """An array with a struct for each row: `eN` and `oN` are the Nth element and its offset."""
    first, joins = select.args.get("from_"), select.args.get("joins") or []
    rows, fields = "array(0)", ""
    for number, clause in enumerate([first, *joins] if first else []):
        node, side = clause.this, clause.text("side").upper()
        if not isinstance(node, exp.Unnest) or side not in ("", "LEFT") or clause.args.get("using"):
            raise NeedsRelation
        array = unnested(node, scope)
        e, o = f"e{number}", f"o{number}"
        scope = scope.adding(
            *element_sources(node, Value(f"{row}.{e}", array.type.element), f"{row}.{o}")
        )
        pair = f"named_struct({fields}'{e}', _e, '{o}', _o)"
        made = f"transform(coalesce({array}, array()), (_e, _o) -> {pair})"
        if not is_unconditional(clause):
            made = f"filter({made}, {row} -> {condition(clause.args['on'], scope)})"
        if side:
            alone = f"array(named_struct({fields}'{e}', NULL, '{o}', NULL))"
            made = _or_else(made, alone)
        rows = f"flatten(transform({rows}, {row} -> {made}))" if number else made
        fields += f"'{e}', {row}.{e}, '{o}', {row}.{o}, "
    return rows, scope


def _or_else(array: str, otherwise: str) -> str:
    return let(array, lambda found: f"IF(size({found}) > 0, {found}, {otherwise})")
