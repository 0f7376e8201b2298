"""Warnings of DQDL that is valid, but is unlikely to mean what its writer thinks."""

import re
from collections import Counter
from collections.abc import Iterator

from clouddq_spark.errors import Problem, did_you_mean
from clouddq_spark.frontends.dqdl import syntax
from clouddq_spark.frontends.dqdl.syntax import Operand, Rule, Ruleset
from clouddq_spark.frontends.dqdl.validation import RUN_ON_HINT, runs_on

_FILE_TAGS = ("recentFiles", "uriRegex", "filterOrder", "failFast")
_CHECKSUM_TAGS = (*_FILE_TAGS, "hashAlgorithm", "matchFileName")
_TAGS = {
    "FileSize": _FILE_TAGS,
    "FileFreshness": _FILE_TAGS,
    "FileUniqueness": _CHECKSUM_TAGS,
    "FileMatch": _CHECKSUM_TAGS,
    "DetectAnomalies": (*_CHECKSUM_TAGS, "bins", "rebin"),
}
_FLAGS = ("ignore_case", "matchfilename")
_ONLY_FOR = {
    "ignore_case": "It is for ColumnValues with =, !=, in or not in.",
    "format": 'It is for ColumnDataType with "Date".',
    "timezone": 'It is for times of day, such as "18:40". A date is its midnight in UTC.',
}


def warnings(ruleset: Ruleset) -> Iterator[Problem]:
    for rule in (leaf for top in ruleset.rules for leaf in syntax.leaves(top)):
        for condition in filter(None, (rule.condition, rule.threshold)):
            if any(map(_defies_precedence, condition.operands)):
                yield Problem(
                    rule.at,
                    "DQDL works arithmetic from left to right: 1 + 2 * 3 is 9",
                    "Add parentheses to say which you mean.",
                )
        if runs_on(rule):
            yield Problem(
                rule.at,
                f"this is a single {rule.type} rule, with a rule type among its parameters",
                RUN_ON_HINT,
            )
        if rule.tags:
            yield from _idle_tags(rule)


def _idle_tags(rule: Rule) -> Iterator[Problem]:
    """The language accepts any tag, so a misspelt `threshold` is one too."""
    known = _tags_read(rule)
    for name, value in rule.tags:
        if name.lower() not in map(str.lower, known):
            hint = _ONLY_FOR.get(name.lower()) or did_you_mean(name[:40], [*known, "threshold"])
            yield Problem(rule.at, f"the tag {name} has no effect on this {rule.type} rule", hint)
        elif name.lower() in _FLAGS and not re.fullmatch(r'(?i)"(true|false)"|\$.*', str(value)):
            yield Problem(rule.at, f'the tag {name} is off unless it is "true"')
    for name, count in Counter(name.lower() for name, _ in rule.tags).items():
        if count > 1:
            yield Problem(rule.at, f"the tag {name} is given twice, and only the last counts")


def _tags_read(rule: Rule) -> list[str]:
    known = [*_TAGS.get(rule.type, ())]
    operands = rule.condition.operands if rule.condition else ()
    if any(isinstance(operand, syntax.TimeOfDay) for operand in operands):
        known.append("timeZone")
    if rule.type == "ColumnValues" and rule.condition and rule.condition.relation == "in":
        known.append("IGNORE_CASE")
    if rule.type == "ColumnDataType" and re.search(r"(?i)date|\$", str(rule.condition)):
        known.append("format")
    return known


def _defies_precedence(operand: Operand) -> bool:
    match operand:
        case syntax.Parenthesized(inner):
            return _defies_precedence(inner)
        case syntax.Call(_, arguments):
            return any(map(_defies_precedence, arguments))
        case syntax.Arithmetic(first, steps):
            signs = "".join(sign for sign, _ in steps)
            parts = (first, *(part for _, part in steps))
            return bool(re.search(r"[+-][*/]", signs)) or any(map(_defies_precedence, parts))
    return False
