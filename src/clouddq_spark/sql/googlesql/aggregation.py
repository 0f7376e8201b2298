"""The three kinds of rows that an aggregate can run over: a group, a window and an array."""

from collections.abc import Sequence
from dataclasses import dataclass

from clouddq_spark.sql.googlesql.functions.comparisons import SortKey, in_order, keyed
from clouddq_spark.sql.googlesql.types import array_of, decimal
from clouddq_spark.sql.googlesql.values import Call, Value, let, listed, unsupported


class NeedsRelation(Exception):
    """This subquery cannot be worked out by array functions alone."""


class Rows:
    def aggregate(self, name: str, value: Value, *more: object, distinct: bool = False) -> str:
        """What Spark's aggregate function `name` gives."""
        raise NotImplementedError


class Group(Rows):
    def aggregate(self, name: str, value: Value, *more: object, distinct: bool = False) -> str:
        return f"{name}({'DISTINCT ' * distinct}{listed([value, *more])})"


@dataclass(frozen=True)
class Window(Rows):
    partition: str
    order: str = ""
    frame: str = ""

    def over(self, call: str) -> str:
        return f"{call} OVER ({' '.join(filter(None, [self.partition, self.order, self.frame]))})"

    def aggregate(self, name: str, value: Value, *more: object, distinct: bool = False) -> str:
        if not distinct:
            return self.over(f"{name}({listed([value, *more])})")
        if name == "count" and not self.order and not self.frame:
            # Unlike a set of the values, this is not copied into every row.
            up, down = (
                Window(self.partition, f"ORDER BY {value} {way}").over("dense_rank()")
                for way in ("ASC", "DESC")
            )
            return f"({up} + {down} - 1 - {self.over(f'max(IF({value} IS NULL, 1, 0))')})"
        if name not in _OF_ARRAYS:
            raise unsupported(f"{name.upper()} with both DISTINCT and OVER")
        return _of_array(name, value, f"array_distinct({self.over(f'collect_list({value})')})")


@dataclass(frozen=True)
class Elements(Rows):
    array: str
    variable: str

    def aggregate(self, name: str, value: Value, *more: object, distinct: bool = False) -> str:
        values = f"transform({self.array}, {self.variable} -> {value})"
        known = f"filter({values}, _e -> _e IS NOT NULL)"
        return _of_array(name, value, f"array_distinct({known})" if distinct else known)


def _of_array(name: str, value: Value, array: str) -> str:
    """An aggregate of an array that holds no NULL."""
    if name not in _OF_ARRAYS:
        raise NeedsRelation
    total = decimal(37 - value.type.scale, value.type.scale) if value.kind == "NUMERIC" else None
    type = (total or value.type).spark

    def build(values: Value) -> str:
        def added(term: str, type: str) -> str:
            return (
                f"aggregate({values}, CAST(0 AS {type}), (_s, _e) -> CAST(_s + {term} AS {type}))"
            )

        size = f"nullif(size({values}), 0)"
        mean = f"({added('_e', 'DOUBLE')} / {size})"
        squares = f"transform(array({mean}), _m -> {added('pow(_e - _m, 2)', 'DOUBLE')})[0]"
        sum = f"IF(size({values}) > 0, {added(f'CAST(_e AS {type})', type)}, NULL)"
        return _OF_ARRAYS[name].format(values, size=size, sum=sum, mean=mean, squares=squares)

    return let(array, build)


_OF_ARRAYS = {
    "collect_list": "{}",
    "count": "size({})",
    "min": "array_min({})",
    "max": "array_max({})",
    "sum": "{sum}",
    "avg": "{mean}",
    "var_pop": "({squares} / {size})",
    "var_samp": "({squares} / nullif({size} - 1, 0))",
}


@dataclass(frozen=True)
class Aggregation(Call):
    """A call of an aggregate or window function, with what stands beside its arguments."""

    rows: Rows = Group()  # noqa: RUF009
    distinct: bool = False
    ignore_nulls: bool | None = None
    order: Sequence[SortKey] = ()
    limit: int | None = None

    def of(self, name: str, value: Value, *more: object) -> str:
        return self.rows.aggregate(name, value, *more, distinct=self.distinct)

    def collect(self, value: Value, *, nulls: bool) -> Value:
        """The values in order, as an array that is empty if there are none."""
        if nulls or self.order:
            entry = keyed(value, self.order)
            entry = entry if nulls else f"IF({value} IS NULL, NULL, {entry})"
            sql = in_order(
                self.rows.aggregate("collect_list", Value(entry, value.type)), self.order
            )
            sql = f"array_distinct({sql})" if self.distinct else sql
        else:
            sql = self.of("collect_list", value)
        return Value(
            sql if self.limit is None else f"slice({sql}, 1, {self.limit})", array_of(value.type)
        )
