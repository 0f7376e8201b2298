"""Proposals as DQDL, in the shapes that Glue recommends."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal

from clouddq_spark.checks.criteria import counted
from clouddq_spark.frontends.dqdl.subject import column_name
from clouddq_spark.frontends.dqdl.syntax import (
    Condition,
    Day,
    ListedText,
    Number,
    Parameter,
    Rule,
    Text,
)
from clouddq_spark.profiling import proposals, signs
from clouddq_spark.profiling.profile import ColumnProfile
from clouddq_spark.profiling.proposals import ALL, Proposal
from clouddq_spark.sql.quoting import ident

# A parameter keeps its backslashes, so it has no way to hold these.
_UNWRITABLE = re.compile(r'["\r]')
_MISREAD = re.compile(r"^[\d:-]+( [AP]M)?$|\\$")


def row_count(rows: int) -> Rule:
    """Half to twice as many."""
    condition = _compare("between", rows // 2, 2 * rows) if rows else _compare(">=", 0)
    return Rule("RowCount", condition=condition, comments=(counted(rows, "row"),))


def can_name(column: str) -> bool:
    return not _UNWRITABLE.search(column)


def rules_for(column: ColumnProfile, proposal: Proposal) -> Iterator[Rule]:
    is_plain = column_name(column.name) == column.name and not _MISREAD.search(column.name)
    name = Parameter(Text(column.name if is_plain else ident(column.name)))
    for rule in _shapes(column, proposal):
        if rule.type in ("ColumnValues", "ColumnLength"):
            rule = replace(
                rule,
                # DQDL would fail the NULLs, which have a rule of their own.
                where=f"{ident(*column.path)} IS NOT NULL" if column.nulls else None,
                threshold=_compare(">=", proposal.share) if proposal.share < ALL else None,
            )
        yield replace(rule, parameters=(name,), comments=(proposal.why,))


def _shapes(column: ColumnProfile, proposal: Proposal) -> Iterator[Rule]:
    """`OfType` has none: a range or a list already fails cells of another type."""
    match proposal:
        case proposals.Complete(share=share) if share == ALL:
            yield Rule("IsComplete")
        case proposals.Complete(share=share):
            yield Rule("Completeness", condition=_compare(">=", share))
        case proposals.Unique(share=share):
            yield Rule("Uniqueness", condition=_compare(">", proposals.MOSTLY_UNIQUE))
            yield from [Rule("IsUnique")] if share == ALL else []
        case proposals.OneOf(values):
            yield Rule("ColumnValues", condition=Condition("in", (*map(ListedText.of, values),)))
        case proposals.Within():
            yield Rule("ColumnValues", condition=_range(proposal, whole=signs.is_whole(column)))
        case proposals.Length(least, most):
            yield Rule("ColumnLength", condition=_length(least, most))


def _range(within: proposals.Within, *, whole: bool) -> Condition:
    """`between` excludes its ends. Only zero, and a tight bound, can be a value of the column."""
    least, most = within.min, within.max
    if isinstance(least, date):
        return Condition(">=", (Day(least.isoformat()),))
    if most is None:
        return _compare(">=", least)
    if within.tight:
        return _compare("between", least - 1, most + 1) if least else _compare("<=", most)
    just_below_zero = -1 if whole else -Decimal(1).scaleb(min(most.adjusted(), 0) - 3)
    return _compare("between", least or just_below_zero, most)


def _length(least: int, most: int | None) -> Condition:
    if most is None:
        return _compare(">=", least)
    if least == most:
        return _compare("=", most)
    return _compare("between", least - 1, most + 1) if least else _compare("<=", most)


def _compare(operator: str, *numbers: int | Decimal) -> Condition:
    return Condition(operator, tuple(Number(f"{Decimal(number):f}") for number in numbers))
