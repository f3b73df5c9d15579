"""The connection to Neo4j. It turns the driver's errors into ours, which say what to do next."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j import exceptions

from sensegraph import cypher
from sensegraph.errors import QueryError, ServerError
from sensegraph.results import Credentials


class Statements:
    """Runs the named queries of `cypher/`, either in one transaction or each in its own."""

    def __init__(self, runner: neo4j.Session | neo4j.Transaction) -> None:
        self._runner = runner

    def result(self, text: str, parameters: Mapping[str, Any]) -> neo4j.Result:
        """Runs the text of a query, as opposed to a query's name."""
        quiet = {
            name: _ShortReprList(value) if type(value) is list else value
            for name, value in parameters.items()
        }
        return self._runner.run(text, quiet)

    def rows(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return list(self.result(cypher.text(query), parameters))

    def value(self, query: str, /, **parameters: Any) -> Any:
        """Returns the first column of the first row, or None if there are no rows."""
        rows = self.rows(query, **parameters)
        return rows[0][0] if rows else None


class Database:
    """A connection to one database. Queries are named by their path in `cypher/`, such as "lease/read"."""

    def __init__(self, credentials: Credentials, if_down: str, if_refused: str) -> None:
        """`if_down` and `if_refused` tell the user what to do about a lost server and a failed login."""
        self.credentials = credentials
        self._if_down, self._if_refused = if_down, if_refused
        self._guard: Callable[[Statements], None] = lambda _: None
        try:
            self._driver = neo4j.GraphDatabase.driver(
                credentials.bolt,
                auth=(credentials.username, credentials.password),
                connection_timeout=10,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise ServerError(f"NEO4J_URI should read like bolt://host:7687. {error}") from error

    def close(self) -> None:
        self._driver.close()

    def guarded(self, guard: Callable[[Statements], None]) -> "Database":
        """Returns a view of this connection that calls `guard` at the start of every write transaction."""
        guarded = copy.copy(self)
        guarded._guard = guard
        return guarded

    @contextmanager
    def session(self) -> Iterator[Statements]:
        with self._session() as session:
            yield Statements(session)

    @contextmanager
    def writing(self) -> Iterator[Statements]:
        """Opens a write transaction. It holds a lock, so sensegraph's other writers wait until it ends."""
        with self._session() as session, session.begin_transaction() as transaction:
            statements = Statements(transaction)
            statements.rows("schema/lock")
            self._guard(statements)
            yield statements

    def write(self, query: str, /, **parameters: Any) -> Any:
        """Runs one query in a write transaction of its own, and returns its first value."""
        with self.writing() as transaction:
            return transaction.value(query, **parameters)

    def rows(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return list(self.stream(query, **parameters))

    def value(self, query: str, /, **parameters: Any) -> Any:
        with self.session() as session:
            return session.value(query, **parameters)

    def stream(self, query: str, /, **parameters: Any) -> Iterator[neo4j.Record]:
        with self.session() as session:
            yield from session.result(cypher.text(query), parameters)

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        address = self.credentials.bolt
        try:
            with self._driver.session(database=self.credentials.database) as session:
                yield session
        except exceptions.AuthError as error:
            user = self.credentials.username
            raise ServerError(f'Neo4j at {address} refused the login "{user}". {self._if_refused}') from error
        except exceptions.Neo4jError as error:
            if error.code == "Neo.ClientError.Security.AuthenticationRateLimit":
                raise ServerError(f"Neo4j at {address}: {error.message} {self._if_refused}") from error
            if error.code == "Neo.ClientError.Database.DatabaseNotFound":
                raise ServerError(f"Neo4j at {address}: {error.message} Check NEO4J_DATABASE.") from error
            raise QueryError(f"Neo4j: {error.message}") from error
        except exceptions.DriverError as error:
            raise ServerError(f"Neo4j does not answer at {address}. {self._if_down}") from error


class _ShortReprList(list[Any]):
    """A list with a short `repr`.

    The driver formats every parameter for its debug log, which for a long list takes longer than sending it.
    """

    def __repr__(self) -> str:
        return f"<{len(self)} items>"
