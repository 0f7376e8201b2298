"""The command under spark-submit, where Dataplex tasks pass their arguments in their own way."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click

from clouddq_spark import cli
from clouddq_spark.cli.options import spark_from
from clouddq_spark.runtime.files import is_remote

EXECUTABLE = "clouddq-executable.zip"


def main() -> None:
    from pyspark.sql import SparkSession

    try:
        cli.main(list(clean_arguments(sys.argv[1:])))
    finally:
        # On Kubernetes the driver does not end while its session lives.
        if spark := SparkSession.getActiveSession():
            spark.stop()


def clean_arguments(arguments: Sequence[str]) -> Iterator[str]:
    """CloudDQ's driver passed them through a shell, which took off spaces and quotes."""
    for number, argument in enumerate(_unquoted(argument.strip()) for argument in arguments):
        if option := re.fullmatch(r"(--\w+)(?:\s*=\s*|\s+)(.*)", argument, re.DOTALL):
            yield f"{option[1]}={_unquoted(option[2])}"
        elif argument and not (number == 0 and argument.endswith(EXECUTABLE)):
            yield argument


def find_config(config: str, conf: Mapping[str, str]) -> list[str]:
    """The path as given, or else the copy that `--files` or `--archives` shipped."""
    from_dataplex = len(sys.argv) > 1 and EXECUTABLE in sys.argv[1]
    if os.path.exists(config) or (is_remote(config) and not from_dataplex):
        return [config]
    folders = [Path.cwd()] if from_dataplex else []
    name = config.rstrip("/").rpartition("/")[2]
    shipped = [folder / name for folder in folders if (folder / name).exists()]
    if not shipped and "PYSPARK_GATEWAY_PORT" in os.environ:
        from pyspark import SparkFiles

        spark_from(conf)
        folders.append(Path(SparkFiles.getRootDirectory()))
        shipped = [folders[-1] / name] if (folders[-1] / name).exists() else []
    for folder in folders if from_dataplex else ():
        # CloudDQ ignores the path, and takes whatever came with the job.
        shipped = shipped or [file for file in sorted(folder.iterdir()) if _holds_rules(file)]
    if not shipped and not config.startswith("file:") and not is_remote(config):
        raise click.BadParameter(f"{config} does not exist", param_hint="CONFIG")
    return [str(file) for file in shipped] or [config]


def _holds_rules(file: Path) -> bool:
    is_code = file.name == EXECUTABLE or re.match(r"clouddq_spark|pyspark|py4j|__", file.name)
    if file.is_dir() and (file.is_symlink() or file.parent != Path.cwd()):
        # An unpacked archive can have any name. One with a Python in it is an environment.
        return not (is_code or (file / "bin/python").exists()) and any(file.rglob("*.y*ml"))
    return file.suffix.lower() in (".yaml", ".yml", ".zip") and not is_code


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r'"([^"]*)"|\'([^\']*)\'', text)
    return (quoted[1] or quoted[2] or "") if quoted else text
