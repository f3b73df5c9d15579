"""Finds a Java that can run Neo4j, and makes its command line."""

import locale
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from sensegraph.core.output_files import replacing
from sensegraph.core.progress import log
from sensegraph.errors import ServerError
from sensegraph.graph.browser import assets
from sensegraph.graph.server.start_cache import StartCache

SUPPORTED = (17, 21)
"""The versions of Java that Neo4j 5.26 supports."""
OPENED_PACKAGES = tuple(
    f"--add-opens=java.base/{package}=ALL-UNNAMED"
    for package in ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
)
OPTIONS = (
    "-XX:+UseParallelGC",
    # These spare a start its full collections, and most of its page faults.
    "-Xms512m",
    "-XX:MetaspaceSize=256m",
    *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
    # The optimising compiler waits ten times as long as usual. Hot loops still get there at once, but it no
    # longer spends a core on the code that starts the server and plans queries.
    "-XX:Tier4InvocationThreshold=50000",
    "-XX:Tier4MinInvocationThreshold=6000",
    "-XX:Tier4CompileThreshold=150000",
    "-XX:Tier4BackEdgeThreshold=400000",
    # Java's warnings would otherwise go to standard output, and so into a backup.
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-Xlog:all=warning,cds*=off:stderr",
)
INSTALL = (
    "Install Java 17 or 21 (Debian and Ubuntu: apt install default-jre-headless; "
    "macOS: brew install --cask temurin@21) and put it on PATH or in JAVA_HOME, "
    "or set NEO4J_URI to use a server of your own."
)


def command(home: Path, with_browser: bool = False) -> list[str]:
    """Returns the start of a command line, to be run in a Neo4j home, that has Neo4j on its class path."""
    cache = StartCache(find_java())
    if cache.is_whole():
        return command_for(cache.class_path(), home, [f"-XX:SharedArchiveFile={cache.archive}"], with_browser)
    return command_for(cache.jars, home, [], with_browser)


def command_for(jars: list[Path], home: Path, options: list[str], with_browser: bool) -> list[str]:
    """Returns what `command` does, for these jars and with these further options."""
    class_path = [str(jar) for jar in jars if not jar.name.startswith(assets.JAR)]
    if with_browser:
        assets.unpack(home, jars)
        # It comes last, since a class-data archive is used only if the class path starts with its jars.
        class_path.append(assets.class_folder(home).name)
    # The class path goes in a file, since Windows allows a command line only 32,767 characters.
    listed = "server.classpath" if with_browser else "admin.classpath"
    write_arguments(home / listed, ["-cp", os.pathsep.join(class_path)])
    return [find_java(), *OPENED_PACKAGES, *OPTIONS, *options, f"@{listed}"]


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
    _check_version(java, Path(java).stat().st_mtime_ns)
    return java


@cache
def _check_version(java: str, modified: int) -> None:
    """Raises if this Java is too old, and warns once if it is not supported, or again once it is modified."""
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
        log.warning(
            "%s is Java %s, and Neo4j 5.26 supports only Java 17 and 21. If it fails, set JAVA_HOME.",
            *(java, version[1]),
        )
