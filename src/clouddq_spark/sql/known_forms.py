"""Recognises the SQL that CloudDQ users write for duplicates, foreign keys and bad rows.

A form is recognised only when nothing in it is left over. All other SQL runs as it is written.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from clouddq_spark.checks.row_tests import InTable
from clouddq_spark.checks.tables import Sql
from clouddq_spark.errors import RuleError
from clouddq_spark.sql.parsing import tokenize
from clouddq_spark.sql.scopes import Tables
from clouddq_spark.sql.tables import Column, Table
from clouddq_spark.sql.user_sql import read_sql

# Only these are equal in the same way in a join, a GROUP BY and either dialect.
_KEY_KINDS = ("integer", "text", "date", "timestamp", "boolean")


class _OtherFormError(Exception):
    pass


@dataclass(frozen=True)
class Duplicates:
    key: tuple[str, ...]
    returns: Literal["keys", "rows"]
    """One row for each repeated key, NULLs included; or the rows of those with no NULL in them."""


def as_duplicates(sql: Sql, table: Table) -> Duplicates | None:
    if re.search(r"\bhaving\b", sql.text, re.IGNORECASE):
        with suppress(_OtherFormError, RuleError):
            query = read_sql(sql, query=True).tree
            if query.args.get("group"):
                return Duplicates(_names(_repeated_key(query, sql, table)), "keys")
            return Duplicates(_names(_key_joined_back(query, sql, table)), "rows")
    return None


def as_lookup(sql: Sql, table: Table, tables: Tables) -> InTable | None:
    """`a IN (SELECT b FROM t)`, or `EXISTS (SELECT 1 FROM t WHERE t.b = data.a)`."""
    if re.search(r"\bselect\b", sql.text, re.IGNORECASE):
        with suppress(_OtherFormError, RuleError):
            return _lookup(read_sql(sql, query=False).tree.unnest(), sql, table, tables)
    return None


def as_filter(sql: Sql, table: Table, *, counted: bool) -> Sql | None:
    """The condition in `SELECT * FROM data WHERE ...`, or if `counted`, `SELECT count(*) ...`."""
    with suppress(_OtherFormError, RuleError):
        query = read_sql(sql, query=True).tree
        _require_only(query, "from_", "expressions", "where")
        alias, condition = _checked_rows(query, sql), query.args["where"].this
        if counted:
            _require(len(query.expressions) == 1 and _is_count(query.expressions[0].unalias()))
        for item in () if counted else query.expressions:
            _require(item.sql().lower() in ("*", f"{alias}.*") or _column(item, alias, table))
        _require(not condition.find(exp.Query, exp.Window, exp.AggFunc, exp.Star))
        # In a condition of its own, the row can only be called `data`.
        for node in condition.find_all(exp.Column):
            _require(_column(node, alias, table) and node.table.lower() in ("", "data"))
        tokens = tokenize(sql.text, sql.dialect)
        where = next(token for token in tokens if token.token_type == TokenType.WHERE)
        return replace(sql, text=sql.text[where.end + 1 :])
    return None


def _repeated_key(query: exp.Expr, sql: Sql, table: Table) -> list[Column]:
    """`SELECT key FROM data GROUP BY key HAVING count(*) > 1`."""
    _require_only(query, "from_", "expressions", "group", "having")
    _require_only(query.args["group"], "expressions")
    alias = _checked_rows(query, sql)
    key = [_column(node, alias, table) for node in query.args["group"].expressions]
    for item in query.expressions:
        if _is_count(item.unalias()):
            _require(not table.find(item.alias))
        else:
            _require(_column(item, alias, table) in key)
    test = query.args["having"].this.unnest()
    _require(isinstance(test, exp.GT | exp.GTE) and _is_count(test.this))
    _require(test.expression.sql() == ("1" if isinstance(test, exp.GT) else "2"))
    _require(all(column.kind in _KEY_KINDS for column in key))
    return key


def _key_joined_back(query: exp.Expr, sql: Sql, table: Table) -> list[Column]:
    """`SELECT a.* FROM data a JOIN (repeated keys) USING (key)`, or `WHERE key IN (those)`."""
    _require_only(query, "from_", "expressions", "where" if query.args.get("where") else "joins")
    alias = _checked_rows(query, sql)
    _require(all(item.sql().lower() in ("*", f"{alias}.*") for item in query.expressions))
    if where := query.args.get("where"):
        _require(isinstance(where.this, exp.In))
        _require_only(where.this, "this", "query")
        repeated, matched = where.this.args["query"].this, [_column(where.this.this, alias, table)]
        _require(len(repeated.expressions) == 1)
    else:
        join = query.args["joins"][0]
        _require(len(query.args["joins"]) == 1 and join.kind in ("", "INNER") and not join.side)
        _require(isinstance(join.this, exp.Subquery) and not join.this.alias_column_names)
        repeated, matched = join.this.this, _join_key(join, alias, table)
    key = _repeated_key(repeated, sql, table)
    returned = {item.name.lower() for item in repeated.expressions if isinstance(item, exp.Column)}
    _require(set(matched) == set(key) and all(column.name.lower() in returned for column in key))
    return key


def _join_key(join: exp.Join, alias: str, table: Table) -> list[Column]:
    if using := join.args.get("using"):
        return [table.column(name.name) for name in using]
    key = []
    for left, right in _equalities(join.args.get("on")):
        _require(left.name.lower() == right.name.lower())
        _require(
            {left.table.lower(), right.table.lower()} == {alias, join.this.alias.lower()} - {""}
        )
        key.append(table.column(left.name))
    return key


def _lookup(test: exp.Expr, sql: Sql, table: Table, tables: Tables) -> InTable:
    _require(isinstance(test, exp.In | exp.Exists))
    query = test.args["query"].this if test.args.get("query") else test.this
    _require(isinstance(query, exp.Select) and len(query.expressions) == 1)
    name, alias = _source(query)
    _require(name != (sql.rows_name,) and alias != "data")
    entity = tables.entity_named(name)
    other = tables.of(entity)
    if isinstance(test, exp.In):
        _require_only(
            query, "from_", "expressions", *(["distinct"] if query.args.get("distinct") else [])
        )
        pairs = [
            (
                _column(test.this, "data", table),
                _column(query.expressions[0].unalias(), alias, other),
            )
        ]
    else:
        _require_only(query, "from_", "expressions", "where")
        _require(isinstance(query.expressions[0], exp.Literal | exp.Star))
        sides = [
            sorted(pair, key=lambda node: node.table.lower() != "data")
            for pair in _equalities(query.args["where"].this)
        ]
        _require(all(ours.table.lower() == "data" for ours, _ in sides))
        pairs = [
            (_column(ours, "data", table), _column(theirs, alias, other)) for ours, theirs in sides
        ]
    _require(all(ours.kind == theirs.kind and ours.kind in _KEY_KINDS for ours, theirs in pairs))
    ours, theirs = zip(*pairs, strict=True)
    return InTable(_names(ours), entity, _names(theirs))


def _equalities(condition: exp.Expr | None) -> list[tuple[exp.Column, exp.Column]]:
    condition = condition.unnest() if condition else None
    if isinstance(condition, exp.And):
        return [*_equalities(condition.left), *_equalities(condition.right)]
    match condition:
        case exp.EQ(left=exp.Column() as left, right=exp.Column() as right) if not (
            left.db or right.db
        ):
            return [(left, right)]
    raise _OtherFormError


def _source(query: exp.Expr) -> tuple[tuple[str, ...], str]:
    source = query.args["from_"].this if query.args.get("from_") else None
    if not isinstance(source, exp.Table) or source.alias_column_names:
        raise _OtherFormError
    _require(
        {key for key, value in source.args.items() if value} <= {"this", "db", "catalog", "alias"}
    )
    _require(isinstance(source.this, exp.Identifier))
    name = tuple(part.name for part in source.parts)
    return (name if source.db else (name[0].lower(),)), source.alias_or_name.lower()


def _checked_rows(query: exp.Expr, sql: Sql) -> str:
    name, alias = _source(query)
    _require(isinstance(query, exp.Select) and name == (sql.rows_name,))
    return alias


def _column(node: exp.Expr, alias: str, table: Table) -> Column:
    if not isinstance(node, exp.Column) or node.db or node.table.lower() not in ("", alias):
        raise _OtherFormError
    return table.column(node.name)


def _is_count(node: exp.Expr) -> bool:
    return node.sql().upper() in ("COUNT(*)", "COUNT(1)")


def _names(columns: Sequence[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _require_only(node: exp.Expr, *parts: str) -> None:
    _require({key for key, value in node.args.items() if value} == set(parts))


def _require(condition: object) -> None:
    if not condition:
        raise _OtherFormError
