"""Hosts and IP addresses."""

from dataclasses import replace

from clouddq_spark.sql.googlesql.registry import function
from clouddq_spark.sql.googlesql.types import BYTES, INT64, STRING, array_of
from clouddq_spark.sql.googlesql.values import Call, Value, each, let
from clouddq_spark.sql.quoting import literal

_HOST = r"^\s*(?:(?:[A-Za-z][\w+.-]*:)?//)?(?:[^/?#]*@)?(\[[^\]/?#]*\]|[^:/?#\s]*)"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
_GROUPS = "(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4}){0,7})"


@function("NET.HOST", "STRING")
def host(call: Call, url: Value) -> Value:
    return Value(f"nullif(regexp_extract({url}, {literal(_HOST)}, 1), '')", STRING)


def _matches(text: object, pattern: str) -> str:
    whole = literal(rf"^(?:{pattern})\z")
    return f"{text} RLIKE {whole}"


def _ipv4_digits(text: object) -> str:
    octets = Value(f"split({text}, '[.]')", array_of(STRING))
    digits = each(octets, lambda octet: f"lpad(conv({octet}, 10, 16), 2, '0')")
    return f"array_join({digits}, '')"


def _ipv6_digits(text: Value) -> str:
    def side(number: int) -> str:
        half = f"coalesce(get(split({text}, '::'), {number}), '')"
        groups = Value(f"regexp_extract_all({half}, '[^:]+', 0)", array_of(STRING))
        digits = each(
            groups, lambda x: f"IF(contains({x}, '.'), {_ipv4_digits(x)}, lpad({x}, 4, '0'))"
        )
        return f"array_join({digits}, '')"

    def filled(given: Value) -> str:
        fits = f"IF(contains({text}, '::'), length({given}) <= 29, length({given}) = 33)"
        return f"IF({fits}, replace({given}, ' ', repeat('0', 33 - length({given}))), NULL)"

    return let(f"concat({side(0)}, ' ', {side(1)})", filled)


@function("NET.IP_FROM_STRING NET.SAFE_IP_FROM_STRING", "STRING")
def ip_from_string(call: Call, text: Value) -> Value:
    ending = f"{_GROUPS}|(?:{_GROUPS}:)?{_IPV4}"
    ipv6 = _matches(text, f"{ending}|{_GROUPS}?::(?:{ending})?")
    attempt = (
        f"unhex(CASE WHEN {_matches(text, _IPV4)} THEN {_ipv4_digits(text)}"
        f" WHEN {ipv6} THEN {_ipv6_digits(text)} END)"
    )
    call = replace(call, safe=call.safe or "SAFE_" in call.name)
    return Value(call.checked(attempt, "an invalid IP address", text), BYTES)


@function("NET.IPV4_TO_INT64", "BYTES")
def ipv4_to_int64(call: Call, address: Value) -> Value:
    number = f"CAST(conv(hex({address}), 16, 10) AS BIGINT)"
    return Value(call.unless(f"length({address}) <> 4", "no IPv4 address", number), INT64)


@function("NET.IPV4_FROM_INT64", "INT64")
def ipv4_from_int64(call: Call, number: Value) -> Value:
    outside = f"{number} NOT BETWEEN {-(2**31)} AND {2**32 - 1}"
    address = f"unhex(lpad(hex({number} & {2**32 - 1}), 8, '0'))"
    return Value(call.unless(outside, "no IPv4 address", address), BYTES)
