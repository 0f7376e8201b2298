import json

import pytest
import yaml

from clouddq_spark.checks.check import Incremental
from clouddq_spark.checks.tables import Entity, Sql
from clouddq_spark.frontends.clouddq import load_spec
from clouddq_spark.runtime.files import locate
from tests.frontends.specs import BIGQUERY, check, load, problems, spec


def test_real_specs_give_their_expected_rows(shared):
    suites = sorted(shared.glob("clouddq/suites/*/expected.json"))
    assert len(suites) == 7
    for expected in suites:
        loaded = load_spec(locate(expected.with_name("spec.yaml")))
        assert not loaded.warnings
        made = {(check.binding_id, check.rule_id): check for check in loaded.checks}
        rows = json.loads(expected.read_text())
        assert made.keys() == {(row["rule_binding_id"], row["rule_id"]) for row in rows}
        for row in rows:
            ours = made[row["rule_binding_id"], row["rule_id"]]
            assert (ours.column, ours.dimension) == (row["column_id"], row["dimension"])
            assert ours.metadata == json.loads(row["metadata_json_string"])


def test_all_mistakes_come_together_in_order():
    text = """\
        entities:
          ORDERS: {path: o.csv, columns: {PRICE: {name: price}}}
        row_filters:
          RECENT: {filter_sql_expr: d > 1}
        rules:
          SET: {rule_type: CUSTOM_SQL_EXPRESSION}
        rule_bindings:
          A:
            entity_id: ORDERS
            column_id: PRIZE
            row_filer_id: RECENT
            rule_ids: [NOT_NUL, SET]
          B:
            entity_id: ORDER
            row_filter_id: RESENT
            severity: fatal
            rule_ids: [NOT_NULL]
        rule_dimension: [a]
        """
    found = [(line.split(":")[0], line.partition("Did you mean ")[2]) for line in problems(text)]
    assert found == [
        ("6", "'CUSTOM_SQL_EXPR'?"),
        ("10", "'PRICE'?"),
        ("11", "'row_filter_id'?"),
        ("12", "'NOT_NULL'?"),
        ("14", "'ORDERS'?"),
        ("15", "'RECENT'?"),
        ("16", ""),
        ("18", "'rule_dimensions'?"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (spec(binding="rowFilterId: X"), "5: unknown field 'rowFilterId' in B Did you mean"),
        (spec(binding="where: a > 1"), "Define the condition under row_filters"),
        (spec(binding="column_id: c, row_filter_id: ~"), "5: row_filter_id is empty"),
        (spec(more="row_filter_id: X"), "7: unknown field 'row_filter_id' in the spec Indent"),
        (spec(binding=""), "6: NOT_NULL needs a column Give B a column_id."),
        (spec(binding="column_id: a, column_ids: [b]"), "not both"),
        (spec(binding="column_id: c, entity_uri: 'bigquery://x'"), "one of entity_id and"),
        (spec(binding="column_id: c, metadata: [a]"), "metadata must be a map"),
        (spec(""), "rule_ids is an empty list"),
        (spec("{RANGE: ~, min: 0}"), "Indent the arguments further"),
        (spec(more="rules:"), "7: rules is empty"),
        (spec("R", more="rules: {R: NOT_NULL}"), "7: R must be a map"),
        (
            spec("R", more="rules: {R: {rule_type: RANGE, min: 0}}"),
            "7: min must stand under params",
        ),
        (spec("R", more="rules: {R: {rule_type: UNIQUE, dimension: x}}"), "under rule_dimensions"),
        (
            spec(
                "UNIQUE",
                "column_id: c, row_filter_id: F",
                more="row_filters: {F: {filter_sql_expr: 1; use x}}",
            ),
            "7: the SQL holds more than one statement",
        ),
        (
            spec(
                binding="column_id: c, reference_columns_id: R",
                more="reference_columns: {R: {include_reference_columns: ['*', a]}}",
            ),
            '7: R has "*" beside other columns',
        ),
        (
            spec(
                binding="column_id: c, incremental_time_filter_column_id: c",
                entity="table: t, columns: {C: {name: c, data_type: INT64}}",
            ),
            "must name a timestamp or a date",
        ),
        ("entities: {T: {table: t}}", "no rule_bindings"),
    ],
)
def test_mistake(text, message):
    (problem,) = problems(text)
    assert message in problem


def test_other_unknown_fields_are_warnings():
    loaded = load(spec(binding="column_id: c, owner: me, x-team: a", more="version: 2"))
    assert [(warning.at.line, warning.text) for warning in loaded.warnings] == [
        (5, "unknown field 'owner' in B is ignored"),
        (7, "unknown field 'version' in the spec is ignored"),
    ]


def test_ids_mean_what_was_typed_in_any_case():
    text = """
        entities: {no: {table: t}}
        row_filters: {010: {filter_sql_expr: a > 1}}
        rules: {1.10: {rule_type: NOT_NULL}}
        rule_bindings: {on: {entity_id: NO, column_id: Off, row_filter_id: 010, rule_ids: [1.10]}}
        """
    (made,) = load(text, bindings=[" On "]).checks
    assert (made.binding_id, made.rule_id, made.column) == ("ON", "1.10", "Off")
    assert (made.rows.entity.id, made.rows.filters) == ("NO", (Sql("a > 1"),))


def test_only_selected_bindings_need_their_references():
    text = spec(more="---\nrule_bindings: {BROKEN: {entity_id: X, rule_ids: [Y]}}")
    assert len(load(text, bindings=["b"]).checks) == 1
    assert len(problems(text, bindings=["all"])) == 2
    assert "Did you mean 'BROKEN'?" in problems(text, bindings=["BROKN"])[0]


def test_supplied_table_needs_no_entity():
    text = "rule_bindings: {B: {entity_id: Orders, column_id: c, rule_ids: [NOT_NULL]}}"
    assert load(text, supplied=["orders", "unused"]).entities == (Entity(id="ORDERS"),)
    assert "pass --table Orders=LOCATION" in problems(text)[0]


@pytest.mark.parametrize(
    ("call", "binding", "expected"),
    [
        ("NOT_NULL", "", (None, 1.0)),
        ("R", "", ("error", 0.1)),
        ("R", ", severity: warn, threshold: 0.2", ("warn", 0.2)),
        ("R: {severity: ERROR, threshold: 0}", ", severity: warn, threshold: 0.2", ("error", 0)),
    ],
)
def test_most_specific_setting_wins(call, binding, expected):
    more = "rules: {R: {rule_type: NOT_NULL, severity: error, threshold: 0.1}}"
    made = check(call, f"column_id: c{binding}", more=more)
    assert (made.severity, made.criterion.threshold) == expected


def test_users_rule_wins_and_arguments_complete_its_params():
    made = check("unique: {max: 5}", more="rules: {UNIQUE: {rule_type: LENGTH, params: {min: 1}}}")
    assert (made.rule_id, made.description) == ("UNIQUE", "c has from 1 to 5 characters")


def test_repeats_are_told_apart_for_each_column():
    rules = "RANGE: {min: 0}, RANGE: {max: 9}, RANGE: {min: 0}, RANGE_2"
    text = spec(rules, "column_ids: [a, b, a]", more="rules: {RANGE_2: {rule_type: UNIQUE}}")
    assert [(made.rule_id, made.column) for made in load(text).checks] == [
        (rule, column) for rule in ("RANGE", "RANGE_3", "RANGE_2") for column in "ab"
    ]


@pytest.mark.parametrize(
    ("column_id", "name"), [("Id", "addr"), ("addr", "addr"), ("addr.zip", "addr.zip")]
)
def test_declared_column_by_id_name_or_path(column_id, name):
    entity = "table: t, columns: {ID: {name: addr, data_type: JSON}}"
    assert check(binding=f"column_id: {column_id}", entity=entity).column == name


def test_metadata_lies_over_the_runs_and_loses_nothing_typed():
    text = spec(binding="column_id: c, metadata: {a: 1, b: True, c: NO, d: 1.10, e: '2', f: [~]}")
    (made,) = load(text, metadata={"a": 0, "z": 9}).checks
    assert made.metadata == {
        "a": 1,
        "b": True,
        "c": "NO",
        "d": "1.10",
        "e": "2",
        "f": [None],
        "z": 9,
    }


def test_true_is_no_filter_and_incremental_modes():
    more = "row_filters: {NONE: {filter_sql_expr: True}}"
    made = check(binding="column_id: c, row_filter_id: none, incremental: true", more=more)
    assert (made.rows.filters, made.incremental) == ((), Incremental())
    by_time = check(binding="column_id: c, incremental_time_filter_column_id: at")
    assert by_time.incremental == Incremental("at")


FILTERS = "row_filters: {F: {filter_sql_expr: a > 1}}"


@pytest.mark.parametrize(
    ("edited", "is_same_test"),
    [
        (spec("RANGE: {max: 9, min: 0}, UNIQUE"), True),
        (spec("RANGE: {min: 0, max: 9, threshold: 0.5, description: x}"), True),
        (spec("RANGE: {min: 0, max: 9}", "column_id: c, severity: error"), True),
        (spec("RANGE: {min: 0, max: 9}", entity="table: t, description: x"), True),
        (spec("RANGE: {min: 0, max: 8}"), False),
        (spec("RANGE: {min: 0, max: 9}", "column_id: d"), False),
        (spec("RANGE: {min: 0, max: 9}", "column_id: c, row_filter_id: F", more=FILTERS), False),
        (
            spec("RANGE: {min: 0, max: 9}", "column_id: c, incremental_time_filter_column_id: t"),
            False,
        ),
    ],
)
def test_fingerprint_follows_the_test_and_hashsum_the_binding(edited, is_same_test):
    before, after = check("RANGE: {min: 0, max: 9}"), load(edited).checks[0]
    assert (before.fingerprint == after.fingerprint) is is_same_test
    assert before.configs_hashsum != after.configs_hashsum


def test_hashes_ignore_layout_and_the_runs_metadata():
    text = spec("RANGE: {min: 0, max: 9}", entity=BIGQUERY)
    (written,), (parsed,) = (
        load(text).checks,
        load_spec(yaml.safe_load(text), metadata={"a": 1}).checks,
    )
    assert (written.fingerprint, written.configs_hashsum) == (
        parsed.fingerprint,
        parsed.configs_hashsum,
    )
