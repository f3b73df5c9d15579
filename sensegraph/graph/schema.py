"""Checks the graph's format version, and creates its constraints and indexes."""

import re

from sensegraph import cypher
from sensegraph.core import entity_kinds
from sensegraph.errors import ServerError, UsageError
from sensegraph.graph.database import Database, Statements

FORMAT_VERSION = 2
LEAN_FORMAT_VERSION = 3
"""The format of a lean graph. It is higher, so that a release without lean graphs refuses to use one."""
OLDEST_NEO4J = (5, 26)


def check(database: Database) -> bool:
    """Returns whether the database holds a sensegraph graph. Raises if this release cannot use it."""
    return _version(database) is not None


def is_lean(database: Database | Statements) -> bool:
    """Returns whether the graph was made with `load --lean`. `graph/writing/lean.py` says what it lacks."""
    return bool(database.value("schema/is_lean"))


def has_fact_vectors(database: Database | Statements) -> bool:
    """Returns whether each `FACT` edge is to carry a copy of its relation's vector."""
    return bool(database.value("schema/has_fact_vectors"))


def mark_lean_run(database: Database, lean: bool) -> None:
    """Records whether the relations' vectors come from a lean run, so that loads copy them only if not."""
    database.write("schema/mark_lean_run", lean=lean)


def create(database: Database, lean: bool = False) -> None:
    """Creates the schema, or upgrades an older one. Call it before any write.

    The format node is written last, so the schema is complete wherever that node has the current version.
    With `lean`, an empty graph becomes a lean one. Without it, a lean graph stays lean.

    Raises:
        UsageError: `lean` is given for a graph that holds data and is not lean. Nothing was changed.
    """
    version, was_lean = _version(database), is_lean(database)
    if lean and not was_lean:
        _check_unused(database)
    if version != (LEAN_FORMAT_VERSION if was_lean else FORMAT_VERSION):
        if version is not None:
            database.rows("schema/classify_titles", titles=list(entity_kinds.TITLES.items()))
        complete(database)
    if lean and not was_lean:
        database.in_transaction(_make_lean)


def _make_lean(transaction: Statements) -> None:
    if not is_lean(transaction):
        _check_unused(transaction)  # Another load may have written since the first check.
        transaction.rows("schema/make_lean", version=LEAN_FORMAT_VERSION)


def _check_unused(database: Database | Statements) -> None:
    if database.rows("schema/inspect")[0]["used"]:
        raise UsageError(
            "--lean goes with the load that makes a graph, and this graph already holds data that is not "
            "lean. Nothing was loaded. Leave out --lean, or load into an empty graph: name another "
            "--home, or delete this graph with `sensegraph reset`."
        )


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
    database.rows("schema/mark", version=FORMAT_VERSION, lean_version=LEAN_FORMAT_VERSION)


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


def check_server(database: Database, otherwise: str) -> None:
    """Raises ServerError if the server is too old. `otherwise` says what else the user can do."""
    server = database.value("schema/server_version")
    if tuple(map(int, re.findall(r"\d+", server)[:2])) < OLDEST_NEO4J:
        raise ServerError(f"This server is Neo4j {server}. Use 5.26 or later, or {otherwise}.")


def _version(database: Database) -> int | None:
    """Returns the graph's format version, or None if there is no graph yet. Raises as `check` does."""
    check_server(database, "unset NEO4J_URI")
    version, used = database.rows("schema/inspect")[0]
    if version is None and used:
        raise ServerError(
            "This database holds nodes with sensegraph's labels (such as Entity or Article) that "
            "sensegraph did not write. Name an empty database in NEO4J_DATABASE, or unset NEO4J_URI. "
            "If this is the managed server, name another --home. "
            "sensegraph then keeps its graph apart from yours, and can still read your nodes and give them "
            "vectors: put this server's password in SENSEGRAPH_SOURCE_PASSWORD, and run "
            f"`sensegraph load graph {database.credentials.bolt} --write-to PROPERTY`."
        )
    if version is not None and version > LEAN_FORMAT_VERSION:
        raise ServerError(
            f"This graph has format {version}, and this release reads up to {LEAN_FORMAT_VERSION}. "
            "Upgrade sensegraph."
        )
    return None if version is None else int(version)
