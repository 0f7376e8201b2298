"""Named rulesets, kept as plain DQDL files in a folder."""

import builtins
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from clouddq_spark.errors import Problem, SpecError, did_you_mean
from clouddq_spark.frontends.dqdl import frames
from clouddq_spark.frontends.dqdl.parser import parse, read_text
from clouddq_spark.frontends.dqdl.syntax import Ruleset, Variables
from clouddq_spark.frontends.dqdl.upsert import upsert
from clouddq_spark.runtime.files import File, is_path, is_remote, locate, split_options
from clouddq_spark.sql.quoting import literal, without_variables

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

Place = str | os.PathLike[str]
SUFFIX = ".dqdl"
_NAME = re.compile(r"\w[\w .@+=-]{0,119}")
_LONGEST_NAME_BYTES = 240
_NOTE = re.compile(r"^# @(table|description) (.*)\n?", re.MULTILINE)
_HEADER = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*")


@dataclass(frozen=True)
class StoredRuleset:
    name: str
    table: str | None
    """A catalog name, a URI, or an absolute path."""
    description: str | None
    ruleset: Ruleset
    text: str
    """The file as it is stored."""


class RulesetStore:
    """`rules` are DQDL text, a Ruleset, or a frame of rule_type, parameter and expression.

    Only a remote folder needs Spark.
    """

    def __init__(self, folder: Place = "rulesets", spark: "SparkSession | None" = None) -> None:
        self.folder = locate(folder, spark)
        self._spark = spark

    def create(
        self,
        name: str,
        rules: Any,
        table: Place | None = None,
        description: str | None = None,
        *,
        file: str = "<ruleset>",
    ) -> StoredRuleset:
        """`file` names the text in error messages."""
        text = _as_text(rules)
        parse(text, file)
        try:
            return self._write(name, text, self._notes(table, description), overwrite=False)
        except FileExistsError:
            if not self.exists(name):
                raise
            problem = f"there is already a ruleset called {name!r} in {self.folder}"
            raise SpecError(Problem(None, problem, "Update it, or pick another name.")) from None

    def update(
        self,
        name: str,
        rules: Any = None,
        mode: Literal["overwrite", "upsert"] = "overwrite",
        table: Place | None = None,
        description: str | None = None,
        *,
        file: str = "<ruleset>",
    ) -> StoredRuleset:
        """Whatever is not given stays as it is."""
        if mode not in ("overwrite", "upsert"):
            raise SpecError(Problem(None, f"the mode is overwrite or upsert, not {mode!r}"))
        notes, text = _split(self._read(name))
        if rules is not None and mode == "upsert":
            old = parse(text, str(self._file(name)))
            text = str(
                upsert(old, parse(_as_text(rules, old.variables), file, known=old.variables))
            )
        elif isinstance(rules, str | Ruleset):
            parse(text := str(rules), file)
        elif rules is not None:
            # A frame has no place for variables, default labels or analyzers, so they stay.
            old = parse(text, str(self._file(name)))
            text = str(replace(old, rules=frames.from_frame(rules, old.variables).rules))
        # Notes that came with the new text, as in an edited copy, win over the stored ones.
        notes |= _split(text)[0] | self._notes(table, description)
        return self._write(name, text, notes, overwrite=True)

    def get(self, name: str) -> StoredRuleset:
        return self._stored(name, self._read(name))

    def exists(self, name: str) -> bool:
        return _is_name(name) and self._file(name).exists()

    def list(self) -> builtins.list[str]:
        files = (file.name for file in self.folder.children() if file.name.endswith(SUFFIX))
        return sorted(filter(_is_name, (name.removesuffix(SUFFIX) for name in files)))

    def delete(self, name: str) -> None:
        self._existing(name).delete()

    def to_pandas(self, names: str | Sequence[str]) -> Any:
        """The rules as a pandas frame. A list of names adds the column `ruleset`."""
        columns, rows = self._table_of(names)
        return import_module("pandas").DataFrame(rows, columns=columns, dtype=object)

    def to_df(self, names: str | Sequence[str]) -> "DataFrame":
        """The same as a Spark DataFrame."""
        from clouddq_spark.runtime.session import get_spark

        columns, rows = self._table_of(names)
        # As SQL, since `createDataFrame` would need Python on the executors.
        listed = ", ".join(
            f"({', '.join(f'string({literal(cell)})' for cell in row)})"
            for row in rows or [[None] * len(columns)]
        )
        query = f"SELECT * FROM VALUES {listed} AS t({', '.join(columns)}) LIMIT {len(rows)}"
        return (self._spark or get_spark()).sql(without_variables(query))

    def _table_of(
        self, names: str | Sequence[str]
    ) -> tuple[builtins.list[str], builtins.list[Any]]:
        if isinstance(names, str):
            return [*frames.COLUMNS], [*map(frames.to_row, self.get(names).ruleset.rules)]
        rows = [(*row, name) for name in names for row in self._table_of(name)[1]]
        return [*frames.COLUMNS, "ruleset"], rows

    def _file(self, name: str) -> File:
        if not _is_name(name):
            hint = "Use up to 120 letters, digits, spaces and _ . @ + = -, a letter or digit first."
            raise SpecError(Problem(None, f"{name!r} cannot be a ruleset's name", hint))
        return self.folder / f"{name}{SUFFIX}"

    def _existing(self, name: str) -> File:
        file = self._file(name)
        if not file.exists() or file.is_folder():
            problem = f"there is no ruleset called {name!r} in {self.folder}"
            raise SpecError(Problem(None, problem, did_you_mean(name, self.list())))
        return file

    def _read(self, name: str) -> str:
        file = self._existing(name)
        return read_text(file.read(), str(file))

    def _write(
        self, name: str, text: str, notes: dict[str, str], *, overwrite: bool
    ) -> StoredRuleset:
        own_notes, body = _split(text)
        header = "".join(
            f"# @{key} {json.dumps(value, ensure_ascii=False)}\n"
            for key, value in (own_notes | notes).items()
            if value
        )
        stored = self._stored(name, f"{header}{body.rstrip()}\n")
        self._file(name).write([stored.text.encode()], overwrite=overwrite)
        return stored

    def _stored(self, name: str, text: str) -> StoredRuleset:
        notes, _ = _split(text)
        table = notes.get("table")
        if table and table.startswith(("./", "../")):
            path, options = _path_and_options(table)
            table = os.path.normpath(os.path.join(self._real_folder(), path)) + options
        ruleset = parse(text, str(self._file(name)))
        return StoredRuleset(name, table, notes.get("description"), ruleset, text)

    def _notes(self, table: Place | None, description: str | None) -> dict[str, str]:
        notes = {
            "table": None if table is None else self._anchored(table),
            "description": description,
        }
        return {key: value for key, value in notes.items() if value is not None}

    def _anchored(self, table: Place) -> str:
        """A relative path is kept relative to the store, so that the two can move together."""
        if not isinstance(table, str | os.PathLike):
            raise SpecError(Problem(None, "a ruleset's table is a path, a URI or a catalog name"))
        path, options = _path_and_options(os.fspath(table))
        if (isinstance(table, str) and not is_path(path)) or re.match(r"[/~]|[\w+.-]+:", path):
            return path + options
        if is_remote(self.folder.location):
            return os.path.abspath(path) + options
        relative = os.path.relpath(path, self._real_folder())
        return (relative if relative.startswith("../") else f"./{relative}") + options

    def _real_folder(self) -> str:
        return os.path.realpath(self.folder.location)


def _path_and_options(location: str) -> tuple[str, str]:
    """The options as they were written, with their `?`."""
    path, _ = split_options(location)
    return path, location.removeprefix(path)


def _is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and len(name.encode()) <= _LONGEST_NAME_BYTES


def _as_text(rules: Any, known: Variables = ()) -> str:
    return str(rules if isinstance(rules, str | Ruleset) else frames.from_frame(rules, known))


def _split(text: str) -> tuple[dict[str, str], str]:
    """Our notes among the comments at the top, and the text without them."""
    text = text.removeprefix("\ufeff")
    header = _HEADER.match(text)
    assert header
    notes = {note[1]: _unquoted(note[2].strip()) for note in _NOTE.finditer(header[0])}
    return notes, _NOTE.sub("", header[0]) + text[header.end() :]


def _unquoted(note: str) -> str:
    """Someone who edits the file may leave the quotes off."""
    try:
        return str(json.loads(note)) if note.startswith('"') else note
    except ValueError:
        return note.strip('"')
