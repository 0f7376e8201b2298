"""Date formats such as `dd/MM/yyyy`, as regular expressions.

Spark's own parser will not do: by its settings it raises on some bad dates, and moves others.
"""

import re
from dataclasses import dataclass

from clouddq_spark.errors import RuleError

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def _names(names: str, length: int | None = None) -> str:
    return "(?i:" + "|".join(name[:length] for name in names.split()) + ")"


_FIELDS = {
    "y": ("year", r"\d{1,4}"),
    "yy": ("short_year", r"\d\d"),
    "yyyy": ("year", r"\d{4}"),
    "M": ("month", r"\d\d?"),
    "MM": ("month", r"\d\d"),
    "MMM": ("month_name", _names(_MONTHS, 3)),
    "MMMM": ("month_name", _names(_MONTHS)),
    "d": ("day", r"\d\d?"),
    "dd": ("day", r"\d\d"),
    "H": ("hour", r"[01]?\d|2[0-3]"),
    "HH": ("hour", r"[01]\d|2[0-3]"),
    "h": ("hour", r"0?[1-9]|1[0-2]"),
    "hh": ("hour", r"0[1-9]|1[0-2]"),
    "m": ("minute", r"[0-5]?\d"),
    "mm": ("minute", r"[0-5]\d"),
    "s": ("second", r"[0-5]?\d"),
    "ss": ("second", r"[0-5]\d"),
    "a": ("half_day", "[AaPp][Mm]"),
    "X": ("zone", r"Z|[+-]\d\d(?:\d\d)?"),
    "XX": ("zone", r"Z|[+-]\d{4}"),
    "XXX": ("zone", r"Z|[+-]\d\d:\d\d"),
    "Z": ("zone", r"Z|[+-]\d{4}"),
    "EEE": ("weekday", _names(_DAYS, 3)),
    "EEEE": ("weekday", _names(_DAYS)),
    "T": ("separator", "T"),
    **{"S" * digits: ("fraction", rf"\d{{{digits}}}") for digits in range(1, 10)},
}


@dataclass(frozen=True)
class DatePattern:
    regex: str
    groups: dict[str, int]
    """The regex's group for each part that the format has."""


def date_pattern(format: str) -> DatePattern:
    regex, groups = "", dict[str, int]()
    for token in re.finditer(r"'([^']*)'|([A-Za-z])\2*|.", format, re.DOTALL):
        if not token[2]:
            text = token[0] if token[1] is None else token[1] or "'"
            regex += re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
            continue
        # Java's Y and D, the week's year and the year's day, are never what is meant.
        letters = token[0].replace("Y", "y").replace("D", "d")
        if letters not in _FIELDS or _FIELDS[letters][0] in groups:
            raise _unreadable(format, f"{token[0]!r} is unknown or repeated")
        part, digits = _FIELDS[letters]
        regex += f"({digits})"
        groups[part] = len(groups) + 1
    if not groups or "%" in format:
        raise _unreadable(format, "it is not in Java's letters")
    if "minute" in groups and not groups.keys() & {"hour", "second"}:
        raise _unreadable(format, "mm is the minute, and MM the month")
    return DatePattern(rf"\A{regex}\z", groups)


def _unreadable(format: str, reason: str) -> RuleError:
    return RuleError(f"Bad date format {format!r}: {reason}. Write it like dd/MM/yyyy HH:mm:ss.")
