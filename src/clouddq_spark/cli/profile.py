"""`clouddq profile` and `clouddq recommend`."""

import sys

import click

from clouddq_spark.cli.options import are_small, conf_option, spark_from, store_option, where_option


@click.command(short_help="Describe each column of a table.")
@click.argument("location")
@click.option(
    "--format",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)
@where_option
@conf_option
def profile(location: str, format: str, where: str | None, conf: dict[str, str]) -> None:
    """Show each column's type, nulls, distinct values, range, mean, lengths and top values.

    LOCATION is a file, a folder, a URI or a catalog table. Every count is exact.
    """
    from rich.console import Console

    from clouddq_spark.api import profiling
    from clouddq_spark.outputs.console import progress
    from clouddq_spark.profiling.display import as_rich_table

    with progress() as on_progress:
        spark = spark_from(conf, small_job=are_small([location]))
        found = profiling.profile(location, spark, where=where, on_progress=on_progress)
    if format == "json":
        click.echo(found.to_json())
    elif sys.stdout.isatty():
        Console().print(as_rich_table(found))
    else:
        click.echo(found)


@click.command(short_help="Propose rules for a table.")
@click.argument("location")
@click.option(
    "--format",
    type=click.Choice(["yaml", "dqdl"], case_sensitive=False),
    help="[default: yaml, or dqdl for an --output that ends in .dqdl]",
)
@click.option("--output", metavar="FILE", help="Write the rules to this file, and not to stdout.")
@click.option("--name", help="Store the rules, as DQDL, for `clouddq evaluate NAME`.")
@store_option
@where_option
@conf_option
def recommend(
    location: str,
    format: str | None,
    output: str | None,
    name: str | None,
    store: str,
    where: str | None,
    conf: dict[str, str],
) -> None:
    """Propose rules that the table at LOCATION passes, each with its evidence.

    LOCATION is a file, a folder, a URI or a catalog table.
    """
    from clouddq_spark.api import profiling
    from clouddq_spark.checks.criteria import counted
    from clouddq_spark.frontends.dqdl.store import RulesetStore
    from clouddq_spark.outputs.console import progress
    from clouddq_spark.runtime.files import locate

    with progress() as on_progress:
        spark = spark_from(conf, small_job=are_small([location]))
        file = locate(output, spark) if output else None
        rulesets = RulesetStore(store, spark)
        # Rules that someone has since edited, or the data itself, must not be lost.
        if file and file.exists():
            raise click.ClickException(f"{file} exists. Remove it, or pick another --output.")
        if name and rulesets.exists(name):
            raise click.ClickException(f"There is already a ruleset called {name!r} in {store}.")
        rules = profiling.recommend(location, spark, where=where, on_progress=on_progress)
    is_dqdl = format == "dqdl" if format else (output or "").lower().endswith(".dqdl")
    text = str(rules) if is_dqdl else rules.to_yaml()
    if name:
        rulesets.create(name, rules, location)
        click.echo(f"Created {name}, with {counted(len(rules.rules), 'rule')}.", err=True)
    if file:
        file.write([text.encode()], overwrite=False)
        click.echo(f"Wrote {file}", err=True)
    else:
        click.echo(text, nl=False)
