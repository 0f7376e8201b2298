"""Random rules on random tables, against plain Python that shares no code with the engine.

A row is known by `n`, which only its exact copies share. An oracle gives each row that it is shown
True (passes), False (fails) or None (counted as null).
"""

import csv
import math
import operator
import os
import re
import statistics
from collections import Counter
from datetime import date, datetime, timezone
from decimal import Decimal
from random import Random

import pytest

import clouddq_spark as dq
from tests.support import ODD_SETTINGS, USUAL_SETTINGS, binding, expression, run, statement, table

FIRST_SEED = int(os.environ.get("ORACLE_SEED", "0"))
JUNK = "n/a"
UTC = timezone.utc
COLUMNS = {
    "qty": ("BIGINT", [-1, 0, 1, 2, 3, 5, 10, 63, 64, 2**53 + 1]),
    "price": ("DECIMAL(20,8)", [*map(Decimal, ["-2.5", "0", "0.00000001", "2", "9.99", "10"])]),
    "ratio": ("DOUBLE", [-1.5, 0.25, 0.5, 3.0, 1e300, math.nan]),
    "kind": ("STRING", ["a", "b", "A", "c"]),
    "name": ("STRING", ["Ann", "ann", " ", "\t", "007", "-4.5", "é", "o'k", "x\\y", "yes", "7\n"]),
    "sold": ("STRING", ["31/01/2024", "29/02/2024", "29/02/2023", "1/02/2024", "2024-01-31"]),
    "day": ("DATE", [date(2023, 12, 31), date(2024, 3, 10), date(2024, 11, 3), date(9999, 12, 31)]),
    # New York's clocks skip 02:30 on this day.
    "seen": ("TIMESTAMP", [datetime(2024, 3, 10, hour, 30, tzinfo=UTC) for hour in (0, 2, 7, 23)]),
}
REFERENCE = [(1, "a"), (1, "a"), (2, "b"), (64, "a"), (2**53, "c"), (None, "b"), (-1, None)]
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
TYPES = {
    "INTEGER": lambda text: bool(re.fullmatch(r"-?[0-9]+", text.strip())),
    "NUMERIC": lambda text: bool(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text.strip())),
    "BOOLEAN": lambda text: text.strip().lower() in ("true", "false", "yes", "no", "1", "0"),
    "ALPHA": lambda text: any(map(str.isalpha, text)),
}


def known(*values):
    return all(value not in (None, JUNK) and value == value for value in values)


FILTERS = {
    None: lambda row: True,
    "kind = 'a'": lambda row: row["kind"] == "a",
    "qty > 1": lambda row: known(row["qty"]) and row["qty"] > 1,
    "name IS NULL OR n % 2 = 0": lambda row: row["name"] is None or row["n"] % 2 == 0,
    "n < 0": lambda row: False,
    "kind IN (SELECT kind FROM ref)": lambda row: row["kind"] in ("a", "b", "c"),
}


def draw_rows(random, *, junk):
    rows = []
    for n in range(40):
        row = {name: random.choice([*pool, None]) for name, (_, pool) in COLUMNS.items()}
        if junk and random.random() < 0.2:
            row[random.choice(["qty", "ratio", "day"])] = JUNK
        rows += [{"n": n, **row}] * random.choice([1, 1, 1, 1, 2])
    return rows


def spelt(value):
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)


def as_frame(spark, rows):
    def typed(value, type):
        text = "NULL" if value is None else f"string(X'{spelt(value).encode().hex()}')"
        return f"CAST({text} AS {type})"

    lines = [
        ", ".join([str(row["n"]), *(typed(row[name], type) for name, (type, _) in COLUMNS.items())])
        for row in rows
    ]
    return table(spark, ", ".join(rows[0]), *lines)


def stored(spark, rows, format, folder):
    path = folder / f"t.{format}"
    if format == "csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([rows[0], *(map(spelt, row.values()) for row in rows)])
    elif format == "parquet":
        as_frame(spark, rows).coalesce(1).write.parquet(str(path))
    return as_frame(spark, rows) if format == "frame" else path


def reference(spark):
    lines = [
        f"CAST({qty!r} AS BIGINT), {kind!r}".replace("None", "NULL") for qty, kind in REFERENCE
    ]
    return table(spark, "qty, kind", *lines)


def each(column, test, *, null=None):
    return lambda rows: [null if row[column] is None else bool(test(row[column])) for row in rows]


def keys(rows, key):
    return [tuple(row[name] for name in key) for row in rows]


def peers(rows, row, column):
    return [other for other in rows if other[column] == row[column]]


def is_real_date(text):
    try:
        return len(text) == 10 and datetime.strptime(text, "%d/%m/%Y")
    except ValueError:
        return False


def unique(key):
    def oracle(rows):
        found = keys(rows, key)
        return [None if set(one) == {None} else found.count(one) == 1 for one in found]

    return oracle


def primary_key(key, dearest_first):
    def oracle(rows):
        found, places = keys(rows, key), list(range(len(rows)))
        if dearest_first:
            places.sort(key=lambda at: (rows[at]["price"] is None, -(rows[at]["price"] or 0)))
        first = {found[at]: at for at in reversed(places)}
        return [None not in one and first[one] == at for at, one in enumerate(found)]

    return oracle


def foreign_key(key):
    theirs = keys([{"qty": qty, "kind": kind} for qty, kind in REFERENCE], key)
    return lambda rows: [None if None in one else one in theirs for one in keys(rows, key)]


def near_group_top(rows):
    def top(row):
        return max(peer["price"] for peer in peers(rows, row, "kind") if peer["price"] is not None)

    return [None if row["price"] is None else row["price"] + 1 >= top(row) for row in rows]


def draw_range(random, column):
    low, high = sorted(random.choices([*filter(known, COLUMNS[column][1])], k=2))
    ends = {"min": (low, ">"), "max": (high, "<")}
    params, tests = {}, []
    for end in random.choice([["min"], ["max"], ["min", "max"]]):
        bound, sign = ends[end]
        inclusive = low == high or random.random() < 0.5
        params |= {end: bound, f"{end}_inclusive": inclusive}
        tests.append((OPERATORS[sign + "=" * inclusive], bound))
    oracle = each(column, lambda value: known(value) and all(test(value, b) for test, b in tests))
    return column, {"RANGE": params}, oracle


def draw_set(random, column):
    listed = random.sample([*filter(known, COLUMNS[column][1])], 3)
    return column, {"IN_SET": {"values": [*map(spelt, listed)]}}, each(column, listed.__contains__)


def draw_builtins(random):
    """Each is a column, a rule, and its oracle."""
    column, size = random.choice([*COLUMNS]), random.randint(1, 3)
    yield column, "NOT_NULL", each(column, lambda _: True, null=False)
    yield "name", "NOT_BLANK", each("name", str.strip)
    for pattern in random.sample(["^[A-Z]", "n$", r"^\d+$", "['\\\\]", "^.$"], 2):
        search = re.compile(pattern.replace("$", r"\Z")).search
        yield "name", {"REGEX": {"pattern": pattern}}, each("name", search)
    for name, test in TYPES.items():
        yield "name", {"TYPE": {"type": name}}, each("name", test)
    yield "sold", {"TYPE": {"type": "DATE"}}, each("sold", lambda text: "-" in text)
    yield "price", {"TYPE": {"type": "NUMERIC"}}, each("price", lambda _: True)
    yield "sold", {"DATE_FORMAT": {"format": "dd/MM/yyyy"}}, each("sold", is_real_date)
    yield "name", {"LENGTH": {"min": size, "max": 3}}, each("name", lambda t: size <= len(t) <= 3)
    yield from (draw_range(random, name) for name in ("qty", "price", "ratio", "day", "seen"))
    yield from (draw_set(random, name) for name in ("qty", "price", "ratio", "name", "day"))
    for width in (1, 2):
        key = random.sample(["qty", "kind", "name", "day"], width)
        yield None, {"UNIQUE": {"columns": key}}, unique(key)
        order = {"order_by": ["price desc"]} if random.random() < 0.5 else {}
        yield None, {"PRIMARY_KEY": {"columns": key, **order}}, primary_key(key, order)
        key = random.sample(["qty", "kind"], width)
        yield None, {"FOREIGN_KEY": {"entity_id": "REF", "columns": key}}, foreign_key(key)
    yield from draw_sql_rules(random, size)


def draw_sql_rules(random, size):
    sign, holds = random.choice([*OPERATORS.items()])

    def compares(row):
        return known(row["qty"], row["price"]) and holds(row["qty"], row["price"])

    yield (
        "qty",
        expression(f"$column {sign} price"),
        lambda rows: [None if row["qty"] is None else compares(row) for row in rows],
    )
    yield (
        None,
        {"CONDITIONAL": {"if": "kind = 'b'", "then": f"qty {sign} price"}},
        lambda rows: [row["kind"] != "b" or compares(row) for row in rows],
    )
    yield (
        None,
        {"GROUP": {"group_by": "name", "having": f"count(*) {sign} {size}"}},
        lambda rows: [holds(len(peers(rows, row, "name")), size) for row in rows],
    )
    yield (
        None,
        expression(f"count(*) OVER (PARTITION BY sold) {sign} {size}"),
        lambda rows: [holds(len(peers(rows, row, "sold")), size) for row in rows],
    )
    yield (
        "price",
        {"AGGREGATE": {"expr": "price + 1 >= max(price)", "group_by": "kind"}},
        near_group_top,
    )
    yield (
        None,
        statement(f"SELECT * FROM data WHERE qty {sign} price AND day IS NULL"),
        lambda rows: [not (compares(row) and row["day"] is None) for row in rows],
    )


def draw_dqdl_row_rules(random):
    """Each is a rule and its oracle."""
    sign, holds = random.choice([*OPERATORS.items()])
    size, column = random.randint(1, 3), random.choice([*COLUMNS])
    on_values = {
        f'"qty" {sign} {size}': (lambda qty: known(qty) and holds(qty, size), False),
        '"price" between 0 and 10': (lambda price: 0 < price < 10, False),
        '"price" not between 0 and 10': (lambda price: not 0 < price < 10, False),
        f'"price" != {size}': (lambda price: price != size, True),
        f'"qty" in [{size}, 64, NULL]': (lambda qty: qty in (size, 64), True),
        '"kind" not in ["a", "c"]': (lambda kind: kind not in "ac", True),
        '"kind" = "a" with IGNORE_CASE = "true"': (lambda kind: kind in "aA", False),
        '"name" matches "[a-z]+"': (re.compile("[a-z]+").fullmatch, False),
        f'"day" {sign} "2024-03-10"': (lambda d: known(d) and holds(d, date(2024, 3, 10)), False),
    }
    for text, (test, null) in on_values.items():
        yield f"ColumnValues {text}", each(text.split('"')[1], test, null=null)
    yield f'IsComplete "{column}"', each(column, lambda _: True, null=False)
    yield (
        f'ColumnLength "name" {sign} {size}',
        each("name", lambda name: holds(len(name), size), null=holds(0, size)),
    )
    key = random.sample(["qty", "kind", "name"], 2)
    yield f'IsUnique "{key[0]}" "{key[1]}"', occurs_once(key)


def occurs_once(key):
    return lambda rows: [keys(rows, key).count(one) == 1 for one in keys(rows, key)]


def spread(values):
    return Counter(values).values()


STATISTICS = {
    "Mean": ("price", statistics.mean),
    "Sum": ("price", sum),
    "StandardDeviation": ("price", statistics.pstdev),
    "Variance": ("price", statistics.pvariance),
    "Uniqueness": ("name", lambda values: [*spread(values)].count(1) / len(values)),
    "UniqueValueRatio": ("name", lambda values: [*spread(values)].count(1) / len(set(values))),
    "Entropy": ("kind", lambda v: -sum(n / len(v) * math.log(n / len(v)) for n in spread(v))),
}


def with_filter(rule, where):
    head, tag, rest = rule.partition(" with ")
    return f'{head} where "{where}"{tag}{rest}' if where else rule


def assert_rows_sorted(results, rows, failing):
    """`failing` has the places of the rows that each rule fails, by the rule's label."""
    rejected = results.rejected_rows().selectExpr("int(n)", "_dq_failed_rules").collect()
    for label, places in failing.items():
        found = sorted(n for n, labels in rejected if label in labels)
        assert found == [rows[at]["n"] for at in places], label
    passed = [n for (n,) in results.passed_rows().selectExpr("int(n)").collect()]
    assert sorted(passed + [n for n, _ in rejected]) == [row["n"] for row in rows]
    assert len(rejected) == len(set().union(*failing.values()))


def judged(oracle, rows, where):
    places = [at for at, row in enumerate(rows) if FILTERS[where](row)]
    verdicts = oracle([rows[at] for at in places])
    return verdicts, [at for at, verdict in zip(places, verdicts, strict=True) if verdict is False]


def cases(*quick):
    everything = [(f, s) for f in ("frame", "parquet", "csv") for s in ("usual", "odd")]
    marks = {case: () if case in quick else pytest.mark.integration for case in everything}
    return pytest.mark.parametrize(
        ("format", "settings", "seed"),
        [pytest.param(*c, FIRST_SEED + n, marks=marks[c]) for n, c in enumerate(everything)],
    )


@pytest.fixture
def session(spark, spark_settings, settings):
    with spark_settings({"usual": USUAL_SETTINGS, "odd": ODD_SETTINGS}[settings]):
        yield spark


@cases(("parquet", "odd"), ("csv", "usual"))
def test_builtins(session, tmp_path, format, seed):
    random = Random(seed)
    rows = draw_rows(random, junk=format == "csv")
    drawn = {f"B{n}": (*r, random.choice([*FILTERS])) for n, r in enumerate(draw_builtins(random))}
    filters = {where: f"F{n}" for n, where in enumerate(FILTERS) if where}
    results = run(
        session,
        stored(session, rows, format, tmp_path),
        {
            name: binding(column, rule, reference_columns_id="N")
            | ({"row_filter_id": filters[where]} if where else {})
            for name, (column, rule, _, where) in drawn.items()
        },
        spec={
            "row_filters": {name: {"filter_sql_expr": where} for where, name in filters.items()},
            "reference_columns": {"N": {"include_reference_columns": ["n"]}},
        },
        tables={"ref": reference(session)},
    )
    failing, fetched = {}, random.sample([*drawn][:-1], 3)
    for result, (name, (_, rule, oracle, where)) in zip(results, drawn.items(), strict=True):
        verdicts, places = judged(oracle, rows, where)
        failing[f"{name}.{result.rule_id}"] = places
        about = (name, rule, where, result.message)
        assert result.outcome == ("FAIL" if places else "PASS"), about
        assert result.rows_validated == len(verdicts), about
        if result.rule_id == "CUSTOM_SQL_STATEMENT":
            assert result.complex_rule_validation_errors_count == len(places), about
            continue
        found = [result.success_count or 0, result.failed_count or 0, result.null_count or 0]
        assert found == [verdicts.count(kind) for kind in (True, False, None)], about
        if name in fetched:
            failed = results.failed_rows(name, result.rule_id).selectExpr("int(n)").collect()
            assert sorted(n for (n,) in failed) == [rows[at]["n"] for at in places], about
    assert_rows_sorted(results, rows, failing)


@cases(("frame", "odd"))
def test_dqdl(session, tmp_path, format, seed):
    random = Random(seed)
    rows, wheres = draw_rows(random, junk=format == "csv"), [*FILTERS][:4]
    on_rows = [(*rule, random.choice(wheres)) for rule in draw_dqdl_row_rules(random)]
    on_rows.append(
        (
            'ReferentialIntegrity "qty,kind" "ref.{qty,kind}" = 1',
            lambda rows: [bool(found) for found in foreign_key(["qty", "kind"])(rows)],
            None,
        )
    )
    measured = {name: random.choice(wheres) for name in STATISTICS}
    rules = [
        *(with_filter(rule, where) for rule, _, where in on_rows),
        *(with_filter(f'{n} "{STATISTICS[n][0]}" > 0.6', where) for n, where in measured.items()),
    ]
    results = dq.evaluate(
        f"Rules = [{', '.join(rules)}]",
        stored(session, rows, format, tmp_path),
        tables={"ref": reference(session)},
        spark=session,
    )
    failing = {}
    for result, (rule, oracle, where) in zip(results, on_rows, strict=False):
        _, places = judged(oracle, rows, where)
        failing[f"{result.rule_binding_id}.{result.rule_id}"] = places
        assert result.failed_count == len(places), (rule, where, result.message)
        assert rule.startswith("IsUnique") or result.outcome == ("FAIL" if places else "PASS"), rule
    for result, (name, where) in zip(results[len(on_rows) :], measured.items(), strict=True):
        column, statistic = STATISTICS[name]
        present = [row[column] for row in rows if FILTERS[where](row) and row[column] is not None]
        expected = float(statistic(present))
        assert result.metrics[f"Column.{column}.{name}"] == pytest.approx(expected), (name, where)
        assert result.outcome == ("PASS" if expected > 0.6 else "FAIL"), (name, where)
        if name.startswith("Unique"):
            # Whatever the ratio, every copy of a value fails as a row.
            _, places = judged(occurs_once([column]), rows, where)
            failing[f"{result.rule_binding_id}.{result.rule_id}"] = places
    assert_rows_sorted(results, rows, failing)
