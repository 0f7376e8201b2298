"""Finds the user's rules, in whichever format, and has them turned into checks."""

import logging
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from clouddq_spark.api.options import Path
from clouddq_spark.checks.tables import Entity, Sql
from clouddq_spark.errors import Location, Problem, RuleError, SpecError, did_you_mean
from clouddq_spark.frontends.formats import format_of, names_rule_file
from clouddq_spark.frontends.spec import Spec, log_warnings, read_only
from clouddq_spark.runtime.files import locate

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from clouddq_spark.frontends.dqdl import Ruleset

log = logging.getLogger(__name__)

SpecSource: TypeAlias = Path | Sequence[Path] | Mapping[str, Any]
Rules: TypeAlias = "Path | Ruleset"

GLUE_OPTIONS = (
    "compositeRuleEvaluation.method",
    "rowLevelConfiguration.filteredRowLabel",
    "pushDownPredicate",
    "catalogPartitionPredicate",
)


def read_spec(
    spec: SpecSource,
    spark: "SparkSession | None",
    *,
    bindings: str | Sequence[str] | None = None,
    environment: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    supplied: Collection[str] = (),
) -> Spec:
    from clouddq_spark.frontends.clouddq import load_spec

    if isinstance(spec, str | os.PathLike):
        spec = [spec]
    if isinstance(bindings, str):
        bindings = [name.strip() for name in bindings.split(",") if name.strip()]
    loaded = load_spec(
        spec if isinstance(spec, Mapping) else [locate(place, spark) for place in spec],
        bindings=bindings,
        environment=environment or os.environ.get("ENV") or "dev",
        metadata=metadata,
        supplied=supplied,
    )
    log_warnings(loaded.warnings)
    return loaded


def read_rules(
    rules: Rules,
    spark: "SparkSession | None",
    *,
    name: str | None = None,
    where: str | None = None,
    options: Mapping[str, str],
    store: Path = "rulesets",
) -> tuple[Spec, str | None]:
    """DQDL text, a DQDL or Dataplex file, or a stored ruleset; and the table that it remembers."""
    from clouddq_spark.frontends import dqdl
    from clouddq_spark.frontends.dataplex import load_dataplex
    from clouddq_spark.frontends.dqdl.parser import read_text
    from clouddq_spark.frontends.dqdl.store import RulesetStore

    for unknown in options.keys() - set(GLUE_OPTIONS):
        log.warning("The option %s has no effect. %s", unknown, did_you_mean(unknown, GLUE_OPTIONS))
    primary = Entity(id="primary", where=_condition(where, *map(options.get, GLUE_OPTIONS[2:])))
    table, own_name = None, "ruleset"
    if isinstance(rules, dqdl.Ruleset):
        ruleset = rules
    elif isinstance(rules, str) and _is_text(rules):
        ruleset = dqdl.parse(rules)
    elif (file := locate(rules, spark)).exists() and not file.is_folder():
        own_name = file.name.rpartition(".")[0] or file.name
        if format_of(file) != "dqdl":
            spec = load_dataplex(file, primary, name or own_name)
            log_warnings(spec.warnings)
            return spec, None
        ruleset = dqdl.parse(read_text(file.read(), os.fspath(rules)), os.fspath(rules))
    elif "/" in os.fspath(rules) or names_rule_file(os.fspath(rules)):
        raise SpecError(Problem(Location(os.fspath(rules)), "there is no such file"))
    else:
        stored = RulesetStore(store, spark).get(os.fspath(rules))
        ruleset, table, own_name = stored.ruleset, stored.table, stored.name
    log_warnings(ruleset.warnings)
    checks = dqdl.compile_ruleset(ruleset, name=name or own_name, primary=primary, options=options)
    return Spec(checks, (primary,), ruleset.warnings), table


def check_sql(spec: Spec) -> None:
    """Raises for SQL and DQDL that is broken whatever the tables hold. A run fails only those."""
    written = {use: check.at for check in spec.checks for use in check.user_sql().items()}
    problems = []
    for check in spec.checks:
        if check.outcome_on_error == "FAIL":  # Only DQDL's rules do.
            from clouddq_spark.frontends.dqdl.criteria import faults

            problems += [Problem(check.at, reason) for reason in faults(check.criterion)]
    for (sql, query), at in written.items():
        from clouddq_spark.sql.user_sql import read_sql

        try:
            read_sql(sql, query=query)
        except RuleError as error:
            problems.append(Problem(sql.at or at, str(error)))
    if problems:
        raise SpecError(*problems)


def _is_text(rules: str) -> bool:
    looks_like_it = (
        re.search(r'=\s*[\[{]|["<>\n]|^\s*(Rules|Analyzers)\s', rules) or not rules.strip()
    )
    return bool(looks_like_it) and not os.path.exists(rules)


def _condition(*conditions: str | None) -> Sql | None:
    given = [read_only(Sql(text, at=Location("where"))) for text in conditions if text]
    if len(given) > 1:
        from clouddq_spark.sql.parsing import bare_text

        both = " AND ".join(f"({bare_text(sql, query=False)})" for sql in given)
        return replace(given[0], text=both)
    return given[0] if given else None
