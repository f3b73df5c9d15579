"""The Python API. Each command of the CLI is the method of `Graph` that has the same name."""

from pathlib import Path

from sensegraph.api.arguments import FilePath, Files, Spans
from sensegraph.api.data import DataMethods
from sensegraph.api.export import ExportMethods
from sensegraph.api.prediction import PredictionMethods
from sensegraph.api.queries import QueryMethods
from sensegraph.api.server import ServerMethods
from sensegraph.api.serving import ServingMethods
from sensegraph.api.similarity import SimilarityMethods
from sensegraph.api.text import TextMethods
from sensegraph.api.training import TrainingMethods
from sensegraph.embeddings import registry
from sensegraph.graph import connection
from sensegraph.ingest import sample
from sensegraph.results import Demo
from sensegraph.serving.http_server import HttpServer

__all__ = ["FilePath", "Files", "Graph", "HttpServer", "Spans", "connect"]


def connect(
    home: FilePath | None = None,
    *,
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
) -> "Graph":
    """Returns the graph on your own Neo4j server or, if you name none, the one that sensegraph manages.

    Nothing is opened or started until a method needs it.

    Args:
        home: The folder for the managed database and for caches. The default is `SENSEGRAPH_HOME`, or else
            your user data folder.
        uri: The Bolt address of your own server. The default is `NEO4J_URI`.
        username: The login for that server. The default is `NEO4J_USERNAME`, or else "neo4j".
        password: Its password. The default is `NEO4J_PASSWORD`.
        database: The database on that server. The default is `NEO4J_DATABASE`, or else the server's own
            default.

    Returns:
        A `Graph`, which can be used in a `with` statement.

    Raises:
        ServerError: The address contains a login.

    Example:
        >>> with sensegraph.connect() as graph:
        ...     print(graph.status().counts)
    """
    folder = Path(home or connection.default_home()).expanduser()
    return Graph(folder, connection.own_server(uri, username, password, database))


class Graph(
    ServerMethods,
    DataMethods,
    TrainingMethods,
    QueryMethods,
    SimilarityMethods,
    TextMethods,
    PredictionMethods,
    ExportMethods,
    ServingMethods,
):
    """A knowledge graph in Neo4j, with the methods that load, train and query it. `connect` makes one.

    A method that needs the managed server starts it. Besides the errors that it lists, any method may raise
    `ServerError` if Neo4j cannot be started or reached, or if it needs data and the graph is empty, and
    `QueryError` if Neo4j refuses a query. All errors are subclasses of `SensegraphError`.

    Threads may share one graph. A method outlives a lost connection or a restart of the server.

    Attributes:
        home: The folder for the managed database and for caches.
        managed: Whether sensegraph runs the server, as opposed to you.

    Args:
        home: The folder for the managed database and for caches.
        own_server: The address and login of your own server. Without it, the managed server is used.

    Example:
        >>> graph = sensegraph.connect()
        >>> graph.nearest("Microsoft", k=5)
    """

    def demo(self) -> Demo:
        """Loads, trains and queries a sample of Wikipedia, on a managed server of its own.

        The sample lives in the folder `demo` inside the home, so this graph is not touched. The sample's
        server is left running.

        Returns:
            The answers to a few queries, the sample's home and the address of its Browser.

        Raises:
            ServerError: Java is missing, or Neo4j cannot be downloaded.

        Example:
            >>> [entity.title for entity in graph.demo().nearest]
        """
        with Graph(self.home / "demo") as graph:
            graph.load("wikipedia", sample.dump())
            graph.load("triples", sample.dump())
            models = {registry.space(space).model: settings for space, settings in sample.SETTINGS.items()}
            if models.keys() - {run.model for run in graph.status().runs if run.status == "live"}:
                graph.load("sentences", from_articles=True, min_sentences=1)
                for model, settings in models.items():
                    graph.train(model, **settings)
            return Demo(
                home=str(graph.home),
                browser=graph.credentials().browser,
                entity=sample.ENTITY,
                nearest=graph.nearest(sample.ENTITY),
                query=graph.nearest_cypher(sample.ENTITY),
                phrase=sample.PHRASE,
                senses=graph.senses(sample.PHRASE),
                sentence=sample.SENTENCE,
                completions=graph.complete(sample.SENTENCE, k=2),
            )
