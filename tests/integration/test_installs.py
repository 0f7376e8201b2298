"""The package as users install it, far from the checkout."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from types import SimpleNamespace

import pytest

from clouddq_spark.runtime.jars import delta_jars
from tests.conftest import ROOT
from tests.integration.conftest import QUICK_JAVA
from tests.integration.environments import empty_environment, install
from tests.integration.tables import ORDERS_SPEC, add_orders, summary

pytestmark = pytest.mark.integration

JOB = ("ALL", "spec.yaml", f"--conf=spark.driver.extraJavaOptions={QUICK_JAVA}")


def installed(requirement, folder):
    """The command, in a fresh environment that only borrows Spark, which is large."""
    bin = empty_environment(folder)
    [packages] = folder.glob("lib/*/site-packages")
    for borrowed in map(distribution, ("pyspark", "py4j", "delta-spark")):
        for name in {file.parts[0] for file in borrowed.files} - {".."}:
            (packages / name).symlink_to(borrowed.locate_file(name))
    install(bin, requirement)
    return bin / "clouddq"


@pytest.fixture(scope="module")
def from_wheel(dist, tmp_path_factory):
    return installed(next(dist.glob("*.whl")), tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def job_folder(tmp_path):
    (folder := tmp_path / "job").mkdir()
    (folder / "spec.yaml").write_text(ORDERS_SPEC)
    add_orders(folder / "orders", range(100), bad=7)
    return folder


@pytest.fixture
def mirror():
    """A Maven repository with Delta's JARs, which notes all that it is asked."""
    files, asked = {jar.name: jar.read_bytes() for jar in delta_jars()}, []
    files |= {f"{name}.sha1": hashlib.sha1(jar).hexdigest().encode() for name, jar in files.items()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = files.get(self.path.rpartition("/")[2], b"")
            self.send_response(200 if content else 404)
            self.end_headers()
            self.wfile.write(content)

        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", asked=asked)
        server.shutdown()


def test_the_wheel_downloads_delta_once_and_finds_its_catalog_table_again(
    from_wheel, processes, mirror, job_folder, tmp_path
):
    # As the proxy too, the mirror would hear of a request to any other server.
    env = {
        "CLOUDDQ_CACHE": tmp_path / "cache",
        "MAVEN_MIRROR_URL": f"{mirror.url}/maven",
        "http_proxy": mirror.url,
        "https_proxy": mirror.url,
    }
    command = (from_wheel, *JOB, "--target_summary_table=quality.results")
    processes.start(*command, cwd=job_folder, env=env).exits_with(0)
    assert len(mirror.asked) == 4
    assert all(path.startswith("/maven/io/delta/delta-") for path in mirror.asked)

    mirror.asked.clear()
    add_orders(job_folder / "orders", range(100, 150), bad=2)
    processes.start(*command, cwd=job_folder, env=env).exits_with(0)
    assert mirror.asked == []
    table = job_folder / "spark-warehouse/quality.db/results"
    assert summary(table, "rows_validated", "failed_count") == [(100, 7), (50, 2)]


def test_missing_java_is_one_line(from_wheel, processes, job_folder):
    env = {"PATH": from_wheel.parent, "JAVA_HOME": ""}
    job = processes.start(from_wheel, *JOB, cwd=job_folder, env=env).exits_with(1)
    [line] = job.stderr.splitlines()
    assert line.startswith("Spark needs Java 17 or later: install it with")


def test_an_install_from_a_git_url_runs_the_job(processes, job_folder, tmp_path):
    # A repository of its own, so that the files are tested as they are now.
    repository = tmp_path / "project.git"
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@localhost")
    processes.start(*git, "init", "--bare", repository).exits_with(0)
    for step in (("add", "--all"), ("commit", "--no-gpg-sign", "--message=Snapshot")):
        processes.start(*git, f"--git-dir={repository}", f"--work-tree={ROOT}", *step).exits_with(0)

    command = installed(f"git+{repository.as_uri()}", tmp_path / "environment")
    processes.start(command, *JOB, "--report=report.html", cwd=job_folder).exits_with(0)
    stored = summary(job_folder / "dq_results/dq_summary", "rows_validated", "failed_count")
    assert stored == [(100, 7)]
    assert "AMOUNT" in (job_folder / "report.html").read_text()
