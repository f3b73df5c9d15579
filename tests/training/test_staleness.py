"""What `status` and `refresh` make of data that has changed since a run read it."""

import pytest

from sensegraph.training import pipeline
from tests import samples
from tests.watching import assert_settled, stored

LINK_COUNTS = "MATCH (m:Mention) RETURN m.text AS text, m.linkedIn, m.foundIn ORDER BY text"


@pytest.mark.parametrize(
    ("kind", "source", "model"), [("wikipedia", "wikipedia", "mpme"), ("triples", "triples", "transfer")]
)
def test_the_vectors_come_back_to_data_that_was_removed_and_loaded_again(
    trained, write, run, kind, source, model
):
    before, counts, runs = stored(trained), trained.query(LINK_COUNTS), trained.runs()
    content = samples.topical_articles() if kind == "wikipedia" else samples.topical_triples()
    trained.remove("source", source)
    trained.load(kind, write(source, content))
    assert stored(trained) != before and model in trained.status().behind
    assert "`sensegraph refresh` catches up" in run("status").stdout

    assert "vectors were put back" in run("refresh").stdout
    assert stored(trained) == before and trained.query(LINK_COUNTS) == counts and trained.runs() == runs
    assert trained.status().behind == [] and trained.refresh() == []
    assert_settled(trained)


def test_a_model_is_behind_only_if_its_own_data_has_changed(trained, write):
    assert trained.status().behind == []
    trained.load("triples", write("triples", samples.topical_triples()))
    trained.load("names", write("names", "/m/0metal1\tA metal\n"))
    assert trained.status().behind == []
    trained.load("links", write("more-links", "Venus\tMetal 1\n"))
    assert trained.status().behind == ["mpme"]
    trained.remove("triples", "/m/0metal1", "/thing/is_a", "/m/0metal")
    assert trained.status().behind == ["mpme", "transfer"]
    trained.refresh("transfer", gate=False)
    assert trained.status().behind == ["mpme"]
    trained.rollback()
    assert trained.status().behind == ["mpme", "transfer"]


def test_a_merge_of_entities_leaves_every_model_behind(trained, write):
    trained.load("titles", write("join", "/m/0metal1\tMetal 2\n"), source="zz")
    assert trained.status().behind == ["mpme", "transfer"]


def test_a_change_that_is_taken_back_is_nothing_new(trained, write):
    trained.load("links", write("more-links", "Venus\tMetal 1\n"))
    trained.remove("source", "more-links")
    assert trained.refresh() == [] and trained.status().behind == []


def test_data_that_is_loaded_during_a_job_leaves_its_run_behind(loaded, write, monkeypatch):
    train = pipeline.Pipeline._train

    def train_during_a_load(*arguments):
        trained = train(*arguments)
        loaded.load("triples", write("late", "a\tr\tb\n"))
        return trained

    monkeypatch.setattr(pipeline.Pipeline, "_train", train_during_a_load)
    loaded.train("transfer", dim=8, epochs=1)
    assert loaded.status().behind == ["transfer"]
