"""Results as a DataFrame."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any, Literal, get_args, get_origin, get_type_hints

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from clouddq_spark.checks.result import Result
from clouddq_spark.sql.quoting import ident

_SPARK_TYPES = {
    str: "string",
    int: "bigint",
    float: "double",
    bool: "boolean",
    datetime: "timestamp",
    dict: "map<string,double>",
    Literal: "string",
}


def _spark_type(hint: Any) -> str:
    return _SPARK_TYPES.get(get_origin(hint) or hint) or _spark_type(get_args(hint)[0])


SUMMARY_TYPES = {name: _spark_type(hint) for name, hint in get_type_hints(Result).items()}


def summary_frame(spark: SparkSession, results: Sequence[Result]) -> DataFrame:
    rows = [
        {field.name: getattr(result, field.name) for field in fields(result)} for result in results
    ]
    return frame_of(spark, rows, SUMMARY_TYPES)


def frame_of(
    spark: SparkSession, rows: Sequence[Mapping[str, Any]], types: Mapping[str, str]
) -> DataFrame:
    """By way of JSON, since `createDataFrame` would need Python on the executors."""
    schema = f"array<struct<{','.join(f'{ident(name)}:{type}' for name, type in types.items())}>>"
    text = json.dumps(rows, default=datetime.isoformat)
    parsed = F.from_json(F.lit(text), schema, {"mode": "FAILFAST"})
    return spark.range(0, 1, 1, 1).select(F.inline(parsed))
