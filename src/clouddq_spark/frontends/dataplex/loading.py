"""A Dataplex spec file as checks on one table."""

import re
from dataclasses import replace
from typing import Any

from clouddq_spark.checks.check import Check
from clouddq_spark.checks.criteria import EnoughRowsPass, ReturnsNothing
from clouddq_spark.checks.row_tests import Nulls, RowRule, RowTest
from clouddq_spark.checks.tables import Entity, Rows, Sql
from clouddq_spark.errors import Location, SpecError
from clouddq_spark.frontends.builtins.definitions import needed
from clouddq_spark.frontends.builtins.rules import description
from clouddq_spark.frontends.dataplex.expectations import EXPECTATIONS
from clouddq_spark.frontends.reading.nodes import Node, digest, mistake
from clouddq_spark.frontends.reading.problems import Problems
from clouddq_spark.frontends.reading.scalars import (
    FLAG,
    FRACTION,
    NOTE,
    TEXT,
    VALUE,
    number_between,
)
from clouddq_spark.frontends.reading.shapes import (
    Field,
    Fields,
    Free,
    ListOf,
    MapOf,
    Raw,
    Record,
    entries,
)
from clouddq_spark.frontends.reading.sources import label, read_documents
from clouddq_spark.frontends.spec import Spec, row_filters, told_apart
from clouddq_spark.runtime.files import File

RULE = Record(
    {
        "column": Field(VALUE, "The column that is checked."),
        "dimension": needed(TEXT, "Such as COMPLETENESS or VALIDITY."),
        "threshold": Field(FRACTION, "The least share of rows that must pass. 0 means 1."),
        "ignoreNull": Field(FLAG, "Whether NULLs are left out, rather than failed."),
        "name": Field(VALUE, "The rule's id in the summary."),
        "description": NOTE,
        "suspended": Field(FLAG, "Switches the rule off."),
        "attributes": Field(MapOf(Free()), "Stored with the results, as JSON."),
        **dict.fromkeys(EXPECTATIONS, Field(Raw(), "What is tested.")),
    }
)
NOT_CARRIED_OUT = {
    "bigqueryExport": "Results go to --target_summary_table.",
    "notificationReport": "Use --notify for alerts.",
    "catalogPublishingEnabled": "Use --tag_tables.",
    "enableCatalogBasedRules": "Only this file's rules run.",
    "filter": "Every rule that is not suspended runs.",
}
SPEC = Record(
    {
        "rules": needed(ListOf(Raw()), "A list of rules."),
        "rowFilter": Field(VALUE, "A GoogleSQL condition, applied ahead of every rule."),
        "samplingPercent": Field(number_between(0, 100), "The share of rows to check."),
        "postScanActions": Field(MapOf(Raw()), "What Dataplex does after a scan."),
        "catalogPublishingEnabled": Field(FLAG, "Not carried out."),
        "enableCatalogBasedRules": Field(FLAG, "Not carried out."),
        "filter": Field(VALUE, "Not carried out."),
    }
)


def load_dataplex(file: File, entity: Entity, binding_id: str) -> Spec:
    """Raises one SpecError with every mistake."""
    problems = Problems()
    spec = _read(SPEC, _root(file, problems), problems)
    rows = Rows(entity)
    with problems.collecting():
        rows = _scanned_rows(spec, entity)
    _warn_of_actions(spec, problems)
    checks = []
    for number, node in enumerate(spec.get("rules", ()), 1):
        with problems.collecting():
            rule = _read(RULE, replace(node, name=f"Rule_{number}"), problems)
            if not rule.get("suspended"):
                checks.append(_check(rule, rows, binding_id, problems))
    if not checks:
        problems.warn(spec.at("rules"), "every rule is suspended, so nothing is checked")
    ids = told_apart([check.rule_id for check in checks])
    checks = [replace(check, rule_id=name) for check, name in zip(checks, ids, strict=True)]
    return Spec(tuple(checks), (rows.entity,), problems.finish())


def _warn_of_actions(spec: Fields, problems: Problems) -> None:
    switched_on = {name: spec.nodes[name] for name in NOT_CARRIED_OUT if spec.get(name)}
    for name, node in {**spec.get("postScanActions", {}), **switched_on}.items():
        advice = NOT_CARRIED_OUT.get(_camel_case(name), "")
        problems.warn(node.at, f"{name} is not carried out", advice)


def _root(file: File, problems: Problems) -> Node:
    documents = read_documents([file], problems)
    if len(documents) != 1:
        raise mistake(Location(label(file)), "a Dataplex spec must be one document, with rules")
    root = documents[0].root
    fields = {_camel_case(name): node for name, node in entries(root).items()}
    if "ruleBindings" in fields:
        raise root.mistake("this is a CloudDQ spec", f"Run it with: clouddq ALL {label(file)}")
    # A whole data scan, as gcloud describes it, holds the spec.
    if "executionSpec" in fields and (time := entries(fields["executionSpec"]).get("field")):
        problems.warn(time.at, "an incremental scan is not carried out", "Use --where.")
    return fields.get("dataQualitySpec", root)


def _read(record: Record, node: Node, problems: Problems) -> Fields:
    """Takes snake_case names as well."""
    renamed: dict[str, Node] = {}
    for name, item in entries(node).items():
        if (first := renamed.setdefault(_camel_case(name), item)) is not item:
            problems.given_twice(name, first, item)
    return record.read(replace(node, value=renamed), problems)


def _camel_case(name: str) -> str:
    return re.sub("_([a-z])", lambda found: found[1].upper(), name)


def _scanned_rows(spec: Fields, entity: Entity) -> Rows:
    if 0 < spec.get("samplingPercent", 0) < 100:
        entity = replace(entity, sample_percent=spec["samplingPercent"])
    condition = spec.get("rowFilter", "").strip() or "true"
    filters = row_filters(Sql(condition, "bigquery", at=spec.at("rowFilter")))
    if filters and entity.where is None:
        return Rows(replace(entity, where=filters[0]))
    return Rows(entity, filters)


def _check(rule: Fields, rows: Rows, binding_id: str, problems: Problems) -> Check:
    kind, given = _expectation(rule, problems)
    column = rule.get("column") or None
    test, words = EXPECTATIONS[kind].build(given, column or "", rows)
    tests_values = EXPECTATIONS[kind].column == "values"
    if rule.get("ignoreNull") and not tests_values:
        problems.warn(rule.at("ignoreNull"), f"ignoreNull has no effect on {kind}")
    threshold = rule.get("threshold") or 1.0
    fields: dict[str, Any] = {"criterion": test}
    if isinstance(test, RowTest):
        nulls: Nulls = "test" if not tests_values else "apart" if rule.get("ignoreNull") else "fail"
        row_rule = RowRule(rows, test, (column,) if column else (), nulls)
        criterion = EnoughRowsPass(row_rule, threshold)
        fields = {"criterion": criterion, "row_rule": row_rule, "threshold": threshold}
    elif threshold < 1:
        problems.warn(rule.at("threshold"), f"threshold has no effect on {kind}")
    scope = [sql.text for sql in (rows.entity.where, *rows.filters) if sql]
    return Check(
        binding_id=binding_id,
        rule_id=rule.get("name") or rule.node.name,
        description=description(rule.get("description"), words),
        rows=rows,
        statement=test.query if isinstance(test, ReturnsNothing) else None,
        column=column,
        dimension=rule["dimension"].upper(),
        metadata=rule.get("attributes", {}),
        configs_hashsum=digest([rule.node.as_text(), scope, rows.entity.sample_percent]),
        fingerprint=digest([kind, given, column, rule.get("ignoreNull", False), scope]),
        at=rule.node.at,
        **fields,
    )


def _expectation(rule: Fields, problems: Problems) -> tuple[str, Fields]:
    kinds = [kind for kind in EXPECTATIONS if kind in rule.nodes]
    if not kinds and not rule.is_whole:
        raise SpecError
    if len(kinds) != 1:
        hint = f"Give one of {', '.join(kinds or EXPECTATIONS)}."
        raise rule.node.mistake(f"{rule.node.name} needs exactly one expectation", hint)
    expectation = EXPECTATIONS[kinds[0]]
    given = _read(Record(expectation.fields, strict=True), rule.nodes[kinds[0]], problems)
    if not (rule.is_whole and given.is_whole):
        raise SpecError
    if expectation.column != "optional" and not rule.get("column"):
        raise rule.node.mistake(f"{rule.node.name} needs a column for its {kinds[0]}")
    return kinds[0], given
