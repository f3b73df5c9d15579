"""The Python API. Each command of the CLI is the method of the same name."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self, overload

from sensegraph.errors import ServerError
from sensegraph.graph import asking, location, querying, runs, schema, streaming
from sensegraph.graph.database import Database
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.results import Credentials, Demo, LoadReport, Neighbour, Run, Sense, Status

FilePath = str | os.PathLike[str]
Files = FilePath | Iterable[FilePath]


def connect(
    home: FilePath | None = None,
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
) -> "Graph":
    """The graph at `uri` or `NEO4J_URI`; without either, the one that sensegraph manages in `home`.

    Nothing is opened or started until a method needs it.
    """
    folder = Path(home or location.default_home()).expanduser()
    return Graph(folder, location.own_server(uri, username, password, database))


class Graph:
    def __init__(self, home: Path, own_server: Credentials | None = None) -> None:
        self.home = home.absolute()
        self.managed = own_server is None
        self._own_server = own_server
        self._server = ManagedServer(home)
        self._opened: Database | None = None
        self._formatted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection. The server keeps running."""
        if self._opened:
            self._opened.close()
        self._opened, self._formatted = None, False

    def start(self, bolt_port: int | None = None, http_port: int | None = None) -> Status:
        """Starts the managed server, if it is not running. Ports that are given are kept from then on."""
        if bolt_port is not None or http_port is not None:
            self._refuse_own_server("start")
        if not self._own_server:
            self.close()
            self._opened = location.open_managed(self._server, bolt_port, http_port)
        return self.status()

    def stop(self) -> Status:
        self._refuse_own_server("stop")
        self.close()
        self._server.stop()
        return self.status()

    def status(self) -> Status:
        """Where the server is, what the graph holds and which runs are live. Starts nothing."""
        if not self._own_server and not self._server.is_running():
            kept = self._server.credentials()
            return Status(False, kept.bolt if kept else None, kept.browser if kept else None)
        database = self._graph()
        login = database.credentials
        return Status(True, login.bolt, login.browser, streaming.counts(database), runs.current(database))

    def credentials(self) -> Credentials:
        return self._own_server or self._server.credentials() or self._database().credentials

    def reset(self) -> Status:
        """Stops the managed server and deletes its graph, without asking."""
        self._refuse_own_server("reset")
        self.close()
        self._server.reset()
        return self.status()

    def load(
        self, kind: str, *files: Files, source: str | None = None, skip_bad_lines: bool = False
    ) -> LoadReport:
        """`source` is recorded with all that is loaded. By default it is each file's name."""
        from sensegraph.loading import Load

        return Load(kind, _paths(*files), source, skip_bad_lines).into(self._database())

    @overload
    def train(self, model: None = None, **settings: Any) -> list[Run]: ...
    @overload
    def train(self, model: str, **settings: Any) -> Run: ...
    def train(self, model: str | None = None, **settings: Any) -> Run | list[Run]:
        """Trains `mpme` or `transfer` from scratch and writes back. Without a model, both."""
        from sensegraph import training

        planned = training.plan(model, settings)
        done = training.train(self._graph(), planned, self.home / "cache")
        return done[0] if model else done

    def nearest(self, name: str, k: int = 10, space: str = "links") -> list[Neighbour]:
        """`name` is an id, a mid, a title, a redirect or a name. `space` is links, text or facts."""
        return asking.nearest(self._loaded(), name, k, space)

    def nearest_cypher(self, name: str, k: int = 10, space: str = "links") -> str:
        """The query behind `nearest`, ready to paste into Browser."""
        return asking.nearest_cypher(self._loaded(), name, k, space)

    def senses(self, phrase: str) -> list[Sense]:
        return asking.senses(self._loaded(), phrase)

    def query(self, cypher: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Runs Cypher, or a shipped query by its name."""
        return querying.query(self._database(), cypher, parameters)

    def evaluate(
        self, task: str, *files: Files, space: str | None = None, known: Files = ()
    ) -> dict[str, float]:
        """`task` is relatedness, analogy or triples. `known` holds further true triples to filter by."""
        from sensegraph.evaluation.tasks import evaluate

        return evaluate(self._loaded, task, _paths(*files), space, _paths(known))

    def demo(self) -> Demo:
        """Loads, trains and queries a sample in `demo/` inside the home. This graph is not touched."""
        from sensegraph.demo import run_demo

        with Graph(self.home / "demo") as sample:
            return run_demo(sample)

    def _database(self) -> Database:
        if self._opened is None:
            own = self._own_server
            self._opened = location.open_own(own) if own else location.open_managed(self._server)
        return self._opened

    def _graph(self) -> Database:
        """The database, once it is known to be empty or in a format that we read."""
        self._formatted = self._formatted or schema.check(self._database())
        return self._database()

    def _loaded(self) -> Database:
        database = self._graph()
        if not self._formatted:
            raise ServerError("The graph is empty. Fill it with `sensegraph load`, or try `sensegraph demo`.")
        return database

    def _refuse_own_server(self, command: str) -> None:
        if self._own_server:
            raise ServerError(
                f"`{command}` is for the managed server, and {self._own_server.bolt} is yours. "
                "Use Neo4j's own tools on it, or unset NEO4J_URI."
            )


def _paths(*files: Files) -> list[Path]:
    groups = ([each] if isinstance(each, str | os.PathLike) else each for each in files)
    return [Path(file).expanduser() for group in groups for file in group]
