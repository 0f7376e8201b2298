"""Awkward names, empty things, extreme values, faults and large sizes, through every feature."""

import json
import math
import shutil
from decimal import Decimal

import pytest

import clouddq_spark as dq
from clouddq_spark.errors import DeliveryError
from clouddq_spark.outputs.json_lines import summary_line
from tests.support import (
    ODD_SETTINGS,
    binding,
    by_binding,
    counts,
    expression,
    run,
    table,
    values,
)

NAMES = [
    *("a.b", "valid from", "Größe", "o'clock", 'say "hi"', "back`tick", "${x}", "{0}", "select"),
    *("data", "_dq_failed_rules", "_dq_key0", "value0", "failed_row", "a\\b", "_metadata"),
]


def quoted(name):
    return "`" + name.replace("`", "``") + "`"


def reported(results, folder):
    results.report(folder / "report.txt")
    text = (folder / "report.txt").read_text("utf-8")
    assert "could not be read" not in text
    return text


def lines_in(folder):
    return sorted(line for file in folder.glob("*.csv") for line in file.read_text().splitlines())


@pytest.fixture
def odd(spark, spark_settings):
    with spark_settings(ODD_SETTINGS):
        yield spark


@pytest.mark.parametrize("format", ["frame", "csv"])
def test_names(spark, tmp_path, format):
    rows = [[value] * len(NAMES) for value in ("1", "1", "77")]
    data = table(spark, ", ".join(f"c{n}" for n in range(len(NAMES))), *map(", ".join, rows))
    data = data.toDF(*NAMES)
    if format == "csv":
        header = ['"' + name.replace('"', '""') + '"' for name in NAMES]
        data = tmp_path / "a [b] {c}.csv"
        data.write_text("\n".join(map(",".join, [header, *rows])), "utf-8")
    rules = [{"RANGE": {"max": 5}}, expression("$column < 5")]
    bindings = {
        f"B{n}": binding(name.swapcase().replace("SS", "ß"), *rules) for n, name in enumerate(NAMES)
    }
    bindings["KEY"] = binding(
        None, {"UNIQUE": {"columns": NAMES}}, {"PRIMARY_KEY": {"columns": NAMES}}
    )
    results = run(spark, data, bindings)
    assert [counts(r) for r in results] == [(2, 1, 0)] * 2 * len(NAMES) + [(1, 2, 0), (2, 1, 0)]
    assert [r.column_id for r in results[:-2:2]] == NAMES
    assert values(results.failed_rows("B5", "RANGE"), "_dq_validation_column_value") in (
        [77],
        ["77"],
    )
    rejected = results.rejected_rows()
    assert rejected.columns == [*NAMES, "_dq_xfailed_rules", "_dq_xinvocation_id"]
    assert sorted(len(row[-2]) for row in rejected.collect()) == [1, 2, 2 * len(NAMES)]


def test_names_in_dqdl_the_builder_and_reports(spark, tmp_path):
    data = table(
        spark,
        "a, b, c, d",
        "1, 1, named_struct('x y', 1), 'secret'",
        "77, 88, named_struct('x y', 99), 'secret'",
    )
    data = data.toDF("a.b", "o'clock `1`", "s", "end")
    checks = dq.on(data).range("S.x Y", max=5).dqdl('ColumnValues "a.b" < 5')
    checks.custom_sql_expr(f"{quoted(data.columns[1])} < 5 AND 'x' = 'x'").custom_sql_expr("1 = 0")
    results = checks.run()
    assert [r.failed_count for r in results] == [1, 1, 1, 2]
    text = reported(results, tmp_path).split("\n", 2)[2]
    assert [value in text for value in ("77", "88", "99", "secret")] == [True, True, True, False]


def test_a_summary_can_itself_be_checked(spark):
    summary = dq.on(table(spark, "a", "1", "1")).unique("a").not_null("a").run().to_df()
    results = dq.on(summary).in_set("outcome", ["PASS"]).primary_key("invocation_id").run()
    assert [counts(r) for r in results] == [(1, 1, 0), (1, 1, 0)]
    assert results.passed_rows().count() + results.rejected_rows().count() == 2


def every_builtin(checks, reference, **options):
    checks.not_blank("a", **options).regex("a", "x", **options).type("a", "DATE", **options)
    checks.in_set("a", [1], **options).range("a", 0, 1, **options).length("a", 1, **options)
    checks.unique("a", **options).foreign_key("a", reference, **options)
    checks.aggregate("a <= max(a)", column="a", **options)
    return checks.not_null("a", **options).primary_key("a", "b", **options).run()


@pytest.mark.parametrize("case", ["no rows", "a header only", "a filter that matches nothing"])
def test_nothing_to_check(spark, tmp_path, case):
    data, options, rows = table(spark, "a, b", "'x', 1"), {"where": "b < 0"}, ["a,b", "x,1"]
    if case != "a filter that matches nothing":
        (tmp_path / "t.csv").write_text("a,b\n")
        data, options, rows = (
            data.limit(0) if case == "no rows" else tmp_path / "t.csv",
            {},
            ["a,b"],
        )
    results = every_builtin(dq.on(data), data, **options)
    assert {(r.outcome, r.rows_validated, r.failed_count) for r in results} == {("PASS", 0, None)}
    results.write(tmp_path / "out", format="csv")
    assert lines_in(tmp_path / "out/data/passed") == rows
    assert lines_in(tmp_path / "out/data/rejected") == ["a,b,_dq_failed_rules,_dq_invocation_id"]


def test_a_column_of_nulls_with_no_type(spark, tmp_path):
    data = table(spark, "a, b", "NULL, 1", "NULL, 2")
    results = every_builtin(dq.on(data), table(spark, "a", "1"))
    assert [counts(r)[:2] for r in results] == [(0, 0)] * 9 + [(0, 2)] * 2
    results.write(tmp_path)
    assert values(spark.read.parquet(str(tmp_path / "data/rejected")), "b") == [1, 2]


def test_extreme_values(odd, tmp_path):
    top = "9" * 38
    data = table(
        odd,
        "f, n, wide, tiny, text, bytes, list, pairs",
        f"0D, {2**63 - 1}L, {top}, 0.000000000000000000, 'o\\'k', X'00', array(1), map(1, 2)",
        f"-0D, {2**63 - 2}L, {top[:-1]}8, 0.0000001, 'a\\\\b', X'00', array(1), map(1, 2)",
        f"double('nan'), {-(2**63)}L, 1, 1, '$' '{{x}}\\n', X'FF', array(), map(1, 3)",
        "double('inf'), NULL, 1, NULL, '$' '{x}', NULL, NULL, NULL",
    )
    cases = {
        "NaN is outside every range": ("f", {"RANGE": {"min": 0}}, (3, 1, 0)),
        "both zeros are one key": ("f", "UNIQUE", (2, 2, 0)),
        "both zeros are listed": ("f", {"IN_SET": {"values": [*range(20)]}}, (2, 2, 0)),
        "the largest long": ("n", {"RANGE": {"max": 2**63 - 2}}, (2, 1, 1)),
        "the least long": ("n", {"IN_SET": {"values": [-(2**63), 2**63]}}, (1, 2, 1)),
        "38 digits": ("wide", {"RANGE": {"min": Decimal(top)}}, (1, 3, 0)),
        "decimals have no exponent": ("tiny", {"REGEX": {"pattern": r"^[\d.]+$"}}, (3, 0, 1)),
        "a decimal zero is whole": ("tiny", {"TYPE": {"type": "INTEGER"}}, (2, 1, 1)),
        "listed text": ("text", {"IN_SET": {"values": ["o'k", "a\\b", "${x}"]}}, (3, 1, 0)),
        "a final newline": ("text", {"REGEX": {"pattern": "[}kb]$"}}, (3, 1, 0)),
        "bytes as a key": ("bytes", "UNIQUE", (1, 2, 1)),
        "the length of an array": ("list", {"LENGTH": {"min": 1}}, (2, 1, 1)),
        "a map as a key": ("pairs", "PRIMARY_KEY", (2, 2, 0)),
    }
    results = run(odd, data, {f"B{n}": binding(*c[:2]) for n, c in enumerate(cases.values())})
    assert dict(zip(cases, map(counts, results), strict=True)) == {
        name: expected for name, (_, _, expected) in cases.items()
    }
    assert (results.passed_rows().count(), results.rejected_rows().count()) == (0, 4)
    assert "NaN" in reported(results, tmp_path)

    measured = dq.evaluate(
        'Rules = [Sum "n" > 0 where "n > 0", Sum "wide" > 0, Mean "f" > 0]', data
    )
    found = [value for result in measured for value in result.metrics.values()]
    assert found == pytest.approx([2.0**64, 2e38, math.nan], nan_ok=True)
    for result in measured:
        json.loads(summary_line(result), parse_constant=pytest.fail)


def test_keys_of_two_types_never_multiply_rows(spark):
    data = table(spark, "f, whole", f"{2**53}D, CAST(1 AS DECIMAL(38, 0))", "1D, 2")
    other = table(
        spark, "f, whole", f"{2**53}L, CAST(1.25 AS DECIMAL(38, 20))", f"{2**53 + 1}L, 1.4", "5, 2"
    ).selectExpr("f", "CAST(whole AS DECIMAL(38, 20)) AS whole")
    results = dq.on(data).foreign_key("f", other).foreign_key("whole", other).run()
    assert [counts(r) for r in results] == [(1, 1, 0), (1, 1, 0)]
    assert values(results.rejected_rows(), "f") == [1, 2**53]


def test_awkward_times(odd, tmp_path):
    data = table(
        odd,
        "far, old, gap, nested",
        "timestamp_seconds(1700000000000), TIMESTAMP '1800-01-01 00:00:00Z', "
        "TIMESTAMP_NTZ '2024-03-10 02:30:00', array(TIMESTAMP '2024-01-01 00:00:00.000001Z')",
    )
    assert dq.on(data).freshness("far", "1 days").run().passed
    results = dq.on(data.drop("far")).range("gap", "2024-03-10 02:00", "2024-03-10 02:59").run()
    results.write(tmp_path, format="csv")
    assert lines_in(tmp_path / "data/passed")[0] == (
        '1800-01-01T00:00:00.000000Z,2024-03-10T02:30:00.000000,"[""2024-01-01T00:00:00.000001Z""]"'
    )


def test_sparks_other_names_for_aggregates(spark):
    checks = dq.on(table(spark, "a", "1", "2", "6")).aggregate("a <= mean(a)")
    assert [counts(r) for r in checks.group("a", "every(a > 1)").run()] == [(2, 1, 0), (2, 1, 0)]


def test_a_statement_that_returns_a_name_twice(spark, tmp_path):
    joined = "SELECT * FROM data AS x JOIN data AS y ON x.a < y.a"
    results = dq.on(table(spark, "a", "1", "2", "3")).custom_sql_statement(joined).run()
    assert (values(results.rejected_rows(), "a"), values(results.passed_rows(), "a")) == (
        [1, 2],
        [3],
    )
    assert "3 rows" in reported(results, tmp_path)


def test_a_random_filter_loses_no_row(spark):
    results = dq.on(spark.range(200)).range("id", max=-1, where="rand() < 0.5").run()
    passed, rejected = values(results.passed_rows(), "id"), values(results.rejected_rows(), "id")
    assert sorted(passed + rejected) == [*range(200)]
    assert len(rejected) == results[0].failed_count


def test_rows_are_sorted_when_many_tables_are_open(spark, tmp_path):
    (tmp_path / "t.csv").write_text("id\n0\n50\n")
    checks = dq.on(tmp_path / "t.csv")
    for size in range(1, 11):
        checks.foreign_key("id", spark.range(size))
    assert values(checks.run().passed_rows(), "id") == ["0"]


def test_forty_columns_in_one_key_or_condition(spark, tmp_path):
    """Spark's optimiser can take 2^40 steps over either."""
    names = [f"c{n}" for n in range(40)]
    lines = [names, ["1"] * 40, [""] * 40, ["1"] * 40, ["2"] * 39 + [""], ["3"] * 40]
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, lines)))
    incomplete = " OR ".join(f"{name} IS NULL" for name in names)
    checks = dq.on(tmp_path / "t.csv").custom_sql_statement(
        f"SELECT * FROM data WHERE {incomplete}"
    )
    checks.unique("c0").run(spark=spark).write(tmp_path / "out")
    assert dq.on(tmp_path / "t.csv").unique("c0").run(spark=spark).rejected_rows().count() == 2
    assert lines_in(tmp_path / "out/data/passed") == [",".join(lines[-1]), ",".join(names)]
    wide = spark.range(3).selectExpr(*(f"nullif(id % 2, {n + 2}) AS c{n}" for n in range(40)))
    assert counts(dq.on(wide).unique(names).run()[0]) == (1, 2, 0)


def test_a_table_that_cannot_be_read_costs_only_its_own_results(spark, tmp_path):
    spark.range(3).coalesce(1).write.parquet(str(tmp_path / "good"))
    shutil.copytree(tmp_path / "good", tmp_path / "partly")
    for junk in ("partly/zz.parquet", "corrupt.parquet", "cut.csv.gz"):
        (tmp_path / junk).write_bytes(b"\x1f\x8b\x08 a secret cell")
    paths = {"A": "good", "B": "partly", "C": "corrupt.parquet", "D": "cut.csv.gz", "E": "gone.csv"}
    spec = {
        "entities": {name: {"path": str(tmp_path / path)} for name, path in paths.items()},
        "rule_bindings": {name: binding("id", "NOT_NULL", entity=name) for name in paths},
    }
    results = dq.run(spec, spark=spark, policy="isolate", output=tmp_path / "out")
    assert [r.outcome for r in results] == ["PASS", *["ERROR"] * 4]
    for result, path in zip(results[1:], [*paths.values()][1:], strict=True):
        assert path in result.message
        assert "secret" not in result.message
    assert [path.parent.name for path in tmp_path.glob("out/*/passed")] == ["a"]


def test_an_unwritable_target_keeps_the_results(spark, tmp_path):
    (blocker := tmp_path / "file").write_text("")
    checks = dq.on(spark.range(3)).not_null("id")
    with pytest.raises(DeliveryError, match=r"file") as raised:
        checks.run(reports=[blocker / "r.txt", tmp_path / "r.txt"])
    assert raised.value.results.passed
    assert "Score 100%" in (tmp_path / "r.txt").read_text()


@pytest.mark.integration
def test_five_thousand_rules_on_a_thousand_columns(spark, tmp_path):
    width, each = 1000, 5
    columns = [f"c{n}" for n in range(width)]
    spark.range(10, numPartitions=1).selectExpr(
        *(f"id AS {name}" for name in columns)
    ).write.parquet(str(tmp_path / "t"))
    rules = [{"RANGE": {"max": 9 - n}} for n in range(each)]
    bindings = {name: binding(name, *rules) for name in columns}
    results = run(spark, tmp_path / "t", bindings, policy="isolate", output=tmp_path / "out")
    assert [r.failed_count for r in results] == [*range(each)] * width
    passed, rejected = (spark.read.parquet(f"{tmp_path}/out/t/{k}") for k in ("passed", "rejected"))
    assert values(passed.select("c0"), "c0") == [*range(11 - each)]
    sizes = rejected.selectExpr("size(_dq_failed_rules) AS rules")
    assert values(sizes, "rules") == [n * width for n in range(1, each)]


@pytest.mark.integration
def test_ten_thousand_listed_values(spark):
    data, listed = spark.range(30_000).selectExpr("id", "string(id) AS text"), range(0, 20_000, 2)
    checks = dq.on(data).in_set("id", listed).in_set("text", map(str, listed))
    results = checks.dqdl(f'ColumnValues "id" in {[*listed]}').run()
    assert [r.failed_count for r in results] == [20_000] * 3
    assert results.passed_rows().count() == 10_000


@pytest.mark.integration
def test_two_hundred_tables(spark):
    tables = {f"T{n}": spark.range(n + 1, numPartitions=1) for n in range(200)}
    bindings = {name: binding("id", {"RANGE": {"max": 0}}, entity=name) for name in tables}
    results = by_binding(dq.run({"rule_bindings": bindings}, tables=tables))
    assert [results[name].failed_count for name in tables] == [*range(200)]


@pytest.mark.integration
def test_ten_thousand_small_files(spark, tmp_path):
    for n in range(10_000):
        (tmp_path / f"{n}.csv").write_text(f"id,x\n{n},1\n")
    assert counts(dq.on(tmp_path).range("id", max=9989).run(spark=spark)[0]) == (9990, 10, 0)
