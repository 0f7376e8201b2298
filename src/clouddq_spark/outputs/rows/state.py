"""What an output folder holds: batches of rows, each from one run."""

import json
import time
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from clouddq_spark.engine.incremental import Bookmark
from clouddq_spark.errors import RuleError


@dataclass(frozen=True)
class Batch:
    id: str
    invocation_id: str
    location: str
    bindings: list[str]
    start: str | None = None
    end: str | None = None
    is_final: bool = False
    """Whether it moved the position. Any other batch gives way to the next."""

    @classmethod
    def new(cls, invocation_id: str, location: str, bindings: Iterable[str]) -> "Batch":
        return cls(
            f"{int(time.time())}{uuid.uuid4().hex[:8]}",
            invocation_id,
            location,
            sorted(set(bindings)),
        )

    def is_same_job(self, other: "Batch") -> bool:
        return self.location == other.location and not set(self.bindings).isdisjoint(other.bindings)

    def replaces(self, earlier: "Batch") -> bool:
        if not (self.end and earlier.end):
            return True
        return self.is_same_job(earlier) and (
            earlier.invocation_id == self.invocation_id or not earlier.is_final
        )


@dataclass(frozen=True)
class State:
    number: int = 0
    format: str | None = None
    kinds: list[str] = field(default_factory=list)
    """Which of `passed` and `rejected` the last batch has."""
    batches: list[Batch] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    """The batches that the last one takes the place of."""

    def bookmark(self, batch: Batch) -> Bookmark:
        earlier = [other for other in self.batches if other.end and other.is_same_job(batch)]
        for other in earlier:
            if other.invocation_id == batch.invocation_id:
                return Bookmark(other.start, other.end)
        return Bookmark(
            max((other.end for other in earlier if other.end and other.is_final), default=None)
        )

    def after(self, batch: Batch, format: str, kinds: Iterable[str]) -> "State":
        kept = [earlier for earlier in self.batches if not batch.replaces(earlier)]
        if kept and format != self.format:
            raise RuleError(f"{format} cannot be added to the {self.format} that is there.")
        replaced = [earlier.id for earlier in self.batches if batch.replaces(earlier)]
        return State(self.number + 1, format, list(kinds), [*kept, batch], replaced)

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @classmethod
    def from_json(cls, text: bytes) -> "State":
        stored = json.loads(text)
        return cls(**{**stored, "batches": [Batch(**batch) for batch in stored["batches"]]})
