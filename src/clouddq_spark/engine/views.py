"""Sends SQL to Spark with the run's tables in it, and leaves no view behind."""

import re
import uuid
from dataclasses import dataclass
from itertools import count

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import ArrayType, DataType, MapType, StructField, StructType

from clouddq_spark.sql.quoting import ident, without_variables
from clouddq_spark.sql.tables import Column, Spelling
from clouddq_spark.sql.templates import render


@dataclass(frozen=True)
class _View:
    frame: DataFrame
    spelt: str


class Views:
    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        self._views: dict[str, _View] = {}
        self._lists: dict[str, str] = {}
        self._numbers = count()
        self._prefix = f"dq_{uuid.uuid4().hex[:12]}_"
        self._name = re.compile(rf"{self._prefix}\d+")

    def add(self, frame: DataFrame, spelt: str) -> str:
        """A name for the frame in our SQL. Where a person reads that SQL, it is `spelt`."""
        name = f"{self._prefix}{next(self._numbers)}"
        # Spark uncaches a view's plan when it drops the view, so it gets a plan of its own.
        self._views[name] = _View(frame.where("TRUE"), spelt)
        return name

    def of_integers(self, listed: str, name: str, spelt: str) -> str:
        """A view of one column, for integers with commas between them."""
        if spelt not in self._lists:
            frame = self.spark.sql(render("plan/integers", name=name, listed=listed))
            self._lists[spelt] = self.add(frame, self.standalone(spelt))
        return self._lists[spelt]

    def names_in(self, sql: str) -> list[str]:
        return self._name.findall(sql)

    def frame(self, sql: str) -> DataFrame:
        if self.spark.conf.get("spark.sql.variable.substitute") == "true":
            sql = without_variables(sql)
        frames = {name: self._views[name].frame for name in self.names_in(sql)}
        if not frames:
            return self.spark.sql(sql)
        escaped = sql.replace("{", "{{").replace("}", "}}")
        return self.spark.sql(self._name.sub(r"{\g<0>}", escaped), None, **frames)

    def standalone(self, sql: str) -> str:
        """The query as it can be run outside this run."""
        return without_variables(self._name.sub(lambda name: self._views[name[0]].spelt, sql))


def columns_of(
    fields: list[StructField],
    *,
    cells: bool = False,
    spelling: Spelling | None = None,
    within: tuple[str, ...] = (),
) -> tuple[Column, ...]:
    columns = []
    for field in fields:
        path, type = (*within, field.name), _ddl(field.dataType)
        inner = field.dataType.fields if isinstance(field.dataType, StructType) else []
        nested = columns_of(inner, spelling=spelling, within=path)
        columns.append(
            Column(path, type, nested, cells and type == "string", spelling or Spelling())
        )
    return tuple(columns)


def _ddl(type: DataType) -> str:
    """Unlike `simpleString`, this quotes the names of fields."""
    match type:
        case StructType():
            return f"struct<{','.join(f'{ident(f.name)}:{_ddl(f.dataType)}' for f in type.fields)}>"
        case ArrayType():
            return f"array<{_ddl(type.elementType)}>"
        case MapType():
            return f"map<{_ddl(type.keyType)},{_ddl(type.valueType)}>"
    return type.simpleString()
