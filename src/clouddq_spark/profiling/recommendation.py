"""The rules proposed for one table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from clouddq_spark.checks.criteria import counted
from clouddq_spark.checks.tables import Entity
from clouddq_spark.frontends.dqdl import Ruleset
from clouddq_spark.outputs.reports.wording import one_line
from clouddq_spark.profiling import as_dqdl, as_yaml
from clouddq_spark.profiling.evidence import gather
from clouddq_spark.profiling.profile import ColumnProfile
from clouddq_spark.profiling.proposals import Proposal, propose
from clouddq_spark.profiling.subject import Subject
from clouddq_spark.runtime.files import format_by_name
from clouddq_spark.runtime.metastore import split_name

_MISSING = {"NA", "N/A", "n/a", "NULL", "null", "None", "\\N"}
Proposed = Sequence[tuple[ColumnProfile, Sequence[Proposal]]]


@dataclass(frozen=True, kw_only=True, repr=False)
class Recommendation(Ruleset):
    """A ruleset, so it prints as DQDL and can be evaluated or stored as it is."""

    spec: str = field(compare=False)

    def to_yaml(self) -> str:
        """The same rules as a spec of built-in checks."""
        return self.spec

    def __repr__(self) -> str:
        return str(self)


def recommend(subject: Subject, *, supplied: bool) -> Recommendation:
    """A `supplied` table is a DataFrame, whose place the spec cannot give."""
    entity = subject.entity
    evidence = gather(subject)
    proposed = [(found.whole, [*propose(found)]) for found in evidence]
    place = "a DataFrame" if supplied else subject.source.location
    where = f" where {entity.where.text}" if entity.where else ""
    notes = [one_line(f"Recommended from {counted(subject.rows, 'row')} of {place}{where}")]
    if subject.malformed:
        notes.append(f"Left out: {counted(subject.malformed, 'malformed record')}")
    frequent = {
        item.value
        for found in evidence
        for item in found.first.most_frequent
        if isinstance(item.value, str)
    }
    if subject.source.format in ("csv", "tsv") and (missing := sorted(frequent & _MISSING)):
        notes.append(f"If {missing[0]} means no value, add ?nullValue={missing[0]} to the location")

    columns, left_out = _nameable(proposed, as_yaml.can_name, "a spec")
    usage = ['Run it with dq.run(path, tables={"primary": df})'] if supplied else []
    named = replace(entity, id="PRIMARY") if supplied else _declared(subject)
    spec = as_yaml.spec(named, subject.rows, columns, [*notes, *usage, *left_out])

    columns, left_out = _nameable(proposed, as_dqdl.can_name, "DQDL")
    rules = [as_dqdl.row_count(subject.rows)]
    for column, proposals in columns:
        rules += [rule for one in proposals for rule in as_dqdl.rules_for(column, one)]
    return Recommendation(tuple(rules), comments=(*notes, *left_out), spec=spec)


def _nameable(
    proposed: Proposed, can_name: Callable[[str], bool], format: str
) -> tuple[Proposed, list[str]]:
    """The columns that have rules, and a note on each whose name the format cannot hold."""
    with_rules = [(column, proposals) for column, proposals in proposed if proposals]
    return [(column, proposals) for column, proposals in with_rules if can_name(column.name)], [
        f"Left out: the column {column.name!r}, which {format} cannot name"
        for column, _ in with_rules
        if not can_name(column.name)
    ]


def _declared(subject: Subject) -> Entity:
    """The location is absolute, so the spec can be saved anywhere."""
    entity, location = subject.entity, subject.source.location
    if "/" in location:
        stem = location.rpartition("/")[2].partition(".")[0]
        source = subject.source
        is_evident = not source.files or format_by_name(source.files[0].location)
        return replace(
            entity,
            id=as_yaml.as_id(stem) or "PRIMARY",
            path=location,
            format=None if is_evident else source.format,
            options=tuple(source.file_options.items()),
        )
    name = subject.source.catalog_name or split_name(location)
    return replace(entity, id=as_yaml.as_id(name[-1]) or "PRIMARY", name=name)
