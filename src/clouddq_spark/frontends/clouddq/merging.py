"""Joins a spec's documents into one set of definitions."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from clouddq_spark.errors import Location, SpecError
from clouddq_spark.frontends.clouddq.layout import SECTIONS, SPEC
from clouddq_spark.frontends.reading.nodes import Node
from clouddq_spark.frontends.reading.problems import Problems, shown
from clouddq_spark.frontends.reading.shapes import Fields
from clouddq_spark.frontends.reading.sources import Document
from clouddq_spark.runtime.files import File


@dataclass
class Definitions:
    problems: Problems
    sections: dict[str, dict[str, Fields]] = field(default_factory=dict)
    """Under a top-level node's name, its entries by upper-case id."""
    folders: dict[str, list[File]] = field(default_factory=dict)
    """Under an entity's id, the folders of the files that define it."""
    dimensions: frozenset[str] = frozenset()
    uri_defaults: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, section: str) -> dict[str, Fields]:
        return self.sections.setdefault(section, {})

    def find(self, section: str, kind: str, name: str, at: Location | None) -> Fields:
        if name.upper() not in self[section]:
            hint = f"Define it under {section}."
            raise self.problems.unknown(at, kind, name, self[section], hint)
        found = self[section][name.upper()]
        if not found.is_whole:
            raise SpecError
        return found


def merge(documents: Iterable[Document], problems: Problems) -> Definitions:
    merged = Definitions(problems)
    first_seen: dict[str, Node] = {}
    for document in documents:
        with problems.collecting():
            spec = SPEC.read(document.root, problems)
            _add_sections(merged, spec, document.folder)
            _add_settings(merged, spec, first_seen)
    return merged


def _add_sections(merged: Definitions, spec: Fields, folder: File) -> None:
    for section in SECTIONS:
        if section in spec.nodes and spec.nodes[section].is_null:
            merged.problems.error(spec.at(section), f"{section} is empty", "Fill it or remove it.")
        for name, body in spec.get(section, {}).items():
            first = merged[section].setdefault(name.upper(), body)
            if first is not body and not first.node.says_same(body.node):
                merged.problems.given_twice(f"{shown(name)} in {section}", first.node, body.node)
            if section == "entities":
                merged.folders.setdefault(name.upper(), []).append(folder)


def _add_settings(merged: Definitions, spec: Fields, first_seen: dict[str, Node]) -> None:
    """The two nodes that several files may hold only if they agree."""

    def agree(name: str, node: Node, is_same: bool) -> None:
        first = first_seen.setdefault(name, node)
        if first is not node and not is_same:
            merged.problems.given_twice(name, first, node)

    if dimensions := frozenset(name.upper() for name in spec.get("rule_dimensions", ())):
        agree("rule_dimensions", spec.nodes["rule_dimensions"], dimensions == merged.dimensions)
        merged.dimensions |= dimensions
    defaults = spec.get("metadata_registry_defaults", {}).get("dataplex", {})
    for key, value in defaults.items():
        agree(f"the default for {key}", defaults.nodes[key], merged.uri_defaults.get(key) == value)
        merged.uri_defaults[key] = value
