"""Makes a text file's cells act as numbers and dates wherever a user's SQL needs one.

A cell stays text everywhere else. One that cannot be read becomes NULL, which fails its row.
"""

import re
from functools import partial

from sqlglot import exp

from clouddq_spark.sql.cell_types import Sort, Sorts, alternatives
from clouddq_spark.sql.drafts import Draft, GoogleSqlDraft, Macro
from clouddq_spark.sql.tables import Spelling
from clouddq_spark.sql.templates import macros

_ORDER: dict[type, str] = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_EQUALITY = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)
_TIMES: tuple[Sort, ...] = ("date", "timestamp", "wall_clock")
_SPARK_TYPES: dict[Sort, str] = {
    "exact": "DECIMAL(38, 18)",
    "float": "DOUBLE",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "wall_clock": "TIMESTAMP_NTZ",
    "boolean": "BOOLEAN",
}

# What functions take, by the names of sqlglot's classes or, where it has none, their own.
_TAKES: dict[str, Sort] = {
    name: sort  # type: ignore[misc]
    for sort, names in {
        "exact": "Sum Neg Mod IntDiv Abs Round Floor Ceil Trunc Sign pmod bround try_sum",
        "float": "Mul Div SafeDivide SafeMultiply SafeAdd SafeSubtract Avg Median Stddev StddevPop "
        "StddevSamp Variance VariancePop Corr CovarPop CovarSamp Skewness Kurtosis Quantile "
        "ApproxQuantile ApproxQuantiles PercentileCont Pow Sqrt Cbrt Exp Ln Log Sin Cos Tan "
        "IsNan IsInf mean std log10 log2 ieee_divide",
        "date": "Year Quarter Month Week WeekOfYear Day DayOfWeek DayOfMonth DayOfYear LastDay "
        "DateAdd DateSub DateDiff DateTrunc TsOrDsAdd AddMonths MonthsBetween UnixDate weekday",
        "timestamp": "Hour Minute Second Extract TimestampAdd TimestampSub TimestampDiff "
        "TimestampTrunc TimeToStr UnixSeconds UnixMillis UnixMicros",
        "wall_clock": "DatetimeAdd DatetimeSub DatetimeDiff DatetimeTrunc",
        "boolean": "And Or Not Where Having CountIf LogicalAnd LogicalOr",
    }.items()
    for name in names.split()
}
_CONVERTS: dict[str, Sort] = {
    **dict.fromkeys(("Date", "TsOrDsToDate"), "date"),
    **dict.fromkeys(("Datetime", "TsOrDsToDatetime"), "wall_clock"),
    "Timestamp": "timestamp",
}
_ADDS_TO_A_TIME = (exp.DateAdd, exp.DateSub, exp.TsOrDsAdd, exp.AddMonths, exp.TimestampAdd)


class CellReader:
    def __init__(self, draft: Draft, sorts: Sorts, spelling: Spelling) -> None:
        self._draft, self._sorts, self._spelling = draft, sorts, spelling
        self._sql = macros("values")
        self._edits: list[tuple[exp.Expr, list[exp.Expr], Macro, str]] = []
        self.columns_read: dict[str, Sort] = {}

    def rewrite(self, *, is_condition: bool) -> None:
        tree = self._draft.tree
        # Operands before what holds them; all is decided first, as editing can move nodes.
        for node in reversed(list(tree.walk())):
            self._visit(node)
        if is_condition:
            self._read(tree, "boolean")
        for edit in self._edits:
            self._draft.replace(*edit)

    def _visit(self, node: exp.Expr) -> None:
        if isinstance(node, (*_ORDER, *_EQUALITY, exp.Between, exp.In)):
            self._comparison(node)
        elif isinstance(node, exp.Add | exp.Sub):
            self._sum(node)
        elif isinstance(node, exp.Cast):
            self._cast(node)
        elif isinstance(node, exp.Min | exp.Max | exp.Greatest | exp.Least | exp.Ordered):
            self._ordering(node)
        elif self._sorts[node] == "cell":
            self._choice(node)
        else:
            self._call(node)

    def _read(self, node: exp.Expr, sort: Sort) -> None:
        node = self._written(node)
        if not self._sorts.is_untyped(node):
            return
        if isinstance(node, exp.Column):
            self.columns_read[node.name] = sort
        self._wrap(node, partial(self.reading, sort=sort), _SPARK_TYPES[sort])

    def reading(self, text: str, sort: Sort) -> str:
        if sort in _TIMES:
            # A user's Spark SQL works in the session's time zone, and GoogleSQL in UTC.
            local = sort == "timestamp" and not isinstance(self._draft, GoogleSqlDraft)
            instant = self._sql.text_instant(text, self._spelling, "" if local else "Z")
            convert = {"date": self._sql.utc_day, "wall_clock": self._sql.utc_wall_clock}
            return str(convert.get(sort, str)(instant))
        if sort == "boolean":
            return str(self._sql.boolean(text))
        number = self._sql.decimal if sort == "exact" else self._sql.double
        return str(number(text, self._spelling))

    def _wrap(self, node: exp.Expr, macro: Macro, type: str) -> None:
        self._edits.append((node, [node], macro, type))

    def _written(self, node: exp.Expr) -> exp.Expr:
        """Looks through DISTINCT, and the conversions that the parser puts around arguments."""
        if isinstance(node, exp.Distinct):
            return self._written(node.expressions[0])
        implied = (
            exp.TsOrDsToDate | exp.TsOrDsToTimestamp | exp.TsOrDsToDatetime | exp.TimeStrToTime
        )
        if isinstance(node, implied) and not node.args.get("format") and not node.meta.get("span"):
            return self._written(node.this)
        return node.unalias() if isinstance(node, exp.Alias) else node

    def _comparison(self, node: exp.Expr) -> None:
        operands = [*node.iter_expressions()]
        if (query := node.args.get("query")) and isinstance(query.this, exp.Select):
            operands = [node.this, *query.this.expressions[:1]]
        if not any(map(self._sorts.is_untyped, operands)):
            return
        orders = not isinstance(node, (*_EQUALITY, exp.In))
        others = [self._other_sort(operand, orders=orders) for operand in operands]
        if wanted := next((sort for sort in _SPARK_TYPES if sort in others), None):
            for operand in operands:
                self._read(operand, "float" if "float" in others else wanted)
        elif all(self._sorts[operand] == "cell" for operand in operands):
            self._compare_cells(node, operands)

    def _other_sort(self, node: exp.Expr, *, orders: bool) -> Sort | None:
        """What a cell must be to be compared with this."""
        if node.is_string and orders:
            if re.match(r"\d{4}-\d\d?-\d\d?($|[ T])", node.name):
                return "timestamp"
            return "float" if re.fullmatch(r"-?([1-9]\d*|0)(\.\d+)?", node.name) else None
        # A double reaches further than a decimal, and holds a short number as exactly.
        if node.is_number and len(node.sql()) <= 15:
            return "float"
        # A cell's time of day counts against a date, as a timestamp's would.
        return "timestamp" if self._sorts[node] == "date" else self._sorts[node]

    def _compare_cells(self, node: exp.Expr, operands: list[exp.Expr]) -> None:
        values: dict[str, object] = {"spelling": self._spelling}
        if isinstance(node, exp.Between):
            macro, values["negated"] = self._sql.cell_between, self._draft.says_not_between(node)
        elif type(node) in _ORDER:
            macro, values["operator"] = self._sql.compare_cells, _ORDER[type(node)]
        elif isinstance(node, exp.EQ | exp.NEQ) and self._sorts.same_row(*operands):
            macro, values["negated"] = self._sql.equal_cells, isinstance(node, exp.NEQ)
        else:
            return
        self._edits.append((node, operands, partial(macro, **values), "BOOLEAN"))

    def _sum(self, node: exp.Binary) -> None:
        for operand, other in ((node.left, node.right), (node.right, node.left)):
            if isinstance(other, exp.Interval):
                self._read(operand, "timestamp")
            elif (sort := self._sorts[other]) in _TIMES and isinstance(node, exp.Sub):
                self._read(operand, sort or "date")
            else:
                self._read(operand, "float" if sort == "float" else "exact")

    def _cast(self, node: exp.Cast) -> None:
        sort = self._sorts[node]
        if not self._sorts.is_untyped(node.this) or sort in ("text", "cell", None):
            return
        if sort in _TIMES and self._spelling.dates:
            self._read(node.this, sort or "date")
        elif isinstance(self._draft, GoogleSqlDraft):
            node.args["safe"] = True
        else:
            target = node.to.sql("spark")
            digits = partial(self._sql.plain_digits, spelling=self._spelling)
            spelt = digits if sort in ("exact", "float") else str
            self._wrap(node.this, lambda text: f"try_cast({spelt(text)} AS {target})", target)

    def _ordering(self, node: exp.Expr) -> None:
        operands = [node.this] if isinstance(node, exp.Ordered) else alternatives(node)
        if not any(self._sorts[operand] == "cell" for operand in operands):
            return
        # Text that is no number or time must lose to any that is.
        rest = "0" if isinstance(node, exp.Max | exp.Greatest) or node.args.get("desc") else "2"
        for operand in operands:
            self._wrap(
                operand,
                lambda x: self._sql.sort_key(f"string({x})", self._spelling, rest),
                "STRING",
            )
        if not isinstance(node, exp.Ordered):
            while node.arg_key == "this" and isinstance(node.parent, exp.Window | exp.Filter):
                node = node.parent
            self._wrap(node, self._sql.from_sort_key, "STRING")

    def _choice(self, node: exp.Expr) -> None:
        """In `coalesce(cell, 0)` the 0 becomes text, so that a bad cell is not taken for NULL."""
        others = [node.expression] if isinstance(node, exp.Nullif) else alternatives(node)
        for other in others:
            if self._sorts[other] not in ("cell", "text", None):
                self._wrap(other, lambda value: f"CAST({value} AS STRING)", "STRING")
        self._conditions(node)

    def _conditions(self, node: exp.Expr) -> None:
        if isinstance(node, exp.If):
            is_branch = node.arg_key == "ifs" and node.parent is not None
            subject = node.parent.this if node.parent and is_branch else None
            if subject is None:
                self._read(node.this, "boolean")
            elif (
                node.index == 0
                and (sort := self._other_sort(node.this, orders=False)) in _SPARK_TYPES
            ):
                self._read(subject, sort or "float")

    def _call(self, node: exp.Expr) -> None:
        self._conditions(node)
        name = node.name.lower() if isinstance(node, exp.Anonymous) else type(node).__name__
        sort = _TAKES.get(name)
        is_implied = not isinstance(self._draft, GoogleSqlDraft) and "span" not in node.meta
        if name in _CONVERTS and not is_implied and len([*node.iter_expressions()]) == 1:
            sort = _CONVERTS[name]
        if sort == "date" and re.search("hour|minute|second", node.text("unit"), re.IGNORECASE):
            sort = "timestamp"
        operands = [operand for operand in node.iter_expressions() if sort]
        if not any(self._sorts.is_untyped(self._written(operand)) for operand in operands):
            return
        for operand in operands:
            if isinstance(node, _ADDS_TO_A_TIME) and operand.arg_key == "expression":
                if self._sorts.is_untyped(operand):
                    self._wrap(operand, lambda text: f"try_cast({text} AS INT)", "BIGINT")
            elif sort:
                self._read(operand, sort)
        if isinstance(node, exp.Mul | exp.Div):
            self._wrap(node, self._sql.fifteen_digits, "DOUBLE")
