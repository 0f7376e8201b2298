"""The cells of a CSV file act as text, numbers or dates, as each part of a rule needs."""

import pytest

from tests.support import (
    ODD_SETTINGS,
    USUAL_SETTINGS,
    binding,
    by_binding,
    counts,
    expression,
    run,
    statement,
)

CSV = """n,lo,hi,zip,price,total,start,end,flag
1,9,10,00501,19.99,59.97,2024-1-9,2024-01-10 08:00:00,true
2,0.5,10,501,0.1,0.30,2024-02-29,2024-03-01,FALSE
3,11,10,12345,2,7,2024-03-01,2024-02-01,true
4,n/a,10,1234,x,1,2024-02-30,2024-03-01,maybe
5,,10,,,,,,
"""

# The rows that pass. Row 5 is NULL but for `hi`.
BOTH = {
    "lo > 0 and lo < hi": [1, 2],
    "not (lo > 10)": [1, 2],
    "lo between 0.5 and hi": [1, 2],
    "lo not between n and hi": [2, 3],
    "lo in (9, 0.50)": [1, 2],
    "lo = 'n/a' or lo > 10": [3, 4],
    "lo > '5'": [1, 3],
    "coalesce(lo, 0) >= 0": [1, 2, 3, 5],
    "length(zip) = 5": [1, 3],
    "zip like '00%'": [1],
    "substr(zip, 1, 2) > 10": [2, 3, 4],
    "price * 3 = total": [1, 2],
    "price + 0.2 = total": [2],
    "abs(lo - hi) <= 1": [1, 3],
    "round(price) = 20": [1],
    "cast(n as string) = '1'": [1],
    "cast(price as numeric) >= 0": [1, 2, 3],
    "case when n = 4 then true else lo > 1 end": [1, 3, 4],
    "greatest(lo, hi) = 10": [1, 2, 4],
    "`start` < `end`": [1, 2],
    "`start` >= '2024-01-10'": [2, 3],
    "`start` < current_date()": [1, 2, 3],
    "extract(month from `start`) = 2": [2],
    "`end` > '2024-01-10'": [1, 2, 3, 4],
    "`end` > date '2024-01-10'": [1, 2, 3, 4],
    "lo != n": [1, 2, 3, 4],
    "total = price or zip = zip": [1, 2, 3, 4],
    "flag": [1, 3],
    "lo < (select max(lo) from data)": [1, 2],
    "lo > (select avg(value) from (select lo as value from data) as renamed)": [1, 3],
    "zip in (select zip from data where n = 1)": [1],
}
CASES = {
    "spark": {
        **BOTH,
        # Spark's `greatest` skips a NULL, and its NUMERIC has no decimals.
        "greatest(lo, hi) = 10": [1, 2, 4, 5],
        "datediff(`end`, `start`) = 1": [1, 2],
        "year(`start`) = 2024 -- a comment": [1, 2, 3],
        "date_add(`start`, n) = date '2024-03-02'": [2],
        "timestampdiff(hour, `start`, `end`) = 32": [1],
        "`start` + interval 1 day < `end`": [1],
        "to_date(`start`) is not null": [1, 2, 3],
        "zip rlike '^\\\\d{5}$'": [1, 3],
    },
    "bigquery": {
        **BOTH,
        "date_diff(`end`, `start`, day) = 1": [1, 2],
        "safe_cast(lo as int64) > 0": [1, 3],
        "to_json_string(data) like '%maybe%'": [4],
        "date_diff(`end`, `start`, hour) = 32": [1],
        "date_trunc(`start`, month) = '2024-02-01'": [2],
        "format_date('%Y', `start`) = '2024'": [1, 2, 3],
        "safe_divide(total, price) = 3.5": [3],
        "timestamp(`end`) > timestamp '2024-01-10 07:00:00'": [1, 2, 3, 4],
        "date(`start`) < date '2024-03-01'": [1, 2],
        "regexp_contains(zip, r'^\\d{5}$')": [1, 3],
    },
}


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    path = tmp_path_factory.mktemp("cells") / "cells.csv"
    path.write_text(CSV)
    return str(path)


@pytest.mark.parametrize(
    ("dialect", "settings"),
    [("spark", USUAL_SETTINGS), ("spark", ODD_SETTINGS), ("bigquery", ODD_SETTINGS)],
)
def test_expressions(spark, spark_settings, cells, dialect, settings):
    cases = CASES[dialect]
    bindings = {f"B{n}": binding(None, expression(sql)) for n, sql in enumerate(cases)}
    with spark_settings(settings):
        results = run(spark, {"path": cells, "sql_dialect": dialect}, bindings)
        assert {
            sql: r.message for sql, r in zip(cases, results, strict=True) if not r.evaluated
        } == {}
        failed = {int(row.n): row["_dq_failed_rules"] for row in results.rejected_rows().collect()}
    passing = {
        sql: [n for n in range(1, 6) if f"{name}.CUSTOM_SQL_EXPR" not in failed.get(n, [])]
        for name, sql in zip(bindings, cases, strict=True)
    }
    assert passing == cases
    assert [result.success_count for result in results] == [len(rows) for rows in cases.values()]


def test_a_bad_cell_fails_its_row_and_the_message_says_so(spark, cells):
    bindings = {
        "RANGE": binding("lo", {"RANGE": {"min": 0}}),
        "IF": binding("lo", {"CONDITIONAL": {"if": "lo > 100", "then": "false"}}),
        "TOP": binding(
            None,
            statement(
                "select * from (select n from data order by hi, lo desc limit 1) where n = 3"
            ),
        ),
    }
    results = by_binding(run(spark, cells, bindings))
    assert counts(results["RANGE"]) == (3, 1, 1)
    assert "In 1, a cell is no number or date" in results["RANGE"].message
    assert counts(results["IF"]) == (4, 1, 0)
    assert results["TOP"].complex_rule_validation_errors_count == 1


def test_options_say_how_numbers_and_dates_are_spelt(spark, tmp_path):
    (tmp_path / "eu.csv").write_text("amount;day\n1.234,5;31.01.2024\n0,5;01.02.2024\n")
    entity = {
        "path": str(tmp_path / "eu.csv"),
        "options": {"decimal": ",", "dateFormat": "dd.MM.yyyy"},
    }
    bindings = {
        "AMOUNT": binding("amount", {"RANGE": {"min": 0.6}}, expression("amount * 2 = 2469")),
        "DAY": binding("day", {"RANGE": {"max": "2024-01-31"}}, expression("month(day) = 1")),
    }
    assert [counts(result) for result in run(spark, entity, bindings)] == [(1, 1, 0)] * 4
