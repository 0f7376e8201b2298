"""The conversions that need no CAST.

Beyond BigQuery's own, text converts to any scalar and civil times to TIMESTAMP, since a table
read from files is often typed less exactly than it was in BigQuery.
"""

from collections.abc import Sequence
from decimal import Decimal

from clouddq_spark.sql.googlesql import types
from clouddq_spark.sql.googlesql.casts import cast
from clouddq_spark.sql.googlesql.types import Type, decimal
from clouddq_spark.sql.googlesql.values import Call, Value, invalid
from clouddq_spark.sql.quoting import MOST_DECIMAL_DIGITS

_WIDER = {
    "INT64": ("NUMERIC", "FLOAT64"),
    "NUMERIC": ("FLOAT64",),
    "FLOAT32": ("FLOAT64",),
    "DATE": ("DATETIME", "TIMESTAMP"),
    "DATETIME": ("TIMESTAMP",),
    "STRING": ("FLOAT64", "INT64", "NUMERIC", "BOOL", "DATE", "DATETIME", "TIMESTAMP", "TIME"),
}
_IMPLICIT = Call("an implicit cast")
_WHEN_NULL = {"NUMERIC": types.NUMERIC, "ARRAY": types.array_of(types.INT64)}


def as_kind(call: Call, value: Value, kinds: Sequence[str]) -> Value:
    """`value` as the first of `kinds` that it converts to, unless it is one of them."""
    if value.kind in kinds or "ANY" in kinds:
        return value
    for kind in kinds:
        if value.kind == "NULL" or kind in _WIDER.get(value.kind, ()):
            return coerce(value, _WHEN_NULL.get(kind) or Type(kind))
    if "NUMERIC" in kinds and (literal := _as_decimal(value)):  # As in MOD(price, 0.05).
        return literal
    raise invalid(f"{call.name} takes {' or '.join(kinds)}, not {value.kind}")


def coerce(value: Value, to: Type) -> Value:
    """`value` as that kind. Decimals keep their own digits, which Spark widens exactly."""
    if to.kind == "NUMERIC" and (exact := _as_decimal(value)):
        return _leaving_room(exact, to.scale)
    if to.kind == "FLOAT64" and value.kind == "INT64" and value.constant is not None:
        return Value(f"({value.constant}D)", to, Decimal(value.constant))
    return cast(_IMPLICIT, value, to)


def _leaving_room(number: Value, scale: int) -> Value:
    """Where two decimals need over 38 digits together, Spark 4 rounds both to fewer decimals."""
    room = MOST_DECIMAL_DIGITS - min(scale, types.BIGNUMERIC.scale)
    if number.type.whole_digits <= room:
        return number
    return cast(_IMPLICIT, number, decimal(room, number.type.scale))


def _as_decimal(value: Value) -> Value | None:
    if value.kind == "NUMERIC":
        return value
    if value.kind in ("INT64", "FLOAT64") and value.constant is not None:
        text = f"{Decimal(value.constant):f}" if abs(value.constant) < 10**20 else None
        whole, _, fraction = (text or "").lstrip("-").partition(".")
        if text and len(fraction) <= types.BIGNUMERIC.scale:
            type = decimal(len(whole), len(fraction))
            return Value(f"CAST({text} AS {type.spark})", type, value.constant)
    if value.kind == "INT64":
        return Value(f"CAST({value} AS DECIMAL(19, 0))", decimal(19, 0))
    return None


def unify(call: Call, values: Sequence[Value]) -> tuple[list[Value], Type]:
    """The values converted to their common type, and that type."""
    if any(value.kind == "NUMERIC" for value in values):
        values = [_as_decimal(value) or value for value in values]
    common = supertype(call, [value.type for value in values])
    converted = [coerce(value, common) for value in values]
    return converted, supertype(call, [value.type for value in converted])


def supertype(call: Call, given: Sequence[Type]) -> Type:
    known = [types.FLOAT64 if t == types.FLOAT32 else t for t in given if t.kind != "NULL"]
    kinds = {type.kind for type in known}
    if kinds == {"NUMERIC"}:
        return decimal(max(t.whole_digits for t in known), max(t.scale for t in known))
    if len(kinds) == 1 and len({len(type.fields) for type in known}) == 1:
        columns = zip(*(type.fields for type in known), strict=True)
        fields = [(column[0][0], supertype(call, [t for _, t in column])) for column in columns]
        return Type(known[0].kind, tuple(fields))
    if kinds == {"STRING", "INT64"}:
        return types.NUMERIC
    for type in known:
        if len(kinds) > 1 and all(type.kind in (k, *_WIDER.get(k, ())) for k in kinds):
            return types.full_width(*known) if type.kind == "NUMERIC" else type
    if known:
        raise invalid(f"{call.name} cannot mix {' and '.join(type.kind for type in known[:5])}")
    return types.NULL
