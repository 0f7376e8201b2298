"""Renders the templates in `sql_templates/`."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from clouddq_spark.sql.quoting import ident, literal


def _read(name: str) -> str:
    return (files("clouddq_spark.sql_templates") / f"{name}.sql.j2").read_text("utf-8")


_environment = Environment(
    loader=FunctionLoader(_read), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_environment.filters.update(ident=ident, literal=literal)


def render(template: str, /, **values: Any) -> str:
    return _environment.get_template(template).render(values).strip()


@cache
def macros(template: str) -> Any:
    """The macros of a template, as functions."""
    return _environment.get_template(template).module
