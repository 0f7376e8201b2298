"""New rows in a Delta table, found by following files through its log."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from clouddq_spark.engine.incremental.window import (
    Bookmark,
    Clock,
    Window,
    everything,
    read_position,
)
from clouddq_spark.engine.sources import Source, table_of
from clouddq_spark.engine.views import Views
from clouddq_spark.runtime.files import File, escape_glob
from clouddq_spark.sql.quoting import ident
from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.templates import render

Action = dict[str, Any]


def window_by_version(
    source: Source, root: File, bookmark: Bookmark, clock: Clock, views: Views
) -> Window:
    assert source.version is not None

    def commit(version: int) -> bytes:
        return (root / f"_delta_log/{version:020}.json").read()

    def place(version: int) -> dict[str, Any]:
        # The digest tells this table from another that has been made at its path since.
        return {"version": version, "commit": hashlib.sha256(commit(version)).hexdigest()[:16]}

    def version_at(position: str | None, otherwise: int) -> int:
        stored = read_position(position)
        if stored and not place(stored.get("version", 0)).items() <= stored.items():
            raise FileNotFoundError
        return int(stored.get("version", otherwise))

    latest = clock.position(**place(source.version))
    if not bookmark.start and not bookmark.end:
        return Window(end=latest)
    files = _NewFiles()
    try:
        start, end = version_at(bookmark.start, -1), version_at(bookmark.end, source.version)
        for version in range(start + 1, source.version + 1):
            actions = [json.loads(line) for line in commit(version).splitlines() if line]
            files.follow(actions, in_window=version <= end)
    except FileNotFoundError:
        reason = "the table was made anew, or its log no longer reaches back to the last run"
        return Window(end=latest, note=everything(reason))
    note = (
        "Files were rewritten, so some rows may have been checked before." if files.mixed else None
    )
    rows = _rows_in(list(files.added.values()), source, root, views)
    return Window(rows, bookmark.start, bookmark.end or latest, note)


@dataclass
class _NewFiles:
    """The live files that may hold a row which has not been checked."""

    added: dict[str, Action] = field(default_factory=dict)
    mixed: bool = False

    def follow(self, actions: list[Action], *, in_window: bool) -> None:
        operation = next(
            (a["commitInfo"].get("operation") for a in actions if "commitInfo" in a), None
        )
        removed = {action["remove"]["path"] for action in actions if "remove" in action}
        were_new = {path for path in removed if self.added.pop(path, None)}
        adds = [action["add"] for action in actions if "add" in action]
        rewritten_old = removed - were_new - {add["path"] for add in adds}
        for add in adds:
            writes_rows = in_window and add["dataChange"] and operation != "DELETE"
            if add["path"] in removed and operation != "RESTORE":
                # The same file, with more of its rows marked as deleted.
                is_new = add["path"] in were_new
            else:
                is_new = writes_rows or bool(were_new)
                self.mixed |= is_new and bool(rewritten_old)
            if is_new:
                self.added[add["path"]] = add


def _rows_in(adds: list[Action], source: Source, root: File, views: Views) -> Scope:
    if not adds:
        return Scope(source.table, ("FALSE",))
    paths = [unquote(add["path"]) for add in adds]
    pinned = views.standalone(source.table.name)
    query = render(
        "rows/delta_files", table=pinned, names=[add["path"].rpartition("/")[2] for add in adds]
    )
    if _are_plain_parquet(adds, source, views):
        # Delta would open every file to apply the filter.
        reader = views.spark.read.schema(source.frame.schema).option("basePath", root.uri)
        frame = reader.parquet(*(escape_glob((root / path).uri) for path in paths))
        frame = frame.select(*map(ident, source.frame.columns))
    else:
        frame = views.frame(query)
    return Scope(table_of(views, frame, f"({query})"))


def _are_plain_parquet(adds: list[Action], source: Source, views: Views) -> bool:
    for add in adds:
        folders = [unquote(folder).partition("=")[0] for folder in add["path"].split("/")[:-1]]
        if add.get("deletionVector") or sorted(folders) != sorted(add["partitionValues"]):
            return False
    partitions = [source.table.find(name) for name in adds[0]["partitionValues"]]
    if not all(column and column.kind in ("text", "integer", "date") for column in partitions):
        return False
    table = views.standalone(source.table.name).rpartition(" VERSION AS OF")[0]
    properties = dict(map(tuple, views.frame(f"SHOW TBLPROPERTIES {table}").collect()))
    mapped = properties.get("delta.columnMapping.mode", "none") != "none"
    return not mapped and not any("typeWidening" in key for key in properties)
