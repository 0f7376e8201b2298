"""The rules about a table's statistics, keys and schema, and the user's own SQL."""

from dataclasses import dataclass, replace

from sqlglot import exp

from clouddq_spark.checks import row_tests as tests
from clouddq_spark.checks.check import Facts, Verdict
from clouddq_spark.checks.criteria import counted
from clouddq_spark.checks.measurements import ColumnOf, Field, RowsReturned, Schema
from clouddq_spark.checks.row_tests import RowRule
from clouddq_spark.errors import MissingColumnError, RuleError
from clouddq_spark.frontends.dqdl import metrics
from clouddq_spark.frontends.dqdl.criteria import ALL, Every, Meets
from clouddq_spark.frontends.dqdl.java_patterns import matching
from clouddq_spark.frontends.dqdl.plan import Plan, filtered
from clouddq_spark.frontends.dqdl.readings import Metric, Reading, compliance, metric, share
from clouddq_spark.frontends.dqdl.subject import PRIMARY, Subject
from clouddq_spark.sql.parsing import bare_text, parse_spark
from clouddq_spark.sql.quoting import ident

_COUNTS = ("RowCount", "DistinctValuesCount", "ColumnCount", "CustomSql")
"""These have a value even where there is no row."""


def one_number(subject: Subject) -> Plan:
    excused = None if subject.rule.type in _COUNTS else filtered(subject)
    measured = metrics.SINGLE[subject.rule.type](subject)
    return Plan(Meets(measured, subject.condition, excused=excused))


def completeness(subject: Subject) -> Plan:
    criterion = _ratio(subject, metrics.completeness(subject))
    return Plan(criterion, metrics.has_value(subject, subject.column))


def uniqueness(subject: Subject) -> Plan:
    name = "UniqueValueRatio" if subject.rule.type == "UniqueValueRatio" else "Uniqueness"
    rule = RowRule(subject.rows, tests.IsUnique(subject.columns), subject.columns)
    return Plan(_ratio(subject, metrics.of_keys(name, subject)), rule)


def is_primary_key(subject: Subject) -> Plan:
    key = subject.columns
    ratios = [metrics.of_keys("Uniqueness", subject)]
    ratios += [metrics.completeness(subject, column) for column in key]
    test: tests.RowTest = tests.IsUnique(key)
    if len(key) > 1:
        test = tests.AllOf((test, *map(tests.NotNull, key)))
    criterion = Every(tuple(_ratio(subject, ratio) for ratio in ratios))
    return Plan(criterion, RowRule(subject.rows, test, key, "fail"))


def _ratio(subject: Subject, ratio: Metric) -> Meets:
    return Meets(ratio, subject.rule.condition or ALL, excused=filtered(subject))


@dataclass(frozen=True)
class _Exists:
    column: ColumnOf

    def needs(self) -> list[ColumnOf]:
        return [self.column]

    def may_use(self) -> list[ColumnOf]:
        return []

    def judge(self, facts: Facts) -> Verdict:
        try:
            facts[self.column]
            failure = None
        except MissingColumnError as missing:
            failure = str(missing)
        found = {f"Dataset.{self.column.column}.ColumnExists": float(not failure)}
        return Verdict(not failure, failure, found, found)


def column_exists(subject: Subject) -> Plan:
    return Plan(_Exists(ColumnOf(subject.entity, subject.column)))


def column_names_match_pattern(subject: Subject) -> Plan:
    pattern, schema = subject.parameters[0], Schema(subject.entity)

    def strays(fields: tuple[Field, ...]) -> list[str]:
        names = [field.name for field in fields]
        found = matching(pattern, names)
        return [name for name in names if name not in found]

    def ratio(fields: tuple[Field, ...]) -> float | None:
        return share(len(fields) - len(strays(fields)), len(fields))

    def blame(fields: tuple[Field, ...]) -> str:
        names = strays(fields)
        more = f" and {len(names) - 10:,} more" if names[10:] else ""
        return f"Columns that do not match the pattern: {', '.join(names[:10])}{more}"

    matched = metric(subject, "Dataset.*.ColumnNamesPatternMatchRatio", ratio, schema, of=pattern)
    return Plan(Meets(matched, ALL, diagnoses=(Reading(blame, (schema,)),)))


def custom_sql(subject: Subject) -> Plan:
    if subject.rule.condition:
        return one_number(subject)
    rule = RowRule(subject.rows, tests.InQuery(subject.sql(subject.parameters[0])))
    passing = compliance(subject, "Dataset.*.CustomSQL.Compliance", rule)
    criterion = Meets(passing, subject.rule.threshold or ALL, excused=filtered(subject))
    return Plan(replace(criterion, veto=_foreign_rows(subject)), rule)


def _foreign_rows(subject: Subject) -> Reading[str] | None:
    """A query for the passing rows fails its rule if it returns rows that the table lacks."""

    def blame(rows: int) -> str | None:
        return f"The query returned {counted(rows, 'row')} not in the table." if rows else None

    text = bare_text(subject.sql(subject.parameters[0]), query=True)
    query = parse_spark(text)
    if not isinstance(query, exp.Query) or query.is_star or _only_filters(query):
        return None
    if len(query.named_selects) != len(query.selects):
        raise RuleError("Without a condition, the query must return columns of the table.")
    columns = ", ".join(ident(name) for name in query.named_selects)
    surplus = f"SELECT * FROM ({text}) AS returned EXCEPT SELECT {columns} FROM {PRIMARY}"
    return Reading(blame, (RowsReturned(subject.rows, subject.sql(surplus)),))


def _only_filters(query: exp.Query) -> bool:
    source = query.args.get("from_")
    return (
        source is not None
        and source.this.name.lower() == PRIMARY
        and not any(query.args.get(clause) for clause in ("joins", "laterals", "with_"))
        and all(isinstance(column, exp.Column) for column in query.selects)
    )
