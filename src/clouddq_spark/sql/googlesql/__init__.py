"""GoogleSQL as Spark SQL that gives BigQuery's answers, whatever the session's settings.

sqlglot only parses. Every node is then translated, with its type, by what `registry` lists:
`functions` has one module for each family of functions, and `syntax` has all the rest.
"""

from sqlglot import exp

from clouddq_spark.errors import RuleError
from clouddq_spark.sql.googlesql import functions, syntax  # noqa: F401 (they fill the registry)
from clouddq_spark.sql.googlesql.parsing import parse
from clouddq_spark.sql.googlesql.scopes import Schema, Scope
from clouddq_spark.sql.googlesql.syntax.queries import whole_query
from clouddq_spark.sql.googlesql.verifying import verify

__all__ = ["parse", "translate", "verify"]


def translate(tree: exp.Expr, schema: Schema, *, outer: str | None = None) -> str:
    """Spark SQL for a query, or for an expression on a row of the table `outer`, called `data`.

    Each table in the tree is a key of `schema`, and appears in the result only after FROM or JOIN.
    """
    verify(tree)
    try:
        if outer is None and isinstance(tree, exp.Query):
            return whole_query(tree, Scope.empty(schema))
        return Scope.of_row(schema, outer).value(tree).sql
    except RecursionError:
        raise RuleError("The SQL is nested too deeply.") from None
