"""Reproduces Wei et al.'s tables 3 and 4 and figures 4 to 6 and 9, from a graph of facts and sentences."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sensegraph
from benchmarks.papers.report import Panel, Report
from benchmarks.papers.transfer import metrics
from benchmarks.papers.transfer.dataset import Dataset, System, one_hop
from benchmarks.papers.transfer.distmult import DistMult
from benchmarks.papers.transfer.language_models import Rnnlm, lsalm, unt
from benchmarks.papers.transfer.question_models import Embedding, JointEmbed
from benchmarks.papers.transfer.studies import Studies
from benchmarks.papers.transfer.translation import Translations
from sensegraph.core.records import Blank
from sensegraph.core.settings import CORES
from sensegraph.core.vectors import Array
from sensegraph.embeddings import devices
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.evaluation.completion import ANSWER_HITS

RECIPES = {"paper's loss": {"preset": "paper"}, "our loss": {"dim": 50}}
REFERENCE = "TRANSFER, our loss"
LANGUAGE_MODELS = "RNNLM", "LSALM", "UNT"
MOST_EPOCHS = 30


class Tests(NamedTuple):
    """The files of validation sentences, test sentences and test questions."""

    validation: Path
    sentences: Path
    questions: Path


def compare(graph: sensegraph.Graph, tests: Tests, given: Mapping[str, Any], report: Report) -> None:
    """Trains and scores every system. `given` overrides the settings of each TRANSFER run."""
    database = graph._loaded()
    dataset = Dataset(database, tests.validation)
    sentences, questions = (dataset.cases(database, path) for path in tests[1:])
    cases = sentences + questions
    completion = np.arange(len(cases)) < len(sentences)
    cold = completion & np.array(list(map(dataset.is_cold, cases)))

    ranks = {name: metrics.ranks(system, cases) for name, system in baselines(dataset)}
    recipes = {name: TransferSettings.of({**own, **given}) for name, own in RECIPES.items()}
    studies = Studies(Translations(dataset, TransferSettings.of(dict(given))), recipes, cases)
    for name in recipes:
        ranks[f"Sentence Model, {name}"] = studies.ranks(name, "sentence")
        ranks[f"TRANSFER, {name}"] = studies.ranks(name)
    ranks["sensegraph"] = metrics.ranks(with_paths(graph, dataset, given), cases)

    def table(title: str, chosen: Array, left_out: Sequence[str] = ()) -> None:
        rows = {name: rank[chosen] for name, rank in ranks.items() if name not in left_out}
        report.table(f"{title}, {chosen.sum()} cases", metrics.compared(rows, REFERENCE))

    table("Table 3: objects", completion)
    table("Table 4: cold start", cold, LANGUAGE_MODELS)
    panels = studies.convergence(completion, report)
    studies.components({"all objects": completion, "cold start": cold}, report)
    panels += studies.weights(completion, report)
    table("Figure 9: answer candidates", ~completion)
    lines = {name: {k: np.mean(rank[~completion] <= k) for k in ANSWER_HITS} for name, rank in ranks.items()}
    one_hop_ceiling = {"any number": np.isfinite(ranks["one hop"][~completion]).mean()}
    report.table("Figure 9: hits, by the number of candidates", lines | {"all of one hop": one_hop_ceiling})
    report.draw([Panel("Figure 9", "answer candidates", "hits", lines), *panels])


def baselines(dataset: Dataset) -> Iterator[tuple[str, System]]:
    """Trains each baseline in turn, and yields it with its name."""
    with devices.reproducible(0, CORES):
        yield "one hop", one_hop(dataset)
        rnnlm = Rnnlm(dataset)
        yield "RNNLM", rnnlm.fitted(dataset.validation, MOST_EPOCHS)
        yield "LSALM", lsalm(dataset, rnnlm)
        yield "UNT", unt(dataset, rnnlm)
        for model in (DistMult, Embedding, JointEmbed):
            yield model.__name__, model(dataset).fitted(dataset.validation, MOST_EPOCHS)


def with_paths(graph: sensegraph.Graph, dataset: Dataset, given: Mapping[str, Any]) -> System:
    """Runs `train transfer`, and returns the system that `complete` and `answer` then use."""
    graph.train("transfer", **given)
    scorer = graph._completer().scorer
    predictor = scorer.predictor
    rows = [predictor.rows[entity] for entity in dataset.entities]
    paths = cache(predictor.knowledge.paths)

    def scores(blanks: Sequence[Blank]) -> Array:
        own = [blank._replace(known=rows[blank.known]) for blank in blanks]
        return np.stack([scorer(each, paths(each.known)).scores[rows] for each in own])

    return scores
