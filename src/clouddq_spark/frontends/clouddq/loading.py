"""From files to checks: read, merge, find the tables, bind."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from clouddq_spark.errors import Location
from clouddq_spark.frontends.clouddq.bindings import Binder
from clouddq_spark.frontends.clouddq.merging import Definitions, merge
from clouddq_spark.frontends.clouddq.tables import SpecTables
from clouddq_spark.frontends.reading.nodes import from_python
from clouddq_spark.frontends.reading.problems import Problems
from clouddq_spark.frontends.reading.sources import Document, label, read_documents
from clouddq_spark.frontends.spec import Spec
from clouddq_spark.runtime.files import File, LocalFile


def load_spec(
    source: File | Sequence[File] | Mapping[str, Any],
    *,
    bindings: Sequence[str] | None = None,
    environment: str = "dev",
    metadata: Mapping[str, Any] | None = None,
    supplied: Collection[str] = (),
) -> Spec:
    """Reads files, folders or zips, or a parsed spec. Raises one SpecError with every mistake.

    `supplied` names the tables that the caller brings, which need no entry under `entities`.
    """
    problems = Problems()
    if isinstance(source, Mapping):
        documents, at = [Document(from_python(source, "spec"), LocalFile("."))], None
    else:
        files = [source] if isinstance(source, File) else source
        documents = read_documents(files, problems)
        at = Location(", ".join(map(label, files)))
    spec = merge(documents, problems)
    if not spec["rule_bindings"] and not problems.errors:
        problems.error(at, "the spec has no rule_bindings, so there is nothing to check")
    tables = SpecTables(spec, environment, supplied)
    binder = Binder(spec, tables, metadata or {})
    checks = [check for name in _selected(spec, bindings) for check in binder.checks(name)]
    warnings = problems.finish()
    return Spec(tuple(checks), tuple(tables.entities.values()), warnings)


def _selected(spec: Definitions, asked: Sequence[str] | None) -> list[str]:
    known = spec["rule_bindings"]
    wanted = {name.strip().upper(): name.strip() for name in asked or () if name.strip()}
    if asked is None or list(wanted) == ["ALL"]:
        return list(known)
    if not wanted:
        spec.problems.error(None, "no rule binding is named", "Give their ids, or ALL.")
    for key, name in wanted.items():
        if key not in known and known:
            hint = "ALL must stand alone." if key == "ALL" else ""
            spec.problems.note(spec.problems.unknown(None, "rule binding", name, known, hint))
    return [name for name in known if name in wanted]
