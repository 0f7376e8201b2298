"""A Python environment for each peer, and the Spark settings that all contestants share."""

import os
import shutil
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from benchmarks import CACHE, ROOT
from clouddq_spark.runtime.jars import delta_coordinate, delta_jars, fetch

OURS = "clouddq"
SPARK = f"pyspark=={version('pyspark')}"
OLD_SPARK, OLD_DELTA = "3.5.10", "3.3.3"
DEEQU = "com.amazon.deequ:deequ:2.1.0-spark-3.5"
REQUIREMENTS = {
    "tools": ("duckdb", "matplotlib"),
    "clouddq-3.5": (f"pyspark=={OLD_SPARK}", f"delta-spark=={OLD_DELTA}", "-e", str(ROOT)),
    "deequ": (f"pyspark=={OLD_SPARK}", "pydeequ==1.7.0"),
    "soda": (SPARK, "soda-sparkdf"),
    "cuallee": (SPARK, "cuallee"),
    "gx": (SPARK, "great_expectations"),
}


@cache
def python(name: str) -> Path:
    """The interpreter of an environment, which is built if need be."""
    if name == OURS:
        return Path(sys.executable)
    folder, wanted = CACHE / "envs" / name, REQUIREMENTS[name]
    interpreter, stamp = folder / "bin" / "python", folder / "installed.txt"
    if not stamp.exists() or stamp.read_text() != " ".join(wanted):
        if shutil.which("uv"):
            create = ["uv", "venv", "-q", "--allow-existing", "-p", sys.executable]
            install = ["uv", "pip", "install", "-q", "-p", str(interpreter)]
        else:
            create = [sys.executable, "-m", "venv"]
            install = [str(interpreter), "-m", "pip", "install", "-q"]
        subprocess.run([*create, str(folder)], check=True)
        subprocess.run([*install, *wanted], check=True)
        stamp.write_text(" ".join(wanted))
    return interpreter


def run_tool(module: str, *arguments: object) -> None:
    command = [str(python("tools")), "-m", f"benchmarks.{module}", *map(str, arguments)]
    subprocess.run(command, cwd=ROOT, check=True)
