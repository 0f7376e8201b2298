"""Specs as people type and ship them, the limits, and whatever else bytes can be."""

import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from clouddq_spark.errors import SpecError
from clouddq_spark.frontends.builtins.definitions import BUILTINS
from clouddq_spark.frontends.clouddq import bindings, layout, load_spec
from clouddq_spark.frontends.reading import documents, sources
from clouddq_spark.frontends.reading.nodes import MOST_BYTES
from clouddq_spark.runtime.files import locate
from tests.frontends.specs import load, problems, spec

ENTITIES = "entities:\n  T:\n    path: data/t.csv\n"
BINDINGS = """\
rule_bindings:
  B:
    entity_id: T
    column_id: é
    rule_ids:
      - REGEX:
          pattern: |
            ^a
"""
CLEAN = ENTITIES + BINDINGS


@pytest.fixture(params=["compiled", "pure"])
def _either_parser(request, monkeypatch):
    if request.param == "pure":
        monkeypatch.setattr(documents, "LOADER", yaml.SafeLoader)


@pytest.mark.usefixtures("_either_parser")
@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(CLEAN.encode("utf-16"), id="UTF-16"),
        pytest.param(CLEAN.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(f"---\n{ENTITIES}---\n---\n{BINDINGS}...\n", id="several documents"),
        pytest.param(f"{CLEAN}---\n{ENTITIES.lower()}", id="an equal repeat"),
        pytest.param(
            "x-base: &base {entity_id: T, column_id: other}\n"
            + CLEAN.replace("entity_id: T", "<<: *base"),
            id="anchors",
        ),
        pytest.param(
            '{\n\t"entities": {"T": {}},\n\t"rule_bindings": {"B": {"entity_id": "T",\n'
            '\t\t"column_id": "\\u00e9", "rule_ids": [{"REGEX": {"pattern": "^a"}}]}}}',
            id="JSON with tabs",
        ),
    ],
)
def test_as_typed(content):
    (made,) = load(content).checks
    assert (made.binding_id, made.description) == ("B", "é matches ^a")
    assert made.fingerprint == load(CLEAN.replace("|\n            ", "")).checks[0].fingerprint


@pytest.mark.usefixtures("_either_parser")
@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        (CLEAN.replace("    path", "\tpath"), 3, "is a tab"),
        (CLEAN.replace("    column_id", "\xa0\xa0\xa0\xa0column_id"), 7, "no-break space"),
        (CLEAN.replace("entity_id: ", "entity_id:\xa0"), 7, "no-break space"),
        (CLEAN.encode("cp1252"), 7, "Save the file as UTF-8"),
        ('a: "\\d"', 1, "Use single quotes"),
        ("a: {b: ${env:X}}", 1, "needs quotes"),
        ("a: !!python/object/apply:os.getcwd []", 1, "YAML tag"),
        ("a: &a [*a]", 1, "no complete anchor"),
        ("- a", 1, "the spec must be a map"),
        (CLEAN + "    column_id: other\n", 12, "'column_id' is defined twice, differently"),
        (ENTITIES + "  t: {path: b}\n" + BINDINGS, 4, "'t' in entities is defined twice"),
        (f"{CLEAN}rule_dimensions: [a]\n---\nrule_dimensions: [b]", 14, "defined twice"),
        ("a: " + "[" * 100_000, 1, "nest"),
        ("- " * 100_000, 1, "limit of 64 levels"),
        ("a: &a " + "[" * 40 + "]" * 40 + "\nb: " + "[" * 40 + "*a" + "]" * 40, 2, "64 levels"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)),
            7,
            "limit of 1,000,000 values",
        ),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refused(content, line, message):
    (problem,) = problems(content)
    assert problem.startswith(f"{line}: ")
    assert message in problem


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return locate(folder)


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return locate(path)


FILES = {
    "a [1]/tables.YML": ENTITIES,
    "b/c/checks.yaml": BINDINGS,
    "empty.yaml": "# nothing\n",
    "notes.txt": "[",
    "__MACOSX/._checks.yaml": "\0",
    ".ipynb_checkpoints/checks.yaml": BINDINGS.replace("^a", "stale"),
}


def test_paths_start_from_their_files_folder_or_the_zips(tmp_path):
    folder = write(tmp_path / "my specs", FILES)
    (tmp_path / "my specs/.#checks.yaml").symlink_to("an editor's lock")
    some_files = [folder / "a [1]/tables.YML", folder / "b/c/checks.yaml"]
    for source in (folder, some_files):
        assert load_spec(source).entities[0].path == f"{folder}/a [1]/data/t.csv"
    from_zip = load_spec(zipped(tmp_path / "s.zip", FILES))
    assert from_zip.entities[0].path == f"{tmp_path}/data/t.csv"
    assert str(from_zip.checks[0].at).endswith("s.zip/b/c/checks.yaml:6")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda at: locate(at / "absent.yaml"), "no such file"),
        (lambda at: write(at, {"a.txt": ""}), "holds no .yaml"),
        (lambda at: write(at, {"a.zip": "text"}) / "a.zip", "cannot be read as a zip"),
        (lambda at: write(at, {"a/x.yaml": CLEAN, "b/x.yaml": ENTITIES}), "in two folders"),
        (lambda at: write(at, {"a.yaml": "[", "b.yaml": "{"}), "(?s)a.yaml:.*b.yaml:"),
        (lambda at: write(at, {"a.yaml": " " * (MOST_BYTES + 1)}), "limit of 16 MB"),
        (lambda at: zipped(at / "a.zip", {"a.yaml": " " * (MOST_BYTES + 1)}), "limit of 16 MB"),
        (lambda at: zipped(at / "a.zip", {"a.yaml": CLEAN}, zipfile.ZIP_BZIP2), "deflate"),
        (lambda at: zipped(at / "a.zip", dict.fromkeys("abcdefg", "")), "limit of 5 files"),
    ],
)
def test_bad_source(tmp_path, monkeypatch, make, message):
    monkeypatch.setattr(sources, "MOST_FILES", 5)
    with pytest.raises(SpecError, match=message):
        load_spec(make(tmp_path))


def test_too_many_checks_or_too_much_sql(monkeypatch):
    grows = f"CUSTOM_SQL_EXPR: {{custom_sql_expr: {'$a ' * 5000}, a: {'x' * 5000}}}"
    assert "limit of 16 MB" in problems(spec(grows))[0]
    monkeypatch.setattr(bindings, "MOST_CHECKS", 3)
    assert "limit of 3 checks" in problems(spec("NOT_NULL, UNIQUE", "column_ids: [a, b]"))[0]


def test_mapping_that_holds_itself():
    endless = {}
    endless["rules"] = endless
    with pytest.raises(SpecError, match="64 levels"):
        load_spec(endless)


def test_spec_without_sql_loads_neither_sqlglot_nor_spark():
    program = f"""
import sys, yaml
from clouddq_spark.frontends.clouddq import load_spec
assert load_spec(yaml.safe_load({CLEAN!r})).checks
assert not {{"sqlglot", "pyspark", "lark"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


PIECES = [
    *"\n\t :-?[]{},&*!|>'\"#%\\$\0\x85",
    "---",
    "<<: ",
    "&a ",
    "*a",
    '"\\ud800"',
    '"\\U99999999"',
]


@pytest.mark.usefixtures("_either_parser")
@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 4), st.sampled_from(PIECES))))
def test_damaged_text_raises_only_spec_error(edits):
    text = CLEAN
    for at, length, piece in edits[:4]:
        text = text[:at] + piece + text[at + length :]
    with suppress(SpecError):
        load(text.encode())


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 255)), max_size=3))
def test_damaged_zip_raises_only_spec_error(tmp_path, edits):
    file = zipped(tmp_path / "a.zip", {"a.yaml": CLEAN})
    content = bytearray(file.read())
    for at, byte in edits:
        content[-1 - at] = byte
    file.write([content])
    with suppress(SpecError):
        load_spec(file)


WORDS = ["T", "R", "c", "0", "-1", "1e999", "2024-02-30", "0001-01-01 00:00+05:00", "9 days", "("]
WORDS += ["$column", "${env:}", "'", "`", "", "\0", "\ud800", "~/x", "bigquery://a/b", *BUILTINS]
VALUES = st.recursive(
    st.sampled_from([*WORDS, None, True, 0.5, float("nan"), b"x"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2)
    ),
    max_leaves=3,
)


def some_of(fields):
    return st.dictionaries(st.sampled_from(sorted(fields)), VALUES, max_size=2)


@settings(max_examples=300)
@given(st.data(), st.sampled_from(list(BUILTINS.values())))
def test_odd_values_raise_only_spec_error(data, rule_type):
    params = {name: data.draw(st.sampled_from(WORDS) | VALUES) for name in rule_type.params}
    binding = {"entity_id": "T", "column_id": "c", "rule_ids": [{"R": params}]}
    parsed = {
        "entities": {"T": data.draw(some_of(layout.ENTITY.fields))},
        "rules": {"R": {"rule_type": rule_type.name, **data.draw(some_of(layout.RULE.fields))}},
        "rule_bindings": {"B": binding | data.draw(some_of(layout.BINDING.fields))},
    }
    with suppress(SpecError):
        load_spec(parsed | data.draw(st.just({}) | some_of(layout.SPEC.fields)))
