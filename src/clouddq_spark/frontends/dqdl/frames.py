"""Rules as rows of `rule_type`, `parameter` and `expression`, as awswrangler lays them out."""

from typing import Any

from clouddq_spark.errors import Location, Problem, SpecError
from clouddq_spark.frontends.dqdl.parser import parse_rule
from clouddq_spark.frontends.dqdl.signatures import SIGNATURES
from clouddq_spark.frontends.dqdl.syntax import AnyRule, Composite, Ruleset, Variables

COLUMNS = ("rule_type", "parameter", "expression")
COMPOSITE = "Composite"
Row = tuple[str, str | None, str | None]


def to_row(rule: AnyRule) -> Row:
    if isinstance(rule, Composite):
        return COMPOSITE, None, rule.source()
    parameters = " ".join(map(str, rule.parameters))
    expression = rule.source().removeprefix(f"{rule.type} {parameters}").strip()
    return rule.type, parameters or None, expression or None


def from_frame(frame: Any, known: Variables = ()) -> Ruleset:
    """The rules in a pandas or a Spark frame."""
    rules: list[AnyRule] = []
    problems: list[Problem] = []
    for number, cells in enumerate(_rows(frame), 1):
        try:
            if any(cells):
                rules += parse_rule(_as_text(*cells), f"row {number}", known=known).rules
        except SpecError as error:
            at = Location(f"row {number}")
            problems += [Problem(at, problem.text, problem.hint) for problem in error.problems]
    if not rules and not problems:
        problems.append(Problem(None, "the frame holds no rule"))
    if problems:
        raise SpecError(*problems)
    return Ruleset(tuple(rules))


def _rows(frame: Any) -> list[list[str]]:
    names = [str(name).strip().lower() for name in getattr(frame, "columns", ())]
    if not set(COLUMNS) <= set(names):
        wanted = f"rules are DQDL text, or a frame with the columns {', '.join(COLUMNS)}"
        raise SpecError(Problem(None, wanted))
    # Asked of the class, since a Spark Connect frame takes any name for a column.
    if hasattr(type(frame), "itertuples"):
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    else:
        rows = frame.collect()
    places = [names.index(column) for column in COLUMNS]
    return [["" if row[n] is None else str(row[n]).strip() for n in places] for row in rows]


def _as_text(rule_type: str, parameter: str, expression: str) -> str:
    takes_one = rule_type in SIGNATURES and SIGNATURES[rule_type].parameters[1] == 1
    if takes_one and parameter and '"' not in parameter and not parameter.startswith("$"):
        parameter = f'"{parameter}"'
    return f"{'' if rule_type == COMPOSITE else rule_type} {parameter} {expression}"
