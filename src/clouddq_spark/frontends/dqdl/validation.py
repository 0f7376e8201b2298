"""What the grammar cannot say: which parameters, conditions and clauses suit which rule."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime, time

from clouddq_spark.checks.criteria import counted
from clouddq_spark.errors import Location, Problem, did_you_mean
from clouddq_spark.frontends.dqdl import syntax
from clouddq_spark.frontends.dqdl.signatures import SIGNATURES, Kind, Signature, signature
from clouddq_spark.frontends.dqdl.syntax import Condition, Constant, Labels, Operand, Rule, Ruleset
from clouddq_spark.frontends.dqdl.tree_builder import Sections, place_of

MOST_LABELS, LONGEST_LABEL_KEY, LONGEST_LABEL_VALUE = 10, 128, 256
MOST_EXPANDED_CHARACTERS = 50_000_000
RUN_ON_HINT = "Put a comma between rules, or each in parentheses to combine them."
_METADATA_KEYS = {"Version": False}
_DATA_SOURCE_KEYS = {"Primary": False, "AdditionalDataSources": True}


def of_sections(sections: Sections) -> Iterator[Problem]:
    for entries, is_list in (
        (sections.metadata, _METADATA_KEYS),
        (sections.data_sources, _DATA_SOURCE_KEYS),
    ):
        for key, value in entries or ():
            if key[1:-1] not in is_list:
                yield Problem(place_of(key), f"unknown key {key}", f"Known: {', '.join(is_list)}.")
            elif is_list[key[1:-1]] and not isinstance(value, tuple):
                yield Problem(place_of(key), f"{key} takes a list")
    declared = set()
    for name, value in sections.declarations:
        if str(name) in declared:
            yield Problem(place_of(name), f"the variable {name} is declared twice")
        if name.startswith(("_", ".")):
            yield Problem(place_of(name), f"a variable's name cannot start with {name[0]}")
        if any(re.search(r"\$[A-Za-z_]", item.text) for item in items_of(value)):
            yield Problem(place_of(name), f"the variable {name} cannot refer to another")
        declared.add(str(name))


def of_rules(ruleset: Ruleset, file: Location) -> Iterator[Problem]:
    if not ruleset.rules and not ruleset.analyzers:
        yield Problem(file, "there is no rule and no analyzer", 'Try: Rules = [ IsComplete "id" ]')
    yield from (Problem(file, text) for text in _of_labels(ruleset.default_labels, 0))
    variables = dict(ruleset.variables)
    parts = [part for rule in ruleset.rules for part in rule.walk()]
    for part in parts:
        if part.labels:
            faults = _of_labels(part.labels, len(ruleset.default_labels))
            yield from (Problem(part.at, text) for text in faults)
    rules = [part for part in parts if isinstance(part, Rule)]
    for group, is_analyzer in ((rules, False), (ruleset.analyzers, True)):
        for rule in group:
            yield from _of_rule(rule, is_analyzer)
            yield from _of_variables(rule, variables)
    sizes = {name: sum(len(i.text) + 3 for i in items_of(v)) for name, v in variables.items()}
    uses = (name for rule in (*rules, *ruleset.analyzers) for name in _variables_in(rule))
    if sum(sizes.get(name, 0) for name in uses) > MOST_EXPANDED_CHARACTERS:
        yield Problem(file, f"variables expand to at most {MOST_EXPANDED_CHARACTERS:,} characters")


def runs_on(rule: Rule) -> bool:
    """Whether the next rule seems to have been read as more parameters of this one."""
    return any(str(parameter.value) in SIGNATURES for parameter in rule.parameters[1:])


def items_of(value: Constant) -> tuple[syntax.Written, ...]:
    return value if isinstance(value, tuple) else (value,)


def clock_time(written: str) -> time:
    """Raises ValueError for a time that does not exist."""
    digits, _, half = written.partition(" ")
    # Not `%p`, which follows the locale.
    read = datetime.strptime(digits, "%I:%M" if half else "%H:%M").time()
    return read.replace(hour=read.hour + 12) if half == "PM" else read


def kinds_of(condition: Condition) -> set[Kind]:
    """The kinds that the condition can be read as. None at all if its operands are mixed."""
    kinds = set.intersection(*map(_kinds_of_operand, condition.operands))
    return kinds if condition.relation in ("in", "matches") else kinds - {"string"}


def _kinds_of_operand(operand: Operand) -> set[Kind]:
    match operand:
        case syntax.NULL:
            return {"number", "string", "date"}
        case syntax.Number(text):
            return {"number", "size"} if text.isdigit() else {"number"}
        case syntax.Text() | syntax.Keyword() | syntax.Variable():
            return {"string"}
        case syntax.Quantity(_, unit):
            return {"size"} if unit in syntax.BYTES_IN else {"duration"}
        case syntax.Now(_, syntax.Quantity(_, unit)) if unit in syntax.BYTES_IN:
            return set()
        case syntax.Day() | syntax.TimeOfDay() | syntax.Now():
            return {"date"}
    return {"number"}


def _of_rule(rule: Rule, is_analyzer: bool) -> Iterator[Problem]:
    if rule.type not in SIGNATURES:
        hint = did_you_mean(rule.type[:40], SIGNATURES)
        yield Problem(rule.at, f"unknown rule type {rule.type!r}", hint)
        return
    takes = signature(rule.type, len(rule.parameters))
    faults = [
        *parameter_faults(rule, takes),
        *(_of_analyzer(rule, takes) if is_analyzer else _of_clauses(rule, takes)),
    ]
    hint = "" if is_analyzer else f"For example: {rule.type} {takes.example}"
    if runs_on(rule):
        hint = RUN_ON_HINT
    yield from (Problem(rule.at, f"{rule.type} {fault}", hint) for fault in faults)
    for operand in rule.condition.operands if rule.condition else ():
        if isinstance(operand, syntax.TimeOfDay):
            try:
                clock_time(operand.text)
            except ValueError:
                yield Problem(rule.at, f"{operand} is not a time of day")


def parameter_faults(rule: Rule, takes: Signature) -> Iterator[str]:
    (fewest, most), given = takes.parameters, len(rule.parameters)
    if not fewest <= given <= most:
        bound = "" if fewest == most else "at least " if given < fewest else "at most "
        wanted = counted(fewest if given < fewest else most, "parameter")
        yield f"takes {bound}{wanted}, not {given}"


def _of_analyzer(rule: Rule, takes: Signature) -> Iterator[str]:
    if takes.conditions == ("no",):
        yield "has no metric, so it cannot be an analyzer"
    options = ("bins", "rebin") if rule.type == "Distribution" else ()
    yield from (f"takes no `with {name}`" for name, _ in rule.tags if name not in options)


def _of_clauses(rule: Rule, takes: Signature) -> Iterator[str]:
    if takes.analyzer_only:
        yield "is only an analyzer"
        return
    if not (kinds_of(rule.condition) if rule.condition else {"no"}) & set(takes.conditions):
        yield _wanted_condition(rule, takes)
    if rule.where is not None and not takes.where:
        yield "takes no `where`"
    if rule.where is not None and not rule.where.strip():
        yield "has an empty `where`"
    if rule.threshold and not takes.threshold:
        yield "takes no threshold"
    if rule.threshold and "number" not in kinds_of(rule.threshold):
        yield "needs a number as its threshold"
    if rule.threshold and rule.condition and rule.type == "CustomSql":
        yield "takes a condition or a threshold, not both"


def _wanted_condition(rule: Rule, takes: Signature) -> str:
    wanted = " or ".join(kind for kind in takes.conditions if kind != "no")
    if not wanted:
        return "takes no condition"
    if not rule.condition or kinds_of(rule.condition) or "string" not in takes.conditions:
        return f"needs a {wanted} condition"
    if all("string" in _kinds_of_operand(operand) for operand in rule.condition.operands):
        return f'cannot compare strings with `{rule.condition.operator}`; a date is "YYYY-MM-DD"'
    return 'cannot mix numbers, strings and dates; "YYYY-MM-DD" is a date'


def _variables_in(rule: Rule) -> list[str]:
    operands = [
        *(parameter.value for parameter in rule.parameters),
        *(rule.condition.operands if rule.condition else ()),
        *(value for _, value in rule.tags),
    ]
    return [operand.text for operand in operands if isinstance(operand, syntax.Variable)]


def _of_variables(rule: Rule, variables: Mapping[str, Constant]) -> Iterator[Problem]:
    for name in _variables_in(rule):
        if name not in variables:
            hint = did_you_mean(name[:40], list(variables)[:100])
            yield Problem(rule.at, f"the variable {name} is not declared", hint)
    single: list[Operand] = [parameter.value for parameter in rule.parameters]
    if rule.condition and rule.condition.operator in ("=", "!="):
        single += rule.condition.operands
    for operand in single:
        if isinstance(operand, syntax.Variable) and isinstance(variables.get(operand.text), tuple):
            yield Problem(rule.at, f"{operand} is a list, where one string is needed")


def _of_labels(labels: Labels, inherited: int) -> Iterator[str]:
    if len(labels) + inherited > MOST_LABELS:
        yield f"a rule has at most {MOST_LABELS} labels, the default ones included"
    for key, count in Counter(key for key, _ in labels).items():
        if count > 1:
            yield f"the label {key!r} is given twice"
    if not all(0 < len(key) <= LONGEST_LABEL_KEY for key, _ in labels):
        yield f"a label's key has 1 to {LONGEST_LABEL_KEY} characters"
    if any(len(value) > LONGEST_LABEL_VALUE for _, value in labels):
        yield f"a label's value has at most {LONGEST_LABEL_VALUE} characters"
