"""The `clouddq` command: a thin layer over `clouddq_spark.api`."""

import logging
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import click

from clouddq_spark.cli.profile import profile, recommend
from clouddq_spark.cli.report import report
from clouddq_spark.cli.ruleset import ruleset
from clouddq_spark.cli.run import evaluate, run, validate
from clouddq_spark.errors import DQError, near_miss


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`run` is the default, so that CloudDQ's command lines work."""
        if args and args[0] not in (*self.commands, "-h", "--help", "--version"):
            if args[0].islower() and (meant := near_miss(args[0], self.commands, cutoff=0.8)):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {meant!r}?")
            args = ["run", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (DQError, OSError) as error:
            click.echo(str(error), err=True)
            ctx.exit(1)


@click.group(
    cls=_Commands,
    commands=[run, validate, evaluate, profile, recommend, ruleset, report],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="clouddq-spark")
def cli() -> None:
    """Data-quality checks for any Spark.

    `clouddq ALL spec.yaml` is short for `clouddq run ALL spec.yaml`.

    \b
    Exit codes:
      0  the run finished
      1  a bad spec, or a rule or the run could not be evaluated
      2  bad usage
      3  a rule failed at or above --fail_on
    """


class _Handler(logging.StreamHandler):  # type: ignore[type-arg]
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, as a progress bar takes stderr over while it shows.
        self.stream = sys.stderr
        super().emit(record)


def main(arguments: Sequence[str] | None = None) -> None:
    warnings.filterwarnings("ignore", module="pyspark")
    handler = _Handler()
    if not sys.stderr.isatty():
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log = logging.getLogger("clouddq_spark")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    cli(arguments, prog_name="clouddq")
