"""Delta tables, each pinned to one version."""

from clouddq_spark.engine.sources.source import Options, Source, from_micros, option, table_of
from clouddq_spark.engine.views import Views
from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File
from clouddq_spark.runtime.session import require_delta


def open_delta(
    views: Views, relation: str, location: str, root: File | None, options: Options
) -> Source:
    require_delta(views.spark)
    history = views.frame(f"DESCRIBE HISTORY {relation} LIMIT 1")
    latest, micros = history.selectExpr("version", "unix_micros(timestamp)").collect()[0]
    version = option(options, "versionAsOf") or str(latest)
    if option(options, "timestampAsOf") or not version.isdigit():
        raise RuleError(f"To check {location} as it was, give its number as `versionAsOf`.")
    pinned = f"{relation} VERSION AS OF {version}"
    frame = views.frame(f"SELECT * FROM {pinned}")
    return Source(
        location=location,
        frame=frame,
        table=table_of(views, frame, pinned),
        format="delta",
        version=int(version),
        last_modified=from_micros(micros),
        root=root,
    )
