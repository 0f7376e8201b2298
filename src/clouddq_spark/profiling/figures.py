"""Turns the figures of a stacked column back into the column's own type."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from typing import Any

from clouddq_spark.engine.sources.source import EPOCH, from_micros
from clouddq_spark.profiling.profile import ColumnProfile, Frequent
from clouddq_spark.sql.tables import NUMBERS, TIMES, Column, Kind

LONGEST_VALUE = 200
# A few cells such as `NA` do not turn a column of numbers into text.
LEAST_SHARE_OF_TYPE = 0.9
# Each type of cell, with its kind and the narrower type that it includes.
_CELL_TYPES: dict[str, tuple[Kind, str | None]] = {
    "numeric": ("float", "integer"),
    "integer": ("integer", None),
    "timestamp": ("timestamp", "date"),
    "date": ("date", None),
    "boolean": ("boolean", None),
}


def read_figures(
    column: Column, rows: int, figures: Mapping[str, Any], *, counted: bool
) -> ColumnProfile:
    """`figures` is a row of `profile/figures`, or empty for a column without a value."""
    profile = ColumnProfile(
        name=column.name,
        path=column.path,
        type=column.type.replace("`", ""),
        kind=column.kind,
        rows=rows,
        nulls=rows - figures.get("filled", 0),
    )
    if column.kind == "other" and not (counted and column.type == "binary"):
        return profile
    if counted:
        frequent = figures.get("most_frequent", ())
        profile = replace(
            profile,
            distinct=figures.get("distinct_values", 0),
            occurring_once=figures.get("occurring_once", 0),
            most_frequent=tuple(Frequent(_value(v, column.kind), n) for _, v, n in frequent),
        )
    if not figures or column.kind == "other":
        return profile
    if column.kind == "text" and not (counted or column.is_cell):
        return replace(profile, min_length=figures["min"], max_length=figures["max"])
    profile = replace(
        profile,
        invalid=figures.get("nans", 0),
        min=_value(figures.get("min"), column.kind),
        max=_value(figures.get("max"), column.kind),
        mean=figures["mean"] if column.kind in NUMBERS else None,
        min_length=figures.get("min_length"),
        max_length=figures.get("max_length"),
    )
    return _with_inferred_type(profile, figures) if column.is_cell else profile


def _with_inferred_type(profile: ColumnProfile, figures: Mapping[str, Any]) -> ColumnProfile:
    for type, (kind, narrower) in _CELL_TYPES.items():
        own = figures[f"{type}_cells"]
        fitting = own + figures.get(f"{narrower}_cells", 0)
        are_codes = kind in NUMBERS and figures["code_cells"]
        if own and fitting >= LEAST_SHARE_OF_TYPE * profile.filled and not are_codes:
            return replace(
                profile,
                type=type,
                kind=kind,
                inferred=True,
                invalid=profile.filled - fitting,
                min=_extreme_cell(figures, "min", kind),
                max=_extreme_cell(figures, "max", kind),
                mean=figures["mean"] if kind in NUMBERS else None,
            )
    return profile


def _extreme_cell(figures: Mapping[str, Any], end: str, kind: Kind) -> Any:
    if kind == "boolean":
        return None
    if kind in TIMES:
        micros = figures[f"{end}_instant"]
        return _value(micros // 86_400_000_000 if kind == "date" else micros, kind)
    number: str | float | None = figures[f"{end}_number"]
    if number is None:
        return None
    return int(Decimal(number)) if kind == "integer" else float(number)


def _value(stacked: Any, kind: Kind) -> Any:
    if isinstance(stacked, str) and len(stacked) > LONGEST_VALUE:
        return f"{stacked[:LONGEST_VALUE]}..."
    if stacked is None or kind not in ("boolean", *TIMES):
        return stacked
    try:
        match kind:
            case "boolean":
                return bool(stacked)
            case "date":
                return EPOCH.date() + timedelta(days=stacked)
            case "wall_clock":
                return from_micros(stacked).replace(tzinfo=None)
        return from_micros(stacked)
    except OverflowError:
        # Python's years end at 1 and 9999.
        return f"1970-01-01 {stacked:+} {'days' if kind == 'date' else 'microseconds'}"
