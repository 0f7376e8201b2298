"""Hashes, and bytes as text."""

from clouddq_spark.sql.googlesql.casts import repaired_text
from clouddq_spark.sql.googlesql.registry import function, templates
from clouddq_spark.sql.googlesql.types import BYTES, STRING
from clouddq_spark.sql.googlesql.values import Call, Value

templates(
    __name__,
    ("MD5", "TEXT", BYTES, "unhex(md5({}))"),
    ("SHA1", "TEXT", BYTES, "unhex(sha1({}))"),
    ("SHA256", "TEXT", BYTES, "unhex(sha2({}, 256))"),
    ("SHA512", "TEXT", BYTES, "unhex(sha2({}, 512))"),
    ("TO_HEX", "BYTES", STRING, "lower(hex({}))"),
    ("TO_BASE64", "BYTES", STRING, r"replace(base64({}), '\r\n', '')"),
)


@function("FROM_HEX", "STRING")
def from_hex(call: Call, text: Value) -> Value:
    malformed = f"{text} RLIKE '[^0-9a-fA-F]'"
    return Value(call.unless(malformed, "invalid hexadecimal", f"unhex({text})"), BYTES)


@function("FROM_BASE64", "STRING")
def from_base64(call: Call, text: Value) -> Value:
    bare = rf"regexp_replace({text}, '\\s|=?=\\s*\\z', '')"
    malformed = f"{bare} RLIKE '[^A-Za-z0-9+/]' OR length({bare}) % 4 = 1"
    return Value(call.unless(malformed, "invalid base64", f"unbase64({bare})"), BYTES)


@function("SAFE_CONVERT_BYTES_TO_STRING", "BYTES")
def convert_bytes(call: Call, data: Value) -> Value:
    return Value(repaired_text(data), STRING)
