"""Runs GoogleSQL on a few small tables, many cases to a query."""

from functools import cache
from pathlib import Path

from sqlglot import exp

from clouddq_spark.sql import googlesql

CASES = Path(__file__).parent / "cases"
MODES = {
    "ANSI": {"spark.sql.ansi.enabled": "true", "spark.sql.session.timeZone": "UTC"},
    "not ANSI, Los Angeles": {
        "spark.sql.ansi.enabled": "false",
        "spark.sql.session.timeZone": "America/Los_Angeles",
    },
}
# The checked row. `gap` is a time that Los Angeles skipped; `ts` is the day before there.
ROW = """
    0L AS zero, 1L AS one, 2L AS two, -1L AS minus, 2147483647 AS int32, 100Y AS int8,
    9223372036854775807L AS biggest, CAST(NULL AS BIGINT) AS no_int,
    2.5D AS half, 0.1F AS float32, double('nan') AS nan, double('inf') AS inf,
    CAST(NULL AS DOUBLE) AS no_float,
    CAST(19.99 AS DECIMAL(10, 2)) AS price, CAST(1.000000001 AS DECIMAL(38, 9)) AS fine,
    'Hello, wörld' AS Text, '' AS empty, '.' AS dot, CAST(NULL AS STRING) AS no_text,
    'cell' AS data, TRUE AS yes, CAST(NULL AS BOOLEAN) AS no_flag, DATE '2024-03-10' AS day,
    TIMESTAMP '2024-03-10 02:30:45.123456Z' AS ts, TIMESTAMP_NTZ '2024-03-10 02:30:00' AS gap,
    CAST(NULL AS TIMESTAMP) AS no_ts, array(3, 1, 2, 1) AS numbers,
    CAST(NULL AS ARRAY<BIGINT>) AS no_array, CAST(array() AS ARRAY<BIGINT>) AS nothing,
    array(
        named_struct('Sku', 'a', 'qty', 2L, 'tags', array('x', 'y')),
        named_struct('Sku', 'z', 'qty', 5L, 'tags', CAST(array() AS ARRAY<STRING>))
    ) AS items,
    named_struct('City', 'Oslo', 'geo', named_struct('lat', 59.9D)) AS address,
    '{"a": {"b": [1, "two", null, {"c": true}]}, "s": "{x}", "k.1": 1.5, "n": null}' AS doc
"""
TABLES = {
    "one_row": f"SELECT {ROW}",
    "sales": """
        SELECT * FROM VALUES
            (1, 'a', 10L, 1.5D, DATE '2024-01-01', array(1, 2)),
            (2, 'a', 20L, 2.5D, DATE '2024-01-02', array(2)),
            (3, 'b', 20L, NULL, DATE '2024-01-02', array()),
            (4, NULL, NULL, 4D, DATE '2024-02-01', NULL)
        AS t(id, sku, qty, weight, day, parts)""",
    "skus": "SELECT * FROM VALUES ('a', 1), ('b', 2), ('c', NULL) AS t(sku, data)",
}


def create_tables(spark, folder):
    """Parquet files, so that Spark generates code for the cases and cannot fold them away."""
    schema = {}
    for name, query in TABLES.items():
        spark.sql(query).coalesce(1).write.parquet(str(folder / name))
        table = spark.read.parquet(str(folder / name))
        table.createOrReplaceTempView(name)
        schema[name] = {
            column: exp.DataType.build(type, dialect="spark") for column, type in table.dtypes
        }
    return schema


@cache
def lines(path):
    text = path.read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("--")]


def expression(text, schema):
    return googlesql.translate(googlesql.parse(f"({text})"), schema, outer="one_row")


def values(spark, schema, texts):
    columns = ", ".join(f"{expression(text, schema)} AS c{n}" for n, text in enumerate(texts))
    return list(spark.sql(f"SELECT {columns} FROM one_row AS data").first())


def query(text, schema):
    return googlesql.translate(googlesql.parse(text), schema)
