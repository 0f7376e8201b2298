"""Builds the syntax tree as the parser goes: one method for each rule of `grammar.lark`."""

from contextvars import ContextVar
from dataclasses import replace
from typing import Any, NamedTuple

from lark import Token, Transformer, v_args

from clouddq_spark.errors import Location
from clouddq_spark.frontends.dqdl import syntax
from clouddq_spark.frontends.dqdl.syntax import (
    AnyRule,
    Composite,
    Condition,
    Constant,
    Labels,
    Operand,
    Parameter,
    Rule,
    Text,
    Written,
)

FILE: ContextVar[str] = ContextVar("file")
"""What is being parsed. The parser is slow to build, so all texts and threads share one."""


def place_of(token: Token) -> Location:
    return Location(FILE.get(), token.line, token.column)


class Misplaced(Exception):
    """The grammar allows this token, but the language does not."""

    def __init__(self, token: Token, problem: str) -> None:
        super().__init__(problem)
        self.token = token


class Named(NamedTuple):
    """A value, with the token that names it and says where it stands."""

    name: Token
    value: Any


class Sections(NamedTuple):
    metadata: tuple[Named, ...] | None
    data_sources: tuple[Named, ...] | None
    declarations: tuple[Named, ...]
    default_labels: Labels | None
    rules: Named | None
    analyzers: Named | None


@v_args(inline=True)
class TreeBuilder(Transformer[Token, Any]):
    def _gathered(self, *children: Any) -> tuple[Any, ...]:
        return children

    def _named(self, name: Token, value: Any) -> Named:
        return Named(name, value)

    def _spelled(self, *tokens: Token) -> str:
        return "".join(map(str, tokens))

    metadata = data_sources = declarations = parameters = clauses = list = _gathered
    entry = declaration = label = option = with_clause = _named
    filler = comparator = unit = sign = operator = _spelled

    def ruleset(self, *sections: Any) -> Sections:
        return Sections(*sections)

    def section(self, keyword: Token, *rules: AnyRule) -> Named:
        return Named(keyword, rules)

    def labels(self, *labels: Named) -> Labels:
        return tuple((key[1:-1], value.text) for key, value in labels)

    def any_of(self, *operands: AnyRule) -> Composite:
        return Composite("OR", operands, at=operands[0].at)

    def all_of(self, *operands: AnyRule) -> Composite:
        return Composite("AND", operands, at=operands[0].at)

    def group(self, rule: AnyRule, labels: Labels | None) -> AnyRule:
        return replace(rule, labels=rule.labels + labels) if labels else rule

    def simple_rule(
        self,
        name: Token,
        parameters: tuple[Parameter, ...],
        condition: Condition | None,
        where: str | None,
        clauses: tuple[Named | Labels, ...],
    ) -> Rule:
        withs = [clause for clause in clauses if isinstance(clause, Named)]
        labels = [clause for clause in clauses if not isinstance(clause, Named)]
        thresholds = [clause for clause in withs if clause.name.lower() == "threshold"]
        if len(thresholds) > 1:
            raise Misplaced(thresholds[1].name, "a rule has at most one threshold")
        if len(labels) > 1:
            raise Misplaced(name, "a rule has at most one list of labels")
        return Rule(
            str(name),
            parameters,
            condition,
            where,
            thresholds[0].value if thresholds else None,
            tuple(_tag(*clause) for clause in withs if clause not in thresholds),
            labels=labels[0] if labels else (),
            at=place_of(name),
        )

    def analyzer(self, name: Token, parameters: tuple[Parameter, ...], *options: Named) -> Rule:
        tags = tuple((str(option), value) for option, value in options)
        return Rule(str(name), parameters, tags=tags, at=place_of(name))

    def parameter(self, filler: str | None, value: Written) -> Parameter:
        return Parameter(value, filler or "")

    def where(self, text: Text) -> str:
        return text.text

    def with_list(self, name: Token, items: tuple[Text, ...]) -> Named:
        if name.lower() == "threshold":
            raise Misplaced(name, "a threshold is a number, not a list")
        return Named(name, items)

    def condition(self, operator: str, *operands: Operand) -> Condition:
        if operator.endswith("in"):
            operands = tuple(
                syntax.ListedText(item.text) if isinstance(item, Text) else item
                for item in operands
            )
        return Condition(operator, operands)

    def in_variable(self, operator: str, variable: Operand) -> Condition:
        return Condition(operator, (variable,), bracketed=False)

    def words(self, *tokens: Token) -> str:
        return " ".join(map(str, tokens))

    def text(self, token: Token) -> Operand:
        return Text(token[1:-1])

    def day(self, token: Token) -> Operand:
        return syntax.Day(token[1:-1])

    def time_of_day(self, token: Token) -> Operand:
        return syntax.TimeOfDay(token[1:-1])

    def word(self, token: Token) -> Operand:
        return syntax.Word(str(token))

    def variable(self, token: Token) -> Operand:
        return syntax.Variable(str(token))

    def keyword(self, token: Token) -> Operand:
        return syntax.Keyword(token.upper())

    def number(self, *tokens: Token) -> Operand:
        return syntax.Number("".join(map(str, tokens)))

    def quantity(self, amount: Token, unit: str) -> Operand:
        if not amount.isdigit():
            raise Misplaced(amount, f"{unit} are counted in whole numbers")
        return syntax.Quantity(str(amount), unit)

    def now(self, sign: str = "+", offset: syntax.Quantity | None = None) -> Operand:
        return syntax.Now(sign, offset)

    def arithmetic(self, first: Operand, *rest: Any) -> Operand:
        return syntax.Arithmetic(first, tuple(zip(rest[::2], rest[1::2], strict=True)))

    def call(self, function: Token, *arguments: Operand) -> Operand:
        return syntax.Call(str(function), arguments)

    def parenthesized(self, inner: Operand) -> Operand:
        return syntax.Parenthesized(inner)


def _tag(name: Token, value: Condition | tuple[Text, ...]) -> tuple[str, Constant]:
    match value:
        case tuple():
            return str(name), value
        case Condition("=", (Text() | syntax.Number() | syntax.Variable() as operand,)):
            return str(name), operand
    raise Misplaced(name, f"the tag {name} takes `=` and a string, a number or a list of strings")
