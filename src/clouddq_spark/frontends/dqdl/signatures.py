"""The rule types: what each takes, and which dimension of quality it speaks for."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["no", "number", "string", "date", "duration", "size"]
"""The kinds of condition. `no` is its absence."""

MANY = 10_000


@dataclass(frozen=True)
class Signature:
    example: str
    """What follows the type's name in a well-formed rule."""
    dimension: str
    parameters: tuple[int, int] = (1, 1)
    """The fewest and the most."""
    conditions: tuple[Kind, ...] = ("number",)
    where: bool = False
    threshold: bool = False
    names_columns: bool = False
    """Each parameter is a column."""
    analyzer_only: bool = False


def _on_columns(
    example: str,
    dimension: str,
    *conditions: Kind,
    parameters: tuple[int, int] = (1, 1),
    threshold: bool = False,
) -> Signature:
    kinds = conditions or ("number",)
    return Signature(example, dimension, parameters, kinds, True, threshold, names_columns=True)


SIGNATURES = {
    "RowCount": Signature("> 0", "VOLUME", (0, 0), where=True),
    "ColumnCount": Signature("= 12", "CONSISTENCY", (0, 0)),
    "ColumnExists": Signature('"id"', "CONSISTENCY", conditions=("no",), names_columns=True),
    "ColumnNamesMatchPattern": Signature('"^[a-z_]+$"', "CONSISTENCY", conditions=("no",)),
    "Completeness": _on_columns('"id" > 0.95', "COMPLETENESS"),
    "IsComplete": _on_columns('"id"', "COMPLETENESS", "no"),
    "Uniqueness": _on_columns('"id" > 0.95', "UNIQUENESS", parameters=(1, MANY)),
    "IsUnique": _on_columns('"id"', "UNIQUENESS", "no", parameters=(1, MANY)),
    "IsPrimaryKey": _on_columns('"id"', "UNIQUENESS", "no", parameters=(1, MANY)),
    "UniqueValueRatio": _on_columns('"id" > 0.95', "UNIQUENESS"),
    "DistinctValuesCount": _on_columns('"depot" > 3', "UNIQUENESS"),
    "Entropy": _on_columns('"depot" > 1', "ACCURACY"),
    "Mean": _on_columns('"qty" > 1', "ACCURACY"),
    "Sum": _on_columns('"qty" > 1', "ACCURACY"),
    "StandardDeviation": _on_columns('"qty" < 10', "ACCURACY"),
    "Variance": _on_columns('"qty" < 100', "ACCURACY"),
    "ColumnCorrelation": _on_columns('"qty" "price" > 0.8', "ACCURACY", parameters=(2, 2)),
    "ColumnLength": _on_columns('"sku" = 8', "VALIDITY"),
    "ColumnValues": _on_columns(
        '"qty" > 0', "VALIDITY", "number", "string", "date", threshold=True
    ),
    "ColumnDataType": _on_columns('"qty" = "Integer"', "VALIDITY", "string", threshold=True),
    "DataFreshness": _on_columns('"day" <= 24 hours', "FRESHNESS", "duration"),
    "CustomSql": Signature(
        '"select count(*) from primary" > 0', "VALIDITY", (1, 1), ("number", "no"), threshold=True
    ),
    "RowCountMatch": Signature('"ref" >= 0.9', "CONSISTENCY"),
    "SchemaMatch": Signature('"ref" = 1', "CONSISTENCY"),
    "ReferentialIntegrity": Signature('"depot" "ref.code" = 1', "CONSISTENCY", (2, 2)),
    "DatasetMatch": Signature('"ref" "id" >= 0.9', "CONSISTENCY", (2, 3)),
    "AggregateMatch": Signature('"sum(qty)" "sum(ref.qty)" = 1', "CONSISTENCY", (2, 2)),
    "DetectAnomalies": Signature('"Mean" "qty"', "ACCURACY", (1, MANY), ("no",)),
    "FileSize": Signature('"in/" > 2 KB', "VOLUME", (0, 1), ("size",), threshold=True),
    "FileFreshness": Signature(
        '"in/" > (now() - 1 days)', "FRESHNESS", (0, 1), ("date",), threshold=True
    ),
    "FileUniqueness": Signature('"in/" = 1', "UNIQUENESS", (0, 1)),
    "FileMatch": Signature('"in/a.csv" in ["<checksum>"]', "CONSISTENCY", (0, 1), ("string",)),
    "AllStatistics": Signature('"qty"', "ACCURACY", names_columns=True, analyzer_only=True),
    "Distribution": Signature('"qty"', "ACCURACY", names_columns=True, analyzer_only=True),
}
_TWO_PATHS = Signature('"in/" "copy/"', "CONSISTENCY", (2, 2), ("no",))


def signature(rule_type: str, parameter_count: int) -> Signature:
    two_paths = rule_type == "FileMatch" and parameter_count > 1
    return _TWO_PATHS if two_paths else SIGNATURES[rule_type]
