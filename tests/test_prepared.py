"""Most tests start from a copy of a graph, so the copy must be faithful."""

import sensegraph
from tests import samples, servers
from tests.graph.contents import snapshot


def test_a_step_runs_once_and_what_any_client_changes_afterwards_is_undone(prepared):
    built = []

    def train(graph, _folder):
        graph.train("transfer", dim=4, epochs=1)
        built.append((snapshot(graph), servers.vector_indexes(graph)))

    graph = prepared(samples.load_topics, train)
    for change in ("MATCH (e:Entity) SET e.name = 'changed'", "DROP INDEX entity_fact_embedding"):
        with sensegraph.Graph(graph.home, graph.credentials()) as other:
            other.query(change)
        prepared(samples.load_topics, train)
        assert built == [(snapshot(graph), servers.vector_indexes(graph))]
