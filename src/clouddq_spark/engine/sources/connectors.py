"""Databases, and any other source that Spark opens by a format and options."""

import re

from clouddq_spark.engine.faults import SPARK_ERRORS, root_cause
from clouddq_spark.engine.sources.source import Options, Source, option, table_of
from clouddq_spark.engine.views import Views
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.secrets import masked
from clouddq_spark.sql.quoting import ident

_JDBC_DRIVERS = {
    "jdbc:db2": "com.ibm.db2.jcc.DB2Driver",
    "jdbc:mariadb": "org.mariadb.jdbc.Driver",
    "jdbc:mysql": "com.mysql.cj.jdbc.Driver",
    "jdbc:oracle": "oracle.jdbc.OracleDriver",
    "jdbc:postgresql": "org.postgresql.Driver",
    "jdbc:sqlite": "org.sqlite.JDBC",
    "jdbc:sqlserver": "com.microsoft.sqlserver.jdbc.SQLServerDriver",
}


def connector_location(format: str, options: Options, name: str) -> str:
    # A URL's user and parameters can hold a password.
    server = re.sub(
        r"(?<=//)[^/]*@|(?<=:)[^:/]+/[^/]*@|[?;].*", "", option(options, "url") or format
    )
    table = option(options, "dbtable") or option(options, "table") or name
    return masked(option(options, "path") or "") or f"{server}/{table}"


def open_connector(views: Views, format: str, options: Options, name: str) -> Source:
    location, reader = connector_location(format, options, name), views.spark.read.format(format)
    if format == "jdbc":
        # Without a fetch size, PostgreSQL's driver holds the whole table in memory.
        reader = reader.option("fetchsize", "10000")
    try:
        frame = reader.options(**options).load()
        table = table_of(views, frame, ident(name))
    except SPARK_ERRORS as error:
        cause = root_cause(error)
        # Java does not look for a driver in the JARs that Spark adds, unless it is named.
        driver = _JDBC_DRIVERS.get(":".join((option(options, "url") or "").split(":")[:2]))
        if "No suitable driver" in cause and driver and option(options, "driver") is None:
            return open_connector(views, format, {**options, "driver": driver}, name)
        if format == "jdbc" and re.search("No suitable driver|ClassNotFoundException", cause):
            cause = (
                "Spark lacks its JDBC driver. Add the JAR with --conf spark.jars=FILE, or with "
                "spark-submit's --jars, and name its class in the option `driver`."
            )
        raise RuleError(f"Cannot open {location}: {cause}") from None
    return Source(location=location, frame=frame, table=table, format=format)
