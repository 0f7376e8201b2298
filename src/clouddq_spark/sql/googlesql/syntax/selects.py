"""One SELECT and its clauses."""

from dataclasses import replace

from sqlglot import exp

from clouddq_spark.sql.googlesql.call_nodes import as_call
from clouddq_spark.sql.googlesql.functions.comparisons import SortKey, joined
from clouddq_spark.sql.googlesql.registry import clause, find_function
from clouddq_spark.sql.googlesql.scopes import Relation, Scope
from clouddq_spark.sql.googlesql.syntax.calls import row_count, sort_key
from clouddq_spark.sql.googlesql.syntax.operators import condition
from clouddq_spark.sql.googlesql.syntax.select_lists import SelectList
from clouddq_spark.sql.googlesql.syntax.sources import From, Query
from clouddq_spark.sql.googlesql.values import Value, constant, listed, struct, unsupported
from clouddq_spark.sql.quoting import ident

clause(exp.Where)
clause(exp.Group, "`GROUP BY` expressions, aliases, numbers or `ALL`", "all")
clause(exp.Rollup, "`ROLLUP`, `CUBE`, `GROUPING SETS`")
clause(exp.Cube)
clause(exp.GroupingSets)
clause(exp.Having, "`HAVING` and `QUALIFY`, with aliases")
clause(exp.Qualify)


def aliased(values: list[Value], names: list[str]) -> str:
    return listed(f"{value} AS {ident(name)}" for value, name in zip(values, names, strict=True))


def order_keys(node: exp.Expr, listing: SelectList) -> list[SortKey]:
    items = node.args["order"].expressions if node.args.get("order") else []
    return [sort_key(item, listing.key(item.this, listing.scope)) for item in items]


def limits_and_order(node: exp.Expr, keys: list[SortKey]) -> str:
    counts = [(word, row_count(node.args.get(word.lower()))) for word in ("LIMIT", "OFFSET")]
    limits = "".join(f" {word} {number}" for word, number in counts if number is not None)
    return (f" ORDER BY {listed(keys)}" if keys else "") + limits


class Select:
    """One SELECT, without its WITH."""

    def __init__(self, node: exp.Expr, outer: Scope, query: Query) -> None:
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
        self._is_filtered = bool(tests)
        self.listing = SelectList(node, scope)

    @property
    def is_correlated(self) -> bool:
        return self.scope.uses.outer_columns > 0

    @property
    def is_total(self) -> bool:
        """Whether it aggregates all of its rows into one."""
        return self.scope.uses.aggregates and not self.node.args.get("group")

    def relation(self) -> Relation:
        keys = order_keys(self.node, self.listing)
        if not keys and not self.node.args.get("qualify"):
            return self._plain([], limits_and_order(self.node, []))
        alias = self.scope.new_name("")
        inner, keys = self.unsorted(alias)
        result = replace(inner, columns=inner.columns[: len(self.listing.outputs)])
        names = listed(ident(alias, name) for name in result.spark_names)
        sql = f"SELECT {names} FROM ({inner.sql}) AS {alias}{limits_and_order(self.node, keys)}"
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
        columns = [*self.listing.outputs, *(("", value) for value in extra)]
        result = Relation("", [(name, x.type) for name, x in columns], self.listing.of_values)
        values, rows = [value for _, value in columns], self.rows + self._grouping()
        having = self.node.args.get("having")
        test = condition(having.this, self.listing.scope) if having else constant(True)
        if self.is_total and self.is_correlated:
            values, rows = self._never_empty(values, test)
        elif having:
            rows += f" HAVING {test}"
        items = aliased(values, result.spark_names)
        return replace(result, sql=f"{self._head if distinct else 'SELECT'} {items}{rows}{ending}")

    def _never_empty(self, values: list[Value], test: Value) -> tuple[list[Value], str]:
        """Where no row matches, Spark 3.5 loses the one row of a correlated total that is nested
        in another query. So that row is supplied, to be used if there is no other."""
        row = struct([("", value) for value in (*values, test)])
        real = f"SELECT 0 AS _rank, {row} AS _row{self.rows}"
        empty = f"SELECT 1, {row}{self.rows} {'AND' if self._is_filtered else 'WHERE'} FALSE"
        *values, test = (field for _, field in Value("_total", row.type).fields())
        total = f"SELECT min_by(_row, _rank) AS _total FROM ({real} UNION ALL {empty})"
        return values, f" FROM ({total}) WHERE {test}"

    def _grouping(self) -> str:
        group = self.node.args.get("group")
        if not group:
            return ""
        if group.args.get("all"):
            keys = [x.value.sql for x in self.listing.items if not x.node or _is_key(x.node)]
            if not keys and not self.scope.uses.aggregates:
                raise unsupported("GROUP BY ALL with neither a column nor an aggregate")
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
