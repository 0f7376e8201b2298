"""Session settings that hold while a call runs, unless the user has set them."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from pyspark.sql import SparkSession

from clouddq_spark.engine.sources import Source
from clouddq_spark.runtime.files import is_remote
from clouddq_spark.runtime.session import is_local, with_defaults

_EVERYWHERE = {
    # Spark would restate a condition on n renamed columns in 2^n ways.
    "spark.sql.constraintPropagation.enabled": "false",
    # Compressing a table that is held for one run takes longer than parsing it.
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
}
# Buffers of many megabytes keep Java's collector marking the heap. Only remote reads gain by them.
_SMALL_BUFFERS = {
    "parquet.hadoop.vectored.io.enabled": "false",
    "parquet.read.allocation.size": str(256 << 10),
}


def tuned(spark: SparkSession, sources: Iterable[Source]) -> AbstractContextManager[None]:
    places = [str(source.root or source.location) for source in sources]
    on_this_disk = places and is_local(spark) and not any(map(is_remote, places))
    return with_defaults(spark, _EVERYWHERE | (_SMALL_BUFFERS if on_this_disk else {}))
