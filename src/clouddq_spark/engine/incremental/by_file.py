"""New rows in a folder: those in files that the last run did not see as they are now."""

import gzip
import hashlib
import json
from collections.abc import Callable

from clouddq_spark.engine.incremental.window import (
    Bookmark,
    Clock,
    Window,
    everything,
    read_position,
)
from clouddq_spark.engine.sources import Source
from clouddq_spark.sql.scopes import Scope

Manifest = dict[str, str]
"""The size and the time of each file."""


def window_by_file(
    source: Source, bookmark: Bookmark, clock: Clock, read_manifest: Callable[[str], bytes]
) -> Window:
    assert source.of_files
    now = {file.location: f"{file.size} {file.modified.isoformat()}" for file in source.files}
    content = gzip.compress(json.dumps(now).encode(), mtime=0)
    manifest = (f"{hashlib.sha256(content).hexdigest()[:32]}.json.gz", content)
    position = clock.position(manifest=manifest[0])

    def files_at(position: str | None) -> Manifest:
        if position is None:
            return {}
        return dict(json.loads(gzip.decompress(read_manifest(read_position(position)["manifest"]))))

    try:
        seen, first_attempt = files_at(bookmark.start), files_at(bookmark.end)
    except (FileNotFoundError, KeyError):
        return Window(
            None, None, position, everything("the last run's list of files is gone"), manifest
        )
    new = [file for file in source.files if seen.get(file.location) != now[file.location]]
    # A retry keeps to its first files, unless some were mended under other names.
    if bookmark.end and first_attempt.keys() - seen.keys() <= now.keys():
        new = [file for file in new if file.location in first_attempt]
    note = None
    if new and any(now.get(location) != state for location, state in seen.items()):
        note = "Files were changed or replaced, so some rows may have been checked before."
    if len(new) == len(source.files):
        rows = None
    else:
        rows = Scope(source.of_files(new).table) if new else Scope(source.table, ("FALSE",))
    return Window(rows, bookmark.start, bookmark.end or position, note, manifest)
