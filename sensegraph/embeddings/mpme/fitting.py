"""Runs the passes on threads, which share the model's tensors."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.model import Mpme
from sensegraph.embeddings.mpme.passes import LINKS_IN_A_STEP, Sampling, link_pass, text_pass
from sensegraph.embeddings.settings import MpmeSettings
from sensegraph.errors import DivergedError
from sensegraph.progress import progress
from sensegraph.vectors import Array

LOSSES = ("text_loss", "mention_loss", "entity_loss")
GROUPS_IN_A_JOB = 5000
NOISE_POWER = 0.75


def fit(corpus: Corpus, settings: MpmeSettings) -> tuple[Mpme, dict[str, float]]:
    """The trained model, and each loss's mean over the last epoch."""
    model = Mpme(len(corpus.words), len(corpus.senses), len(corpus.entities), settings.dim, settings.seed)
    schedule = _Schedule(corpus, model, settings)
    untrained_loss = (1 + settings.negatives) * math.log(2)
    threads = ThreadPoolExecutor(settings.workers)
    try:
        with progress("train mpme", settings.epochs, " epochs") as advance:
            for epoch in range(settings.epochs):
                jobs = list(schedule.jobs(epoch))
                sums = np.zeros((2, len(LOSSES)))
                for job_sums in threads.map(lambda job: job(), jobs):
                    sums += job_sums
                    advance(1 / len(jobs))
                losses = {
                    name: float(loss / count)
                    for name, loss, count in zip(LOSSES, *sums, strict=True)
                    if count
                }
                if not all(loss < 2 * untrained_loss for loss in losses.values()):
                    raise DivergedError("mpme", epoch + 1)
    finally:
        threads.shutdown(cancel_futures=True)
    return model, losses


class _Schedule:
    """Shuffles an epoch's text and link jobs together. Learning rates fall in a line to zero."""

    def __init__(self, corpus: Corpus, model: Mpme, settings: MpmeSettings) -> None:
        self._settings, self._tables = settings, tuple(model.tables())
        self._shards = corpus.shards if corpus.words else []
        self._random = np.random.default_rng(settings.seed)
        degrees = np.diff(corpus.links.indptr)
        self._sampling = Sampling(
            corpus.word_rows,
            corpus.sense_rows,
            corpus.entity_rows,
            _keep(
                np.concatenate([corpus.word_counts, corpus.sense_counts]), corpus.word_counts.sum(), settings
            ),
            _noise(corpus.word_counts),
            _noise(corpus.entity_mentions),
            _noise(degrees),
            settings.window,
            settings.negatives,
        )
        owners = np.repeat(np.arange(len(degrees), dtype=np.int32), degrees)
        shuffled = np.argsort(owners + self._random.random(len(owners)))
        self._neighbours = corpus.links.indices[shuffled].astype(np.int32)
        starts = np.flatnonzero((np.arange(len(owners)) - corpus.links.indptr[owners]) % LINKS_IN_A_STEP == 0)
        self._groups = np.stack([owners[starts], starts, np.append(starts, len(owners))[1:]], axis=1)

    def jobs(self, epoch: int) -> Iterator[Callable[[], Array]]:
        settings, shared = self._settings, (self._tables, self._sampling)
        links = [
            groups
            for _ in range(settings.link_passes)
            for groups in np.array_split(
                self._random.permutation(self._groups), len(self._groups) // GROUPS_IN_A_JOB + 1
            )
        ]
        order = self._random.permutation(len(self._shards) + len(links))
        for done, job in enumerate(order):
            left = 1 - (epoch + done / len(order)) / settings.epochs
            seed = int(self._random.integers(2**63))
            if job < len(links):
                yield partial(
                    link_pass, links[job], self._neighbours, *shared, left * settings.link_learning_rate, seed
                )
            else:
                shard = self._shards[job - len(links)]
                rates = left * settings.learning_rate, left * settings.mention_learning_rate
                yield partial(
                    text_pass, shard.tokens, shard.article_ends, shard.anchors, *shared, *rates, seed
                )


def _keep(counts: Array, total: int, settings: MpmeSettings) -> Array:
    """word2vec's subsampling."""
    ratio = (settings.sample or 1) * total / counts
    keep: Array = np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)
    return keep


def _noise(counts: Array) -> Array:
    if not counts.any():
        return np.zeros(1, np.int32)
    ends = np.cumsum(counts**NOISE_POWER)
    slots = np.rint(ends / ends[-1] * max(1 << 16, 16 * len(counts))).astype(np.int64)
    return np.repeat(np.arange(len(counts), dtype=np.int32), np.diff(slots, prepend=0))
