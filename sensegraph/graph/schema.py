"""Checks the graph's format version, and creates its constraints and indexes."""

import re

from sensegraph import cypher
from sensegraph.core import entity_kinds
from sensegraph.errors import ServerError
from sensegraph.graph.database import Database, Statements

FORMAT_VERSION = 2
OLDEST_NEO4J = (5, 26)


def check(database: Database) -> bool:
    """Returns whether the database holds a sensegraph graph. Raises if this release cannot use it."""
    return _version(database) is not None


def create(database: Database) -> None:
    """Creates the schema, or upgrades an older one. Call it before any write.

    The format node is written last, so the schema is complete wherever that node has the current version.
    """
    if (version := _version(database)) == FORMAT_VERSION:
        return
    if version is not None:
        database.rows("schema/classify_titles", titles=list(entity_kinds.TITLES.items()))
    complete(database)


def complete(database: Database) -> None:
    """Creates any missing constraints and indexes and sets the format version, without checking the data."""

    def create_all(session: Statements) -> None:
        for statement in cypher.text("schema/create").split(";"):
            session.result(statement, {}).consume()
        for name in _own_indexes():
            session.rows("schema/await_index", name=name)
        session.rows("schema/mark", version=FORMAT_VERSION)

    database.in_session(create_all)


def is_empty(database: Database) -> bool:
    """Returns whether the database has no data, and no index or constraint but those that `create` makes."""
    indexes = {name for (name,) in database.rows("schema/indexes")}
    return not database.value("schema/used") and indexes <= set(_own_indexes())


def _own_indexes() -> list[str]:
    return re.findall(r"(\w+) IF NOT EXISTS", cypher.text("schema/create"))


def _version(database: Database) -> int | None:
    """Returns the graph's format version, or None if there is no graph yet. Raises as `check` does."""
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
