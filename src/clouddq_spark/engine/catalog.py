"""Finds the table that an entity or a name in SQL stands for, and opens each table once."""

import os
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from pyspark.sql import DataFrame

from clouddq_spark.checks.tables import Entity
from clouddq_spark.engine.faults import as_rule_error
from clouddq_spark.engine.sources import (
    Source,
    connector_location,
    open_catalog_table,
    open_format,
    open_frame,
    open_path,
)
from clouddq_spark.engine.views import Views, columns_of
from clouddq_spark.errors import RuleError, RunError, did_you_mean
from clouddq_spark.runtime import metastore
from clouddq_spark.runtime.files import (
    format_by_name,
    is_path,
    is_remote,
    locate,
    reads_files,
    split_options,
)
from clouddq_spark.runtime.metastore import Name, split_name
from clouddq_spark.runtime.secrets import masked, secrets_in
from clouddq_spark.sql.tables import Column, Table

Supplied = DataFrame | str | os.PathLike[str]
_FILE_FORMATS = ("csv", "delta", "json", "orc", "parquet")


class Catalog:
    def __init__(
        self, views: Views, entities: Iterable[Entity], supplied: Mapping[str, Supplied]
    ) -> None:
        self.views = views
        self._entities = list(dict.fromkeys(entities))
        self._supplied = {_lower(split_name(name)): table for name, table in supplied.items()}
        self._used: set[Name] = set()
        self._names = {_lower(entity.name) for entity in self._entities if entity.name}
        self._opened: dict[Hashable, Source | RuleError] = {}
        self._locks: dict[Hashable, threading.RLock] = {}

    def source(self, entity: Entity) -> Source:
        return self._once(entity, lambda: self._open(entity))

    def of(self, entity: Entity) -> Table:
        return self.source(entity).table

    def place_of(self, entity: Entity) -> str:
        """Where the table is meant to be, whether or not it can be opened."""
        supplied = self._stand_in(entity)
        if isinstance(supplied, str | os.PathLike):
            place, _ = split_options(os.fspath(supplied))
            return _shown(place) if is_path(place) else place
        if supplied is None and entity.path:
            return _shown(entity.path)
        if supplied is None and entity.format:
            return connector_location(entity.format, dict(entity.options), entity.id.lower())
        return ".".join(entity.name) or entity.id.lower()

    def entity_named(self, name: Name) -> Entity:
        if len(name) == 2 and name[0].lower() in _FILE_FORMATS and "/" in name[1]:
            return Entity(id=name[1], path=name[1], format=name[0].lower())
        # GoogleSQL quotes a whole name at once.
        name = tuple(part for quoted in name for part in quoted.split("."))
        by_id = [entity for entity in self._entities if _lower(name) == (entity.id.lower(),)]
        by_name = {e.name: e for e in self._entities if _is_same(_lower(e.name), _lower(name))}
        if by_id or len(by_name) == 1:
            return (by_id or list(by_name.values()))[0]
        self._names.add(_lower(name))
        return Entity(id=".".join(name), name=name)

    def columns_of(self, query: str) -> tuple[Column, ...]:
        with as_rule_error():
            return columns_of(self.views.frame(query).schema.fields)

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(s for s in self._opened.values() if isinstance(s, Source)))

    @property
    def opened_entities(self) -> list[Entity]:
        return [
            k for k, s in self._opened.items() if isinstance(k, Entity) and isinstance(s, Source)
        ]

    @property
    def secrets(self) -> set[str]:
        """What no message may show."""
        given = [os.fspath(t) for t in self._supplied.values() if isinstance(t, str | os.PathLike)]
        found = [*(entity.secrets for entity in self._entities), *map(secrets_in, given)]
        return {secret for secrets in found for secret in secrets if secret}

    def unused_names(self) -> list[str]:
        return [".".join(name) for name in self._supplied if name not in self._used]

    def _once(self, key: Hashable, open: Callable[[], Source]) -> Source:
        with self._locks.setdefault(key, threading.RLock()):
            if key not in self._opened:
                try:
                    with as_rule_error():
                        self._opened[key] = open()
                except RuleError as error:
                    self._opened[key] = error
        found = self._opened[key]
        if isinstance(found, RuleError):
            raise found.with_traceback(None)
        return found

    def _open(self, entity: Entity) -> Source:
        supplied = self._stand_in(entity)
        if isinstance(supplied, str | os.PathLike):
            return self._open_location(os.fspath(supplied), entity)
        if supplied is not None:
            return self._once(
                id(supplied), lambda: open_frame(self.views, supplied, entity.id.lower())
            )
        if entity.path:
            return self._open_path(entity.path, entity.format, entity.options)
        if format := entity.format:
            options, name = dict(entity.options), entity.id.lower()
            return self._once(
                (format, entity.options), lambda: open_format(self.views, format, options, name)
            )
        if entity.name:
            return self._open_named(entity.name)
        given = [".".join(name) for name in self._supplied]
        hint = did_you_mean(entity.id, given) or f"Give it with --table {entity.id}=LOCATION."
        raise RuleError(f"No table is called {entity.id}. {hint}")

    def _open_location(self, location: str, entity: Entity) -> Source:
        location, given = split_options(location)
        if not is_path(location):
            if given:
                raise RuleError(f"{location} is no file or folder, so it takes no options after ?.")
            return self._open_named(split_name(location))
        format, options = given.pop("format", None), {}
        # Another file in place of the entity's own is read in the same way, if it is of its kind.
        own = entity.format or format_by_name(entity.path or "")
        is_file = own and (entity.path or reads_files(own))
        kinds = (own.lower().replace("tsv", "csv"), None) if own and is_file else ()
        if entity.options and format_by_name(location) in kinds:
            format = format or own
            options = {name: value for name, value in entity.options if name.lower() != "path"}
        return self._open_path(location, format, tuple({**options, **given}.items()))

    def _open_path(
        self, path: str, format: str | None, options: tuple[tuple[str, str], ...]
    ) -> Source:
        key = (_absolute(path), format or format_by_name(path), options)
        return self._once(
            key, lambda: open_path(self.views, path, format and format.lower(), dict(options))
        )

    def _open_named(self, name: Name) -> Source:
        spark = self.views.spark
        if (len(name) < 3 or metastore.is_catalog(spark, name[0])) and metastore.exists(
            spark, name
        ):
            return self._once(_lower(name), lambda: open_catalog_table(self.views, name))
        local = name[1:] if len(name) == 3 else name
        if local != name and metastore.exists(spark, local):
            self._refuse_two([n for n in self._names if n[1:] == _lower(local)], ".".join(local))
            return self._open_named(local)
        known = [*metastore.neighbours(spark, local), *(given[-1] for given in self._supplied)]
        hint = did_you_mean(name[-1], known) or f"Give it with --table {name[-1]}=LOCATION."
        raise RuleError(f"Table {'.'.join(name)} was not found. {hint}")

    def _stand_in(self, entity: Entity) -> Any:
        given: Name | None = _lower(split_name(entity.id))
        names_it = bool(entity.name) and _is_same(given or (), _lower(entity.name))
        if given not in self._supplied or names_it:
            given = self._best_match(_lower(entity.name))
            if given is None:
                return None
            alike = [name for name in list(self._names) if _is_same(given, name)]
            served = [name for name in alike if self._best_match(name) == given]
            self._refuse_two(served, ".".join(given))
        assert given is not None
        self._used.add(given)
        return self._supplied[given]

    def _best_match(self, name: Name) -> Name | None:
        matches = [given for given in self._supplied if _is_same(given, name)]
        return min(matches, key=lambda given: abs(len(given) - len(name)), default=None)

    def _refuse_two(self, names: list[Name], shared: str) -> None:
        if any(not _is_same(one, other) for one in names for other in names):
            listed = " and ".join(sorted(".".join(name) for name in names))
            raise RunError(
                f"{shared} could be {listed}. Give each its own --table, by its full name."
            )


def _absolute(path: str) -> str:
    return path.rstrip("/") if is_remote(path) else locate(path).location


def _shown(path: str) -> str:
    return masked(_absolute(path)) if is_remote(path) else _absolute(path)


def _lower(name: Name) -> Name:
    return tuple(part.lower() for part in name)


def _is_same(one: Name, other: Name) -> bool:
    """Whether one name is the trailing parts of the other."""
    shortest = min(len(one), len(other))
    return shortest > 0 and one[-shortest:] == other[-shortest:]
