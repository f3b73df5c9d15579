"""Each person has a birthplace and an employer. Sentences tell of all but the last few."""

from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.papers.report import Report
from benchmarks.papers.significance import mcnemar
from benchmarks.papers.transfer import comparison, metrics
from benchmarks.papers.transfer.dataset import Case, Dataset
from benchmarks.papers.transfer.distmult import DistMult
from benchmarks.papers.transfer.language_models import Rnnlm, lsalm, unt
from benchmarks.papers.transfer.question_models import Embedding, JointEmbed
from benchmarks.papers.transfer.translation import Translations
from sensegraph.core.records import Blank
from sensegraph.embeddings import devices
from sensegraph.embeddings.transfer.settings import TransferSettings
from tests import people, samples, servers
from tests.benchmarks.papers.tables import read_tables


def test_a_tie_is_broken_by_lot_and_what_is_not_offered_is_never_found():
    scores = np.array([9, 5, 3, 3, 3, -np.inf, np.nan])

    def ranks(answers, times=1):
        return metrics.ranks(
            lambda blanks: np.tile(scores, (len(blanks), 1)), [Case(Blank(0, "", False), answers)] * times
        )

    assert ranks([1]) == [1] and ranks([5, 1]) == [1] and ranks([5]) == ranks([6]) == [np.inf]
    assert np.bincount(ranks([3], 900).astype(int)) == pytest.approx([0, 0, 300, 300, 300], abs=45)


def test_mcnemars_test_counts_only_where_two_systems_differ():
    ours = np.array([True] * 25 + [False] * 5)
    assert mcnemar(ours, np.array([True] * 20 + [False] * 10)) == pytest.approx(2 / 2**5)
    assert mcnemar(ours, ours) == 1


def test_topics_let_lsalm_read_what_follows_the_blank():
    random, topics = np.random.default_rng(0), [words.split() for words in samples.TOPICS.values()]
    told = [
        (len(topics), n % len(topics), f"{{subject}} likes {{object}}: {' '.join(random.choice(words, 5))}")
        for n, words in enumerate(topics * 60)
    ]
    cases = [Case(Blank(subject, pattern, False), [object]) for subject, object, pattern in told]
    world = SimpleNamespace(
        entities=range(len(topics) + 1), numbered_sentences=told[:120], validation=cases[120:150]
    )
    with devices.reproducible(0, 1):
        alone = (rnnlm := Rnnlm(world)).fitted(world.validation, 3)
    assert hits(alone, cases[150:], 1) == pytest.approx(1 / 3)
    assert hits(lsalm(world, rnnlm), cases[150:], 1) > 0.9


@pytest.fixture(scope="class")
def tests(server, tmp_path_factory):
    servers.clear(server)
    people.load(server, folder := tmp_path_factory.mktemp("people"))
    files = {
        "told": people.sentences(range(people.TOLD)),
        "untold": people.sentences(people.UNTOLD),
        "questions": people.questions(people.UNTOLD),
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    return comparison.Tests(*(folder / name for name in files))


@pytest.fixture(scope="class")
def world(server, tests):
    return Dataset(server._loaded(), tests.validation)


@pytest.fixture(scope="class")
def untold(server, tests, world):
    return world.cases(server._loaded(), tests.sentences)


@pytest.fixture(scope="class")
def rnnlm(world):
    with devices.reproducible(0, 1):
        (model := Rnnlm(world)).fitted(world.validation, 12)
    return model


def hits(system, cases, k):
    return np.mean(metrics.ranks(system, cases) <= k)


def one_fact_away(cases):
    return [case for case in cases if "native" not in case.blank.pattern]


class TestTheBaselines:
    """There are 12 cities, 12 firms and 6 lands, among 90 entities."""

    def test_only_the_untold_are_cold(self, world, untold):
        assert all(map(world.is_cold, untold)) and not any(map(world.is_cold, world.validation))

    def test_a_language_model_learns_the_kind_of_entity(self, rnnlm, untold):
        assert hits(rnnlm.system, untold, 12) > 0.9 and hits(rnnlm.system, untold, 1) < 0.5

    def test_unt_picks_the_right_neighbour_and_nothing_further(self, world, rnnlm, untold):
        ranks = metrics.ranks(unt(world, rnnlm), untold)
        assert ranks.tolist() == [np.inf if "native" in case.blank.pattern else 1 for case in untold]

    @pytest.mark.parametrize("model", [JointEmbed, DistMult])
    def test_facts_answer_for_people_that_no_sentence_tells_of(self, world, untold, model):
        with devices.reproducible(0, 1):
            system = model(world).fitted(world.validation, 20)
        assert hits(system, one_fact_away(untold), 1) > 0.7

    def test_embedding_knows_only_the_triples_that_it_was_told(self, world, untold):
        with devices.reproducible(0, 1):
            system = Embedding(world).fitted(world.validation, 20)
        assert hits(system, one_fact_away(world.validation), 1) > 0.8
        assert hits(system, one_fact_away(untold), 1) < 0.5

    @pytest.mark.slow
    def test_translation_ranks_as_evaluate_does(self, server, tests, world, untold):
        settings = TransferSettings(dim=24, workers=1)
        with devices.reproducible(settings.seed, 1):
            system = Translations(world, settings).trained(settings)[-1]
        server.train("transfer", dim=24, workers=1)
        theirs = server.evaluate("completion", tests.sentences, paths=False)["object_mean_rank"]
        assert metrics.ranks(system, untold).mean() == pytest.approx(theirs)

    @pytest.mark.slow
    def test_the_comparison_gives_every_table(self, server, tests, tmp_path):
        comparison.compare(server, tests, {"dim": 24, "epochs": 6, "workers": 1}, Report(tmp_path / "out"))
        tables = read_tables(tmp_path / "out.md")
        assert {title.partition(":")[0] for title in tables} == {
            *(f"Table {n}" for n in (3, 4)),
            *(f"Figure {n}" for n in (4, 5, 6, 9)),
        }
        objects = tables["Table 3: objects, 36 cases"]
        assert objects["sensegraph"]["Hits@1"] > 0.9 and objects["one hop"]["Hits@10"] == 0.667
        losses = tables["Figure 5: the losses, our loss, cold start"]
        assert losses["all three"]["mean rank"] < losses["sentence"]["mean rank"]
        assert losses["all three"]["mean rank"] < losses["knowledge + path"]["mean rank"]
        assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
