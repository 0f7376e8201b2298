"""The rows that one rule fails: as a query to store, and as a sample for a report."""

import re
from dataclasses import replace

from pyspark.sql import functions as F

from clouddq_spark.checks.measurements import RowsReturned
from clouddq_spark.checks.result import Sample
from clouddq_spark.checks.row_tests import IsWellFormed
from clouddq_spark.engine.faults import as_rule_error
from clouddq_spark.engine.planner import over
from clouddq_spark.engine.run import Findings, Run
from clouddq_spark.engine.sources import Source
from clouddq_spark.errors import RuleError
from clouddq_spark.sql.row_rules import RowSql, row_sql
from clouddq_spark.sql.scopes import Scope
from clouddq_spark.sql.tables import Column, Table
from clouddq_spark.sql.templates import macros, render

_Shown = tuple[Scope, dict[str, str], list[Column]]
"""The failing rows, SQL for where each lies in its file, and the columns to show."""
_NAMES = re.compile(
    r"'(?:[^'\\]|\\.)*'|ORDER BY data\..*|`((?:[^`]|``)+)`|\b(?!data\.)(\w+)\b(?!\()", re.DOTALL
)


def failed_records_query(run: Run, found: Findings) -> str:
    check = found.check
    values = {"invocation_id": run.settings.invocation_id, "check": check}
    if check.statement:
        errors = found[RowsReturned(check.rows, check.statement)]
        rows = over(statement_sql(run, found))
        return render(
            "rows/failed_records", rows=rows, errors=errors, column=None, references=(), **values
        )
    row = _row_sql(run, found)
    table = row.scope.table
    return render(
        "rows/failed_records",
        rows=_failing(row),
        errors=None,
        column=_subject(found, table),
        references=_references(found, table),
        **values,
    )


def statement_sql(run: Run, found: Findings) -> str:
    assert found.check.statement
    scope = run.scopes.of(found.check.rows, found.window.new)
    return run.scopes.fit(found.check.statement, scope, query=True).text


def sample(run: Run, found: Findings, limit: int | None) -> Sample | None:
    """Only the columns that the rule is about, and the reference columns."""
    assert found.source
    rows, place, about = (_of_statement if found.check.statement else _of_rows)(
        run, found, found.source
    )
    shown = [*place.items(), *{column.name: column.sql for column in about}.items()]
    if not shown:
        return None
    with as_rule_error():
        frame = run.views.frame(
            rows.select(*(f"{sql} AS c{n}" for n, (_, sql) in enumerate(shown)))
        )
        if place:
            frame = frame.orderBy(*frame.columns[: len(place)])
        frame = frame.select(*(F.col(name).cast("string") for name in frame.columns))
        fetched = frame.toLocalIterator() if limit is None else frame.limit(limit).collect()
    return Sample(tuple(name for name, _ in shown), map(tuple, fetched))


def _of_statement(run: Run, found: Findings, source: Source) -> _Shown:
    assert found.check.statement
    rows, table = Scope(run.scopes.table_of(statement_sql(run, found))), source.table
    returned, about = list(rows.table.columns), []
    if {column.name for column in table.columns} <= {column.name for column in returned}:
        about = [*_mentioned(found.check.statement.text, found, table), *_references(found, table)]
    return rows, {}, about or returned


def _of_rows(run: Run, found: Findings, source: Source) -> _Shown:
    row, table, place = _row_sql(run, found), source.table, dict[str, str]()
    joined = " ".join(condition for join in row.joins for condition in join.on)
    about = [
        *filter(None, [_subject(found, table)]),
        *_mentioned(f"{row.fails} {joined}", found, table),
        *_references(found, table),
    ]
    if source.format in ("csv", "tsv") and row.scope.table.placed:
        row, place = _numbered(row, several_files=len(source.files) > 1)
    return _failing(row), place, about


def _row_sql(run: Run, found: Findings) -> RowSql:
    if not found.check.row_rule:
        raise RuleError(f"{found.check.rule_id} is about the table as a whole, so no row fails it.")
    return row_sql(found.check.row_rule, run.scopes, found.window.new)


def _failing(row: RowSql) -> Scope:
    if row.is_plain:
        # In CASE again, as Spark may test the parts of a WHERE in any order.
        return row.scope.where(row.fails_anywhere)
    failed = row.scope.table.own("failed")
    return over(row.select("data.*", f"{row.fails} AS {failed}")).where(failed)


def _numbered(row: RowSql, *, several_files: bool) -> tuple[RowSql, dict[str, str]]:
    table = row.scope.table
    place, record = f"data.{table.own('place')}", table.own("record")
    number = f"{macros('rows/labels').record_number(place)} AS {record}"
    numbered = Table(f"({Scope(table).select('*', number, placed=True)})", table.columns)
    row = replace(row, scope=replace(row.scope, table=numbered), needs_places=False)
    file = {"file": f"substring_index({place}.file, '/', -1)"} if several_files else {}
    return row, {**file, "record": f"data.{record}"}


def _subject(found: Findings, table: Table) -> Column | None:
    rule = found.check.row_rule
    if rule and isinstance(rule.test, IsWellFormed) and table.malformed:
        return Column((table.malformed,), "string")
    return table.column(found.check.column) if found.check.column else None


def _references(found: Findings, table: Table) -> list[Column]:
    names = found.check.reference_columns
    if names == ("*",):
        return sorted(table.columns, key=lambda column: column.name)
    return list(dict.fromkeys(map(table.column, names)))


def _mentioned(sql: str, found: Findings, table: Table) -> list[Column]:
    """The columns that SQL names, other than to put rows in order."""
    # A bare word of our own, such as END or DATE, names no column.
    written = " ".join(piece.text for piece in found.check.user_sql()).lower()
    words = set(re.findall(r"\w+", written))
    names = {
        (quoted.replace("``", "`") or plain).lower()
        for quoted, plain in _NAMES.findall(sql)
        if quoted or plain.lower() in words
    }
    return [column for column in table.columns if column.name.lower() in names]
