"""Builds the wheel, and one zip for `spark-submit --py-files` with all that a cluster lacks."""

import py_compile
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
ON_THE_CLUSTER = {"pyspark", "delta-spark"}
SOURCES = ("src", "sql_templates", "pyproject.toml", "setup.py", "README.md", "LICENSE")


def build_wheel(scratch: Path, dist: Path) -> Path:
    # From a copy, so that nothing left over from an earlier build gets in.
    for name in SOURCES:
        if (ROOT / name).is_dir():
            leftovers = shutil.ignore_patterns("__pycache__", "*.egg-info")
            shutil.copytree(ROOT / name, scratch / name, ignore=leftovers)
        else:
            shutil.copy(ROOT / name, scratch)
    command = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", dist, scratch]
    subprocess.run(command, check=True)
    return max(dist.glob("clouddq_spark-*.whl"), key=lambda wheel: wheel.stat().st_mtime)


def dependencies(of: Distribution) -> Iterator[Distribution]:
    for requirement in map(Requirement, of.requires or ()):
        applies = not requirement.marker or requirement.marker.evaluate({"extra": ""})
        if applies and requirement.name not in ON_THE_CLUSTER:
            yield (found := distribution(requirement.name))
            yield from dependencies(found)


def build_zip(wheel: Path, tree: Path, target: Path) -> None:
    shutil.unpack_archive(wheel, tree, "zip")
    for dependency in dependencies(Distribution.at(next(tree.glob("*.dist-info")))):
        for file in dependency.files or ():
            # The compiled modules only speed things up, and cannot be imported from a zip.
            if file.parts[0] != ".." and file.suffix not in (".so", ".pyd", ".pyc", ".c"):
                (tree / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(str(file.locate()), tree / file)
    # Python cannot cache bytecode in a zip. Another version of it ignores these files.
    for module in list(tree.rglob("*.py")):
        py_compile.compile(
            str(module),
            f"{module}c",
            str(module.relative_to(tree)),
            invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
        )
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(tree.rglob("*")):
            archive.write(path, path.relative_to(tree))


def main(dist: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        wheel = build_wheel(Path(scratch), dist)
        build_zip(wheel, Path(scratch, "zip"), dist / "clouddq_spark.zip")
    shutil.copy(ROOT / "clouddq_driver.py", dist)
    print(*sorted(dist.iterdir()), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist")
