import json

import pytest

from sensegraph import NoVectorError, UsageError
from sensegraph.graph import similar_edges
from sensegraph.similarity import exact_search
from tests import samples


def edges(graph, space):
    rows = graph.query(
        "MATCH (a)-[e:SIMILAR_TO {space: $space}]->(b) RETURN a.id AS a, b.id AS b, e.score AS score",
        space=space,
    )
    assert len({(row["a"], row["b"]) for row in rows}) == len(rows)
    return {(row["a"], row["b"]): row["score"] for row in rows}


def assert_current(graph, k, space="links"):
    property = {"links": "embedding", "facts": "factEmbedding"}[space]
    ids = [
        row["id"] for row in graph.query(f"MATCH (e:Entity) WHERE e.{property} IS NOT NULL RETURN e.id AS id")
    ]
    expected = {(id, each.id): each.score for id in ids for each in graph.nearest(id, k, space)}
    assert expected and edges(graph, space) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("is_exact", [True, False])
def test_each_entity_gets_edges_to_its_nearest_in_each_space_asked_for(trained, run, monkeypatch, is_exact):
    monkeypatch.setattr(exact_search, "is_quicker", lambda *_: is_exact)
    trained.similar(5)
    printed = json.loads(run("similar", "-k", 3, "--json").stdout)
    assert printed == {"space": "links", "k": 3, "entities": 24, "edges": 72}
    trained.similar(2, "facts")
    assert_current(trained, 3)
    assert_current(trained, 2, "facts")


def test_the_edges_follow_refresh_rollback_and_train_until_they_are_dropped(trained, write):
    trained.similar(3)
    before = edges(trained, "links")
    for kind, content in samples.newcomers().items():
        trained.load(kind, write(f"new-{kind}", content))
    trained.refresh("mpme", gate=False)
    assert len(edges(trained, "links")) == 27 * 3
    assert_current(trained, 3)
    trained.rollback()
    assert edges(trained, "links") == pytest.approx(before, abs=1e-4)
    trained.train("mpme", **samples.QUICK, seed=5)
    assert_current(trained, 3)
    assert trained.similar(drop=True).edges == 0
    trained.rollback()
    assert edges(trained, "links") == {}


def test_the_edges_keep_no_entity_from_being_removed_or_merged(trained):
    trained.similar(3, "facts")
    trained.similar(3)
    trained.load("redirects", [("Metal 7", "Metal 6")])
    trained.load("titles", [("/m/0metal", "Metal 2")])
    trained.refresh(gate=False)
    assert_current(trained, 3, "facts")
    sources = {
        source for row in trained.query("MATCH ()-[e]->() RETURN e.claims AS c") for source in row["c"] or ()
    }
    trained.remove(
        "source", {each.split("\t")[0] for each in sources} | {"titles", "names", "redirects", "python"}
    )
    assert trained.status().counts["entities"] == 0


def test_edges_that_were_cut_off_are_finished_by_the_next_job(trained, monkeypatch):
    write = similar_edges.write

    def cut_off(database, space, rows):
        write(database, space, list(rows)[:5])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(similar_edges, "write", cut_off)
        trained.similar(3)
    assert len(edges(trained, "links")) == 15
    assert trained.refresh() == []
    assert_current(trained, 3)


def test_misuse_and_an_untrained_graph_are_refused_and_leave_no_request(prepared):
    graph = prepared(samples.load_topics)
    for arguments in ({"k": 0}, {"k": 101}, {"space": "words"}):
        with pytest.raises(UsageError):
            graph.similar(**arguments)
    with pytest.raises(NoVectorError, match="train"):
        graph.similar()
    assert similar_edges.requests(graph._database()) == []
