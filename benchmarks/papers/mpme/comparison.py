"""Reproduces Cao et al.'s tables 1 to 5 and figure 3 from a graph of articles, which it only reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import ttest_rel

from benchmarks.papers.mpme import relatedness, supervised, systems
from benchmarks.papers.mpme.documents import Documents, Unsupervised
from benchmarks.papers.mpme.systems import Articles, System
from benchmarks.papers.report import Panel, Report
from benchmarks.papers.significance import mcnemar
from sensegraph.core import keys
from sensegraph.core.vectors import Array, Vectors
from sensegraph.embeddings.mpme.settings import MpmeSettings
from sensegraph.evaluation.analogy import analogy
from sensegraph.graph import lookup, streaming
from sensegraph.graph.database import Database
from sensegraph.graph.senses import senses as senses_of
from sensegraph.linking import EXPONENT
from sensegraph.loaders.eval_sets import read_analogies, read_rankings
from sensegraph.loaders.files import InputFile
from sensegraph.text import tokenizer

TRAINERS = {
    "word2vec": (systems.word2vec, {}),
    "Entity2vec": (systems.entity2vec, {"link_learning_rate": 0.1, "link_passes": 4}),
    "ALIGN": (systems.align, {"link_learning_rate": 0.075}),
    "SPME": (systems.spme, {"link_learning_rate": 0.075}),
    "MPME": (systems.mpme, {"link_learning_rate": 0.075}),
}
"""Each system's trainer and own settings.

The rates were chosen on held-out links. At the default rate, the entity loss alone is far from converged.
"""
EXPONENTS = 0, 0.01, EXPONENT, 0.1, 0.2, 0.4, 0.7, 1
QUOTED = {
    "Cucerzan": (0.510, 0.437),
    "Kulkarni": (0.729, 0.767),
    "Hoffart": (0.818, 0.819),
    "Shirakawa": (0.823, 0.830),
    "Alhelbawy": (0.842, 0.875),
}
"""Micro and macro P@1, as the paper's table 5 quotes them."""


class Tests(NamedTuple):
    """The evaluation data."""

    phrases: Sequence[str]
    kore: Path
    analogies: Path
    linking: Sequence[Path]
    """The training, validation and test files of labelled documents."""


def compare(database: Database, tests: Tests, settings: MpmeSettings, report: Report) -> None:
    articles = Articles(list(streaming.texts(database)), list(streaming.outlinks(database)))
    trained = {name: train(articles, replace(settings, **own)) for name, (train, own) in TRAINERS.items()}
    _neighbours(database, trained, tests.phrases, report)
    _relatedness(database, trained, tests.kore, report)
    questions = read_analogies(InputFile(tests.analogies))
    scores = {name: analogy(each.words, questions) for name, each in trained.items() if each.words.keys}
    report.table("Table 3: word analogy", scores)
    _supervised(database, trained, tests.linking, settings.window, report)
    _unsupervised(Documents(database, tests.linking), trained["MPME"], settings.window, report)


def _neighbours(
    database: Database, trained: Mapping[str, System], phrases: Sequence[str], report: Report
) -> None:
    def nearest(space: Vectors, vector: Array, own: str = "") -> str:
        best = [space.keys[row] for row in np.argsort(-(space.unit() @ vector))[:6]]
        return ", ".join([keys.title_in(key) or key for key in best if key != own][:5])

    rows = {}
    for phrase in phrases:
        asked = [("SPME", phrase, " ".join(tokenizer.words(phrase)))]
        asked += [("MPME", each.title, each.id) for each in senses_of(database, phrase)[:2]]
        for name, label, key in asked:
            if key in (senses := trained[name].senses).rows:
                vector = senses.values[senses.rows[key]]
                rows[f"{name}: {label}"] = {
                    "nearest words": nearest(trained[name].words, vector),
                    "nearest entities": nearest(trained[name].entities, vector, key),
                }
    report.table("Table 1: the neighbours of a phrase's senses", rows)


def _relatedness(database: Database, trained: Mapping[str, System], kore: Path, report: Report) -> None:
    rankings = read_rankings(InputFile(kore))
    ids = lookup.unambiguous(database, (name for seed, others in rankings for name in (seed, *others)))
    spaces = {name: each.entities for name, each in trained.items() if each.entities.keys}
    seeds = relatedness.seeds(rankings, ids, list(spaces.values()))
    scores = {"chance": relatedness.by_chance(seeds)}
    scores |= {name: relatedness.by_cosine(seeds, space) for name, space in spaces.items()}
    rows = {
        name: dict(zip(relatedness.MEASURES, each.mean(axis=0), strict=True)) for name, each in scores.items()
    }
    for name in rows.keys() - {"MPME"}:
        rows[name]["p of MAP"] = ttest_rel(scores[name][:, -1], scores["MPME"][:, -1]).pvalue
    pairs = sum(len(seed.candidates) for seed in seeds)
    report.table(f"Table 2: entity relatedness, {len(seeds)} seeds and {pairs} pairs", rows)


def _supervised(
    database: Database, trained: Mapping[str, System], files: Sequence[Path], window: int, report: Report
) -> None:
    sets = [supervised.Features(Documents(database, [file]), window) for file in files]
    linkers = {"no vectors": None} | {name: trained[name] for name in ("ALIGN", "SPME", "MPME")}
    scores = {name: supervised.scores(system, *sets) for name, system in linkers.items()}
    test = sets[-1].documents
    rows = {name: test.precision(each) for name, each in scores.items()}
    for name in rows.keys() - {"MPME"}:
        rows[name]["p"] = mcnemar(test.hits(scores[name]), test.hits(scores["MPME"]))
    covered = np.mean(
        [test.entities[row] in trained["MPME"].senses.rows for row in np.flatnonzero(test.right)]
    )
    report.table(
        f"Table 4: supervised linking; {covered:.0%} of the right entities have a sense vector", rows
    )


def _unsupervised(documents: Documents, mpme: System, window: int, report: Report) -> None:
    linker = Unsupervised(documents, mpme, window)
    sweep = {exponent: documents.precision(linker.scores(exponent, True)) for exponent in EXPONENTS}
    rows = {f"{name} (quoted)": dict(zip(sweep[0], each, strict=True)) for name, each in QUOTED.items()}
    rows["most frequent entity"] = documents.precision(documents.by_prior())
    rows |= {"MPME, L2R": documents.precision(linker.scores(EXPONENT, False)), "MPME, S2C": sweep[EXPONENT]}
    report.table("Table 5: unsupervised linking, on all the documents", rows)
    report.table("Figure 3: the prior's exponent, under S2C", sweep)
    lines = {name: {exponent: row[name] for exponent, row in sweep.items()} for name in sweep[0]}
    report.draw([Panel("Figure 3: the prior's exponent", "γ", "precision", lines)])
