"""FROM and JOIN."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from sqlglot import exp

from clouddq_spark.errors import MissingColumnError
from clouddq_spark.sql.googlesql.coercion import as_kind
from clouddq_spark.sql.googlesql.functions.comparisons import compare, joined
from clouddq_spark.sql.googlesql.functions.conditionals import coalesce
from clouddq_spark.sql.googlesql.registry import clause
from clouddq_spark.sql.googlesql.scopes import ROW, Columns, Relation, Scope, Source, named
from clouddq_spark.sql.googlesql.syntax.operators import condition
from clouddq_spark.sql.googlesql.types import INT64, NULL
from clouddq_spark.sql.googlesql.values import Call, Value, invalid, listed, unsupported
from clouddq_spark.sql.quoting import ident

clause(exp.From)
clause(exp.Table, "Tables, also with backticks and dashes", "alias db catalog joins")
clause(exp.TableAlias, parts="columns")
clause(exp.Join, "Inner, `LEFT`, `RIGHT`, `FULL` and `CROSS` joins; `USING`", "on side kind using")
clause(
    exp.Unnest,
    "`UNNEST`, `WITH OFFSET`, and paths to arrays such as `FROM t, t.items`",
    "alias offset offset_base explode_array",
)

Query = Callable[[exp.Expr, Scope], Relation]


def unnested(node: exp.Expr, scope: Scope) -> Value:
    array = as_kind(Call("UNNEST"), scope.value(node.expressions[0]), ["ARRAY"])
    if array.type.element == NULL:
        return Value(f"CAST({array} AS ARRAY<BIGINT>)", replace(array.type, fields=(("", INT64),)))
    return array


def element_sources(node: exp.Expr, element: Value, offset: str) -> list[Source]:
    """The names that an UNNEST brings into scope."""
    sources = [Source.of_element("".join(node.alias_column_names), element)]
    if name := node.args.get("offset"):
        sources.append(Source.of_element(name.name, Value(offset, INT64)))
    return sources


def is_unconditional(join: exp.Expr) -> bool:
    return not join.args.get("using") and join.args.get("on") in (None, exp.true())


@dataclass
class From:
    query: Query
    scope: Scope
    sql: str = ""
    # Conditions of inner joins that use the outer row, which Spark 3.5 takes only in WHERE.
    deferred: list[Value] = field(default_factory=list)

    def read(self, first: exp.Expr, joins: list[exp.Expr]) -> "From":
        self.sql, sources = self._item(first)
        self.scope = self.scope.adding(*sources)
        for position, join in enumerate(joins):
            only_inner = all(
                later.text("side").upper() in ("", "LEFT") for later in joins[position:]
            )
            self._join(join, can_defer=only_inner and not join.args.get("side"))
        return self

    def _item(self, node: exp.Expr, *, keep_empty: bool = False) -> tuple[str, list[Source]]:
        alias = self.scope.new_name(node.alias or "".join(node.alias_column_names))
        if isinstance(node, exp.Unnest):
            array = unnested(node, self.scope)
            element = Value(f"{alias}._element", array.type.element)
            sql = f"posexplode{'_outer' * keep_empty}({array}) AS {alias}(_offset, _element)"
            return sql, element_sources(node, element, f"{alias}._offset")
        if isinstance(node, exp.Table):
            sql, source = self._table(node, alias)
            return f"{sql} AS {alias}", [source]
        if not isinstance(node, exp.Subquery):
            raise invalid(f"{node.sql('bigquery')} is out of place")
        if isinstance(inner := node.this, exp.Table | exp.Unnest) or inner.args.get("joins"):
            nested = From(self.query, replace(self.scope, sources=(), columns=[]))
            nested.read(inner, inner.args.get("joins") or [])
            self.deferred += nested.deferred
            return f"({nested.sql})", list(nested.scope.sources)
        relation = self.query(node, replace(self.scope, sources=(), columns=[]))
        return f"({relation.sql}) AS {alias}", [relation.source(node.alias, alias)]

    def _table(self, node: exp.Table, alias: str) -> tuple[str, Source]:
        name = ".".join(part.name for part in node.parts)
        if known := self.scope.queries.get(name.lower()):
            return known.sql, known.source(node.alias_or_name, alias)
        table = Relation(name, self.scope.columns_of(name))
        names = [own for own, _ in table.columns]
        if ROW in map(str.lower, names):
            pairs = zip(names, table.spark_names, strict=True)
            renamed = listed(f"{ident(alias, own)} AS {ident(new)}" for own, new in pairs)
            name = f"(SELECT {renamed} FROM {name} AS {alias})"
        return name, table.source(node.alias_or_name, alias)

    def _join(self, join: exp.Expr, *, can_defer: bool) -> None:
        side, left = join.text("side").upper(), self.scope
        if join.text("kind").upper() not in ("", "CROSS", "INNER", "OUTER"):
            raise unsupported(f"{join.text('kind').upper()} JOIN")
        lateral = isinstance(join.this, exp.Unnest) and side in ("", "LEFT")
        keep_empty = lateral and side == "LEFT" and is_unconditional(join)
        sql, sources = self._item(join.this, keep_empty=keep_empty)
        self.scope = left.adding(*sources)
        outer_columns = left.uses.outer_columns
        on = None
        if names := join.args.get("using"):
            on = self._using([name.name for name in names], left.columns, side)
        elif not is_unconditional(join):
            on = condition(join.args["on"], self.scope)
        if on and can_defer and left.uses.outer_columns > outer_columns:
            self.deferred.append(on)
            on = None
        if keep_empty or not (on or side):
            self.sql += f" CROSS JOIN {'LATERAL ' * lateral}{sql}"
        else:
            self.sql += f" {side or 'INNER'} JOIN {'LATERAL ' * lateral}{sql} ON {on or 'TRUE'}"

    def _using(self, names: list[str], left: Columns, side: str) -> Value:
        right = self.scope.columns[len(left) :]
        tests, merged = [], []
        for name in names:
            a, b = _required(left, name), _required(right, name)
            tests.append(compare("=", a, b))
            merged.append((name, {"RIGHT": b, "FULL": coalesce(Call("USING"), a, b)}.get(side, a)))
        used = set(map(str.lower, names))
        others = [column for column in self.scope.columns if column[0].lower() not in used]
        self.scope = replace(self.scope, columns=merged + others)
        return joined("AND", tests)


def _required(columns: Columns, name: str) -> Value:
    if value := named(columns, name):
        return value
    raise MissingColumnError(name, [own for own, _ in columns])
