"""RE2 patterns, as BigQuery reads them, rewritten so that Java's engine gives the same answers."""

import re
from dataclasses import dataclass
from functools import lru_cache

from clouddq_spark.errors import RuleError

MOST_REPEATS = 1000

_SPACE = r"\t\n\f\r "  # Java's \s also takes a vertical tab.
_POSIX = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7F",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1F\x7F",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": r"\w",
    "xdigit": "0-9A-Fa-f",
}
_ANCHORS = {
    "A": r"\A",
    "z": r"\z",
    # Java's own \b counts accented letters as parts of words.
    "b": r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))",
    "B": r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))",
}
_CONTROLS = {"a": "\a", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_CATEGORY = re.compile("C[cfos]?|L[lmotu]?|M[cen]?|N[dlo]?|P[cdefios]?|S[ckmo]?|Z[lps]?")
_SCRIPT = re.compile(
    "Arabic|Armenian|Balinese|Bengali|Bopomofo|Braille|Canadian_Aboriginal|Cherokee|Common|Coptic|"
    "Cyrillic|Devanagari|Ethiopic|Georgian|Glagolitic|Gothic|Greek|Gujarati|Gurmukhi|Han|Hangul|"
    "Hebrew|Hiragana|Inherited|Javanese|Kannada|Katakana|Khmer|Lao|Latin|Malayalam|Mongolian|"
    "Myanmar|Nko|Ogham|Oriya|Runic|Sinhala|Sundanese|Syriac|Tagalog|Tamil|Telugu|Thaana|Thai|"
    "Tibetan|Tifinagh|Vai|Yi"
)
_JAVA_PROPERTY = re.compile(
    r"(Is|In|java|\w+=)[\w -]+|Lower|Upper|ASCII|Alpha|Digit|Alnum|Punct|Graph|Print|Blank|Cntrl|"
    "XDigit|Space|Cn|LC|LD|L1"
)


@dataclass(frozen=True)
class JavaPattern:
    text: str
    groups: int


def to_java(pattern: str, *, strict: bool = True) -> str:
    """`pattern` for Java. Unless `strict`, it may also use what Java has and RE2 lacks."""
    return read_pattern(pattern, strict=strict).text


@lru_cache(maxsize=1024)
def read_pattern(pattern: str, *, strict: bool = True) -> JavaPattern:
    return _Reader(pattern, strict).read()


def _plain(character: str, special: str = r"\.+*?()|[]{}^$") -> str:
    if character in special:
        return "\\" + character
    return character if character.isprintable() else f"\\x{{{ord(character):X}}}"


def _member(character: str) -> str:
    return _plain(character, r"\[]^-&")


class _Reader:
    def __init__(self, pattern: str, strict: bool) -> None:
        self.pattern = pattern
        self.strict = strict
        self.position = 0
        self.flags: list[set[str]] = [set()]  # One set for each open group.
        self.groups = 0
        self.names: dict[str, int] = {}
        self.repeatable = False

    def read(self) -> JavaPattern:
        pieces = []
        while self.position < len(self.pattern):
            pieces.append(self._piece())
        if len(self.flags) > 1:
            raise self._invalid("a ( is not closed")
        return JavaPattern("".join(pieces), self.groups)

    def _take(self, regex: str) -> re.Match[str] | None:
        found = re.compile(regex, re.DOTALL | re.ASCII).match(self.pattern, self.position)
        if found:
            self.position = found.end()
        return found

    def _next(self, problem_at_end: str = "it ends too soon") -> str:
        if found := self._take("."):
            return found[0]
        raise self._invalid(problem_at_end)

    def _invalid(self, problem: str) -> RuleError:
        return RuleError(f"The pattern {self.pattern!r} is not valid: {problem}.")

    def _java_only(self, feature: str) -> None:
        if self.strict:
            raise self._invalid(f"RE2 has no {feature}")

    def _piece(self) -> str:
        flags = self.flags[-1]
        if "x" in flags and self._take(r"\s+|#[^\n]*"):
            return ""
        if found := self._take(r"([*+?]|\{(\d+)(?:,(\d*))?\})([?+]?)"):
            return self._repeat(found)
        character = self._next()
        self.repeatable = character not in "(|"
        if step := {"\\": self._escape, "[": self._set, "(": self._open, ")": self._close}.get(
            character
        ):
            return step()
        return {
            "|": "|",
            ".": r"[\s\S]" if "s" in flags else r"[^\n]",
            "^": r"(?<![^\n])" if "m" in flags else "^",
            "$": r"(?![^\n])" if "m" in flags else r"\z",
        }.get(character) or _plain(character)

    def _repeat(self, found: re.Match[str]) -> str:
        operator, least, most, mode = found.groups()
        if not self.repeatable:
            raise self._invalid(f"{found[0]} has nothing to repeat")
        self.repeatable = False
        counts = [float(count) for count in (least, most) if count]
        if counts != sorted(counts) or any(count >= 2**31 for count in counts):
            raise self._invalid(f"{operator} is not a possible count")
        if any(count > MOST_REPEATS for count in counts):
            self._java_only(f"counts above {MOST_REPEATS}")
        if mode == "+":
            self._java_only("possessive repeats")
        elif "U" in self.flags[-1]:
            mode = "" if mode else "?"
        return f"{operator}{mode}"

    def _open(self) -> str:
        if found := self._take(r"\?(?=[-a-zA-Z:])([imsUxud]*)(?:-([imsUxud]+))?([:)])"):
            return self._change_flags(found[1], found[2] or "", opens=found[3] == ":")
        if found := self._take(r"\?P=(\w+)\)"):
            return self._back_reference(self.names.get(found[1], 0))
        self.flags.append(self.flags[-1])
        if found := self._take(r"\?(<?[=!]|>)"):
            self._java_only("look-around or atomic groups")
            return f"({found[0]}"
        self.groups += 1
        if found := self._take(r"\?P?<(\w+)>"):
            if self.names.setdefault(found[1], self.groups) != self.groups:
                raise self._invalid(f"two groups are called {found[1]}")
        elif self._take(r"\?"):
            raise self._invalid("(? starts no known kind of group")
        return "("

    def _change_flags(self, on: str, off: str, *, opens: bool) -> str:
        if extra := set(on + off) & set("xud"):
            self._java_only(f"flag {min(extra)}")
        flags = (self.flags[-1] if opens else self.flags.pop()) | set(on)
        self.flags.append(flags - set(off))
        # The other flags are written into the pieces that they change.
        java = "-iu" if "i" in off else "iu" if "i" in on else ""
        return f"(?{java}:" if opens else f"(?{java})" if java else ""

    def _close(self) -> str:
        self.flags.pop()
        if not self.flags:
            raise self._invalid("a ) closes nothing")
        return ")"

    def _back_reference(self, group: int) -> str:
        self._java_only("back-references")
        if not 0 < group <= self.groups:
            raise self._invalid("a back-reference names no earlier group")
        self.repeatable = True
        return f"(?:\\{group})"

    def _escape(self) -> str:
        if found := self._take("[AzbB]"):
            return _ANCHORS[found[0]]
        if found := self._take(r"Q(.*?)(?:\\E|\Z)"):
            return "".join(map(_plain, found[1]))
        if found := self._take(r"([1-7](?![0-7])|[89])|k<(\w+)>"):
            return self._back_reference(int(found[1] or self.names.get(found[2], 0)))
        if found := self._take("[ZGRX]"):
            self._java_only(f"\\{found[0]}")
            return f"\\{found[0]}"
        if self._take("s"):
            return f"[{_SPACE}]"
        return self._named_set() or _plain(self._escaped_character())

    def _named_set(self) -> str | None:
        """What follows a backslash, if it is a set, in a form that can stand between brackets."""
        if found := self._take("[dDwWsS]"):
            return {"s": _SPACE, "S": f"[^{_SPACE}]"}.get(found[0], f"\\{found[0]}")
        if found := self._take("[hHV]"):
            self._java_only(f"\\{found[0]}")
            return f"\\{found[0]}"
        if found := self._take(r"([pP])(?:\{(\^?)([^}]*)\}|(\w))"):
            letter = found[1].swapcase() if found[2] else found[1]
            return f"\\{letter}{{{self._property(found[3] or found[4] or '')}}}"
        return None

    def _property(self, name: str) -> str:
        if _CATEGORY.fullmatch(name):
            return name
        if _SCRIPT.fullmatch(name):
            return f"Is{name}"
        if name == "Any":
            return "all"
        if not _JAVA_PROPERTY.fullmatch(name):
            raise self._invalid(f"{name!r} is not a known Unicode category or script")
        self._java_only(f"class {name}")
        return name

    def _escaped_character(self) -> str:
        if found := self._take("0[0-7]{0,2}|[1-7][0-7]{1,2}"):
            return chr(int(found[0], 8))
        if found := self._take(r"x([0-9a-fA-F]{2})|x\{0*((?:10|[0-9a-fA-F])?[0-9a-fA-F]{1,4})\}"):
            return chr(int(found[1] or found[2], 16))
        if found := self._take("u([0-9a-fA-F]{4})|c([@-_])|e"):
            self._java_only(f"\\{found[0][0]}")
            return chr(int(found[1], 16) if found[1] else ord(found[2] or "[") ^ 64)
        character = self._next("it ends in a backslash")
        if character.isalnum() and character not in _CONTROLS:
            raise self._invalid(f"\\{character} means nothing")
        return _CONTROLS.get(character, character)

    def _set(self) -> str:
        opening = "[^" if self._take(r"\^") else "["
        members = [self._set_member()]  # The first may be a ].
        while not self._take(r"\]"):
            members.append(self._set_member())
        return f"{opening}{''.join(members)}]"

    def _set_member(self) -> str:
        if found := self._take(r"\[:(\^?)(\w*):\]"):
            if found[2] not in _POSIX:
                raise self._invalid(f"{found[0]} is not a known class")
            return f"[^{_POSIX[found[2]]}]" if found[1] else _POSIX[found[2]]
        if self._take(r"\\(?=[dDwWsShHVpP])") and (named := self._named_set()):
            return named
        first = self._set_character()
        if not self._take(r"-(?!\])"):
            return _member(first)
        last = self._set_character()
        if last < first:
            raise self._invalid(f"the range {first}-{last} runs backwards")
        return f"{_member(first)}-{_member(last)}"

    def _set_character(self) -> str:
        character = self._next("a [ is not closed")
        return self._escaped_character() if character == "\\" else character
