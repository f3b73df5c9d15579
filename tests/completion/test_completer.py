"""On the world of `people.py`."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pytest
from scipy.stats import rankdata

import sensegraph
from sensegraph import InputError, NoVectorError, TrainingError, UnknownNameError, UsageError
from sensegraph.embeddings.path_ranker import footprint, sampling
from sensegraph.graph import runs
from tests import servers
from tests.people import BORN, FIRM, PEOPLE, UNTOLD, link, load, questions
from tests.samples import question, sentence

SETTINGS = {"dim": 24, "epochs": 12, "workers": 1}
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def titles(path):
    return [entity.title for entity in path.entities]


def train(graph, _folder):
    graph.train("transfer", **SETTINGS)


@pytest.fixture
def loaded(prepared):
    return prepared(load)


@pytest.fixture
def trained(prepared):
    return prepared(load, train)


class TestATrainedGraph:
    def test_threads_share_one_graph(self, trained):
        texts = [
            f"Person{n} {words}" for n in range(8) for words in ("first saw daylight in", "daylight saw")
        ]
        alone = list(map(trained.complete, texts))
        trained.close()
        with ThreadPoolExecutor(8) as threads:
            completers = set(threads.map(lambda _: trained._completer(), range(8)))
            assert list(threads.map(trained.complete, texts * 3)) == alone * 3
        assert len(completers) == 1

    @pytest.mark.parametrize("n", UNTOLD[:4])
    def test_the_wording_picks_the_path(self, trained, n):
        person, city, land = f"Person{n}", f"City{BORN[n]}", f"Land{BORN[n] % 6}"
        for found, relations, entities in (
            (trained.complete(f"{person} first saw daylight in"), ["birthplace"], [person, city]),
            (
                trained.complete("is a native of ___", subject=person),
                ["birthplace", "lies_in"],
                [person, city, land],
            ),
            (trained.answer(f"Who pays {person}?"), ["^employs"], [person, f"Firm{FIRM[n]}"]),
        ):
            assert (found[0].title, found[0].path.relations, titles(found[0].path)) == (
                entities[-1],
                relations,
                entities,
            )

    def test_a_taught_wording_beats_the_thesaurus_whatever_follows_the_blank(self, trained):
        [found] = trained.complete("Person50 is a native of ___ long ago.", k=1)
        assert found.title == f"Land{BORN[50] % 6}" and found.score > 0.3

    def test_the_blank_may_be_the_subject(self, trained):
        [found] = trained.complete("___ draws a wage from Firm3.", k=1)
        assert found.title in [f"Person{n}" for n in range(PEOPLE) if FIRM[n] == 3]

    def test_every_other_entity_is_ranked_with_a_true_path(self, trained):
        found = trained.complete("Person50 draws a wage from", k=1000)
        scores = [each.score for each in found]
        assert len(found) == trained.status().counts["entities"] - 1
        assert scores == sorted(scores, reverse=True) and 0.9 < scores[0] < sum(scores) < 1
        for each in found[::6]:
            true = trained.paths("Person50", each.id, k=1000)
            assert each.path in true if true else each.path is None

    def test_without_paths_it_is_the_translation_on_the_edge(self, trained):
        rows = trained.query(
            """MATCH (h:Entity {title: 'Person1'})-[s:SENTENCE WHERE s.pattern CONTAINS 'wage']->()
            MATCH (t:Entity) WHERE t <> h
            RETURN t.title AS title, h.factEmbedding AS h, s.embedding AS f, t.factEmbedding AS t"""
        )
        rows.sort(key=lambda row: np.linalg.norm(np.add(row["h"], row["f"]) - row["t"]))
        found = trained.complete("Person1 draws a wage from ___ long ago.", k=5, paths=False)
        assert [(each.title, each.path) for each in found] == [(row["title"], None) for row in rows[:5]]
        assert found[0].title.startswith("Firm")

    def test_sentences_are_found_through_their_index(self, trained):
        [row] = trained.query(
            """MATCH ()-[s:SENTENCE WHERE s.pattern CONTAINS 'wage']->() WITH s LIMIT 1
            CALL db.index.vector.queryRelationships('sentence_embedding', 200, s.embedding)
            YIELD relationship WITH relationship LIMIT 5
            RETURN collect(DISTINCT relationship.pattern) AS patterns"""
        )
        assert row["patterns"] == ["{subject} draws a wage from {object} long ago."]

    @pytest.mark.slow
    def test_another_process_with_an_empty_home_gives_the_same(
        self, trained, tmp_path, own_server_environment
    ):
        text = "Person50 once saw a wage in"
        command = [sys.executable, "-m", "sensegraph", "complete", text, "--json", "--home", str(tmp_path)]
        done = subprocess.run(command, env=own_server_environment, capture_output=True, text=True, check=True)
        assert json.loads(done.stdout) == list(map(asdict, trained.complete(text)))
        assert [each.name for each in tmp_path.iterdir()] == ["cache"]

    def test_completion_is_scored_by_the_ranks_that_complete_gives(self, trained, write):
        told = [
            ("Person50", "Firm1"),
            ("Person1", f"Firm{FIRM[1]}"),
            ("Person2", "Land1"),
            ("Person1", "Nobody"),
        ]
        lines = "".join(sentence(f"{link(s)} draws a wage from {link(o)}.") for s, o in told)
        for paths in (True, False):
            scored = trained.evaluate("completion", write("t.jsonl", lines), paths=paths)

            def rank(text, right, paths=paths):
                scores = {each.title: each.score for each in trained.complete(text, k=1000, paths=paths)}
                return rankdata([-each for each in scores.values()])[list(scores).index(right)]

            objects = np.array([rank(f"{s} draws a wage from ___.", o) for s, o in told[:3]])
            subjects = np.array([rank(f"___ draws a wage from {o}.", s) for s, o in told[:3]])
            assert (scored["object_mean_rank"], scored["subject_mean_rank"]) == (
                objects.mean(),
                subjects.mean(),
            )
            assert scored["object_hits@3"] == np.mean(objects <= 3)
            assert (scored["unseen_entity_object_cases"], scored["unseen_entity_object_mean_rank"]) == (
                1,
                objects[0],
            )
            assert scored["unseen_pair_object_cases"] == 1 + (BORN[2] % 6 != 1)
            assert scored["coverage"] == 0.75

    def test_an_answer_beyond_the_neighbours_counts_among_all_entities_only(self, trained, write):
        lines = questions(UNTOLD[:3]) + question(
            f"{link('Person50')} is a native of?", f"wiki:Land{BORN[50] % 6}"
        )
        scored = trained.evaluate("answers", write("q.jsonl", lines))
        assert (
            scored["neighbours_hits@1"]
            == scored["neighbours_hits@20"]
            == scored["baseline_recall@10"]
            == 0.75
        )
        assert scored["all_hits@20"] == 1
        with pytest.raises(InputError, match="`evaluate answers`"):
            trained.evaluate("completion", write("q.jsonl", lines))

    @pytest.mark.parametrize(
        ("text", "error", "message"),
        [
            ("Nobody draws a wage from", UnknownNameError, "--subject"),
            ("___ draws a wage from ___", UsageError, "2 blanks"),
            (" ___ ", UsageError, "is empty"),
            ("Who pays Person1?", UsageError, "`answer`"),
            ("Person1 " * 200, UsageError, "Shorten it"),
        ],
    )
    def test_a_text_that_cannot_be_completed_is_explained(self, trained, text, error, message):
        with pytest.raises(error, match=message):
            trained.complete(text)


def test_an_untrained_graph_says_what_to_do(graph, write):
    graph.load("links", write("l.tsv", "A\tB\n"))
    with pytest.raises(NoVectorError, match="`load triples`"):
        graph.complete("A likes")
    graph.load("triples", write("f.tsv", "a\tlikes\tb\n"))
    graph.load("sentences", write("s.jsonl", sentence("[[a|A]] adores [[c|C]].")))
    with pytest.raises(NoVectorError, match="Run `sensegraph train transfer`"):
        graph.answer("Who likes b?")
    graph.train("transfer")
    assert [each.id for each in graph.complete("A adores", subject="a")] == ["c", "b"]


@pytest.mark.slow
def test_the_same_seed_gives_the_same_answers_however_the_graph_was_loaded(graph, tmp_path):
    found = []
    for order in (1, -1):
        servers.clear(graph)
        load(graph, tmp_path, order)
        graph.train("transfer", **SETTINGS | {"epochs": 2})
        found.append(graph.complete("Person50 is a native of"))
    assert found[0] == found[1]


def test_answers_follow_what_another_client_loads_after_training(trained, tmp_path, write):
    assert trained.complete("Person50 draws a wage from")[0].id == f"wiki:Firm{FIRM[50]}"
    with sensegraph.Graph(tmp_path, trained.credentials()) as other:
        other.load("titles", write("t.tsv", f"/m/07\tFirm{FIRM[50]}\n/m/08\tPerson1\n"))
        other.load("triples", write("new.tsv", "wiki:Newcomer\tunheard_of\twiki:Person50\n"))
        other.load("redirects", write("r.tsv", "Person1\tPerson2\n"))
    assert trained.complete("Person50 draws a wage from")[0].id == "/m/07"
    assert trained.query("MATCH ()-[s:SENTENCE]->() WHERE s.embedding IS NULL RETURN s") == []
    with pytest.raises(NoVectorError, match="refresh transfer"):
        trained.complete("draws a wage from", subject="Newcomer")


def test_a_ranker_that_is_trained_on_disk_with_sampled_candidates_learns(loaded, small_chunks, monkeypatch):
    monkeypatch.setattr(footprint, "MOST_CANDIDATES", 10)
    monkeypatch.setattr(footprint, "FEATURES_ON_DISK", 20_000)
    for name in ("NEAR", "FAR", "POPULAR", "OTHERS"):
        monkeypatch.setattr(sampling, name, 6)
    loaded.train("transfer", **SETTINGS, partitions=2)
    for n in UNTOLD:
        assert loaded.complete(f"Person{n} draws a wage from", k=1)[0].title == f"Firm{FIRM[n]}"
        assert loaded.complete(f"Person{n} is a native of", k=1)[0].title == f"Land{BORN[n] % 6}"


def test_the_papers_preset_has_its_settings_and_learns(loaded):
    run = loaded.train("transfer", preset="paper", epochs=20, workers=1)
    paper = {
        "dim": 50,
        "margin": 1,
        "knowledge_weight": 0.45,
        "path_weight": 0.15,
        "optimiser": "sgd",
        "epochs": 20,
    }
    assert paper.items() <= run.settings.items()
    state = runs.read_state(loaded._database(), run)
    assert np.linalg.norm(np.concatenate([state["entity"], state["relation"]]), axis=1) == pytest.approx(
        1, abs=1e-5
    )
    assert max(run.metrics[f"{name}_loss"] for name in ("knowledge", "sentence", "path")) < 0.8


def test_a_sentence_transformer_can_encode_the_patterns(loaded, tmp_path):
    loaded.train("transfer", **SETTINGS, encoder=ENCODER)
    assert loaded.complete("Person50 draws a wage from")[0].title == f"Firm{FIRM[50]}"
    (tmp_path / "empty").mkdir()
    with pytest.raises(TrainingError, match="cannot be loaded"):
        loaded.train("transfer", encoder=str(tmp_path / "empty"))


@pytest.mark.slow
def test_a_sentence_transformer_can_be_read_from_a_folder(loaded, tmp_path):
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(ENCODER, device="cpu").save(str(tmp_path / "model"))
    loaded.train("transfer", **SETTINGS, encoder=str(tmp_path / "model"))
    assert loaded.complete("Person50 draws a wage from")[0].title == f"Firm{FIRM[50]}"
