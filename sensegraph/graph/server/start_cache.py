"""Names and checks the files in the user's cache that shorten Neo4j's start. `warm_up.py` makes them."""

from contextlib import suppress
from pathlib import Path

from sensegraph import cypher
from sensegraph.graph.server.jars import cache_folder, fetch_jars, fingerprint

STORE_SETTINGS = Path(__file__).with_name("store.conf")
"""The settings of everything that makes a store: the server, the importer and the warm-up."""
SIGNED = "eclipse-collections-"
"""The start of the signed jars' names. Java archives no class from a signed jar, nor any subclass of one."""


class StartCache:
    """A class-data archive and an empty database with our schema, for one Java and one set of jars."""

    def __init__(self, java: str) -> None:
        self.jars = fetch_jars()
        settings = cypher.text("schema/create"), STORE_SETTINGS.read_text()
        program = Path(java).resolve()
        # A Java's launcher may stay the same through an update, but its modules do not.
        installed = [program, *program.parent.parent.glob("lib/modules")]
        self.folder = cache_folder() / "start" / fingerprint([*installed, *self.jars], *settings)
        self.archive = self.folder / "classes.jsa"
        self.data = self.folder / "data"
        """The empty database. It has no system database, and so no user and no password."""
        self.unsigned = {jar: self.folder / jar.name for jar in self.jars if jar.name.startswith(SIGNED)}
        """For each signed jar, its copy without the signature."""
        self._checked = self.folder / "checked"

    def class_path(self) -> list[Path]:
        """Returns the jars for which the archive is made."""
        return [self.unsigned.get(jar, jar) for jar in self.jars]

    def is_whole(self) -> bool:
        """Returns whether all files are as they were when `mark_whole` was called."""
        with suppress(OSError):
            return self._checked.read_bytes() == self._fingerprint()
        return False

    def mark_whole(self) -> None:
        self._checked.write_bytes(self._fingerprint())

    def _fingerprint(self) -> bytes:
        stored = sorted(filter(Path.is_file, self.data.rglob("*")))
        return fingerprint([self.archive, *self.unsigned.values(), *stored]).encode()
