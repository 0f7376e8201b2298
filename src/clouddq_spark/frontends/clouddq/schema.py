"""The spec's JSON Schema, for editors. Run this module to print it."""

import json

from clouddq_spark.frontends.builtins.definitions import BUILTINS
from clouddq_spark.frontends.builtins.rules import SETTINGS, RuleType
from clouddq_spark.frontends.clouddq.layout import SPEC
from clouddq_spark.frontends.reading.shapes import Record, Schema


def json_schema() -> Schema:
    spec = SPEC.schema()
    rule = spec["properties"]["rules"]["additionalProperties"]
    rule["allOf"] = [
        {
            "if": {"properties": {"rule_type": {"const": name}}},
            "then": {"properties": {"params": _reference(name)}},
        }
        for name in BUILTINS
    ]
    binding = spec["properties"]["rule_bindings"]["additionalProperties"]
    binding["oneOf"] = [{"required": ["entity_id"]}, {"required": ["entity_uri"]}]
    binding["properties"]["rule_ids"]["items"] = {
        "type": ["string", "number", "boolean", "object"],
        "examples": list(BUILTINS),
        "minProperties": 1,
        "maxProperties": 1,
        "properties": {name: _reference(name) for name in BUILTINS},
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "clouddq-spark spec",
        **spec,
        "definitions": {
            "settings": {"properties": Record(SETTINGS).schema()["properties"]},
            **{name: _parameters(rule_type) for name, rule_type in BUILTINS.items()},
        },
    }


def _parameters(rule_type: RuleType) -> Schema:
    """Open and all optional: a binding may complete them, or mean a user's rule of this name."""
    return {
        "description": rule_type.doc,
        "type": ["object", "null"],
        "properties": Record(rule_type.params).schema()["properties"],
        **({} if rule_type.template else {"allOf": [_reference("settings")]}),
    }


def _reference(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
