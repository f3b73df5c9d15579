"""Puts a database that was made elsewhere in the place of the managed one."""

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
    for home in server.folder.glob(f"{name}-*"):
        shutil.rmtree(home, ignore_errors=True)


@contextmanager
def other_home(server: ManagedServer, name: str) -> Iterator[Path]:
    """An empty one, for `neo4j-admin` to make a database in."""
    server.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    clear_homes(server, name)
    # A killed command's `neo4j-admin` may still be writing to the last one.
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
    """The old data comes back unless the block ends well: at once, or after a kill at the next start."""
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
