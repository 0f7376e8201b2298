"""One declared entity as a table: where it is, in this environment."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from clouddq_spark.checks.tables import Entity
from clouddq_spark.frontends.builtins.rules import Table
from clouddq_spark.frontends.clouddq.layout import LOCATION
from clouddq_spark.frontends.clouddq.merging import Definitions
from clouddq_spark.frontends.clouddq.uris import entity_at
from clouddq_spark.frontends.reading.nodes import Node, digest, mistake
from clouddq_spark.frontends.reading.problems import Problems, shown
from clouddq_spark.frontends.reading.scalars import TEXT, VALUE
from clouddq_spark.frontends.reading.shapes import Fields
from clouddq_spark.runtime import secrets
from clouddq_spark.runtime.files import File, LocalFile, is_remote, reads_files

SYNONYMS = {"instance_name": "project_name", "database_name": "dataset_name"}
THREE_PARTS = ("project_name", "dataset_name", "table_name")
# Each way to say where a table is, with the fields that belong to it alone.
WAYS = {"path": ("path",), "table": ("table",), "entity_uri": ("entity_uri",), "name": THREE_PARTS}
NAME_PART = r"`(?:[^`]|``)+`|[^.`]+"


def read_table(entity_id: str, spec: Definitions, environment: str) -> Table:
    body = spec["entities"][entity_id]
    place = _place(body, spec.problems)
    is_clouddq = "source_database" in body or bool({"name", "entity_uri"} & _ways(place))
    if body.get("source_database") == "DATAPLEX" and "dataplex_zone" in body:
        place["dataset_name"] = body["dataplex_zone"].replace("-", "_")
    if override := _override(body, environment):
        place = _overridden(place, _place(override, spec.problems))
    expanded = {
        name: value if name == "options" else secrets.expand(value, body.at(name))
        for name, value in place.items()
    }
    entity = _located(expanded, body, spec.folders[entity_id], spec.uri_defaults)
    if place.get("options") and not (entity.path or entity.format):
        hint = "They need a path or a format. With --table, write them as in t.csv?sep=;"
        raise mistake(body.at("options"), f"the options of {body.node.name} have no effect", hint)
    entity = _with_options(entity, place, spec.problems)
    if "dataplex_name" in body:
        names = ("dataplex_lake", "dataplex_zone", "dataplex_asset_id")
        entity = replace(entity, **{name: body[name] for name in names if name in body})
    columns = _columns(body, spec.problems)
    return Table(
        replace(entity, id=entity_id, policy=body.get("policy")),
        body.get("sql_dialect", "bigquery" if is_clouddq else "spark"),
        {column_id: name for column_id, (name, _) in columns.items()},
        {name: data_type.upper() for name, data_type in columns.values() if data_type},
        digest(secrets.without_secrets(body.node.as_text())),
    )


def _place(body: Fields, problems: Problems) -> dict[str, Any]:
    place = {SYNONYMS[name]: body[name] for name in SYNONYMS if name in body}
    place |= {name: body[name] for name in LOCATION if name in body and name not in SYNONYMS}
    if "path" in place.get("options", {}) and not _ways(place):
        place["options"] = dict(place["options"])
        place["path"] = TEXT.read(place["options"].pop("path"), problems)
    return place


def _ways(place: Mapping[str, Any]) -> set[str]:
    return {way for way, names in WAYS.items() if any(name in place for name in names)}


def _override(body: Fields, environment: str) -> Fields | None:
    chosen = None
    for key, entry in body.get("environment_override", {}).items():
        if entry.get("environment", key).lower() != key.lower():
            text = f"environment {shown(entry['environment'])} differs from its key {shown(key)}"
            raise mistake(entry.at("environment"), text)
        if key.lower() == environment.lower():
            chosen = entry["override"]
    return chosen


def _overridden(place: dict[str, Any], override: dict[str, Any]) -> dict[str, Any]:
    """An override that names the table in another way keeps nothing of the first."""
    if _ways(override) - _ways(place) and (_ways(place) or "format" in place):
        return override
    if _is_connector(override) and override["format"].lower() != place.get("format", "").lower():
        return override
    options = {**place.get("options", {}), **override.get("options", {})}
    return {**place, **override, "options": options}


def _is_connector(place: Mapping[str, Any]) -> bool:
    """Whether its options say where the table is, as for jdbc, and not how to read files."""
    format = place.get("format")
    return bool(format and not reads_files(format)) and "options" in place and not _ways(place)


def _located(
    place: Mapping[str, Any], body: Fields, folders: list[File], defaults: Mapping[str, str]
) -> Entity:
    node, ways = body.node, _ways(place)
    if len(ways) > 1 or ("format" in place and ways - {"path"}):
        given = ", ".join(name for name in place if name != "options")
        hint = (
            "Give a path, a table, a format with options, an entity_uri or CloudDQ's three names."
        )
        raise node.mistake(f"{node.name} names its table in more than one way: {given}", hint)
    if "entity_uri" in ways:
        return entity_at(place["entity_uri"], defaults, body.at("entity_uri"))
    if "table" in ways:
        return Entity(id=node.name, name=_catalog_name(place["table"], node))
    if "name" in ways or ("source_database" in body and not place):
        if missing := [name for name in THREE_PARTS if name not in place]:
            raise node.mistake(f"{node.name} needs {', '.join(missing)}")
        name = tuple(place[name] for name in THREE_PARTS)
        in_dataplex = body.get("source_database") == "DATAPLEX"
        return Entity(id=node.name, name=name[in_dataplex:], table_id=".".join(name))
    path = _resolved(place["path"], folders, node) if "path" in ways else None
    source = place["format"].lower() if place.get("format", "").isalpha() else place.get("format")
    return Entity(id=node.name, path=path, format=source)


def _catalog_name(text: str, node: Node) -> tuple[str, ...]:
    parts = re.findall(NAME_PART, text.strip())
    if not parts or ".".join(parts) != text.strip():
        raise node.mistake(f"the table of {node.name} is not a name such as sales.orders")
    return tuple(part[1:-1].replace("``", "`") if part[0] == "`" else part for part in parts)


def _resolved(path: str, folders: list[File], node: Node) -> str:
    if not path or "\0" in path:
        raise node.mistake(f"the path of {node.name} is empty or holds a NUL")
    if is_remote(path):
        return path
    if path.startswith(("/", "~/", "file:")):
        return LocalFile(path).location
    try:
        locations = {(folder / path).location for folder in folders}
    except OSError as error:
        raise node.mistake(f"the path of {node.name} cannot be used: {error}") from None
    if len(locations) > 1:
        hint = "A relative path starts from its own file's folder."
        raise node.mistake(f"{node.name} is defined in two folders, so as two tables", hint)
    return locations.pop()


def _with_options(entity: Entity, place: Mapping[str, Any], problems: Problems) -> Entity:
    options, hidden = [], secrets.secrets_in_url(place.get("path", ""))
    for name, node in place.get("options", {}).items():
        typed = "" if node.value == "" else VALUE.read(node, problems)
        options.append((name, secrets.expand(typed, node.at)))
        hidden += secrets.secrets_in_option(name, typed)
    return replace(entity, options=tuple(options), secrets=tuple(dict.fromkeys(hidden)))


def _columns(body: Fields, problems: Problems) -> dict[str, tuple[str, str | None]]:
    columns: dict[str, tuple[str, str | None]] = {}
    nodes: dict[str, Node] = {}
    for column_id, column in body.get("columns", {}).items():
        described = (column.get("name", column_id), column.get("data_type"))
        first = nodes.setdefault(column_id.upper(), column.node)
        if columns.setdefault(column_id.upper(), described) != described:
            problems.given_twice(f"column {shown(column_id)}", first, column.node)
    return columns
