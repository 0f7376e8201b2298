"""The calls that users make. Spark is imported only once a spec has proved sound."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from clouddq_spark.api.loading import Rules, SpecSource, check_sql, read_rules, read_spec
from clouddq_spark.api.options import Data, Options, Path
from clouddq_spark.checks.check import Check
from clouddq_spark.errors import Problem, SpecError
from clouddq_spark.frontends.builder import Builder
from clouddq_spark.frontends.spec import Spec

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from clouddq_spark.api.results import Results


def run(
    spec: SpecSource,
    bindings: str | Sequence[str] | None = None,
    *,
    environment_target: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    **options: "Unpack[Options]",
) -> "Results":
    """Run a CloudDQ spec: a file, folder, zip or URI, or one that is already parsed."""
    loaded = read_spec(
        spec,
        options.get("spark"),
        bindings=bindings,
        environment=environment_target,
        metadata=metadata,
        supplied=list(options.get("tables") or ()),
    )
    return run_spec(loaded, options)


def validate(
    spec: SpecSource, *, environment_target: str | None = None, tables: Sequence[str] = ()
) -> Spec:
    """Raise SpecError with every mistake that can be found without Spark."""
    loaded = read_spec(spec, None, environment=environment_target, supplied=list(tables))
    check_sql(loaded)
    return loaded


def evaluate(
    rules: Rules,
    data: "Data | None" = None,
    *,
    options: Mapping[str, str] | None = None,
    where: str | None = None,
    name: str | None = None,
    store: Path = "rulesets",
    **run_options: "Unpack[Options]",
) -> "Results":
    """Run DQDL (text, a file or a stored ruleset's name) or a Dataplex spec file on one table.

    `options` are Glue's. `name` is the summary's `rule_binding_id`, under which history is kept.
    """
    options = options or {}
    spec, remembered = read_rules(
        rules, run_options.get("spark"), name=name, where=where, options=options, store=store
    )
    run_options["tables"] = with_primary(run_options.get("tables"), data, remembered)
    return run_spec(spec, run_options, options)


class Checks(Builder):
    """Checks on one table, written in Python."""

    def __init__(self, data: Data, name: str = "data") -> None:
        super().__init__(name)
        self._data = data

    def run(self, **options: "Unpack[Options]") -> "Results":
        tables: dict[str, Any] = {
            **self.tables,
            **(options.get("tables") or {}),
            self.entity.id: self._data,
        }
        options["tables"] = tables
        return run_checks(self.checks(), **options)


def on(data: Data, name: str = "data") -> Checks:
    """Start on checks of a DataFrame or a location. `name` names its output folder."""
    return Checks(data, name)


def run_checks(checks: Sequence[Check], **options: "Unpack[Options]") -> "Results":
    return run_spec(Spec(tuple(checks), ()), options)


def run_spec(
    spec: Spec, options: Options, glue_options: Mapping[str, str] | None = None
) -> "Results":
    from clouddq_spark.api.job import execute

    label = (glue_options or {}).get("rowLevelConfiguration.filteredRowLabel", "PASSED").upper()
    if label not in ("PASSED", "SKIPPED"):
        raise SpecError(Problem(None, f"filteredRowLabel is PASSED or SKIPPED, not {label}"))
    if not options.get("spark"):
        # A DataFrame can be read only by its own session.
        frames = [
            table
            for table in (options.get("tables") or {}).values()
            if hasattr(table, "sparkSession")
        ]
        options["spark"] = frames[0].sparkSession if frames else None
    return execute(spec.checks, spec.entities, options, filtered_rows_pass=label == "PASSED")


def with_primary(
    tables: Mapping[str, Data] | None, data: "Data | None", remembered: str | None
) -> dict[str, Data]:
    named = {name.lower(): table for name, table in (tables or {}).items()}
    primary = next(
        (table for table in (data, named.get("primary"), remembered) if table is not None), None
    )
    if primary is None:
        raise SpecError(
            Problem(None, "there is no table to check", "Give it with --table primary=LOCATION.")
        )
    return {**named, "primary": primary}
