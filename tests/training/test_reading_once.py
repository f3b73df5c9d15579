"""What the home remembers between jobs saves reading and writing, and never changes a result."""

import random
import shutil

import pytest

from sensegraph.core.edge_list import EdgeList
from sensegraph.graph import streaming
from sensegraph.training.articles import Articles
from tests import samples
from tests.graph.contents import SEEDS, random_files

LINK_COUNTS = (
    "MATCH (m:Mention) RETURN m.text AS text, m.linkedIn, m.foundIn, m.linkProbability ORDER BY text"
)


def pairs(rows):
    return sorted((head, target) for head, targets in rows for target in targets)


def calls(monkeypatch, name):
    """Returns a list that gains the arguments of each call of this stream, without the database."""
    seen, stream = [], getattr(streaming, name)
    monkeypatch.setattr(
        streaming, name, lambda database, *given: seen.append(given) or stream(database, *given)
    )
    return seen


@pytest.mark.parametrize("seed", SEEDS)
def test_the_cached_links_are_the_graphs_or_are_not_offered(graph, write, tmp_path, seed):
    files = random_files(random.Random(seed), write)
    for kind, path in sorted(files, key=lambda each: each[0] == "links"):
        graph.load(kind, path)
        if kind in ("names", "sentences", "triples"):
            continue
        articles = Articles(database := graph._database(), tmp_path)
        articles.tokenized()
        cached, streamed = articles.links(), EdgeList.of(streaming.outlinks(database))
        assert cached is not None or kind == "links"
        if cached is not None:
            assert pairs(cached.rows()) == pairs(streamed.rows()) == pairs(streaming.outlinks(database))
            assert cached.fingerprints().tolist() == streamed.fingerprints().tolist()


def test_a_link_of_no_article_is_noticed(loaded, tmp_path):
    Articles(loaded._database(), tmp_path).tokenized()
    assert Articles(loaded._database(), tmp_path).links() is None
    loaded.remove("source", "links")
    assert Articles(loaded._database(), tmp_path).links() is not None


def test_a_job_reads_only_the_articles_that_changed(loaded, write, monkeypatch):
    loaded.train("mpme", **samples.QUICK)
    loaded.load("wikipedia", write("new", samples.article("Metal 1", "Now [[Metal 2|two]].", revision=9)))
    titles, counts = calls(monkeypatch, "articles_titled"), calls(monkeypatch, "mention_counts")
    [run] = loaded.refresh("mpme", gate=False)
    assert run.report["data"]["articles"]["changed"] == 1
    assert (titles, counts) == ([(["Metal 1"],)], [])


def test_facts_are_read_once(loaded, monkeypatch):
    facts = calls(monkeypatch, "facts")
    loaded.train("transfer", dim=8, epochs=1)
    assert len(facts) == 1


@pytest.mark.parametrize("meanwhile", ["nothing", "a job elsewhere", "a reload", "damage"])
def test_link_probabilities_are_those_of_a_fresh_count(loaded, write, tmp_path, meanwhile):
    loaded.train("mpme", **samples.QUICK)
    first, remembered = loaded.query(LINK_COUNTS), loaded.home / "cache/link-counts.npz"
    if meanwhile == "a job elsewhere":
        shutil.copy(remembered, tmp_path / "kept")
        loaded.load("wikipedia", write("new", samples.article("New", f"{first[0]['text']} [[Metal 2|two]]")))
        loaded.refresh("mpme", gate=False)
        loaded.rollback()
        assert first[0] not in loaded.query(LINK_COUNTS)
        loaded.remove("source", "new")
        shutil.copy(tmp_path / "kept", remembered)
    elif meanwhile == "a reload":
        loaded.remove("source", "wikipedia")
        loaded.load("wikipedia", write("wikipedia", samples.topical_articles()))
    elif meanwhile == "damage":
        remembered.write_bytes(remembered.read_bytes()[:-50])
    loaded.train("mpme", **samples.QUICK)
    assert loaded.query(LINK_COUNTS) == first and all(row["m.foundIn"] for row in first)
