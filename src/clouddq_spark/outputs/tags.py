"""Scores as properties of the checked catalog tables."""

from collections.abc import Sequence

from clouddq_spark.checks.result import Result, score
from clouddq_spark.engine.faults import SPARK_ERRORS, root_cause
from clouddq_spark.engine.sources import Source
from clouddq_spark.engine.views import Views
from clouddq_spark.errors import RunError
from clouddq_spark.sql.templates import render


def tag_table(views: Views, source: Source, results: Sequence[Result]) -> None:
    own = [result for result in results if result.location == source.location and result.outcome]
    if not (source.catalog_name and own):
        return
    tags = {
        "clouddq.score": f"{score(own):.2f}",
        "clouddq.checked_at": own[0].execution_ts.isoformat(),
    }
    for dimension in sorted({result.dimension for result in own if result.dimension}):
        within = [result for result in own if result.dimension == dimension]
        tags[f"clouddq.score.{dimension.lower()}"] = f"{score(within):.2f}"
    kind = "TABLE" if source.format else "VIEW"
    try:
        views.frame(render("summary/tag", kind=kind, name=source.catalog_name, tags=tags))
    except SPARK_ERRORS as error:
        raise RunError(f"Cannot tag {source.location}: {root_cause(error)}") from None
