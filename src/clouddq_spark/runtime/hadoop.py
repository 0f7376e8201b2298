"""Remote files through Hadoop's FileSystem: the one place that reaches into Spark's JVM."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from clouddq_spark.runtime.files import CHUNK_BYTES, File, Listed
from clouddq_spark.runtime.session import is_connect


class HadoopFile(File):
    def __init__(self, location: str, spark: SparkSession) -> None:
        if is_connect(spark):
            raise OSError(f"{location} cannot be listed, read or written over Spark Connect")
        self.spark = spark
        jvm: Any = spark._jvm
        with _as_os_error(location):
            self.path = jvm.org.apache.hadoop.fs.Path(location)
            settings = spark._jsparkSession.sessionState().newHadoopConf()
            self.system = self.path.getFileSystem(settings)
            self.location = self.system.makeQualified(self.path).toString()

    @property
    def uri(self) -> str:
        return self.location

    def at(self, location: str) -> File:
        return HadoopFile(location, self.spark)

    def exists(self) -> bool:
        with _as_os_error(self.location):
            return bool(self.system.exists(self.path))

    def is_folder(self) -> bool:
        with _as_os_error(self.location):
            return bool(self.system.isDirectory(self.path))

    def children(self) -> list[File]:
        if not self.is_folder():
            return []
        with _as_os_error(self.location):
            names = [status.getPath().getName() for status in self.system.listStatus(self.path)]
        return [self / name for name in sorted(names)]

    def walk(self) -> list[Listed]:
        found = []
        with _as_os_error(self.location):
            statuses = self.system.listFiles(self.path, True)
            while statuses.hasNext():
                status = statuses.next()
                modified = datetime.fromtimestamp(status.getModificationTime() / 1000, timezone.utc)
                found.append(Listed(status.getPath().toString(), status.getLen(), modified))
        return sorted(found, key=lambda listed: listed.location)

    def chunks(self, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        with _as_os_error(self.location):
            stream = self.system.open(self.path)
            try:
                while chunk := stream.readNBytes(size):
                    yield bytes(chunk)
            finally:
                stream.close()

    def move_to(self, target: File, *, overwrite: bool = False) -> None:
        assert isinstance(target, HadoopFile)
        if target.exists():
            if not overwrite:
                raise FileExistsError(target.location)
            target.delete()
        with _as_os_error(target.location):
            self.system.mkdirs(target.path.getParent())
            if not self.system.rename(self.path, target.path):
                raise OSError(f"{self.location} could not be renamed to {target.location}")

    def delete(self) -> None:
        with _as_os_error(self.location):
            self.system.delete(self.path, True)

    def _create(self, chunks: Iterable[bytes]) -> None:
        with _as_os_error(self.location):
            stream = self.system.create(self.path)
            try:
                for chunk in chunks:
                    stream.write(chunk)
            finally:
                stream.close()


@contextmanager
def _as_os_error(location: str) -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        cause = error.java_exception.toString().splitlines()[0]
        kind = FileNotFoundError if "FileNotFoundException" in cause else OSError
        raise kind(f"{location}: {cause}") from None
