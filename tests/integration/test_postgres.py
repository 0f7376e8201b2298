"""Tables in a real PostgreSQL, over JDBC."""

import os
import re
import shutil
import socket
import tempfile
from glob import glob
from pathlib import Path
from types import SimpleNamespace

import pytest

from clouddq_spark.runtime.jars import fetch
from tests.integration.processes import free_port
from tests.integration.tables import delta_rows, ids_in, summary

pytestmark = pytest.mark.integration

PASSWORD, WRONG_PASSWORD = "right-Kq83zP", "wrong-Vx19mT"
TABLES = f"""
CREATE TABLE customers AS
  SELECT n AS id, CASE WHEN n % 10 > 0 THEN 'c' || n % 995 END AS name, n % 125 AS age
  FROM generate_series(1, 1000) AS n;
CREATE TABLE shops AS SELECT * FROM (VALUES (1, 'North'), (2, NULL)) AS shops (id, name);
CREATE ROLE checker LOGIN PASSWORD '{PASSWORD}';
GRANT SELECT ON customers, shops TO checker;
"""
SPEC = """
entities:
  CUSTOMERS:
    format: jdbc
    options: {url: "URL", dbtable: customers, user: checker, password: "${env:RIGHT}"}
  SHOPS:
    format: jdbc
    options: {url: "URL?user=checker&password=${env:RIGHT}", dbtable: shops}
  ORDERS: {path: orders.csv}
rule_bindings:
  NAME: {entity_id: CUSTOMERS, column_id: name, rule_ids: [NOT_NULL, UNIQUE]}
  AGE:
    entity_id: CUSTOMERS
    column_id: age
    rule_ids:
      - RANGE: {max: 119}
      - CUSTOM_SQL_STATEMENT: {custom_sql_statement: SELECT id FROM data WHERE age = 0}
  SHOP: {entity_id: SHOPS, column_id: name, rule_ids: [NOT_NULL]}
  BUYER:
    entity_id: ORDERS
    column_id: buyer
    rule_ids: [FOREIGN_KEY: {entity_id: CUSTOMERS, ref_columns: [id]}]
"""
BROKEN_TABLES = {
    "WRONG_OPTION": 'url: "URL", user: checker, password: "${env:WRONG}"',
    "WRONG_IN_URL": 'url: "URL?user=checker&password=${env:WRONG}"',
    "REFUSED": 'url: "jdbc:postgresql://DEAF/crm?user=checker&password=${env:RIGHT}"',
    "NO_DRIVER": 'url: "jdbc:mysql://DEAF/crm?user=checker&password=${env:RIGHT}"',
    "BAD_URL": 'url: "jdbc:postgresql://127.0.0.1:port/crm?password=${env:RIGHT}"',
}


@pytest.fixture(scope="module")
def postgres(module_processes):
    initdb = shutil.which("initdb") or max(glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    assert initdb, "These tests need PostgreSQL: sudo apt install postgresql"
    bin, port = Path(initdb).resolve().parent, free_port()
    # PostgreSQL will not run as root, and no other user can enter pytest's folders.
    folder = tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True)
    data = module_processes.enter_context(folder)
    options = {"cwd": data, **({"user": "nobody"} if os.geteuid() == 0 else {})}
    shutil.chown(data, options.get("user", os.geteuid()))

    def start(program, *arguments):
        return module_processes.start(bin / program, *arguments, **options)

    logins = ("--username=owner", "--auth-local=trust", "--auth-host=scram-sha-256")
    start("initdb", "--no-sync", "--no-locale", *logins, data).exits_with(0)
    server = start(
        "postgres", "-D", data, "-k", data, "-h", "127.0.0.1", "-p", port, "--log_statement=all"
    )
    server.wait_for(lambda: "ready to accept connections" in server.stderr)
    start("psql", "-X", "-h", data, "-p", port, "-c", TABLES, "postgres", "owner").exits_with(0)
    yield SimpleNamespace(url=f"jdbc:postgresql://127.0.0.1:{port}/postgres", server=server)
    start("pg_ctl", "stop", "-D", data, "-m", "immediate").exits_with(0)


@pytest.fixture
def run(clouddq, postgres, tmp_path):
    def start(spec, *arguments):
        (tmp_path / "spec.yaml").write_text(spec.replace('"URL', f'"{postgres.url}'))
        return clouddq(
            *("ALL", "spec.yaml", "--summary_to_stdout", "--print_sql_queries", *arguments),
            *(f"--report=dq_results/report.{kind}" for kind in ("html", "md", "txt", "xml")),
            f"--conf=spark.jars={fetch('org.postgresql:postgresql:42.7.7')}",
            env={"RIGHT": PASSWORD, "WRONG": WRONG_PASSWORD},
        )

    return start


def assert_no_password_shows(job, results):
    files = [path.read_bytes().decode("latin-1") for path in results.rglob("*") if path.is_file()]
    assert len(list(results.glob("report.*"))) == 4
    for text in (job.output, repr(delta_rows(results / "dq_summary")), *files):
        assert PASSWORD not in text
        assert WRONG_PASSWORD not in text


def test_rules_rows_and_reports_take_one_read_of_each_table(run, postgres, tmp_path):
    (tmp_path / "orders.csv").write_text("id,buyer\n1,1\n2,1000\n3,1001\n4,\n")
    earlier = len(postgres.server.stderr)
    job = run(SPEC, "--policy=isolate", "--output_format=parquet").exits_with(0)

    results = tmp_path / "dq_results"
    counts = ("rows_validated", "failed_count", "complex_rule_validation_errors_count")
    assert set(summary(results / "dq_summary", "rule_binding_id", "rule_id", *counts)) == {
        ("NAME", "NOT_NULL", 1000, 100, None),
        # Customers 996 to 999 have the names of 1 to 4.
        ("NAME", "UNIQUE", 1000, 8, None),
        ("AGE", "RANGE", 1000, 40, None),
        ("AGE", "CUSTOM_SQL_STATEMENT", 1000, None, 8),
        ("SHOP", "NOT_NULL", 2, 1, None),
        ("BUYER", "FOREIGN_KEY", 4, 1, None),
    }
    assert ids_in(results / "orders/rejected") == ["3"]
    assert ids_in(results / "shops/rejected") == [2]
    reads = re.findall(r"FROM (customers|shops)\b(?!.*1=0)", postgres.server.stderr[earlier:])
    assert sorted(reads) == ["customers", "shops"]
    assert_no_password_shows(job, results)


def test_a_table_that_cannot_be_opened_is_one_clear_message(run, tmp_path):
    spec = "entities:\n"
    for name, options in BROKEN_TABLES.items():
        spec += f"  {name}: {{format: jdbc, options: {{{options}, dbtable: shops}}}}\n"
    spec += "rule_bindings:\n"
    for name in BROKEN_TABLES:
        spec += f"  {name}: {{entity_id: {name}, column_id: id, rule_ids: [NOT_NULL]}}\n"
    # A port that is taken, but that nothing listens on.
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        job = run(spec.replace("DEAF", f"127.0.0.1:{deaf.getsockname()[1]}")).exits_with(1)

    messages = dict(summary(tmp_path / "dq_results/dq_summary", "rule_binding_id", "message"))
    causes = {
        "WRONG_OPTION": 'password authentication failed for user "checker"',
        "WRONG_IN_URL": 'password authentication failed for user "checker"',
        "REFUSED": r"Connection to 127.0.0.1:\d+ refused",
        "NO_DRIVER": "Spark lacks its JDBC driver. Add the JAR",
        "BAD_URL": "URL",
    }
    for name, cause in causes.items():
        assert re.fullmatch(rf"Cannot open jdbc:\S+/shops: .*{cause}.*", messages[name])
    assert "Traceback" not in job.output
    assert_no_password_shows(job, tmp_path / "dq_results")
