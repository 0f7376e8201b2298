"""Users' SQL as tokens and trees, and the guard that keeps it to one read-only query."""

import logging
import re
from functools import cache
from itertools import accumulate, pairwise

from sqlglot import Dialect, ParseError, TokenError, exp
from sqlglot.parsers.spark import SparkParser
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from clouddq_spark.checks.tables import Sql
from clouddq_spark.errors import RuleError

# sqlglot warns of what it cannot translate; we raise instead.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

_QUOTED = {TokenType.STRING, TokenType.RAW_STRING, TokenType.BYTE_STRING, TokenType.IDENTIFIER}
_STATEMENT = re.compile(
    r"(ADD|ALTER|ANALYZE|BEGIN|CACHE|CALL|CLEAR|CONVERT|COPY|CREATE|DECLARE|DELETE|DESC|DESCRIBE"
    r"|DROP|EXECUTE|EXPLAIN|EXPORT|GRANT|INSERT|LOAD|MERGE|MSCK|OPTIMIZE|REFRESH|REPLACE|RESET"
    r"|RESTORE|REVOKE|SET|SHOW|TRUNCATE|UNCACHE|UPDATE|USE|VACUUM)"
    # Unless the word is a column's name, and an operator follows.
    r" (?!(AND|BETWEEN|DIV|I?LIKE|IN|IS|NOT|OR|REGEXP|RLIKE)\b)\w"
)
_WRITE = re.compile(
    r"\b(INSERT (INTO|OVERWRITE)|MERGE INTO)\b|\) (DELETE FROM|UPDATE [\w .]+ SET)\b"
)
_RUNS_CODE = re.compile(r"\b((TRY_)?REFLECT|JAVA_METHOD|IDENTIFIER) \(|\bUSING '")


@cache
def _tokenizer(dialect: str) -> type[Tokenizer]:
    """One that does not take a leading column called `call` or `show` for a command."""
    usual = Dialect.get_or_raise(dialect).tokenizer_class
    return type("Tokenizer", (usual,), {"COMMANDS": set()})


def tokenize(text: str, dialect: str = "spark") -> list[Token]:
    """The tokens, less any semicolons at the end."""
    try:
        tokens = _tokenizer(dialect)(dialect).tokenize(text)
    except TokenError:
        raise RuleError("The SQL has a quote or a comment that is never closed.") from None
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    return tokens


def refusal(sql: Sql, *, query: bool) -> str | None:
    """Why the text is something other than a single read-only query or expression.

    SQL that is merely broken is not refused here: it fails alone, when its rule runs.
    """
    try:
        tokens = tokenize(sql.text, sql.dialect)
    except RuleError:
        return None
    words = " ".join(map(_word, tokens))
    wanted = f"it must be a single read-only {'query' if query else 'expression'}"
    if ";" in words:
        return f"the SQL holds more than one statement; {wanted}"
    if found := _STATEMENT.match(words) or _WRITE.search(words):
        return f"{found[0].lstrip(') ').split()[0]} is not allowed in a rule; {wanted}"
    if found := _RUNS_CODE.search(words):
        return f"{found[0][:-2]} can run other code; {wanted}"
    if re.search("[\u2018\u2019\u201c\u201d]", words):
        return "the SQL has curly quotes, as word processors write them; use straight ones"
    return None


def _word(token: Token) -> str:
    if token.token_type == TokenType.IDENTIFIER:
        return re.sub(r"\W", "_", token.text.upper())
    return "'" if token.token_type in _QUOTED else token.text.upper()


def bare_text(sql: Sql, *, query: bool) -> str:
    """The text without the comments and semicolons around it, safe to put between brackets."""
    if reason := refusal(sql, query=query):
        raise RuleError(f"Refused: {reason}.")
    tokens = tokenize(sql.text, sql.dialect)
    if not tokens:
        raise RuleError("The SQL is empty.")
    depths = depths_after(tokens)
    if min(depths) < 0 or depths[-1]:
        raise RuleError("The SQL's brackets do not pair up.")
    return sql.text[tokens[0].start : tokens[-1].end + 1]


def depths_after(tokens: list[Token]) -> list[int]:
    steps = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
    return list(accumulate(steps.get(token.token_type, 0) for token in tokens))


def outside_subqueries(tokens: list[Token]) -> list[Token]:
    kept, subquery_depth = tokens[:1], None
    for (before, token), depth in zip(pairwise(tokens), depths_after(tokens)[1:], strict=True):
        if subquery_depth is None:
            opens_query = token.token_type in (TokenType.SELECT, TokenType.WITH)
            if opens_query and before.token_type == TokenType.L_PAREN:
                subquery_depth = depth
            else:
                kept.append(token)
        elif depth < subquery_depth:
            subquery_depth = None
    return kept


class _SpanParser(SparkParser):
    """Notes where each operand stands, so that Spark SQL is edited in place, never reprinted."""

    def _parse_unary(self) -> exp.Expr | None:
        first = self._curr
        node: exp.Expr | None = super()._parse_unary()
        if node is not None:
            node.meta["span"] = (first.start, self._prev.end + 1)
        return node


def span(node: exp.Expr) -> tuple[int, int] | None:
    """Where an operand stands in Spark SQL. None for a node that only the parser implied."""
    if "span" in node.meta:
        start, end = node.meta["span"]
        return start, end
    parts = node.parts if isinstance(node, exp.Column | exp.Table) else [node]
    if isinstance(node, exp.Column | exp.Table | exp.Literal) and "start" in parts[0].meta:
        return parts[0].meta["start"], parts[-1].meta["end"] + 1
    return None


def parse_spark(text: str) -> exp.Expr:
    try:
        tree = _SpanParser(dialect="spark").parse(tokenize(text), text)[0]
    except ParseError as error:
        near = error.errors[0]["highlight"] if error.errors else text
        raise RuleError(f"The SQL has a syntax error near {near!r}.") from None
    except RecursionError:
        raise RuleError("The SQL is nested too deeply.") from None
    assert tree is not None
    return tree
