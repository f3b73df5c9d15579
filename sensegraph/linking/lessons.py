"""Trains the ranker, on the held-out articles or on users' labelled documents."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from sensegraph import keys, tokenizer
from sensegraph.batching import batches
from sensegraph.embeddings.settings import LinkerSettings
from sensegraph.errors import TrainingError
from sensegraph.graph import runs, streaming
from sensegraph.graph.database import Database
from sensegraph.graph.dictionary import Dictionary
from sensegraph.linking import FEWEST_HELD_OUT, ranker
from sensegraph.linking.candidates import Gathering, Own
from sensegraph.linking.features import Sheet
from sensegraph.linking.linker import CHARACTERS_IN_A_BATCH, Linker
from sensegraph.progress import counted
from sensegraph.records import Document
from sensegraph.results import Run
from sensegraph.vectors import Array

MOST_ANCHORS = 50_000
"""Of the held-out articles. More would cost time and teach little."""


class Lesson(NamedTuple):
    document: Document
    own: Own | None = None


def held_out(database: Database, seed: int) -> list[Lesson]:
    dictionary, lessons, total = Dictionary(database), [], 0
    for id in np.random.default_rng(seed).permutation(streaming.held_out(database)).tolist():
        [(title, text, starts, ends, titles, node, outlinks)] = database.rows("link/article", id=id)
        ids = dictionary.ids(targets := list(map(keys.of_title, titles)))
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for start, end, target in zip(starts, ends, targets, strict=True):
            uses[tokenizer.mention(text[start:end])][ids[target]] += 1
        own = Own(node, frozenset(outlinks), dict(uses), Counter(map(ids.__getitem__, targets)))
        lessons.append(
            Lesson(Document(text, list(zip(starts, ends, strict=True)), targets, None, title), own)
        )
        if (total := total + len(starts)) >= MOST_ANCHORS:
            break
    return lessons


def labelled(documents: Sequence[Document]) -> list[Lesson]:
    """One with candidates of its own is also taught with the graph's, which are what `link` will offer."""
    return [
        Lesson(variant)
        for document in documents
        for variant in ([document, document._replace(candidates=None)] if document.candidates else [document])
    ]


def learn(
    database: Database, lessons: Sequence[Lesson], settings: LinkerSettings
) -> tuple[ranker.Ranker, dict[str, float]]:
    started = time.monotonic()
    pairs = {
        (tokenizer.mention(document.text[start:end]), target)
        for document, own in lessons
        if own is None
        for (start, end), target in zip(document.spans or (), document.targets, strict=True)
    }
    taught = defaultdict(list)
    for phrase, target in sorted(pairs):
        taught[phrase].append(target)
    rows = list(_sheets(database, lessons))
    if not (answered := sum(int(label.sum()) for _, label, _ in rows)):
        raise TrainingError(
            "No mention has its entity among its candidates, so there is nothing to learn from. "
            "Load the articles that the labels name, or give the documents candidates."
        )
    sheets, labels, places = zip(*rows, strict=True)
    fitted, loss = ranker.fit(sheets, labels, places, taught, settings.seed, settings.workers)
    metrics = {"documents": len({each.document.text for each in lessons}), "examples": answered, "loss": loss}
    return fitted, {**metrics, "fit_seconds": round(time.monotonic() - started, 1)}


def train(
    database: Database,
    settings: LinkerSettings,
    files: Sequence[str] = (),
    documents: Sequence[Document] = (),
) -> Run:
    """On the documents of these files, or without any on the held-out articles. The result goes live."""
    vectors = runs.live(database, "mpme")
    if not files and not (vectors and vectors.metrics.get("held_out")):
        raise TrainingError(
            "The linker learns from articles that `train mpme` has held out, and there are none: that takes "
            f"about {20 * FEWEST_HELD_OUT} articles. Run it on more, or name files of labelled documents."
        )
    fitted, metrics = learn(
        database, labelled(documents) if files else held_out(database, settings.seed), settings
    )
    run = runs.begin(database, "linker", {**asdict(settings), "files": list(files)}, fitted.state)
    return runs.go_live(database, run, metrics)


def _sheets(database: Database, lessons: Sequence[Lesson]) -> Iterator[tuple[Sheet, Array, float]]:
    dictionary, linker = Dictionary(database), Linker(database, ranker.Ranker())
    done = 0
    for batch in batches(
        counted("find candidates", lessons), CHARACTERS_IN_A_BATCH, lambda each: len(each.document.text)
    ):
        gathering = Gathering(dictionary, [each.document for each in batch], {})
        ids = dictionary.ids(target for each in batch for target in each.document.targets)
        by_lesson = [gathering.passages(*each) for each in batch]
        vocabulary = linker.vocabulary(dictionary, [each for passages in by_lesson for each in passages])
        for lesson, passages in zip(batch, by_lesson, strict=True):
            targets = (ids.get(target, target) for target in lesson.document.targets)
            for passage in passages:
                label = [
                    each.profile.entity.id == target
                    for mention, target in zip(passage.mentions, targets, strict=False)
                    for each in mention.candidates
                ]
                if label:
                    yield Sheet(passage, vocabulary), np.array(label, np.float32), done / len(lessons)
            done += 1
