"""BigQuery's functions, by family. Importing a module registers its functions."""

from clouddq_spark.sql.googlesql.functions import (  # noqa: F401
    aggregates,
    arithmetic,
    arrays,
    conditionals,
    date_formats,
    dates,
    encodings,
    json,
    maths,
    net,
    regexes,
    strings,
    unicode,
    windows,
)
