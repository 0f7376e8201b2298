"""All the tables of a spec: declared, named by a URI, or supplied by the caller."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from clouddq_spark.checks.tables import Entity
from clouddq_spark.errors import Location, SpecError
from clouddq_spark.frontends.builtins.rules import Table
from clouddq_spark.frontends.clouddq.entities import read_table
from clouddq_spark.frontends.clouddq.merging import Definitions
from clouddq_spark.frontends.clouddq.uris import distinct_ids, entity_at
from clouddq_spark.frontends.reading.shapes import Fields
from clouddq_spark.runtime import secrets


class SpecTables:
    def __init__(self, spec: Definitions, environment: str, supplied: Collection[str]) -> None:
        self.spec = spec
        self.declared: dict[str, Table | SpecError] = {
            name.upper(): Table(Entity(id=name.upper())) for name in supplied
        }
        self.entities: dict[str, Entity] = {}
        for entity_id in spec["entities"]:
            self.declared[entity_id] = table = self._read(entity_id, environment)
            if isinstance(table, Table):
                self.entities[entity_id] = table.entity
        self.by_uri = self._name_uris()

    def find(self, entity_id: str, at: Location | None) -> Table:
        table = self.declared.get(entity_id.upper())
        if table is None:
            hint = f"Define it under entities, or pass --table {entity_id}=LOCATION."
            raise self.spec.problems.unknown(at, "entity", entity_id, self.declared, hint)
        if isinstance(table, SpecError):
            raise SpecError(*table.problems)
        self.entities.setdefault(table.entity.id, table.entity)
        return table

    def of(self, binding: Fields) -> Table:
        if "entity_id" in binding and "entity_uri" not in binding:
            return self.find(binding["entity_id"], binding.at("entity_id"))
        if "entity_uri" in binding and "entity_id" not in binding:
            entity = self.by_uri[self._at_uri(binding)]
            return Table(entity, "bigquery", digest=str(entity.table_id))
        if not binding.is_whole:
            raise SpecError
        raise binding.node.mistake(f"{binding.node.name} needs one of entity_id and entity_uri")

    def _read(self, entity_id: str, environment: str) -> Table | SpecError:
        if not self.spec["entities"][entity_id].is_whole:
            return SpecError()
        try:
            return read_table(entity_id, self.spec, environment)
        except secrets.UnsetVariableError as error:
            # A job need not hold the passwords of tables that it does not check.
            for problem in error.problems:
                self.spec.problems.warn(problem.at, f"{entity_id} is left out: {problem.text}")
            return error
        except SpecError as error:
            self.spec.problems.note(error)
            return SpecError()

    def _at_uri(self, binding: Fields) -> Entity:
        at = binding.at("entity_uri")
        defaults = {key: secrets.expand(text, at) for key, text in self.spec.uri_defaults.items()}
        return entity_at(secrets.expand(binding["entity_uri"], at), defaults, at)

    def _name_uris(self) -> dict[Entity, Entity]:
        """From every binding, so that an id does not depend on which of them run."""
        found = {}
        for binding in self.spec["rule_bindings"].values():
            if "entity_uri" in binding:
                with suppress(SpecError):
                    entity = self._at_uri(binding)
                    found[entity] = entity
        new = [entity for entity in found if self.entities.get(entity.id) != entity]
        for entity, entity_id in distinct_ids(new, self.spec["entities"]).items():
            found[entity] = self.entities[entity_id] = replace(entity, id=entity_id)
        return found
