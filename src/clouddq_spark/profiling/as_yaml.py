"""Proposals as a spec of built-in checks. It is written line by line, to carry its comments."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal

import yaml

from clouddq_spark.checks.tables import Entity
from clouddq_spark.frontends.spec import told_apart
from clouddq_spark.outputs.reports.wording import one_line
from clouddq_spark.profiling import as_dqdl, proposals
from clouddq_spark.profiling.profile import ColumnProfile
from clouddq_spark.profiling.proposals import ALL, Proposal
from clouddq_spark.sql.quoting import ident

ROW_FILTER = "RECOMMENDED_ON"
Scalar = str | int | Decimal | date
Arguments = Mapping[str, Scalar | tuple[str, ...] | None]


def can_name(column: str) -> bool:
    return bool(column.strip())


def spec(
    entity: Entity,
    rows: int,
    columns: Sequence[tuple[ColumnProfile, Sequence[Proposal]]],
    notes: Sequence[str],
) -> str:
    lines = [*(f"# {one_line(note)}" for note in notes), "entities:"]
    table = ".".join(part if part.isidentifier() else ident(part) for part in entity.name)
    place = _flow({"path": entity.path, "format": entity.format, "table": table or None})
    if entity.options:
        place = f"{place[:-1]}, options: {_flow(dict(entity.options))}}}"
    lines.append(f"  {_scalar(entity.id)}: {place}")
    scope = [f"    entity_id: {_scalar(entity.id)}"]
    if entity.where:
        condition = _flow({"filter_sql_expr": entity.where.text})
        lines += ["row_filters:", f"  {ROW_FILTER}: {condition}"]
        scope.append(f"    row_filter_id: {ROW_FILTER}")
    names = ["row count", *(column.name for column, _ in columns)]
    own, *ids = told_apart([as_id(f"{entity.id} {name}") for name in names])
    count = as_dqdl.row_count(rows)
    lines += ["rule_bindings:", f"  {own}:", *scope, "    rule_ids:"]
    lines += _item("DQDL", {"rule": str(count)}, *count.comments)
    for binding_id, (column, proposed) in zip(ids, columns, strict=True):
        lines += [f"  {binding_id}:", *scope, f"    column_id: {_scalar(column.name)}"]
        lines.append("    rule_ids:")
        for proposal in proposed:
            rule, arguments = _built_in(proposal)
            threshold = proposal.share if proposal.share < ALL else None
            allows_nulls = threshold and isinstance(proposal, proposals.Complete)
            why = proposal.why + ("; isolate and purge would reject them" if allows_nulls else "")
            lines += _item(rule, {**arguments, "threshold": threshold}, why)
    return "\n".join([*lines, ""])


def as_id(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.upper()))[:100]


def _built_in(proposal: Proposal) -> tuple[str, Arguments]:
    match proposal:
        case proposals.Complete():
            return "NOT_NULL", {}
        case proposals.Unique():
            return "UNIQUE", {}
        case proposals.OfType(type):
            return "TYPE", {"type": type}
        case proposals.OneOf(values):
            return "IN_SET", {"values": values}
        case proposals.Within(least, most):
            return "RANGE", {"min": least, "max": most}
        case proposals.Length(shortest, longest):
            return "LENGTH", {"min": shortest or None, "max": longest}
    raise NotImplementedError(proposal)


def _item(rule: str, arguments: Arguments, why: str) -> Iterator[str]:
    given = _flow(arguments)
    yield f"      # {why}"
    yield f"      - {rule}" if given == "{}" else f"      - {rule}: {given}"


def _flow(arguments: Arguments) -> str:
    entries = (
        f"{name}: [{', '.join(map(_scalar, value))}]"
        if isinstance(value, tuple)
        else f"{name}: {_scalar(value)}"
        for name, value in arguments.items()
        if value is not None
    )
    return "{" + ", ".join(entries) + "}"


def _scalar(value: Scalar) -> str:
    """Text is quoted unless every YAML reader would take it for that text."""
    if not isinstance(value, str):
        return f"{value:f}" if isinstance(value, Decimal) else str(value)
    if re.fullmatch(r"[A-Za-z_/][\w/.-]+", value, re.ASCII) and yaml.safe_load(value) == value:
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()
