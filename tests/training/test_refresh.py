import json

import numpy as np
import pytest

from sensegraph import NoVectorError, RejectedError, UsageError
from sensegraph.core.vectors import unit
from sensegraph.embeddings.transfer.inference import hidden
from sensegraph.graph import runs
from tests import samples
from tests.samples import QUICK, mid
from tests.watching import assert_settled, neighbours_of, reader, stored


def cosines(before, after, place):
    shared = [key for key in before if key[0] == place and key in after]
    old, new = (unit(np.array([each[key] for key in shared])) for each in (before, after))
    return (old * new).sum(axis=1)


def test_newcomers_get_vectors_among_their_kind_and_the_rest_stay_put(grown):
    before = stored(grown)
    with pytest.raises(NoVectorError, match="sensegraph refresh"):
        grown.nearest("Metal 8", infer=False)
    with reader(grown, neighbours_of("Venus")) as outcomes:
        mpme, transfer = grown.refresh()
    assert set(outcomes) == {None}
    assert_settled(grown)
    after = stored(grown)
    for space in ("links", "text", "facts"):
        assert {each.title.split()[0] for each in grown.nearest("Metal 8", 3, space)} == {"Metal"}
    assert ("Word.embedding", "metalnew") in after
    assert all(np.median(cosines(before, after, place)) > 0.9 for place, _ in before)

    assert mpme.report["data"]["articles"] == {"added": 3, "removed": 0, "changed": 0}
    assert transfer.report["data"]["facts"] == {"added": 6, "removed": 0}
    drift = mpme.report["vectors"]["Entity.embedding"]
    assert (drift["kept"], drift["added"], drift["removed"]) == (24, 3, 0)
    assert drift["median_cosine"] == pytest.approx(
        np.median(cosines(before, after, "Entity.embedding")), abs=1e-3
    )
    assert grown.complete("Metal 8 is a ___", k=1)[0].id == "/m/0metal"


def test_with_nothing_new_only_force_trains(trained, write):
    history = trained.runs()
    trained.load("triples", write("again", samples.topical_triples()))
    assert trained.refresh() == [] and trained.runs() == history
    [forced] = trained.refresh("transfer", force=True)
    assert (forced.status, forced.settings) == (
        "live",
        history[0].settings | {"workers": forced.settings["workers"], "epochs": 6},
    )


def test_a_vector_that_barely_moves_stays_exactly_and_one_that_was_overwritten_is_put_right(trained):
    before = {key: vector for key, vector in stored(trained).items() if key[0] != "SENTENCE.embedding"}
    trained.query(
        "MATCH (e:Entity {title: 'Metal 3'})-[fact:FACT]->() "
        "SET fact.embedding = e.factEmbedding, e.embedding = e.factEmbedding"
    )
    trained.refresh(force=True, refresh_rate=1e-5, gate=False)
    after = stored(trained)
    assert [key for key in before if after[key] != before[key]] == []
    assert_settled(trained)


def test_what_lost_its_evidence_loses_its_vector(trained):
    trained.remove("articles", [f"River {member}" for member in range(samples.MEMBERS)])
    trained.remove("triples", mid("Metal", 3), "/thing/is_a", "/m/0metal")
    mpme, transfer = trained.refresh()
    assert_settled(trained)
    left = stored(trained)
    assert not {("Word.embedding", "delta"), ("Entity.embedding", mid("River", 2))} & left.keys()
    assert ("Entity.factEmbedding", mid("River", 2)) in left
    assert mpme.report["vectors"]["Entity.embedding"]["removed"] == 8
    assert transfer.report["data"]["facts"] == {"added": 0, "removed": 1}


def test_a_model_whose_data_is_gone_has_no_vectors(trained):
    trained.remove("source", "triples", "sentences")
    assert [run.model for run in trained.refresh()] == ["transfer"]
    assert not [place for place, _ in stored(trained) if place.endswith("factEmbedding")]


def test_a_merged_entity_trains_on_from_its_vector(trained, write):
    before = stored(trained)["Entity.embedding", mid("Metal", 2)]
    trained.load("titles", write("more", "/m/00\tMetal 2\n"))
    trained.refresh()
    after = stored(trained)["Entity.embedding", "/m/00"]
    assert np.prod(unit(np.array([before, after])), axis=0).sum() > 0.9


def test_a_full_train_is_rotated_onto_the_live_space_with_all_that_depends_on_it(trained):
    before = stored(trained)
    with reader(trained, neighbours_of("Venus")) as outcomes:
        _, transfer, _ = trained.train(**QUICK | {"epochs": 12}, seed=5)
    assert set(outcomes) == {None}
    after = stored(trained)
    # Unrotated, two seeds' vectors have a cosine of about 0.
    assert all(np.median(cosines(before, after, place)) > 0.5 for place, _ in before)
    patterns = sorted(key for place, key in after if place == "SENTENCE.embedding")
    recomputed = hidden(runs.read_state(trained._database(), transfer), transfer.settings, patterns)
    # NumPy and gensim round differently, which now and then moves a value into the next bin of the sigmoid.
    assert np.allclose(recomputed.values, [after["SENTENCE.embedding", each] for each in patterns], atol=1e-3)
    assert trained.complete("Metal 3 is a ___", k=1, paths=False)[0].id == "/m/0metal"


@pytest.mark.slow
def test_the_dimension_changes_only_by_its_flag(trained, caplog):
    with pytest.raises(UsageError, match="sensegraph train mpme --dim 8"):
        trained.refresh(dim=8, force=True)
    assert trained.train("transfer", epochs=1).settings["dim"] == QUICK["dim"]
    assert "will fail" not in caplog.text
    trained.train("transfer", epochs=1, dim=8)
    assert "entity_fact_embedding and sentence_embedding will fail" in caplog.text
    assert_settled(trained)
    assert len(trained.nearest("Venus", space="facts")) == 10


def test_the_gate_keeps_out_vectors_that_are_clearly_worse(trained):
    before, useless = stored(trained), {"epochs": 1, "learning_rate": 1e-9}
    for model, more in (("transfer", {}), ("mpme", {"link_learning_rate": 1e-9, "mention_learning_rate": 0})):
        with pytest.raises(RejectedError, match="--no-gate") as rejection:
            trained.train(model, gate=True, **useless, **more)
        assert rejection.value.runs == trained.runs()[:1] and trained.runs()[0].status == "rejected"
    assert stored(trained) == before
    assert_settled(trained)
    assert trained.train("transfer", **useless).status == "live"


def test_a_refresh_that_forgets_has_its_own_exit_status(trained, run):
    arguments = [
        "refresh",
        "transfer",
        "--force",
        "--regularisation",
        3,
        "--refresh-rate",
        1,
        "--replay",
        12,
    ]
    result = run(*arguments, "--json")
    [made] = json.loads(result.stdout)
    assert (result.exit_code, made["status"], made["report"]["gate"]["facts"]["passed"]) == (
        3,
        "rejected",
        False,
    )
    assert run(*arguments, "--no-gate").exit_code == 0


@pytest.mark.slow
def test_the_gate_holds_new_facts_out_and_the_next_refresh_learns_them(graph, write):
    facts = [f"p{a}\tknows\tp{b}\n" for a in range(60) for b in range(60) if a != b and a // 30 == b // 30]
    graph.load("triples", write("old", "".join(facts[::2])))
    graph.train("transfer", dim=8, epochs=3)
    graph.load("triples", write("new", "".join(facts[1::2])))
    [run] = graph.refresh()
    check = run.report["gate"]["facts"]
    assert (check["held_out"], check["cases"]) == (True, len(facts) // 2 // 10)
    [run] = graph.refresh(force=True)
    assert len(runs.read_state(graph._database(), run)["withheld_facts"]) == 0


def test_the_report_names_the_entity_that_changed_company(trained, write):
    trained.remove("triples", [mid("Metal", 4), "/thing/is_a", "/m/0metal"])
    trained.remove("triples", [mid("Metal", 4), "/thing/studied_in", "/m/0metal_science"])
    trained.remove("source", "sentences")
    facts = ("is_a\t/m/0river", "studied_in\t/m/0river_science")
    moved = "".join(f"{mid('Metal', 4)}\t/thing/{fact}\n" for fact in facts)
    trained.load("triples", write("moved", moved))
    [run] = trained.refresh("transfer", epochs=30, refresh_rate=1)
    assert run.report["moved"][0]["title"] == "Metal 4"
