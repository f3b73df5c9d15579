"""A model that is only an entry in the registry gets everything that the shipped models get."""

import numpy as np
import pytest

from sensegraph import NoVectorError, RejectedError, UsageError
from sensegraph.embeddings.registry import MODELS
from tests import samples
from tests.training import tiny_model


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(MODELS, "tiny", tiny_model.SPEC)


def stored(graph):
    rows = graph.query("MATCH (e:Entity) WHERE e.tinyEmbedding IS NOT NULL RETURN e.id, e.tinyEmbedding")
    return dict(row.values() for row in rows)


def topics_near(graph, name):
    return {each.title.split()[0] for each in graph.nearest(name, samples.MEMBERS - 1, "tiny")}


def test_a_new_model_is_trained_published_refreshed_and_rolled_back(loaded, write):
    with pytest.raises(NoVectorError, match="sensegraph train tiny"):
        loaded.nearest("Metal 3", space="tiny")
    first = loaded.train("tiny", dim=16, noise=0.1)
    assert (first.status, first.settings["noise"], loaded.status().runs) == ("live", 0.1, [first])
    before = stored(loaded)
    assert len(before) == len(samples.TOPICS) * samples.MEMBERS
    assert topics_near(loaded, "Metal 3") == {"Metal"}
    assert loaded.refresh("tiny") == []

    for kind in ("triples", "titles"):
        loaded.load(kind, write(f"new-{kind}", samples.newcomers()[kind]))
    [second] = loaded.refresh("tiny", noise=0.2)
    assert second.report["data"] == {"facts": {"added": 6, "removed": 0}}
    assert second.report["vectors"]["Entity.tinyEmbedding"]["added"] == 3
    assert second.report["gate"]["tiny"]["passed"] and second.metrics["warm"]
    assert topics_near(loaded, "River 8") == {"River"}
    assert all(stored(loaded)[id] != vector for id, vector in before.items())

    assert loaded.rollback() == [first]
    assert stored(loaded) == before
    assert [run.status for run in loaded.runs("tiny")] == ["undone", "live"]


def test_a_new_models_settings_are_checked_and_read_from_a_config_file(loaded, write):
    with pytest.raises(UsageError, match="noise must be a number from 0"):
        loaded.train("tiny", noise=-1)
    run = loaded.train("tiny", config=write("tiny.toml", "dim = 4\n[tiny]\nnoise = 0.5\n"))
    assert (run.settings["dim"], run.settings["noise"]) == (4, 0.5)


def test_a_new_model_is_gated_by_its_own_metric_and_is_not_rotated(loaded):
    loaded.train("tiny", dim=16)
    before = stored(loaded)
    with pytest.raises(RejectedError, match="in the tiny space") as rejection:
        loaded.train("tiny", noise=100, gate=True)
    assert stored(loaded) == before and not rejection.value.runs[0].metrics["warm"]


def test_a_new_models_space_can_be_exported_evaluated_and_asked_in_cypher(loaded, write):
    loaded.train("tiny", dim=16)
    exported, [nearest] = loaded.to_gensim("tiny"), loaded.nearest("Metal 3", 1, "tiny")
    assert np.array_equal(exported["ENTITY/Metal_3"], np.float32(stored(loaded)[samples.mid("Metal", 3)]))
    [(key, cosine)] = exported.most_similar("ENTITY/Metal_3", topn=1)
    assert (key, cosine) == (
        f"ENTITY/{nearest.title.replace(' ', '_')}",
        pytest.approx(nearest.score, abs=1e-5),
    )
    assert loaded.query(loaded.nearest_cypher("Metal 3", 1, "tiny")) == [vars(nearest)]
    ranking = write("ranking", "Metal 3\n\tMetal 4\n\tRiver 4\n")
    assert loaded.evaluate("relatedness", ranking, space="tiny")["spearman"] == pytest.approx(1)


def test_a_new_model_loses_its_vectors_with_its_data(loaded):
    loaded.train("tiny", dim=4)
    loaded.remove("source", "triples")
    loaded.refresh("tiny")
    assert stored(loaded) == {}
