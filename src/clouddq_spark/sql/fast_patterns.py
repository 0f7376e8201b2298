"""Spells a Java pattern's character classes out, which makes it faster and no different.

Java looks listed characters up in one table, but tests each range or shorthand in turn.
"""

import re
import string

_SHORTHANDS = {r"\d": string.digits, r"\w": f"{string.ascii_letters}{string.digits}_"}
_RUNS = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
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
    members = re.findall(
        r"\\[dws]|(?:\\.|.)-(?:\\.|.)|\\.|.", found[1][len(opening) : -1], re.DOTALL
    )
    return f"{opening}{''.join(map(_member, members))}]"


def _member(member: str) -> str:
    if member == "-":
        return r"\-"
    for run in _RUNS:
        if len(member) == 3 and member[0] in run and member[2] in run and member[0] <= member[2]:
            return run[run.index(member[0]) : run.index(member[2]) + 1]
    return _SHORTHANDS.get(member, member)
