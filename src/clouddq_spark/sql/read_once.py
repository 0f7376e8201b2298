"""Reads a cell as a number once for each row, however many aggregates need it.

Spark would read it again in every branch of a CASE.
"""

import re
from collections.abc import Sequence

from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.tables import Column, Table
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

    def column_in(found: re.Match[str]) -> Column | None:
        return table.find(found["quoted"] or found["plain"])

    # Cells that may be times are read as numbers only if they are not, since failing is slow.
    surely_read = " ".join(sql for sql in aggregates if "AS TIMESTAMP" not in sql)
    columns = dict.fromkeys(map(column_in, re.finditer(pattern, surely_read)))
    names: dict[Column | None, str] = {}
    numbers = []
    for index, column in enumerate(columns):
        if column and column.is_cell:
            names[column] = table.own(f"number{index}")
            numbers.append(f"{as_number(column)} AS {names[column]}")
    aggregates = [
        re.sub(pattern, lambda found: names.get(column_in(found), found[0]), aggregate)
        for aggregate in aggregates
    ]
    return f"({Scope(table).select('*', *numbers)})" if numbers else table.name, aggregates
