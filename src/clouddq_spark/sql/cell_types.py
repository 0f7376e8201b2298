"""Finds which values in a user's SQL are the cells of a text file, and what the others are."""

from collections.abc import Iterable
from typing import Literal

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

from clouddq_spark.errors import RuleError
from clouddq_spark.sql.drafts import Types

Sort = Literal["cell", "text", "exact", "float", "date", "timestamp", "wall_clock", "boolean"]

CELL = exp.DataType.Type.NVARCHAR
"""No Spark column has this type, so it can mark cells as types are passed through a query."""

_SORTS: dict[exp.DType, Sort] = {
    **dict.fromkeys(exp.DataType.TEXT_TYPES, "text"),
    **dict.fromkeys(exp.DataType.NUMERIC_TYPES, "exact"),
    **dict.fromkeys(exp.DataType.FLOAT_TYPES, "float"),
    **dict.fromkeys(exp.DataType.TEMPORAL_TYPES, "timestamp"),
    CELL: "cell",
    exp.DType.DATE: "date",
    exp.DType.DATETIME: "wall_clock",
    exp.DType.TIMESTAMPNTZ: "wall_clock",
    exp.DType.BOOLEAN: "boolean",
}


class Sorts:
    """The sort of every value in a tree, worked out before the tree is edited."""

    def __init__(self, tree: exp.Expr, types: Types, outer: str | None, dialect: str) -> None:
        nodes = list(tree.walk())
        for number, node in enumerate(nodes):
            node.meta["number"] = number
        query = exp.select(tree.copy()).from_(f"{outer} AS data") if outer else tree.copy()
        try:
            qualify(query, dialect, schema=dict(types), validate_qualify_columns=False)
            annotate_types(query, schema=dict(types), dialect=dialect)
        except SqlglotError as error:
            raise RuleError(f"The SQL cannot be read: {error}") from None
        self._typed = {node.meta["number"]: node for node in query.walk() if "number" in node.meta}
        self._cell_names = {
            name.lower()
            for columns in types.values()
            for name, type in columns.items()
            if type.this == CELL
        }
        self._sorts: dict[int, Sort | None] = {}
        self._holds_cell: set[int] = set()
        for node in reversed(nodes):
            sort = self._sorts[id(node)] = self._work_out(node)
            if sort == "cell" or any(
                id(child) in self._holds_cell for child in node.iter_expressions()
            ):
                self._holds_cell.add(id(node))

    def __getitem__(self, node: exp.Expr) -> Sort | None:
        return self._sorts.get(id(node))

    def is_untyped(self, node: exp.Expr) -> bool:
        """A cell, or text made from one, such as `substr(code, 1, 2)`."""
        return self[node] in ("cell", "text") and id(node) in self._holds_cell

    def same_row(self, left: exp.Expr, right: exp.Expr) -> bool:
        columns = [self._typed.get(node.meta["number"]) for node in (left, right)]
        tables = {column.table if isinstance(column, exp.Column) else None for column in columns}
        return len(tables) == 1 and None not in tables

    def _work_out(self, node: exp.Expr) -> Sort | None:
        if choices := alternatives(node):
            sorts = [self[choice] for choice in choices]
            return "cell" if "cell" in sorts else next(filter(None, sorts), None)
        if node.is_number:
            return "float" if "e" in node.sql().lower() else "exact"
        typed = self._typed.get(node.meta["number"])
        sort = _SORTS.get(typed.type.this) if typed and typed.type else None
        if isinstance(node, exp.Column):
            return sort or ("cell" if node.name.lower() in self._cell_names else None)
        if isinstance(node, exp.Add | exp.Sub):
            return self._of_sum(node.left, node.right)
        if isinstance(node, exp.Mul | exp.Div | exp.Avg):
            return "float"
        if isinstance(
            node, exp.Sum | exp.Neg | exp.Mod | exp.Abs | exp.Round | exp.Floor | exp.Ceil
        ):
            return "float" if self[node.this] == "float" else "exact"
        return "text" if sort == "cell" and isinstance(node, exp.Func) else sort

    def _of_sum(self, left: exp.Expr, right: exp.Expr) -> Sort | None:
        sorts = (self[left], self[right])
        if isinstance(right, exp.Interval) or isinstance(left, exp.Interval):
            return "timestamp"
        times = [sort for sort in sorts if sort in ("date", "timestamp", "wall_clock")]
        if times:
            return times[0] if "exact" in sorts else None
        return "float" if "float" in sorts else "exact"


def alternatives(node: exp.Expr) -> list[exp.Expr]:
    """For a node that only hands on one of its operands, those operands."""
    found: Iterable[exp.Expr | None] = ()
    match node:
        case exp.Coalesce() | exp.Greatest() | exp.Least():
            found = [node.this, *node.expressions]
        case exp.Case():
            found = [
                *(branch.args["true"] for branch in node.args["ifs"]),
                node.args.get("default"),
            ]
        case exp.If() if not isinstance(node.parent, exp.Case) or node.arg_key != "ifs":
            found = [node.args["true"], node.args.get("false")]
        case exp.Subquery() if isinstance(node.this, exp.Select):
            found = node.this.expressions[:1]
        case exp.Paren() | exp.Alias() | exp.Window() | exp.Filter() | exp.IgnoreNulls():
            found = [node.this]
        case exp.Min() | exp.Max() | exp.Nullif() | exp.Trim() | exp.Lag() | exp.Lead():
            found = [node.this]
    return [operand for operand in found if operand is not None]
