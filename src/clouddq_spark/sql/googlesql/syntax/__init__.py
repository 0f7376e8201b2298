"""Everything but functions. Importing a module registers its forms."""

from clouddq_spark.sql.googlesql.syntax import (  # noqa: F401
    calls,
    operands,
    operators,
    queries,
    subqueries,
)
