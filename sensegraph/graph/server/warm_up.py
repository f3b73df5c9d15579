"""Fills the `StartCache` by running a temporary server once."""

import os
import shutil
import time
import zipfile
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from sensegraph.core.progress import log
from sensegraph.core.records import Anchor, Article, Record, Redirect, Title, Triple
from sensegraph.errors import SensegraphError
from sensegraph.graph import schema
from sensegraph.graph.database import Database
from sensegraph.graph.server import java, processes, startup
from sensegraph.graph.server.address import Address
from sensegraph.graph.server.start_cache import StartCache
from sensegraph.graph.writing.batch import write_batch

SECONDS_BETWEEN_TRIES = 24 * 3600
"""How long to do without the cache after a failure, such as that of a Java that cannot archive classes."""
CACHES_KEPT = 3
SAMPLE: list[Record] = [
    Article("A", "B", (Anchor(0, 1, "B"),), ("B",)),
    Redirect("B", "C"),
    Triple("a", "r", "b"),
    Title("a", "A"),
]
"""Records whose writing loads the classes that plan and run most queries."""


def ensure_cache(folder: Path) -> None:
    """Fills the cache unless it is whole. `folder` is for the temporary server. A failure is only logged."""
    cache = StartCache(java.find_java())
    if cache.is_whole():
        return
    failed = cache.folder.with_suffix(".failed")
    with suppress(OSError), FileLock(cache.folder.with_name("warm-up.lock")):
        if cache.is_whole() or (
            failed.exists() and time.time() - failed.stat().st_mtime < SECONDS_BETWEEN_TRIES
        ):
            return
        log.info("Warming up Neo4j, once, so that it starts faster")
        try:
            _fill(cache, folder)
        except (OSError, SensegraphError) as error:
            log.info("Neo4j will start without %s: %s", cache.folder, error)
            failed.touch()
        finally:
            processes.delete_home(folder)
            if not cache.is_whole():
                _delete(cache.folder)
        made = sorted(filter(Path.is_dir, cache.folder.parent.iterdir()), key=os.path.getmtime)
        for older in made[:-CACHES_KEPT]:
            _delete(older)


def _fill(cache: StartCache, folder: Path) -> None:
    _delete(cache.folder)
    cache.folder.mkdir()
    for jar, copy in cache.unsigned.items():
        _copy_unsigned(jar, copy)
    processes.delete_home(folder)
    folder.mkdir()
    # The archive is written in the home, since a server that outlives a killed command writes it at any time.
    archive, address = folder / cache.archive.name, Address.choose()
    options = [f"-XX:ArchiveClassesAtExit={archive.name}", "-XX:TieredStopAtLevel=1"]
    command = java.command_for(cache.class_path(), folder, options, with_browser=True)
    process = startup.launch(command, folder, address)
    startup.wait_until_ready(process, folder, address.http)
    with closing(Database(address.credentials(), "", "").without_waiting()) as database:
        schema.create(database)
        write_batch(database, SAMPLE, "sample")
        database.rows("schema/clear")
    processes.end(process, cleanly=True)
    for each in ("databases", "transactions"):
        shutil.copytree(folder / "data" / each / "neo4j", cache.data / each / "neo4j")
    shutil.copyfile(archive, cache.archive)
    for file in filter(Path.is_file, cache.folder.rglob("*")):
        with file.open("r+b") as opened:
            os.fsync(opened.fileno())
    cache.mark_whole()


def _copy_unsigned(jar: Path, copy: Path) -> None:
    """Copies a jar without its signature, and without the manifest that lists a hash for each class."""
    with zipfile.ZipFile(jar) as signed, zipfile.ZipFile(copy, "w") as unsigned:
        for name in signed.namelist():
            if not (name.startswith("META-INF/") and name.endswith((".MF", ".SF", ".RSA"))):
                unsigned.writestr(name, signed.read(name))


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
