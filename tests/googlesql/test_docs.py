"""docs/googlesql.md ends in a list made from the registry. Run this module to update it."""

from collections import defaultdict

from clouddq_spark.sql.googlesql.functions.date_formats import ELEMENTS
from clouddq_spark.sql.googlesql.registry import FORMS, FUNCTIONS
from tests.conftest import ROOT
from tests.googlesql.harness import values

PAGE = ROOT / "docs" / "googlesql.md"
MARK = "<!-- Written by `python -m tests.googlesql.test_docs`. -->\n"
TITLES = {"json": "JSON", "net": "Network", "regexes": "Regular expressions"}


def quoted(words):
    return ", ".join(f"`{word}`" for word in sorted(words))


def supported():
    families = defaultdict(list)
    for function in FUNCTIONS.values():
        title = TITLES.get(function.family) or function.family.replace("_", " ").capitalize()
        families[title].append(function.name)
    titles = [form.title for form in FORMS.values() if form.title]
    signs = [title.strip("`") for title in titles if not any(map(str.isalpha, title))]
    return "\n".join(
        [
            "\n### Functions\n\n| Family | Functions |\n|---|---|",
            *(f"| {title} | {quoted(names)} |" for title, names in sorted(families.items())),
            "\n### Format elements\n\n| In | Elements |\n|---|---|",
            *(f"| `{use}_DATE` and its kin | {quoted(all)} |" for use, all in ELEMENTS.items()),
            f"\n### Syntax\n\n- {quoted(signs)}",
            *(f"- {title}" for title in sorted(titles) if title.strip("`") not in signs),
            "",
        ]
    )


def current_page():
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + supported()


def test_the_list_is_current():
    assert PAGE.read_text(encoding="utf-8") == current_page()


def test_the_examples_are_true(spark, schema):
    examples = PAGE.read_text(encoding="utf-8").split("```sql\n")[1].split("```")[0].splitlines()
    assert values(spark, schema, examples) == [True] * len(examples)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
