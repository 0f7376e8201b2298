"""The parser's complaints, in the words of someone who writes rules."""

import re
from collections.abc import Iterable

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from clouddq_spark.errors import Location, Problem, near_miss

_DESCRIPTIONS = {
    "$END": "the end",
    "BANG": "`!=`",
    "DATE": "a date",
    "NUMBER": "a number",
    "STRING": "a quoted string",
    "TIME": "a time",
    "WORD": "a name",
    "DOLLAR": "a $variable",
    "_AND_BEFORE_GROUP": "`and`",
    "_OPTION_COMMA": "`,`",
}
_GROUPS = {
    "a condition": "`=`, `!=`, `<`, `<=`, `>`, `>=`, `between`, `in`, `matches`, `not`",
    "a value": "`(`, `-`, `empty`, `now()`, `null`, `whitespaces_only`, a $variable, a date, "
    "a name, a number, a quoted string, a time",
    "a parameter": "`of`, a $variable, a name, a quoted string",
    "an operator": "`+`, `-`, `*`, `/`",
}
_CHARACTER_HINTS = {
    '"': "This string is never closed.",
    ";": "Rules are separated by commas.",
    "%": "Write a share as a fraction, such as 0.95.",
    **dict.fromkeys("'`\u2018\u2019\u201c\u201d\u201e", 'Strings stand in straight quotes: "...".'),
}
_KEYWORDS = ("between", "in", "matches", "not", "where", "with", "NULL", "EMPTY")


def explain(error: UnexpectedInput, text: str, file: str, parser: Lark) -> Problem:
    at = Location(file, error.line, error.column)
    if not isinstance(error, UnexpectedToken):
        character = text[error.pos_in_stream or 0]
        shown = character if character.isprintable() else f"U+{ord(character):04X}"
        hint = _CHARACTER_HINTS.get(character, "A name with such a character needs quotes.")
        return Problem(at, f"unexpected character {shown}", hint)
    token, expected = error.token, _described(error.accepts or error.expected or ["$END"], parser)
    previous: Token | None = error.state.value_stack[-1] if error.state.value_stack else None
    if expected == ["`(`"] and isinstance(previous, Token):
        # The word was taken for a function's name, but is far likelier a mistyped value.
        return Problem(
            Location(file, previous.line, previous.column),
            f"expected a value, but found `{previous[:40]}`",
            _misspelt(previous) or 'Values look like 7, 0.5, 24 hours or "text".',
        )
    found = f"`{token[:40]}`"
    if token.type == "$END":
        at, found = Location(file, token.end_line or 1, token.end_column or 1), "the end"
    options = f"{', '.join(expected[:-1])} or {expected[-1]}" if expected[1:] else expected[0]
    return Problem(at, f"expected {options}, but found {found}", _hint(token, text, expected))


def _described(terminals: Iterable[str], parser: Lark) -> list[str]:
    names = {
        _DESCRIPTIONS.get(terminal) or f"`{parser.get_terminal(terminal).pattern.value}`"
        for terminal in terminals
    }
    # Of a keyword's two spellings, one is enough.
    names = {name for name in names if name == name.lower() or name.lower() not in names}
    for group, listed in _GROUPS.items():
        if names >= (members := set(listed.split(", "))):
            names = names - members | {group}
    return sorted(names, key=lambda name: (name.startswith("`") or name == "the end", name))


def _hint(token: Token, text: str, expected: list[str]) -> str:
    before = text[: token.start_pos].rstrip()
    if token.type in ("DATE", "TIME"):
        return "Text of this shape is a date or a time. Put a column of that name in backticks."
    if text.startswith("//", token.start_pos):
        return "Comments start with #."
    if token.type == "RSQB" and before.endswith(","):
        return "Remove the comma before it."
    if token.type == "WORD" and "`,`" in expected and token[0].isupper() and len(token) > 3:
        return _misspelt(token) or "Is a comma missing before it?"
    if "Rules" not in text and "Analyzers" not in text and len(before.split()) < 4:
        return "Rules stand in a list: Rules = [ ... ]"
    keywords = [name.strip("`") for name in expected if re.fullmatch(r"`\w+`", name)]
    if token.type == "WORD" and (close := near_miss(token[:40], keywords, cutoff=0.75)):
        return f"Did you mean `{close}`?"
    return _misspelt((before[-40:].split() or [""])[-1])


def _misspelt(word: str) -> str:
    close = near_miss(word[:40], _KEYWORDS, cutoff=0.8)
    return f"Did you mean `{close}`?" if close and word not in (close, close.lower()) else ""
