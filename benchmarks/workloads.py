"""What is timed, against what, and with which target."""

from dataclasses import dataclass, replace

from benchmarks import ROOT
from benchmarks.datasets import DELTA, ORDERS, WIDE, Dataset
from benchmarks.environments import OURS, SETTINGS
from benchmarks.results import PEERS
from clouddq_spark.runtime.local import DELTA_SETTINGS


@dataclass(frozen=True)
class Entry:
    """A contestant's part in a workload: a task in its worker, or else a whole process."""

    name: str
    task: str = ""
    environment: str = OURS
    form: str = ""
    command: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    target: float | None = None
    """The most time it may take: a share of the fastest in `against`, or with none, seconds."""
    first_run: bool = False
    dataset: Dataset | None = None
    """Where it is not the workload's."""


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    entries: tuple[Entry, ...]
    dataset: Dataset | None = None
    rule_set: str = "orders"
    setup: str = ""
    """An untimed task of ours."""
    memory: str = SETTINGS["spark.driver.memory"]
    limit: float = 120
    by_default: bool = True


def _race(speedup: float, *, dqdl: bool = False, first_run: bool = False) -> tuple[Entry, ...]:
    ours = Entry("clouddq", "ours.check", against=PEERS, target=1 / speedup, first_run=first_run)
    in_dqdl = replace(ours, name="clouddq-dqdl", task="ours.check_dqdl", first_run=False)
    return (
        ours,
        *[in_dqdl] * dqdl,
        replace(ours, name="clouddq-3.5", environment="clouddq-3.5", against=("deequ",)),
        *(Entry(peer, f"{peer}.check", peer, first_run=first_run) for peer in PEERS),
    )


def _clouddq_form(form: str) -> Entry:
    name = f"clouddq-{form.replace('_', '-')}"
    return Entry(name, "ours.check", form=form, against=("clouddq",), target=1.25)


def _variant(title: str, dataset: Dataset, setup: str = "") -> Workload:
    return Workload(dataset.name, f"orders {title}", _race(1), dataset, setup=setup)


def _after_append(name: str, form: str) -> Entry:
    return Entry(name, "nightly.check_after_append", form=form, against=("full",), target=0.1)


_ours = Entry("clouddq", "ours.recommend", against=("deequ",), target=1 / 3)
_RECOMMEND = (
    _ours,
    replace(_ours, name="clouddq-3.5", environment="clouddq-3.5"),
    Entry("deequ", "deequ.recommend", "deequ"),
)

# The harness fills in {jars}, and runs each command beside the files of `specs.write_small_files`.
_DELTA = ("spark.jars={jars}", *(f"{name}={value}" for name, value in DELTA_SETTINGS.items()))
_SUBMIT = ("spark-submit", *(word for setting in _DELTA for word in ("--conf", setting)))
_SCRIPT = (str(ROOT / "benchmarks" / "plain_script.py"), "tiny.csv")
_CHECK_TINY = ("ALL", "tiny.yaml", "--target_summary_table")
_TINY = (
    Entry("clouddq", command=("clouddq", *_CHECK_TINY, "./a"), against=("script",), target=0.75),
    Entry("script", command=("python", *_SCRIPT, "./b", *_DELTA)),
    Entry(
        "clouddq-submit",
        command=(*_SUBMIT, str(ROOT / "clouddq_driver.py"), *_CHECK_TINY, "./c"),
        against=("script-submit",),
    ),
    Entry("script-submit", command=(*_SUBMIT, *_SCRIPT, "./d")),
)

_ALL = (
    Workload(
        "orders",
        "orders, 28 rules",
        (
            *_race(2, dqdl=True, first_run=True),
            _clouddq_form("join_in"),
            _clouddq_form("group_exists"),
        ),
        ORDERS,
    ),
    Workload("orders-rows", "orders, 25 row rules", _race(1.5), ORDERS, "rows"),
    Workload("wide", "wide, 900 rules", _race(5, dqdl=True, first_run=True), WIDE, "wide"),
    _variant("as Delta", DELTA, "nightly.convert_to_delta"),
    _variant("as CSV", Dataset("orders-csv", format="csv")),
    _variant("with random 64-bit keys", Dataset("orders-random", keys="random")),
    _variant("with one key in half the rows", Dataset("orders-skewed", keys="skewed")),
    _variant("with every key doubled", Dataset("orders-doubled", keys="doubled")),
    Workload("recommend-orders", "recommend on orders", _RECOMMEND, ORDERS),
    Workload("recommend-wide", "recommend on wide", _RECOMMEND, WIDE, "wide"),
    Workload(
        "isolate",
        "ISOLATE on orders",
        (
            Entry("clouddq", "ours.isolate", against=("check-and-copy",), target=1.5),
            Entry("check-and-copy", "ours.check_and_copy"),
        ),
        ORDERS,
        limit=300,
    ),
    Workload(
        "incremental",
        "25 row rules after a 1% append",
        (
            _after_append("by-version", "by_version"),
            _after_append("by-time", "by_time"),
            Entry("full", "nightly.check_after_append", form="builtins"),
        ),
        DELTA,
        "rows",
        "nightly.check_then_append",
    ),
    Workload(
        "history",
        "positions and last(k) in 5 million summary rows",
        (
            Entry("long", "nightly.check_with_history", form="long", against=("empty",)),
            Entry("empty", "nightly.check_with_history", form="empty"),
        ),
        DELTA,
        "rows",
        "nightly.write_history",
    ),
    Workload("tiny", "tiny, whole process", _TINY),
    Workload(
        "commands",
        "--help, and validate on 1,000 rules",
        (
            Entry("help", command=("clouddq", "--help"), target=0.3),
            Entry("validate", command=("clouddq", "validate", "thousand.yaml"), target=1.5),
        ),
    ),
    Workload(
        "orders-100m",
        "orders at 100 million rows, 4 GB",
        (
            Entry("10m", "ours.check", dataset=ORDERS),
            Entry("100m", "ours.check", against=("10m",), target=11),
        ),
        Dataset("orders-100m", rows=100_000_000, files=80),
        memory="4g",
        limit=900,
        by_default=False,
    ),
)
WORKLOADS = {workload.name: workload for workload in _ALL}
