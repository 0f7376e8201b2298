"""JARs from Maven Central, or the user's mirror of it, downloaded once."""

import hashlib
import logging
import os
import urllib.request
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

from clouddq_spark.errors import RunError
from clouddq_spark.runtime.files import LocalFile

log = logging.getLogger(__name__)

MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"


def cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("CLOUDDQ_CACHE") or Path(home) / "clouddq-spark")


def delta_coordinate(spark_version: str, delta_version: str) -> str:
    """The Maven name of the Delta build for a release of Spark."""
    if spark_version.startswith("3."):
        return f"io.delta:delta-spark_2.12:{delta_version}"
    if delta_version.startswith("4.0."):
        return f"io.delta:delta-spark_2.13:{delta_version}"
    return f"io.delta:delta-spark_{'.'.join(spark_version.split('.')[:2])}_2.13:{delta_version}"


def delta_jars() -> list[Path]:
    """What the installed Spark needs for Delta tables on a file system."""
    delta_version = version("delta-spark")
    return [
        fetch(delta_coordinate(version("pyspark"), delta_version)),
        fetch(f"io.delta:delta-storage:{delta_version}"),
    ]


def fetch(coordinate: str) -> Path:
    """The JAR of `group:artifact:version`, without its dependencies."""
    group, artifact, release = coordinate.split(":")
    jar = cache_folder() / "jars" / f"{artifact}-{release}.jar"
    if jar.exists():
        return jar
    log.info("Downloading %s (first run only)", coordinate)
    url = f"{_repository()}/{group.replace('.', '/')}/{artifact}/{release}/{jar.name}"
    try:
        content, checksum = _download(url), _download(f"{url}.sha1").split()[0].decode()
        if hashlib.sha1(content).hexdigest() != checksum:
            raise OSError("its checksum is wrong")
        LocalFile(str(jar)).write([content])
    except OSError as error:
        raise RunError(
            f"Could not download {coordinate}: {error}.\n  Set HTTPS_PROXY, or MAVEN_MIRROR_URL to "
            f"a mirror of Maven Central, or put {jar.name} in {jar.parent}."
        ) from None
    return jar


def _download(url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=120) as response:
        return bytes(response.read())


def _repository() -> str:
    # The second variable is the one that Spark's own --packages obeys.
    mirror = os.environ.get("MAVEN_MIRROR_URL") or os.environ.get("DEFAULT_ARTIFACT_REPOSITORY")
    return (mirror or _mirror_in_maven_settings() or MAVEN_CENTRAL).rstrip("/")


def _mirror_in_maven_settings() -> str | None:
    settings = Path.home() / ".m2" / "settings.xml"
    if not settings.exists():
        return None
    for mirror in ElementTree.parse(settings).iterfind(".//{*}mirror"):
        mirrored = {name.strip() for name in mirror.findtext("{*}mirrorOf", "").split(",")}
        if mirrored & {"*", "central", "external:*"} and "!central" not in mirrored:
            return mirror.findtext("{*}url", "").strip()
    return None
