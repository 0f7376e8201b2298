"""CSV and JSON files as people save them."""

import bz2
import gzip

import pytest

from clouddq_spark.engine.text_files import read_csv, read_json
from clouddq_spark.runtime.files import locate

AB = ("a", "b")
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
    "empty rows kept": case("a,b\n,\n\n", rows=[(None, None)], keep_empty_rows="true"),
}

JSON = {
    "lines": case(
        '\ufeff{"a":1,"b":"}"}\r\n\r\n{"a":2,"b\n{"a":3}{"a":4}\n{"a":5} x\n7\nnull\n[{"a":6}]\n{} \n',
        rows=[
            (1, "}"),
            *map(Bad, ['{"a":2,"b', '{"a":3}{"a":4}', '{"a":5} x', "7", "null", '[{"a":6}]']),
            (None, None),
        ],
    ),
    "a late field and type": case(
        '{"a":1}\n{"a":2.5,"b":[true]}', rows=[(1.0, None), (2.5, [True])], samplingRatio="0.01"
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
    rows = sorted(table.frame.collect(), key=lambda row: row[table.metadata].file_path)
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
