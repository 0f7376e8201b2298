"""Small specs for the tests, as YAML text."""

import tempfile
from pathlib import Path
from textwrap import dedent

import pytest

from clouddq_spark.errors import SpecError
from clouddq_spark.frontends.clouddq import load_spec
from clouddq_spark.runtime.files import locate

BIGQUERY = "source_database: BIGQUERY, project_name: p, dataset_name: d, table_name: t"


def load(text, loader=load_spec, **options):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "spec.yaml")
        file.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return loader(locate(file), **options)


def problems(text, **options):
    """Each as `line: text hint`."""
    with pytest.raises(SpecError) as caught:
        load(text, **options)
    return [f"{p.at and p.at.line}: {p.text} {p.hint}".strip() for p in caught.value.problems]


def spec(rules="NOT_NULL", binding="column_id: c", entity="table: t", more=""):
    """Line 2 is the entity, 5 the binding's own fields and 6 its rules. `more` starts on 7."""
    return (
        f"entities:\n  T: {{{entity}}}\n"
        f"rule_bindings:\n  B: {{entity_id: T,\n    {binding}{',' if binding else ''}\n"
        f"    rule_ids: [{rules}]}}\n{more}\n"
    )


def check(*parts, **named):
    (only,) = load(spec(*parts, **named)).checks
    return only
