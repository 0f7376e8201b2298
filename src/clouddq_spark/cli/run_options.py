"""The options of `run` and `evaluate`."""

import json
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import click

from clouddq_spark.cli.options import conf_option, pairs

Command = TypeVar("Command", bound=Callable[..., Any])

DEFAULT_SUMMARY_TABLE = "./dq_results/dq_summary"
DEFAULT_OUTPUT = "./dq_results"


def _choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


def _json_object(_context: click.Context, _option: click.Parameter, text: str) -> dict[str, Any]:
    try:
        if isinstance(value := json.loads(text), dict):
            return value
    except (ValueError, RecursionError):
        pass
    raise click.BadParameter("""write a JSON object, such as '{"team": "sales"}'""")


def _all_of(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


table_option = click.option(
    "--table",
    "tables",
    multiple=True,
    callback=pairs,
    metavar="NAME=LOCATION",
    help="A file, folder, URI or catalog table that stands for an entity or table. Repeatable.",
)
environment_option = click.option(
    "--environment_target",
    envvar="ENV",
    default="dev",
    metavar="NAME",
    help="Picks the entities' environment_override.  [default: $ENV, else dev]",
)

run_options = _all_of(
    table_option,
    click.option(
        "--target_summary_table",
        "--target_bigquery_summary_table",
        metavar="TABLE",
        help=f"A catalog name, a path or a URI.  [local default: {DEFAULT_SUMMARY_TABLE}]",
    ),
    click.option(
        "--summary_to_stdout", is_flag=True, help="Print CloudDQ's JSON lines, and nothing else."
    ),
    click.option(
        "--invocation_id", metavar="ID", help="Names the run. Repeating it doubles nothing."
    ),
    click.option(
        "--fail_on",
        type=_choice("error", "warn", "never"),
        default="error",
        show_default=True,
        help="The severity from which a failed rule gives exit code 3.",
    ),
    click.option(
        "--severity",
        type=_choice("warn", "error"),
        default="warn",
        show_default=True,
        help="For rules that state none.",
    ),
    click.option(
        "--metadata",
        default="{}",
        callback=_json_object,
        metavar="JSON",
        help="Stored with each result.",
    ),
    click.option(
        "--policy",
        type=_choice("warn", "isolate", "purge"),
        help="Write no rows, passed and rejected rows, or passed rows.  [default: the entity's]",
    ),
    click.option(
        "--output",
        metavar="DIR",
        help=f"Where rows go.  [local default: {DEFAULT_OUTPUT}]",
    ),
    click.option(
        "--output_format",
        type=_choice("tsv", "csv", "parquet", "delta"),
        help="[default: the table's own, else parquet]",
    ),
    click.option(
        "--report",
        "reports",
        multiple=True,
        metavar="FILE",
        help=".html, .md, .txt, or .xml for JUnit. Repeatable.",
    ),
    click.option(
        "--report_all_records", is_flag=True, help="List every failing record in a .txt report."
    ),
    click.option(
        "--notify",
        envvar="CLOUDDQ_NOTIFY",
        show_envvar=True,
        metavar="URL",
        help="A Slack-style webhook, told of failures.",
    ),
    click.option(
        "--notify_below",
        type=click.FloatRange(0, 100),
        metavar="SCORE",
        help="Tell it of `warn` failures only when the score is below this.",
    ),
    click.option(
        "--tag_tables", is_flag=True, help="Write the scores as properties of catalog tables."
    ),
    click.option(
        "--progress_watermark",
        type=bool,
        default=True,
        help="With false, incremental positions are read but not moved.  [default: true]",
    ),
    click.option(
        "--num_threads",
        type=click.IntRange(min=1),
        default=8,
        show_default=True,
        metavar="N",
        help="How many queries run side by side.",
    ),
    click.option(
        "--dry_run", is_flag=True, help="Check tables, columns and SQL. Scan and write nothing."
    ),
    click.option("--print_sql_queries", is_flag=True, help="Print each query before it runs."),
    conf_option,
    click.option("--debug", is_flag=True, help="Show Spark's own log, which can quote cells."),
)

_IGNORED = "Ignored: it means nothing on Spark."
bigquery_options = _all_of(
    *(
        click.option(f"--{name}", metavar="TEXT", help=_IGNORED)
        for name in (
            "gcp_project_id",
            "gcp_bq_dataset_id",
            "gcp_region_id",
            "gcp_service_account_key_path",
            "gcp_impersonation_credentials",
            "intermediate_table_expiration_hours",
        )
    ),
    *(
        click.option(f"--{name}", is_flag=True, help=_IGNORED)
        for name in (
            "skip_sql_validation",
            "enable_experimental_bigquery_entity_uris",
            "enable_experimental_dataplex_gcs_validation",
        )
    ),
)
