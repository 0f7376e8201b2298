"""Encodings that Spark 4 no longer knows, such as windows-1252."""

import codecs
from functools import cache

from pyspark.sql import SparkSession

from clouddq_spark.errors import RuleError
from clouddq_spark.sql.quoting import literal

SPARK_CHARSETS = {
    "ascii": "US-ASCII",
    "iso8859-1": "ISO-8859-1",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-be": "UTF-16BE",
    "utf-16-le": "UTF-16LE",
    "utf-32": "UTF-32",
}
JAVA_NAMES = {"cp932": "windows-31j", "cp949": "x-windows-949", "cp950": "x-windows-950"}
ALL_CHARSETS = "spark.sql.legacy.javaCharsets"


def require_known(spark: SparkSession, encoding: str) -> None:
    """Spark 4 decodes others, such as Shift_JIS, only with a legacy setting."""
    usual = spark_charset(encoding) in SPARK_CHARSETS.values()
    if not usual and spark.conf.get(ALL_CHARSETS, None) != "true" and spark.version >= "4":
        raise RuleError(f"Option `encoding`: to read {encoding}, Spark needs {ALL_CHARSETS}=true.")


def spark_charset(encoding: str) -> str:
    """What Spark should decode. `recoded` does the rest."""
    if _differences(encoding):
        return "ISO-8859-1"
    return (SPARK_CHARSETS | JAVA_NAMES).get(encoding, encoding)


def recoded(sql: str, encoding: str) -> str:
    """SQL for the true text of a value that Spark decoded as `spark_charset`."""
    pairs = _differences(encoding)
    if not pairs:
        return sql
    return f"translate({sql}, {literal(''.join(pairs))}, {literal(''.join(pairs.values()))})"


def decoded(sql: str, encoding: str) -> str:
    """SQL for the true text of a value that Spark has left as the file's bytes."""
    if encoding == "utf-8":
        return sql
    return recoded(f"decode(binary({sql}), {literal(spark_charset(encoding))})", encoding)


def true_text(text: str, encoding: str) -> str:
    """What `recoded` does, for text that is already here."""
    return text.translate(str.maketrans(_differences(encoding)))


def is_wide(encoding: str) -> bool:
    """Whether a line end is anything other than ASCII's one byte."""
    return "\n".encode(encoding) != b"\n"


@cache
def _differences(encoding: str) -> dict[str, str]:
    """Where an encoding with one byte per character departs from ISO-8859-1."""
    decoder = codecs.getincrementaldecoder(encoding)
    characters = {chr(byte): decoder("replace").decode(bytes([byte])) for byte in range(256)}
    if encoding in SPARK_CHARSETS or is_wide(encoding) or not all(characters.values()):
        return {}
    return {latin: own for latin, own in characters.items() if own != latin}
