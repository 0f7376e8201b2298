"""A check: one rule on one table, which gives one row of the summary."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import datetime
from typing import Any, Literal, Protocol, TypeVar

from clouddq_spark.checks.measurements import Measurement, RowCount, RowsReturned, RowTally
from clouddq_spark.checks.row_tests import RowRule
from clouddq_spark.checks.tables import Entity, Rows, Sql
from clouddq_spark.errors import Location

T = TypeVar("T")
Severity = Literal["warn", "error"]


class Facts(Protocol):
    """The measurements that a run took."""

    @property
    def now(self) -> datetime: ...

    def __getitem__(self, measurement: Measurement[T]) -> T:
        """Raises RuleError if it could not be taken."""


@dataclass(frozen=True)
class Verdict:
    passed: bool
    message: str | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)
    series: Mapping[str, float] = field(default_factory=dict)
    """Values for later runs to read as `History`, under names that tell filters apart."""


class Criterion(Protocol):
    """What must be measured, and whether that is good enough.

    It may also have a method `may_use`, for measurements that it can do without.
    """

    def needs(self) -> Iterable[Measurement[Any]]: ...

    def judge(self, facts: Facts) -> Verdict:
        """Raises RuleError if the rule cannot be evaluated."""


@dataclass(frozen=True)
class Incremental:
    """Check only new rows: by `time_column`, or without one by what was written."""

    time_column: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Check:
    binding_id: str
    rule_id: str
    description: str
    rows: Rows
    criterion: Criterion
    row_rule: RowRule | None = None
    """Gives the summary's success, failed and null counts, and the failing rows."""
    statement: Sql | None = None
    """A query over `rows` that returns what is wrong. Gives the summary's `complex_*` columns."""
    column: str | None = None
    reference_columns: tuple[str, ...] = ()
    """Shown beside failing values. `("*",)` is every column."""
    dimension: str | None = None
    severity: Severity | None = None
    """None leaves it to the run's default."""
    threshold: float | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    configs_hashsum: str = ""
    """Changes with anything in the binding."""
    fingerprint: str = ""
    """Changes with what this one rule tests, and then its incremental position starts afresh."""
    incremental: Incremental | None = None
    outcome_on_error: Literal["ERROR", "FAIL"] = "ERROR"
    is_analyzer: bool = False
    """Reports metrics and no verdict."""
    at: Location | None = None

    def needs(self) -> list[Measurement[Any]]:
        """All that must be measured, or else the rule counts as not evaluated."""
        needed: list[Measurement[Any]] = [RowCount(self.rows), *self.criterion.needs()]
        if self.row_rule:
            needed.append(RowTally(self.row_rule))
        if self.statement:
            needed.append(RowsReturned(self.rows, self.statement))
        return needed

    def may_use(self) -> Iterable[Measurement[Any]]:
        return getattr(self.criterion, "may_use", list)()

    def user_sql(self) -> dict[Sql, bool]:
        """Each piece of SQL that the user wrote for it, and whether that is a query."""
        return {part: name == "query" for name, part in self._parts() if isinstance(part, Sql)}

    def may_read_other_tables(self) -> bool:
        entities = {part for _, part in self._parts() if isinstance(part, Entity)}
        return len(entities) > 1 or any("from" in sql.text.lower() for sql in self.user_sql())

    def _parts(self) -> Iterator[tuple[str, object]]:
        return _parts((*self.needs(), *self.may_use()), "")


def _parts(value: object, name: str) -> Iterator[tuple[str, object]]:
    """The values within a value, at every depth, each with the name of its field."""
    yield name, value
    if is_dataclass(value):
        for member in fields(value):
            yield from _parts(getattr(value, member.name), member.name)
    elif isinstance(value, tuple) and name != "values":
        for item in value:
            yield from _parts(item, name)
