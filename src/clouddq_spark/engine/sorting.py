"""Sorts the rows of one table into those that passed and those that were rejected."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pyspark.sql import DataFrame

from clouddq_spark.checks.check import Check
from clouddq_spark.checks.result import Result
from clouddq_spark.checks.row_tests import InQuery, IsWellFormed, Not, RowRule
from clouddq_spark.checks.tables import Entity, Rows
from clouddq_spark.engine.failing_rows import statement_sql
from clouddq_spark.engine.faults import as_rule_error
from clouddq_spark.engine.planner import Probe, over
from clouddq_spark.engine.run import WELL_FORMED, Findings, Run
from clouddq_spark.errors import RuleError, RunError
from clouddq_spark.sql.quoting import ident, literal
from clouddq_spark.sql.row_rules import RowSql, row_sql
from clouddq_spark.sql.scopes import Join, Scope
from clouddq_spark.sql.templates import macros

Judged = tuple[Findings, Result]
labels = macros("rows/labels")


@dataclass(frozen=True)
class Sorter:
    run: Run
    entity: Entity
    judged: Sequence[Judged]
    """The checks of this entity."""
    new: Scope | None = None

    @property
    def scope(self) -> Scope:
        """The input, with its malformed records."""
        return self.run.scopes.of(Rows(self.entity), self.new, malformed_too=True)

    @property
    def unevaluated(self) -> list[str]:
        """The rules that might have rejected rows, had they not broken."""
        return [
            f"{result.rule_binding_id}.{result.rule_id}"
            for found, result in self.judged
            if not result.evaluated and not found.check.is_analyzer
        ]

    def passed(self) -> DataFrame:
        if self.unevaluated:
            raise RunError(
                f"No row of {self.entity.id} can be said to pass: "
                f"{', '.join(self.unevaluated[:5])} could not be evaluated."
            )
        marked, passed = self._marked(labels.none_holds)
        return self._frame(marked.where(passed))

    def rejected(self) -> DataFrame:
        (marked, failed), table = self._marked(labels.joined), self.scope.table
        extra = [
            f"{labels.as_array(failed)} AS {table.own('failed_rules')}",
            f"{literal(self.run.settings.invocation_id)} AS {table.own('invocation_id')}",
        ]
        if table.malformed and (self.new or any(r.rule_id == WELL_FORMED for _, r in self.judged)):
            extra.append(f"data.{ident(table.malformed)} AS {table.own('malformed_record')}")
        return self._frame(marked.where(f"{failed} != ''"), *extra)

    def outcomes(self, *, filtered_rows_pass: bool) -> DataFrame:
        """The rows with Glue's four columns."""
        arrays: dict[str, list[tuple[str, str]]] = {"Pass": [], "Fail": [], "Skip": []}
        rows = []
        for found, result in self.judged:
            rule, name = found.check.row_rule, found.check.description
            if rule is None or not result.evaluated:
                if not found.check.is_analyzer:
                    arrays["Skip" if rule is None else "Fail"].append((name, "TRUE"))
                continue
            rows.append(row := row_sql(rule, self.run.scopes, self.new))
            in_scope = (
                "TRUE" if filtered_rows_pass else f"({row.scope.condition or 'TRUE'}) IS TRUE"
            )
            arrays["Pass"].append((name, f"{in_scope} AND NOT ({row.fails_anywhere})"))
            arrays["Fail"].append((name, row.fails_anywhere))
            arrays["Skip"].append((name, f"NOT ({in_scope})"))
        names = {kind: self.scope.table.own(kind) for kind in arrays}
        marked = self._select(
            rows, *(f"{labels.joined(arrays[kind])} AS {names[kind]}" for kind in arrays)
        )
        return self._frame(
            marked,
            *(f"{labels.as_array(name)} AS DataQualityRules{kind}" for kind, name in names.items()),
            f"{labels.glue_result(names['Fail'])} AS DataQualityEvaluationResult",
        )

    def prepare(self) -> None:
        """Work out once what both kinds of row are looked up in.

        Spark then knows how small it is, and leaves the table's rows where they are.
        """
        planner, source = self.run.planner, self.run.catalog.source(self.entity)
        if source.format == "jdbc":
            planner.hold(source)
        if not source.table.is_small:
            queries = {join.query for _, row in self._rules() for join in row.joins}
            kept = {query: planner.keep(planner.shortcuts.get(query, query)) for query in queries}
            count = macros("plan/aggregates").rows()
            planner.take([Probe(over(query), count) for query in kept.values()])
            planner.shortcuts.update(kept)

    def _joins(self, rows: Sequence[RowSql]) -> list[Join]:
        faster = self.run.planner.shortcuts
        joins = dict.fromkeys(join for row in rows for join in row.joins)
        return [replace(join, query=faster.get(join.query, join.query)) for join in joins]

    def _marked(self, summed_up: Callable[[list[tuple[str, str]]], str]) -> tuple[Scope, str]:
        """The rows with one more column, made from each rule's label and failing condition."""
        rules, name = self._rules(), self.scope.table.own("mark")
        mark = summed_up([(label, row.fails_anywhere) for label, row in rules])
        return self._select([row for _, row in rules], f"{mark} AS {name}"), name

    def _select(self, rows: Sequence[RowSql], *select: str) -> Scope:
        joins = self._joins(rows)
        placed = any(row.needs_places for row in rows)
        return over(self.scope.select("data.*", *select, joins=joins, placed=placed))

    def _frame(self, rows: Scope, *extra: str) -> DataFrame:
        table = self.scope.table
        query = rows.select(*(column.sql for column in table.columns), *extra)
        if table.placed in self.run.views.names_in(query):
            # Finding the first of each key has shuffled the rows.
            query += f"\nSORT BY data.{table.own('place')}"
        try:
            with as_rule_error():
                return self.run.views.frame(query)
        except RuleError as error:
            raise RunError(f"The rows of {self.entity.id} cannot be sorted: {error}") from None

    def _rules(self) -> list[tuple[str, RowSql]]:
        names = Counter((found.check.binding_id, found.check.rule_id) for found, _ in self.judged)
        rules = []
        for found, result in self.judged:
            check = found.check
            # A rule that failed no row need not be tested again, if it saw these very rows.
            clean = not result.failed_records_query and found.window.new in (self.new, None)
            if (
                result.evaluated
                and not clean
                and check.rule_id != WELL_FORMED
                and (rule := self._rule(found))
            ):
                column = (
                    f"({result.column_id})" if names[check.binding_id, check.rule_id] > 1 else ""
                )
                rules.append((f"{check.binding_id}.{check.rule_id}{column}", rule))
        if self.scope.table.malformed:
            rules.append((WELL_FORMED, RowRule(Rows(self.entity), IsWellFormed())))
        return [(label, row_sql(rule, self.run.scopes, self.new)) for label, rule in rules]

    def _rule(self, found: Findings) -> RowRule | None:
        """A statement that returns the table's own columns rejects those rows."""
        check: Check = found.check
        if check.statement:
            own = tuple(column.name for column in self.scope.table.columns)
            returned = {
                c.name.lower() for c in self.run.catalog.columns_of(statement_sql(self.run, found))
            }
            if all(name.lower() in returned for name in own):
                return RowRule(check.rows, Not(InQuery(check.statement, own)))
        return check.row_rule
