"""Checks written in Python. Each method makes what the built-in of its name makes in YAML."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from clouddq_spark.checks.check import Check, Severity
from clouddq_spark.checks.tables import Entity, Sql
from clouddq_spark.errors import Location
from clouddq_spark.frontends.builtins.definitions import BUILTINS
from clouddq_spark.frontends.builtins.rules import Rule, Table, Target
from clouddq_spark.frontends.reading.nodes import digest, from_python, is_list
from clouddq_spark.frontends.reading.problems import Problems
from clouddq_spark.frontends.reading.scalars import TEXT
from clouddq_spark.frontends.spec import log_warnings, row_filters, told_apart

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Columns = str | Sequence[str]
Bound = float | Decimal | date | str
TypeName = Literal["INTEGER", "NUMERIC", "BOOLEAN", "ALPHA", "DATE", "TIMESTAMP"]


class Options(TypedDict, total=False):
    """What every check takes."""

    where: str
    """A SQL condition. Other rows are not checked."""
    severity: Severity
    threshold: float
    dimension: str
    description: str


class _KnownTables:
    def __init__(self) -> None:
        self.entities: dict[str, Entity] = {}

    def find(self, entity_id: str, at: Location | None = None) -> Table:
        return Table(self.entities.setdefault(entity_id, Entity(id=entity_id)))


class Builder:
    """Each method adds one check and returns the builder. A mistake raises SpecError at once."""

    def __init__(self, name: str = "data") -> None:
        self._known = _KnownTables()
        self._checks: dict[str, Check] = {}
        self.entity = self._known.find(name.upper()).entity
        self.tables: dict[str, object] = {}
        """The other tables that the checks read, as they were given, by entity id."""

    def checks(self) -> tuple[Check, ...]:
        by_binding = defaultdict(list)
        for check in self._checks.values():
            by_binding[check.binding_id].append(check.rule_id)
        ids = {binding: iter(told_apart(names)) for binding, names in by_binding.items()}
        return tuple(
            replace(check, rule_id=next(ids[check.binding_id])) for check in self._checks.values()
        )

    def not_null(self, column: str, **options: "Unpack[Options]") -> "Self":
        return self._add("NOT_NULL", column, options)

    def not_blank(self, column: str, **options: "Unpack[Options]") -> "Self":
        return self._add("NOT_BLANK", column, options)

    def regex(self, column: str, pattern: str, **options: "Unpack[Options]") -> "Self":
        """The pattern is found in the text. Anchor it with `^` and `$` to match the whole."""
        return self._add("REGEX", column, options, pattern=pattern)

    def unique(self, columns: Columns, *more: str, **options: "Unpack[Options]") -> "Self":
        """Every copy of a repeated key fails."""
        return self._add("UNIQUE", _key(columns, *more), options)

    def primary_key(
        self,
        columns: Columns,
        *more: str,
        order_by: Columns | None = None,
        **options: "Unpack[Options]",
    ) -> "Self":
        """Every copy of a key but the first fails, and so does a key with a NULL in it."""
        return self._add("PRIMARY_KEY", _key(columns, *more), options, order_by=order_by)

    def foreign_key(
        self,
        columns: Columns,
        table: object,
        ref_columns: Columns | None = None,
        **options: "Unpack[Options]",
    ) -> "Self":
        """The key is in `table`, a DataFrame or a location."""
        known = (name for name, given in self.tables.items() if _is_same_table(given, table))
        other = next(known, f"{self.entity.id}_REFERENCE_{len(self.tables) + 1}")
        self._add("FOREIGN_KEY", _key(columns), options, entity_id=other, ref_columns=ref_columns)
        self.tables[other] = table
        return self

    def type(self, column: str, type: TypeName, **options: "Unpack[Options]") -> "Self":
        return self._add("TYPE", column, options, type=type)

    def in_set(self, column: str, values: Iterable[object], **options: "Unpack[Options]") -> "Self":
        return self._add("IN_SET", column, options, values=values)

    def date_format(self, column: str, format: str, **options: "Unpack[Options]") -> "Self":
        """The text is a real date in a form such as `dd/MM/yyyy`."""
        return self._add("DATE_FORMAT", column, options, format=format)

    def range(
        self,
        column: str,
        min: Bound | None = None,
        max: Bound | None = None,
        *,
        min_inclusive: bool = True,
        max_inclusive: bool = True,
        **options: "Unpack[Options]",
    ) -> "Self":
        ends = {"min_inclusive": min_inclusive, "max_inclusive": max_inclusive}
        excluded = {name: end for name, end in ends.items() if end is not True}
        return self._add("RANGE", column, options, min=min, max=max, **excluded)

    def length(
        self,
        column: str,
        min: int | None = None,
        max: int | None = None,
        **options: "Unpack[Options]",
    ) -> "Self":
        return self._add("LENGTH", column, options, min=min, max=max)

    def conditional(self, if_: str, then: str, **options: "Unpack[Options]") -> "Self":
        return self._add("CONDITIONAL", None, options, **{"if": if_, "then": then})

    def aggregate(
        self,
        expr: str,
        group_by: Columns | None = None,
        *,
        column: str | None = None,
        **options: "Unpack[Options]",
    ) -> "Self":
        """Such as `price <= 2 * avg(price)`. Rows where `column` is NULL are counted apart."""
        return self._add("AGGREGATE", column, options, expr=expr, group_by=group_by)

    def group(self, group_by: Columns, having: str, **options: "Unpack[Options]") -> "Self":
        """Every row of a group that breaks a condition such as `count(*) >= 5` fails."""
        return self._add("GROUP", None, options, group_by=group_by, having=having)

    def freshness(
        self, column: str, max_age: str | timedelta, **options: "Unpack[Options]"
    ) -> "Self":
        return self._add("FRESHNESS", column, options, max_age=max_age)

    def custom_sql_expr(
        self, expr: str, *, column: str | None = None, **options: "Unpack[Options]"
    ) -> "Self":
        """The condition is true for the row. Rows where `column` is NULL are counted apart."""
        return self._add("CUSTOM_SQL_EXPR", column, options, custom_sql_expr=expr)

    def custom_sql_statement(self, statement: str, **options: "Unpack[Options]") -> "Self":
        """The query, in which the table is `data`, returns no rows."""
        return self._add("CUSTOM_SQL_STATEMENT", None, options, custom_sql_statement=statement)

    def dqdl(self, rule: str, **options: "Unpack[Options]") -> "Self":
        return self._add("DQDL", None, options, rule=rule)

    def _add(self, rule_id: str, on: Columns | None, options: Options, **params: object) -> "Self":
        problems = Problems()
        given = {**params, **options}
        if isinstance(on, tuple):
            given["columns"], on = (None, on[0]) if len(on) == 1 else (on, None)
        with problems.collecting():
            column = _text(on, "column", problems)
            where = _text(given.pop("where", None), "where", problems)
            rule = Rule.read(BUILTINS[rule_id], from_python(given, rule_id), problems)
            subject = column or "_".join(rule.params.get("columns", [self.entity.id]))
            target = Target(
                binding_id=subject.upper(),
                table=Table(self.entity),
                tables=self._known,
                column=column,
                filters=row_filters(Sql(where)) if where else (),
            )
            check = rule.check(target, rule.settings)
            if "threshold" in rule.settings:
                rule.warn_if_no_threshold(check, problems)
        log_warnings(problems.finish())
        hashsum = digest([check.fingerprint, rule.settings])
        self._checks.setdefault(hashsum, replace(check, configs_hashsum=hashsum))
        return self


def _text(value: object, name: str, problems: Problems) -> str | None:
    return None if value is None else TEXT.read(from_python(value, name), problems)


def _key(columns: Columns, *more: str) -> tuple[Any, ...]:
    return (*(columns if is_list(columns) else [columns]), *more)


def _is_same_table(one: object, other: object) -> bool:
    return one is other or (isinstance(one, str) and isinstance(other, str) and one == other)
