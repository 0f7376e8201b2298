"""Incremental runs skip no row, and check one twice only where the manual says so."""

import random
from datetime import datetime, timedelta, timezone

import pytest

import clouddq_spark as dq
from clouddq_spark.outputs.summary import SummaryTable
from tests.support import binding, counts, expression, run, table, values

# Every row fails this, so the failing rows are the rows that were checked.
SEE = expression("id < 0")
BY_TIME = {"incremental_time_filter_column_id": "at"}
BY_WRITES = {"incremental": True}
START = datetime(2024, 1, 1, tzinfo=timezone.utc)


def checked(results, name="B"):
    return sorted(
        map(
            int, values(results.failed_rows(name, "CUSTOM_SQL_EXPR"), "_dq_validation_column_value")
        )
    )


class Model:
    """Rows arrive, late ones too, and runs finish, crash, look without moving, or are repeated."""

    def __init__(self, spark, folder, format):
        self.spark, self.folder, self.format = spark, folder, format
        self.rows = {}
        self.done = {"TIME": set(), "WRITES": set()}
        self.position = -1
        self.last = None

    def arrive(self, hours):
        new = {len(self.rows) + n: hour for n, hour in enumerate(hours)}
        self.rows.update(new)
        times = {
            id: "NULL" if h is None else f"'{START + timedelta(hours=h)}'" for id, h in new.items()
        }
        rows = table(self.spark, "id, at", *(f"{id}, timestamp({at})" for id, at in times.items()))
        rows.coalesce(1).write.format(self.format).mode("append").save(str(self.folder / "t"))

    def due(self):
        always = {id for id, hour in self.rows.items() if hour is None or hour > 10**5}
        timed = {id for id, hour in self.rows.items() if id not in always and hour > self.position}
        return {"TIME": timed | always, "WRITES": self.rows.keys() - self.done["WRITES"]}, timed

    def run(self, **options):
        bindings = {
            "TIME": binding("id", SEE, **BY_TIME),
            "WRITES": binding("id", SEE, **BY_WRITES),
        }
        results = run(
            self.spark, self.folder / "t", bindings, summary_table=self.folder / "s", **options
        )
        return {name: set(checked(results, name)) for name in bindings}

    def finish(self, name):
        due, timed = self.due()
        assert self.run(invocation_id=name) == due
        self.last = (name, due["WRITES"], self.position)
        self.done["WRITES"] |= due["WRITES"]
        self.position = max((self.rows[id] for id in timed), default=self.position)

    def repeat(self):
        name, written, start = self.last
        again = {
            id
            for id, h in self.rows.items()
            if h is None or h > 10**5 or start < h <= self.position
        }
        assert self.run(invocation_id=name) == {"TIME": again, "WRITES": written}


@pytest.mark.parametrize(("format", "seed"), [("parquet", 1), ("delta", 2)])
def test_against_a_model(spark, tmp_path, monkeypatch, format, seed):
    chance = random.Random(seed)
    model = Model(spark, tmp_path, format)
    model.arrive([0, 1])
    model.finish("first")
    events = ["finish", "finish", "crash", "look", "repeat"]
    for number, event in enumerate([*chance.sample(events, len(events)), "finish"]):
        hours = [None, 10**6, 0, model.position, *range(3 * number + 2, 3 * number + 6)]
        model.arrive(chance.sample(hours, 4))
        if event == "finish":
            model.finish(f"run {number}")
        elif event == "repeat":
            model.repeat()
        elif event == "look":
            assert model.run(progress_watermark=False) == model.due()[0]
        else:
            with monkeypatch.context() as patch:
                patch.setattr(SummaryTable, "_commit", lambda *_: 1 / 0)
                with pytest.raises(ZeroDivisionError):
                    model.run(invocation_id=f"run {number + 1}")


def test_the_newest_day_is_checked_again_and_old_partitions_are_not_read(spark, tmp_path):
    def add(*rows):
        frame = table(spark, "id, at", *(f"{id}, date'2024-01-0{day}'" for id, day in rows))
        frame.write.partitionBy("at").mode("append").parquet(str(tmp_path / "t"))
        return run(
            spark,
            tmp_path / "t",
            {"B": binding("id", SEE, **BY_TIME)},
            summary_table=tmp_path / "s",
        )

    assert checked(add((1, 1), (2, 2), (3, 3))) == [1, 2, 3]
    for file in (tmp_path / "t" / "at=2024-01-02").glob("*.parquet"):
        file.write_bytes(b"reading this would fail")
    assert checked(add((4, 3), (5, 4))) == [3, 4, 5]


def test_keys_see_the_whole_table_and_new_rules_start_afresh(spark, tmp_path):
    (tmp_path / "t").mkdir()

    def night(name, text, *rules, **mode):
        (tmp_path / "t" / f"{name}.csv").write_text(f"id,at\n{text}")
        bindings = {
            name: binding("id", "UNIQUE", "PRIMARY_KEY", *rules, **mode)
            for name, mode in (("TIME", BY_TIME), ("WRITES", BY_WRITES))
        }
        return run(spark, tmp_path / "t", bindings, summary_table=tmp_path / "s")

    night(
        "b",
        "1,2024-01-01 00:00:00\n2,2024-01-01 00:00:00",
        {"RANGE": {"max": 5}},
        expression("nope"),
    )
    later = (
        "1,2024-01-02 10:00:00\n3,2024-01-02 10:00:00\n3,2024-01-02 10:00:00\n4,2024-01-02 10:00:00"
    )
    results = night("a", later, {"RANGE": {"max": 3}}, "NOT_NULL")
    assert [counts(result) for result in results] == [
        (1, 3, 0),
        (2, 2, 0),
        (5, 1, 0),
        (6, 0, None),
    ] * 2


def test_delta_rewrites_never_hide_a_row(spark, tmp_path):
    path = str(tmp_path / "t")
    name = f"delta.`{path}`"

    def append(*ids, mode="append"):
        rows = table(spark, "id, part", *(f"{id}, 'a b'" for id in ids)).coalesce(1)
        rows.write.format("delta").partitionBy("part").mode(mode).save(path)

    def night():
        results = run(
            spark, path, {"B": binding("id", SEE, **BY_WRITES)}, summary_table=tmp_path / "s"
        )
        assert spark.sql(results[0].failed_records_query).count() == results[0].failed_count
        return (
            checked(results),
            "may have been checked" in results[0].message,
            "Checked all" in results[0].message,
        )

    append(1, 2)
    append(3)
    assert night() == ([1, 2, 3], False, False)
    spark.sql(f"OPTIMIZE {name}")
    spark.sql(f"DELETE FROM {name} WHERE id = 1")
    append(4)
    assert night() == ([4], False, False)
    append(5)
    spark.sql(f"OPTIMIZE {name}")
    assert night() == ([2, 3, 4, 5], True, False)
    spark.sql(f"ALTER TABLE {name} SET TBLPROPERTIES (delta.enableDeletionVectors = true)")
    append(6, 7)
    spark.sql(f"UPDATE {name} SET id = id + 10 WHERE id IN (2, 6)")
    assert night() == ([7, 12, 16], False, False)


def test_a_table_made_anew_is_checked_whole(spark, tmp_path):
    for folder, rows in (("t", 2), ("anew", 3)):
        spark.range(rows).write.format("delta").save(str(tmp_path / folder))
    options = {"summary_table": tmp_path / "s"}
    bindings = {"B": binding("id", SEE, **BY_WRITES)}
    run(spark, tmp_path / "t", bindings, **options)
    (tmp_path / "t").rename(tmp_path / "old")
    (tmp_path / "anew").rename(tmp_path / "t")
    (result,) = run(spark, tmp_path / "t", bindings, **options)
    assert result.rows_validated == 3
    assert "Checked all rows" in result.message


def test_clouddqs_incremental_case_gives_nine_rows_and_then_none(spark, shared, tmp_path):
    suite = shared / "clouddq/suites/basic"
    options = {
        "tables": {"contact_details": suite / "tables/contact_details.parquet"},
        "spark": spark,
    }
    rows = [
        dq.run(
            suite / "spec.yaml",
            "T9_INCREMENTAL_NO_ROWS_TEST",
            summary_table=tmp_path / "s",
            **options,
        )[0].rows_validated
        for _ in range(2)
    ]
    assert rows == [9, 0]
