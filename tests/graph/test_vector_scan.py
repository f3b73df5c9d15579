"""The queries that search vectors, after a lean run, which builds no index."""

import shlex

import numpy as np
import pytest

from sensegraph.core.spaces import Space
from sensegraph.embeddings import registry
from sensegraph.graph import nearest, vector_scan
from sensegraph.graph.browser import guide
from tests import samples, servers
from tests.test_manual import ROOT, blocks


def train_lean(graph, _):
    graph.train(**samples.QUICK, lean=True)
    graph.predict("Planet 0", write=True, min_score=0, k=2)


@pytest.fixture
def trained(prepared):
    graph = prepared(samples.load_topics, train_lean)
    assert not servers.vector_indexes(graph)
    return graph


def test_the_ready_queries_indexes_are_described_as_the_models_declare_them():
    declared = {
        space.index: (space.label, space.property, space.metric)
        for spec in registry.MODELS.values()
        for space in spec.spaces
    }
    assert vector_scan.INDEXES.items() <= declared.items()


@pytest.mark.parametrize(
    ("space", "pattern"),
    [
        ("links", "(e:Entity) WITH e, e.embedding AS v"),
        ("text", "(s:Sense)-->(e) WITH e, s.embedding AS v"),
        ("facts", "(e:Entity) WITH e, e.factEmbedding AS v"),
    ],
)
def test_nearest_gives_the_neighbours_and_scores_of_the_formula(trained, space, pattern):
    rows = trained.query(f"MATCH {pattern} WHERE v IS NOT NULL RETURN e.id AS id, v")
    vectors = {row["id"]: np.array(row["v"]) for row in rows}
    own = vectors.pop(samples.mid("Planet", 2))
    scores = {
        id: 1 / (1 + np.sum((own - v) ** 2)) if space == "facts" else own @ v / np.sqrt((own @ own) * (v @ v))
        for id, v in vectors.items()
    }
    best = {id: scores[id] for id in sorted(scores, key=scores.get)[-5:]}
    found = trained.nearest("Planet 2", k=5, space=space)
    assert {each.id: each.score for each in found} == pytest.approx(best, abs=1e-4)
    assert trained.query(trained.nearest_cypher("Planet 2", 5, space)) == list(map(vars, found))
    ready = trained.query("nearest", name="Planet 2", k=5, space=space)
    assert [row["id"] for row in ready] == [each.id for each in found]


def test_another_models_space_is_scanned_without_its_vectors_of_zeros_or_of_another_size(trained):
    vectors = {"Metal 1": [1.0, 0.0], "Metal 2": [3.0, 4.0], "Metal 3": [0.0, 0.0], "Metal 4": [1.0]}
    trained.query("MATCH (e:Entity) WHERE e.title IN keys($v) SET e.own = $v[e.title]", v=vectors)
    space = Space("own", "Entity", "own", name="own", index="entity_own")
    found = nearest.VectorIndex(trained._database(), space, {}).search(np.array([1.0, 0]), 3, ["/m/0metal1"])
    assert [(each.title, each.score) for each in found] == [("Metal 2", pytest.approx(0.6))]


def test_the_words_and_entities_nearest_a_sense_share_its_topic(trained):
    words = {row["sense"]: row["words"] for row in trained.query("sense_words", phrase="mercury")}
    assert set(words["Metal 0"]) & set(samples.TOPICS["Metal"].split()) and len(words["Metal 0"]) == 10
    entities = {row["sense"]: row["entities"] for row in trained.query("sense_entities", phrase="mercury")}
    assert [name.split()[0] for name in entities["Planet 0"][:3]] == ["Planet"] * 3


def test_every_query_of_the_guide_runs(trained):
    examples = guide.Examples("mercury", "Planet 0", "Planet 3")
    layout = guide.Layout(missing=vector_scan.left_out(trained._database()))
    for name in (name for _, names in guide.SECTIONS.values() for name in names):
        rows = str(trained.query(guide.query(name, layout, examples)))
        assert ("Planet" in rows or name in ("search", "rules")) and "sensegraph train" not in rows, name


def test_the_other_ways_to_ask_need_no_index(trained):
    lists = (
        trained.related("Planet 2", 3),
        trained.search("orbit of a comet", 3),
        trained.nearest("Obscure rock", 3),
        trained.nearest("Metal 2", 3, linked_with="Planet 1"),
    )
    assert [each.title.split()[0] for found in lists for each in found] == ["Planet"] * 12
    assert trained.similar(2).edges == 2 * 24


def test_the_index_that_the_manual_creates_is_then_searched(trained):
    command = blocks("sh", [ROOT / "docs/lean.md"])[1]
    scanned = trained.nearest("Metal 3", k=3, space="facts")
    trained.query(shlex.split(command)[-1].replace("200", str(samples.QUICK["dim"])))
    trained.query("CALL db.awaitIndexes()")
    assert "queryNodes('entity_fact_embedding'" in vector_scan.ready_text(trained._database(), "nearest")
    assert [each.id for each in trained.nearest("Metal 3", k=3, space="facts")] == [
        each.id for each in scanned
    ]
