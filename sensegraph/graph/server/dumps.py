"""Backs up and restores the managed database with Neo4j's own dump format.

The Community edition can dump a database only while the server is stopped.
"""

import os
from pathlib import Path

from sensegraph.core.progress import log
from sensegraph.errors import InputError, SensegraphError
from sensegraph.graph import schema
from sensegraph.graph.server import swap
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.graph.server.swap import DATABASE


def backup(server: ManagedServer, path: Path) -> None:
    """Stops the server, writes a dump, and starts the server again.

    The server must be running beforehand, so that it has recovered from any crash.
    """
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
    """Replaces the database by a dump. The old data is kept until the new proves to be a graph of ours."""
    with server.lock(), swap.other_home(server, "restoring") as home:
        server.undo_restore()
        refusal = f"{path} was not restored, and the graph is as it was."
        log.info("Reading %s", path)
        try:
            with path.open("rb") as dump:
                server.admin(["database", "load", DATABASE, "--from-stdin"], "read it", home, stdin=dump)
        except SensegraphError as error:
            raise InputError(f"{refusal} Is it a whole Neo4j dump? {error}") from error
        try:
            with swap.swapped_in(server, home) as database:
                if not schema.check(database):
                    raise InputError("It holds no graph of sensegraph's.")
        except SensegraphError as error:
            raise InputError(f"{refusal} {error}") from error
