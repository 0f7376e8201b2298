"""A Python environment for each peer, and the Spark settings that all contestants share."""

import os
import platform
import shutil
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from benchmarks import CACHE, ROOT
from clouddq_spark.runtime.jars import delta_coordinate, delta_jars, fetch
from clouddq_spark.runtime.local import DELTA_SETTINGS

OURS = "clouddq"
SPARK = f"pyspark=={version('pyspark')}"
OLD_SPARK, OLD_DELTA = "3.5.10", "3.3.3"
DEEQU = "com.amazon.deequ:deequ:2.1.0-spark-3.5"
REQUIREMENTS = {
    "tools": ("duckdb", "matplotlib"),
    "clouddq-3.5": (f"pyspark=={OLD_SPARK}", f"delta-spark=={OLD_DELTA}", "-e", str(ROOT)),
    "deequ": (f"pyspark=={OLD_SPARK}", "pydeequ==1.7.0"),
    "soda": (SPARK, "soda-sparkdf==4.28.0"),
    "cuallee": (SPARK, "cuallee==0.15.4"),
    "gx": (SPARK, "great_expectations==1.25.0"),
}
SETTINGS = {
    **DELTA_SETTINGS,
    "spark.master": "local[2]",
    "spark.driver.memory": "6g",
    "spark.sql.shuffle.partitions": "8",
    "spark.databricks.delta.snapshotPartitions": "2",
    "spark.sql.session.timeZone": "UTC",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def variables(name: str) -> dict[str, str]:
    """The environment variables of a contestant's process. Every peer's telemetry is off."""
    inherited = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(("SPARK_", "PYSPARK_", "CUALLEE_CLOUD_", "SODA_"))
    }
    return {
        **inherited,
        "PATH": f"{python(name).parent}{os.pathsep}{os.environ['PATH']}",
        "PYSPARK_PYTHON": str(python(name)),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SODA_CORE_TELEMETRY_ENABLED": "false",
        "GX_ANALYTICS_ENABLED": "false",
        # PyDeequ cannot be imported without it.
        **({"SPARK_VERSION": OLD_SPARK} if name == "deequ" else {}),
    }


def jars(name: str) -> list[str]:
    if name not in ("clouddq-3.5", "deequ"):
        return list(map(str, delta_jars()))
    coordinates = [delta_coordinate(OLD_SPARK, OLD_DELTA), f"io.delta:delta-storage:{OLD_DELTA}"]
    return [str(fetch(one)) for one in coordinates + [DEEQU] * (name == "deequ")]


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


def machine() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    java = subprocess.check_output(["java", "--version"], text=True).split()[1]
    return (
        f"{os.cpu_count()} {platform.machine()} cores, {memory:.0f} GB, {platform.system()}, "
        f"Java {java}, Python {platform.python_version()}, Spark {version('pyspark')}"
    )
