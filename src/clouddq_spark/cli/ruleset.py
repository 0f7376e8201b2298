"""`clouddq ruleset`: named DQDL rulesets."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import click

from clouddq_spark.cli.options import store_option

if TYPE_CHECKING:
    from clouddq_spark.frontends.dqdl.store import RulesetStore, StoredRuleset


def _opened(store: str) -> "RulesetStore":
    from clouddq_spark.frontends.dqdl.store import RulesetStore

    return RulesetStore(store)


def _location(_context: click.Context, _option: click.Parameter, given: str | None) -> str | None:
    return given[len("primary=") :] if given and given.lower().startswith("primary=") else given


def _notes(command: Callable[..., Any]) -> Callable[..., Any]:
    table = click.option(
        "--table", callback=_location, metavar="LOCATION", help="The table that the rules are for."
    )
    return table(click.option("--description", help="What the ruleset is for.")(command))


@click.group()
def ruleset() -> None:
    """Keep DQDL rulesets under names, as files that can live in git."""


@ruleset.command()
@click.argument("name")
@click.argument("file")
@_notes
@store_option
def create(name: str, file: str, store: str, **notes: str | None) -> None:
    """Store the DQDL in FILE (- for standard input) as NAME, unless NAME is taken."""
    _report("Created", _opened(store).create(name, _read(file), file=file, **notes))


@ruleset.command()
@click.argument("name")
@click.argument("file", required=False)
@click.option(
    "--mode",
    type=click.Choice(["overwrite", "upsert"]),
    default="overwrite",
    show_default=True,
    help="upsert replaces the rules of the same type and parameters, and adds the others.",
)
@_notes
@store_option
def update(
    name: str,
    file: str | None,
    mode: Literal["overwrite", "upsert"],
    store: str,
    **notes: str | None,
) -> None:
    """Change NAME's rules to those in FILE (- for standard input), or its table."""
    if file is None and set(notes.values()) == {None}:
        raise click.UsageError("Give a FILE, --table or --description.")
    rules = _read(file) if file else None
    _report("Updated", _opened(store).update(name, rules, mode, file=file or "", **notes))


@ruleset.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@store_option
def get(names: tuple[str, ...], store: str) -> None:
    """Print rulesets as DQDL."""
    found = [_opened(store).get(name) for name in names]
    texts = (f"# ruleset: {one.name}\n{one.text}" if names[1:] else one.text for one in found)
    click.echo("\n".join(texts), nl=False)


@ruleset.command("list")
@store_option
def list_names(store: str) -> None:
    """Print the rulesets' names."""
    for name in _opened(store).list():
        click.echo(name)


@ruleset.command()
@click.argument("name")
@store_option
def delete(name: str, store: str) -> None:
    """Remove a ruleset."""
    _opened(store).delete(name)
    click.echo(f"Deleted {name}.")


def _read(file: str) -> str:
    from clouddq_spark.frontends.dqdl.parser import read_text
    from clouddq_spark.runtime.files import locate

    source = click.open_file("-", "rb") if file == "-" else locate(file)
    return read_text(source.read(), file)


def _report(done: str, stored: "StoredRuleset") -> None:
    from clouddq_spark.checks.criteria import counted

    for warning in stored.ruleset.warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(f"{done} {stored.name}, with {counted(len(stored.ruleset.rules), 'rule')}.")
