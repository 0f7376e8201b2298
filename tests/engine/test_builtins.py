"""Each built-in on values that must pass, values that must fail, and a NULL."""

import pytest

import clouddq_spark as dq
from clouddq_spark.sql.quoting import literal
from tests.support import ODD_SETTINGS, USUAL_SETTINGS, binding, by_binding, counts, run, table

MAX_LONG, MIN_LONG = "9223372036854775807", "-9223372036854775808"
NINES = "9" * 38


def rule(name, **parameters):
    return {name: parameters}


def kind(type):
    return rule("TYPE", type=type)


# name: (rule, column type, values that pass, values that fail)
CASES = {
    "blank": ("NOT_BLANK", "string", ["a", " a", "é", "~"], ["", " ", "\t\n", "\u00a0\u2003"]),
    "regex_is_a_search": (rule("REGEX", pattern="b+"), "string", ["abc"], ["ac", ""]),
    "regex_end": (rule("REGEX", pattern=r"^\d+$"), "string", ["12"], ["12\n", "1a"]),
    "regex_quote": (rule("REGEX", pattern="^it's;#--$"), "string", ["it's;#--"], ["its"]),
    "regex_on_double": (rule("REGEX", pattern=r"^\d+$"), "double", ["5", "1e7", "0"], ["5.5"]),
    "regex_on_timestamp": (
        rule("REGEX", pattern=r"^2024-03-10 02:30:00\+00$"),
        "timestamp",
        ["2024-03-10 02:30:00Z"],
        ["2024-03-10 03:30:00Z"],
    ),
    "set_of_text": (
        rule("IN_SET", values=["NO", "010", "it's", "a\\b", "${x}", "{y}"]),
        "string",
        ["NO", "010", "it's", "a\\b", "${x}", "{y}"],
        ["no", "10", "NO ", ""],
    ),
    "set_of_longs": (
        rule("IN_SET", values=[MAX_LONG, "1.0", "2.5", "x"]),
        "bigint",
        [MAX_LONG, "1"],
        ["9223372036854775806", "2", "3"],
    ),
    "set_of_floats": (rule("IN_SET", values=["0.1", "0"]), "float", ["0.1", "-0.0"], ["NaN"]),
    "set_of_decimals": (rule("IN_SET", values=["1.1"]), "decimal(5,2)", ["1.10"], ["1.11"]),
    "set_of_dates": (rule("IN_SET", values=["2024-01-31"]), "date", ["2024-01-31"], ["2024-02-01"]),
    "set_of_booleans": (rule("IN_SET", values=[True]), "boolean", ["true"], ["false"]),
    "range": (rule("RANGE", min=0, max=10), "int", ["0", "10"], ["-1", "11"]),
    "range_open": (
        rule("RANGE", min=0, max=10, min_inclusive=False, max_inclusive=False),
        "int",
        ["1", "9"],
        ["0", "10"],
    ),
    "range_fractions": (rule("RANGE", min=-0.5, max=1.5), "int", ["0", "1"], ["-1", "2"]),
    "range_of_longs": (
        rule("RANGE", min=int(MIN_LONG) + 1, max=int(MAX_LONG) - 1),
        "bigint",
        ["9223372036854775806", "-9223372036854775807"],
        [MAX_LONG, MIN_LONG],
    ),
    "range_beyond_the_type": (rule("RANGE", min=-1e30, max=1e30), "tinyint", ["127", "-128"], []),
    "range_of_decimals": (
        rule("RANGE", min=0.5, max=int(NINES) - 1),
        "decimal(38,0)",
        ["1", str(int(NINES) - 1)],
        ["0", NINES],
    ),
    "range_nan": (rule("RANGE", min=0), "double", ["-0.0", "Infinity"], ["NaN", "-Infinity"]),
    "range_of_floats": (rule("RANGE", max=0.1), "float", ["0.1"], ["0.10001"]),
    "range_of_text": (
        rule("RANGE", min=0, max=9007199254740992),
        "string",
        ["0", " 7 ", "1e3", "9007199254740992", ".5"],
        ["9007199254740993", "-0.1", "5d", "NaN", "null", "", "1e400"],
    ),
    "range_of_dates": (
        rule("RANGE", min="2024-01-01", max="2024-12-31"),
        "date",
        ["2024-01-01", "2024-12-31"],
        ["2023-12-31", "2025-01-01"],
    ),
    "range_of_timestamps": (
        rule("RANGE", min="2024-01-01"),
        "timestamp",
        ["2024-01-01 00:00:00Z"],
        ["2023-12-31 23:59:59.999999Z"],
    ),
    "range_in_a_daylight_saving_gap": (
        rule("RANGE", min="2024-03-10 02:15:00", max="2024-03-10 02:45:00"),
        "timestamp_ntz",
        ["2024-03-10 02:30:00"],
        ["2024-03-10 03:30:00"],
    ),
    "length": (rule("LENGTH", min=2, max=3), "string", ["ab", "é😀x"], ["a", "abcd", ""]),
    "integer": (kind("INTEGER"), "string", ["-5", " 007 ", NINES + "9"], ["5.0", "1,5", "", "٣"]),
    "integer_double": (kind("INTEGER"), "double", ["5", "1e20"], ["5.5", "NaN", "Infinity"]),
    "numeric": (kind("NUMERIC"), "string", ["1", "-.5", "1e3"], ["12x34", "NaN", "5d", "."]),
    "numeric_double": (kind("NUMERIC"), "double", ["1e300", "1e-9"], ["NaN", "Infinity"]),
    "boolean": (kind("BOOLEAN"), "string", ["YES", "false", "0"], ["2", "y"]),
    "alpha": (kind("ALPHA"), "string", ["A1", "Ωμέγα", "東京"], ["12", " ", "_"]),
    "date": (
        kind("DATE"),
        "string",
        ["2024-02-29", "2024/2/9"],
        ["2023-02-29", "2024", "2024-01-01 x", "2024-01-01 10:00:00"],
    ),
    "timestamp": (
        kind("TIMESTAMP"),
        "string",
        [
            "2024-03-10 02:30:00",
            "2024-01-01T10:00",
            "2024-01-01T10:00:00.5+01:00",
            " 2024/1/2 3:04:05 ",
            "2024.1.2 3:04:05 UTC",
        ],
        ["2024-01-01 25:00:00", "10:00:00"],
    ),
    "date_format": (
        rule("DATE_FORMAT", format="dd/MM/yyyy"),
        "string",
        ["29/02/2024", "10/10/1582"],
        ["29/02/2023", "1/2/2024", "01/02/2024 ", "01-02-2024", "01/13/2024"],
    ),
    "date_format_no_year": (rule("DATE_FORMAT", format="d.M"), "string", ["29.2"], ["30.2", "1x2"]),
    "date_format_names": (
        rule("DATE_FORMAT", format="d MMM yy h:mm a"),
        "string",
        ["3 Feb 24 12:05 PM", "31 DEC 99 1:00 am"],
        ["31 Apr 24 1:00 AM", "3 Feb 24 13:05 PM"],
    ),
}


@pytest.fixture(scope="module", params=[USUAL_SETTINGS, ODD_SETTINGS], ids=["usual", "odd"])
def results(request, spark, spark_settings):
    """One table with two columns for each case, one that passes and one that fails."""
    columns, bindings = {}, {}
    for name, (rule, type, *sides) in CASES.items():
        for side, texts in zip(("good", "bad"), sides, strict=True):
            cells = [literal(text).replace("${", "$\\u007b") for text in texts]
            columns[f"{name}_{side}"] = (
                f"CAST(get(array('', {', '.join([*cells, 'NULL'])}), id) AS {type})"
            )
            bindings[f"{name}_{side}"] = binding(f"{name}_{side}", rule)
    rows = spark.range(1, 10, 1, 1).selectExpr("int(id) AS id")
    data = rows.selectExpr(*(f"{sql} AS {name}" for name, sql in columns.items())).localCheckpoint()
    with spark_settings(request.param):
        return by_binding(run(spark, data, bindings))


@pytest.mark.parametrize("name", CASES)
def test_values(results, name):
    _, _, good, bad = CASES[name]
    assert counts(results[f"{name}_good".upper()]) == (len(good), 0, 9 - len(good))
    assert counts(results[f"{name}_bad".upper()]) == (0, len(bad), 9 - len(bad))


ORDERS = (
    "n, id, part, shop, price, kind",
    "1, 1, 'a', 'x', 10, 'sale'",
    "2, 1, 'a', 'x', 10, 'sale'",
    "3, 1, NULL, 'x', 100, 'gift'",
    "4, 1, NULL, 'y', 5, 'gift'",
    "5, NULL, NULL, 'z', NULL, 'sale'",
    "6, NULL, NULL, NULL, 0, NULL",
    "7, 2, 'b', 'y', 7, 'sale'",
)

# name: (column, rule, the rows that fail, how many are counted as null)
ACROSS_ROWS = {
    "UNIQUE": ("id", "UNIQUE", [1, 2, 3, 4], 2),
    "UNIQUE_PAIR": ("id", rule("UNIQUE", columns=["id", "part"]), [1, 2, 3, 4], 2),
    "KEY": ("id", "PRIMARY_KEY", [2, 3, 4, 5, 6], 0),
    "KEY_PAIR": ("id", rule("PRIMARY_KEY", columns=["id", "part"]), [2, 3, 4, 5, 6], 0),
    "KEY_ORDERED": ("id", rule("PRIMARY_KEY", order_by=["price desc"]), [1, 2, 4, 5, 6], 0),
    "FOREIGN": ("shop", rule("FOREIGN_KEY", entity_id="SHOPS"), [5], 1),
    "FOREIGN_TO_TEXT": ("id", rule("FOREIGN_KEY", entity_id="SHOPS", ref_columns=["code"]), [7], 2),
    "FOREIGN_PAIR": (
        "id",
        rule("FOREIGN_KEY", entity_id="SHOPS", columns=["part", "shop"]),
        [7],
        4,
    ),
    "CONDITIONAL": (
        "price",
        {"CONDITIONAL": {"if": "kind = 'sale'", "then": "price > 8"}},
        [5, 7],
        0,
    ),
    "AGGREGATE": ("price", rule("AGGREGATE", expr="price <= 2 * avg(price)"), [3], 1),
    "AGGREGATE_BY": (
        "price",
        rule("AGGREGATE", expr="price < max(price)", group_by=["shop"]),
        [3, 6, 7],
        1,
    ),
    "GROUP": (
        "shop",
        rule("GROUP", group_by=["shop"], having="count(distinct price) >= 2"),
        [5, 6],
        0,
    ),
}


@pytest.fixture(scope="module")
def across_rows(spark):
    shops = table(spark, "shop, part, code", "'x', 'a', '1'", "'y', 'a', '1.5'", "'y', NULL, NULL")
    bindings = {name: binding(column, rule) for name, (column, rule, *_) in ACROSS_ROWS.items()}
    results = run(spark, table(spark, *ORDERS), bindings, tables={"shops": shops})
    return by_binding(results), results.rejected_rows().collect()


@pytest.mark.parametrize("name", ACROSS_ROWS)
def test_rules_across_rows(across_rows, name):
    results, rejected = across_rows
    *_, failing, nulls = ACROSS_ROWS[name]
    assert counts(results[name]) == (7 - len(failing) - nulls, len(failing), nulls)
    label = f"{name}.{results[name].rule_id}"
    assert sorted(row.n for row in rejected if label in row["_dq_failed_rules"]) == failing


def test_freshness_looks_at_the_newest_value(spark):
    ages = "current_timestamp() - INTERVAL {} HOURS"
    data = table(spark, "at, never", f"{ages.format(30)}, date(NULL)", f"{ages.format(99)}, NULL")
    fresh = {"FRESHNESS": {"max_age": "36 hours"}}
    bindings = {
        "FRESH": binding("at", fresh),
        "STALE": binding("at", {"FRESHNESS": {"max_age": "1 day"}}),
        "EMPTY": binding("never", fresh),
    }
    assert [result.outcome for result in run(spark, data, bindings)] == ["PASS", "FAIL", "FAIL"]


def test_thresholds_and_empty_scopes(spark):
    spec = {"row_filters": {"NOTHING": {"filter_sql_expr": "id < 0"}}}
    bindings = {
        "MET": binding("id", rule("RANGE", min=1, threshold=0.9)),
        "MISSED": binding("id", rule("RANGE", min=2, threshold=0.9)),
        "EMPTY": binding("id", rule("RANGE", min=2), row_filter_id="NOTHING"),
    }
    met, missed, empty = run(spark, spark.range(10), bindings, spec=spec)
    assert (met.outcome, missed.outcome, empty.outcome) == ("PASS", "FAIL", "PASS")
    assert (empty.rows_validated, *counts(empty)) == (0, None, None, None)
    assert empty.message == "No values to check."


def test_text_is_not_rounded_to_match_a_key(spark):
    ours = table(spark, "k", "'1.4'", "'1.0'", f"'{NINES}'")
    theirs = table(spark, "k", "CAST(1 AS decimal(38,0))", NINES)
    assert counts(dq.on(ours).foreign_key("k", theirs).run()[0]) == (2, 1, 0)
