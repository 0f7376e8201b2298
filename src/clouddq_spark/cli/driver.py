"""The command under spark-submit, where Dataplex tasks pass their arguments in their own way."""

import io
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import click

from clouddq_spark import cli
from clouddq_spark.cli.options import spark_from
from clouddq_spark.runtime.files import is_remote

EXECUTABLE = "clouddq-executable.zip"


def main() -> None:
    from pyspark.sql import SparkSession

    arguments = list(clean_arguments(sys.argv[1:]))
    stderr = sys.stderr
    if "--summary_to_stdout" in arguments and "PYSPARK_GATEWAY_PORT" in os.environ:
        stderr = io.TextIOWrapper(
            io.BufferedWriter(_JavaStderr()), "utf-8", "backslashreplace", line_buffering=True
        )
    try:
        with redirect_stderr(stderr):
            cli.main(arguments)
    finally:
        # On Kubernetes the driver does not end while its session lives.
        if spark := SparkSession.getActiveSession():
            spark.stop()


class _JavaStderr(io.RawIOBase):
    """The job's real stderr: spark-submit joins Python's own to stdout."""

    def __init__(self) -> None:
        from pyspark import SparkContext

        SparkContext._ensure_initialized()
        assert SparkContext._jvm
        self._stream = SparkContext._jvm.System.err

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self._stream.write(bytes(content), 0, len(content))
        return len(content)


def clean_arguments(arguments: Sequence[str]) -> Iterator[str]:
    """CloudDQ's driver passed them through a shell, which took off spaces and quotes."""
    options = (option for command in cli.cli.commands.values() for option in command.params)
    valued = {name for o in options if not getattr(o, "is_flag", True) for name in o.opts}
    cleaned = [_unquoted(argument.strip()) for argument in arguments]
    for number, argument in enumerate(cleaned):
        if option := re.fullmatch(r"(--\w+)(?:\s*=\s*|\s+)(.*)", argument, re.DOTALL):
            yield f"{option[1]}={_unquoted(option[2])}"
        elif number == 0 and argument.endswith(EXECUTABLE):
            continue
        # Without its empty value, an option would take the next option for one.
        elif argument or (number and cleaned[number - 1] in valued):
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
