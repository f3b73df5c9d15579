"""Replaces the managed database by one that was built in another folder."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sensegraph.errors import SensegraphError
from sensegraph.graph.database import Database
from sensegraph.graph.server.managed import ManagedServer

DATABASE = "neo4j"


def clear_homes(server: ManagedServer, name: str) -> None:
    """Deletes the temporary Neo4j homes that `other_home` made under this name."""
    for home in server.folder.glob(f"{name}-*"):
        shutil.rmtree(home, ignore_errors=True)


@contextmanager
def other_home(server: ManagedServer, name: str) -> Iterator[Path]:
    """Yields an empty, temporary Neo4j home, in which `neo4j-admin` can build a database."""
    server.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    clear_homes(server, name)
    # The name is new each time, since a killed command's `neo4j-admin` may still be writing to the last home.
    home = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=server.folder))
    try:
        (home / "conf").mkdir()
        (home / "conf/neo4j.conf").write_text("db.tx_log.preallocate=false\n")
        (home / "data").mkdir()
        yield home
    finally:
        shutil.rmtree(home, ignore_errors=True)


@contextmanager
def swapped_in(server: ManagedServer, home: Path) -> Iterator[Database]:
    """Restarts the server on the data in `home`, and yields a connection to it.

    Unless the block ends without an error, the old data comes back: at once after a SensegraphError, and
    otherwise, as after a kill, at the next start.
    """
    data = server.folder / "data"
    with server.lock():
        with server.stopped(restart=False):
            # The login and the system database stay those of this home.
            for kept in ("dbms", "databases/system", "transactions/system"):
                if (data / kept).exists():
                    shutil.copytree(data / kept, home / "data" / kept, dirs_exist_ok=True)
            server.set_data_aside()
            (home / "data").rename(data)
        try:
            with closing(server.connect()) as database:
                yield database
        except SensegraphError:
            with server.stopped():
                server.undo_restore()
            raise
        server.replaced_data.rename(home / "data")
