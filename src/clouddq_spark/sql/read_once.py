"""Reads a cell as a number once for each row, however many aggregates need it.

Spark would read it again in every branch of a CASE.
"""

import re
from collections.abc import Sequence

from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.tables import Table
from clouddq_spark.sql.templates import macros
from clouddq_spark.sql.values import as_number

_CELL = r"(?P<cell>(?:data\.)?(?:`(?P<quoted>[^`]+)`|(?P<plain>[^\W\d]\w*)))"


def with_numbers_read(table: Table, aggregates: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The table with a column for each number that the aggregates read, and those that use it."""
    cell = next((column for column in table.columns if column.is_cell), None)
    # A lambda's variable can have a column's name.
    if cell is None or any("->" in aggregate for aggregate in aggregates):
        return table.name, aggregates
    reading = re.escape(macros("values").double("CELL", cell.spelling))
    pattern = reading.replace("CELL", _CELL, 1).replace("CELL", "(?P=cell)")
    names: dict[str, str] = {}

    def named(found: re.Match[str]) -> str:
        column = table.find(found["quoted"] or found["plain"])
        if not (column and column.is_cell):
            return found[0]
        return names.setdefault(as_number(column), table.own(f"number{len(names)}"))

    aggregates = [re.sub(pattern, named, aggregate) for aggregate in aggregates]
    numbers = [f"{sql} AS {name}" for sql, name in names.items()]
    return f"({Scope(table).select('*', *numbers)})" if numbers else table.name, aggregates
