"""Downloads Neo4j's jars into the user's cache, and checks them against the hashes in `jars.lock`."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import platformdirs
from filelock import FileLock

from sensegraph.core.output_files import naming_failures
from sensegraph.core.progress import log, progress
from sensegraph.errors import ServerError

LOCK = Path(__file__).with_name("jars.lock")
MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"
ATTEMPTS = 3


def cache_folder() -> Path:
    """Returns the user's cache, which all homes share."""
    return Path(os.environ.get("SENSEGRAPH_CACHE") or platformdirs.user_cache_dir("sensegraph")).absolute()


def fetch_jars(lock: Path = LOCK) -> list[Path]:
    """Returns the paths of all the jars, after downloading any that are missing or damaged.

    They are hashed again only if the lock, or the size or time of one of them, has changed since last time.
    """
    folder = cache_folder() / "jars"
    sums = {path: digest for digest, path in map(str.split, lock.read_text().splitlines())}
    jars, checked = [folder / path for path in sums], folder / "checked"
    with suppress(OSError):
        if checked.read_bytes() == fingerprint(jars, lock.read_text()).encode():
            return jars
    with (
        naming_failures(folder, "SENSEGRAPH_CACHE names another folder."),
        FileLock(folder / "download.lock"),
    ):
        missing = {path: digest for path, digest in sums.items() if _sha256(folder / path) != digest}
        if missing:
            log.info("Downloading %d of Neo4j's jars into %s", len(missing), folder)
            with progress("download", len(missing), " jars") as advance, ThreadPoolExecutor(8) as threads:
                for _ in threads.map(partial(_download, folder), missing, missing.values()):
                    advance(1)
        with suppress(OSError):
            checked.write_text(fingerprint(jars, lock.read_text()))
    return jars


def fingerprint(files: Iterable[Path], *texts: str) -> str:
    """Returns a hash of the texts, and of the files' paths, sizes and times of modification."""
    states = [(str(file), (state := file.stat()).st_size, state.st_mtime_ns) for file in files]
    return hashlib.sha256(ascii((states, texts)).encode()).hexdigest()[:32]


def _sha256(jar: Path) -> str | None:
    if not jar.exists():
        return None
    with jar.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(folder: Path, path: str, digest: str) -> None:
    # Imported here: a command that downloads nothing should not pay for an HTTP client.
    from http.client import HTTPException
    from urllib.request import urlopen

    url = f"{(os.environ.get('SENSEGRAPH_MAVEN_URL') or MAVEN_CENTRAL).rstrip('/')}/{path}"
    jar, part = folder / path, folder / f"{path}.part"
    jar.parent.mkdir(parents=True, exist_ok=True)
    for attempt in range(ATTEMPTS):
        time.sleep(attempt / 2)
        try:
            with urlopen(url, timeout=30) as response, part.open("wb") as file:
                shutil.copyfileobj(response, file)
        except (OSError, HTTPException, ValueError) as error:
            reason = str(error)
            continue
        if _sha256(part) == digest:
            part.replace(jar)
            return
        reason = "its SHA-256 differs from the lock's"
    part.unlink(missing_ok=True)
    raise ServerError(
        f"Could not download {url}: {reason}.\nCheck the network and run the command again: finished jars "
        "are kept. SENSEGRAPH_MAVEN_URL names another Maven repository."
    )
