"""`bigquery://` and `dataplex://` URIs."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from clouddq_spark.checks.tables import Entity
from clouddq_spark.errors import Location
from clouddq_spark.frontends.clouddq.layout import DATAPLEX_KEYS
from clouddq_spark.frontends.reading.nodes import mistake
from clouddq_spark.frontends.reading.problems import misspelling_of, shown

KEYS = {"bigquery": ("projects", "datasets", "tables"), "dataplex": DATAPLEX_KEYS}


def entity_at(uri: str, defaults: Mapping[str, str], at: Location | None) -> Entity:
    scheme, _, path = uri.strip().partition("://")
    keys = KEYS.get(scheme.lower())
    if not keys:
        hint = "For a file or a catalog table, declare an entity with a path or a table."
        raise mistake(at, "entity_uri must start with bigquery:// or dataplex://", hint)
    form = f"Write {scheme}://{'/'.join(f'{key}/...' for key in keys)}"
    parts = path.rstrip("/").split("/")
    if re.search(r"[*@#?:]", path) or len(parts) % 2 or not all(parts):
        raise mistake(at, "entity_uri must be key/value pairs, without * @ # ? or :", form)
    for key in parts[::2]:
        # Passed over, a misspelt key would let a default name another table.
        if key not in (*keys, *DATAPLEX_KEYS) and (close := misspelling_of(key, keys)):
            raise mistake(at, f"unknown key {shown(key)} in entity_uri", f"Did you mean {close!r}?")
    named = {**defaults, **dict(zip(parts[::2], parts[1::2], strict=True))}
    if missing := [key for key in keys if key not in named]:
        hint = f"{form}, or set metadata_registry_defaults."
        raise mistake(at, f"entity_uri names no {', '.join(missing)}", hint)
    if scheme.lower() == "bigquery":
        name = tuple(named[key] for key in keys)
        return Entity(id=name[-1].upper(), name=name, table_id=".".join(name))
    name = (named["zones"].replace("-", "_"), named["entities"])
    return Entity(
        id=name[-1].upper(),
        name=name,
        table_id=".".join((named["projects"], *name)),
        dataplex_lake=named["lakes"],
        dataplex_zone=named["zones"],
    )


def distinct_ids(entities: Collection[Entity], taken: Collection[str]) -> dict[Entity, str]:
    """Each table's name, with as much of its dataset and project as tells it from the others."""
    options = {entity: _ids(entity) for entity in entities}
    uses = Counter([*taken, *(option for ids in options.values() for option in set(ids))])
    return {
        entity: next((option for option in ids if uses[option] == 1), f"{ids[-1]}_{number}")
        for number, (entity, ids) in enumerate(options.items(), 1)
    }


def _ids(entity: Entity) -> list[str]:
    parts = str(entity.table_id).upper().split(".")
    return [entity.id, "_".join(parts[-2:]), "_".join(parts)]
