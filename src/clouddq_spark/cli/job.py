"""What the command adds to a run: progress, printing, alerts and the exit code."""

import logging
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from types import TracebackType
from typing import TYPE_CHECKING, Any, cast

import click

from clouddq_spark.api import run_spec
from clouddq_spark.api.options import Data, Options
from clouddq_spark.checks.criteria import counted
from clouddq_spark.checks.result import Result
from clouddq_spark.cli.java_watch import JavaWatch
from clouddq_spark.cli.options import are_small, spark_from
from clouddq_spark.cli.run_options import DEFAULT_OUTPUT, DEFAULT_SUMMARY_TABLE
from clouddq_spark.errors import DeliveryError, DQError
from clouddq_spark.frontends.spec import Spec
from clouddq_spark.outputs import console, json_lines
from clouddq_spark.runtime.files import is_remote
from clouddq_spark.runtime.secrets import masked

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

log = logging.getLogger(__name__)

_SECRET_ARGUMENTS = ("notify", "conf")
_FAILING_SEVERITIES = {"never": (), "error": ("error",), "warn": ("error", "warn")}


class Job:
    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self.arguments = arguments
        self._json_only = arguments["summary_to_stdout"]
        # Log-based alerts read these lines; a person at a terminal does not.
        self._prints_json = self._json_only or not sys.stdout.isatty()
        self._stack = ExitStack()
        self._java = JavaWatch()

    def __enter__(self) -> "Job":
        if self._prints_json:
            shown = {k: v for k, v in self.arguments.items() if k not in _SECRET_ARGUMENTS}
            shown["target_bigquery_summary_table"] = shown["target_summary_table"]
            click.echo(json_lines.run_configs_line(_printable(shown)))
        if self.arguments["notify_below"] is not None and not self.arguments["notify"]:
            log.warning("--notify_below has no effect without --notify")
        self._on_progress = self._stack.enter_context(console.progress())
        if not self.arguments["debug"]:
            # Py4J logs a traceback for each call that is cut short, unless it finds a handler.
            logging.root.addHandler(quiet := logging.NullHandler())
            self._stack.callback(logging.root.removeHandler, quiet)
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._stack.close()
        if error is None or isinstance(error, click.exceptions.Exit):
            return
        stopped = self._java.why_stopped(error)
        error = stopped or error
        if self.arguments["notify"]:
            from clouddq_spark.outputs.alerts import notify_breakage

            # Only our own messages are known to quote no cell and no secret.
            cause = (
                str(error)
                if isinstance(error, DQError | click.UsageError)
                else type(error).__name__
            )
            notify_breakage(
                self.arguments["notify"], self.arguments["invocation_id"] or "unnamed", cause
            )
        if stopped:
            raise stopped from None

    def spark_for(self, *places: str) -> "SparkSession | None":
        """Spark, if it takes that to read the rules."""
        return self._spark() if any(map(is_remote, places)) else None

    def run(
        self, spec: Spec, tables: Mapping[str, Data], glue_options: Mapping[str, str] | None = None
    ) -> None:
        options = self._options(spec, tables)
        try:
            results = run_spec(spec, options, glue_options).rows
        except DeliveryError as error:
            self._tell(error.results.rows)  # type: ignore[attr-defined]
            raise
        if self.arguments["dry_run"]:
            self._tell_of_dry_run(results, len(spec.checks))
        else:
            self._tell(results)
            self._tell_of_completion(results, masked(str(options["summary_table"])))
        raise click.exceptions.Exit(self._exit_code(results))

    def _spark(self, *, small_job: bool = False) -> "SparkSession":
        spark = spark_from(
            self.arguments["conf"],
            verbose=self.arguments["debug"],
            archive_classes=not self.arguments["dry_run"],
            small_job=small_job,
        )
        self._java.start(spark, until=self._stack)
        return spark

    def _options(self, spec: Spec, tables: Mapping[str, Data]) -> Options:
        given, spark = self.arguments, self._spark(small_job=_is_small(spec, tables))
        options = cast(Options, {k: v for k, v in given.items() if k in Options.__optional_keys__})
        options.update({"spark": spark, "tables": tables, "on_progress": self._on_progress})
        if given["print_sql_queries"]:
            options["on_query"] = lambda sql: click.echo(f"{sql};\n", err=self._json_only)
        if given["target_summary_table"] or not given["dry_run"]:
            options["summary_table"] = _or_local_default(
                given, "target_summary_table", DEFAULT_SUMMARY_TABLE, spark
            )
        policies = {given["policy"] or check.rows.entity.policy or "warn" for check in spec.checks}
        if policies - {"warn"}:
            options["output"] = _or_local_default(given, "output", DEFAULT_OUTPUT, spark)
        elif (given["output"] or given["output_format"]) and not given["policy"]:
            log.warning("No rows are written to --output without --policy isolate or purge")
        return options

    def _tell(self, results: Sequence[Result]) -> None:
        self._stack.close()
        if self._json_only:
            click.echo("\n".join(map(json_lines.summary_line, results)), nl=bool(results))
            for line in console.result_lines(results):
                log.info("%s", line)
        else:
            console.print_results(results)
        if self.arguments["notify"] and results:
            from clouddq_spark.outputs.alerts import notify_results

            notify_results(
                self.arguments["notify"], results, below_score=self.arguments["notify_below"]
            )

    def _tell_of_completion(self, results: Sequence[Result], target: str) -> None:
        log.info("Stored %s in %s", counted(len(results), "row"), target)
        if self._prints_json and results:
            line = json_lines.completion_line(
                invocation_id=results[0].invocation_id,
                target=target,
                summary_to_stdout=self._json_only,
                binding_ids=dict.fromkeys(result.rule_binding_id for result in results),
                results=results,
            )
            click.echo(line)

    def _tell_of_dry_run(self, errors: Sequence[Result], checks: int) -> None:
        self._stack.close()
        for error in errors:
            log.error("%s %s: %s", error.rule_binding_id, error.rule_id, error.message)
        log.info("Dry run: %s of %s can run", checks - len(errors), counted(checks, "check"))

    def _exit_code(self, results: Sequence[Result]) -> int:
        if not all(result.evaluated for result in results):
            return 1
        failing = _FAILING_SEVERITIES[self.arguments["fail_on"]]
        return 3 if any(r.outcome == "FAIL" and r.severity in failing for r in results) else 0


def _is_small(spec: Spec, tables: Mapping[str, Data]) -> bool:
    entities = {*spec.entities, *(check.rows.entity for check in spec.checks)}
    if any(not entity.path and (entity.format or not tables) for entity in entities):
        return False
    paths = (entity.path for entity in entities if entity.path)
    return are_small([*map(str, tables.values()), *paths])


def _printable(argument: Any) -> Any:
    """A location may hold a login, or a key among its options."""
    if isinstance(argument, dict):
        return {name: _printable(value) for name, value in argument.items()}
    if isinstance(argument, tuple):
        return [*map(_printable, argument)]
    return masked(argument) if isinstance(argument, str) else argument


def _or_local_default(
    given: Mapping[str, Any], name: str, default: str, spark: "SparkSession"
) -> str:
    from clouddq_spark.runtime.session import is_local

    if not given[name] and not is_local(spark):
        raise click.UsageError(f"On a cluster, give --{name}: the driver's own disk will not do.")
    return str(given[name] or default)
