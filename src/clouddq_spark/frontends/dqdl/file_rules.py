"""The rules about files: those at a path, or those behind the table."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal

from clouddq_spark.checks.measurements import DataFile, Files
from clouddq_spark.errors import RuleError
from clouddq_spark.frontends.dqdl import arithmetic, syntax
from clouddq_spark.frontends.dqdl.criteria import ALL, Meets
from clouddq_spark.frontends.dqdl.java_patterns import matching
from clouddq_spark.frontends.dqdl.plan import Plan
from clouddq_spark.frontends.dqdl.readings import Metric, Reading, metric, share
from clouddq_spark.frontends.dqdl.subject import Subject

Listing = Sequence[DataFile]
Algorithm = Literal["md5", "sha1", "sha256"]
_ALGORITHMS: dict[str, Algorithm] = {"MD5": "md5", "SHA1": "sha1", "SHA256": "sha256"}
_FILTERS = ("recentFiles", "uriRegex")


class _Selection:
    """The files that a rule's path and tags pick."""

    def __init__(self, subject: Subject, *, checksums: bool = False) -> None:
        self.subject = subject
        self.recent, self.pattern = subject.count("recentFiles"), subject.tag("uriRegex")
        order = subject.tag_values("filterOrder") or _FILTERS
        if not set(order) <= set(_FILTERS):
            raise RuleError(f"filterOrder lists only {' and '.join(_FILTERS)}.")
        self.recent_first = order[0] == "recentFiles"
        algorithm = _algorithm(subject) if checksums else None
        paths = subject.parameters or (None,)
        self.listings = tuple(Files(subject.entity, path, algorithm) for path in paths)

    def metric(self, name: str, formula: Callable[..., float | None], of: str = "") -> Metric:
        """`formula` takes the picked files of each path."""
        picked_by = (self.subject.parameters, self.recent, self.pattern, self.recent_first, of)
        return metric(
            self.subject,
            f"Dataset.*.{name}",
            lambda *listings: formula(*map(self.picked, listings)),
            *self.listings,
            of=picked_by,
        )

    def count(self) -> Metric:
        return self.metric("FileCount", lambda *listings: sum(map(len, listings)))

    def share(self, name: str, passes: Callable[[DataFile], bool]) -> Metric:
        def formula(files: Listing) -> float | None:
            return share(sum(map(passes, files)), len(files))

        return self.metric(name, formula, self.subject.test_digest)

    def picked(self, files: Listing) -> Listing:
        if self.recent_first:
            return self._matching(self._newest(files))
        return self._newest(self._matching(files))

    def plan(self, judged: Metric, condition: syntax.Condition, *beside: Metric) -> Plan:
        def missing(*listings: Listing) -> str | None:
            return None if all(map(self.picked, listings)) else "No files were found."

        veto = Reading(missing, self.listings)
        return Plan(Meets(judged, condition, (self.count(), *beside), veto=veto))

    def _newest(self, files: Listing) -> Listing:
        return sorted(files, key=lambda file: (file.modified, file.uri))[::-1][: self.recent]

    def _matching(self, files: Listing) -> Listing:
        if self.pattern is None:
            return files
        wanted = matching(self.pattern, [file.uri for file in files])
        return [file for file in files if file.uri in wanted]


def file_size(subject: Subject) -> Plan:
    files, condition = _Selection(subject), subject.condition
    bounds = [arithmetic.size(operand) for operand in condition.operands]
    passing = files.share(
        "FileSize.Compliance", lambda file: arithmetic.holds(condition, file.size, bounds)
    )
    return files.plan(passing, subject.rule.threshold or ALL, *_extreme_sizes(files))


def file_freshness(subject: Subject) -> Plan:
    files, condition, zone = _Selection(subject), subject.condition, subject.tag("timeZone")
    bounds = [arithmetic.instant(one, subject.setting.now, zone) for one in condition.operands]

    def is_fresh(file: DataFile) -> bool:
        # To the minute, as `now()` is, or a file written seconds ago would lie in the future.
        return arithmetic.holds(condition, file.modified.replace(second=0, microsecond=0), bounds)

    passing = files.share("FileFreshness.Compliance", is_fresh)
    return files.plan(passing, subject.rule.threshold or ALL)


def file_uniqueness(subject: Subject) -> Plan:
    files = _Selection(subject, checksums=True)
    return files.plan(_unique_share(files), subject.condition)


def file_match(subject: Subject) -> Plan:
    files = _Selection(subject, checksums=True)
    if not subject.rule.condition:
        return files.plan(_paired_share(files), ALL)
    condition = subject.condition
    listed = [one.value for one in condition.operands if isinstance(one, syntax.Text)]
    checksums = {checksum.strip().lower() for checksum in listed}

    def is_listed(file: DataFile) -> bool:
        if condition.relation == "matches":
            found = bool(matching(f"^(?:{listed[0]})$", [file.checksum or ""]))
        else:
            found = file.checksum in checksums
        return found != condition.negated

    return files.plan(files.share("FileMatch.Compliance", is_listed), ALL)


def analyzed(subject: Subject) -> tuple[Metric, ...]:
    if subject.rule.type == "FileUniqueness":
        files = _Selection(subject, checksums=True)
        return files.count(), _unique_share(files)
    files = _Selection(subject)
    return (files.count(), *(_extreme_sizes(files) if subject.rule.type == "FileSize" else ()))


def _extreme_sizes(files: _Selection) -> tuple[Metric, Metric]:
    return (
        files.metric("MinimumFileSize", lambda some: min((f.size for f in some), default=None)),
        files.metric("MaximumFileSize", lambda some: max((f.size for f in some), default=None)),
    )


def _unique_share(files: _Selection) -> Metric:
    by_name = files.subject.flag("matchFileName")

    def formula(picked: Listing) -> float | None:
        contents, names = Counter(f.checksum for f in picked), Counter(map(_name, picked))
        unique = [f for f in picked if contents[f.checksum] == 1]
        return share(sum(not by_name or names[_name(f)] == 1 for f in unique), len(picked))

    return files.metric("FileUniquenessRatio", formula, "names" if by_name else "")


def _paired_share(files: _Selection) -> Metric:
    by_name = files.subject.flag("matchFileName")

    def formula(*sides: Listing) -> float | None:
        ours, theirs = (Counter((f.checksum, by_name and _name(f)) for f in s) for s in sides)
        return share((ours & theirs).total(), max(map(len, sides)))

    return files.metric("FileMatch.Compliance", formula, "names" if by_name else "")


def _name(file: DataFile) -> str:
    return file.uri.rpartition("/")[2]


def _algorithm(subject: Subject) -> Algorithm:
    name = subject.tag("hashAlgorithm") or "SHA-256"
    if algorithm := _ALGORITHMS.get(re.sub("[-_]", "", name.upper())):
        return algorithm
    raise RuleError(f"Unknown hashAlgorithm {name!r}. Known: MD5, SHA-1, SHA-256.")
