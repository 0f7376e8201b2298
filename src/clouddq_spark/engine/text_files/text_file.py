"""One file's text, as the driver reads it."""

import bz2
import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any, TypeVar

from clouddq_spark.errors import RuleError
from clouddq_spark.runtime.files import File, Listed, is_remote

T = TypeVar("T")

BLOCK = 1 << 16
REMOTE_THREADS = 16
WORD = re.compile(r"\w")
DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
OTHER_COMPRESSIONS = (".deflate", ".lz4", ".snappy", ".xz", ".zip", ".zst", ".zstd")


@dataclass(frozen=True)
class TextFile:
    file: File
    size: int
    encoding: str

    def __str__(self) -> str:
        return str(self.file)

    def blocks(self) -> Iterator[str]:
        """The text in runs of whole lines, with their own line ends."""
        with _opened(self.file) as stream:
            codec = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
            text = io.TextIOWrapper(stream, codec, newline="")
            try:
                while block := text.read(BLOCK):
                    yield block + text.readline()
            except UnicodeError:
                raise self.wrong_encoding() from None

    def head(self, least: int, comment: str = "") -> list[str]:
        """The first lines, with at least so many that hold a word if the file has them."""
        lines: list[str] = []
        for block in self.blocks():
            if block.count("\0") > len(block) / 4:
                raise self.wrong_encoding()
            found = lines_of(block.removeprefix("\ufeff"))
            lines += found
            least -= sum(1 for line in found if line[0] != comment and WORD.search(line))
            if least <= 0:
                break
        return lines

    def wrong_encoding(self) -> RuleError:
        return RuleError(
            f"{self} holds bytes that are not {self.encoding.upper()} text. Save it as UTF-8, "
            "or name its encoding in the option `encoding`, such as windows-1252 or UTF-16LE."
        )


def inspect(
    root: File, files: Sequence[Listed], encoding: str | None, look: Callable[[TextFile], T]
) -> Iterator[tuple[TextFile, T]]:
    """Each file with what `look` makes of it. Remote ones are opened side by side."""

    def opened(listed: Listed) -> tuple[TextFile, T]:
        file = root.at(listed.location)
        text = TextFile(file, listed.size, encoding or _marked_encoding(file))
        return text, look(text)

    with ThreadPoolExecutor(REMOTE_THREADS) as pool:
        yield from (pool.map if is_remote(root.location) else map)(opened, files)


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, this breaks only at CR and LF, as Spark does."""
    return io.StringIO(text, newline="").readlines()


def _marked_encoding(file: File) -> str:
    with _opened(file) as stream:
        return "utf-16" if stream.read(2) in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8"


@contextmanager
def _opened(file: File) -> Iterator[IO[bytes]]:
    suffix = PurePosixPath(file.name).suffix
    if suffix in OTHER_COMPRESSIONS:
        raise RuleError(f"{file} cannot be unpacked. Text files may be plain, .gz or .bz2.")
    try:
        with io.BufferedReader(_Chunks(file.chunks(BLOCK))) as stream:
            yield DECOMPRESSORS[suffix](stream) if suffix in DECOMPRESSORS else stream
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise RuleError(f"{file} is cut short or is not a valid {suffix} file.") from None
    except OSError as error:
        raise RuleError(f"{file} cannot be read: {error.strerror or error}") from None


class _Chunks(io.RawIOBase):
    """An iterator of bytes as a stream."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks = chunks
        self.rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.rest = self.rest or memoryview(next(self.chunks, b""))
        taken, self.rest = self.rest[: len(buffer)], self.rest[len(buffer) :]
        buffer[: len(taken)] = taken
        return len(taken)
