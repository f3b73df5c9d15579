"""Finds a Java that can run Neo4j, and makes its command line."""

import locale
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from sensegraph.core.output_files import replacing
from sensegraph.core.progress import log
from sensegraph.errors import ServerError
from sensegraph.graph.browser import assets

SUPPORTED = (17, 21)
"""The versions of Java that Neo4j 5.26 supports."""
OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
INSTALL = (
    "Install Java 17 or 21 (Debian and Ubuntu: apt install default-jre-headless; "
    "macOS: brew install --cask temurin@21) and put it on PATH or in JAVA_HOME, "
    "or set NEO4J_URI to use a server of your own."
)


def command(home: Path, with_browser: bool = False) -> list[str]:
    """Returns the start of a command line, to be run in a Neo4j home, that has Neo4j on its class path."""
    # Imported here: a command that finds the server running should not pay for an HTTP client.
    from sensegraph.graph.server.jars import fetch_jars

    program, jars = find_java(), fetch_jars()
    if with_browser:
        assets.unpack(home, jars)
        jars = [assets.class_folder(home), *jars]
    # The class path goes in a file, since Windows allows a command line only 32,767 characters.
    listed = "server.classpath" if with_browser else "admin.classpath"
    write_arguments(home / listed, ["-cp", os.pathsep.join(map(str, jars))])
    opened = (f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES)
    return [program, *opened, f"@{listed}"]


def write_arguments(path: Path, arguments: Iterable[str]) -> None:
    """Writes a private file of arguments, which Java and `neo4j-admin` read when they are given `@FILE`."""
    quoted = ('"{}"'.format(re.sub(r'([\\"])', r"\\\1", each)) for each in arguments)
    with replacing(path, mode=0o600) as (file,):
        file.write("\n".join(quoted).encode(locale.getpreferredencoding(), "surrogateescape"))


def find_java() -> str:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(home, "bin") if home else None)
    if java is None:
        place = f"JAVA_HOME ({home})" if home else "PATH"
        raise ServerError(f"Neo4j needs Java, and there is none in {place}. {INSTALL}")
    try:
        output = subprocess.run([java, "-version"], capture_output=True, text=True, timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ServerError(f"{java} does not run: {error}. {INSTALL}") from error
    version = re.search(r'version "(?:1\.)?(\d+)', output.stderr + output.stdout)
    if version is None:
        raise ServerError(f"{java} does not run: {output.stderr.strip()} {INSTALL}")
    if int(version[1]) < min(SUPPORTED):
        raise ServerError(f"{java} is Java {version[1]}, which is too old for Neo4j. {INSTALL}")
    if int(version[1]) not in SUPPORTED:
        _warn_once(java, version[1])
    return java


@cache
def _warn_once(java: str, version: str) -> None:
    log.warning(
        "%s is Java %s, and Neo4j 5.26 supports only Java 17 and 21. If it fails, set JAVA_HOME.",
        *(java, version),
    )
