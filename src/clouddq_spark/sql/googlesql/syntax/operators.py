"""Operators, CASE and EXTRACT."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile

from sqlglot import exp

from clouddq_spark.sql.googlesql.clock import MONTHS, civil, micros
from clouddq_spark.sql.googlesql.coercion import as_kind, unify
from clouddq_spark.sql.googlesql.functions import arrays, comparisons, dates, strings
from clouddq_spark.sql.googlesql.functions.arithmetic import calculate, long_sum, negate
from clouddq_spark.sql.googlesql.functions.comparisons import compare, joined
from clouddq_spark.sql.googlesql.registry import clause, form
from clouddq_spark.sql.googlesql.scopes import Scope
from clouddq_spark.sql.googlesql.syntax.operands import span
from clouddq_spark.sql.googlesql.types import BOOL, INT64, INTERVAL, NULL, TEMPORAL_KINDS
from clouddq_spark.sql.googlesql.values import Call, Value, each, sharing, unsupported

_COMPARISONS = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_LONG_SUM = 3  # This many signs, or more.
_BITWISE = {exp.BitwiseAnd: "&", exp.BitwiseOr: "|", exp.BitwiseXor: "^"}

clause(exp.If, parts="true")
clause(exp.AtTimeZone, parts="zone")
clause(exp.Any)
clause(exp.All)


def condition(node: exp.Expr, scope: Scope) -> Value:
    return as_kind(Call("A condition"), scope.value(node), ["BOOL"])


def _operator(
    node: type[exp.Expr], title: str, build: Callable[..., Value], parts: str = ""
) -> None:
    @form(node, title, parts)
    def translate(found: exp.Expr, scope: Scope) -> Value:
        keys = [key for key in ("this", "expression", "low", "high") if key in found.args]
        return sharing(build, *(scope.value(found.args[key]) for key in keys))


def _negated(value: Value, negate: object = True) -> Value:
    return Value(f"(NOT {value})", BOOL) if negate else value


def _concatenate(left: Value, right: Value) -> Value:
    build = arrays.array_concat if "ARRAY" in (left.kind, right.kind) else strings.concat
    return build(Call("||"), left, right)


def _bitwise(template: str, *given: Value) -> Value:
    integers = [as_kind(Call("A bit operator"), value, ["INT64"]) for value in given]
    return Value(template.format(*integers), INT64)


def _shift(name: str, value: Value, bits: Value) -> Value:
    call = Call("a shift")
    value, bits = (as_kind(call, operand, ["INT64"]) for operand in (value, bits))
    shifted = f"IF({bits} > 63, 0 * {value}, {name}(CAST({value} AS BIGINT), CAST({bits} AS INT)))"
    return Value(call.at_least(0, bits, shifted), INT64)


for _node, _sign in _COMPARISONS.items():
    _operator(_node, f"`{_sign}`", partial(compare, _sign))
for _bit_node, _sign in _BITWISE.items():
    _operator(_bit_node, f"`{_sign}`", partial(_bitwise, f"({{}} {_sign} {{}})"))
_operator(exp.BitwiseNot, "`~`", partial(_bitwise, "(~{})"))
_operator(exp.BitwiseLeftShift, "`<<`", partial(_shift, "shiftleft"))
_operator(exp.BitwiseRightShift, "`>>`", partial(_shift, "shiftrightunsigned"))
_operator(exp.Neg, "", partial(negate, Call("-")))
_operator(exp.DPipe, "`||`", _concatenate, "safe")
_operator(exp.Between, "`BETWEEN`", comparisons.between, "low high")
_operator(exp.NullSafeEQ, "`IS [NOT] DISTINCT FROM`", comparisons.same)
_operator(exp.NullSafeNEQ, "", lambda a, b: _negated(comparisons.same(a, b)))


@form(exp.Add, "`+`")
@form(exp.Sub, "`-`")
def sum_(node: exp.Expr, scope: Scope) -> Value:
    terms: list[tuple[str, exp.Expr]] = []
    while isinstance(node, exp.Add | exp.Sub):
        terms.insert(0, ("+" if isinstance(node, exp.Add) else "-", node.right))
        node = node.left
    if isinstance(node.unnest(), exp.Interval) and terms[0][0] == "+":
        node, terms[0] = terms[0][1], ("+", node)
    total = scope.value(node)
    steps = [(sign, _term(term, scope)) for sign, term in terms]
    exact = list(takewhile(lambda step: _is_exact(step[1]), steps))
    if len(exact) >= _LONG_SUM and _is_exact(total):
        signs, values = zip(("+", total), *exact, strict=True)
        total, steps = sharing(partial(long_sum, list(signs)), *values), steps[len(exact) :]
    for sign, term in steps:
        if isinstance(term, Value):
            total = sharing(partial(_calculate, sign), total, term)
        else:
            total = _add_span(total, term, sign)
    return total


def _term(node: exp.Expr, scope: Scope) -> Value | dates.Span:
    bare = node.unnest()
    return span(bare, scope) if isinstance(bare, exp.Interval) else scope.value(node)


def _is_exact(term: Value | dates.Span) -> bool:
    return isinstance(term, Value) and term.kind in ("INT64", "NUMERIC")


def _add_span(start: Value, term: dates.Span, sign: str) -> Value:
    if start.type == INTERVAL and term.part not in MONTHS:
        return _calculate(sign, start, term.value(Call(sign)))
    start = as_kind(Call(sign), start, ["TIMESTAMP", "DATETIME", "DATE"])
    return dates.add(Call(sign), civil(start) if start.kind == "DATE" else start, term, sign)


def _calculate(sign: str, a: Value, b: Value) -> Value:
    call = Call(sign)
    if sign in "+*" and (b.kind in TEMPORAL_KINDS or (a.type == INT64 and b.type == INTERVAL)):
        a, b = b, a
    if a.kind == "DATE" and b.type in (INT64, NULL) and sign in "+-":
        return dates.add(call, a, dates.Span(b, "DAY"), sign)
    if a.kind in TEMPORAL_KINDS and b.type == INTERVAL and sign in "+-":
        return dates.shift(a, b, sign)
    if (a.kind in TEMPORAL_KINDS or b.kind in TEMPORAL_KINDS) and sign == "-":
        (a, b), _ = unify(call, [a, b])
        return Value(f"({micros(a)} - {micros(b)})", INTERVAL)
    if a.type == INTERVAL and b.type == (INTERVAL if sign in "+-" else INT64) and sign != "/":
        return Value(f"({a} {sign} {b})", INTERVAL)
    return calculate(call, sign, a, b)


_operator(exp.Mul, "`*`", partial(_calculate, "*"))
_operator(exp.Div, "`/`", partial(_calculate, "/"))


@form(exp.And, "`AND`")
@form(exp.Or, "`OR`")
def connective(node: exp.Connector, scope: Scope) -> Value:
    return joined(node.key.upper(), [condition(x, scope) for x in node.flatten(unnest=False)])


@form(exp.Not, "`NOT`")
def negation(node: exp.Not, scope: Scope) -> Value:
    return _negated(condition(node.this, scope))


@form(exp.Is, "`IS [NOT] NULL`, `TRUE`, `FALSE`, `UNKNOWN`", "negate")
def is_(node: exp.Is, scope: Scope) -> Value:
    if isinstance(node.expression, exp.Null):
        test = f"({scope.value(node.this)} IS NULL)"
    else:
        test = f"({condition(node.this, scope)} <=> {condition(node.expression, scope)})"
    return _negated(Value(test, BOOL), node.args.get("negate"))


@form(exp.Like, "`LIKE`, `LIKE ANY`, `LIKE ALL`", "negate")
def like(node: exp.Like, scope: Scope) -> Value:
    def matches(text: Value, pattern: Value) -> Value:
        both = [as_kind(Call("LIKE"), value, ["STRING"]) for value in (text, pattern)]
        return _negated(strings.like(*both), node.args.get("negate"))

    text, right = scope.value(node.this), node.expression
    if isinstance(right, exp.Anonymous) and right.name.upper().endswith(" UNNEST"):
        every = right.name.upper().startswith("ALL")
        patterns = as_kind(Call("LIKE"), scope.value(right.expressions[0]), ["ARRAY"])
        found = each(patterns, partial(matches, text), "forall" if every else "exists")
        return Value(f"IF({patterns} IS NULL, {every}, {found})", BOOL)
    if not isinstance(right, exp.Any | exp.All):
        return matches(text, scope.value(right))
    if isinstance(right.this, exp.Query):
        raise unsupported("LIKE ANY or LIKE ALL with a subquery")
    written = right.this.expressions if isinstance(right.this, exp.Tuple) else [right.this]
    word = "AND" if isinstance(right, exp.All) else "OR"
    return joined(word, [matches(text, scope.value(pattern)) for pattern in written])


@form(exp.Case, "`CASE`", "ifs default")
def case(node: exp.Case, scope: Scope) -> Value:
    branches = node.args["ifs"]
    written = [branch.args["true"] for branch in branches] + [
        node.args.get("default") or exp.Null()
    ]
    (*results, default), type = unify(Call("CASE"), [scope.value(result) for result in written])

    def chosen(tests: list[Value]) -> Value:
        whens = " ".join(f"WHEN {a} THEN {b}" for a, b in zip(tests, results, strict=True))
        return Value(f"(CASE {whens} ELSE {default} END)", type)

    if not node.this:
        return chosen([condition(branch.this, scope) for branch in branches])
    options = [scope.value(branch.this) for branch in branches]
    return sharing(lambda x: chosen([compare("=", x, y) for y in options]), scope.value(node.this))


@form(exp.Extract, "`EXTRACT(part FROM ... [AT TIME ZONE ...])`")
def extract(node: exp.Extract, scope: Scope) -> Value:
    call, source = Call("EXTRACT"), node.expression
    written = [source.this, source.args["zone"]] if isinstance(source, exp.AtTimeZone) else [source]
    value, *zone = map(scope.value, written)
    value, zone = as_kind(call, value, TEMPORAL_KINDS), [as_kind(call, x, ["STRING"]) for x in zone]
    return dates.extract(call, value, dates.read_part(node.this.name), *zone)
