"""Options that several commands share."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Command = TypeVar("Command", bound=Callable[..., Any])


def pairs(
    _context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    """Reads a repeatable option of the form NAME=VALUE."""
    found: dict[str, str] = {}
    for pair in given:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not (name and equals and value):
            raise click.BadParameter(f"write it as {option.metavar}")
        if found.setdefault(name, value) != value:
            raise click.BadParameter(f"{name} is given twice")
    return found


store_option = click.option(
    "--store",
    default="./rulesets",
    show_default=True,
    metavar="DIR",
    help="Where rulesets are stored.",
)


def spark_options(command: Command) -> Command:
    return click.option(
        "--conf",
        multiple=True,
        callback=pairs,
        metavar="KEY=VALUE",
        help="A Spark setting, such as spark.jars=postgresql.jar. Repeatable.",
    )(command)


def spark_from(conf: Mapping[str, str], **local: bool) -> "SparkSession":
    from clouddq_spark.runtime.session import get_spark

    return get_spark(conf, **local)
