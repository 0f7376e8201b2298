"""Merges new rules into a ruleset, by rule type and parameters."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TypeVar

from clouddq_spark.errors import Problem, SpecError
from clouddq_spark.frontends.dqdl.subject import column_name, texts_of
from clouddq_spark.frontends.dqdl.syntax import AnyRule, Composite, Constant, Ruleset

R = TypeVar("R", bound=AnyRule)
V = TypeVar("V")


def upsert(old: Ruleset, new: Ruleset) -> Ruleset:
    """A new rule takes the place, and the comments, of the one it matches; else it comes last."""
    variables = _overridden(old.variables, new.variables)
    return Ruleset(
        _merged(old.rules, new.rules, dict(variables)),
        _merged(old.analyzers, new.analyzers, dict(variables)),
        variables,
        _overridden(old.default_labels, new.default_labels),
        _overridden(old.metadata, new.metadata),
        _overridden(old.data_sources, new.data_sources),
        _both(old.comments, new.comments),
        _both(old.closing_comments, new.closing_comments),
    )


def _merged(
    old: tuple[R, ...], new: tuple[R, ...], variables: Mapping[str, Constant]
) -> tuple[R, ...]:
    places = defaultdict(list)
    for place, rule in enumerate(old):
        places[_key(rule, variables)].append(place)
    rivals = Counter(_key(rule, variables) for rule in new)
    merged, problems = list(old), []
    for rule in new:
        matches = places[key := _key(rule, variables)]
        if not matches:
            merged.append(rule)
        elif len(matches) == rivals[key] == 1:
            kept = _both(old[matches[0]].comments, rule.comments)
            merged[matches[0]] = replace(rule, comments=kept)
        else:
            found = "; ".join(str(old[place]) for place in matches)
            text = f"cannot tell which rule is to replace which: {rule} matches {found}"
            problems.append(Problem(rule.at, text, "Overwrite the ruleset instead."))
    if problems:
        raise SpecError(*problems)
    return tuple(merged)


def _key(rule: AnyRule, variables: Mapping[str, Constant]) -> Hashable:
    if isinstance(rule, Composite):
        return str(rule)
    written = (text for one in rule.parameters for text in texts_of(one.value, variables))
    return (rule.type, *map(column_name, written))


def _overridden(
    old: tuple[tuple[str, V], ...], new: tuple[tuple[str, V], ...]
) -> tuple[tuple[str, V], ...]:
    return tuple(dict(old + new).items())


def _both(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    return (*old, *(comment for comment in new if comment not in old))
