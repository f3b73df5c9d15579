"""The graph's format version, constraints and indexes."""

import re

from sensegraph import cypher
from sensegraph.errors import ServerError
from sensegraph.graph.database import Database

FORMAT_VERSION = 2
OLDEST_NEO4J = (5, 26)


def check(database: Database) -> bool:
    """Whether the database holds a graph of ours. Raises if it is one that this release cannot use."""
    return _version(database) is not None


def create(database: Database) -> None:
    """Comes before any write. An older format lacks only indexes, so this brings it up to date too.

    The format node comes last, so where it stands the schema is whole.
    """
    if _version(database) == FORMAT_VERSION:
        return
    with database.session() as session:
        for statement in cypher.text("schema/create").split(";"):
            session.result(statement, {}).consume()
        session.rows("schema/await_index", name="outranked_title")
        session.rows("schema/mark", version=FORMAT_VERSION)


def _version(database: Database) -> int | None:
    server = database.value("schema/server_version")
    if tuple(map(int, re.findall(r"\d+", server)[:2])) < OLDEST_NEO4J:
        raise ServerError(f"This server is Neo4j {server}. Use 5.26 or later, or unset NEO4J_URI.")
    version, used = database.rows("schema/inspect")[0]
    if version is None and used:
        raise ServerError(
            "This database holds nodes with sensegraph's labels (such as Entity or Article) that "
            "sensegraph did not write. Name an empty database in NEO4J_DATABASE, or unset NEO4J_URI."
        )
    if version is not None and version > FORMAT_VERSION:
        raise ServerError(
            f"This graph has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade sensegraph."
        )
    return None if version is None else int(version)
