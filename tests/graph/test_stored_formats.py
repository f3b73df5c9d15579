"""Graphs that earlier releases stored. `tools/store_graph.py` wrote each, at that release."""

import base64
import json
import lzma
from pathlib import Path

import numpy as np
import pytest

from sensegraph.core.records import Blank
from sensegraph.graph.schema import FORMAT_VERSION
from tests import prepared, samples, servers
from tests.graph.contents import snapshot
from tests.watching import assert_settled, stored


def drop_schema(graph):
    for row in graph.query("SHOW CONSTRAINTS YIELD name"):
        graph.query("DROP CONSTRAINT $name", **row)
    for row in graph.query("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name"):
        graph.query("DROP INDEX $name", **row)


def by_path_ranker(graph, name, pattern):
    completer = graph._completer()
    predictor, known = completer.predictor, completer._row(name)
    case = predictor.knowledge.blank_features(Blank(known, pattern, False), predictor.knowledge.paths(known))
    return [
        predictor.knowledge.entities[row].id for row in predictor.best(predictor.ranked(case)[0], known, 3)
    ]


@pytest.fixture(params=[1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, FORMAT_VERSION + 1))])
def answers(graph, request):
    """Puts the stored graph into the database, and gives what its own release answered."""
    kept = json.loads(
        lzma.decompress((Path(__file__).parents[1] / f"stored/format-{request.param}.json.xz").read_bytes()),
        object_hook=lambda value: base64.b64decode(value["base64"]) if "base64" in value else value,
    )
    drop_schema(graph)
    prepared.create(graph, sorted(kept["nodes"], key=lambda node: node["id"]), kept["edges"])
    for statement in kept["schema"]:
        graph.query(statement)
    graph.query("CALL db.awaitIndexes()")
    yield kept["answers"]
    servers.clear(graph)


def test_a_stored_graph_answers_as_it_did_and_can_be_refreshed_and_rolled_back(graph, answers, write):
    untouched, vectors = snapshot(graph), stored(graph)
    assert [each.id for each in graph.nearest("Venus", 3)] == answers["nearest"]
    # Those releases ranked by the stored path ranker alone. Their third answer is a mere guess.
    assert [each.id for each in graph.complete("Metal 3 is a ___", k=2)] == answers["complete"][:2]
    assert by_path_ranker(graph, "Metal 3", "{subject} is a {object}") == answers["complete"]
    assert len(graph.runs()) == 4 and snapshot(graph) == untouched

    assert graph.load("wikipedia", write("wikipedia", samples.topical_articles())).added == 0
    assert graph.query("MATCH (n:SensegraphFormat) RETURN n.version AS v") == [{"v": FORMAT_VERSION}]
    for kind, content in samples.newcomers().items():
        graph.load(kind, write(f"new-{kind}", content))
    assert [run.status for run in graph.refresh()] == ["live", "live"]
    assert_settled(graph)
    assert graph.nearest("Metal 8", 1)[0].title.startswith("Metal")

    graph.rollback()
    restored = stored(graph)
    assert restored.keys() == vectors.keys()
    for (place, key), vector in vectors.items():
        # In format 1, f(s) is computed again.
        assert np.allclose(restored[place, key], vector, rtol=0, atol=1e-5 * (place == "SENTENCE.embedding"))
    assert graph.remove("source", "wikipedia").removed == 24
