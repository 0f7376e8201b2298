import pytest

from clouddq_spark.checks.tables import Entity
from clouddq_spark.frontends.clouddq import load_spec
from clouddq_spark.runtime.files import locate
from tests.frontends.specs import BIGQUERY, check, load, problems, spec

DEFAULTS = (
    "metadata_registry_defaults: {dataplex: {projects: p, locations: l, lakes: k, zones: z-1}}"
)
PDT = {"name": ("p", "d", "t"), "table_id": "p.d.t"}
JDBC = {"format": "jdbc", "options": (("url", "b"),)}
CSV = {"path": "/b", "format": "csv", "options": (("sep", "x"),)}
IN_ZONE = {
    "name": ("z_1", "e"),
    "table_id": "p.z_1.e",
    "dataplex_lake": "k",
    "dataplex_zone": "z-1",
}


@pytest.mark.parametrize(
    ("typed", "fields", "dialect"),
    [
        ("policy: PURGE", {"policy": "purge"}, "spark"),
        ("table: 'a.`b.``c`'", {"name": ("a", "b.`c")}, "spark"),
        ("path: 's3a://b/[x] y', format: CSV", {"path": "s3a://b/[x] y", "format": "csv"}, "spark"),
        ("format: csv, options: {path: /a}", {"path": "/a", "format": "csv"}, "spark"),
        (
            "format: jdbc, options: {a: 010, b: null, c: ''}",
            {"format": "jdbc", "options": (("a", "010"), ("b", "null"), ("c", ""))},
            "spark",
        ),
        ("table: t, sql_dialect: bigquery", {"name": ("t",)}, "bigquery"),
        (f"{BIGQUERY}, partition_fields: [{{name: d}}], dataplex_lake: k", PDT, "bigquery"),
        ("instance_name: p, database_name: d, table_name: t", PDT, "bigquery"),
        ("entity_uri: 'BigQuery://tables/t/datasets/d'", PDT, "bigquery"),
        ("entity_uri: 'dataplex://entities/e'", IN_ZONE, "bigquery"),
        (
            "source_database: dataplex, project_name: p, table_name: e, dataplex_name: n,"
            " dataplex_zone: z-1, dataplex_lake: k, resource_type: STORAGE",
            IN_ZONE,
            "bigquery",
        ),
    ],
)
def test_entity(typed, fields, dialect):
    made = check("CONDITIONAL: {if: a, then: b}", entity=typed, more=DEFAULTS)
    assert made.rows.entity == Entity(id="T", **fields)
    assert made.row_rule.test.premise.dialect == dialect


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("path: a, table: b", "in more than one way: path, table"),
        ("source_database: BIGQUERY, table_name: t", "needs project_name, dataset_name"),
        ("table: a..b", "not a name such as"),
        ("path: a, header: false", "Put it under options"),
        ("table: t, options: {versionAsOf: 3}", "the options of T have no effect"),
        ("options: {header: false}", "the options of T have no effect"),
        ("entity_uri: 'gs://b/x'", "must start with bigquery://"),
        ("entity_uri: 'bigquery://tables/t'", "names no datasets"),
        ("entity_uri: 'bigquery://datasets/d/tables/*'", "key/value pairs"),
        ("entity_uri: 'dataplex://zone/other/entities/e'", "Did you mean 'zones'?"),
        ("path: '${env:DQ_UNSET}'", "DQ_UNSET is not set"),
        ("table: t, environment_override: {A: {environment: b, override: {}}}", "differs from"),
    ],
)
def test_mistake(typed, message):
    (problem,) = problems(spec(entity=typed, more=DEFAULTS))
    assert problem.startswith("2: ")
    assert message in problem


@pytest.mark.parametrize(
    ("base", "override", "environment", "fields"),
    [
        (BIGQUERY, "project_name: q", "dev", PDT),
        (BIGQUERY, "project_name: q", "Test", {"name": ("q", "d", "t"), "table_id": "q.d.t"}),
        ("path: /a, options: {sep: x}", "table: t", "test", {"name": ("t",)}),
        ("path: /a, options: {sep: x}", "format: jdbc, options: {url: b}", "test", JDBC),
        ("table: t", "format: jdbc, options: {url: b}", "test", JDBC),
        ("path: /a", "format: csv, options: {sep: x}", "test", {**CSV, "path": "/a"}),
        ("path: /a", "format: csv, options: {path: /b, sep: x}", "test", CSV),
        ("format: csv, options: {path: /a, sep: x}", "path: /b", "test", CSV),
        (
            "format: jdbc, options: {url: a, dbtable: t}",
            "options: {url: b}",
            "test",
            {"format": "jdbc", "options": (("url", "b"), ("dbtable", "t"))},
        ),
    ],
)
def test_environment_override(base, override, environment, fields):
    entity = (
        f"{base}, environment_override: {{TEST: {{environment: TEST, override: {{{override}}}}}}}"
    )
    assert load(spec(entity=entity), environment=environment).entities == (
        Entity(id="T", **fields),
    )


def test_tables_at_uris_get_distinct_ids_whichever_bindings_run():
    uris = [
        "datasets/a/tables/x",
        "datasets/b/tables/x",
        "datasets/a/tables/y",
        "datasets/a/tables/t",
    ]
    bindings = "".join(
        f"  U{n}: {{entity_uri: 'bigquery://{uri}', column_id: c, rule_ids: [NOT_NULL]}}\n"
        for n, uri in enumerate(uris)
    )
    text = spec(more=f"{DEFAULTS}\n---\nrule_bindings:\n{bindings}")
    assert [made.rows.entity.id for made in load(text).checks] == ["T", "A_X", "B_X", "Y", "A_T"]
    assert load(text, bindings=["U1"]).checks[0].rows.entity.id == "B_X"


def test_lab_spec_names_a_dataplex_entity(shared):
    (entity,) = load_spec(locate(shared / "clouddq/lab-spec.yaml")).entities
    assert (entity.id, entity.name[-1]) == ("CUSTOMER_MASTER", "customer_master")


@pytest.mark.parametrize(
    ("typed", "is_secret"),
    [
        ("format: jdbc, options: {anything: '${env:DQ_WORD}'}", True),
        ("format: jdbc, options: {sfPassword: hunter2}", True),
        (
            "format: jdbc, options: {url: 'jdbc:postgresql://h/db?user=u&password=hunter2&a=b'}",
            True,
        ),
        ("format: jdbc, options: {url: 'jdbc:sqlserver://h;password={hunter2};a=b'}", True),
        ("format: jdbc, options: {url: 'jdbc:oracle:thin:scott/hunter2@h:1521:db'}", True),
        ("path: 's3a://key:hunter2@bucket/x'", True),
        ("path: 'https://${env:DQ_WORD}@host/x'", True),
        ("path: 'abfss://${env:DQ_WORD}@account/x'", False),
        ("path: 'hdfs://host:8020/hunter2@x'", False),
        ("path: '/data/token=hunter2'", False),
        ("path: 'https://host/x?sig=hunter2'", True),
        ("path: '/data/${env:DQ_WORD}'", False),
        ("table: '${env:DQ_WORD}.t'", False),
    ],
)
def test_secrets(monkeypatch, typed, is_secret):
    monkeypatch.setenv("DQ_WORD", "hunter2")
    made = check(entity=typed)
    assert made.rows.entity.secrets == (("hunter2",) if is_secret else ())
    if is_secret:
        monkeypatch.setenv("DQ_WORD", "other")
        assert (
            check(entity=typed.replace("hunter2", "other")).configs_hashsum == made.configs_hashsum
        )


@pytest.mark.parametrize(
    "options",
    [
        "password: *hunter2",
        "password: !hunter2",
        "password:hunter2",
        "password: [hunter2]",
        "password: hunter2: x",
    ],
)
def test_mistakes_quote_no_password(options):
    assert "hunter2" not in str(problems(spec(entity=f"format: jdbc, options: {{{options}}}")))


def test_unchecked_entity_may_lack_its_variable():
    loaded = load(spec(more="---\nentities: {DB: {format: jdbc, options: {p: '${env:DQ_UNSET}'}}}"))
    assert [entity.id for entity in loaded.entities] == ["T"]
    assert "DB is left out" in loaded.warnings[0].text
