"""Refuses what is not in the registry. It needs no tables, so it runs before Spark starts."""

from sqlglot import exp

from clouddq_spark.sql.googlesql.call_nodes import as_call
from clouddq_spark.sql.googlesql.registry import FORMS, READERS, find_function
from clouddq_spark.sql.googlesql.syntax.calls import take_apart
from clouddq_spark.sql.googlesql.syntax.operands import target_type
from clouddq_spark.sql.googlesql.values import invalid, not_constant, unsupported

_LONGEST_QUOTE = 60


def verify(tree: exp.Expr) -> None:
    """Raise RuleError for the first function or form that is not translated."""
    for node in tree.walk(prune=lambda node: isinstance(node, exp.DataType)):
        if node.meta_get("spark") or isinstance(node, exp.DataType):
            continue
        if call := as_call(node):
            _verify_call(*call)
        else:
            _verify_form(node)


def _verify_call(name: str, written: list[exp.Expr]) -> None:
    function, _ = find_function(name)
    if name.upper().endswith(" UNNEST") and len(written) == 1:
        return
    if function is None:
        raise unsupported(f"The function {name}")
    arguments, _ = take_apart(function, written)
    for (kind, *_), argument in zip(function.parameters(len(arguments)), arguments, strict=True):
        if kind == "span" and not isinstance(argument, exp.Interval):
            raise invalid(f"{function.name} takes an INTERVAL, such as INTERVAL 1 DAY")
        if kind in READERS:
            _verify_constant(argument, kind, name)


def _verify_constant(node: exp.Expr, kind: str, name: str) -> None:
    if node.is_string or isinstance(node, exp.RawString | exp.Var):
        READERS[kind](node.name)
    elif node.find(exp.Column):
        raise not_constant(name, kind)


def _verify_form(node: exp.Expr) -> None:
    form = FORMS.get(type(node))
    if form is None:
        raise unsupported(_quoted(node))
    for key, part in node.args.items():
        if part and key not in form.parts:
            first = part[0] if isinstance(part, list) else part
            raise unsupported(_quoted(first) if isinstance(first, exp.Expr) else _word(key, part))
    if isinstance(node, exp.Bracket | exp.Unnest) and len(node.expressions) != 1:
        raise invalid(f"{_quoted(node)} must have one value in its brackets")
    if isinstance(node, exp.Cast):
        target_type(node)
        if written := node.args.get("format"):
            _verify_constant(written, "cast_format", "CAST")
    elif isinstance(node, exp.Extract):
        READERS["part"](node.this.name)


def _word(key: str, part: object) -> str:
    return (part if isinstance(part, str) else key).strip("_").replace("_", " ").upper()


def _quoted(node: exp.Expr) -> str:
    text = node.sql("bigquery").strip() or node.key.upper()
    return f"`{text[:_LONGEST_QUOTE]}{'...' * (len(text) > _LONGEST_QUOTE)}`"
