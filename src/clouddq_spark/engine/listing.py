"""What lies at a path: the data files, and their format."""

from fnmatch import fnmatchcase

from clouddq_spark.errors import RuleError, did_you_mean
from clouddq_spark.runtime.files import File, Listed, format_by_name


def is_delta(root: File) -> bool:
    return (root / "_delta_log").is_folder()


def data_files(path: File, names: str = "*") -> tuple[File, list[Listed]]:
    """The files at a path, which may have `*` in it, and the file or folder that holds them."""
    root = path
    while "*" in root.location and not root.exists():
        root = root.parent
    if not root.exists():
        beside = [file.name for file in root.parent.children()]
        raise RuleError(f"{root} does not exist. {did_you_mean(root.name, beside)}".strip())
    if not root.is_folder():
        return root, root.walk()
    pattern = _parts(path.location, root)
    files = [
        file
        for file in root.walk()
        if not any(map(_is_hidden, parts := _parts(file.location, root)))
        and fnmatchcase(parts[-1], names)
        and len(parts) >= len(pattern)
        and all(map(fnmatchcase, parts, pattern))
    ]
    if not files:
        raise RuleError(f"{path} holds no data files.")
    return root, files


def is_nested(root: File, files: list[Listed]) -> bool:
    """Whether files lie in folders that are no partitions, where Spark would not look."""
    return any("=" not in folder for file in files for folder in _parts(file.location, root)[:-1])


def format_of(root: File, files: list[Listed]) -> str:
    formats = {format_by_name(file.location) for file in files} - {None}
    if len(formats) > 1:
        raise RuleError(
            f"{root} holds files of several formats. Choose with a path like {root}/*.csv."
        )
    start = b"" if formats else next(root.at(files[0].location).chunks(4), b"")
    found = next(iter(formats), None) or {b"PAR": "parquet", b"ORC": "orc"}.get(start[:3])
    if not found:
        raise RuleError(f"The format of {root} is unknown. Give the entity a `format`.")
    return found


def _parts(location: str, root: File) -> list[str]:
    return [part for part in location.removeprefix(root.location).split("/") if part]


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)
