"""Opens the database that holds the user's own graph, which may be sensegraph's database or another."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from sensegraph.errors import UsageError
from sensegraph.graph.database import Database
from sensegraph.results import Credentials

PASSWORD = "SENSEGRAPH_SOURCE_PASSWORD"
SCHEMES = [f"{scheme}{safety}" for scheme in ("bolt", "neo4j") for safety in ("", "+s", "+ssc")]


class Address(NamedTuple):
    """Says where another database is. It holds no password, so it can be stored in the graph."""

    uri: str
    username: str
    database: str | None

    @property
    def name(self) -> str:
        """The host and the port, and the database if one is named."""
        return "/".join(filter(None, (urlsplit(self.uri).netloc, self.database)))


_passwords: dict[Address, str] = {}
"""The passwords that this program has given. They are kept so that its later jobs can write vectors."""


def address(given: str | Credentials, username: str | None, database: str | None) -> Address:
    """Returns the address of a URI or a login. Raises UsageError if it is neither."""
    uri = given.bolt if isinstance(given, Credentials) else given
    if "@" in uri:
        raise UsageError(f"Leave the login out of the address. Pass --username, and set {PASSWORD}.")
    if uri.partition("://")[0].lower() not in SCHEMES:
        raise UsageError(
            f'`load graph` takes no file. "{uri}" should be an address such as bolt://host:7687. '
            "Leave it out to read the database that sensegraph uses."
        )
    if not isinstance(given, Credentials):
        return Address(uri, username or "neo4j", database)
    found = Address(uri, username or given.username, database or given.database)
    _passwords[found] = given.password
    return found


@contextmanager
def opened(other: Address | None, own: Database) -> Iterator[Database]:
    """Yields a connection to the other database or, if there is none, sensegraph's own."""
    if other is None:
        yield own
        return
    with closing(connect(other)) as database:
        yield database


def connect(other: Address) -> Database:
    """Opens a connection. NEO4J_PASSWORD is never sent, since it belongs to another server."""
    password = _passwords.get(other, os.environ.get(PASSWORD, ""))
    return Database(
        Credentials(other.uri, None, other.username, password, other.database),
        if_down="Start it, or check the address that `load graph` was given.",
        if_refused=f"Set {PASSWORD} to its password, and check --username.",
        settings="the address and --database of `load graph`",
    )
