"""DQDL text to a valid syntax tree, or a SpecError that says where and what."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from lark import Lark, UnexpectedInput

from clouddq_spark.errors import Location, Problem, SpecError
from clouddq_spark.frontends.dqdl import traps, validation
from clouddq_spark.frontends.dqdl.syntax import Composite, Ruleset, Variables
from clouddq_spark.frontends.dqdl.syntax_errors import explain
from clouddq_spark.frontends.dqdl.tree_builder import (
    FILE,
    Misplaced,
    Sections,
    TreeBuilder,
    place_of,
)

MOST_CHARACTERS = 5_000_000
DEEPEST_NESTING = 50
_LANDMARKS = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|#[^\r\n]*|[()\n]', re.DOTALL)


class _Comment(NamedTuple):
    line: int
    text: str
    follows_code: bool


def parse(text: str, file: str = "<ruleset>", *, known: Variables = ()) -> Ruleset:
    """The rules may also use the `known` variables, which are declared elsewhere."""
    sections: Sections
    sections, comments = _read(text, file, "ruleset")
    ruleset = Ruleset(
        sections.rules.value if sections.rules else (),
        sections.analyzers.value if sections.analyzers else (),
        tuple((str(name), value) for name, value in sections.declarations),
        sections.default_labels or (),
        tuple((key[1:-1], value) for key, value in sections.metadata or ()),
        tuple((key[1:-1], value) for key, value in sections.data_sources or ()),
    )
    ruleset = _validated(ruleset, file, known, *validation.of_sections(sections))
    first_section = sections.rules or sections.analyzers
    assert first_section
    return _commented(ruleset, comments, first_section.name.line or 0)


def parse_rule(text: str, file: str = "<rule>", *, known: Variables = ()) -> Ruleset:
    """The ruleset of one rule, which is written without `Rules = [...]` around it."""
    return _validated(Ruleset((_read(text, file, "rule")[0],)), file, known)


def read_text(content: bytes, file: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        at = Location(file, content.count(b"\n", 0, error.start) + 1)
        raise SpecError(Problem(at, "the file is not UTF-8 text", "Save it as UTF-8.")) from None


def _validated(ruleset: Ruleset, file: str, known: Variables, *problems: Problem) -> Ruleset:
    in_scope = replace(ruleset, variables=(*known, *ruleset.variables))
    if problems := (*problems, *validation.of_rules(in_scope, Location(file))):
        raise SpecError(*problems)
    for rule in ruleset.rules:
        if isinstance(rule, Composite):
            # Printing puts each operand in parentheses, and must give text that parses.
            _survey(rule.source(), f"{rule.at}, with its operands in parentheses")
    return replace(ruleset, warnings=tuple(traps.warnings(ruleset)))


@cache
def _parser() -> Lark:
    grammar = files("clouddq_spark.frontends.dqdl").joinpath("grammar.lark").read_text("utf-8")
    # The basic lexer reserves keywords everywhere, as AWS's does.
    return Lark(
        grammar, parser="lalr", lexer="basic", start=["ruleset", "rule"], transformer=TreeBuilder()
    )


def _read(text: str, file: str, start: str) -> tuple[Any, list[_Comment]]:
    if len(text) > MOST_CHARACTERS:
        raise SpecError(
            Problem(Location(file), f"a ruleset has at most {MOST_CHARACTERS:,} characters")
        )
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    comments = _survey(text, file)
    FILE.set(file)
    try:
        return _parser().parse(text, start=start), comments
    except Misplaced as error:
        raise SpecError(Problem(place_of(error.token), str(error))) from None
    except UnexpectedInput as error:
        raise SpecError(explain(error, text, file, _parser())) from None


def _survey(text: str, file: str) -> list[_Comment]:
    """Find the comments, and refuse nesting so deep that walking the tree would overflow."""
    comments = []
    depth, line, line_start = 0, 1, 0
    for found in _LANDMARKS.finditer(text):
        mark = found[0]
        depth += (mark == "(") - (mark == ")")
        if depth > DEEPEST_NESTING:
            at = Location(file, line, found.start() - line_start + 1)
            raise SpecError(Problem(at, f"parentheses nest at most {DEEPEST_NESTING} deep"))
        if mark.startswith("#"):
            follows_code = bool(text[line_start : found.start()].strip())
            comments.append(_Comment(line, mark[1:].removeprefix(" ").rstrip(), follows_code))
        elif "\n" in mark:
            line, line_start = line + mark.count("\n"), found.start() + mark.rindex("\n") + 1
    return comments


def _commented(ruleset: Ruleset, comments: list[_Comment], first_section_line: int) -> Ruleset:
    """Give each comment to the rule on its line, or else to the next one."""
    rules: list[Any] = [*ruleset.rules, *ruleset.analyzers]
    starts = [rule.at.line for rule in rules]
    owned = defaultdict(list)
    for line, text, follows_code in comments:
        owner = -1 if line < first_section_line else bisect_right(starts, line) - follows_code
        owned[owner].append(text)
    rules = [replace(r, comments=tuple(owned[n])) if n in owned else r for n, r in enumerate(rules)]
    return replace(
        ruleset,
        rules=tuple(rules[: len(ruleset.rules)]),
        analyzers=tuple(rules[len(ruleset.rules) :]),
        comments=tuple(owned[-1]),
        closing_comments=tuple(owned[len(rules)]),
    )
