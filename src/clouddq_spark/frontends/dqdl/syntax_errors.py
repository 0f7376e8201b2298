"""The parser's complaints, in the words of someone who writes rules."""

import unicodedata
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
_CHARACTER_HINTS = {
    '"': "This string is never closed.",
    ";": "Rules are separated by commas.",
    "%": "Write a share as a fraction, such as 0.95.",
    **dict.fromkeys("'`\u2018\u2019\u201c\u201d\u201e", 'Strings stand in straight quotes: "...".'),
}


def explain(error: UnexpectedInput, text: str, file: str, parser: Lark) -> Problem:
    at = Location(file, error.line, error.column)
    if not isinstance(error, UnexpectedToken):
        character = text[error.pos_in_stream or 0]
        shown = character if character.isprintable() else unicodedata.name(character, "control")
        hint = _CHARACTER_HINTS.get(character, "A name with such a character needs quotes.")
        return Problem(at, f"unexpected character {shown}", hint)
    token, accepted = error.token, error.accepts or error.expected
    if token.type == "$END":
        at, found = Location(file, token.end_line or 1, token.end_column or 1), "the end"
    else:
        found = f"`{token[:40]}`"
    expected = _described(accepted, parser)
    options = f"{', '.join(expected[:-1])} or {expected[-1]}" if expected[1:] else expected[0]
    return Problem(at, f"expected {options}, but found {found}", _hint(token, text, expected))


def _described(terminals: Iterable[str], parser: Lark) -> list[str]:
    names = {
        _DESCRIPTIONS.get(terminal) or f"`{parser.get_terminal(terminal).pattern.value}`"
        for terminal in terminals
    }
    # Of a keyword's two spellings, one is enough.
    return sorted(name for name in names if name == name.lower() or name.lower() not in names)


def _hint(token: Token, text: str, expected: list[str]) -> str:
    before = text[: token.start_pos].rstrip()
    if token.type in ("DATE", "TIME"):
        return "Text of this shape is a date or a time. Put a column of that name in backticks."
    if text.startswith("//", token.start_pos) or (token == "/" and before.endswith("/")):
        return "Comments start with #."
    if token == "]" and before.endswith(","):
        return "Remove the comma before it."
    if "Rules" not in text and "Analyzers" not in text and expected[0] in ("`=`", "`[`"):
        return "Rules stand in a list: Rules = [ ... ]"
    keywords = [name.strip("`") for name in expected if name.strip("`").isalpha()]
    close = near_miss(before.rpartition(" ")[2][-40:], ["between", "in", "matches", "where"], 1)
    close = near_miss(token[:40], keywords, cutoff=0.75) or close
    return f"Did you mean `{close}`?" if close and not before.endswith(close) else ""
