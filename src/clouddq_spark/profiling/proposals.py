"""Which rules a column gets, in whatever format. Only `Complete` looks at NULLs."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from clouddq_spark.checks.criteria import counted
from clouddq_spark.profiling import bounds, signs
from clouddq_spark.profiling.display import shown
from clouddq_spark.profiling.evidence import Evidence
from clouddq_spark.profiling.profile import ColumnProfile
from clouddq_spark.sql.tables import NUMBERS, TIMES

ALL, MOSTLY_UNIQUE = Decimal(1), Decimal("0.95")
# Fewer rows than this say nothing of tomorrow, and get the tight bounds that Glue gives.
FEW_ROWS = 10
ENOUGH_FOR_ONE_LENGTH, ENOUGH_FOR_A_KEY = 30, 1_000
LEAST_COPIES_LISTED, LEAST_SHARE_LISTED = 3, 0.95


@dataclass(frozen=True, kw_only=True)
class Proposal:
    why: str
    share: Decimal = ALL
    """Of the tested rows, how many must pass."""


class Complete(Proposal):
    pass


class Unique(Proposal):
    pass


@dataclass(frozen=True)
class OfType(Proposal):
    type: str


@dataclass(frozen=True)
class OneOf(Proposal):
    values: tuple[str, ...]


@dataclass(frozen=True)
class Within(Proposal):
    """Both ends are included."""

    min: Decimal | date
    max: Decimal | None = None
    tight: bool = False


@dataclass(frozen=True)
class Length(Proposal):
    min: int
    max: int | None


def propose(evidence: Evidence) -> Iterator[Proposal]:
    column = evidence.whole
    if not column.filled:
        return
    found = [_complete(column), _unique(column), _of_type(column)]
    found.append(_one_of(column) or _within(evidence) or _length(column))
    yield from (proposal for proposal in found if proposal and proposal.share)


def _share(passing: int, tested: int) -> Decimal:
    return ALL if passing == tested else bounds.least_share(passing, tested)


def _part(count: int, total: int) -> str:
    return f"{count:,} of {counted(total, 'value')}"


def _complete(column: ColumnProfile) -> Proposal:
    why = f"{counted(column.nulls, 'NULL') if column.nulls else 'no NULL'} in "
    return Complete(why=why + counted(column.rows, "row"), share=_share(column.filled, column.rows))


def _unique(column: ColumnProfile) -> Proposal | None:
    if not signs.may_be_key(column):
        return None
    once = column.occurring_once or 0
    is_meant = signs.is_named_as_id(column.name) or (
        column.filled >= ENOUGH_FOR_A_KEY and (column.kind == "text" or _is_counter(column))
    )
    share = ALL if is_meant and once == column.filled else MOSTLY_UNIQUE
    return Unique(why=f"{_part(once, column.filled)} occur once", share=share)


def _is_counter(column: ColumnProfile) -> bool:
    """Whether whole numbers lie too close together to be distinct by chance."""
    return signs.is_whole(column) and _number(column.max) - _number(column.min) < 10 * column.filled


def _of_type(column: ColumnProfile) -> Proposal | None:
    if not column.inferred:
        return None
    fitting = column.filled - column.invalid
    why = f"{_part(fitting, column.filled)} are of this type"
    return OfType(column.type.upper(), why=why, share=_share(fitting, column.filled))


def _one_of(column: ColumnProfile) -> Proposal | None:
    """Rare values are a sign of others still unseen, or are mistakes, so none is listed."""
    if not signs.may_be_listed(column):
        return None
    common = [one for one in column.most_frequent if one.rows >= LEAST_COPIES_LISTED]
    covered = sum(one.rows for one in common)
    is_closed = covered == column.filled
    if covered < LEAST_SHARE_LISTED * column.filled or (column.kind in NUMBERS and not is_closed):
        return None
    why = f"{_part(covered, column.filled)} are listed; the rarest occurs {common[-1].rows:,} times"
    values = tuple(str(one.value) for one in common)
    return OneOf(values, why=why, share=_share(covered, column.filled))


def _within(evidence: Evidence) -> Proposal | None:
    column = evidence.whole
    least, most = column.min, column.max
    # Even the ends of a personal column are someone's.
    if least is None or most is None or signs.is_personal(column.name):
        return None
    why = f"from {shown(least)} to {shown(most)}"
    share = _share(column.filled - column.invalid, column.filled)
    if column.kind in TIMES and isinstance(least, date) and isinstance(most, date):
        day = bounds.earliest_day(least, most)
        return Within(day, why=f"{why}; later ones will come", share=share) if day else None
    if column.kind not in NUMBERS:
        return None
    low, high, whole = _number(least), _number(most), signs.is_whole(column)
    if column.rows < FEW_ROWS and whole and max(-low, high) < 2**53:
        return Within(low, high, tight=True, why=why, share=share)
    if _grows(evidence):
        return Within(Decimal(0), why=f"{why}; it may grow", share=share) if low >= 0 else None
    lower, upper = bounds.widened(low, high, whole=whole)
    return None if lower is None else Within(lower, upper, why=why, share=share)


def _grows(evidence: Evidence) -> bool:
    column, first = evidence.whole, evidence.first
    if signs.is_named_as_id(column.name) or signs.is_named_as_time(column.name):
        return True
    if signs.may_be_key(first) and _number(column.max) - _number(column.min) >= column.filled / 2:
        return True
    began_low = first.kind in NUMBERS and first.max is not None and column.mean is not None
    return began_low and first is not column and float(_number(first.max)) < (column.mean or 0)


def _length(column: ColumnProfile) -> Proposal | None:
    least, most = column.min_length, column.max_length
    if column.kind != "text" or least is None or not most:
        return None
    if least == most and column.filled >= ENOUGH_FOR_ONE_LENGTH:
        return Length(least, most, why=f"all {column.filled:,} values have this length")
    why = f"lengths from {least:,} to {most:,}"
    if signs.is_free_text(column.name):
        return Length(1, None, why=why) if least else None
    return Length(min(least, 1), max(2 * most, 10), why=why)


def _number(value: object) -> Decimal:
    return Decimal(str(value))
