"""`clouddq run`, `evaluate` and `validate`."""

import os
from dataclasses import replace
from typing import Any

import click

from clouddq_spark.cli.options import pairs, store_option, where_option
from clouddq_spark.cli.run_options import (
    bigquery_options,
    environment_option,
    run_options,
    table_option,
)


@click.command(short_help="Run the bindings of a CloudDQ spec.")
@click.argument("rule_binding_ids", metavar="IDS")
@click.argument("rule_binding_config_path", metavar="CONFIG")
@environment_option
@run_options
@bigquery_options
def run(**arguments: Any) -> None:
    """Run the bindings IDS (ALL, or a list with commas) of the spec in CONFIG.

    CONFIG is a YAML file, a folder, a zip, or a URI of one.
    """
    from clouddq_spark.api.loading import read_spec
    from clouddq_spark.cli.driver import find_config
    from clouddq_spark.cli.job import Job

    with Job(arguments) as job:
        config = arguments["rule_binding_config_path"]
        places = find_config(config, arguments["conf"])
        spec = read_spec(
            places,
            job.spark_for(*places),
            bindings=arguments["rule_binding_ids"],
            environment=arguments["environment_target"],
            metadata=arguments["metadata"],
            supplied=arguments["tables"],
        )
        job.run(spec, arguments["tables"])


@click.command(short_help="Run a DQDL ruleset or a Dataplex spec.")
@click.argument("rules")
@where_option
@click.option("--name", help="The summary's rule_binding_id.  [default: the name of RULES]")
@store_option
@click.option(
    "--option",
    "options",
    multiple=True,
    callback=pairs,
    metavar="NAME=VALUE",
    help="One of Glue's options, such as compositeRuleEvaluation.method=ROW. Repeatable.",
)
@run_options
def evaluate(**arguments: Any) -> None:
    """Run RULES on --table primary=LOCATION.

    RULES is a DQDL file, the name of a stored ruleset, or a Dataplex spec file.
    """
    from clouddq_spark.api import with_primary
    from clouddq_spark.api.loading import read_rules
    from clouddq_spark.cli.driver import find_config
    from clouddq_spark.cli.job import Job
    from clouddq_spark.frontends.formats import names_rule_file

    with Job(arguments) as job:
        rules = arguments["rules"]
        if names_rule_file(rules):
            rules = find_config(rules, arguments["conf"])[0]
        given = {name: arguments[name] for name in ("name", "where", "options", "store")}
        spec, remembered = read_rules(rules, job.spark_for(rules, arguments["store"]), **given)
        checks = [replace(c, metadata={**arguments["metadata"], **c.metadata}) for c in spec.checks]
        tables = with_primary(arguments["tables"], None, remembered)
        job.run(replace(spec, checks=tuple(checks)), tables, arguments["options"])


@click.command(short_help="Check a spec without starting Spark.")
@click.argument("config")
@environment_option
@table_option
def validate(config: str, environment_target: str, tables: dict[str, str]) -> None:
    """Report every mistake in CONFIG that can be found without Spark.

    CONFIG is a CloudDQ spec, a DQDL file or a Dataplex spec file.
    """
    from clouddq_spark.api.loading import check_sql, read_rules, read_spec
    from clouddq_spark.checks.criteria import counted
    from clouddq_spark.frontends.formats import format_of
    from clouddq_spark.runtime.files import locate

    if ":/" not in config and not os.path.exists(config):
        raise click.BadParameter(f"{config} does not exist", param_hint="CONFIG")
    if format_of(locate(config)) != "clouddq":
        spec, _ = read_rules(config, None, options={})
    else:
        spec = read_spec(config, None, environment=environment_target, supplied=tables)
    check_sql(spec)
    click.echo(f"{config} is valid: {counted(len(spec.checks), 'check')}.")
