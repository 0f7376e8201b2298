"""Short ways to write specs and tables in tests."""

from contextlib import contextmanager
from uuid import uuid4

import clouddq_spark as dq

ODD_SETTINGS = {"spark.sql.ansi.enabled": "false", "spark.sql.session.timeZone": "America/New_York"}
USUAL_SETTINGS = {"spark.sql.ansi.enabled": "true", "spark.sql.session.timeZone": "UTC"}


def table(spark, columns, *rows):
    """A DataFrame from rows written in SQL, such as `table(spark, "a, b", "1, 'x'")`."""
    return spark.sql(f"SELECT * FROM VALUES ({'), ('.join(rows)}) AS t({columns})")


def expression(sql):
    return {"CUSTOM_SQL_EXPR": {"custom_sql_expr": sql}}


def statement(sql):
    return {"CUSTOM_SQL_STATEMENT": {"custom_sql_statement": sql}}


def binding(column, *rules, entity="T", **fields):
    column = {"column_id": column} if column else {}
    return {"entity_id": entity, **column, "rule_ids": list(rules), **fields}


def run(spark, data, bindings, *, spec=None, tables=None, **options):
    """Runs bindings on the entity T, which is a DataFrame, a location or an entity's fields."""
    spec = {**(spec or {}), "rule_bindings": bindings}
    tables = dict(tables or {})
    if isinstance(data, dict):
        spec["entities"] = {**spec.get("entities", {}), "T": data}
    else:
        tables["T"] = data
    return dq.run(spec, tables=tables, spark=spark, **options)


def by_binding(results):
    return {result.rule_binding_id: result for result in results}


def counts(result):
    assert result.evaluated, result.message
    return result.success_count, result.failed_count, result.null_count


def values(frame, column):
    return sorted(row[column] for row in frame.collect())


@contextmanager
def counting_jobs(spark):
    """Yields a function that says how many Spark jobs the block has started."""
    context, group = spark.sparkContext, uuid4().hex
    context.setJobGroup(group, "counted")

    def started():
        context._jsc.sc().listenerBus().waitUntilEmpty()
        return len(context.statusTracker().getJobIdsForGroup(group))

    try:
        yield started
    finally:
        context.setLocalProperty("spark.jobGroup.id", None)
