"""`clouddq report`: the history in a summary table as a dashboard."""

import click

from clouddq_spark.cli.options import conf_option, spark_from
from clouddq_spark.cli.run_options import DEFAULT_SUMMARY_TABLE


@click.command()
@click.argument("table", required=False)
@click.option(
    "--target_summary_table",
    "--target_bigquery_summary_table",
    metavar="TABLE",
    help=f"A catalog name, a path or a URI.  [default: {DEFAULT_SUMMARY_TABLE}]",
)
@click.option(
    "--output",
    "--report",
    metavar="FILE",
    default="dq_dashboard.html",
    show_default=True,
    help="The page to write: a path or a URI that ends in .html.",
)
@click.option(
    "--days",
    metavar="N",
    type=click.IntRange(1, 36500),
    default=90,
    show_default=True,
    help="How many days to chart, up to the newest result.",
)
@conf_option
def report(
    table: str | None,
    target_summary_table: str | None,
    output: str,
    days: int,
    conf: dict[str, str],
) -> None:
    """Turn the history in a summary table into a dashboard."""
    if table and target_summary_table:
        raise click.UsageError("Give the table once: as TABLE or as --target_summary_table.")
    if not output.lower().endswith((".html", ".htm")):
        raise click.BadParameter("the name must end in .html", param_hint="--output")

    from clouddq_spark.outputs.reports import write_dashboard
    from clouddq_spark.outputs.summary import SummaryTable
    from clouddq_spark.runtime.files import locate

    spark = spark_from(conf)
    history = SummaryTable(spark, table or target_summary_table or DEFAULT_SUMMARY_TABLE).read()
    file = locate(output, spark)
    write_dashboard(file, history, days=days)
    click.echo(f"Wrote {file}")
