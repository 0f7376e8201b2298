"""The rules that compare the table with another."""

import re
from collections.abc import Callable

from clouddq_spark.checks.measurements import (
    Field,
    Keys,
    KeySpread,
    RowCount,
    RowTally,
    Schema,
    Statistic,
)
from clouddq_spark.checks.row_tests import InTable, RowRule
from clouddq_spark.checks.tables import Rows
from clouddq_spark.errors import RuleError
from clouddq_spark.frontends.dqdl.arithmetic import divide
from clouddq_spark.frontends.dqdl.criteria import Meets
from clouddq_spark.frontends.dqdl.plan import Plan, filtered
from clouddq_spark.frontends.dqdl.readings import Metric, Reading, metric, share, share_passing
from clouddq_spark.frontends.dqdl.subject import Subject, column_name, split_names

Fields = tuple[Field, ...]


def plan(subject: Subject) -> Plan:
    ratio = METRICS[subject.rule.type](subject)
    tally = next((one for one in ratio.inputs if isinstance(one, RowTally)), None)
    veto = _VETOES[subject.rule.type](subject) if subject.rule.type in _VETOES else None
    excused = filtered(subject) if tally else None
    criterion = Meets(ratio, subject.condition, excused=excused, veto=veto)
    return Plan(criterion, tally.rule if tally else None)


def _row_count_match(subject: Subject) -> Metric:
    alias = subject.parameters[0]
    counts = RowCount(subject.rows), RowCount(Rows(subject.other(alias)))
    return metric(subject, f"Dataset.{alias}.RowCountMatch", divide, *counts)


def _schemas(subject: Subject) -> tuple[Schema, Schema]:
    return Schema(subject.entity), Schema(subject.other(subject.parameters[0]))


def _schema_match(subject: Subject) -> Metric:
    def typed(fields: Fields) -> set[tuple[str, str]]:
        return {(field.name, re.sub(r"^decimal.*", "decimal", field.type)) for field in fields}

    def ratio(ours: Fields, theirs: Fields) -> float | None:
        return share(len(typed(ours) & typed(theirs)), len(ours)) if len(ours) == len(theirs) else 0

    return metric(
        subject, f"Dataset.{subject.parameters[0]}.SchemaMatch", ratio, *_schemas(subject)
    )


def _different_widths(subject: Subject) -> Reading[str]:
    def blame(ours: Fields, theirs: Fields) -> str | None:
        counts = f"{len(ours):,} here and {len(theirs):,} in {subject.parameters[0]}"
        return f"The column counts differ: {counts}." if len(ours) != len(theirs) else None

    return Reading(blame, _schemas(subject))


def _referential_integrity(subject: Subject) -> Metric:
    written, reference = subject.parameters
    if braced := re.fullmatch(r"([^{]*)\.\s*\{(.*)\}\s*", reference, re.DOTALL):
        alias, columns = braced.groups()
    else:
        alias, columns = _alias_and_column(reference)
    key, other_key = _names(written), _names(columns)
    if not alias or len(key) != len(other_key):
        raise RuleError(
            'Give as many columns on each side, as in "a" "ref.x" or "a,b" "ref.{x,y}".'
        )
    found = InTable(key, subject.other(alias), other_key)
    return _share_found(subject, f"Column.{alias}.ReferentialIntegrity", found)


def _same_row(subject: Subject) -> InTable:
    alias, keys, *compared = subject.parameters
    key, other_key = zip(*_pairs(keys), strict=True)
    return InTable(key, subject.other(alias), other_key, _pairs(compared[0]) if compared else None)


def _dataset_match(subject: Subject) -> Metric:
    return _share_found(
        subject, f"Dataset.{subject.parameters[0]}.DatasetMatch", _same_row(subject)
    )


def _repeated_keys(subject: Subject) -> Reading[str]:
    def blame(*sides: KeySpread) -> str | None:
        for name, keys in zip(("the table", subject.parameters[0]), sides, strict=True):
            if keys.distinct < keys.rows or keys.null_rows > 1:
                return f"The key is not unique in {name}, so the rows cannot be paired."
        return None

    test = _same_row(subject)
    return Reading(blame, (Keys(subject.rows, test.key), Keys(Rows(test.other), test.other_key)))


def _share_found(subject: Subject, name: str, test: InTable) -> Metric:
    tally = RowTally(RowRule(subject.rows, test, test.key, "fail"))
    return metric(subject, name, share_passing, tally, of=subject.parameters)


def _aggregate_match(subject: Subject) -> Metric:
    def ratio(first: float | None, second: float | None) -> float:
        return (first or 0) / second if second else float(not first)

    sides = [_aggregate(subject, written) for written in subject.parameters]
    columns = ",".join(dict.fromkeys(side.columns[0] for side in sides))
    return metric(subject, f"Column.{columns}.AggregateMatch", ratio, *sides, of=subject.parameters)


def _aggregate(subject: Subject, written: str) -> Statistic:
    call = re.fullmatch(r"(sum|avg)\s*\((.+)\)", written.strip(), re.IGNORECASE | re.DOTALL)
    if not call:
        raise RuleError(f"{written!r} is neither sum(column) nor avg(column).")
    alias, column = _alias_and_column(call[2])
    rows = Rows(subject.other(alias)) if alias else subject.rows
    return Statistic(rows, "sum" if call[1].lower() == "sum" else "mean", (column_name(column),))


def _alias_and_column(written: str) -> tuple[str, str]:
    *alias, column = split_names(written, ".")
    return ".".join(map(column_name, alias)), column


def _names(written: str) -> tuple[str, ...]:
    return tuple(map(column_name, split_names(written, ",")))


def _pairs(written: str) -> tuple[tuple[str, str], ...]:
    mappings = [split_names(mapping, "->") for mapping in split_names(written, ",")]
    if any(len(names) > 2 or not all(names) for names in mappings):
        raise RuleError(f"{written!r} is not a list of `name` or `ours->theirs`.")
    return tuple((column_name(names[0]), column_name(names[-1])) for names in mappings)


METRICS: dict[str, Callable[[Subject], Metric]] = {
    "RowCountMatch": _row_count_match,
    "SchemaMatch": _schema_match,
    "ReferentialIntegrity": _referential_integrity,
    "DatasetMatch": _dataset_match,
    "AggregateMatch": _aggregate_match,
}
_VETOES = {"SchemaMatch": _different_widths, "DatasetMatch": _repeated_keys}
