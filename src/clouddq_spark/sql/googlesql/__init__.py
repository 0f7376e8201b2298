"""GoogleSQL, translated to Spark SQL."""

import sqlglot
from sqlglot import exp

from clouddq_spark.errors import RuleError


def parse(text: str) -> exp.Expr:
    try:
        return sqlglot.parse_one(text, read="bigquery")
    except sqlglot.errors.SqlglotError as error:
        raise RuleError("The SQL has a syntax error.") from error


def verify(tree: exp.Expr) -> None:
    if unknown := tree.find(exp.Anonymous):
        raise RuleError(f"{unknown.name} is not supported. Set `sql_dialect: spark`.")


def translate(
    tree: exp.Expr, schema: dict[str, dict[str, exp.DataType]], *, outer: str | None = None
) -> str:
    return tree.sql(dialect="spark")
