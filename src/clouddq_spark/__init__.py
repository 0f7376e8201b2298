"""Data-quality checks for any Spark, from CloudDQ YAML, AWS Glue's DQDL or Python."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clouddq_spark.api import evaluate as evaluate
    from clouddq_spark.api import on as on
    from clouddq_spark.api import run as run
    from clouddq_spark.api import validate as validate
    from clouddq_spark.api.profiling import profile as profile
    from clouddq_spark.api.profiling import recommend as recommend
    from clouddq_spark.api.results import Results as Results
    from clouddq_spark.checks.result import Result as Result
    from clouddq_spark.errors import DeliveryError as DeliveryError
    from clouddq_spark.errors import DQError as DQError
    from clouddq_spark.errors import RunError as RunError
    from clouddq_spark.errors import SpecError as SpecError
    from clouddq_spark.frontends.dqdl.store import RulesetStore as RulesetStore

# Imported on first use, so that `clouddq --help` loads none of it.
_MODULES = {
    **dict.fromkeys(("evaluate", "on", "run", "validate"), "api"),
    **dict.fromkeys(("profile", "recommend"), "api.profiling"),
    **dict.fromkeys(("DeliveryError", "DQError", "RunError", "SpecError"), "errors"),
    "Result": "checks.result",
    "Results": "api.results",
    "RulesetStore": "frontends.dqdl.store",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
