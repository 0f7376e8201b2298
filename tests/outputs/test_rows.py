"""Passed and rejected rows."""

import csv

import pytest

import clouddq_spark as dq
from clouddq_spark.outputs.rows.folder import OutputFolder
from tests.conftest import ROOT
from tests.support import binding, counts, expression, run, statement, table, values

EMPLOYEES = ROOT / "configs" / "employees"
POSITIVE = {"B": binding("id", {"RANGE": {"min": 1}})}


def records(folder, delimiter=","):
    files = sorted(folder.glob("part-*"))
    return [
        row for file in files for row in csv.DictReader(file.open(newline=""), delimiter=delimiter)
    ]


def test_the_employees_example_from_yaml_and_from_the_builder(spark, tmp_path):
    frame = spark.read.csv(str(EMPLOYEES / "employees.csv"), header=True)
    built = dq.on(frame, "employees").primary_key("ID").type("ID", "INTEGER").type("Name", "ALPHA")
    built = built.type("Wage", "NUMERIC").range("Wage", 0, 1000)
    for results in (dq.run(EMPLOYEES, spark=spark), built.run()):
        results.write(tmp_path, policy="isolate", format="tsv")
        rejected = records(tmp_path / "employees" / "rejected", "\t")
        assert {row["Name"]: row["_dq_failed_rules"] for row in rejected} == {
            "Mike": "WAGE.TYPE, WAGE.RANGE",
            "Jane": "ID.PRIMARY_KEY, WAGE.RANGE",
            "Bob": "WAGE.RANGE",
        }
        assert {row["_dq_invocation_id"] for row in rejected} == {results.invocation_id}
        results.write(tmp_path, policy="purge", format="csv")
        assert [row["Name"] for row in records(tmp_path / "employees" / "passed")] == [
            "John",
            "Samantha",
        ]
        assert not (tmp_path / "employees" / "rejected").exists()


def test_cells_and_malformed_lines_come_out_as_they_went_in(spark, tmp_path):
    (tmp_path / "t.csv").write_text(
        'id,text\n00501, a \n2,"say ""hi"",\nback\\slash"\n0,x\n3,too,many\n'
    )
    results = run(spark, tmp_path / "t.csv", POSITIVE, policy="isolate", output=tmp_path / "out")
    assert [(r.rule_id, *counts(r)) for r in results] == [
        ("RANGE", 2, 1, 0),
        ("WELL_FORMED", 3, 1, 0),
    ]
    assert records(tmp_path / "out/t/passed") == [
        {"id": "00501", "text": " a "},
        {"id": "2", "text": 'say "hi",\nback\\slash'},
    ]
    rejected = records(tmp_path / "out/t/rejected")
    assert [(row["_dq_failed_rules"], row["_dq_malformed_record"].strip()) for row in rejected] == [
        ("B.RANGE", ""),
        ("WELL_FORMED", "3,too,many"),
    ]


@pytest.mark.parametrize("format", ["csv", "parquet", "delta"])
def test_awkward_columns_in_every_format(spark, tmp_path, format):
    data = table(
        spark,
        "id, `a.b c`, _dq_failed_rules, m, bytes, nothing",
        "1, array(1), 'mine', map('k', 1), X'00FF', NULL",
        "1, array(2), 'mine', map('k', 2), X'00FF', NULL",
    )
    results = run(spark, data, {"B": binding("id", "PRIMARY_KEY")})
    results.write(tmp_path, format=format)
    read = spark.read.format(format).options(header="true", escape='"')
    passed, rejected = (read.load(str(tmp_path / "t" / kind)) for kind in ("passed", "rejected"))
    assert passed.columns == data.columns
    assert rejected.columns == [*data.columns, "_dq_xfailed_rules", "_dq_xinvocation_id"]
    assert [str(*values(frame, "a.b c")) for frame in (passed, rejected)] == ["[1]", "[2]"]


def test_a_lone_null_is_not_lost_as_a_blank_line(spark, tmp_path):
    run(spark, table(spark, "id", "1", "NULL"), POSITIVE).write(tmp_path, format="csv")
    assert sorted(row["id"] for row in records(tmp_path / "t/passed")) == ["", "1"]


def test_only_a_statement_that_returns_whole_rows_rejects_them(spark):
    bindings = {
        "ROWS": binding(None, statement("select *, 1 as extra from data where id = 1")),
        "TOTAL": binding(None, statement("select count(*) as n from data")),
    }
    results = run(spark, table(spark, "id, x", "1, NULL", "1, NULL", "2, 'a'"), bindings)
    assert (values(results.passed_rows(), "id"), values(results.rejected_rows(), "id")) == (
        [2],
        [1, 1],
    )


def test_nothing_passes_while_a_rule_is_broken(spark, tmp_path):
    run(spark, spark.range(3), POSITIVE).write(tmp_path)
    results = run(
        spark, spark.range(3), {**POSITIVE, "BROKEN": binding("id", expression("nope > 0"))}
    )
    results.write(tmp_path)
    assert not (tmp_path / "t/passed").exists()
    assert values(spark.read.parquet(str(tmp_path / "t/rejected")), "id") == [0]
    with pytest.raises(dq.RunError, match=r"BROKEN\.CUSTOM_SQL_EXPR could not be evaluated"):
        results.passed_rows()


def test_unsafe_outputs_are_refused_before_any_scan(spark, tmp_path):
    spark.range(3).write.parquet(str(tmp_path / "in/t"))
    (tmp_path / "link").symlink_to(tmp_path / "in")
    (tmp_path / "used/t/passed").mkdir(parents=True)
    (tmp_path / "used/t/passed/part-00000.csv").write_text("theirs")
    before = sorted(tmp_path.rglob("*"))
    frame = spark.read.parquet(str(tmp_path / "in/t"))
    for data, output, problem in [
        (tmp_path / "in/t", "in", "overlaps"),
        (tmp_path / "in/t", "in/t/deeper", "overlaps"),
        (tmp_path / "in/t", "link", "overlaps"),
        (frame, "in", "overlaps"),
        (frame, "used", "is not ours"),
    ]:
        with pytest.raises(dq.RunError, match=problem):
            run(
                spark,
                data,
                POSITIVE,
                policy="purge",
                output=tmp_path / output,
                on_query=pytest.fail,
            )
    assert sorted(tmp_path.rglob("*")) == before


def test_a_failed_write_keeps_the_earlier_output(spark, tmp_path):
    run(spark, spark.range(3), POSITIVE).write(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    unwritable = spark.range(5).selectExpr("id", "if(id = 4, raise_error('secret'), 1) AS x")
    with pytest.raises(dq.RunError, match="were not written") as raised:
        run(spark, unwritable, POSITIVE).write(tmp_path)
    assert "secret" not in str(raised.value)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("format", ["parquet", "delta"])
def test_incremental_output_through_a_crash_a_retry_and_a_new_rule(
    spark, tmp_path, monkeypatch, format
):
    (tmp_path / "in").mkdir()
    rules = [{"RANGE": {"min": 1}}]

    def night(name, *ids):
        if ids:
            (tmp_path / "in" / f"{name}.csv").write_text("\n".join(["id", *ids]))
        options = {"policy": "isolate", "output": tmp_path / "out", "output_format": format}
        run(
            spark,
            tmp_path / "in",
            {"B": binding("id", *rules, incremental=True)},
            invocation_id=name,
            **options,
        )

    night("monday", "1", "-1")
    with monkeypatch.context() as patch:
        patch.setattr(OutputFolder, "_publish", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            night("tuesday", "2", "-2")
    night("tuesday")
    rules.append("NOT_NULL")
    night("wednesday", "3", "-3")
    read = spark.read.format(format)
    assert values(read.load(str(tmp_path / "out/t/passed")), "id") == ["1", "2", "3"]
    assert values(read.load(str(tmp_path / "out/t/rejected")), "id") == ["-1", "-2", "-3"]


def test_report_samples_hold_only_the_checked_and_reference_columns(spark, tmp_path):
    (tmp_path / "t.csv").write_text("id,name,private\n1,ann,hidden\n1,bob,hidden\n-7,cy,hidden\n")
    spec = {"reference_columns": {"R": {"include_reference_columns": ["name"]}}}
    rules = [
        "PRIMARY_KEY",
        "UNIQUE",
        {"RANGE": {"min": 0}},
        statement("select * from data where id < 0"),
    ]
    results = run(
        spark, tmp_path / "t.csv", {"B": binding("id", *rules, reference_columns_id="R")}, spec=spec
    )
    results.report(tmp_path / "r.md")
    report = (tmp_path / "r.md").read_text()
    assert "hidden" not in report
    assert "| record | id | name |" in report
    assert report.count("| 2 | 1 | bob |") == 2
