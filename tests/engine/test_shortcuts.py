"""Every shortcut gives what the plain query gives."""

import re
from collections import Counter

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from clouddq_spark.checks.tables import Sql
from clouddq_spark.engine import planner, shortcuts
from clouddq_spark.sql.fast_patterns import spelt_out
from clouddq_spark.sql.known_forms import Duplicates, as_duplicates, as_filter
from clouddq_spark.sql.tables import Column, Table
from tests.support import binding, counts, expression, run, statement

EDGES = [None, 0, -1, 63, 64, -64, -65, 2**31, 2**63 - 1, -(2**63)]
KEYS = st.lists(st.sampled_from(EDGES) | st.integers(-130, 130), max_size=30)
REPEATED = "select {0} from data group by {0} having count(*) > 1"
JOINED = f"select a.* from data a inner join ({REPEATED}) d using ({{0}})"


def keys_table(spark, keys):
    """A dense run of keys makes `n` take the words, and `text` and `x` are hashed or grouped."""
    listed = ", ".join(f"bigint({'NULL' if key is None else repr(str(key))})" for key in keys)
    frame = spark.sql(f"SELECT explode(concat(array({listed}), sequence(1000L, 1300L))) AS n")
    x = "if(n = 0, -0.0D, if(n = -1, 0.0D, if(n = 63, double('NaN'), double(n)))) AS x"
    return frame.selectExpr("n", "string(n) AS text", "nullif(n % 3, 0) AS part", x).repartition(2)


@settings(max_examples=3, phases=[Phase.explicit, Phase.generate])
@example(ours=EDGES, theirs=EDGES[::2])
@example(ours=[], theirs=EDGES)
@given(ours=KEYS, theirs=KEYS)
def test_shortcuts_equal_the_plain_queries(spark, ours, theirs):
    spec = {
        "row_filters": {
            "SOME": {"filter_sql_expr": "part IS NOT NULL"},
            "NONE": {"filter_sql_expr": "n < n"},
        }
    }
    forms = {
        "N": ("n", "SOME", [REPEATED.format("n"), JOINED.format("n")]),
        "TEXT": ("text", None, [REPEATED.format("text"), JOINED.format("text")]),
        "PAIR": ("n", None, [REPEATED.format("text, part"), JOINED.format("text, part")]),
        "X": ("x", None, [REPEATED.format("x")]),
        "EMPTY": ("n", "NONE", [REPEATED.format("n")]),
    }
    lookups = ["n in (select n from other)", "exists (select 1 from other o where o.n = data.n)"]

    def results(wrap_query, wrap_test):
        bindings = {
            name: binding(
                column,
                *(statement(wrap_query.format(q)) for q in queries),
                **({"row_filter_id": where} if where else {}),
            )
            for name, (column, where, queries) in forms.items()
        }
        bindings["LOOKUP"] = binding(None, *(expression(wrap_test.format(sql)) for sql in lookups))
        found = run(
            spark,
            keys_table(spark, ours * 2 + theirs),
            bindings,
            spec=spec,
            tables={"other": keys_table(spark, theirs)},
        )
        return [(r.complex_rule_validation_errors_count, *counts(r)) for r in found]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortcuts, "FEWEST_ROWS", 0)
        assert results("{}", "{}") == results("select * from ({}) as unrecognised", "({}) and true")


@settings(max_examples=3, phases=[Phase.explicit, Phase.generate])
@example(keys=[])
@example(keys=[None])
@example(keys=[None, None, 0, *EDGES])
@given(keys=KEYS)
def test_a_grouped_key_also_counts_its_nulls(spark, keys):
    bindings = {name: binding(name, "NOT_NULL", "UNIQUE") for name in ("n", "text")}
    queries = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortcuts, "FEWEST_ROWS", 0)
        results = run(spark, keys_table(spark, keys), bindings, on_query=queries.append)
    rows, copies = len(keys) + 301, Counter(keys)
    nulls = copies.pop(None, 0)
    repeated = sum(count for count in copies.values() if count > 1)
    for result in results:
        expected = (nulls, 0) if result.rule_id == "NOT_NULL" else (repeated, nulls)
        assert (result.rows_validated, result.failed_count, result.null_count or 0) == (
            rows,
            *expected,
        )
    assert sum("SEMI JOIN" in query for query in queries) == 2
    assert not any("count(data." in query for query in queries)


@pytest.mark.parametrize("dialect", ["spark", "bigquery"])
def test_a_statement_that_only_picks_rows_shares_the_scan(spark, dialect):
    conditions = ["n < 0", "data.part = 1 or x > 1200 -- why", "not (n >= part);", "text is null"]
    spec = {
        "sql_dialect": dialect,
        "row_filters": {"SOME": {"filter_sql_expr": "n != 1001 or n is null"}},
    }

    def results(select):
        rules = [statement(f"{select} from data where {sql}") for sql in conditions]
        bindings = {"ALL": binding("n", *rules), "SOME": binding("n", *rules, row_filter_id="SOME")}
        queries = []
        found = run(spark, keys_table(spark, EDGES), bindings, spec=spec, on_query=queries.append)
        assert all(result.evaluated for result in found)
        return [result.complex_rule_validation_errors_count for result in found], len(queries)

    (shared, scans), (alone, plain_scans) = results("select *"), results("select 1 as one")
    assert shared == alone
    assert all(shared)
    assert scans == 1 < plain_scans


@pytest.mark.parametrize(("sep", "point"), [(",", "."), (";", ",")])
def test_a_cell_that_is_read_once_gives_the_same_counts(spark, monkeypatch, tmp_path, sep, point):
    cells = ["1.5", "-2.25", "", "5d", "NaN", "1e400", " 7 ", "0", "9007199254740993", "10.0"]
    lines = ["id,a,b", *(f"1,{a},{b}" for a in cells for b in cells), "too,many,fields,here"]
    file = tmp_path / "t.csv"
    file.write_text("\n".join(lines).replace(",", sep).replace(".", point))
    rules = [
        {"RANGE": {"min": 0, "max": 10}},
        expression("$column >= b"),
        expression("data.b > 1.5 or `a` < 0"),
    ]
    queries = []

    def results():
        found = run(spark, file, {"B": binding("a", *rules)}, on_query=queries.append)
        return [(*counts(result), result.message) for result in found]

    once = results()
    assert any("_dq_number1" in query for query in queries)
    monkeypatch.setattr(planner, "with_numbers_read", lambda table, sql: (table.name, sql))
    assert once == results()


def test_cells_that_may_be_times_are_not_read_as_numbers_first(spark, tmp_path):
    file = tmp_path / "t.csv"
    file.write_text("a,b\n2024-01-02,2024-01-01\n2024-01-02,2024-01-03\n")
    queries = []
    rules = [expression("a >= b"), expression("a > b")]
    results = run(spark, file, {"B": binding("a", *rules)}, on_query=queries.append)
    assert [counts(result) for result in results] == [(1, 1, 0)] * 2
    assert not any("_dq_number" in query for query in queries)


@pytest.mark.parametrize(
    ("key", "most_suspects", "plan"),
    [
        ("id", 100, "bit_or"),
        ("id * 1000003", 100, "sort_array"),
        ("if(id > 5000, -7, id * 1000003)", 10**5, "sort_array"),
        ("id * 1000003", 1, None),
    ],
    ids=["dense", "sparse", "one key on half the rows", "too many suspects"],
)
def test_each_plan_is_taken_and_sorts_the_rows(
    spark, monkeypatch, tmp_path, key, most_suspects, plan
):
    monkeypatch.setattr(shortcuts, "FEWEST_ROWS", 0)
    monkeypatch.setattr(shortcuts, "MOST_SUSPECTS", most_suspects)
    ids = spark.range(0, 10_000, 1, 1).union(spark.range(0, 3, 1, 1))
    queries = []
    results = run(
        spark,
        ids.selectExpr(f"{key} AS k"),
        {"B": binding("k", "UNIQUE")},
        on_query=queries.append,
        policy="isolate",
        output=tmp_path,
    )
    failed = 6 + 4999 * key.startswith("if")
    assert counts(results[0]) == (10_003 - failed, failed, 0)
    assert spark.read.parquet(str(tmp_path / "t/rejected")).count() == failed
    recounts = [query for query in queries if "SEMI JOIN" in query]
    assert all(plan in query for query in recounts)
    assert bool(recounts) == bool(plan)


TABLE = Table("t", (Column(("a",), "bigint"), Column(("b",), "string"), Column(("x",), "double")))
KEYS_OF_A = REPEATED.format("a")


@pytest.mark.parametrize(
    ("sql", "form"),
    [
        (
            "SELECT b, A, COUNT(*) AS n FROM data d GROUP BY d.a, b HAVING COUNT(1) >= 2",
            Duplicates(("a", "b"), "keys"),
        ),
        (f"select * from data t join ({KEYS_OF_A}) d on t.a = d.a", Duplicates(("a",), "rows")),
        (f"select * from data where a in ({KEYS_OF_A})", Duplicates(("a",), "rows")),
        (KEYS_OF_A.replace("> 1", "> 2"), None),
        (KEYS_OF_A.replace("count(*)", "count(b)"), None),
        (KEYS_OF_A.replace("data", "data where b = 'x'"), None),
        (KEYS_OF_A.replace("data", "other"), None),
        (KEYS_OF_A.replace("by a", "by rollup(a)"), None),
        (KEYS_OF_A.replace("select a", "select distinct count(*)"), None),
        (KEYS_OF_A.replace("select a", "select b"), None),
        (f"{KEYS_OF_A} limit 1", None),
        (f"with data as (select 1 a) {KEYS_OF_A}", None),
        (REPEATED.format("x"), None),
        (JOINED.format("a").replace("inner", "left"), None),
        (JOINED.format("a, b").replace("using (a, b)", "using (a)"), None),
        (f"select * from data t join ({KEYS_OF_A}) d on t.a = t.a", None),
        (f"select * from data where a not in ({KEYS_OF_A})", None),
        (f"select * from data where b in ({KEYS_OF_A})", None),
    ],
)
@pytest.mark.parametrize("dialect", ["spark", "bigquery"])
def test_only_exact_forms_are_recognised(sql, form, dialect):
    assert as_duplicates(Sql(sql, dialect), TABLE) == form


@pytest.mark.parametrize(
    ("sql", "counted", "condition"),
    [
        ("SELECT a, b FROM data d WHERE a > 1", False, "a > 1"),
        ("select count(*) as n from data where b = 'where'", True, "b = 'where'"),
        ("select count(*) from data where a > 1", False, None),
        ("select * from data where a > 1", True, None),
        ("select count(b) from data where a > 1", True, None),
        ("select distinct a from data where a > 1", False, None),
        ("select missing from data where a > 1", False, None),
        ("select * from data where a > 1 limit 1", False, None),
        ("select * from data d where d.a > 1", False, None),
        ("select * from data d where data.a > 1", False, None),
        ("select * from data where a > (select min(a) from data)", False, None),
        ("select * from other where a > 1", False, None),
        ("select * from data where a > 1 union all select * from data", False, None),
    ],
)
@pytest.mark.parametrize("dialect", ["spark", "bigquery"])
def test_only_plain_filters_are_recognised(sql, counted, condition, dialect):
    found = as_filter(Sql(sql, dialect), TABLE, counted=counted)
    assert (found and found.text.strip()) == condition


@pytest.mark.filterwarnings("ignore::FutureWarning")
@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from([*"a-cx09^.+-", r"\d", r"\w", r"\-", r"\]", "a-f", "2-5"]),
        min_size=1,
        max_size=6,
    )
)
def test_a_class_that_is_spelt_out_holds_the_same_characters(members):
    pattern = f"[{''.join(members)}]"
    try:
        original = re.compile(pattern, re.ASCII)
    except re.error:
        return
    characters = "".join(map(chr, range(200)))
    assert re.findall(spelt_out(pattern), characters, re.ASCII) == original.findall(characters)
