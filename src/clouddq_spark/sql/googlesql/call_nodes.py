"""Calls in a tree, with their names and arguments as they were written.

sqlglot's own builders merge functions, fill in defaults and rewrite formats, which loses meaning.
"""

from typing import Any

from sqlglot import exp

from clouddq_spark.sql.googlesql.registry import Function
from clouddq_spark.sql.googlesql.values import unsupported

# Where sqlglot's class has another name, or holds the arguments in another order.
_CLASSES: dict[str, tuple[Any, str]] = {
    "DATE_TRUNC": (exp.DateTrunc, "this unit zone"),
    "DIV": (exp.IntDiv, "this expression"),
    "MOD": (exp.Mod, "this expression"),
    "PARSE_DATE": (exp.StrToDate, "format this"),
    "PARSE_DATETIME": (exp.ParseDatetime, "format this"),
    "PARSE_TIMESTAMP": (exp.StrToTime, "format this zone"),
    "REGEXP_CONTAINS": (exp.RegexpLike, "this expression"),
    "STRPOS": (exp.StrPosition, "this substr"),
    **dict.fromkeys(
        ["FORMAT_DATE", "FORMAT_DATETIME", "FORMAT_TIMESTAMP"], (exp.TimeToStr, "format this zone")
    ),
}


def as_keyword(node: exp.Expr) -> exp.Expr:
    """A date part, which parses as a column or, like WEEK(MONDAY), as a call."""
    if isinstance(node, exp.Column | exp.Anonymous):
        return exp.Var(this=node.sql("bigquery").upper())
    return node


def as_known_call(node: exp.Anonymous, function: Function) -> exp.Expr:
    """The call in sqlglot's class for it, by which other readers of the tree know it."""
    for parameter, argument in zip(function.signature.split(), node.expressions, strict=False):
        if parameter.rstrip("?") in ("part", "form"):
            argument.replace(as_keyword(argument))
    arguments = node.expressions
    known, order = _CLASSES.get(function.name) or (exp.FUNCTION_BY_NAME.get(function.name), "")
    if known is None:
        return node
    keys = order.split() or list(known.arg_types)
    values: list[Any] = list(arguments)
    if "expressions" in keys:
        keys = keys[: keys.index("expressions") + 1]
        values[len(keys) - 1 :] = [arguments[len(keys) - 1 :]]
    required = sum(known.arg_types.values())
    if not required <= len(values) <= len(keys) or len(arguments) < len(values) - 1:
        return node
    call: exp.Expr = known()
    for key, value in zip(keys, values, strict=False):
        call.set(key, value)
    call.meta["call"] = (node.name, keys)
    return call


def as_call(node: exp.Expr) -> tuple[str, list[exp.Expr]] | None:
    """The name and the arguments, if the node is a call."""
    if isinstance(node, exp.Anonymous):
        return node.name, node.expressions
    if isinstance(node, exp.If) and node.arg_key != "ifs":
        return "IF", [node.args[key] for key in ("this", "true", "false") if node.args.get(key)]
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func):
        name, _ = as_call(node.expression) or (node.expression.key, [])
        raise unsupported(f"The function {node.this.sql('bigquery')}.{name}")
    if not (written := node.meta_get("call")):
        return None
    held = [node.args[key] for key in written[1] if node.args.get(key)]
    return written[0], [x for item in held for x in (item if isinstance(item, list) else [item])]
