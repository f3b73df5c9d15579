"""Finds a Java that can run Neo4j."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from sensegraph.errors import ServerError

OLDEST = 17
INSTALL = (
    "Install Java 17 or 21 (Debian and Ubuntu: apt install default-jre-headless; "
    "macOS: brew install --cask temurin@21) and put it on PATH or in JAVA_HOME, "
    "or set NEO4J_URI to use a server of your own."
)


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
    if int(version[1]) < OLDEST:
        raise ServerError(f"{java} is Java {version[1]}, which is too old for Neo4j. {INSTALL}")
    return java
