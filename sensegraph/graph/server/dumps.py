"""Copies the managed database out and back, through Neo4j's own dump. Community dumps only while stopped."""

import os
import shutil
from contextlib import closing
from pathlib import Path

from sensegraph.errors import InputError, SensegraphError
from sensegraph.graph import location, schema
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.progress import log

DATABASE = "neo4j"


def backup(server: ManagedServer, path: Path) -> None:
    """The server must be running, so that it has recovered from any crash. It is running again afterwards."""
    part = path.with_name(path.name + ".part")
    part.unlink(missing_ok=True)
    part.touch(mode=0o600)
    try:
        with server.stopped(), part.open("wb") as dump:
            log.info("Writing %s", path)
            server.admin(["database", "dump", DATABASE, "--to-stdout"], "write the dump", stdout=dump)
            os.fsync(dump.fileno())
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def restore(server: ManagedServer, path: Path) -> None:
    """The old data is kept until the server has opened the new, and found a graph of ours in it."""
    data, staging = server.folder / "data", server.folder / "restoring"
    with server.lock():
        server.undo_restore()
        shutil.rmtree(staging, ignore_errors=True)
        try:
            _unpack(server, path, staging)
            with server.stopped(restart=False):
                # The login and the system database stay those of this home.
                for kept in ("dbms", "databases/system", "transactions/system"):
                    if (data / kept).exists():
                        shutil.copytree(data / kept, staging / "data" / kept, dirs_exist_ok=True)
                server.set_data_aside()
                (staging / "data").rename(data)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        try:
            with closing(location.open_managed(server)) as database:
                if not schema.check(database):
                    raise InputError("It holds no graph of sensegraph's.")
        except SensegraphError as error:
            with server.stopped():
                server.undo_restore()
            raise InputError(f"{path} was not restored, and the graph is as it was. {error}") from error
        server.replaced_data.rename(staging)
        shutil.rmtree(staging)


def _unpack(server: ManagedServer, path: Path, staging: Path) -> None:
    (staging / "conf").mkdir(parents=True)
    (staging / "conf/neo4j.conf").write_text("db.tx_log.preallocate=false\n")
    (staging / "data").mkdir()
    log.info("Reading %s", path)
    with path.open("rb") as dump:
        try:
            server.admin(["database", "load", DATABASE, "--from-stdin"], "read it", staging, stdin=dump)
        except SensegraphError as error:
            raise InputError(
                f"{path} was not restored, and the graph is as it was. Is it a whole Neo4j dump? {error}"
            ) from error
