"""A profile as a table for people, or as JSON."""

import json
import math
from dataclasses import fields
from datetime import date
from decimal import Decimal
from html import escape
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.table import Column, Table
from rich.text import Text

from clouddq_spark.checks.criteria import counted
from clouddq_spark.outputs.reports import wording
from clouddq_spark.profiling.profile import ColumnProfile, Profile, Value

TITLES = ("Column", "Type", "Nulls", "Distinct", "Range", "Mean", "Length", "Most frequent")
RIGHT_ALIGNED = ("Nulls", "Distinct", "Mean")
LONGEST_SHOWN = 32


def shown(value: Value) -> str:
    if isinstance(value, str):
        return wording.shorten(wording.cell(value), LONGEST_SHOWN)
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:f}" if isinstance(value, Decimal) else str(value).removesuffix("+00:00")


def as_text(profile: Profile) -> str:
    rows = [TITLES, *map(_row, profile)]
    widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]

    def padded(text: str, title: str, width: int) -> str:
        blanks = " " * (width - cell_len(text))
        return blanks + text if title in RIGHT_ALIGNED else text + blanks

    lines = ("  ".join(map(padded, row, TITLES, widths)).rstrip() for row in rows)
    return "\n".join([_headline(profile), *lines])


def as_rich_table(profile: Profile) -> Table:
    table = Table(
        *(
            Column(title, justify="right" if title in RIGHT_ALIGNED else "left", overflow="fold")
            for title in TITLES
        ),
        title=Text(_headline(profile), "bold"),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for name, *rest in map(_row, profile):
        table.add_row(Text(name, "bold cyan"), *map(Text, rest))
    return table


def as_html(profile: Profile) -> str:
    def line(tag: str, cells: tuple[str, ...]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in cells)}</tr>"

    body = "\n".join(line("td", _row(column)) for column in profile)
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(_headline(profile))}</b></p>\n'
        f"<table><thead>{line('th', TITLES)}</thead><tbody>\n{body}\n</tbody></table></div>"
    )


def as_json(profile: Profile) -> str:
    names = [field.name for field in fields(ColumnProfile) if field.repr]
    columns = [
        {name: _for_json(getattr(column, name)) for name in names}
        | {"most_frequent": [{"value": _for_json(v), "rows": n} for v, n in column.most_frequent]}
        for column in profile
    ]
    return json.dumps({**vars(profile), "columns": columns}, indent=2, ensure_ascii=False)


def _for_json(value: Any) -> Any:
    """What a JSON number cannot hold exactly becomes text."""
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, date):
        return value.isoformat()
    return f"{value:f}" if isinstance(value, Decimal) else value


def _headline(profile: Profile) -> str:
    sizes = [counted(profile.rows, "row"), counted(len(profile), "column")]
    if profile.malformed:
        sizes.append(f"{counted(profile.malformed, 'malformed record')} left out")
    return f"{wording.one_line(profile.location)}: {', '.join(sizes)}"


def _row(column: ColumnProfile) -> tuple[str, ...]:
    invalid = f" ({column.invalid:,} {'other' if column.inferred else 'NaN'})"
    share = f" ({wording.percent(100 * column.nulls / column.rows)})" if column.nulls else ""
    frequent = [f"{shown(value)} ({rows:,})" for value, rows in column.most_frequent if rows > 1]
    return (
        wording.cell(column.name),
        wording.shorten(wording.cell(column.type), LONGEST_SHOWN) + invalid * bool(column.invalid),
        f"{column.nulls:,}{share}",
        "" if column.distinct is None else f"{column.distinct:,}",
        _span(column.min, column.max),
        "" if column.mean is None else f"{column.mean:.6g}",
        _span(column.min_length, column.max_length),
        ", ".join(frequent),
    )


def _span(least: Value | None, most: Value | None) -> str:
    if least is None or most is None:
        return ""
    return shown(least) if least == most else f"{shown(least)} to {shown(most)}"
