"""The rules as our users write them: built-ins, DQDL, and CloudDQ's SQL."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from benchmarks import rules
from benchmarks.rules import Rule

Spec = dict[str, Any]

SELF_JOIN = """select a.*
from data a
inner join (
  select $column from data group by $column having count(*) > 1
) duplicates
using ($column)"""
GROUP_BY = "select $column from data group by $column having count(*) > 1"
IN_SELECT = "$column in (select customer_id from `shop.sales.customers`)"
EXISTS = "exists (select 1 from `shop.sales.customers` r where r.customer_id = data.$column)"


def write_specs(folder: Path, rule_set: str) -> None:
    """Beside the table, which is `folder/data`."""
    chosen = rules.RULE_SETS[rule_set]
    specs = {f"{rule_set}.builtins": builtins(chosen)}
    if rule_set == "orders":
        specs["rows.builtins"] = builtins(rules.ROW_RULES)
        specs["rows.by_version"] = builtins(rules.ROW_RULES, incremental=True)
        specs["rows.by_time"] = builtins(
            rules.ROW_RULES, incremental_time_filter_column_id="ordered_at"
        )
        specs["orders.join_in"] = clouddq(chosen, SELF_JOIN, IN_SELECT)
        specs["orders.group_exists"] = clouddq(chosen, GROUP_BY, EXISTS)
        (folder / "rows.dqdl").write_text(dqdl(rules.ROW_RULES))
    (folder / f"{rule_set}.dqdl").write_text(dqdl(chosen))
    for name, spec in specs.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))


def write_small_files(folder: Path) -> None:
    """`tiny` with its spec, and a spec of 1,000 rules."""
    rows = [f"{number},{'XX' if number == 5 else 'US'},{10 * number}" for number in range(1, 10)]
    (folder / "tiny.csv").write_text("\n".join(["id,country,amount", *rows, ""]))
    few = [
        rules.Present("id"),
        rules.Listed("country", rules.COUNTRIES),
        rules.Between("amount", 0, 100),
    ]
    patterns = [rules.Pattern(column, "^[0-9]+$") for column in rules.WIDE_COLUMNS[:100]]
    for name, chosen in (("tiny", few), ("thousand", [*rules.RULE_SETS["wide"], *patterns])):
        spec = {**builtins(chosen), "entities": {"DATA": {"path": "tiny.csv"}}}
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))


def builtins(chosen: Sequence[Rule], **settings: object) -> Spec:
    entities = {"DATA": {"path": "data"}}
    if any(isinstance(rule, rules.Known) for rule in chosen):
        entities["CUSTOMERS"] = {"path": "customers"}
    return {
        "entities": entities,
        "rules": {rule.id: _definition(rule) for rule in chosen},
        "rule_bindings": _bindings(chosen, settings),
    }


def clouddq(chosen: Sequence[Rule], duplicates: str, reference: str) -> Spec:
    """Only what CloudDQ itself has. Run it with the tables `orders` and `customers`."""
    types = {"BIGINT": "INT64", "INT": "INT64", "DOUBLE": "FLOAT64"}
    entity = {
        "source_database": "BIGQUERY",
        "project_name": "shop",
        "dataset_name": "sales",
        "table_name": "orders",
        "columns": {
            name.upper(): {"name": name, "data_type": types.get(type, type)}
            for name, type in rules.ORDERS_SCHEMA.items()
        },
    }
    return {
        "entities": {"DATA": entity},
        "row_filters": {"NONE": {"filter_sql_expr": "True"}},
        "rules": {rule.id: _in_googlesql(rule, duplicates, reference) for rule in chosen},
        "rule_bindings": _bindings(chosen, {"row_filter_id": "NONE"}),
    }


def dqdl(chosen: Sequence[Rule]) -> str:
    return "Rules = [\n  " + ",\n  ".join(map(_in_dqdl, chosen)) + "\n]\n"


def _bindings(chosen: Sequence[Rule], settings: Spec) -> Spec:
    bindings: Spec = {}
    for rule in chosen:
        binding = {"entity_id": "DATA", "column_id": rule.column, **settings, "rule_ids": []}
        bindings.setdefault(rule.column.upper(), binding)["rule_ids"].append(rule.id)
    return bindings


def _typed(rule_type: str, **params: object) -> Spec:
    return {"rule_type": rule_type, "params": params} if params else {"rule_type": rule_type}


def _expression(sql: str) -> Spec:
    return _typed("CUSTOM_SQL_EXPR", custom_sql_expr=sql)


def _definition(rule: Rule) -> Spec:
    match rule:
        case rules.Listed(_, values):
            return _typed("IN_SET", values=list(values))
        case rules.Between(_, least, most):
            return _typed("RANGE", min=least, max=most)
        case rules.Forbidden(_, value):
            return _expression(f"$column != {value}")
        case rules.Pattern(_, pattern):
            return _typed("REGEX", pattern=pattern)
        case rules.NotBelow(_, other):
            return _expression(f"$column >= {other}")
        case rules.Unique():
            return _typed("UNIQUE")
        case rules.Known():
            return _typed("FOREIGN_KEY", entity_id="CUSTOMERS")
    return _typed("NOT_NULL")


def _in_googlesql(rule: Rule, duplicates: str, reference: str) -> Spec:
    match rule:
        case rules.Listed(_, values):
            return _expression(f"$column in {values}")
        case rules.Between(_, least, most):
            return _expression(f"$column between {least} and {most}")
        case rules.Pattern(_, pattern):
            return _typed("REGEX", pattern=pattern.replace("\\", "\\\\"))
        case rules.Unique():
            return _typed("CUSTOM_SQL_STATEMENT", custom_sql_statement=duplicates)
        case rules.Known():
            return _expression(reference)
    return _definition(rule)


def _in_dqdl(rule: Rule) -> str:
    values_of = f'ColumnValues "{rule.column}"'
    match rule:
        case rules.Listed(_, values):
            return f"{values_of} in [" + ", ".join(f'"{value}"' for value in values) + "]"
        case rules.Between(column, least, most):
            # DQDL leaves out both ends, so they move out by less than the data's last digit.
            step = 0.001 if rules.ORDERS_SCHEMA.get(column) == "DOUBLE" else 1
            return f"{values_of} between {least - step} and {most + step}"
        case rules.Forbidden(_, value):
            return f"{values_of} != {value}"
        case rules.Pattern(_, pattern):
            return f'{values_of} matches "{pattern}"'
        case rules.NotBelow():
            return f'CustomSql "select count(*) from primary where not ({rule.sql})" = 0'
        case rules.Unique(column):
            return f'IsUnique "{column}"'
        case rules.Known(column):
            return f'ReferentialIntegrity "{column}" "customers.{column}" = 1.0'
    return f'IsComplete "{rule.column}"'
