"""Fits a user's SQL to the tables of a run, and gives it back as Spark SQL."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import pairwise

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from clouddq_spark.checks.tables import Sql
from clouddq_spark.errors import RuleError
from clouddq_spark.sql.cell_types import CELL, Sorts
from clouddq_spark.sql.cells import CellReader
from clouddq_spark.sql.drafts import Draft, GoogleSqlDraft, SparkDraft, Types
from clouddq_spark.sql.parsing import bare_text, outside_subqueries, span, tokenize
from clouddq_spark.sql.quoting import ident, literal
from clouddq_spark.sql.tables import Table

_HAS_SUBQUERY = re.compile(r"\b(select|from)\b", re.IGNORECASE)
_NOT_PLAIN = re.compile(
    r"`[^`]*`|(?P<word>\b(select|over)\b|\(\s*from\b|\b(rand\w*|uuid|monotonically\w*)\s*\()",
    re.IGNORECASE,
)
_OTHER_AGGREGATES = ("every", "mean", "some", "std", "try_avg", "try_sum")
"""Spark's names that sqlglot does not know as aggregates."""
_CLOCKS = {"current_timestamp": "{}", "now": "{}", "current_date": "CAST({} AS DATE)"}


@dataclass(frozen=True)
class Relation:
    """What may follow FROM, and the table whose columns it has."""

    table: Table
    sql: str


@dataclass(frozen=True)
class Fitted:
    text: str
    unreadable: tuple[str, ...] = ()
    """Conditions: a cell that the text reads as a number or a date is neither that nor NULL."""

    @property
    def is_plain(self) -> bool:
        """Whether it can stand inside an aggregate function, and so share a scan."""
        return not any(found["word"] for found in _NOT_PLAIN.finditer(self.text))


@dataclass(frozen=True)
class Setting:
    table: Table
    rows: Callable[[], str]
    """The checked rows, for a FROM clause."""
    other: Callable[[tuple[str, ...]], Relation]
    now: datetime


def read_sql(sql: Sql, *, query: bool) -> Draft:
    """Raises RuleError for what is wrong with the SQL whatever the tables hold."""
    text = bare_text(sql, query=query)
    kind = GoogleSqlDraft if sql.dialect == "bigquery" else SparkDraft
    draft = kind(text if query else f"({text})")
    if query and not isinstance(draft.tree, exp.Query | exp.Values):
        raise RuleError("The SQL must be a query.")
    return draft


def fit(sql: Sql, setting: Setting, *, query: bool = False) -> Fitted:
    try:
        fitted = _fit(sql, setting, query=query)
    except RuleError as error:
        raise RuleError(f"{sql.at}: {error}") if sql.at else error from None
    except RecursionError:
        raise RuleError("The SQL is nested too deeply.") from None
    return Fitted(_with_clock(fitted.text, setting), fitted.unreadable)


def _fit(sql: Sql, setting: Setting, *, query: bool) -> Fitted:
    text, table = bare_text(sql, query=query), setting.table
    needs_tree = (
        query or table.has_cells or _HAS_SUBQUERY.search(text) or ("`" in text and "." in text)
    )
    if sql.dialect == "spark" and not needs_tree:
        return Fitted(f"({text})")
    draft = read_sql(sql, query=query)
    outer = None if query else "_dq_row"
    relations = _name_tables(draft, sql, setting)
    tables = {name: relation.table for name, relation in relations.items()}
    if outer:
        tables[outer] = table
    _resolve_struct_paths(draft, table)
    unreadable = _read_cells(draft, tables, outer, sql.dialect)
    text = draft.finish(lambda: _types(tables, draft.tree, cell="string"), outer)
    text = re.sub(r"`?\b(_dq_from_\d+)\b`?", lambda name: relations[name[1]].sql, text)
    return Fitted(text if query else f"({text})", unreadable)


def _name_tables(draft: Draft, sql: Sql, setting: Setting) -> dict[str, Relation]:
    relations: dict[str, Relation] = {}
    for node in list(real_tables(draft.tree)):
        name = tuple(part.name for part in node.parts)
        if [part.lower() for part in name] == [sql.rows_name]:
            relation = Relation(setting.table, setting.rows())
        else:
            relation = setting.other(name)
        relations[key := f"_dq_from_{len(relations)}"] = relation
        draft.rename_table(node, key)
    return relations


def real_tables(tree: exp.Expr) -> Iterator[exp.Table]:
    """Not the query's own WITH names, table functions, or paths into an outer row's arrays."""
    for table in tree.find_all(exp.Table):
        if isinstance(table.this, exp.Identifier | exp.Dot) and not table.args.get("version"):
            first = table.parts[0].name.lower()
            if first not in (_row_names(table) if table.db else _with_names(table)):
                yield table


def _with_names(table: exp.Table) -> Iterator[str]:
    node: exp.Expr = table
    while (parent := node.parent) is not None:
        if isinstance(parent, exp.With):
            # A WITH query sees only those before it, so `WITH data AS (... FROM data)` reads ours.
            visible = parent.expressions if parent.recursive else parent.expressions[: node.index]
            yield from (query.alias.lower() for query in visible)
        elif isinstance(parent, exp.Query) and not isinstance(node, exp.With):
            yield from (query.alias.lower() for query in parent.ctes)
        node = parent


def _row_names(table: exp.Table) -> Iterator[str]:
    yield "data"
    select = table.find_ancestor(exp.Select)
    while select:
        clauses = [select.args.get("from_"), *(select.args.get("joins") or [])]
        sources = [clause.this for clause in clauses if clause and clause.this is not table]
        yield from (source.alias.lower() for source in sources if source.alias)
        select = select.find_ancestor(exp.Select)


def _resolve_struct_paths(draft: Draft, table: Table) -> None:
    for node in list(draft.tree.find_all(exp.Column)):
        # GoogleSQL's parser splits a quoted name at its dots.
        name = (
            ".".join(part.name for part in node.parts)
            if node.meta.get("quoted_column")
            else node.name
        )
        if "." in name and (column := table.find(name)):
            draft.rename_column(node, column.path)


def _read_cells(
    draft: Draft, tables: dict[str, Table], outer: str | None, dialect: str
) -> tuple[str, ...]:
    cells = [column for table in tables.values() for column in table.columns if column.is_cell]
    if not cells:
        return ()
    sorts = Sorts(draft.tree, _types(tables, draft.tree, cell=CELL.value), outer, dialect)
    reader = CellReader(draft, sorts, cells[0].spelling)
    reader.rewrite(is_condition=outer is not None)
    return tuple(
        f"{column.sql} IS NOT NULL AND {reader.reading(column.sql, sort)} IS NULL"
        for name, sort in reader.columns_read.items()
        if outer and (column := tables[outer].find(name)) and column.is_cell
    )


def _types(tables: dict[str, Table], tree: exp.Expr, *, cell: str) -> Types:
    """The columns that the tree can reach: on a wide table, all of them would cost every rule."""
    names = {identifier.name.lower() for identifier in tree.find_all(exp.Identifier)}
    whole_row = any(c.name.lower() == "data" and not c.table for c in tree.find_all(exp.Column))
    everything = whole_row or tree.find(exp.Star, exp.Select) is not None
    return {
        key: {
            column.name: _type(cell if column.is_cell else column.type)
            for number, column in enumerate(table.columns)
            if everything or not number or column.name.lower() in names
        }
        for key, table in tables.items()
    }


@cache
def _type(spark_type: str) -> exp.DataType:
    if spark_type == CELL.value:
        return exp.DataType(this=CELL)
    return exp.DataType.build(spark_type, dialect="spark", udt=True)


def _with_clock(text: str, setting: Setting) -> str:
    """Stops the clock and seeds `rand()`, so that counts and rows that are fetched later agree."""
    if not re.search("current_|now|rand", text, re.IGNORECASE):
        return text
    tokens = tokenize(f"({text})  .  .")
    for before, token, after, close in reversed(
        list(zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False))
    ):
        word = text[token.start - 1 : token.end].lower()
        called = (after.text, close.text) == ("(", ")")
        bare = word != "now" and after.text != "(" and not setting.table.find(word)
        if word in _CLOCKS and before.text.upper() not in (".", "AS") and (called or bare):
            clock = _CLOCKS[word].format(literal(setting.now))
            text = text[: token.start - 1] + clock + text[(close if called else token).end :]
        elif word in ("rand", "random", "randn") and called:
            seed = setting.now.microsecond + token.start
            text = f"{text[: after.end]}{seed}{text[after.end :]}"
    return text


def within_partition(text: str, partition: str) -> str:
    """Makes every window of an expression see only the rows that agree on `partition`."""
    tokens = outside_subqueries(tokenize(text))
    for (over, bracket), after in reversed(list(zip(pairwise(tokens), tokens[2:], strict=False))):
        if (over.token_type, bracket.token_type) == (TokenType.OVER, TokenType.L_PAREN):
            if after.token_type == TokenType.PARTITION_BY:
                text = f"{text[: after.end + 1]} {partition},{text[after.end + 1 :]}"
            else:
                text = (
                    f"{text[: bracket.end + 1]}PARTITION BY {partition} {text[bracket.end + 1 :]}"
                )
    return text


def split_aggregates(text: str, name: Callable[[int], str]) -> tuple[str, list[str]]:
    """An expression with `name(i)` in place of its i-th aggregate, and those aggregates."""
    spans = set()
    for function in SparkDraft(text).tree.find_all(exp.AggFunc, exp.Anonymous):
        if isinstance(function, exp.Anonymous) and function.name.lower() not in _OTHER_AGGREGATES:
            continue
        whole: exp.Expr = function
        while span(whole) is None and whole.parent:
            whole = whole.parent
        if not isinstance(whole, exp.Window) and not whole.find_ancestor(exp.Select):
            spans.add(span(whole) or (0, 0))
    aggregates = list(dict.fromkeys(text[start:end] for start, end in sorted(spans)))
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + ident(name(aggregates.index(text[start:end]))) + text[end:]
    return text, aggregates
