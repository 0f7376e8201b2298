"""Measures any number of columns in a few scans: one for each type that they can be stacked in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from clouddq_spark.checks.row_tests import IsType
from clouddq_spark.engine.planner import Probe, Recipe, over
from clouddq_spark.profiling.figures import LONGEST_VALUE, read_figures
from clouddq_spark.profiling.profile import ColumnProfile
from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.tables import Column
from clouddq_spark.sql.templates import macros, render

sql = macros("profile/parts")


@dataclass(frozen=True)
class _Stack:
    type: str
    cell: Column | None = None
    """Stands for the stacked cells, if their type is to be inferred."""


def describe(
    scope: Scope,
    columns: Sequence[Column],
    rows: int,
    *,
    most_frequent: int = 0,
    limit: int | None = None,
) -> Recipe[list[ColumnProfile]]:
    """The columns of a scope that has so many `rows`, or of the first `limit` of them.

    Values are counted only if some `most_frequent` are asked for. Otherwise the scan is much
    cheaper, text has only its lengths, and the range of decimals and cells is in doubles.
    """
    counted = bool(most_frequent)
    stacks: dict[_Stack, dict[Column, str]] = defaultdict(dict)
    for column in columns:
        stack, value = _stacked(column, counted)
        stacks[stack][column] = value
    found = yield [
        Probe(over(_query(scope, stack, [*values.values()], most_frequent, limit)), sql.all_rows())
        for stack, values in stacks.items()
    ]
    figures: dict[Column, dict[str, Any]] = defaultdict(dict)
    for stacked, records in zip(map(list, stacks.values()), found, strict=True):
        figures.update({stacked[record.position]: record.asDict() for record in records})
    rows = min(rows, limit or rows)
    return [read_figures(column, rows, figures[column], counted=counted) for column in columns]


def _stacked(column: Column, counted: bool) -> tuple[_Stack, str]:
    if column.is_cell:
        cell = Column(("value",), "string", is_cell=True, spelling=column.spelling)
        return _Stack("STRING", cell), column.sql
    match column.kind:
        case "text" if counted:
            type = "STRING"
        case "decimal" if counted:
            type = re.sub(r"decimal\(\d+", "DECIMAL(38", column.type)
        case "decimal" | "float":
            type = "DOUBLE"
        case "integer" | "boolean":
            type = "BIGINT"
        case "other" if counted and column.type == "binary":
            return _Stack("STRING"), sql.hex(column)
        case kind:
            as_whole_number = {"text": sql.length, "date": sql.days, "other": sql.presence}
            return _Stack("BIGINT"), as_whole_number.get(kind, sql.micros)(column)
    return _Stack(type), sql.cast(column, type)


def _query(
    scope: Scope, stack: _Stack, values: list[str], most_frequent: int, limit: int | None
) -> str:
    def is_type(name: Any) -> str:
        return render("tests/is_type", column=stack.cell, test=IsType("value", name))

    return render(
        "profile/figures",
        values=render("profile/values", scope=scope, values=values, limit=limit),
        type=stack.type,
        cell=stack.cell,
        counted=most_frequent,
        longest=LONGEST_VALUE,
        is_type=is_type,
    )
