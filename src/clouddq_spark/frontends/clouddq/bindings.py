"""A binding as checks: one for each of its rules and columns."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from clouddq_spark.checks.check import Check, Incremental
from clouddq_spark.checks.tables import Entity, Sql
from clouddq_spark.errors import Location
from clouddq_spark.frontends.builtins.definitions import BUILTINS
from clouddq_spark.frontends.builtins.rules import SETTINGS, Rule, Table, Target
from clouddq_spark.frontends.clouddq.layout import RULE
from clouddq_spark.frontends.clouddq.merging import Definitions
from clouddq_spark.frontends.clouddq.tables import SpecTables
from clouddq_spark.frontends.reading.nodes import Node, canonical, digest, mistake
from clouddq_spark.frontends.reading.problems import shown
from clouddq_spark.frontends.reading.shapes import Fields, entries
from clouddq_spark.frontends.spec import row_filters, told_apart

MOST_CHECKS = 100_000
MOST_ERRORS = 1_000
MOST_RULE_BYTES = 256 << 20
TIME_COLUMN = "incremental_time_filter_column_id"
TIME_TYPES = ("TIMESTAMP", "TIMESTAMP_NTZ", "DATETIME", "DATE")
# CloudDQ ignores what these do not take, so that is only a warning under `rules`.
CLOUDDQ_TYPES = ("NOT_NULL", "NOT_BLANK", "REGEX")

Applied = tuple[Rule, dict[str, Any]]
"""A rule with the settings that hold for it in one binding."""


class Binder:
    """Notes each mistake and carries on, so checks are only good if there was none."""

    def __init__(self, spec: Definitions, tables: SpecTables, metadata: Mapping[str, Any]) -> None:
        self.spec = spec
        self.problems = spec.problems
        self.tables = tables
        self.metadata = metadata
        self.checks_made = self.rule_bytes = 0

    def checks(self, binding_id: str) -> Iterator[Check]:
        binding = self.spec["rule_bindings"][binding_id]
        targets = self._targets(binding_id, binding)
        references = self._reference_columns(binding)
        rules = self._rules(binding, targets)
        used = [
            [targets[0].table.digest, *(sql.text for sql in targets[0].filters), *references],
            [(rule.digest, settings) for rule, settings in rules],
        ]
        metadata = {key: node.as_json() for key, node in binding.get("metadata", {}).items()}
        shared = {
            "reference_columns": references,
            "metadata": {**self.metadata, **metadata},
            "configs_hashsum": digest([binding_id, binding.node.as_text(), used]),
        }
        rule_ids = told_apart([rule.id for rule, _ in rules])
        for rule_id, (rule, settings) in zip(rule_ids, rules, strict=True):
            for target in targets:
                # A statement's result has no column, unless that is all that tells two apart.
                column = {"column": target.column} if len(targets) > 1 else {}
                with self.problems.collecting():
                    check = rule.check(target, settings, rule_id=rule_id, **shared, **column)
                    # A binding's threshold is for those of its rules that can have one.
                    if "threshold" in (rule.params if "threshold" in binding else settings):
                        rule.warn_if_no_threshold(check, self.problems)
                    yield check

    def _targets(self, binding_id: str, binding: Fields) -> list[Target]:
        table = Table(Entity(id=binding_id))
        with self.problems.collecting():
            table = self.tables.of(binding)
        target = Target(binding_id=binding_id, table=table, tables=self.tables)
        with self.problems.collecting():
            target = replace(target, filters=self._filters(binding, table))
        with self.problems.collecting():
            target = replace(target, incremental=self._incremental(binding, table))
        if "column_id" in binding and "column_ids" in binding:
            self.problems.error(binding.at("column_ids"), "give column_id or column_ids, not both")
        field = "column_id" if "column_id" in binding else "column_ids"
        ids = [binding[field]] if field == "column_id" else binding.get(field, ())
        columns = dict.fromkeys(self._column(table, name, binding.at(field)) for name in ids)
        if not columns and not binding.is_whole:
            # The column may be the very field that is misspelt.
            return [replace(target, column=binding_id)]
        return [replace(target, column=column) for column in columns] or [target]

    def _column(self, table: Table, column_id: str, at: Location | None) -> str:
        if not table.may_have(column_id):
            hint = f"Add it to the columns of {table.entity.id}."
            self.problems.note(self.problems.unknown(at, "column", column_id, table.columns, hint))
        return table.column(column_id)

    def _filters(self, binding: Fields, table: Table) -> tuple[Sql, ...]:
        at = binding.at("row_filter_id")
        if "row_filter_id" in binding.nodes and binding.nodes["row_filter_id"].is_null:
            raise mistake(at, "row_filter_id is empty", "Name a filter, or remove the line.")
        if "row_filter_id" not in binding:
            return ()
        found = self.spec.find("row_filters", "row filter", binding["row_filter_id"], at)
        at = found.at("filter_sql_expr")
        return row_filters(Sql(found["filter_sql_expr"], table.dialect, at=at))

    def _incremental(self, binding: Fields, table: Table) -> Incremental | None:
        if TIME_COLUMN not in binding:
            return Incremental() if binding.get("incremental") else None
        at = binding.at(TIME_COLUMN)
        if binding.get("incremental") is False:
            raise mistake(at, f"{TIME_COLUMN} contradicts incremental: false")
        column = self._column(table, binding[TIME_COLUMN], at)
        if table.types.get(column, "DATE") not in TIME_TYPES:
            text = f"{TIME_COLUMN} must name a timestamp or a date"
            raise mistake(at, f"{text}, and {shown(column)} is {table.types[column]}")
        return Incremental(column)

    def _reference_columns(self, binding: Fields) -> tuple[str, ...]:
        if "reference_columns_id" in binding:
            name, at = binding["reference_columns_id"], binding.at("reference_columns_id")
            with self.problems.collecting():
                found = self.spec.find("reference_columns", "reference_columns_id", name, at)
                columns = tuple(dict.fromkeys(found["include_reference_columns"]))
                if "*" in columns and len(columns) > 1:
                    raise found.node.mistake(f'{found.node.name} has "*" beside other columns')
                return columns
        return ()

    def _rules(self, binding: Fields, targets: list[Target]) -> list[Applied]:
        """An exact repeat runs once."""
        scope_size = sum(len(sql.text) for sql in targets[0].filters)
        scope_size += max(len(target.column or "") for target in targets)
        rules: dict[bytes, Applied] = {}
        for item in binding.get("rule_ids", ()):
            size = scope_size
            with self.problems.collecting():
                rule, settings = self._rule(_call(item), binding)
                size += rule.size
                rules.setdefault(canonical([rule.id, rule.digest, settings]), (rule, settings))
            self._spend(item, len(targets), size)
        return list(rules.values())

    def _rule(self, call: Node, binding: Fields) -> Applied:
        rule_id, arguments = call.name.upper(), entries(call)
        declared: Mapping[str, Any] = {"rule_type": rule_id}
        if rule_id in self.spec["rules"]:
            declared = self.spec.find("rules", "rule", rule_id, call.at)
            self._require_dimension(declared)
            self._refuse_stray_params(declared)
        elif rule_id not in BUILTINS:
            known = [*self.spec["rules"], *BUILTINS]
            raise self.problems.unknown(call.at, "rule", call.name, known, "Define it under rules.")
        type_name = declared["rule_type"]
        node = Node({**declared.get("params", {}), **arguments}, call.at, rule_id)
        strict = not (isinstance(declared, Fields) and type_name in CLOUDDQ_TYPES)
        rule = Rule.read(BUILTINS[type_name], node, self.problems, strict=strict)
        self._require_dimension(rule.params)
        # From the least specific place to the most.
        settings = rule.settings
        settings |= {name: declared[name] for name in SETTINGS if name in declared}
        settings |= {name: binding[name] for name in ("severity", "threshold") if name in binding}
        settings |= {name: value for name, value in rule.settings.items() if name in arguments}
        return rule, settings

    def _require_dimension(self, fields: Fields) -> None:
        name, known = fields.get("dimension"), self.spec.dimensions
        if name and name.upper() not in known:
            hint = "List it under rule_dimensions."
            at = fields.at("dimension")
            self.problems.note(self.problems.unknown(at, "dimension", name, known, hint))

    def _refuse_stray_params(self, declared: Fields) -> None:
        for name in BUILTINS[declared["rule_type"]].params:
            is_stray = name in declared.nodes and name not in RULE.fields
            if is_stray and name not in declared.get("params", ()):
                raise mistake(declared.at(name), f"{name} must stand under params")

    def _spend(self, item: Node, checks: int, size: int) -> None:
        self.checks_made += checks
        self.rule_bytes += checks * size
        if self.checks_made > MOST_CHECKS or self.rule_bytes > MOST_RULE_BYTES:
            limit = f"{MOST_CHECKS:,} checks or {MOST_RULE_BYTES >> 20} MB of rules"
            raise item.mistake(f"the bindings add up to more than the limit of {limit}")
        if len(self.problems.errors) > MOST_ERRORS:
            self.problems.finish()


def _call(item: Node) -> Node:
    """An item of `rule_ids` as its arguments, under the rule's id."""
    if isinstance(item.value, str) and item.value:
        return Node({}, item.at, item.value)
    if isinstance(item.value, dict) and len(item.value) == 1:
        return next(iter(item.value.values()))
    raise item.mistake(
        "an item of rule_ids must be one rule's id, alone or with its arguments",
        "Indent the arguments further than the id, or write - RANGE: {min: 0, max: 9}",
    )
