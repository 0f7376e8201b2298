"""Spells a Java pattern's character classes out, which makes it faster and no different.

Java looks listed characters up in one table, but tests each range or shorthand in turn.
"""

import re
import string

_SHORTHANDS = {r"\d": string.digits, r"\w": f"{string.ascii_letters}{string.digits}_"}
_MEMBER = r"\\.|[0-9]-[0-9]|[a-z]-[a-z]|[A-Z]-[A-Z]|."
_SIMPLE_CLASS = r"\[\^?(?:[^\[\]\\&]|\\[^A-Za-z0-9]|\\[dws])+\]"


def spelt_out(pattern: str) -> str:
    # Flags and quoting change what a class means, and so does one class inside another.
    outside_classes = re.sub(rf"\\.|{_SIMPLE_CLASS}", "", pattern, flags=re.DOTALL)
    if re.search(r"\(\?[a-zA-Z-]|\\[Qc]", pattern) or "[" in outside_classes:
        return pattern
    return re.sub(rf"\\.|({_SIMPLE_CLASS})", _class, pattern, flags=re.DOTALL)


def _class(found: re.Match[str]) -> str:
    if not found[1]:
        return found[0]
    opening = "[^" if found[1].startswith("[^") else "["
    members = re.findall(_MEMBER, found[1][len(opening) : -1], re.DOTALL)
    # A hyphen in the middle makes some other range, whose ends must stay where they are.
    if "-" in members[1:-1]:
        return found[0]
    return f"{opening}{''.join(map(_spelt_out, members))}]"


def _spelt_out(member: str) -> str:
    if len(member) == 3:
        return "".join(map(chr, range(ord(member[0]), ord(member[2]) + 1))) or member
    return _SHORTHANDS.get(member, member)
