import pytest
from pyarrow import compute as pc

import clouddq_spark as dq
from benchmarks import results, rules, specs, synthetic
from benchmarks.results import Race, Timing
from benchmarks.workloads import WORKLOADS

ROWS = 20_000


def orders(keys="sequential"):
    return synthetic.orders(range(ROWS), ROWS, keys)


def copies(table, column):
    return pc.value_counts(table[column].drop_null()).field("counts").to_pylist()


def race(**timings):
    return Race("orders", "a machine", 1, timings)


def test_the_same_arguments_give_the_same_rows():
    assert orders().equals(orders())
    assert synthetic.wide(range(50)).equals(synthetic.wide(range(50)))
    assert not synthetic.wide(range(50)).equals(synthetic.wide(range(50, 100)))


def test_the_tables_have_the_columns_that_the_rules_name():
    assert orders().column_names == list(rules.ORDERS_SCHEMA)
    sizes = {name: len({rule.id for rule in chosen}) for name, chosen in rules.RULE_SETS.items()}
    assert sizes == {"rows": 25, "orders": 28, "wide": 900}


def test_each_variant_has_the_keys_it_is_named_for():
    assert set(copies(orders("doubled"), "order_id")) == {2}
    assert max(copies(orders("skewed"), "order_id")) >= ROWS / 2
    ends = pc.min_max(orders("random")["order_id"]).as_py()
    assert ends["max"] - ends["min"] > 2**63
    assert copies(orders("random"), "order_id") == copies(orders(), "order_id")


def test_our_specs_are_valid(tmp_path):
    specs.write_specs(tmp_path, "orders")
    sizes = {file.stem: len(dq.validate(file).checks) for file in tmp_path.glob("*.yaml")}
    assert sizes == {
        **dict.fromkeys(("orders.builtins", "orders.join_in", "orders.group_exists"), 28),
        **dict.fromkeys(("rows.builtins", "rows.by_version", "rows.by_time"), 25),
    }


@pytest.mark.parametrize("workload", WORKLOADS.values(), ids=WORKLOADS)
def test_every_rival_is_in_the_workload(workload):
    names = {entry.name for entry in workload.entries}
    assert {rival for entry in workload.entries for rival in entry.against} <= names


@pytest.mark.parametrize(
    ("ours", "cells"),
    [
        pytest.param(
            Timing(["soda", "gx"], 0.5, first=[7], warm=[9, 4, 3]),
            "4.0 (3.0 to 9.0) | 7.0 (one run) | 2.5x as fast as Soda Core | 2x as fast: met",
            id="the median against the fastest peer",
        ),
        pytest.param(
            Timing(["soda"], 1.25, warm=[13]),
            "13.0 (one run) |  | 1.3x the time of Soda Core | 1.25x the time: **missed**",
            id="a missed target",
        ),
        pytest.param(
            Timing(["gx"], 1, warm=[6]),
            "6.0 (one run) |  | better than 10x as fast as Great Expectations | ahead: met",
            id="a stopped peer gives a bound",
        ),
        pytest.param(
            Timing(target=0.3, warm=[0.2]), "0.20 (one run) |  |  | 0.3 s: met", id="seconds"
        ),
        pytest.param(Timing(["soda"], 1, over=60), "over 60 |  |  | **missed**", id="stopped"),
        pytest.param(
            Timing(["soda"], 1, warm=[1], error="wrong"),
            "error |  |  | **missed**",
            id="a wrong answer has no time",
        ),
    ],
)
def test_a_row_of_the_table(ours, cells):
    timed = race(clouddq=ours, soda=Timing(warm=[10, 10, 11]), gx=Timing(over=60))
    assert f"| orders | clouddq-spark | {cells} |\n" in results.table({"orders": timed})


def test_saving_replaces_a_whole_workload_and_keeps_the_others(tmp_path):
    file, order = tmp_path / "results.json", ["orders", "wide"]
    wide, again = race(soda=Timing(warm=[3])), race(clouddq=Timing(warm=[1]))
    results.save(file, "wide", wide, order)
    results.save(file, "orders", race(soda=Timing(warm=[2])), order)
    results.save(file, "orders", again, order)
    assert list(results.load(file).items()) == [("orders", again), ("wide", wide)]


def test_only_the_text_between_the_markers_is_rewritten():
    page = f"above\n{results.START}\nold\n{results.END}\nbelow\n"
    assert results.with_results(page, "new\n") == page.replace("old", "new")
