"""BigQuery's types, and the Spark types that hold them."""

from dataclasses import dataclass

from sqlglot import exp

from clouddq_spark.sql.quoting import MOST_DECIMAL_DIGITS, ident


@dataclass(frozen=True)
class Type:
    kind: str
    # A struct's fields, or an array's one element. A field without a name has "".
    fields: tuple[tuple[str, "Type"], ...] = ()
    precision: int = 0
    scale: int = 0

    @property
    def element(self) -> "Type":
        return self.fields[0][1]

    @property
    def whole_digits(self) -> int:
        return self.precision - self.scale

    @property
    def spark_names(self) -> list[str]:
        return distinct_names([name for name, _ in self.fields])

    @property
    def spark(self) -> str:
        if self.kind == "NUMERIC":
            return f"DECIMAL({self.precision}, {self.scale})"
        if self.kind == "ARRAY":
            return f"ARRAY<{self.element.spark}>"
        if self.kind == "STRUCT":
            pairs = zip(self.spark_names, self.fields, strict=True)
            return f"STRUCT<{', '.join(f'{ident(n)}: {type.spark}' for n, (_, type) in pairs)}>"
        return _SPARK_NAMES.get(self.kind, self.kind)


def array_of(element: Type) -> Type:
    return Type("ARRAY", (("", element),))


def decimal(whole_digits: int, scale: int) -> Type:
    return Type("NUMERIC", precision=min(whole_digits + scale, MOST_DECIMAL_DIGITS), scale=scale)


def full_width(*numbers: Type) -> Type:
    """The type that BigQuery gives a result of these decimals."""
    return BIGNUMERIC if any(number.scale > NUMERIC.scale for number in numbers) else NUMERIC


def distinct_names(names: list[str], reserved: tuple[str, ...] = ()) -> list[str]:
    """Spark needs a name of its own for each column or field, where BigQuery does not."""
    taken = {"", *reserved}
    distinct = []
    for position, name in enumerate(names, 1):
        distinct.append(f"_{name}_{position}" if name.lower() in taken else name)
        taken.add(name.lower())
    return distinct


NULL, BOOL, INT64, FLOAT64, STRING, BYTES = map(
    Type, ["NULL", "BOOL", "INT64", "FLOAT64", "STRING", "BYTES"]
)
DATE, DATETIME, TIME, TIMESTAMP, INTERVAL, JSON = map(
    Type, ["DATE", "DATETIME", "TIME", "TIMESTAMP", "INTERVAL", "JSON"]
)
NUMERIC = decimal(29, 9)
BIGNUMERIC = decimal(20, 18)
FLOAT32 = Type("FLOAT32")  # Widened as soon as it is read.
FOREIGN = Type("FOREIGN")  # A Spark type that BigQuery lacks, such as a map.
TEMPORAL_KINDS = ("TIMESTAMP", "DATETIME", "DATE", "TIME")

_SPARK_NAMES = {
    "NULL": "VOID",
    "BOOL": "BOOLEAN",
    "INT64": "BIGINT",
    "FLOAT32": "FLOAT",
    "FLOAT64": "DOUBLE",
    "BYTES": "BINARY",
    "DATETIME": "TIMESTAMP_NTZ",
    "TIME": "TIMESTAMP_NTZ",  # On 1970-01-01.
    "INTERVAL": "BIGINT",  # Microseconds.
    "JSON": "STRING",
}
_COMMON = {
    **dict.fromkeys(["TINYINT", "SMALLINT", "INT", "BIGINT"], INT64),
    **dict.fromkeys(["TEXT", "VARCHAR", "CHAR"], STRING),
    **dict.fromkeys(["BINARY", "VARBINARY"], BYTES),
    "BOOLEAN": BOOL,
    "DOUBLE": FLOAT64,
    "DATE": DATE,
    "TIMESTAMPTZ": TIMESTAMP,
}
_IN_SPARK = _COMMON | {
    "NULL": NULL,
    "FLOAT": FLOAT32,
    "DECIMAL": decimal(10, 0),
    "TIMESTAMP": TIMESTAMP,
    "TIMESTAMPLTZ": TIMESTAMP,
    "TIMESTAMPNTZ": DATETIME,
}
_IN_BIGQUERY = _COMMON | {
    "FLOAT": FLOAT64,
    "DECIMAL": NUMERIC,
    "BIGDECIMAL": BIGNUMERIC,
    "TIMESTAMP": DATETIME,  # sqlglot's name for it.
    "TIME": TIME,
    "JSON": JSON,
}


def from_spark(written: exp.DataType) -> Type:
    return _read(written, _IN_SPARK)


def from_bigquery(written: exp.DataType) -> Type:
    return _read(written, _IN_BIGQUERY)


def _read(written: exp.Expr, scalars: dict[str, Type]) -> Type:
    if isinstance(written, exp.ColumnDef):
        return _read(written.args["kind"], scalars)
    name, parts = written.this.name, written.expressions
    if name == "ARRAY" and parts:
        return array_of(_read(parts[0], scalars))
    if name == "STRUCT":
        names = [part.name if isinstance(part, exp.ColumnDef) else "" for part in parts]
        return Type(name, tuple(zip(names, (_read(p, scalars) for p in parts), strict=True)))
    if name.endswith("DECIMAL") and parts:
        precision, scale, *_ = [*(int(part.name) for part in parts), 0]
        return decimal(precision - scale, min(scale, MOST_DECIMAL_DIGITS))
    return scalars.get(name, FOREIGN)
