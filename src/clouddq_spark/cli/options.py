"""Options that several commands share."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_SMALL_JOB_BYTES = 8 << 20


def pairs(
    _context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    """Reads a repeatable option of the form NAME=VALUE."""
    found: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for pair in given:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not (name and equals and value):
            raise click.BadParameter(f"write it as {option.metavar}")
        if found.setdefault(spellings.setdefault(name.lower(), name), value) != value:
            raise click.BadParameter(f"{name} is given twice")
    return found


store_option = click.option(
    "--store",
    default="./rulesets",
    show_default=True,
    metavar="DIR",
    help="Where rulesets are stored.",
)
conf_option = click.option(
    "--conf",
    multiple=True,
    callback=pairs,
    metavar="KEY=VALUE",
    help="A Spark setting, such as spark.jars=postgresql.jar. Repeatable.",
)
where_option = click.option(
    "--where", metavar="SQL", help="Take only these rows. Other partitions are not read."
)


def spark_from(conf: Mapping[str, str], **local: bool) -> "SparkSession":
    from clouddq_spark.runtime.session import get_spark

    return get_spark(conf, **local)


def are_small(locations: Iterable[str]) -> bool:
    """Whether all are local files, of so few bytes that starting Spark is most of the cost."""
    from clouddq_spark.runtime.files import LocalFile, split_options

    paths = {split_options(location)[0] for location in locations}
    with suppress(OSError):
        return (
            sum(file.size for path in paths for file in LocalFile(path).walk()) < _SMALL_JOB_BYTES
        )
    return False
