"""Calls of functions: their arguments, what an aggregate has beside them, and OVER."""

from dataclasses import replace
from typing import Any

from sqlglot import exp

from clouddq_spark.sql.googlesql.aggregation import Aggregation, NeedsRelation, Window
from clouddq_spark.sql.googlesql.call_nodes import as_call
from clouddq_spark.sql.googlesql.coercion import as_kind
from clouddq_spark.sql.googlesql.functions.comparisons import SortKey
from clouddq_spark.sql.googlesql.registry import READERS, Function, clause, find_function, form
from clouddq_spark.sql.googlesql.scopes import Scope
from clouddq_spark.sql.googlesql.syntax.operands import span
from clouddq_spark.sql.googlesql.types import FOREIGN
from clouddq_spark.sql.googlesql.values import (
    Call,
    Value,
    constant,
    invalid,
    listed,
    not_constant,
    sharing,
    unsupported,
)

Modifiers = dict[type[exp.Expr], exp.Expr]
_MODIFIERS = (exp.Limit, exp.Order, exp.HavingMax, exp.IgnoreNulls, exp.RespectNulls)

clause(exp.Distinct, "`DISTINCT` in queries and aggregates, also with `OVER`")
clause(exp.IgnoreNulls, "`IGNORE NULLS`, `RESPECT NULLS`")
clause(exp.RespectNulls)
clause(exp.HavingMax, "`ANY_VALUE(x HAVING MAX y)`", "max")
clause(exp.Order, "`ORDER BY` in queries, windows and aggregates")
clause(exp.Ordered, parts="desc nulls_first")
clause(exp.Limit, "`LIMIT` and `OFFSET`")
clause(exp.Offset)
clause(exp.WindowSpec, parts="kind start start_side end end_side")


def take_apart(function: Function, written: list[exp.Expr]) -> tuple[list[exp.Expr], Modifiers]:
    """The bare arguments, and the DISTINCT, ORDER BY and so on that were parsed around them."""
    arguments, modifiers = list(written), {}
    while arguments and isinstance(arguments[-1], (*_MODIFIERS, exp.Distinct)):
        modifier = arguments.pop()
        modifiers[type(modifier)] = modifier
        inside = modifier.expressions if isinstance(modifier, exp.Distinct) else [modifier.this]
        arguments += filter(None, inside)
    if modifiers and function.role == "scalar":
        raise invalid(f"{function.name} is not an aggregate")
    if exp.HavingMax in modifiers and function.name != "ANY_VALUE":
        raise unsupported(f"{function.name} with HAVING")
    if exp.Limit in modifiers and not function.name.endswith("_AGG"):
        raise invalid(f"{function.name} takes no LIMIT")
    return arguments, modifiers


def _argument(call: Call, node: exp.Expr, kinds: list[str], scope: Scope) -> Any:
    if kinds == ["span"]:
        return span(node, scope)
    if kinds[0] in READERS:
        text = node.name if isinstance(node, exp.Var) else scope.value(node).constant
        if not isinstance(text, str):
            raise not_constant(call.name, kinds[0])
        return READERS[kinds[0]](text)
    if isinstance(node, exp.Star) and call.name == "COUNT":
        return constant(1)
    return as_kind(call, scope.value(node), kinds)


@form(exp.Anonymous, "`SAFE.` before a function")
def call_(node: exp.Expr, scope: Scope, window: Window | None = None) -> Value:
    name, written = as_call(node) or (node.sql("bigquery"), [])
    if node.meta_get("spark"):
        return Value(f"{name}({listed(map(scope.value, written))})", FOREIGN)
    function, call = find_function(name)
    if function is None:
        raise unsupported(f"`{name}` in this place")
    if function.role == ("scalar" if window else "window"):
        raise invalid(f"{call.name} {'takes no' if window else 'needs'} OVER")
    nodes, modifiers = take_apart(function, written)
    if function.role != "scalar" and not window:
        scope.uses.aggregates = True
        scope = replace(scope, aliases_first=False)
    pairs = zip(nodes, function.parameters(len(nodes)), strict=True)
    arguments = [_argument(call, argument, kinds, scope) for argument, kinds in pairs]
    if function.role != "scalar":
        return function.build(_aggregation(call, modifiers, scope, window), *arguments)

    def build(*shared: Value) -> Value:
        values = iter(shared)
        return function.build(
            call, *(next(values) if isinstance(x, Value) else x for x in arguments)
        )

    return sharing(build, *(x for x in arguments if isinstance(x, Value)))


def _aggregation(call: Call, given: Modifiers, scope: Scope, window: Window | None) -> Aggregation:
    order = sort_keys(given.get(exp.Order), scope)
    if having := given.get(exp.HavingMax):
        order = [SortKey(scope.value(having.expression), having.args["max"], nulls_first=False)]
    return Aggregation(
        call.name,
        call.safe,
        rows=window or scope.rows,
        distinct=exp.Distinct in given,
        ignore_nulls=False if exp.RespectNulls in given else exp.IgnoreNulls in given or None,
        order=order,
        limit=row_count(given.get(exp.Limit)),
    )


def sort_key(node: exp.Expr, value: Value) -> SortKey:
    return SortKey(value, bool(node.args.get("desc")), bool(node.args.get("nulls_first")))


def sort_keys(order: exp.Expr | None, scope: Scope) -> list[SortKey]:
    return [sort_key(item, scope.value(item.this)) for item in (order.expressions if order else [])]


def row_count(node: exp.Expr | None) -> int | None:
    """The number in a LIMIT or an OFFSET."""
    if node and not node.expression.name.isdecimal():
        raise invalid(f"{node.key.upper()} takes a whole number")
    return min(int(node.expression.name), 2**30) if node else None


@form(exp.Window, "`OVER`, with frames and named windows", "partition_by order spec alias over")
def windowed(node: exp.Window, scope: Scope) -> Value:
    if scope.in_lambda:
        raise NeedsRelation
    parts = _window_parts(node, scope)
    partition = listed(map(scope.value, parts.get("partition_by", [])))
    order = listed(sort_keys(parts.get("order"), scope))
    frame = _frame(parts["spec"], scope) if "spec" in parts else ""
    if frame.startswith("ROWS"):
        order = order or "NULL"
    window = Window(partition and f"PARTITION BY {partition}", order and f"ORDER BY {order}", frame)
    return call_(node.this, scope, window)


def _window_parts(node: exp.Window, scope: Scope) -> dict[str, Any]:
    own = {key: part for key, part in node.args.items() if part}
    if not node.alias:
        return own
    if node.alias.lower() not in scope.windows:
        raise invalid(f"there is no window called {node.alias}")
    return _window_parts(scope.windows[node.alias.lower()], scope) | own


def _frame(spec: exp.Expr, scope: Scope) -> str:
    def bound(key: str) -> str:
        written = spec.args.get(key) or "CURRENT ROW"
        distance = written if isinstance(written, str) else scope.value(written)
        return f"{distance} {spec.text(f'{key}_side')}".strip().upper()

    if (bound("start"), bound("end")) == ("UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING"):
        return "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
    return f"{spec.text('kind').upper()} BETWEEN {bound('start')} AND {bound('end')}"
