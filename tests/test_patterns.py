import pytest

from clouddq_spark.errors import RuleError
from clouddq_spark.sql.patterns import to_java
from clouddq_spark.sql.quoting import literal

# Pattern, a text in which RE2 finds it, and one in which it does not.
SEARCHES = [
    ("^a$", "a", "a\n"),
    ("(?m)^b$", "a\nb\nc", "a\rb\rc"),
    ("(?m)^$", "a\n", "a"),
    ("(?m:a$)|b$", "a\nx", "b\nx"),
    ("a.b", "a\rb", "a\nb"),
    ("(?s)a.b", "a\nb", "ab"),
    ("((?s)a).b", "a b", "a\nb"),
    (r"^\s$", "\f", "\v"),
    (r"^[^\S\n]$", "\t", "\n"),
    (r"\v", "\v", "\n"),
    (r"\bcaf\b", "café", "cafe"),
    (r"a\B", "ab", "aé"),
    ("^[[:alpha:][:digit:]]+$", "a1", "é"),
    ("^[[:^alpha:]]$", ":", "a"),
    ("^[[:punct:]]+$", "[\\]`~", "a"),
    ("^[a[b]$", "[", "]"),
    ("^[a&&b]$", "&", "c"),
    ("^[]-]+$", "]-", "a"),
    (r"^[\w-.]+$", "a-.", ","),
    ("(?i)^école$", "ÉCOLE", "ecole"),
    ("(?i)a(?-i)b", "Ab", "AB"),
    (r"^\pL\p{Lu}\PN$", "éÉx", "éé1"),
    (r"^\p{Greek}\p{^Greek}\p{Any}$", "λa\n", "λλa"),
    (r"^\Qa.[\E+$", "a.[[", "ab["),
    ("^a{,2}{$", "a{,2}{", "aa"),
    ("^{a}$", "{a}", "a"),
    ("^(?P<first_part>a){2}$", "aa", "a"),
    (r"^\101\x41\x{1F600}\0$", "AA😀\0", "AA"),
]
WITH_JAVA_EXTRAS = [
    (r"^(?=.*\d)(?!x)\w+$", "a1", "a1\n"),
    (r"^(?<d>\d)\k<d>\1(?P=d)$", "1111", "1112"),
    (r"^a++\h\p{Alpha}\u00e9$", "aa bé", "aabé"),
    ("(?x) a \\  b # remark", "a b", "ab"),
    ("^a{1001}$", "a" * 1001, "a"),
]


def test_searches_have_re2s_meaning(spark):
    cases = [(to_java(pattern), *texts) for pattern, *texts in SEARCHES]
    cases += [(to_java(pattern, strict=False), *texts) for pattern, *texts in WITH_JAVA_EXTRAS]
    tests = ", ".join(
        f"{literal(found)} RLIKE {literal(java)} AND NOT {literal(missed)} RLIKE {literal(java)}"
        for java, found, missed in cases
    )
    results = spark.sql(f"SELECT array({tests})").first()[0]
    assert [case for case, right in zip(cases, results, strict=True) if not right] == []


@pytest.mark.parametrize(
    ("pattern", "java"),
    [
        (r"^\d{3}-[A-Z]+(?:x|y)*?$", r"^\d{3}-[A-Z]+(?:x|y)*?\z"),
        ("(?U)a+b+?", "a+?b+"),
    ],
)
def test_plain_patterns_stay_plain(pattern, java):
    assert to_java(pattern) == java


@pytest.mark.parametrize("pattern", [pattern for pattern, *_ in WITH_JAVA_EXTRAS])
def test_what_re2_lacks_is_refused_when_strict(pattern):
    with pytest.raises(RuleError, match="RE2 has no"):
        to_java(pattern)


@pytest.mark.parametrize(
    "pattern",
    ["(a", "a)", "[a", "[]", "*a", "a**", "a{2,1}", "[z-a]", "a\\", r"\y", r"\p{Foo}", "[[:x:]]"],
)
def test_invalid_patterns(pattern):
    with pytest.raises(RuleError, match="is not valid"):
        to_java(pattern, strict=False)
