"""Which table a check reads, and which of its rows."""

from dataclasses import dataclass, field
from typing import Literal

from clouddq_spark.errors import Location

Dialect = Literal["spark", "bigquery"]
Policy = Literal["warn", "isolate", "purge"]


@dataclass(frozen=True)
class Sql:
    """An expression or a query that a user wrote, with its arguments filled in."""

    text: str
    dialect: Dialect = "spark"
    rows_name: str = "data"
    """What the text calls the checked rows in a FROM clause."""
    at: Location | None = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class Entity:
    """A table: a catalog `name`, a `path`, or a Spark `format` with `options`.

    A table that the caller supplies for its `id` or `name` stands in for it. With none of the
    three, the caller must supply it.
    """

    id: str
    name: tuple[str, ...] = ()
    path: str | None = None
    format: str | None = None
    options: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)
    """Values in the other fields that must never be shown."""
    table_id: str | None = None
    """The summary's `table_id`, where the format dictates one. Otherwise it is the location."""
    where: Sql | None = None
    """Narrows the table for every rule, as if the other rows did not exist."""
    sample_percent: float | None = None
    policy: Policy | None = None
    dataplex_lake: str | None = None
    dataplex_zone: str | None = None
    dataplex_asset_id: str | None = None


@dataclass(frozen=True)
class Rows:
    """The rows of an entity for which every filter is true."""

    entity: Entity
    filters: tuple[Sql, ...] = ()
