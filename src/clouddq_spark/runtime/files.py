"""Files on the local disk, or on any file system that Spark can reach."""

import os
import re
import shutil
import sys
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

CHUNK_BYTES = 8 << 20
_DATA_SUFFIX = re.compile(
    r"\.(csv|tsv|tab|psv|txt|json|jsonl|ndjson|parquet|parq|pq|orc|avro)"
    r"(\.(gz|bz2|zst|snappy|lz4|deflate))?$",
    re.IGNORECASE,
)
_FORMATS = {
    **dict.fromkeys(("tsv", "tab", "psv", "txt"), "csv"),
    **dict.fromkeys(("jsonl", "ndjson"), "json"),
    **dict.fromkeys(("parq", "pq"), "parquet"),
}


@dataclass(frozen=True)
class Listed:
    location: str
    size: int
    modified: datetime


class File(ABC):
    """A file or a folder, which need not exist. Faults are raised as OSError."""

    location: str
    """Absolute: a plain path on the local disk, otherwise a URI."""

    def __str__(self) -> str:
        return self.location

    @property
    def name(self) -> str:
        return self.location.rpartition("/")[2]

    @property
    def real_location(self) -> str:
        """With links followed."""
        return self.location if is_remote(self.location) else os.path.realpath(self.location)

    @property
    def parent(self) -> "File":
        return self.at(self.location.rpartition("/")[0] or "/")

    def __truediv__(self, child: str) -> "File":
        return self.at(f"{self.location.rstrip('/')}/{child}")

    @property
    @abstractmethod
    def uri(self) -> str:
        """The location for Spark, whose default file system need not be the local disk."""

    @abstractmethod
    def at(self, location: str) -> "File":
        """Another file on the same file system."""

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def is_folder(self) -> bool: ...

    @abstractmethod
    def children(self) -> list["File"]:
        """What lies directly in this folder, sorted. Nothing if it does not exist."""

    @abstractmethod
    def walk(self) -> list[Listed]:
        """This file, or the files at every depth of this folder, sorted."""

    @abstractmethod
    def chunks(self, size: int = CHUNK_BYTES) -> Iterator[bytes]: ...

    @abstractmethod
    def move_to(self, target: "File", *, overwrite: bool = False) -> None:
        """Rename a file or a folder. Only a file can be overwritten."""

    @abstractmethod
    def delete(self) -> None:
        """Remove the file, or the folder and all in it, if it is there."""

    @abstractmethod
    def _create(self, chunks: Iterable[bytes]) -> None: ...

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs on this machine out of a folder, where the file system can."""
        yield

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def write(self, chunks: Iterable[bytes], *, overwrite: bool = True) -> None:
        """Write the whole file or nothing. Folders are made as needed."""
        draft = self.parent / f".{uuid.uuid4().hex}.tmp"
        try:
            draft._create(chunks)
            draft.move_to(self, overwrite=overwrite)
        finally:
            draft.delete()


class LocalFile(File):
    def __init__(self, location: str) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(re.sub("^file:/*", "/", location))))
        self.location = self.path.as_posix()

    @property
    def uri(self) -> str:
        return f"file:{self.location}"

    def at(self, location: str) -> File:
        return LocalFile(location)

    def exists(self) -> bool:
        return self.path.exists()

    def is_folder(self) -> bool:
        return self.path.is_dir()

    def children(self) -> list[File]:
        return [self / name for name in sorted(os.listdir(self.path))] if self.is_folder() else []

    def walk(self) -> list[Listed]:
        if self.is_folder():
            # An editor's lock is a hidden link to nothing.
            real = (c for c in self.children() if not c.name.startswith(".") or c.exists())
            return [listed for child in real for listed in child.walk()]
        status = self.path.stat()
        return [Listed(self.location, status.st_size, _instant(status.st_mtime))]

    def chunks(self, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        with self.path.open("rb") as stream:
            yield from iter(lambda: stream.read(size), b"")

    def move_to(self, target: File, *, overwrite: bool = False) -> None:
        Path(target.location).parent.mkdir(parents=True, exist_ok=True)
        if overwrite or self.is_folder():
            self.path.replace(target.location)
        else:
            # Unlike a rename, a link fails if the name is taken.
            os.link(self.path, target.location)
            self.path.unlink()

    def delete(self) -> None:
        if self.is_folder():
            shutil.rmtree(self.path)
        elif self.exists():
            self.path.unlink()

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            if sys.platform != "win32":
                import fcntl

                folder = os.open(self.path, os.O_RDONLY)
                stack.callback(os.close, folder)
                # Some network file systems have no locks.
                with suppress(OSError):
                    fcntl.flock(folder, fcntl.LOCK_EX)
            yield

    def _create(self, chunks: Iterable[bytes]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("wb") as stream:
            stream.writelines(chunks)


def is_remote(location: str) -> bool:
    return bool(re.match(r"(?!file:)[a-z][a-z0-9+.-]+:/", location, re.IGNORECASE))


def is_path(location: str) -> bool:
    """As opposed to a catalog name."""
    return "/" in location or bool(format_by_name(location)) or os.path.exists(location)


def format_by_name(name: str) -> str | None:
    suffix = _DATA_SUFFIX.search(name)
    return _FORMATS.get(suffix[1].lower(), suffix[1].lower()) if suffix else None


def reads_files(format: str) -> bool:
    """As opposed to a connector, such as jdbc."""
    return format.lower() == "delta" or bool(format_by_name(f".{format}"))


def split_options(location: str) -> tuple[str, dict[str, str]]:
    """A location may end in an entity's options: `t.csv?sep=;&encoding=latin1`."""
    path, mark, query = location.rpartition("?")
    if not mark or not re.match(r"[\w.]+=", query) or os.path.exists(location):
        return location, {}
    return path, dict(parse_qsl(query, keep_blank_values=True))


def locate(location: str | os.PathLike[str], spark: "SparkSession | None" = None) -> File:
    """The file at a path or URI. Only a remote one needs Spark, and starts it if none is given."""
    location = os.fspath(location)
    if not is_remote(location):
        return LocalFile(location)
    from clouddq_spark.runtime.hadoop import HadoopFile
    from clouddq_spark.runtime.session import get_spark

    return HadoopFile(location, spark or get_spark())


def _instant(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, timezone.utc)


def escape_glob(uri: str) -> str:
    """Spark reads every path as a pattern, in which `data[1].csv` would not find itself."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", uri)
