"""A user's SQL while it is being fitted to real tables. One kind of draft for each dialect."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import pairwise

from sqlglot import exp

from clouddq_spark.errors import RuleError
from clouddq_spark.sql.parsing import parse_spark, span
from clouddq_spark.sql.quoting import ident

Macro = Callable[..., str]
"""Gives Spark SQL, given the Spark SQL of its operands."""
Types = dict[str, dict[str, exp.DataType]]

_INNERMOST_CALL = re.compile(
    r"_dq_call\(((?:(?!_dq_call\().)*?), _dq_end_(\d+)\(\)\)", re.DOTALL | re.IGNORECASE
)
_NEXT_OPERAND = ", _dq_next(), "


class Draft(ABC):
    """Macros go in as marked calls, and are written out once their operands are Spark SQL."""

    tree: exp.Expr

    def __init__(self) -> None:
        self._macros: list[Macro] = []

    def replace(
        self, node: exp.Expr, operands: Sequence[exp.Expr], macro: Macro, type: str
    ) -> None:
        """Put `macro(*operands)`, a value of a Spark `type`, in place of a node that holds them."""
        self._macros.append(macro)
        self._mark(node, operands, f"_dq_end_{len(self._macros) - 1}", type)

    def finish(self, types: Callable[[], Types], outer: str | None) -> str:
        text, replaced = self._spark_sql(types, outer), len(self._macros)
        while replaced:
            text, replaced = _INNERMOST_CALL.subn(self._expand, text)
        return text

    def _expand(self, call: re.Match[str]) -> str:
        operands = re.split(re.escape(_NEXT_OPERAND), call[1], flags=re.IGNORECASE)
        return f"({self._macros[int(call[2])](*operands)})"

    def rename_table(self, table: exp.Table, name: str) -> None:
        if not table.alias:
            table.set("alias", exp.TableAlias(this=exp.to_identifier(table.name)))
        table.set("this", exp.to_identifier(name))
        table.set("db", None)
        table.set("catalog", None)

    def rename_column(self, column: exp.Column, path: Sequence[str]) -> None:
        """Make a name with dots in it the column, or the path into a struct, that it is."""
        table, name, *fields = (exp.to_identifier(part, quoted=True) for part in ("data", *path))
        whole: exp.Expr = exp.Column(this=name, table=table)
        column.replace(exp.Dot.build([whole, *fields]) if fields else whole)

    def says_not_between(self, between: exp.Between) -> bool:
        """Whether replacing the node takes a NOT with it."""
        return False

    @abstractmethod
    def _mark(self, node: exp.Expr, operands: Sequence[exp.Expr], end: str, type: str) -> None: ...

    @abstractmethod
    def _spark_sql(self, types: Callable[[], Types], outer: str | None) -> str: ...


class SparkDraft(Draft):
    """Edits the text in place, so that all the rest runs exactly as it was written."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text, self.tree = text, parse_spark(text)
        self._edits: list[tuple[int, int, int, str]] = []

    def says_not_between(self, between: exp.Between) -> bool:
        words = self.text[self._span(between.this)[1] : self._span(between.args["low"])[0]]
        return "not" in words.lower().split()

    def rename_table(self, table: exp.Table, name: str) -> None:
        self._overwrite(table, name if table.alias else f"{name} AS {ident(table.name)}")
        super().rename_table(table, name)

    def rename_column(self, column: exp.Column, path: Sequence[str]) -> None:
        if len(path) > 1:
            self._overwrite(column, f"data.{ident(*path)}")

    def _overwrite(self, node: exp.Expr, text: str) -> None:
        start, end = self._span(node)
        self._edits.append((start, end, 0, text))

    def _mark(self, node: exp.Expr, operands: Sequence[exp.Expr], end: str, type: str) -> None:
        spans = [self._span(operand) for operand in operands]
        start, stop = span(node) or (spans[0][0], spans[-1][1])
        # Where edits touch, an outer call opens before an inner one and closes after it.
        self._edits.append((start, spans[0][0], start - stop, "_dq_call("))
        for (_, left), (right, _) in pairwise(spans):
            self._edits.append((left, right, 0, _NEXT_OPERAND))
        self._edits.append((spans[-1][1], stop, stop - start, f", {end}())"))

    def _span(self, node: exp.Expr) -> tuple[int, int]:
        if isinstance(node, exp.Binary) and not span(node):
            return self._span(node.left)[0], self._span(node.right)[1]
        if found := span(node):
            return found
        raise RuleError(f"Put brackets around {node.sql('spark')} in the rule's SQL.")

    def _spark_sql(self, types: Callable[[], Types], outer: str | None) -> str:
        pieces, done = [], 0
        for start, end, _, text in sorted(self._edits):
            pieces += [self.text[done:start], text]
            done = end
        return "".join(pieces) + self.text[done:]


class GoogleSqlDraft(Draft):
    def __init__(self, text: str) -> None:
        from clouddq_spark.sql import googlesql

        super().__init__()
        self.tree = googlesql.parse(text)
        googlesql.verify(self.tree)

    def _mark(self, node: exp.Expr, operands: Sequence[exp.Expr], end: str, type: str) -> None:
        call = _ours(exp.Anonymous(this="_dq_call"))
        typed = _ours(exp.TryCast(this=call, to=exp.DataType.build(type, dialect="spark")))
        # An operand may itself have been replaced since it was found.
        operands = [_latest(operand) for operand in operands]
        node = _latest(node)
        node.replace(typed)
        if node is self.tree:
            self.tree = typed
        node.meta["replaced_by"] = [typed]
        for operand, after in zip(
            operands, [*["_dq_next"] * (len(operands) - 1), end], strict=True
        ):
            call.append("expressions", operand)
            call.append("expressions", _ours(exp.Anonymous(this=after)))

    def _spark_sql(self, types: Callable[[], Types], outer: str | None) -> str:
        from clouddq_spark.sql import googlesql

        for node in self.tree.walk():
            node.meta.pop("replaced_by", None)
        return googlesql.translate(self.tree, types(), outer=outer)


def _ours(node: exp.Expr) -> exp.Expr:
    node.meta["spark"] = True
    return node


def _latest(node: exp.Expr) -> exp.Expr:
    while "replaced_by" in node.meta:
        node = node.meta["replaced_by"][0]
    return node
