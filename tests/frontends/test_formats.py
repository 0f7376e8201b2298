import pytest

from clouddq_spark.frontends.formats import format_of
from clouddq_spark.runtime.files import locate


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.YML", "", "clouddq"),
        ("a.zip", "PK", "clouddq"),
        ("a.yaml", "rules: {A: {}}", "clouddq"),
        ("a.yaml", "rules: [A]\nrule_bindings: {}", "clouddq"),
        ("a", "x-shared: 1\nentities: {}", "clouddq"),
        ("a.yaml", "# Was rule_bindings:\nrules: # ours\n- nonNullExpectaton: {}", "dataplex"),
        ("a", "\ufeff# a: b\r\n\r\nrules:\r\n  - {}", "dataplex"),
        ("a.txt", '{"rules": []}', "dataplex"),
        ("a.yaml", "# a\rrules:\r- {}", "dataplex"),
        ("a.DQDL", "rules: []", "dqdl"),
        ("a.txt", '# note: x\nRules = [ IsComplete "a: b" ]', "dqdl"),
        ("a.txt", 'v = "rule_bindings:" Rules = [ IsComplete $v ]', "dqdl"),
    ],
)
def test_format_of(tmp_path, name, text, expected):
    (tmp_path / name).write_bytes(text.encode())
    assert format_of(locate(tmp_path / name)) == expected
