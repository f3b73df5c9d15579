"""Runs TRANSFER's epochs, which minimise the weighted sum of the knowledge, sentence and path losses."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from sensegraph.core.progress import progress
from sensegraph.core.vectors import Array, State, unit
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.embeddings.warm_start import Checkpoints, replayed
from sensegraph.errors import DivergedError

LOSSES = ("knowledge", "sentence", "path")
FEWEST_STEPS = 32
"""The fewest steps in an epoch. A small graph gets smaller batches, or it would learn nothing."""
SENTENCES_IN_A_STEP = 64
STEPS_FOR_A_THREAD = 128
"""Each thread needs this many of an epoch's steps, since steps that run at once miss each other's updates."""


class Step(NamedTuple):
    """What one optimizer step trains on."""

    facts: Array
    """Rows of [head, relation, tail]."""
    sentences: Array
    """The numbers of its sentences. Most steps have none."""
    rate_scale: float
    """The factor by which the learning rates are multiplied."""
    seed: int


class Descent(Protocol):
    """Holds a model, and takes optimizer steps on it."""

    def tables(self) -> State:
        """Returns the parameters and Adagrad's sums. After changing them, pass them to `load_tables`."""

    def load_tables(self, tables: State) -> None:
        """Overwrites the parameters and Adagrad's sums."""

    def exchange(self, ranks: ProcessGroup) -> Callable[[], None]:
        """Returns a function that merges all ranks' changes to the tables."""

    def take(self, steps: Sequence[Step], threads: int, done: Callable[[], None]) -> Array:
        """Takes the steps, at most `threads` of them at once, and calls `done` after each.

        Returns a [2, 3] array: the sums of the `LOSSES`, and their numbers of examples.
        """


def fit(
    descent: Descent,
    facts: Array,
    new_facts: Array | None,
    new_sentences: Array,
    settings: TransferSettings,
    checkpoints: Checkpoints | None = None,
    ranks: ProcessGroup = SINGLE_PROCESS,
) -> dict[str, float]:
    """Trains on rows of [head, relation, tail], and returns the mean losses of the last epoch.

    A refresh says of each fact whether it is new, and every run says so of each sentence. Every epoch takes
    the new ones, and replays a share of the rest.
    """
    rate = 1 if new_facts is None else settings.refresh_rate
    fact_sampler, sentence_sampler = (
        _epoch_sampler(new, settings, ranks)
        for new in (np.ones(len(facts), bool) if new_facts is None else new_facts, new_sentences)
    )
    epochs_done, sums = np.zeros(1, np.int64), np.zeros((2, len(LOSSES)))
    checkpoint = _normalised(descent.tables(), settings) | {"epochs": epochs_done, "losses": sums}
    if checkpoints:
        checkpoints.restore(checkpoint)
    ranks.broadcast(checkpoint.values())
    descent.load_tables(checkpoint)
    exchange = descent.exchange(ranks)
    with progress("train transfer", settings.epochs, " epochs") as advance:
        advance(int(epochs_done[0]))
        for epoch in range(epochs_done[0], settings.epochs):
            # Seeded afresh, so that a run can resume at any epoch.
            random = np.random.default_rng([settings.seed, epoch, ranks.rank])
            batches = _batches(facts.take(random.permutation(fact_sampler(epoch)), axis=0), settings)
            by_step = _sentence_batches(sentence_sampler(epoch), len(batches), settings, random)
            steps = [
                Step(batch, by_step[at], rate * (1 - (epoch + at / len(batches)) / settings.epochs), seed)
                for at, (batch, seed) in enumerate(
                    zip(batches, random.integers(2**63, size=len(batches)).tolist(), strict=True)
                )
            ]
            threads = max(min(settings.workers, len(steps) // STEPS_FOR_A_THREAD), 1)
            done = partial(advance, 1 / max(len(steps), 1))
            sums[:], epochs_done[:] = 0, epoch + 1
            for numbers in ranks.rounds(len(steps), settings.exchanges):
                sums += descent.take(steps[numbers.start : numbers.stop], threads, done)
                exchange()
            ranks.all_reduce(sums)
            if checkpoints and np.isfinite(sums).all():
                checkpoints.offer(descent.tables() | {"epochs": epochs_done, "losses": sums})
    if ranks.world_size > 1:
        descent.load_tables(_normalised(descent.tables(), settings))
    means = {
        f"{name}_loss": float(loss / count) for name, loss, count in zip(LOSSES, *sums, strict=True) if count
    }
    untrained = math.log(1 + settings.negatives) if settings.loss == "softmax" else settings.margin + 1
    # The first steps overshoot, and on a few triples they are all that there is.
    loss_limit = untrained * (2 if sums[1, 0] * settings.epochs >= FEWEST_STEPS else 100)
    if not (means["knowledge_loss"] < loss_limit and math.isfinite(sum(means.values()))):
        raise DivergedError("transfer", settings.epochs)
    return means


def _normalised(tables: State, settings: TransferSettings) -> State:
    """Returns the tables, with entities and relations of length 1 if the settings ask for that."""
    return tables | {name: unit(tables[name]) for name in ("entity", "relation") if settings.normalise}


def _epoch_sampler(new: Array, settings: TransferSettings, ranks: ProcessGroup) -> Callable[[int], Array]:
    """Returns a function that gives the rows that this rank trains on in an epoch."""
    always, old = (np.flatnonzero(mask)[ranks.rank :: ranks.world_size] for mask in (new, ~new))
    old = np.random.default_rng(settings.seed).permutation(old)
    return lambda epoch: np.concatenate(
        [always, old[replayed(len(old), settings.replay, epoch, settings.epochs)]]
    )


def _batches(facts: Array, settings: TransferSettings) -> list[Array]:
    size = min(settings.batch_size, math.ceil(len(facts) / FEWEST_STEPS))
    return [facts[start : start + size] for start in range(0, len(facts), max(size, 1))]


def _sentence_batches(
    rows: Array, steps: int, settings: TransferSettings, random: np.random.Generator
) -> list[Array]:
    """Spreads an epoch's sentences evenly over its steps, and returns each step's, which may be none."""
    order = np.concatenate([random.permutation(rows) for _ in range(settings.sentence_passes)])
    count = min(steps, len(order), max(FEWEST_STEPS, math.ceil(len(order) / SENTENCES_IN_A_STEP)))
    by_step = [order[:0]] * steps
    for number, batch in enumerate(np.array_split(order, count) if count else ()):
        by_step[number * steps // count] = batch
    return by_step
