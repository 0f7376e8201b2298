"""New rows by a time column. The position is a value from the data, never the clock."""

from datetime import datetime

from clouddq_spark.engine.incremental.window import Bookmark, Clock, Window, read_position
from clouddq_spark.engine.planner import Probe, Recipe
from clouddq_spark.engine.sources import Source, from_micros
from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.tables import TIMES, require_kind
from clouddq_spark.sql.templates import macros, render
from clouddq_spark.sql.values import as_time, compare


def window_by_time(source: Source, name: str, bookmark: Bookmark, clock: Clock) -> Recipe[Window]:
    column = source.table.column(name)
    require_kind(column, [*TIMES, "text"], "dates or timestamps")
    whole = Scope(source.table)

    def time_is(operator: str, moment: datetime) -> str:
        return f"({compare(column, operator, moment, exact_time=column.kind == 'text')})"

    start, end = read_position(bookmark.start), read_position(bookmark.end)
    bounds = []
    if "time" in start:
        # Rows may still be added to the newest day.
        bounds.append(
            time_is(">=" if start["whole_day"] else ">", datetime.fromisoformat(start["time"]))
        )
    position = bookmark.end
    if "time" not in end:
        past = whole.where(*bounds, time_is("<=", clock.now))
        if source.table.malformed:
            past = past.where(render("tests/is_well_formed", table=source.table))
        sql = macros("plan/aggregates")
        timed = (
            macros("values").has_time(column.sql)
            if column.kind == "text"
            else column.kind != "date"
        )
        micros, with_time = yield [
            Probe(past, sql.newest(column)),
            Probe(past, sql.rows_where(timed)),
        ]
        end = {key: value for key, value in start.items() if key != "at"}
        if micros is not None:
            end = {"time": from_micros(micros).isoformat(), "whole_day": not with_time}
        position = clock.position(**end)
    if "time" in end and (bounds or bookmark.end):
        bounds.append(time_is("<=", datetime.fromisoformat(end["time"])))
    new = render(
        "rows/time_window", bounds=bounds, time=as_time(column), future=time_is(">", clock.now)
    )
    return Window(whole.where(new) if bounds else None, bookmark.start, position)
