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


def begin_indexes(database: Database) -> list[str]:
    """Has the server build the missing indexes in the background, and returns their names."""
    return database.in_session(lambda session: _create_missing(session, constraints=False))


def complete(database: Database) -> None:
    """Creates any missing constraints and indexes and sets the format version, without checking the data."""
    # A statement that creates a constraint waits until it is built, so the indexes are begun first.
    building = begin_indexes(database)
    database.in_session(lambda session: _create_missing(session, constraints=True))
    for name in building:
        database.rows("schema/await_index", name=name)
    database.rows("schema/mark", version=FORMAT_VERSION)


def _create_missing(session: Statements, constraints: bool) -> list[str]:
    """Creates either the constraints or the indexes that are not yet online, and returns their names."""
    # The index of a constraint whose creation was cut off has its name, and does not count.
    states = {name: state for name, state, owned in session.rows("schema/indexes") if owned == constraints}
    missing = []
    for name, statement in _statements().items():
        if ("CREATE CONSTRAINT" in statement) == constraints and states.get(name) != "ONLINE":
            if states.get(name) == "FAILED":
                session.rows("schema/drop_index", name=name)
            session.result(statement, {}).consume()
            missing.append(name)
    return missing


def is_empty(database: Database) -> bool:
    """Returns whether the database has no data, and no index or constraint but those that `create` makes."""
    indexes = {name for name, *_ in database.rows("schema/indexes")}
    return not database.value("schema/used") and indexes <= _statements().keys()


def _statements() -> dict[str, str]:
    """Returns the statement that creates each of our constraints and indexes, by its name."""
    statements = cypher.text("schema/create").split(";")
    return {re.findall(r"(\w+) IF NOT EXISTS", each)[0]: each for each in statements}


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
