"""Turns rules into checks."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timezone

from clouddq_spark.checks import row_tests as tests
from clouddq_spark.checks.check import Check
from clouddq_spark.checks.row_tests import RowRule
from clouddq_spark.checks.tables import Entity, Rows, Sql
from clouddq_spark.errors import Location, Problem, RuleError, SpecError
from clouddq_spark.frontends.dqdl import (
    criteria,
    file_rules,
    metrics,
    reference_rules,
    table_rules,
    value_rules,
)
from clouddq_spark.frontends.dqdl.analyzers import analyzed
from clouddq_spark.frontends.dqdl.anomalies import detect_anomalies
from clouddq_spark.frontends.dqdl.parser import parse_rule
from clouddq_spark.frontends.dqdl.plan import Plan
from clouddq_spark.frontends.dqdl.signatures import SIGNATURES
from clouddq_spark.frontends.dqdl.subject import Setting, Subject, digest
from clouddq_spark.frontends.dqdl.syntax import (
    AnyRule,
    Composite,
    Condition,
    Labels,
    Number,
    Rule,
    Ruleset,
    leaves,
)
from clouddq_spark.frontends.spec import log_warnings

COMPOSITE_METHOD = "compositeRuleEvaluation.method"

_ROW_LEVEL: dict[str, Callable[[Subject], Plan]] = {
    "IsComplete": table_rules.completeness,
    "Completeness": table_rules.completeness,
    "IsUnique": table_rules.uniqueness,
    "Uniqueness": table_rules.uniqueness,
    "UniqueValueRatio": table_rules.uniqueness,
    "IsPrimaryKey": table_rules.is_primary_key,
    "ColumnValues": value_rules.column_values,
    "ColumnLength": value_rules.column_length,
    "ColumnDataType": value_rules.column_data_type,
    "DataFreshness": value_rules.data_freshness,
    "ReferentialIntegrity": reference_rules.plan,
    "DatasetMatch": reference_rules.plan,
}
_PLANNERS: dict[str, Callable[[Subject], Plan]] = {
    **dict.fromkeys(metrics.SINGLE, table_rules.one_number),
    **dict.fromkeys(reference_rules.METRICS, reference_rules.plan),
    **_ROW_LEVEL,
    "ColumnExists": table_rules.column_exists,
    "ColumnNamesMatchPattern": table_rules.column_names_match_pattern,
    "CustomSql": table_rules.custom_sql,
    "DetectAnomalies": detect_anomalies,
    "FileSize": file_rules.file_size,
    "FileFreshness": file_rules.file_freshness,
    "FileUniqueness": file_rules.file_uniqueness,
    "FileMatch": file_rules.file_match,
}
_RATIOS = ("Completeness", "Uniqueness", "UniqueValueRatio", "ReferentialIntegrity", "DatasetMatch")
"""Their conditions are about a share of the rows, which no single row can meet."""


def compile_ruleset(
    ruleset: Ruleset,
    *,
    name: str,
    primary: Entity,
    options: Mapping[str, str] | None = None,
    now: datetime | None = None,
    entities: Mapping[str, Entity] | None = None,
) -> tuple[Check, ...]:
    """One check for each rule, and then one for each analyzer."""
    method = str((options or {}).get(COMPOSITE_METHOD, "COLUMN")).upper()
    if method not in ("ROW", "COLUMN"):
        raise SpecError(Problem(None, f"{COMPOSITE_METHOD} is ROW or COLUMN, not {method!r}"))
    now = (now or datetime.now()).astimezone(timezone.utc)
    setting = Setting(Rows(primary), now, entities or {}, dict(ruleset.variables), method == "ROW")
    checks = [
        _check(rule, f"{kind}_{number}", setting, ruleset.default_labels)
        for kind, rules in (("Rule", ruleset.rules), ("Analyzer", ruleset.analyzers))
        for number, rule in enumerate(rules, 1)
    ]
    hashsum = digest(*(check.fingerprint for check in checks))
    return tuple(replace(check, binding_id=name, configs_hashsum=hashsum) for check in checks)


def embedded_check(
    text: str,
    *,
    rows: Rows,
    entities: Mapping[str, Entity],
    at: Location | None,
    incremental: bool = False,
) -> Check:
    """The check for a single rule in a YAML binding, which gives it its ids."""
    try:
        ruleset = parse_rule(text, "rule")
    except SpecError as error:
        raise SpecError(*(_relocated(problem, at) for problem in error.problems)) from None
    log_warnings(_relocated(warning, at) for warning in ruleset.warnings)
    setting = Setting(rows, datetime.now(timezone.utc), entities, {}, incremental=incremental)
    return replace(_check(ruleset.rules[0], "DQDL", setting, ()), at=at)


def _relocated(problem: Problem, at: Location | None) -> Problem:
    inner = problem.at
    place = f", at line {inner.line} column {inner.column}" if inner and inner.line else ""
    return Problem(at, f"in the DQDL rule{place}: {problem.text}", problem.hint)


def _check(rule: AnyRule, rule_id: str, setting: Setting, default_labels: Labels) -> Check:
    is_analyzer = rule_id.startswith("Analyzer")
    subjects = [Subject(leaf, setting) for leaf in leaves(rule)]
    plan = _planned(subjects[0], _analyzer_plan) if is_analyzer else _top_plan(rule, setting)
    dimensions = {SIGNATURES[subject.rule.type].dimension for subject in subjects}
    columns = {_column_of(subject) for subject in subjects}
    return Check(
        binding_id="",
        rule_id=rule_id,
        description=str(rule),
        rows=setting.rows if isinstance(rule, Composite) else subjects[0].rows,
        criterion=plan.criterion,
        row_rule=plan.row_rule,
        column=columns.pop() if len(columns) == 1 else None,
        dimension=dimensions.pop() if len(dimensions) == 1 else "VALIDITY",
        threshold=_least_share(rule),
        metadata=dict([*default_labels, *(label for part in rule.walk() for label in part.labels)]),
        fingerprint=digest(
            str(rule),
            [subject.test_digest for subject in subjects],
            [condition.text for condition in setting.rows.filters],
            setting.by_row and isinstance(rule, Composite),
        ),
        outcome_on_error="FAIL",
        is_analyzer=is_analyzer,
        at=rule.at,
    )


def _least_share(rule: AnyRule) -> float | None:
    match rule:
        case Rule(threshold=Condition(">" | ">=", (Number(text),))):
            return float(text)
    return None


def _column_of(subject: Subject) -> str | None:
    names_one = SIGNATURES[subject.rule.type].names_columns and len(subject.columns) == 1
    return subject.column if names_one else None


def _analyzer_plan(subject: Subject) -> Plan:
    return Plan(criteria.Reports(analyzed(subject)))


def _planned(subject: Subject, planner: Callable[[Subject], Plan]) -> Plan:
    try:
        return planner(subject)
    except RuleError as error:
        return Plan(criteria.Broken(str(error)))


def _simple_plan(subject: Subject) -> Plan:
    rule = subject.rule
    plan = _planned(subject, _PLANNERS[rule.type])
    about_rows = rule.type in _ROW_LEVEL or (rule.type == "CustomSql" and not rule.condition)
    if about_rows and not plan.row_rule:
        # It is broken, and must still keep every row from counting as passed.
        return replace(plan, row_rule=RowRule(subject.rows, tests.Holds(Sql("false"))))
    return plan


def _top_plan(rule: AnyRule, setting: Setting) -> Plan:
    plan = _plan(rule, setting)
    if not (setting.by_row and isinstance(rule, Composite) and plan.row_rule):
        return plan
    if any(leaf.threshold or leaf.type in _RATIOS for leaf in leaves(rule)):
        return plan
    each = criteria.Every(tuple(_plan(leaf, setting).criterion for leaf in leaves(rule)))
    return replace(plan, criterion=criteria.EveryRowPasses(plan.criterion, each, plan.row_rule))


def _plan(rule: AnyRule, setting: Setting) -> Plan:
    if isinstance(rule, Rule):
        return _simple_plan(Subject(rule, setting))
    plans = [_plan(operand, setting) for operand in rule.operands]
    parts = tuple(plan.criterion for plan in plans)
    row_rules = tuple(plan.row_rule for plan in plans if plan.row_rule)
    is_and = rule.operator == "AND"
    test = tests.AllOf(row_rules) if is_and else tests.AnyOf(row_rules)
    return Plan(
        criteria.Every(parts) if is_and else criteria.Either(parts),
        RowRule(setting.rows, test) if len(row_rules) == len(plans) else None,
    )
