"""Runs the passes on threads, which share the model's tensors."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from sensegraph.embeddings.continuing import Checkpoints, replayed
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.model import Mpme
from sensegraph.embeddings.mpme.passes import LINKS_IN_A_STEP, Sampling, link_pass, text_pass
from sensegraph.embeddings.mpme.warming import Warming
from sensegraph.embeddings.settings import MpmeSettings
from sensegraph.errors import DivergedError
from sensegraph.progress import progress
from sensegraph.vectors import Array

LOSSES = ("text_loss", "mention_loss", "entity_loss")
GROUPS_IN_A_JOB = 5000
NOISE_POWER = 0.75


def fit(
    corpus: Corpus,
    settings: MpmeSettings,
    warming: Warming | None = None,
    checkpoints: Checkpoints | None = None,
) -> tuple[Mpme, dict[str, float]]:
    """The trained model, and each loss's mean over the last epoch."""
    model = Mpme(len(corpus.words), len(corpus.senses), len(corpus.entities), settings.dim, settings.seed)
    if warming:
        warming.start(model)
    schedule = _Schedule(corpus, model, settings, warming.new_links() if warming else None)
    epochs_done, sums = np.zeros(1, np.int64), np.zeros((2, len(LOSSES)))
    reached = {**model.arrays(), "epochs": epochs_done, "losses": sums}
    if checkpoints:
        checkpoints.restore(reached)
    threads = ThreadPoolExecutor(settings.workers)
    try:
        with progress("train mpme", settings.epochs, " epochs") as advance:
            advance(int(epochs_done[0]))
            for epoch in range(epochs_done[0], settings.epochs):
                jobs = list(schedule.jobs(epoch))
                sums[:], epochs_done[:] = 0, epoch + 1
                for job_sums in threads.map(lambda job: job(), jobs):
                    sums += job_sums
                    advance(1 / len(jobs))
                # A trained model may be sure of itself, and wrong, about data that is new to it.
                allowed = (1 + settings.negatives) * math.log(2) * (4 if warming else 2)
                if not all(loss < allowed for loss in _means(sums).values()):
                    raise DivergedError("mpme", epoch + 1)
                if checkpoints:
                    checkpoints.offer(reached)
    finally:
        threads.shutdown(cancel_futures=True)
    return model, _means(sums)


def _means(sums: Array) -> dict[str, float]:
    return {name: float(loss / count) for name, loss, count in zip(LOSSES, *sums, strict=True) if count}


class _Schedule:
    """Shuffles an epoch's text and link jobs together. Learning rates fall in a line to zero.

    A refresh, which has `new_links`, takes all that is new in every epoch, and a share of the rest.
    """

    def __init__(self, corpus: Corpus, model: Mpme, settings: MpmeSettings, new_links: Array | None) -> None:
        self._settings, self._tables = settings, tuple(model.tables())
        self._rate = 1 if new_links is None else settings.refresh_rate
        random = np.random.default_rng(settings.seed)
        shards = [corpus.shards[at] for at in random.permutation(len(corpus.shards))] if corpus.words else []
        self._shards = [shard for shard in shards if new_links is None or shard.changed]
        self._old_shards = [shard for shard in shards if new_links is not None and not shard.changed]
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
        new = np.ones(len(owners), bool) if new_links is None else new_links
        (neighbours, self._groups), (old_neighbours, old_groups) = (
            _grouped(owners[part], corpus.links.indices[part], random) for part in (new, ~new)
        )
        self._neighbours = np.concatenate([neighbours, old_neighbours])
        self._old_groups = random.permutation(old_groups + np.array([0, 1, 1]) * len(neighbours))

    def jobs(self, epoch: int) -> Iterator[Callable[[], Array]]:
        """They depend on nothing that came before, so that a run can resume at any epoch."""
        settings, shared = self._settings, (self._tables, self._sampling)
        random = np.random.default_rng([settings.seed, epoch])
        links = []
        for number in range(epoch * settings.link_passes, (epoch + 1) * settings.link_passes):
            passes = settings.epochs * settings.link_passes
            old = replayed(len(self._old_groups), settings.replay * settings.link_passes, number, passes)
            groups = random.permutation(np.concatenate([self._groups, self._old_groups[old]]))
            links += np.array_split(groups, len(groups) // GROUPS_IN_A_JOB + 1)
        old = replayed(len(self._old_shards), settings.replay, epoch, settings.epochs)
        shards = self._shards + [self._old_shards[at] for at in old]
        order = random.permutation(len(shards) + len(links))
        for done, job in enumerate(order):
            left = self._rate * (1 - (epoch + done / len(order)) / settings.epochs)
            seed = int(random.integers(2**63))
            if job < len(links):
                yield partial(
                    link_pass, links[job], self._neighbours, *shared, left * settings.link_learning_rate, seed
                )
            else:
                shard = shards[job - len(links)]
                rates = left * settings.learning_rate, left * settings.mention_learning_rate
                yield partial(
                    text_pass, shard.tokens, shard.article_ends, shard.anchors, *shared, *rates, seed
                )


def _grouped(owners: Array, neighbours: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """Each owner's neighbours shuffled, and a step's worth of them as [owner, start, end]. `owners` rises."""
    shuffled = neighbours[np.argsort(owners + random.random(len(owners)))].astype(np.int32)
    starts = np.flatnonzero((np.arange(len(owners)) - np.searchsorted(owners, owners)) % LINKS_IN_A_STEP == 0)
    return shuffled, np.stack([owners[starts], starts, np.append(starts, len(owners))[1:]], axis=1)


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
