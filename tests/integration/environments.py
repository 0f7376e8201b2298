"""Programs that the tests need and the project does not."""

import hashlib
import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

from tests.conftest import ROOT

SPARK_HOME = Path(find_spec("pyspark").origin).parent
AIRFLOW = ("apache-airflow-core==3.4.1", "apache-airflow-providers-apache-spark==6.3.4")
MOTO = ("moto[s3]==5.2.7", "flask", "flask-cors")


def empty_environment(folder):
    """The `bin` folder of a Python with nothing installed."""
    venv.create(folder, clear=True, symlinks=True)
    return folder / "bin"


def install(bin, *arguments):
    pip = [sys.executable, "-m", "pip", "--python", bin / "python"]
    subprocess.run([*pip, "install", "-q", "--no-compile", *arguments], check=True)


def environment_with(requirements):
    """Installed once, and kept under .cache/ for later runs."""
    key = repr((requirements, os.path.realpath(sys.executable), ROOT))
    folder = ROOT / ".cache" / "integration" / hashlib.sha256(key.encode()).hexdigest()[:12]
    if not (folder / "installed").exists():
        install(empty_environment(folder), *requirements)
        (folder / "installed").touch()
    return folder / "bin"
