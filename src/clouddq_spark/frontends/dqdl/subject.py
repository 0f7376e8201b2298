"""A rule set against its table: what its parameters, variables and aliases stand for."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from clouddq_spark.checks.tables import Entity, Rows, Sql
from clouddq_spark.errors import RuleError
from clouddq_spark.frontends.dqdl.syntax import Condition, Constant, Operand, Rule, Variable
from clouddq_spark.frontends.dqdl.validation import items_of

PRIMARY = "primary"


@dataclass(frozen=True)
class Setting:
    """What all the rules of a ruleset share."""

    rows: Rows
    now: datetime
    entities: Mapping[str, Entity]
    variables: Mapping[str, Constant]
    by_row: bool = False
    """Composites are judged row by row."""
    incremental: bool = False
    """Only new rows are checked, and there may be none."""


@dataclass(frozen=True)
class Subject:
    rule: Rule
    setting: Setting

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        values = (parameter.value for parameter in self.rule.parameters)
        return tuple(self._texts(value)[0] for value in values)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(map(column_name, self.parameters))

    @property
    def column(self) -> str:
        return self.columns[0]

    @cached_property
    def condition(self) -> Condition:
        """The condition with its variables filled in. Only for a rule that has one."""
        written = self.rule.condition
        assert written
        filled = tuple(item for operand in written.operands for item in self._filled(operand))
        return Condition(written.operator, filled)

    @cached_property
    def rows(self) -> Rows:
        rows, where = self.setting.rows, self.rule.where
        return replace(rows, filters=(*rows.filters, self.sql(where))) if where else rows

    @property
    def entity(self) -> Entity:
        return self.rows.entity

    def sql(self, text: str) -> Sql:
        return Sql(text, rows_name=PRIMARY)

    def other(self, alias: str) -> Entity:
        alias = alias.strip()
        if alias.lower() == PRIMARY:
            return self.entity
        known = self.setting.entities
        in_any_case = (entity for name, entity in known.items() if name.lower() == alias.lower())
        return known.get(alias) or next(in_any_case, Entity(id=alias))

    def tag_values(self, name: str) -> tuple[str, ...]:
        values = [value for tag, value in self.rule.tags if tag.lower() == name.lower()]
        return self._texts(values[-1]) if values else ()

    def tag(self, name: str) -> str | None:
        values = self.tag_values(name)
        if len(values) > 1:
            raise RuleError(f"The tag {name} takes one value.")
        return values[0] if values else None

    def flag(self, name: str) -> bool:
        return (self.tag(name) or "").lower() == "true"

    def count(self, name: str, most: int = 10**9) -> int | None:
        value = self.tag(name)
        if value is not None and not (
            re.fullmatch("[0-9]{1,10}", value) and 0 < int(value) <= most
        ):
            raise RuleError(f"The tag {name} takes a whole number from 1 to {most:,}.")
        return None if value is None else int(value)

    @cached_property
    def test_digest(self) -> str:
        """Stands for what is tested on each row or file, whatever share of them must pass."""
        tags = sorted((name.lower(), self._texts(value)) for name, value in self.rule.tags)
        condition = self.rule.condition and str(self.condition)
        return digest(self.rule.type, self.parameters, condition, tags)

    def _filled(self, operand: Operand) -> tuple[Operand, ...]:
        if isinstance(operand, Variable):
            return items_of(self.setting.variables[operand.text])
        return (operand,)

    def _texts(self, value: Constant) -> tuple[str, ...]:
        return texts_of(value, self.setting.variables)


def texts_of(value: Constant, variables: Mapping[str, Constant]) -> tuple[str, ...]:
    filled = variables[value.text] if isinstance(value, Variable) else value
    return tuple(item.text for item in items_of(filled))


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def column_name(written: str) -> str:
    """The name without the backticks around it, or around the parts of a struct's path."""
    quoted = r"(?<![^.])`((?:[^`]|``)*)`(?![^.])"
    return re.sub(quoted, lambda part: part[1].replace("``", "`"), written)


def split_names(text: str, separator: str) -> list[str]:
    """The trimmed pieces between the separators that stand outside backticks."""
    pieces = [""]
    for number, stretch in enumerate(text.split("`")):
        first, *more = [f"`{stretch}`"] if number % 2 else stretch.split(separator)
        pieces[-1] += first
        pieces += more
    return [piece.strip() for piece in pieces]
