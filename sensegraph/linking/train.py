"""Trains the ranker, on the held-out articles or on users' labelled documents."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import chain
from typing import NamedTuple

import numpy as np

from sensegraph.core import keys
from sensegraph.core.batching import batches, read_ahead
from sensegraph.core.progress import counted
from sensegraph.core.records import Document
from sensegraph.core.settings import Settings
from sensegraph.core.vectors import Array
from sensegraph.embeddings.registry import linking_model
from sensegraph.errors import TrainingError
from sensegraph.graph import runs, streaming
from sensegraph.graph.alias_table import AliasTable
from sensegraph.graph.database import Database
from sensegraph.linking import FEWEST_HELD_OUT, ranker
from sensegraph.linking.candidates import CandidateGenerator, LeaveOneOut, Passage, Taught
from sensegraph.linking.context import Vocabulary
from sensegraph.linking.features import FeatureMatrix
from sensegraph.linking.linker import CHARACTERS_IN_A_BATCH, Linker
from sensegraph.results import Run
from sensegraph.text import tokenizer

MOST_ANCHORS = 50_000
"""Of the held-out articles. More would cost time and teach little."""
FOLDS = 4
"""Each is a run of documents, since neighbours in a file are often about the same event."""


class TrainingExample(NamedTuple):
    document: Document
    own: LeaveOneOut | None = None


def held_out(database: Database, seed: int) -> list[TrainingExample]:
    dictionary, articles, total = AliasTable(database), [], 0
    for id in np.random.default_rng(seed).permutation(streaming.held_out(database)).tolist():
        articles.append(dictionary.article(id))
        if (total := total + len(articles[-1].spans)) >= MOST_ANCHORS:
            break
    ids = dictionary.ids(keys.of_title(title) for each in articles for title in each.target_titles)
    lessons = []
    for article in articles:
        targets = list(map(keys.of_title, article.target_titles))
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for (start, end), target in zip(article.spans, targets, strict=True):
            uses[tokenizer.mention(article.text[start:end])][ids[target]] += 1
        anchors = Counter(ids[target] for target in targets)
        own = LeaveOneOut(article.node, frozenset(article.outlinks), dict(uses), anchors)
        document = Document(article.text, article.spans, targets, title=article.title)
        lessons.append(TrainingExample(document, own))
    return lessons


def labelled(documents: Sequence[Document]) -> list[TrainingExample]:
    """One with candidates of its own is also taught with the graph's, which are what `link` will offer."""
    return [
        TrainingExample(variant)
        for document in documents
        for variant in ([document, document._replace(candidates=None)] if document.candidates else [document])
    ]


def learn(
    database: Database, lessons: Sequence[TrainingExample], settings: Settings
) -> tuple[ranker.Ranker, dict[str, float]]:
    started = time.monotonic()
    taught = _taught(lessons)
    rows = list(_sheets(database, lessons, taught))
    if not (answered := sum(int(label.sum()) for _, label, _ in rows)):
        raise TrainingError(
            "No mention has its entity among its candidates, so there is nothing to learn from. "
            "Load the articles that the labels name, or give the documents candidates."
        )
    sheets, labels, folds = zip(*rows, strict=True)
    fitted, loss = ranker.fit(sheets, labels, folds, taught, settings.seed, settings.workers)
    metrics = {"documents": len({each.document.text for each in lessons}), "examples": answered, "loss": loss}
    return fitted, {**metrics, "fit_seconds": round(time.monotonic() - started, 1)}


def train(
    database: Database,
    settings: Settings,
    files: Sequence[str] = (),
    documents: Sequence[Document] = (),
) -> Run:
    """On the documents of these files, or without any on the held-out articles. The result goes live."""
    vectors = runs.live(database, model := linking_model())
    if not files and not (vectors and vectors.metrics.get("held_out")):
        raise TrainingError(
            f"The linker learns from articles that `train {model}` has held out, and there are none: that "
            f"takes about {20 * FEWEST_HELD_OUT} articles. "
            "Run it on more, or name files of labelled documents."
        )
    fitted, metrics = learn(
        database, labelled(documents) if files else held_out(database, settings.seed), settings
    )
    stored = {**asdict(settings), "files": list(files)}
    return runs.go_live(database, runs.record(database, "linker", stored, metrics, {}, fitted.state))


def _taught(lessons: Iterable[TrainingExample]) -> dict[str, list[str]]:
    pairs = {
        (tokenizer.mention(document.text[start:end]), target)
        for document, own in lessons
        if own is None
        for (start, end), target in zip(document.spans or (), document.targets, strict=True)
    }
    taught = defaultdict(list)
    for phrase, target in sorted(pairs):
        taught[phrase].append(target)
    return taught


def _sheets(
    database: Database, lessons: Sequence[TrainingExample], taught: Taught
) -> Iterator[tuple[FeatureMatrix, Array, int]]:
    """Each passage, its right rows and its fold. It is offered only what the other folds' labels teach."""
    dictionary, linker = AliasTable(database), Linker(database, ranker.Ranker())
    folded = [(lesson, at * FOLDS // len(lessons)) for at, lesson in enumerate(lessons)]
    others = [_taught(lesson for lesson, its in folded if its != fold) for fold in range(FOLDS)]

    def gathered(
        batch: list[tuple[TrainingExample, int]],
    ) -> tuple[Mapping[str, str], list[list[Passage]], Vocabulary]:
        documents = [lesson.document for lesson, _ in batch]
        gathering = CandidateGenerator(dictionary, documents, taught)
        ids = dictionary.ids(target for each in documents for target in each.targets)
        by_lesson = [gathering.passages(*lesson, others[fold]) for lesson, fold in batch]
        return ids, by_lesson, linker.vocabulary(dictionary, list(chain(*by_lesson)))

    waiting = batches(
        counted("find candidates", folded), CHARACTERS_IN_A_BATCH, lambda each: len(each[0].document.text)
    )
    # The server answers for the next batch while this one's sheets are made.
    for batch, (ids, by_lesson, vocabulary) in read_ahead((each, gathered(each)) for each in waiting):
        for (lesson, fold), passages in zip(batch, by_lesson, strict=True):
            targets = (ids.get(target, target) for target in lesson.document.targets)
            for passage in passages:
                label = [
                    each.profile.entity.id == target
                    for mention, target in zip(passage.mentions, targets, strict=False)
                    for each in mention.candidates
                ]
                if label:
                    yield FeatureMatrix(passage, vocabulary), np.array(label, np.float32), fold
