"""CSV and JSON files as people save them."""

import bz2
import csv
import gzip
import io
import random
import re
from collections import Counter
from unittest.mock import Mock

import pytest
import yaml
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from pyspark.sql import functions as F

from clouddq_spark.engine.text_files import (
    csv_scan,
    plain_lines,
    read_csv,
    read_json,
    survey,
    text_file,
)
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import locate
from tests.conftest import ROOT

AB = ("a", "b")
WIDE = tuple(f"column {number}" for number in range(1000))
TWO_ROWS = [("1", "x"), ("2", "y")]


class Bad(str):
    """A malformed record's text, in place of a row."""


def case(content, columns=AB, rows=TWO_ROWS, **options):
    return content, options, columns, rows


CSV = {
    "exact text": case(
        'a,b\n00501, x \nnull,\n"",C:\\new\\\n#1,"say ""hi"", \\"\n5" disk,\ufffd\n',
        rows=[
            ("00501", " x "),
            ("null", None),
            (None, "C:\\new\\"),
            ("#1", 'say "hi", \\'),
            ('5" disk', "\ufffd"),
        ],
    ),
    "mark, CRLF, semicolons": case('\ufeff"a"; b \r\n1;x\r\n\r\n;\r\n  \r\n"";""\r\n2;y'),
    "CR and tabs": case("a\tb\r1\tx\r\t\r2\ty\r"),
    "a space after every separator": case(
        'a, b\n1, "x,y"\n2, \n3,"y,z"\n', rows=[("1", "x,y"), ("2", None), ("3", "y,z")]
    ),
    "a space after some separators": case("a, b\n1, x\n2,y\n", rows=[("1", " x"), ("2", "y")]),
    "a cell that ends in CR": case('a,b\n1,"x\r"\n', rows=[("1", "x\r")]),
    "sep line": case("sep=|\na|b\n1|x\n2|y\n"),
    "long separator": case("a::b\n1::x\n2::y\n", Delimiter="::"),
    "title": case("\nReport,\n,\nb,\na,b\n1,x\na,b\n", rows=[("1", "x"), AB]),
    "skip_rows": case("From,To\n\na,b\n1,x\n2,y\n", skip_rows="2"),
    "ragged": case(
        "a,b\n1,x\n2\n3,y,z\n4,w,\n", rows=[("1", "x"), Bad("2"), Bad("3,y,z"), Bad("4,w,")]
    ),
    "line breaks": case(
        'a,b\r\n"1\r\n\r\n2",\r\n\r\n,\r\n3\r\n4,"x\n""y"""\r\n5,z\n6,7,"8\n9"\n',
        rows=[("1\r\n\r\n2", None), Bad("3"), ("4", 'x\n"y"'), ("5", "z"), Bad('6,7,"8\n9"')],
    ),
    "no header": case(
        '\ufeff"1,",x\n2,"y\nz"\n', ("_c0", "_c1"), [("1,", "x"), ("2", "y\nz")], header="false"
    ),
    "trailing separator": case("a,b,\n1,x,\n2,y,\n"),
    "trailing separator, rows only": case("a,b\n1,x,\n2,y,\n"),
    "trailing separator, header only": case("a,b,\n1,x\n2,y\n"),
    "awkward names": case(
        ",a.b,`c`,${d},_malformed,_metadata\n1,2,3,4,5,6\n",
        ("_c0", "a.b", "`c`", "${d}", "_malformed", "_metadata"),
        [tuple("123456")],
    ),
    "header only": case("a,b\n", rows=[]),
    "empty": case("", (), []),
    "one column": case('a\nx;y\n\n""\nz\n', ("a",), [("x;y",), (None,), ("z",)]),
    "gzip and bzip2": case(
        {"1.csv.gz": gzip.compress(b"a,b\n1,x\n"), "2.csv.bz2": bz2.compress(b"a,b\n2,y\n")}
    ),
    "UTF-16": case("a\tb\r\n1\t\u010a\r\n".encode("utf-16"), rows=[("1", "\u010a")]),
    "windows-1252": case(
        "a,€\n1,é€\n".encode("cp1252"), ("a", "€"), [("1", "é€")], encoding="windows-1252"
    ),
    "another order": case({"1.csv": "a,b\n1,x\n", "2.csv": "B;A\ny;2\n", "3.csv": ""}),
    "merged columns": case(
        {"1.csv": "a\n1\n", "2.csv": "b,a\ny,2\n"},
        rows=[("1", None), ("2", "y")],
        mergeSchema="true",
    ),
    "partitions": case(
        {"b=007/[1].csv": "a\n1\n", "b=x y/{2}.csv": "a\n2\n"}, rows=[("1", "007"), ("2", "x y")]
    ),
    "plain subfolders": case({"1.csv": "a,b\n1,x\n", "more/2.csv": "a,b\n2,y\n"}),
    "own names": case("n,n\n1,x\n2,y\n", column_names="a, b"),
    "schema": case(
        "b,a\nx,01\ny,two\n", ("b", "a"), [("x", 1), Bad("y,two")], schema="a INT, b STRING"
    ),
    "Spark's options": case(
        "#it's\na,b\n'1,\\'',NA\n#no\nNA,NA\n",
        rows=[("1,'", None), (None, None)],
        quote="'",
        escape="\\",
        comment="#",
        nullValue="NA",
    ),
    "one column, line breaks": case(
        'a\r\n"x\ny"\r\n\r\n""\r\nz\r\n', ("a",), [("x\ny",), (None,), ("z",)]
    ),
    "title and line breaks": case(
        '\ufeff\r\nReport\r\n\r\n"a\nb";c\r\n1;x\r\n', ("a\nb", "c"), [("1", "x")]
    ),
    "CR and line breaks": case('a,b\r1,"x\ny"\r2,z\r', rows=[("1", "x\ny"), ("2", "z")]),
    "separators as text": case('a,b\n",",""""\n,\n', rows=[(",", '"')]),
    "lines as records": case('a,b\n"1,x\n2,y\n', rows=[Bad('"1,x'), ("2", "y")], multiLine="false"),
    "a value after the trailing separator": case(
        "a,b\n" + "1,x,\n" * 20_000 + "2,y,z\n", rows=[("1", "x")] * 20_000 + [Bad("2,y,z")]
    ),
    "a huge cell": case(f"a,b\n1,{'x' * 200_000}\n", rows=[("1", "x" * 200_000)]),
    "1,000 columns": case(
        ",".join(WIDE) + "\n" + "1," * 999 + "2\n,,\n", WIDE, [("1",) * 999 + ("2",)]
    ),
    "empty rows kept": case("a,b\n,\n\n", rows=[(None, None)], keep_empty_rows="true"),
}

JSON = {
    "lines": case(
        '\ufeff{"a":1,"b":"}"}\r\n\r\n{"a":2,"b\n'
        '{"a":3}{"a":4}\n{"a":5} x\n7\nnull\n[{"a":6}]\n{} \n',
        rows=[
            (1, "}"),
            *map(Bad, ['{"a":2,"b', '{"a":3}{"a":4}', '{"a":5} x', "7", "null", '[{"a":6}]']),
            (None, None),
        ],
    ),
    "a late field and type": case(
        '{"a":1}\n{"a":2.5,"b":[true]}', rows=[(1.0, None), (2.5, [True])], samplingRatio="0.01"
    ),
    "empty text among numbers": case(
        '{"a":"","b":"x"}\n{"a":2,"b":""}\n{"b":"y","a":3',
        rows=[(None, "x"), (2, ""), Bad('{"b":"y","a":3')],
    ),
    "documents": case(
        {"b=1/a.json": '\ufeff[\n{"a": 1},\n{"a": 2}\n]', "b=2/a.json": '{\n  "a": 3\n}\n'},
        rows=[(1, "1"), (2, "1"), (3, "2")],
    ),
    "UTF-16 document": case('[{"a":1,"b":"é"}]'.encode("utf-16"), rows=[(1, "é")]),
    "windows-1252": case('{"€":"é€"}'.encode("cp1252"), ("€",), [("é€",)], encoding="cp1252"),
    "schema": case('{"a":1}\n{"a":"x"}', ("a",), [(1,), Bad('{"a":"x"}')], schema="a INT"),
    "awkward names": case('{"_metadata":1,"a.`b":2}', ("_metadata", "a.`b"), [(1, 2)]),
    "empty": case("\n", (), []),
}


def read(reader, spark, folder, content, options):
    """Save one file's content, or several files by name, and read them."""
    folder = folder / "my [data]"
    files = content if isinstance(content, dict) else {"data": content}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    root = locate(folder if isinstance(content, dict) else folder / "data")
    return reader(spark, root, root.walk(), options)


def rows_of(table):
    frame = table.frame.withColumn("path", F.col(f"{table.metadata}.file_path"))
    rows = sorted(frame.collect(), key=lambda row: row.path)
    return [
        tuple(row[name] for name in table.columns)
        if row[table.malformed] is None
        else row[table.malformed]
        for row in rows
    ]


@pytest.mark.parametrize(
    ("reader", "content", "options", "columns", "rows"),
    [
        pytest.param(reader, *values, id=f"{reader.__name__}: {name}")
        for reader, cases in ((read_csv, CSV), (read_json, JSON))
        for name, values in cases.items()
    ],
)
def test_rows(spark, tmp_path, reader, content, options, columns, rows):
    table = read(reader, spark, tmp_path, content, options)
    assert (table.columns, rows_of(table)) == (columns, rows)


@pytest.mark.parametrize(
    ("reader", "content"),
    [
        pytest.param(read_csv, "a,b,c\n1,x,p\n2,y\n1,z,q,r\n", id="CSV"),
        pytest.param(read_csv, 'a,b,c\n1,x,"p\n"\n2,y\n1,z,q,r\n', id="CSV with line breaks"),
        pytest.param(read_json, '{"a":"1","b":"x"}\n{"a":"2",\n{"a":"1"}}\n', id="JSON"),
    ],
)
def test_every_query_sees_the_malformed_records(spark, tmp_path, reader, content):
    table = read(reader, spark, tmp_path, content, {})
    query = """SELECT
      (SELECT count(*) FROM {t}),
      (SELECT count(*) FROM {t} WHERE _malformed IS NULL),
      (SELECT count(_malformed) FROM {t}),
      (SELECT count(a) FROM {t} WHERE a = '1' AND _malformed IS NULL)"""
    assert tuple(spark.sql(query, t=table.frame).first()) == (3, 1, 2, 1)


@pytest.mark.parametrize("marks", ["", "\n\r"], ids=["single lines", "line breaks"])
def test_what_the_csv_module_writes_is_read_back(spark, tmp_path, marks):
    draw = random.Random(1)

    def cell():
        return "".join(draw.choices(f'x é,;"\\\t#{marks}', k=draw.randrange(5))) or None

    rows = [(cell(), str(number), cell(), "end") for number in range(3000)]
    written = io.StringIO()
    csv.writer(written).writerows([("a", "b", "c", "d"), *rows])
    assert rows_of(read(read_csv, spark, tmp_path, written.getvalue(), {})) == rows


@pytest.mark.parametrize("name", CSV)
def test_rows_of_files_large_enough_to_split(spark, tmp_path, monkeypatch, name):
    monkeypatch.setattr(plain_lines, "FEWEST_BYTES", 0)
    content, options, columns, rows = CSV[name]
    table = read(read_csv, spark, tmp_path, content, options)
    assert (table.columns, rows_of(table)) == (columns, rows)


PIECES = [",", ",", ",", "\n", "\n", "\r\n", "\r", *"x1é \t\\#'$\x01\x1f\x85\u2028\ufeff", "NA"]


@settings(max_examples=12, phases=[Phase.explicit, Phase.generate])
@example(seed=0, sep="|", extra="", options={})
@example(seed=0, sep="\t", extra="", options={"keep_empty_rows": "true"})
@example(seed=1, sep=",", extra="\n${a},b's,c\n", options={})
@example(seed=2, sep=",", extra="\n\0,\0,\0\n", options={})
@given(
    seed=st.integers(),
    sep=st.sampled_from(",;\t|.^d¦"),
    extra=st.just(""),
    options=st.sampled_from([{}, {"header": "false"}, {"nullValue": "NA", "escape": "\\"}]),
)
def test_splitting_gives_what_the_parser_gives(spark, tmp_path_factory, seed, sep, extra, options):
    draw = random.Random(seed)
    top = "\ufeff${a},b's,c\n" + "1,2,3\n" * 20_000
    texts = (top + "".join(draw.choices(PIECES, k=20_000)) + extra for _ in range(2))
    files = {f"day={day}/t.csv": text.replace(",", sep) for day, text in enumerate(texts)}
    given = {"sep": sep, **options}
    parsed = read(read_csv, spark, tmp_path_factory.mktemp("parsed"), files, given)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plain_lines, "FEWEST_BYTES", 0)
        patch.setattr(csv_scan, "split_lines", spy := Mock(wraps=plain_lines.split_lines))
        split = read(read_csv, spark, tmp_path_factory.mktemp("split"), files, given)
    assert spy.called == (not extra and "keep_empty_rows" not in options)
    assert Counter(split.frame.collect()) == Counter(parsed.frame.collect())


@pytest.mark.parametrize("listed", [40, 35])
def test_only_the_listed_files_are_read(spark, tmp_path, listed):
    for number in range(40):
        (tmp_path / f"{number:02} %20.csv").write_text(f"a\n{number}\n")
    root = locate(tmp_path)
    table = read_csv(spark, root, root.walk()[:listed], {})
    assert rows_of(table) == [(str(number),) for number in range(listed)]


def test_executors_name_the_remote_files_worth_reading(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "MOST_REMOTE_BYTES_ON_DRIVER", 0)
    for module in (survey, text_file):
        monkeypatch.setattr(module, "is_remote", lambda _: True)
    files = {"1.csv": "a,b\n1,\ufffd\n,\n", "2 2.csv": 'a,b\n2,"y\nz"\n'}
    table = read(read_csv, spark, tmp_path, files, {})
    assert rows_of(table) == [("1", "\ufffd"), ("2", "y\nz")]
    with pytest.raises(RuleError, match=r"3\.csv holds bytes that are not UTF-8"):
        read(read_csv, spark, tmp_path, {"3.csv": FAR.encode() + b"2,\xe9\n"}, {})


def test_a_replacement_character_is_valid_text(spark, shared):
    root = locate(shared / "data-cleaners/data/cars_100_tests.csv")
    rows = rows_of(read_csv(spark, root, root.walk(), {}))
    assert (len(rows), {len(row) for row in rows}, rows[0][12]) == (103, {16}, "3o\ufffd")


@pytest.mark.parametrize(
    ("content", "options", "columns", "sep", "decimal_comma"),
    [
        pytest.param("a;b\n1,5;2,25\n1.234,5;7\n", {}, AB, ";", True, id="decimal commas"),
        pytest.param("a;b\n1,234;x\n", {"decimal": ","}, AB, ";", True, id="declared commas"),
        pytest.param("a;b\n1,5;2.5\n", {"decimal": "."}, AB, ";", False, id="declared points"),
        pytest.param('a,b\n"1,5",x\n', {}, AB, ",", True, id="quoted decimal commas"),
        pytest.param('a,b\n"1,234",x\n', {}, AB, ",", False, id="quoted thousands"),
        pytest.param('a,b\n"1,5",x\n2,y\n3,z\n', {}, AB, ",", False, id="one bad number"),
        pytest.param("a\n1,5\n2,5\n", {}, ("a",), ";", True, id="one column of decimals"),
        pytest.param("a,b\n1,x|y|z\n2,x|y|z,\n", {}, AB, ",", False, id="lists in cells"),
        pytest.param("a;b, c\nx;y\n", {}, ("a", "b, c"), ";", False, id="comma in a name"),
        pytest.param("Sales, May\n\na;b\nx;y\n", {}, AB, ";", False, id="comma in a title"),
        pytest.param("# x\n# y\n# z\n# w\na,b\n1,2\n3,4\n", {}, AB, ",", False, id="remarks"),
        pytest.param("May sales\na;b;c\n1;2;3\n", {}, (*AB, "c"), ";", False, id="a caption"),
        pytest.param(
            "1\n2;x\n3;y\n", {"header": "false"}, ("_c0", "_c1"), ";", False, id="short first row"
        ),
        pytest.param("a,b\n1,2,3\n", {}, AB, ",", False, id="only a long row"),
        pytest.param("\n" * 70_000 + "a|b\n", {}, AB, "|", False, id="header far down"),
    ],
)
def test_form(spark, tmp_path, content, options, columns, sep, decimal_comma):
    table = read(read_csv, spark, tmp_path, content, options)
    assert (table.columns, table.options["sep"], table.decimal_comma) == (
        columns,
        sep,
        decimal_comma,
    )


FAR = "a,b\n" + "1,secret\n" * 20_000
CSV_FAULTS = {
    "bad bytes far down": (FAR.encode() + b"2,\xe9\n", {}, "not UTF-8.*`encoding`"),
    "UTF-16 without a mark": (FAR.encode("utf-16-le"), {}, "`encoding`"),
    "unknown encoding": (FAR, {"encoding": "utf-9"}, "`encoding`"),
    "unclosed quote": (FAR + '2,"x\n3,y\n', {}, "line 20002: a quote.*`multiLine`"),
    "two unclosed quotes": ('a,b\n1,"secret\n2,"y\n', {}, "line 2: a quote"),
    "backslashes before quotes": ('a,b\n1,"a \\"secret\\""\n', {}, "line 2.*`escape`"),
    "repeated names": ("secret,b,SECRET\n", {}, "repeated.*1 and 3.*`column_names`"),
    "too few names": (FAR, {"column_names": "a"}, "has 2 columns.*names 1"),
    "a title or a header": ("secret,May\na,b,c\n1,2,3\n", {}, "title.*`skip_rows`"),
    "a title or one column": ("a\nsecret, x\ny, z\n", {}, "`skip_rows`"),
    "a title or a list": ("tags\nsecret|x|y\nx|y|z\n", {}, "`skip_rows`"),
    "thousands or decimals": ("a;b\n1,234;secret\n", {}, "`decimal`"),
    "commas and points": ("a;b\n1,5;2.5\n", {}, "`decimal`"),
    "other columns": ({"1.csv": "a,b\n", "2.csv": "a,secret\n"}, {}, r"2\.csv.*`mergeSchema`"),
    "cut-off gzip": ({"1.csv.gz": gzip.compress(FAR.encode())[:-20]}, {}, "cut short"),
    "other compression": ({"1.csv.zst": b"x"}, {}, "cannot be unpacked"),
    "dropping lines": (FAR, {"Mode": "dropMalformed"}, "`mode`"),
    "not a flag": (FAR, {"header": "maybe"}, "`header` must be true or false"),
    "not a schema": (FAR, {"schema": "a, b"}, "`schema`"),
}
JSON_FAULTS = {
    "bad bytes": (b'{"a":"secret\xe9"}', {}, "`encoding`"),
    "broken document": ('[\n{"a":"secret"},\n', {}, "line 3.*`multiLine`"),
    "two documents": ('{\n"a":1\n}\n{\n"a":"secret"\n}', {}, "line 4.*Extra data"),
    "not objects": ('[{"a":1}, "secret"]', {}, "item 2"),
    "keys alike": ('{"a":1}\n{"A":"secret"}', {}, "letter case.*`schema`"),
}


@pytest.mark.parametrize(
    ("reader", "content", "options", "message"),
    [
        pytest.param(reader, *values, id=f"{reader.__name__}: {name}")
        for reader, cases in ((read_csv, CSV_FAULTS), (read_json, JSON_FAULTS))
        for name, values in cases.items()
    ],
)
def test_faults_name_their_cause_and_no_cell(spark, tmp_path, reader, content, options, message):
    with pytest.raises(RuleError, match=message) as raised:
        read(reader, spark, tmp_path, content, options)
    assert "secret" not in str(raised.value).lower()


def test_the_manuals_example(spark, tmp_path):
    page = (ROOT / "docs/text-files.md").read_text(encoding="utf-8")
    spec, content = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    options = yaml.safe_load(spec)["entities"]["PRICES"]["options"]
    table = read(read_csv, spark, tmp_path, content.encode(options["encoding"]), options)
    assert (table.columns, table.decimal_comma) == (("Code", "Item", "Price"), True)
    assert rows_of(table) == [("00501", "Café; large", "3,50"), Bad("00502;Tea")]


def test_a_short_record_keeps_no_part_of_its_line_end(spark, tmp_path):
    table = read(read_csv, spark, tmp_path, 'a,b\r\n1\r\n"2\r",x\r\n', {})
    assert [row.a for row in table.frame.collect()] == ["1", "2\r"]
