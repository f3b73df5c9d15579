"""Writes a small trained graph in this release's format, which later releases' tests must open.

python -m tools.store_graph tests/stored/format-N.json.xz
"""

import base64
import json
import lzma
import sys
import tempfile
from pathlib import Path

import sensegraph
from benchmarks.processes import running
from tests import samples


def fill(graph: sensegraph.Graph, folder: Path) -> None:
    samples.load_topics(graph, folder)
    (folder / "sentences").write_text(samples.topical_sentences())
    graph.load("sentences", folder / "sentences")
    for seed in (1, 2):
        graph.train(**samples.QUICK | {"dim": 8, "hidden": 4, "seed": seed})


def contents(graph: sensegraph.Graph) -> dict:
    """Returns the graph's schema, nodes and edges, and some answers that a later release must give too."""
    schema = (
        "SHOW CONSTRAINTS YIELD createStatement",
        "SHOW INDEXES YIELD * WHERE owningConstraint IS NULL AND type <> 'LOOKUP' RETURN createStatement",
    )
    return {
        "schema": [row["createStatement"] for cypher in schema for row in graph.query(cypher)],
        "nodes": graph.query(
            "MATCH (n) RETURN id(n) AS id, labels(n) AS labels, properties(n) AS properties"
        ),
        "edges": graph.query(
            "MATCH (a)-[e]->(b) RETURN id(a) AS a, id(b) AS b, type(e) AS type, properties(e) AS properties"
        ),
        "answers": {
            "nearest": [each.id for each in graph.nearest("Venus", 3)],
            "complete": [each.id for each in graph.complete("Metal 3 is a ___", k=3)],
        },
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as graph:
        fill(graph, Path(folder))
        text = json.dumps(contents(graph), default=lambda data: {"base64": base64.b64encode(data).decode()})
    Path(sys.argv[1]).write_bytes(lzma.compress(text.encode()))
