"""SELECT, WITH and set operations."""

from dataclasses import replace

from sqlglot import exp

from clouddq_spark.sql.googlesql.aggregation import NeedsRelation
from clouddq_spark.sql.googlesql.coercion import coerce, supertype
from clouddq_spark.sql.googlesql.functions.comparisons import SortKey, joined
from clouddq_spark.sql.googlesql.parsing import as_call
from clouddq_spark.sql.googlesql.registry import clause, find_function
from clouddq_spark.sql.googlesql.scopes import Relation, Scope
from clouddq_spark.sql.googlesql.syntax.calls import row_count, sort_key
from clouddq_spark.sql.googlesql.syntax.operators import condition
from clouddq_spark.sql.googlesql.syntax.select_lists import SelectList
from clouddq_spark.sql.googlesql.syntax.sources import From
from clouddq_spark.sql.googlesql.types import distinct_names
from clouddq_spark.sql.googlesql.values import Call, Value, invalid, listed
from clouddq_spark.sql.quoting import ident

_SELECT_ALL = exp.select("*")

clause(exp.With, "`WITH`, but not `RECURSIVE`")
clause(exp.CTE, parts="alias")
clause(exp.Where)
clause(exp.Group, "`GROUP BY` expressions, aliases, numbers or `ALL`", "all")
clause(exp.Rollup, "`ROLLUP`, `CUBE`, `GROUPING SETS`")
clause(exp.Cube)
clause(exp.GroupingSets)
clause(exp.Having, "`HAVING` and `QUALIFY`, with aliases")
clause(exp.Qualify)


def whole_query(node: exp.Expr, scope: Scope) -> str:
    """The query with its columns called what the user called them."""
    relation = query(node, scope)
    source = relation.source("", "_result")
    names = distinct_names([name for name, _ in source.star])
    if names == relation.spark_names:
        return relation.sql
    columns = _aliased([value for _, value in source.star], names)
    return f"SELECT {columns} FROM ({relation.sql}) AS _result"


def _aliased(values: list[Value], names: list[str]) -> str:
    return listed(f"{value} AS {ident(name)}" for value, name in zip(values, names, strict=True))


def query(node: exp.Expr, outer: Scope) -> Relation:
    if outer.in_lambda:
        raise NeedsRelation
    definitions = []
    for definition in node.args["with_"].expressions if node.args.get("with_") else []:
        relation, name = query(definition.this, outer), outer.new_name(definition.alias)
        definitions.append(f"{name} AS ({relation.sql})")
        known = {definition.alias.lower(): replace(relation, sql=name)}
        outer = replace(outer, queries=outer.queries | known)
    if isinstance(node, exp.Select):
        body = Select(node, outer).relation()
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
        return f"(SELECT {_aliased(values, result.spark_names)} FROM ({side.sql}) AS _side)"

    return replace(result, sql=f" {name} ".join(map(fitted, sides)))


def _sorted(node: exp.Expr, inner: Relation, outer: Scope) -> Relation:
    """With the ORDER BY and LIMIT that follow a set operation or brackets."""
    if not (node.args.get("order") or node.args.get("limit")):
        return inner
    alias = outer.new_name("")
    source = inner.source("", alias)
    listing = SelectList(_SELECT_ALL, outer.inner().adding(source))
    keys = order_keys(node, listing)
    return replace(inner, sql=f"SELECT * FROM ({inner.sql}) AS {alias}{_ending(node, keys)}")


def order_keys(node: exp.Expr, listing: SelectList) -> list[SortKey]:
    items = node.args["order"].expressions if node.args.get("order") else []
    return [sort_key(item, listing.key(item.this, listing.scope)) for item in items]


def _ending(node: exp.Expr, keys: list[SortKey]) -> str:
    counts = [(word, row_count(node.args.get(word.lower()))) for word in ("LIMIT", "OFFSET")]
    limits = "".join(f" {word} {count}" for word, count in counts if count is not None)
    return (f" ORDER BY {listed(keys)}" if keys else "") + limits


class Select:
    """One SELECT, without its WITH."""

    def __init__(self, node: exp.Expr, outer: Scope) -> None:
        self.node = node
        windows = {window.name.lower(): window for window in node.args.get("windows") or []}
        source = From(query, replace(outer.inner(), windows=windows))
        if first := node.args.get("from_"):
            source.read(first.this, node.args.get("joins") or [])
        self.scope = scope = source.scope
        self.reads_outer_row = scope.uses.outer_columns > 0
        tests = source.deferred
        if where := node.args.get("where"):
            tests.append(condition(where.this, scope))
        self.rows = f" FROM {source.sql}" * bool(first)
        self.rows += f" WHERE {joined('AND', tests)}" if tests else ""
        self.listing = SelectList(node, scope)

    def relation(self) -> Relation:
        keys = order_keys(self.node, self.listing)
        if not keys and not self.node.args.get("qualify"):
            return self._plain([], _ending(self.node, []))
        alias = self.scope.new_name("")
        inner, keys = self.unsorted(alias)
        result = replace(inner, columns=inner.columns[: len(self.listing.outputs)])
        names = listed(ident(alias, name) for name in result.spark_names)
        sql = f"SELECT {names} FROM ({inner.sql}) AS {alias}{_ending(self.node, keys)}"
        return replace(result, sql=sql)

    def unsorted(self, alias: str) -> tuple[Relation, list[SortKey]]:
        """The rows with one more column for each sort key, and the keys as seen under `alias`."""
        keys = order_keys(self.node, self.listing)
        extra = [key.value for key in keys]
        if qualify := self.node.args.get("qualify"):
            tested = self._plain(
                [*extra, condition(qualify.this, self.listing.scope)], distinct=False
            )
            *names, test = map(ident, tested.spark_names)
            sql = f"{self._head} {listed(names)} FROM ({tested.sql}) WHERE {test}"
            relation = replace(tested, sql=sql, columns=tested.columns[:-1])
        else:
            relation = self._plain(extra)
        names = relation.spark_names[len(self.listing.outputs) :]
        return relation, [
            replace(key, value=Value(ident(alias, name), key.value.type))
            for key, name in zip(keys, names, strict=True)
        ]

    @property
    def _head(self) -> str:
        return "SELECT DISTINCT" if self.node.args.get("distinct") else "SELECT"

    def _plain(self, extra: list[Value], ending: str = "", *, distinct: bool = True) -> Relation:
        rows = self.rows + self._grouping()
        if having := self.node.args.get("having"):
            rows += f" HAVING {condition(having.this, self.listing.scope)}"
        columns = [*self.listing.outputs, *(("", value) for value in extra)]
        result = Relation("", [(name, x.type) for name, x in columns], self.listing.of_values)
        items = _aliased([value for _, value in columns], result.spark_names)
        return replace(result, sql=f"{self._head if distinct else 'SELECT'} {items}{rows}{ending}")

    def _grouping(self) -> str:
        group = self.node.args.get("group")
        if not group:
            return ""
        if group.args.get("all"):
            keys = [x.value.sql for x in self.listing.items if not x.node or _is_key(x.node)]
        else:
            keys = [self._group_key(item) for item in group.expressions]
        return f" GROUP BY {listed(keys)}" if keys else ""

    def _group_key(self, node: exp.Expr) -> str:
        if isinstance(node, exp.Rollup | exp.Cube | exp.Tuple):
            word = "" if isinstance(node, exp.Tuple) else node.key.upper()
            return f"{word}({listed(map(self._group_key, node.expressions))})"
        if isinstance(node, exp.GroupingSets):
            return (
                f"GROUPING SETS ({listed(self._group_key(x.unnest()) for x in node.expressions)})"
            )
        value = self.listing.key(node, self.scope)
        # Spark would take a bare number for a column's position.
        return f"CAST({value} AS BIGINT)" if type(value.constant) is int else value.sql


def _is_key(node: exp.Expr) -> bool:
    """Whether GROUP BY ALL groups by this item."""
    parts = list(node.walk(prune=lambda part: isinstance(part, exp.Query)))
    functions = [find_function(call[0])[0] for call in map(as_call, parts) if call]
    aggregates = any(function and function.role != "scalar" for function in functions)
    return not aggregates and node.find(exp.Column) is not None
