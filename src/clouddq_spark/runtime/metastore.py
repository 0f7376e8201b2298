"""Tables by their catalog names."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from clouddq_spark.runtime.files import File, locate
from clouddq_spark.sql.quoting import ident, literal

Name = tuple[str, ...]


def split_name(text: str) -> Name:
    """`a.b`, or with backticks around a part that holds a dot."""
    parts = re.findall(r"`((?:[^`]|``)+)`|([^.`]+)", text.strip())
    return tuple(quoted.replace("``", "`") or plain for quoted, plain in parts)


def is_catalog(spark: SparkSession, name: str) -> bool:
    if spark.conf.get(f"spark.sql.catalog.{name}", None):
        return True
    return name.lower() in {catalog.lower() for (catalog,) in spark.sql("SHOW CATALOGS").collect()}


def exists(spark: SparkSession, name: Sequence[str]) -> bool:
    with suppress(AnalysisException):
        if spark.catalog.tableExists(ident(*name)):
            return True
    folder = warehouse_folder(spark, name)
    if folder and any(file.name.endswith(".json") for file in (folder / "_delta_log").children()):
        create_database(spark, name)
        spark.sql(
            f"CREATE TABLE IF NOT EXISTS {ident(*name)} USING delta LOCATION {literal(folder.uri)}"
        )
        return True
    return False


def warehouse_folder(spark: SparkSession, name: Sequence[str]) -> File | None:
    """Where a table lies if there is no metastore, and Spark forgets its name at every exit."""
    *database, table = (part.lower() for part in name[name[0] == "spark_catalog" :])
    in_memory = spark.conf.get("spark.sql.catalogImplementation", None) == "in-memory"
    if not in_memory or len(database) > 1 or not re.fullmatch(r"\w+", "".join([*database, table])):
        return None
    warehouse = locate(str(spark.conf.get("spark.sql.warehouse.dir")), spark)
    schema = database[0] if database else spark.catalog.currentDatabase()
    return (warehouse if schema == "default" else warehouse / f"{schema}.db") / table


def create_database(spark: SparkSession, table: Sequence[str]) -> None:
    if len(table) > 1 and not spark.catalog.databaseExists(ident(*table[:-1])):
        spark.sql(f"CREATE DATABASE IF NOT EXISTS {ident(*table[:-1])}")


def describe(spark: SparkSession, name: Sequence[str]) -> dict[str, str]:
    """The catalog's `Provider`, `Location`, `Type` and so on. A temporary view has none."""
    rows = [row[:2] for row in spark.sql(f"DESCRIBE TABLE EXTENDED {ident(*name)}").collect()]
    headings = [key for key, _ in rows]
    details = "# Detailed Table Information"
    return dict(rows[headings.index(details) :]) if details in headings else {}


def neighbours(spark: SparkSession, name: Sequence[str]) -> list[str]:
    """The tables beside one that may not exist."""
    try:
        shown = spark.sql("SHOW TABLES" + (f" IN {ident(*name[:-1])}" if len(name) > 1 else ""))
        return [row.tableName for row in shown.collect()]
    except AnalysisException:
        return []
