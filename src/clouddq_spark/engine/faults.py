"""Says why Spark failed, without the cells that its messages quote."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

import pyspark
from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException

from clouddq_spark.errors import RuleError

SPARK_ERRORS = (PySparkException, Py4JJavaError)
LONGEST_MESSAGE = 600

_ERROR_CLASS = re.compile(r"\[([A-Z][A-Z0-9]*(?:[_.][A-Z0-9]+)+)\]")
_UNREADABLE_FILE = re.compile(
    r"(?:reading file|read (?:the )?footer for file:?|File) .*?(\w+:/[^\s;]+?)[.;]?(?:\s|$)"
    r"|(\w+:/\S+)(?: is not a Parquet file| at \d+ exp:)"
)


class UnreadableError(RuleError):
    """The table itself cannot be read, so no rule on it would fare better alone."""


class DataError(RuleError):
    """Some value made a rule's SQL raise."""


@contextmanager
def as_rule_error() -> Iterator[None]:
    try:
        yield
    except SPARK_ERRORS as error:
        raise explain(error) from None
    except ConnectionRefusedError:
        # Spark's JVM is gone, which is no fault of this rule or its table.
        raise
    except OSError as error:
        raise UnreadableError(str(error)) from None


def explain(error: Exception) -> RuleError:
    text = str(error)
    if isinstance(error, AnalysisException):
        return RuleError(_before_the_scan(text))
    if raised := re.search(r"GoogleSQL: [^\n]*?(?= SQLSTATE|\n|$)", text):
        return DataError(raised[0])
    if "PatternSyntaxException" in text or "INVALID_PARAMETER_VALUE.PATTERN" in text:
        return DataError("A pattern is not a valid regular expression.")
    classes = list(dict.fromkeys(_ERROR_CLASS.findall(text)))
    exceptions = re.findall(r"\b[a-z][\w.]+\.(\w+(?:Exception|Error))\b", text)
    cause = ", ".join(classes[:2]) or (exceptions or [type(error).__name__])[-1]
    if file := _UNREADABLE_FILE.search(text):
        name = unquote(file[1] or file[2])
        return UnreadableError(
            f"{name} is corrupt or unreadable, or changed during the run ({cause})."
        )
    return DataError(f"Spark stopped on the data with {cause}.")


def root_cause(error: Exception) -> str:
    """The first line of an error that cannot have seen a cell, such as a refused connection."""
    if isinstance(error, Py4JJavaError):
        return str(error.java_exception.toString()).splitlines()[0]
    if "[FAILED_JDBC" in str(error):
        # Spark 4 keeps the database's own words in the Java trace alone.
        trace = getattr(error, "_stackTrace", None) or getattr(error, "_stacktrace", None) or ""
        if cause := re.search(r"^Caused by: [\w.$]+: (.+)", trace, re.MULTILINE):
            return cause[1]
    return _before_the_scan(str(error))


def _before_the_scan(text: str) -> str:
    """An error in the query as such. The plan that follows it can hold the rows of a DataFrame."""
    first = re.split(r"; line \d+ pos \d+|;\n|\n| SQLSTATE: ", text.strip())[0]
    return first.replace("`data`.", "")[:LONGEST_MESSAGE]


@contextmanager
def quiet_pyspark() -> Iterator[None]:
    """PySpark 4 prints the whole of each error that it raises, cells included."""
    loggers = []
    if not pyspark.__version__.startswith("3."):
        from pyspark.logger import PySparkLogger

        loggers = [
            PySparkLogger.getLogger(f"{of}QueryContextLogger") for of in ("SQL", "DataFrame")
        ]

    def drop(_record: logging.LogRecord) -> bool:
        return False

    for logger in loggers:
        logger.addFilter(drop)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(drop)
