"""Finds the YAML in a file, a folder or a zip."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from clouddq_spark.errors import Location, SpecError
from clouddq_spark.frontends.reading.documents import parse
from clouddq_spark.frontends.reading.nodes import MOST_BYTES, Allowance, Node, mistake
from clouddq_spark.frontends.reading.problems import Problems
from clouddq_spark.runtime.files import File

MOST_ZIP_BYTES = 64 << 20
MOST_FILES = 10_000
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Document:
    root: Node
    folder: File
    """What its relative paths start from."""


def read_documents(sources: Iterable[File], problems: Problems) -> list[Document]:
    """Raises SpecError if any file cannot be read, since what it defines would seem missing."""
    allowance = Allowance()
    documents = []
    faults = Problems()
    for source in sources:
        with faults.collecting():
            for name, content, folder in _within_limits(source):
                with faults.collecting():
                    roots = parse(content, name, allowance, problems)
                    documents += [Document(root, folder) for root in roots]
                if allowance.is_spent:
                    break
    faults.finish()
    return documents


def label(file: File) -> str:
    """The file as a message names it."""
    return file.location.removeprefix(os.getcwd() + "/")


def _within_limits(source: File) -> Iterator[tuple[str, bytes, File]]:
    at = Location(label(source))
    size = count = 0
    try:
        for name, content, folder in _yaml_files(source):
            size, count = size + len(content), count + 1
            if size > MOST_BYTES:
                raise mistake(at, f"the spec is over the limit of {MOST_BYTES >> 20} MB")
            if count > MOST_FILES:
                raise _too_many_files(at)
            yield name, content, folder
    except FileNotFoundError as error:
        raise mistake(Location(error.filename or at.file), "no such file or folder") from None
    except OSError as error:
        raise mistake(at, f"cannot be read: {error}") from None
    except ZIP_FAULTS as error:
        raise mistake(at, f"cannot be read as a zip: {error}") from None
    if not count:
        raise mistake(at, "holds no .yaml or .yml file")


def _yaml_files(source: File) -> Iterator[tuple[str, bytes, File]]:
    if source.is_folder():
        for listed in source.walk():
            if _is_spec(listed.location.removeprefix(source.location)):
                file = source.at(listed.location)
                yield label(file), _head(file, MOST_BYTES), file.parent
    elif source.name.lower().endswith(".zip"):
        for name, content in _unzipped(source):
            yield f"{label(source)}/{name}", content, source.parent
    else:
        yield label(source), _head(source, MOST_BYTES), source.parent


def _unzipped(source: File) -> Iterator[tuple[str, bytes]]:
    at = Location(label(source))
    packed = _head(source, MOST_ZIP_BYTES)
    if len(packed) > MOST_ZIP_BYTES:
        raise mistake(at, f"the zip is over the limit of {MOST_ZIP_BYTES >> 20} MB")
    # Counted from their signatures, because opening a zip reads the entries of all its files.
    if packed.count(b"PK\x01\x02") > MOST_FILES:
        raise _too_many_files(at)
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if not _is_spec(member.filename):
                continue
            # Python unpacks the other methods with no bound on memory.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise mistake(at, f"{member.filename} is not compressed with deflate")
            with archive.open(member) as stream:
                yield member.filename, stream.read(MOST_BYTES + 1)


def _too_many_files(at: Location) -> SpecError:
    return mistake(at, f"holds more than the limit of {MOST_FILES:,} files")


def _is_spec(path: str) -> bool:
    """Hidden files and folders are editors' and tools' own, and often hold stale copies."""
    is_hidden = any(part.startswith(".") and part not in (".", "..") for part in path.split("/"))
    return path.lower().endswith((".yaml", ".yml")) and not is_hidden


def _head(file: File, size: int) -> bytes:
    """The whole file, or a little over `size` bytes of it."""
    content = bytearray()
    for chunk in file.chunks(1 << 20):
        content += chunk
        if len(content) > size:
            break
    return bytes(content)
