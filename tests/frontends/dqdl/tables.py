"""Small tables that live in the query plan, and so cost no Python worker."""

import re

from clouddq_spark.sql.quoting import literal


def table(spark, schema, rows):
    columns = re.findall(r"\s*(`[^`]*`|\w+) ((?:[^,(<]|\(.*?\)|<.*?>)+)", schema)

    tuples = [
        ", ".join(
            f"CAST({literal(value)} AS {kind})"
            for value, (_, kind) in zip(row, columns, strict=True)
        )
        for row in rows or [[None] * len(columns)]
    ]
    names = ", ".join(name for name, _ in columns)
    query = f"SELECT * FROM VALUES ({'), ('.join(tuples)}) AS t({names})"
    return spark.sql(query if rows else f"{query} WHERE false")
