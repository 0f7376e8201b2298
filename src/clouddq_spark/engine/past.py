"""What the engine needs to know of earlier runs."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from clouddq_spark.engine.incremental import Bookmark


class RuleKey(NamedTuple):
    """Whose incremental position it is. The fields are columns of the summary."""

    location: str
    rule_binding_id: str
    rule_id: str
    rule_fingerprint: str


class Past:
    """No past at all, as when there is no summary table."""

    def bookmarks(self, rules: Collection[RuleKey]) -> Mapping[RuleKey, Bookmark]:
        return {}

    def series(
        self, location: str, binding_id: str, runs: Mapping[str, int]
    ) -> Mapping[str, list[float]]:
        """For each name, the values of so many earlier runs, newest first."""
        return {}

    def manifest(self, name: str) -> bytes:
        raise FileNotFoundError(name)
