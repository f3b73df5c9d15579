import shutil

import numpy as np
import pytest

from sensegraph import DivergedError, NoVectorError, TrainingError, UsageError, WriteError
from sensegraph.core.vectors import unpack_keys
from sensegraph.graph import run_state, runs
from tests import samples, servers
from tests.embeddings.test_gpu import CUDA
from tests.full_disk import file_size_limit
from tests.samples import QUICK

TRANSFER = {"dim": 8, "epochs": 3, "workers": 1}


def vectors(graph):
    return graph.query(
        """MATCH (n:Entity|Sense|Word|Relation)
        RETURN labels(n)[0] AS label, coalesce(n.id, n.text, n.name) AS key,
               n.embedding, n.context, n.factEmbedding, n.inverseEmbedding ORDER BY label, key, n.embedding"""
    )


@pytest.mark.slow
def test_the_same_seed_gives_the_same_vectors_however_the_graph_was_loaded(graph, tmp_path):
    samples.load_topics(graph, tmp_path)
    graph.train(**QUICK, seed=7)
    first = vectors(graph)
    servers.clear(graph)
    for kind in ("links", "names", "redirects", "titles", "triples", "wikipedia"):
        graph.load(kind, tmp_path / kind)
    graph.train(**QUICK, seed=7)
    assert vectors(graph) == first
    graph.train(**QUICK, seed=8)
    assert vectors(graph) != first


def test_vectors_land_on_nodes_edges_and_indexes(loaded, write):
    assert [(run.model, run.status) for run in loaded.train(**QUICK)] == [
        ("mpme", "live"),
        ("transfer", "live"),
        ("predictor", "live"),
    ]
    loaded.load("triples", write("later.tsv", "new\t/thing/is_a\t/m/0metal\n"))
    [found] = loaded.query(
        """RETURN COUNT { (e:Entity WHERE size(e.embedding) = 24) } AS linked,
        COUNT { (e:Entity WHERE size(e.factEmbedding) = 24) } AS factual,
        COUNT { (s:Sense WHERE size(s.embedding) = 24 AND size(s.context) = 24) } AS senses,
        COUNT { (r:Relation WHERE r.embedding <> r.inverseEmbedding) } AS relations,
        COUNT { ()-[f:FACT]->(), (:Relation {id: f.relation, embedding: f.embedding}) } AS facts,
        COLLECT { MATCH (w:Word {text: 'the'}) RETURN w.count } AS the"""
    )
    assert found == {"linked": 24, "factual": 30, "senses": 24, "relations": 2, "facts": 49, "the": [24 * 21]}
    indexes = {
        row["name"] for row in loaded.query("SHOW VECTOR INDEXES YIELD name, state WHERE state = 'ONLINE'")
    }
    assert indexes == {f"{name}_embedding" for name in ("entity", "entity_fact", "sense", "word", "sentence")}


def test_training_again_leaves_nothing_of_the_old_vectors(loaded):
    loaded.train("mpme", **QUICK, min_links=1)
    assert loaded.nearest("Obscure rock")
    loaded.train("mpme", **QUICK | {"dim": 10}, min_count=100, min_anchors=100)
    assert loaded.query("MATCH (n) WHERE size(n.embedding) <> 10 OR n.context IS NOT NULL RETURN n") == []
    assert loaded.query("MATCH (w:Word) WHERE w.count < 100 RETURN w") == []
    assert len(loaded.nearest("Venus")) == 10


def test_a_run_keeps_the_state_that_its_vectors_come_from(loaded, monkeypatch):
    monkeypatch.setattr(run_state, "CHUNK_BYTES", 1000)
    run = loaded.train("mpme", **QUICK)
    state = runs.read_state(loaded._database(), run)
    row = unpack_keys(state["words"]).index("orbit")
    [word] = loaded.query("MATCH (w:Word {text: 'orbit'}) RETURN w.embedding AS vector")
    assert np.array_equal(state["text"][row] - state["text_mean"], np.float32(word["vector"]))
    assert state["word_output"].any() and state["entity_output"].any()


def test_only_the_live_and_the_previous_run_keep_their_state(loaded):
    made = [loaded.train("transfer", **TRANSFER).id for _ in range(3)]
    stored = loaded.query(
        "MATCH (r:Run) RETURN r.id, r.status, EXISTS { (r)-->(:RunState) } ORDER BY r.created"
    )
    assert [list(row.values()) for row in stored] == [
        [made[0], "retired", False],
        [made[1], "previous", True],
        [made[2], "live", True],
    ]
    assert [run.id for run in loaded.status().runs] == made[2:]


def test_a_run_that_diverges_writes_nothing(loaded):
    loaded.train(**QUICK)
    before = vectors(loaded), loaded.query("MATCH (r:Run) RETURN r")
    for model in ("mpme", "transfer"):
        with pytest.raises(DivergedError, match="Nothing was written"):
            loaded.train(model, epochs=2, learning_rate=1000)
    assert (vectors(loaded), loaded.query("MATCH (r:Run) RETURN r")) == before


def test_a_merged_entity_keeps_its_vectors_and_its_old_id(loaded, write):
    loaded.train(**QUICK)
    before = {
        space: [each.id for each in loaded.nearest("Venus", space=space)]
        for space in ("links", "text", "facts")
    }
    loaded.load("links", write("l.tsv", "".join(f"Hub\tSpoke {n}\n" for n in range(50))))
    loaded.load("redirects", write("r.tsv", "Planet 1\tHub\n"))
    assert {
        space: [each.id for each in loaded.nearest("wiki:Hub", space=space)] for space in before
    } == before


def test_training_takes_the_models_that_have_data(graph, write):
    with pytest.raises(TrainingError, match="sensegraph load"):
        graph.train()
    graph.load("triples", write("f.tsv", samples.topical_triples()))
    with pytest.raises(NoVectorError, match="Run `sensegraph train transfer`"):
        graph.nearest("/m/0metal", space="facts")
    assert [run.model for run in graph.train(epochs=1)] == ["transfer", "predictor"]


def test_links_alone_train_the_link_space(graph, write):
    graph.load(
        "links",
        write("l.tsv", "".join(f"{t}{a}\t{t}{b}\n" for t in "XYZ" for a in range(6) for b in range(a))),
    )
    graph.train("mpme", **QUICK)
    assert sorted(entity.title for entity in graph.nearest("X0", k=5)) == ["X1", "X2", "X3", "X4", "X5"]


@pytest.mark.slow
@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_the_path_for_a_gpu_learns_the_topics(loaded, device):
    loaded.train(**QUICK, device=device, batched=True)
    for space in ("links", "text", "facts"):
        assert {each.title.split()[0] for each in loaded.nearest("Metal 3", 3, space)} == {"Metal"}


def test_too_little_text_is_explained(graph, write):
    graph.load("wikipedia", write("a.jsonl", samples.article("A", "") + samples.article("B", "one [[A]]")))
    with pytest.raises(TrainingError, match="lower --min-count"):
        graph.train("mpme")


@pytest.mark.parametrize(
    "settings",
    [
        {"dim": 5000},
        {"epochs": 0},
        {"epochs": 1.5},
        {"window": 3},
        {"learning_rate": float("nan")},
        {"device": "abacus"},
    ],
)
def test_a_bad_setting_is_refused(graph, write, settings):
    graph.load("triples", write("f.tsv", "a\tlikes\tb\n"))
    with pytest.raises(UsageError, match=next(iter(settings))):
        graph.train("transfer", **settings)


@pytest.mark.parametrize("is_cached", [False, True])
def test_a_cache_that_cannot_be_written_is_named(loaded, is_cached):
    loaded.train("mpme", dim=8, epochs=1)  # Numba's cache is written now.
    if not is_cached:
        shutil.rmtree(loaded.home / "cache")
    before = sorted((loaded.home / "cache").rglob("*.*"))
    with file_size_limit(1000), pytest.raises(WriteError, match=r"cache.* cannot be written: File too large"):
        loaded.train("mpme", dim=8, epochs=1)
    assert sorted((loaded.home / "cache").rglob("*.*")) == before
