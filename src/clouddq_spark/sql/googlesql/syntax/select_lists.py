"""What a SELECT lists, and what its later clauses mean by an alias or a number."""

from dataclasses import dataclass, replace

from sqlglot import exp

from clouddq_spark.errors import MissingColumnError
from clouddq_spark.sql.googlesql.registry import clause
from clouddq_spark.sql.googlesql.scopes import Columns, Scope, named
from clouddq_spark.sql.googlesql.syntax.operands import implicit_name
from clouddq_spark.sql.googlesql.values import Value, invalid, struct

clause(exp.Alias, parts="alias")
clause(exp.Star, "`*`, `t.*`, `* EXCEPT`, `* REPLACE`", "except_ replace")


@dataclass(frozen=True)
class Item:
    name: str
    value: Value
    node: exp.Expr | None = None  # None for a column that came from a star.


class SelectList:
    def __init__(self, select: exp.Expr, scope: Scope) -> None:
        self.items = [item for node in select.expressions for item in _items(node, scope)]
        self.columns: Columns = [(item.name, item.value) for item in self.items]
        self.as_struct = select.text("kind").upper() == "STRUCT"
        self.of_values = bool(select.args.get("kind"))
        # The clauses after WHERE can also use the list's aliases.
        self.scope = replace(scope, aliases=[(x.name, x.value) for x in self.items if x.node])

    @property
    def outputs(self) -> Columns:
        return [("", struct(self.columns))] if self.as_struct else self.columns

    def key(self, node: exp.Expr, scope: Scope) -> Value:
        """An item of GROUP BY or ORDER BY."""
        if isinstance(node, exp.Literal) and node.is_int:
            if not 1 <= int(node.name) <= len(self.items):
                raise invalid(f"there is no column number {node.name}")
            return self.items[int(node.name) - 1].value
        bare = isinstance(node, exp.Column) and not node.table
        if bare and (value := named(self.scope.aliases, node.name)):
            return value
        same = (item.value for item in self.items if item.node == node)
        return next(same, None) or scope.value(node)


def _items(node: exp.Expr, scope: Scope) -> list[Item]:
    star = node if isinstance(node, exp.Star) else node.expression or node.this
    if not (isinstance(node, exp.Star | exp.Column | exp.Dot) and isinstance(star, exp.Star)):
        return [Item(implicit_name(node), scope.value(node.unalias()), node.unalias())]
    columns = _starred(node, scope)
    dropped = [column.name for column in star.args.get("except_") or []]
    replaced = {x.alias.lower(): scope.value(x.this) for x in star.args.get("replace") or []}
    names = [name.lower() for name, _ in columns]
    for name in (*dropped, *replaced):
        if name.lower() not in names:
            raise MissingColumnError(name, names)
    kept = set(names) - set(map(str.lower, dropped))
    return [Item(n, replaced.get(n.lower(), value)) for n, value in columns if n.lower() in kept]


def _starred(node: exp.Expr, scope: Scope) -> Columns:
    if isinstance(node, exp.Star):
        return scope.columns
    owner = node.this
    if isinstance(node, exp.Column):
        *path, _ = (part.name for part in node.parts)
        if len(path) == 1 and (source := scope.source(path[0])):
            return source.star
        owner = exp.column(*reversed(path))
    value = scope.value(owner)
    if value.kind != "STRUCT":
        raise invalid(f".* takes a table or a STRUCT, not {value.kind}")
    return value.fields()
