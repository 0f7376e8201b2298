from datetime import timezone

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import clouddq_spark as dq
from clouddq_spark.cli import cli
from clouddq_spark.frontends.dqdl import parse
from clouddq_spark.profiling import evidence
from clouddq_spark.sql.quoting import ident, literal, without_variables
from tests.support import counting_jobs

AWKWARD = [
    *(
        "a.b",
        "a b",
        " ",
        "é",
        "it's",
        'say "a"',
        "`a`",
        "a\\",
        "\\d",
        "$column",
        "${a}",
        "{0}",
        "#",
    ),
    *("select", "data", "value", "_dq_key0", "NO", "null", "010", "1.10", "~", "- a", "a: b", "*"),
    *("2024-01-01", "09:30", "a\n", "a\rb", "\t", "\x85", "\U0001f600", "a,b", "[a]"),
]
TEXT = st.sampled_from(AWKWARD) | st.text(max_size=6)
VALUES = {
    "string": TEXT,
    "tinyint": st.integers(-128, 127),
    "bigint": st.integers(-(2**63), 2**63 - 1),
    "float": st.floats(width=32),
    "double": st.floats(),
    "decimal(38,0)": st.integers(1 - 10**38, 10**38 - 1),
    "decimal(38,30)": st.decimals(-999, 999, places=30),
    "date": st.dates(),
    "timestamp": st.datetimes(timezones=st.just(timezone.utc)),
    "boolean": st.booleans(),
    "binary": TEXT,
}
CELLS = [
    TEXT,
    st.integers().map(str) | st.sampled_from([" 7 ", "+1", "-0", "007"]),
    st.floats().map(repr) | st.sampled_from(["1e999", "-1e-999", ".5", "5.", "1\t"]),
    st.dates().map(str) | st.sampled_from(["2024/1/2", "2024-03-10 02:30", "2023-02-29"]),
    st.sampled_from(["yes", "No", "TRUE"]),
]
EXAMPLES = settings(max_examples=2, phases=[Phase.generate])


def draw_column(dice, data, values, rows):
    """Few values or many, with or without NULLs."""
    pool = [data.draw(values) for _ in range(dice.choice([1, 2, 3, rows]))]
    pool += [None] * dice.choice([0, 1])
    return pool[-rows:] if len(pool) >= rows else dice.choices(pool, k=rows)


def assert_both_pass(table, folder, spark):
    rules = dq.recommend(table, spark)
    assert parse(str(rules)).rules == rules.rules
    (folder / "spec.yaml").write_text(rules.to_yaml(), "utf-8")
    tables = {"primary": table} if hasattr(table, "schema") else {}
    results = [
        *dq.evaluate(str(rules), table, spark=spark),
        *dq.run(folder / "spec.yaml", tables=tables, spark=spark),
    ]
    assert [(r.description, r.message) for r in results if r.outcome != "PASS"] == []
    return rules


@pytest.mark.parametrize("sample_rows", [5, 100], ids=["sampled", "whole"])
@EXAMPLES
@given(st.randoms(use_true_random=True), st.data())
def test_rules_pass_on_their_own_table(spark, tmp_path_factory, sample_rows, dice, data):
    rows, types = dice.choice([3, 12, 20]), [*VALUES, "string", "string"]
    columns = [draw_column(dice, data, VALUES[type], rows) for type in types]
    arrays = [
        f"CAST(element_at(array({', '.join(map(literal, values))}), int(id) + 1) AS {type})"
        for values, type in zip(columns, types, strict=True)
    ]
    table = spark.range(0, rows, 1, 2).selectExpr(*map(without_variables, arrays))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evidence, "SAMPLE_ROWS", sample_rows)
        table = table.toDF(*dice.sample(AWKWARD, len(types)))
        assert_both_pass(table, tmp_path_factory.mktemp("spec"), spark)


@EXAMPLES
@given(st.randoms(use_true_random=True), st.data())
def test_rules_pass_on_their_own_text_file(spark, tmp_path_factory, dice, data):
    columns = [[f"c{n}", *draw_column(dice, data, cells, 12)] for n, cells in enumerate(CELLS * 2)]
    quoted = [['"' + (cell or "").replace('"', '""') + '"' for cell in cells] for cells in columns]
    file = tmp_path_factory.mktemp("data [1]") / "my cells.csv"
    file.write_bytes("\n".join(map(",".join, zip(*quoted, strict=True))).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evidence, "SAMPLE_ROWS", dice.choice([5, 100]))
        assert_both_pass(file, tmp_path_factory.mktemp("elsewhere"), spark)


def test_an_empty_table_gets_only_a_row_count(spark, tmp_path):
    rules = assert_both_pass(spark.range(0), tmp_path, spark)
    assert [str(rule) for rule in rules.rules] == ["RowCount >= 0"]


def test_what_the_first_rows_suggest_is_checked_on_all(spark):
    table = spark.range(0, 5000, 1, 1).selectExpr(
        "id",
        "id % 2500 AS twice_id",
        "if(id < 4000, 'early', 'late') AS stage",
        "if(id < 2000, 'a', hex(id)) AS tag",
        "if(id = 4999, NULL, 1.5D) AS rate",
    )
    assert [str(rule) for rule in dq.recommend(table).rules if rule.type != "IsComplete"] == [
        "RowCount between 2500 and 10000",
        'Uniqueness "id" > 0.95',
        'IsUnique "id"',
        'ColumnValues "id" >= 0',
        'ColumnValues "twice_id" >= 0',
        'ColumnValues "stage" in ["early","late"]',
        'ColumnLength "tag" between 0 and 11',
        'Completeness "rate" >= 0.99',
        'ColumnValues "rate" between -0.001 and 3 where "`rate` IS NOT NULL"',
    ]


@pytest.mark.classic
@pytest.mark.parametrize(("call", "most"), [(dq.profile, 1000), (dq.recommend, 100)])
def test_more_columns_take_no_more_jobs(spark, call, most):
    def jobs(columns):
        table = spark.range(0, 30, 1, 1).selectExpr(*(f"id % 20 AS c{n}" for n in range(columns)))
        with counting_jobs(spark) as started:
            assert f"c{columns - 1}" in str(call(table))
            return started()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evidence, "SAMPLE_ROWS", 19)
        patch.setattr(evidence, "MOST_KEYS", 1)
        assert 0 < jobs(most) <= jobs(5)


def test_the_command_writes_a_spec_for_some_rows_of_a_catalog_table(spark, tmp_path):
    spark.range(20).createOrReplaceTempView("`some ids`")
    arguments = ["recommend", ident("some ids"), "--where", "id < 4 -- the first"]
    spec = tmp_path / "spec.yaml"
    done = CliRunner().invoke(cli, [*arguments, "--output", str(spec)])
    assert (done.exit_code, done.stdout) == (0, "")
    assert yaml.safe_load(spec.read_text())["entities"] == {"SOME_IDS": {"table": "`some ids`"}}
    results = dq.run(spec, spark=spark)
    assert (results.passed, results[1].rows_validated) == (True, 4)
    again = CliRunner().invoke(cli, [*arguments, "--output", str(spec)])
    assert (again.exit_code, "exists" in again.stderr) == (1, True)
    spark.catalog.dropTempView("`some ids`")


def test_options_after_a_location_are_suggested_and_reach_the_spec(spark, tmp_path):
    file = tmp_path / "t.csv"
    file.write_bytes("town;size\nOrléans;1\nNîmes;NA\n".encode("latin1"))
    assert "add ?nullValue=NA" in str(dq.recommend(f"{file}?encoding=latin1", spark=spark))
    spec = dq.recommend(f"{file}?encoding=latin1&nullValue=NA", spark=spark).to_yaml()
    assert "nullValue=NA" not in spec
    assert dq.run(yaml.safe_load(spec), spark=spark).passed
    ruleset = 'Rules = [ Completeness "size" = 0.5 ]'
    (result,) = dq.evaluate(ruleset, f"{file}?encoding=latin1&nullValue=NA", spark=spark)
    assert (result.outcome, result.table_id) == ("PASS", str(file))


def test_a_format_that_the_name_does_not_tell_reaches_the_spec(spark, tmp_path):
    (file := tmp_path / "t.dat").write_text("id\n1\n2\n")
    spec = dq.recommend(f"{file}?format=csv", spark).to_yaml()
    assert dq.run(yaml.safe_load(spec), spark=spark).passed
