"""GoogleSQL text as a sqlglot tree, mended where sqlglot reads it otherwise than BigQuery."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from sqlglot import ParseError, TokenError, exp
from sqlglot.dialects.bigquery import BigQuery
from sqlglot.parsers.bigquery import BigQueryParser
from sqlglot.tokenizer_core import Token, TokenType

from clouddq_spark.errors import RuleError
from clouddq_spark.sql.googlesql.call_nodes import as_keyword, as_known_call
from clouddq_spark.sql.googlesql.registry import find_function
from clouddq_spark.sql.googlesql.values import invalid

_PREFIXES = ("SAFE", "NET", "AEAD", "AI", "HLL_COUNT", "KEYS", "KLL_QUANTILES", "ML")
_BARE_CALLS = (exp.CurrentDate, exp.CurrentDatetime, exp.CurrentTime, exp.CurrentTimestamp)
_QUANTIFIERS = (TokenType.ANY, TokenType.SOME, TokenType.ALL)


class _Tokenizer(BigQuery.Tokenizer):
    COMMANDS: ClassVar[set[TokenType]] = set()  # So that a column can be called `call` or `show`.


class _Parser(BigQueryParser):
    FUNCTIONS: ClassVar = {"STRUCT": exp.Struct.from_arg_list}
    FUNCTION_PARSERS = {
        name: BigQueryParser.FUNCTION_PARSERS[name] for name in ("CAST", "EXTRACT", "SAFE_CAST")
    } | {"ARRAY": lambda self: self._parse_array_subquery()}
    EXTRACT_FUNCTIONS = {}  # noqa: RUF012
    SUPPORTS_IMPLICIT_UNNEST: ClassVar = False
    SUPPORTS_MULTI_PART_INTERVAL_ADD = False

    def _parse_cast(self, strict: bool, safe: bool | None = None) -> exp.Expr:
        this = self._parse_disjunction()
        to = self._match(TokenType.ALIAS) and self._parse_types()
        if not to:
            self.raise_error("Expected AS and a type")
        written = self._match(TokenType.FORMAT) and self._parse_string()
        return self.expression(
            (exp.Cast if strict else exp.TryCast)(this=this, to=to, format=written)
        )

    def _parse_array_subquery(self) -> exp.Array:
        array = exp.Array(expressions=[self._parse_statement()])
        if not isinstance(array.expressions[0], exp.Query):
            self.raise_error("Expected a query")
        array.meta["subquery"] = True  # Otherwise it looks like `[(SELECT ...)]`.
        return array

    def _parse_table_alias(self, *args: Any, **kwargs: Any) -> exp.TableAlias | None:
        """Also takes the WITH OFFSET that may follow a path to an array."""
        after_unnest = self._prev.token_type == TokenType.R_PAREN
        alias = super()._parse_table_alias(*args, **kwargs)
        if not after_unnest and self._match_pair(TokenType.WITH, TokenType.OFFSET):
            self._match(TokenType.ALIAS)
            name = self._parse_id_var(any_token=False, tokens=self.UNNEST_OFFSET_ALIAS_TOKENS)
            alias = alias or exp.TableAlias()
            alias.set("offset", name or exp.to_identifier("offset"))
        return alias

    def _parse_bitwise(self) -> exp.Expr | None:
        """sqlglot gives all bit operators one precedence; BigQuery does not."""
        node: exp.Expr | None = _by_precedence(super()._parse_bitwise())
        return node


_BINDING = {
    exp.BitwiseOr: 1,
    exp.BitwiseXor: 2,
    exp.BitwiseAnd: 3,
    exp.BitwiseLeftShift: 4,
    exp.BitwiseRightShift: 4,
}


def _by_precedence(node: Any) -> Any:
    if type(node) not in _BINDING:
        return node
    left = _by_precedence(node.this)
    if _BINDING.get(type(left), 5) >= _BINDING[type(node)]:
        return type(node)(this=left, expression=node.expression)
    tighter = _by_precedence(type(node)(this=left.expression, expression=node.expression))
    return type(left)(this=left.this, expression=tighter)


def parse(text: str) -> exp.Expr:
    """One expression or one query."""
    dialect = BigQuery()
    try:
        tokens = list(_regrouped(_Tokenizer(dialect).tokenize(text)))
        _check_escapes(tokens, text)
        trees = [tree for tree in _Parser(dialect=dialect).parse(tokens, text) if tree]
    except TokenError:
        raise RuleError("The SQL has a quote or a comment that is never closed.") from None
    except (ParseError, RecursionError) as error:
        if isinstance(error, RecursionError) or isinstance(error.__context__, RecursionError):
            raise RuleError("The SQL is nested too deeply.") from None
        near = error.errors[0]["highlight"] if error.errors else text
        raise RuleError(f"The SQL has a syntax error near {near!r}.") from None
    if len(trees) != 1:
        raise RuleError("The SQL must be one expression or one query.")
    holder = exp.Paren(this=trees[0])
    for node in reversed(list(holder.walk())):
        if (settled := _settled(node)) is not node:
            node.replace(settled)
    tree: exp.Expr = holder.this.pop()
    return tree


def _check_escapes(tokens: list[Token], text: str) -> None:
    """sqlglot would drop the backslash of `'\\d'`, and so change a pattern in silence."""
    for token in tokens:
        if token.token_type in (TokenType.STRING, TokenType.BYTE_STRING):
            for escaped in re.findall(r"\\(.)", text[token.start : token.end + 1]):
                if escaped in "uU" and token.token_type == TokenType.BYTE_STRING:
                    raise invalid(f"bytes cannot hold \\{escaped}")
                if escaped not in "abfnrtvxXuU0123\\?'\"`":
                    raise invalid(
                        f"\\{escaped} is no escape; write a pattern as a raw string, r'...'"
                    )


def _regrouped(tokens: list[Token]) -> Iterator[Token]:
    """Makes one name of `SAFE.NET.HOST`, and brackets the array of `LIKE ANY UNNEST(...)`."""
    kinds = [token.token_type for token in tokens] + [TokenType.SEMICOLON] * 3
    position = 0
    while position < len(tokens):
        token, end = tokens[position], position
        while kinds[end + 1] == TokenType.DOT and tokens[end].text.upper() in _PREFIXES:
            end += 2
        if end > position and kinds[end + 1] == TokenType.L_PAREN:
            name = "".join(part.text for part in tokens[position : end + 1])
            token = Token(TokenType.VAR, name, token.line, token.col, token.start, tokens[end].end)
            position = end
        elif kinds[position + 1] == TokenType.UNNEST and kinds[position] in _QUANTIFIERS:
            token = Token(TokenType.VAR, f"{token.text} UNNEST", start=token.start, end=token.end)
            position += 1
        yield token
        position += 1


def _settled(node: exp.Expr) -> exp.Expr:
    if isinstance(node, exp.Table):
        return _as_unnest(node) if _is_array_path(node) else node
    if isinstance(node, exp.Extract) and isinstance(node.this, exp.Func):
        node.set("this", as_keyword(node.this))
    if isinstance(node, _BARE_CALLS):
        node.meta["call"] = (node.sql_name(), [])
    if isinstance(node, exp.Anonymous) and (function := find_function(node.name)[0]):
        return as_known_call(node, function)
    return node


def _is_array_path(table: exp.Table) -> bool:
    dotted = table.db and not table.meta_get("quoted_table")
    return bool(dotted) and table.parts[0].name.lower() in _rows_in_sight(table)


def _rows_in_sight(table: exp.Table) -> Iterator[str]:
    below: exp.Expr = table
    node = table.parent
    while node and node.parent:
        select = node.parent
        if isinstance(select, exp.Select) and select.args.get("from_"):
            clauses = [select.args["from_"], *(select.args.get("joins") or [])]
            if isinstance(node, exp.Join) and (below is table or below is not node.this):
                clauses = clauses[: (node.index or 0) + (1 if below is table else 2)]
            elif isinstance(node, exp.From | exp.Join | exp.With):
                clauses = []
            yield from (_row_name(clause.this) for clause in clauses)
        below, node = node, select
    if not isinstance(below, exp.Select | exp.SetOperation):
        yield "data"  # In an expression, this is the checked row.


def _row_name(source: exp.Expr) -> str:
    names = source.alias_column_names if isinstance(source, exp.Unnest) else []
    return (names[0] if names else source.alias_or_name).lower()


def _as_unnest(table: exp.Table) -> exp.Expr:
    first, second, *others = table.parts
    path: exp.Expr = exp.Column(table=first, this=second)
    for part in others:
        path = exp.Dot(this=path, expression=part)
    alias = table.args.get("alias")
    name = exp.to_identifier(table.alias or table.parts[-1].name)
    offset = alias and alias.args.get("offset")
    return exp.Unnest(expressions=[path], alias=exp.TableAlias(columns=[name]), offset=offset)
