"""The pages under `pages/`: self-contained HTML, in which every value is escaped."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from clouddq_spark.checks.criteria import counted
from clouddq_spark.checks.result import Result, Sampler, score
from clouddq_spark.outputs.reports import run, wording

NOTEBOOK_ROWS = 100


def report(results: Sequence[Result], sampler: Sampler) -> Iterator[str]:
    return page(
        "report",
        origin=run.origin(results),
        score=score(results),
        counts=Counter(map(wording.status, results)),
        breakdowns=run.breakdowns(results),
        entries=list(run.with_evidence(results, sampler)),
    )


def notebook_table(results: Sequence[Result]) -> str:
    """The results as an HTML fragment with no script, failures first."""
    shown = wording.worst_first(results)[:NOTEBOOK_ROWS]
    return "".join(page("notebook", results=results, shown=shown))


def page(name: str, **values: Any) -> Iterator[str]:
    return _environment().get_template(f"{name}.html.j2").generate(values)


@cache
def _environment() -> Environment:
    loader = PackageLoader("clouddq_spark.outputs.reports", "pages")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        wording=wording, asset=lambda name: Markup(loader.get_source(environment, name)[0])
    )
    environment.filters.update(
        one_line=wording.one_line,
        printable=wording.printable,
        percent=wording.percent,
        counted=counted,
        moment=wording.moment,
        thousands="{:,}".format,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment
