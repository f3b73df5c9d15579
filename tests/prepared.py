"""Builds a graph once, and puts a copy of it back for each test that starts from it."""

from typing import NamedTuple

from tests import servers


class Contents(NamedTuple):
    nodes: list[dict]
    edges: list[dict]
    vector_indexes: dict[str, str]
    """The statement that creates each index, by its name."""


def read(graph):
    return Contents(
        graph.query(
            """MATCH (n:!SensegraphTests)
            RETURN elementId(n) AS id, labels(n) AS labels, properties(n) AS properties"""
        ),
        graph.query(
            """MATCH (a)-[edge]->(b)
            RETURN elementId(a) AS a, elementId(b) AS b, type(edge) AS type, properties(edge) AS properties"""
        ),
        servers.vector_indexes(graph),
    )


def create(graph, nodes, edges):
    """Adds nodes and edges, given as `read` returns them."""
    rows = {node["id"]: row for row, node in enumerate(nodes)}
    graph.query(
        """UNWIND $nodes AS row CREATE (node:$(row.labels)) SET node = row.properties
        WITH collect(node) AS nodes
        UNWIND $edges AS row WITH row, nodes[row.a] AS a, nodes[row.b] AS b
        CREATE (a)-[edge:$(row.type)]->(b) SET edge = row.properties""",
        nodes=nodes,
        edges=[edge | {end: rows[edge[end]] for end in "ab"} for edge in edges],
    )


def restore(graph, contents):
    # Any change of an index makes Neo4j plan every query again, so those that fit are kept.
    servers.clear(graph, keep=contents.vector_indexes.values())
    create(graph, contents.nodes, contents.edges)
    for name in contents.vector_indexes.keys() - servers.vector_indexes(graph).keys():
        graph.query(contents.vector_indexes[name])
    graph.query("CALL db.awaitIndexes()")


class PreparedGraphs:
    """Called with steps, it gives the graph that those steps build from an empty one.

    A step is a function of the graph and of a folder for its files. The result of each step is kept, so a
    step runs once however many tests need it, and a test may change the graph that it is given.
    """

    def __init__(self, graph, driver, new_folder):
        self._graph, self._driver, self._new_folder = graph, driver, new_folder
        self._built = {}
        self._held = None

    def __call__(self, *steps):
        if self._held == (steps, self._last_transaction()):
            return self._graph
        if not steps:
            servers.clear(self._graph)
        elif steps in self._built:
            restore(self._graph, self._built[steps])
        else:
            steps[-1](self(*steps[:-1]), self._new_folder())
            self._built[steps] = read(self._graph)
        self._held = steps, self._last_transaction()
        return self._graph

    def _last_transaction(self):
        """A session's bookmark, which changes when any client commits a change."""
        with self._driver.session(database=self._graph.credentials().database) as session:
            session.run("RETURN 1").consume()
            return session.last_bookmarks().raw_values
