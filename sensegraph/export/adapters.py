"""Converts the graph to objects of gensim, NetworkX and py2neo. Each library is imported only when used."""

from dataclasses import asdict
from typing import Any

import numpy as np

from sensegraph.core.spaces import Space
from sensegraph.errors import UsageError
from sensegraph.graph import lookup, resolution, vector_export
from sensegraph.graph.database import Database
from sensegraph.graph.neighbourhood import edges_of
from sensegraph.graph.senses import senses
from sensegraph.results import Credentials
from sensegraph.text import tokenizer


def keyed_vectors(database: Database, space: Space) -> Any:
    """Returns the vectors of a space as a gensim `KeyedVectors`."""
    from gensim.models import KeyedVectors

    keys, rows = zip(*vector_export.vectors(database, space), strict=True)
    vectors = KeyedVectors(len(rows[0]))
    vectors.add_vectors(list(keys), np.stack(rows))
    return vectors


def neighbourhood(database: Database, name: str) -> Any:
    """Returns a NetworkX graph of an entity with its links and facts."""
    from networkx import MultiDiGraph

    centre, graph = resolution.entity(database, name), MultiDiGraph()
    graph.add_node(centre.id, **_attributes(asdict(centre)))
    for other, outgoing, type, relation, caption in edges_of(database, centre.id):
        graph.add_node(other.id, **_attributes(asdict(other)))
        ends = (centre.id, other.id) if outgoing else (other.id, centre.id)
        graph.add_edge(
            *ends, relation or type, **_attributes({"type": type, "relation": relation, "name": caption})
        )
    return graph


def sense_graph(database: Database, phrase: str) -> Any:
    """Returns a NetworkX graph with an edge from a phrase to each entity that it can mean."""
    from networkx import MultiDiGraph

    found, graph = senses(database, phrase), MultiDiGraph()
    text = tokenizer.mention(phrase, lookup.language(database))
    graph.add_node(mention := f"mention:{text}", name=text)
    for sense in found:
        graph.add_node(sense.id, **_attributes({"title": sense.title, "mid": sense.mid, "name": sense.name}))
        graph.add_edge(
            mention, sense.id, "HAS_SENSE", type="HAS_SENSE", anchors=sense.anchors, prior=sense.prior
        )
    return graph


def py2neo_graph(login: Credentials) -> Any:
    try:
        from py2neo import Graph
    except ImportError as error:
        raise UsageError('py2neo is not installed. Run `pip install "sensegraph[py2neo]"`.') from error
    return Graph(login.bolt, name=login.database, auth=(login.username, login.password))


def _attributes(fields: dict[str, Any]) -> dict[str, Any]:
    """Drops None values, which GraphML and GEXF cannot hold, and the id, which names the node."""
    return {name: value for name, value in fields.items() if value is not None and name != "id"}
