import json
import math
from datetime import date, datetime, timezone
from decimal import Decimal

import pytest
from click.testing import CliRunner

import clouddq_spark as dq
from clouddq_spark.cli import cli

UTC = timezone.utc
LONG = 2**63 - 1
WIDE = "1" * 30

# Each column's four values as SQL, and the figures that they come to.
TYPED = {
    "whole": (
        ["1", "1", "4", "NULL"],
        {"type": "int", "nulls": 1, "distinct": 2, "min": 1, "max": 4, "mean": 2.0}
        | {"most_frequent": ((1, 2), (4, 1)), "occurring_once": 1, "min_length": None},
    ),
    "ends of a long": (
        [f"{LONG}L", f"{LONG}L", f"{LONG - 1}L", f"{-LONG}L - 1"],
        {"distinct": 3, "min": -LONG - 1, "max": LONG, "mean": pytest.approx(LONG / 2)},
    ),
    "NaN and zeros": (
        ["double('NaN')", "-0.0D", "0.0D", "3D"],
        {"nulls": 0, "invalid": 1, "distinct": 3, "min": 0, "max": 3, "mean": 1},
    ),
    "infinite": (["double('inf')", "1D", "1D", "1D"], {"max": math.inf, "mean": math.inf}),
    "wide decimal": (
        [f"{WIDE}.01", f"{WIDE}.02", "NULL", "NULL"],
        {"distinct": 2, "min": Decimal(f"{WIDE}.01"), "max": Decimal(f"{WIDE}.02")},
    ),
    "a.b `{c}` ${d}": (
        ["'é'", "''", "'a '", "'a'"],
        {"distinct": 4, "min": "", "max": "é", "min_length": 0, "max_length": 2, "mean": None},
    ),
    "digits": (["'10'", "'9'", "'9'", "'9'"], {"type": "string", "min": "10", "max": "9"}),
    "long text": (
        ["repeat('x', 999)", "repeat('x', 1000)", "NULL", "NULL"],
        {"distinct": 2, "max_length": 1000, "max": "x" * 200 + "..."},
    ),
    "value": (["true", "true", "false", "NULL"], {"most_frequent": ((True, 2), (False, 1))}),
    "position": (
        ["DATE '1969-12-31'", "DATE '2024-02-29'", "NULL", "NULL"],
        {"min": date(1969, 12, 31), "max": date(2024, 2, 29), "mean": None},
    ),
    "far day": (["DATE '+10000-01-01'", *["NULL"] * 3], {"max": "1970-01-01 +2932897 days"}),
    "instant": (
        ["TIMESTAMP '2024-03-10 02:30:00.000001Z'", *["NULL"] * 3],
        {"min": datetime(2024, 3, 10, 2, 30, 0, 1, UTC)},
    ),
    "wall clock": (
        ["TIMESTAMP_NTZ '2024-03-10 02:30:00'", *["NULL"] * 3],
        {"min": datetime(2024, 3, 10, 2, 30)},
    ),
    "bytes": (["X'FF'", "X'FE'", "X'FF'", "NULL"], {"most_frequent": (("FF", 2), ("FE", 1))}),
    "data": (["map(1, 2)", "map(1, 2)", "NULL", "NULL"], {"nulls": 2, "distinct": None}),
    "nothing": (["NULL"] * 4, {"nulls": 4, "distinct": 0, "min": None, "most_frequent": ()}),
    "home": (["named_struct('floor', 2)", *["NULL"] * 3], {"type": "struct<floor:int>"}),
}

# Each column's ten cells.
CELLS = {
    "whole": (["9", "10", "-3", *[""] * 7], {"type": "integer", "min": -3, "max": 10, "nulls": 7}),
    "huge": ([f"{WIDE}1", f"{WIDE}2"] * 5, {"min": int(f"{WIDE}1"), "max": int(f"{WIDE}2")}),
    "mixed": (["1", "2.5"] * 5, {"type": "numeric", "min": 1, "max": 2.5, "mean": 1.75}),
    "zip": (["00501", *["10001"] * 9], {"type": "string", "mean": None, "min": "00501"}),
    "one stray": (["NA", *["2"] * 9], {"type": "integer", "invalid": 1, "mean": 2, "max": 2}),
    "two strays": (["NA", "NA", *["2"] * 8], {"type": "string", "invalid": 0}),
    "flag": (["Yes", "no"] * 5, {"type": "boolean", "min": None}),
    "day": (["1969-12-31", "2024/2/9"] * 5, {"type": "date", "min": date(1969, 12, 31)}),
    "no day": (["2023-02-29"] * 10, {"type": "string"}),
    "time": (
        ["2024-01-01", "2024-01-02T03:00:00+01:00"] * 5,
        {"type": "timestamp", "max": datetime(2024, 1, 2, 2, tzinfo=UTC)},
    ),
}


def figures(column, expected):
    return {name: getattr(column, name) for name in expected}


@pytest.fixture(scope="module")
def typed(spark, spark_settings):
    rows = zip(*(values for values, _ in TYPED.values()), strict=True)
    table = spark.sql("VALUES " + ", ".join(f"({', '.join(row)})" for row in rows)).toDF(*TYPED)
    with spark_settings({"spark.sql.session.timeZone": "America/New_York"}):
        return dq.profile(table)


@pytest.fixture(scope="module")
def cells(spark, tmp_path_factory):
    rows = [CELLS, *zip(*(values for values, _ in CELLS.values()), strict=True), ["too", "short"]]
    file = tmp_path_factory.mktemp("profile") / "cells.csv"
    file.write_text("\n".join(map(",".join, rows)))
    return dq.profile(file, spark)


@pytest.mark.parametrize("name", TYPED)
def test_a_typed_column(typed, name):
    assert figures(typed[name], TYPED[name][1]) == TYPED[name][1]


@pytest.mark.parametrize("name", CELLS)
def test_a_column_of_cells(cells, name):
    assert figures(cells[name], CELLS[name][1]) == CELLS[name][1]


def test_a_struct_is_followed_by_its_fields(typed):
    assert [column.name for column in typed] == [*TYPED, "home.floor"]
    assert (typed[-1].nulls, typed[-1].max) == (3, 2)


def test_malformed_records_are_counted_apart(cells):
    assert (cells.rows, cells.malformed) == (10, 1)
    assert str(cells).splitlines()[0].endswith("10 rows, 10 columns, 1 malformed record left out")


def test_it_prints_one_line_for_each_column(typed):
    lines = [" ".join(line.split()) for line in str(typed).splitlines()]
    assert lines[1:3] == [
        "Column Type Nulls Distinct Range Mean Length Most frequent",
        "whole int 1 (25%) 2 1 to 4 2 1 (2)",
    ]
    assert len(lines) == 2 + len(typed)
    assert "<td>struct&lt;floor:int&gt;</td>" in typed._repr_html_()


def test_json_is_valid_and_loses_no_digit(typed):
    columns = json.loads(typed.to_json(), parse_constant=pytest.fail)["columns"]
    most = {column["name"]: column["max"] for column in columns}
    assert (most["infinite"], most["wide decimal"]) == ("Infinity", f"{WIDE}.02")
    assert most["instant"] == "2024-03-10T02:30:00.000001+00:00"


def test_columns_that_share_a_name_are_left_out(spark):
    assert [column.name for column in dq.profile(spark.sql("SELECT 1 a, 2 A, 3 b"))] == ["b"]


def test_the_command_reads_decimal_commas_and_takes_a_filter(spark, tmp_path):
    (tmp_path / "prices.csv").write_text("item;price\na;1.234,5\nb;9,25\nc;0,5\n")
    arguments = [str(tmp_path / "prices.csv"), "--format", "json", "--where", "price > 1"]
    price = json.loads(CliRunner().invoke(cli, ["profile", *arguments]).stdout)["columns"][1]
    assert (price["type"], price["rows"], price["min"], price["max"]) == (
        "numeric",
        2,
        9.25,
        1234.5,
    )


def test_a_missing_table_is_one_message(spark, tmp_path):
    with pytest.raises(dq.RunError, match=r"absent\.parquet"):
        dq.profile(tmp_path / "absent.parquet", spark)
