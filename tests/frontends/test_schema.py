import json
from importlib.resources import files

import pytest
import yaml
from jsonschema import Draft7Validator

from clouddq_spark.frontends.clouddq.schema import json_schema
from tests.conftest import ROOT
from tests.frontends.specs import spec

VALIDATOR = Draft7Validator(json_schema())


@pytest.mark.parametrize("folder", [ROOT / "docs", files("clouddq_spark.frontends.clouddq")])
def test_schema_is_current(folder):
    """Renew it with `python -m clouddq_spark.frontends.clouddq.schema`."""
    Draft7Validator.check_schema(json_schema())
    assert json.loads((folder / "spec.schema.json").read_text()) == json_schema()


def test_schema_accepts_real_specs(shared):
    specs = list(shared.glob("clouddq/**/*spec.yaml"))
    assert len(specs) == 8
    for file in specs:
        VALIDATOR.validate(yaml.safe_load(file.read_text()))


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        (spec("NOT_NULL, RANGE: {min: 0, severity: error}, IN_SET: {values: [NO, 010]}"), True),
        (spec(binding="row_filer_id: X"), False),
        (spec("TYPE: {type: TEXT}"), False),
        (spec("RANGE: {min: 0, threshold: 95}"), False),
        (spec(more="rules: {R: {rule_type: LENGTH, params: {min: -1}}}"), False),
    ],
)
def test_schema_finds_mistakes(text, is_valid):
    assert VALIDATOR.is_valid(yaml.safe_load(text)) is is_valid
