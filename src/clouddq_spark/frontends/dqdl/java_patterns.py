"""Java's regular expressions on a few names, where starting a Spark job would be out of place."""

import re
import string
import unicodedata
import warnings
from collections.abc import Collection

from clouddq_spark.errors import RuleError

_POSIX = {
    "Lower": string.ascii_lowercase,
    "Upper": string.ascii_uppercase,
    "Alpha": string.ascii_letters,
    "Digit": string.digits,
    "Alnum": string.ascii_letters + string.digits,
    "Punct": string.punctuation,
    "Blank": " \t",
    "Space": string.whitespace,
    "XDigit": string.hexdigits,
    "ASCII": "".join(map(chr, range(128))),
}
_TOKEN = re.compile(r"\\Q.*?(?:\\E|$)|\\[pP](?:\{\w+\}|\w)|\\.|\(\?<(?=\w)|\[|\]", re.DOTALL)


def matching(pattern: str, names: Collection[str]) -> set[str]:
    """The names in which the pattern is found."""
    try:
        with warnings.catch_warnings():
            # Python warns of `[a[b]]` and `[a&&b]`, which it would read otherwise than Java.
            warnings.simplefilter("error")
            compiled = re.compile(_for_python(pattern, set("".join(names))), re.ASCII)
    except (re.error, Warning, ValueError, OverflowError, RecursionError) as error:
        raise RuleError(f"The pattern {pattern!r} cannot be used: {error}.") from None
    return set(filter(compiled.search, names))


def _for_python(pattern: str, alphabet: set[str]) -> str:
    in_class = False

    def rewritten(found: re.Match[str]) -> str:
        nonlocal in_class
        token = found[0]
        if token == "[" and in_class:
            raise re.error("nested character classes are not supported")
        if token in "[]":
            in_class = token == "["
        if token.startswith(r"\Q"):
            return re.escape(token[2:].removesuffix(r"\E"))
        if token[:2] in (r"\p", r"\P"):
            # Only the characters of the names matter. NUL keeps the class from being empty.
            members = (c for c in alphabet if _has(c, token[2:].strip("{}")) == (token[1] == "p"))
            listed = r"\x00" + re.escape("".join(members))
            return listed if in_class else f"[{listed}]"
        return {r"\z": r"\Z", "(?<": "(?P<"}.get(token, token)

    return _TOKEN.sub(rewritten, pattern)


def _has(character: str, property: str) -> bool:
    if property in _POSIX:
        return character in _POSIX[property]
    if category := re.fullmatch("(?:Is)?([CLMNPSZ][a-z]?)", property):
        return unicodedata.category(character).startswith(category[1])
    raise re.error(f"the class {property} is not supported")
