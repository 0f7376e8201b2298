"""Tables by their catalog names."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from clouddq_spark.runtime.files import File, locate
from clouddq_spark.runtime.session import is_connect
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
    is_plain = len(database) < 2 and re.fullmatch(r"\w+", "".join([*database, table]))
    if not is_plain or not _forgets_names(spark) or any(is_catalog(spark, d) for d in database):
        return None
    warehouse = locate(str(spark.conf.get("spark.sql.warehouse.dir")), spark)
    schema = database[0] if database else spark.catalog.currentDatabase()
    return (warehouse if schema == "default" else warehouse / f"{schema}.db") / table


def _forgets_names(spark: SparkSession) -> bool:
    """A Connect server outlives the run, and its disk is not ours."""
    return (
        not is_connect(spark)
        and spark.conf.get("spark.sql.catalogImplementation") == "in-memory"
        and "DeltaCatalog" in (spark.conf.get("spark.sql.catalog.spark_catalog", None) or "")
        and spark.catalog.currentCatalog() == "spark_catalog"
    )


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
