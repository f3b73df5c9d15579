"""Trains the ranker, on the held-out articles or on users' labelled documents."""

import gc
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import asdict
from importlib import import_module
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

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
from sensegraph.linking import FEWEST_HELD_OUT, ranker, unlinked_names
from sensegraph.linking.candidates import CandidateGenerator, LabelledAliases, LeaveOneOut, Passage
from sensegraph.linking.context import Vocabulary
from sensegraph.linking.features import FeatureMatrix
from sensegraph.linking.linker import CHARACTERS_IN_A_BATCH, Linker
from sensegraph.linking.short_texts import sample_sentences
from sensegraph.results import Run
from sensegraph.text import phrases

MOST_ANCHORS = 50_000
"""Held-out articles are read until they have this many anchors. More would cost time and add little."""
MOST_ROWS = 500_000
"""The most candidates of those anchors that are trained on. Each takes about 1.2 kB of memory."""
LOOSE_EVERY = 5
"""One in so many documents gets the candidates with similar names, since searching for them is slow."""
SENTENCES = 2
"""How many sentences of each passage of an article are also trained on as texts of their own."""
FOLDS = 4
"""Each fold holds consecutive documents, since neighbours in a file are often about the same event."""


class TrainingExample(NamedTuple):
    """A labelled document.

    If it is an article in the graph, `left_out` is its part of the counts, and its targets are entity ids.
    """

    document: Document
    left_out: LeaveOneOut | None = None


class LabelledPassage(NamedTuple):
    """A passage's features, and which of its rows are right."""

    features: ranker.Features
    labels: Array
    fold: int
    example: int
    """The number of the example that it is from."""
    answered: int
    """How many right rows it adds. A sentence that is cut from another passage adds none."""


Batch = list[tuple[TrainingExample, int]]
"""Examples that are read from the graph together, each with its fold."""


def held_out(database: Database, seed: int) -> list[TrainingExample]:
    """Returns a random sample of the held-out articles, with their anchors as labels."""
    alias_table, articles, total = AliasTable(database), [], 0
    entities = streaming.held_out(database)
    order = np.random.default_rng(seed).permutation(len(entities))
    for article in alias_table.articles(map(entities.__getitem__, order)):
        articles.append(article)
        if (total := total + len(article.spans)) >= MOST_ANCHORS:
            break
    # Most targets are their entity's id already. Only redirects and entities with a mid are looked up.
    ids = {id: id for each in articles for id in each.outlinks}
    ids |= alias_table.ids(
        {keys.of_target(title) for each in articles for title in each.target_titles} - ids.keys()
    )
    examples = []
    for article in articles:
        targets = [ids[keys.of_target(title)] for title in article.target_titles]
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for (start, end), target in zip(article.spans, targets, strict=True):
            uses[phrases.key(article.text[start:end], alias_table.language)][target] += 1
        left_out = LeaveOneOut(article.node, frozenset(article.outlinks), dict(uses), Counter(targets))
        document = Document(article.text, article.spans, targets, title=article.title)
        examples.append(TrainingExample(document, left_out))
    return examples


def labelled(documents: Sequence[Document]) -> list[TrainingExample]:
    """Returns the training examples for users' labelled documents.

    A document that lists its own candidates is used a second time with the graph's candidates, because those
    are what `link` will offer.
    """
    return [
        TrainingExample(variant)
        for document in documents
        for variant in ([document, document._replace(candidates=None)] if document.candidates else [document])
    ]


def learn(
    database: Database, examples: Sequence[TrainingExample], settings: Settings
) -> tuple[ranker.Ranker, dict[str, float]]:
    """Trains a ranker without storing it, and returns it with its metrics."""
    started = time.monotonic()
    linker = Linker(database, ranker.Ranker())
    labelled_aliases = _labelled_aliases(examples, linker.language)
    # The matrices are small, and BLAS's idle threads would spin on the cores that the server needs.
    with (
        threadpool_limits(1, "blas"),
        _fewer_collections(),
        closing(_features(linker, examples, labelled_aliases)) as found,
    ):
        # The articles are in random order, so the first ones are a sample. Users' documents are all used.
        sampled = all(each.left_out for each in examples)
        rows = next(batches(found, MOST_ROWS if sampled else sys.maxsize, lambda row: len(row.labels)), [])
    if not (answered := sum(each.answered for each in rows)):
        raise TrainingError(
            "No mention has its entity among its candidates, so there is nothing to learn from. "
            "Load the articles that the labels name, or give the documents candidates."
        )
    passages, labels, folds, numbers, _ = zip(*rows, strict=True)
    trained, loss = ranker.fit(passages, labels, folds, labelled_aliases, settings.seed, settings.workers)
    cut = sampled and sum(map(len, labels)) >= MOST_ROWS
    metrics = {
        "documents": len({each.document.text for each in examples[: numbers[-1] + 1 if cut else None]}),
        "examples": answered,
        "loss": loss,
    }
    return trained, {**metrics, "fit_seconds": round(time.monotonic() - started, 1)}


def train(
    database: Database,
    settings: Settings,
    files: Sequence[str] = (),
    documents: Sequence[Document] = (),
) -> Run:
    """Trains a ranker and makes it live.

    It trains on `documents`, which were read from `files`, or on the held-out articles if there are no files.
    """
    vectors = runs.live(database, model := linking_model())
    if not files and not (vectors and vectors.metrics.get("held_out")):
        raise TrainingError(
            f"The linker learns from articles that `train {model}` has held out, and there are none: that "
            f"takes about {20 * FEWEST_HELD_OUT} articles. "
            "Run it on more, or name files of labelled documents."
        )
    with ThreadPoolExecutor(1) as thread:
        reading = thread.submit(lambda: labelled(documents) if files else held_out(database, settings.seed))
        import_module("lightgbm")  # This takes a second or two, in which the server can work.
    trained, metrics = learn(database, reading.result(), settings)
    stored = {**asdict(settings), "files": list(files)}
    return runs.go_live(database, runs.record(database, "linker", stored, metrics, {}, trained.state))


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """Makes the garbage collector run rarely, since it would go through every cached profile each time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _labelled_aliases(examples: Iterable[TrainingExample], language: str) -> dict[str, list[str]]:
    """Returns the entities that users' documents, but not the graph's articles, label each phrase with."""
    pairs = {
        (phrases.key(document.text[start:end], language), target)
        for document, left_out in examples
        if left_out is None
        for (start, end), target in zip(document.spans or (), document.targets, strict=True)
    }
    labelled_aliases = defaultdict(list)
    for phrase, target in sorted(pairs):
        labelled_aliases[phrase].append(target)
    return labelled_aliases


def _features(
    linker: Linker, examples: Sequence[TrainingExample], labelled_aliases: LabelledAliases
) -> Generator[LabelledPassage, None, None]:
    """Yields the examples' passages, and some sentences of the articles.

    A passage gets labelled aliases only from the other folds, so that its own labels add no candidates.
    """
    alias_table = AliasTable(linker.database, linker.language)
    # Target encoding memorises users' labels. For articles it adds nothing to the graph's own counts.
    encoded = any(each.left_out is None for each in examples)
    folded = [(example, at * FOLDS // len(examples)) for at, example in enumerate(examples)]
    others = [
        _labelled_aliases((example for example, its in folded if its != fold), linker.language)
        for fold in range(FOLDS)
    ]

    def generators() -> Iterator[tuple[Batch, CandidateGenerator, Mapping[str, str]]]:
        extended = (
            (_extended(example, linker.language), fold)
            for example, fold in counted("find candidates", folded)
        )
        for batch in batches(extended, CHARACTERS_IN_A_BATCH, lambda each: len(each[0].document.text)):
            documents = [each.document for each, _ in batch]
            loose = range(0, len(documents), LOOSE_EVERY)
            generator = CandidateGenerator(alias_table, documents, labelled_aliases, True, loose)
            targets = (key for each, _ in batch if not each.left_out for key in each.document.targets)
            yield batch, generator, alias_table.ids(targets)

    def fetched() -> Iterator[tuple[Batch, Mapping[str, str], list[list[Passage]], Vocabulary]]:
        for batch, generator, ids in read_ahead(generators()):
            by_example = [generator.passages(*example, others[fold]) for example, fold in batch]
            yield batch, ids, by_example, linker.vocabulary(alias_table, list(chain(*by_example)))

    # While one batch's features are computed, the server reads the next one's words, and the candidates of
    # the one after that. The two threads use different lookups of the alias table.
    numbers = count()
    for batch, ids, by_example, vocabulary in read_ahead(fetched()):
        for (example, fold), passages in zip(batch, by_example, strict=True):
            number = next(numbers)
            targets = (ids.get(target, target) for target in example.document.targets)
            for passage in passages:
                sure, label = _with_labels(passage, targets, example.left_out)
                if label:
                    features = ranker.Features.of(FeatureMatrix(sure, vocabulary), encoded)
                    yield LabelledPassage(features, np.array(label, np.float32), fold, number, sum(label))
                if label and example.left_out:
                    for sentence, rows in sample_sentences(sure, SENTENCES):
                        features = ranker.Features.of(FeatureMatrix(sentence, vocabulary), encoded)
                        yield LabelledPassage(features, np.array(label[rows], np.float32), fold, number, 0)


def _extended(example: TrainingExample, language: str) -> TrainingExample:
    """Adds unlinked names to an article. A user's document stays as it was labelled."""
    if example.left_out is None:
        return example
    return example._replace(document=unlinked_names.with_unlinked_names(example.document, language))


def _with_labels(
    passage: Passage, targets: Iterator[str], left_out: LeaveOneOut | None
) -> tuple[Passage, list[bool]]:
    """Returns the passage without the mentions whose entity is unsure, and which candidates are right."""
    mentions, label = [], []
    for mention, given in zip(passage.mentions, targets, strict=False):
        is_unlinked = left_out and given == unlinked_names.UNLINKED
        target = unlinked_names.target(mention, left_out.outlinks) if left_out and is_unlinked else given
        if target is not None:
            mentions.append(mention)
            label += [each.profile.entity.id == target for each in mention.candidates]
    return passage._replace(mentions=mentions), label
