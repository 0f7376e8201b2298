"""Named rulesets, from Python and from the command line."""

import shutil

import pytest
from click.testing import CliRunner

from clouddq_spark.cli.ruleset import ruleset
from clouddq_spark.errors import SpecError
from clouddq_spark.frontends.dqdl.store import RulesetStore
from tests.frontends.dqdl.tables import table

TEXT = """# Checked nightly.
depots = ["north"]
Rules = [
  RowCount between 1 and 6,  # a small table
  IsComplete "c0",
  ColumnValues "c1" in $depots labels=["k"="v"],
  (IsUnique "a" "b") or (RowCount = 0)
]
"""
ROWS = [
    ("RowCount", None, "between 1 and 6"),
    ("IsComplete", '"c0"', None),
    ("ColumnValues", '"c1"', 'in $depots labels=["k"="v"]'),
    ("Composite", None, '(IsUnique "a" "b") OR (RowCount = 0)'),
]
COLUMNS = ["rule_type", "parameter", "expression"]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = RulesetStore()
    store.create("stock", TEXT, table="sales.stock", description='The "main"\none')
    return store


def rules_of(stored):
    return [str(rule) for rule in stored.ruleset.rules]


def test_a_ruleset_is_stored_as_it_was_written(store, tmp_path):
    stored = store.get("stock")
    assert (stored.table, stored.description) == ("sales.stock", 'The "main"\none')
    assert stored.text == (tmp_path / "rulesets/stock.dqdl").read_text()
    assert stored.text.endswith(TEXT)


def test_listing_and_deleting(store):
    store.create("Größe 2", TEXT)
    assert store.list() == ["Größe 2", "stock"]
    store.delete("stock")
    assert (store.list(), store.exists("stock")) == (["Größe 2"], False)
    assert RulesetStore("nowhere").list() == []


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda store: store.create("stock", "Rules = [RowCount > 0]"), "already a ruleset"),
        (lambda store: store.create("other", "Rules = [RowCount]"), "needs a number"),
        (lambda store: store.create("other", ["RowCount > 0"]), "or a frame"),
        (lambda store: store.update("stock", "Rules = ["), "expected"),
        (lambda store: store.update("stock", TEXT, mode="merge"), "overwrite or upsert"),
        (lambda store: store.update("stok", TEXT), "Did you mean 'stock'"),
        (lambda store: store.delete("other"), "no ruleset called"),
        (
            lambda store: store.update("stock", "Rules = [RowCount > 1, RowCount < 9]", "upsert"),
            "cannot tell which",
        ),
    ],
)
def test_a_refusal_changes_nothing(store, tmp_path, action, message):
    before = store.get("stock").text
    with pytest.raises(SpecError, match=message):
        action(store)
    assert [file.read_text() for file in (tmp_path / "rulesets").iterdir()] == [before]


@pytest.mark.parametrize("name", ["../x", "a/b", "/x", "..", ".x", "", "a\\b", "a\n", "é" * 128])
def test_a_name_cannot_leave_the_folder(store, name):
    with pytest.raises(SpecError, match="cannot be a ruleset's name"):
        store.create(name, TEXT)
    assert not store.exists(name)


def test_overwriting_keeps_the_table(store):
    stored = store.update("stock", "Rules = [ RowCount > 0 ]")
    assert (rules_of(stored), stored.table) == (["RowCount > 0"], "sales.stock")
    assert store.update("stock", table="s3a://b/t").table == "s3a://b/t"


@pytest.mark.parametrize("mode", ["overwrite", "upsert"])
def test_an_edited_copy_changes_the_table(store, mode):
    edited = store.get("stock").text.replace("sales.stock", "sales.other")
    assert store.update("stock", edited, mode).table == "sales.other"
    assert store.update("stock", edited, mode, table="sales.given").table == "sales.given"


def test_upsert_replaces_in_place_and_appends(store):
    new = 'Rules = [ ColumnValues "c2" in $depots, RowCount > 9, ColumnValues c1 > 0 ]'
    stored = store.update("stock", new, mode="upsert")
    assert rules_of(stored) == [
        "RowCount > 9",
        'IsComplete "c0"',
        "ColumnValues c1 > 0",
        '(IsUnique "a" "b") OR (RowCount = 0)',
        'ColumnValues "c2" in $depots',
    ]
    assert "# Checked nightly.\n" in stored.text
    assert "    # a small table\n    RowCount > 9" in stored.text
    assert stored.table == "sales.stock"


def test_an_upsert_that_matches_several_rules_is_refused(store):
    store.create("two", "Rules = [ Mean a > 0, Mean a < 9 ]")
    with pytest.raises(SpecError, match="Mean a = 5 matches Mean a > 0; Mean a < 9"):
        store.update("two", "Rules = [ Mean a = 5 ]", mode="upsert")


@pytest.mark.parametrize(
    "relative", ["data/t", "t.csv", "t.psv", "rulesets/t", "t.csv?sep=;", "t.csv?nullValue=//"]
)
def test_a_relative_table_moves_with_the_store(store, tmp_path, monkeypatch, relative):
    store.create("near", TEXT, table=relative)
    shutil.copytree("rulesets", "clone/rulesets")
    monkeypatch.chdir("/")
    stored = RulesetStore(tmp_path / "clone/rulesets").get("near")
    assert stored.table == f"{tmp_path}/clone/{relative}"


def test_pandas_frames(store):
    pandas = pytest.importorskip("pandas")
    assert store.to_pandas("stock").to_numpy().tolist() == [list(row) for row in ROWS]
    rows = [ROWS[0], ("Mean", "unit price", "> 0"), (None, None, None), ROWS[3]]
    stored = store.create("new", pandas.DataFrame(rows, columns=COLUMNS))
    assert rules_of(stored) == ["RowCount between 1 and 6", 'Mean "unit price" > 0', ROWS[3][2]]
    assert list(store.to_pandas(["new", "stock"]).ruleset) == ["new"] * 3 + ["stock"] * 4
    before = store.get("stock").ruleset
    assert store.update("stock", store.to_pandas("stock"), "upsert").ruleset == before
    assert store.update("stock", store.to_pandas("stock")).ruleset.rules == before.rules
    with pytest.raises(SpecError, match="row 2: expected"):
        store.create("bad", pandas.DataFrame([ROWS[0], ("Sum", "a", "> 0, X")], columns=COLUMNS))


def test_spark_frames(spark, tmp_path):
    store = RulesetStore(tmp_path, spark)
    store.create("new", table(spark, " string, ".join([*COLUMNS, ""]), ROWS[:2]))
    assert [tuple(row) for row in store.to_df(["new"]).collect()] == [(*r, "new") for r in ROWS[:2]]


def test_the_commands(store, tmp_path):
    def clouddq(*arguments, input=None):
        return CliRunner().invoke(ruleset, arguments, input, catch_exceptions=False).output

    (tmp_path / "more.dqdl").write_bytes(b'\xef\xbb\xbfRules = [\r\n IsUnique "id"\r\n]')
    created = clouddq("create", "a", "-", "--table", "primary=db.t", input="Rules=[RowCount>0]")
    assert created == "Created a, with 1 rule.\n"
    assert clouddq("update", "a", "more.dqdl", "--mode", "upsert") == "Updated a, with 2 rules.\n"
    text = '# @table "db.t"\nRules = [\n    RowCount > 0,\n    IsUnique "id"\n]\n'
    assert clouddq("get", "a") == text
    assert clouddq("get", "a", "stock").startswith(f"# ruleset: a\n{text}\n# ruleset: stock\n")
    clouddq("delete", "stock")
    assert (clouddq("list"), clouddq("list", "--store", "elsewhere")) == ("a\n", "")
    with pytest.raises(SpecError, match="not UTF-8"):
        clouddq("create", "b", "-", input=TEXT.encode("utf-16"))
