"""Runs TRANSFER's epochs, which minimise the weighted sum of the knowledge, sentence and path losses."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from sensegraph.core.disk_array import AnyArray, row_slices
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
    negatives: Array | None = None
    """The rows that negatives are drawn from, if not from all entities."""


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


class Model(Protocol):
    """Holds the parameters, of which some may be on disk."""

    def tables(self) -> Mapping[str, AnyArray]:
        """Returns the parameters and Adagrad's sums. After changing them, pass them to `load_tables`."""

    def load_tables(self, tables: Any) -> None:
        """Overwrites the parameters and Adagrad's sums."""


Epoch = Callable[[int, Callable[[float], None]], Array]
"""Trains the epoch of this number, reporting each share of it that is done. Returns what `take` does."""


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
        epoch_sampler(new, settings, ranks)
        for new in (np.ones(len(facts), bool) if new_facts is None else new_facts, new_sentences)
    )
    exchanger = cache(lambda: descent.exchange(ranks))

    def train_epoch(epoch: int, advance: Callable[[float], None]) -> Array:
        exchange = exchanger()
        # Seeded afresh, so that a run can resume at any epoch.
        random = np.random.default_rng([settings.seed, epoch, ranks.rank])
        shuffled = facts.take(random.permutation(fact_sampler(epoch)), axis=0)
        batches = cut(shuffled, batch_size(len(shuffled), settings))
        by_step = sentence_batches(sentence_sampler(epoch), len(batches), settings, random)
        steps = [
            Step(batch, by_step[at], rate * (1 - (epoch + at / len(batches)) / settings.epochs), seed)
            for at, (batch, seed) in enumerate(
                zip(batches, random.integers(2**63, size=len(batches)).tolist(), strict=True)
            )
        ]
        sums, done = np.zeros((2, len(LOSSES))), partial(advance, 1 / max(len(steps), 1))
        for numbers in ranks.rounds(len(steps), settings.exchanges):
            sums += descent.take(steps[numbers.start : numbers.stop], threads(len(steps), settings), done)
            exchange()
        return sums

    return run_epochs(descent, train_epoch, settings, checkpoints, ranks)


def run_epochs(
    model: Model,
    train_epoch: Epoch,
    settings: TransferSettings,
    checkpoints: Checkpoints | None,
    ranks: ProcessGroup,
) -> dict[str, float]:
    """Trains the epochs that the checkpoint lacks, and returns the mean losses of the last."""
    epochs_done, sums = np.zeros(1, np.int64), np.zeros((2, len(LOSSES)))
    counters = {"epochs": epochs_done, "losses": sums}
    checkpoint = {**_normalise(model.tables(), settings), **counters}
    if checkpoints:
        checkpoints.restore(checkpoint)
    ranks.broadcast(each for each in checkpoint.values() if isinstance(each, np.ndarray))
    model.load_tables(checkpoint)
    with progress(f"train {settings.task}", settings.epochs, " epochs") as advance:
        advance(int(epochs_done[0]))
        for epoch in range(epochs_done[0], settings.epochs):
            sums[:], epochs_done[:] = train_epoch(epoch, advance), epoch + 1
            ranks.all_reduce(sums)
            # Only rank 0 has checkpoints, but it needs the shards of the others.
            if (checkpoints or ranks.world_size > 1) and np.isfinite(sums).all():
                tables = model.tables()
                if checkpoints:
                    checkpoints.offer({**tables, **counters})
    if ranks.world_size > 1:
        model.load_tables(_normalise(model.tables(), settings))
    means = {
        f"{name}_loss": float(loss / count) for name, loss, count in zip(LOSSES, *sums, strict=True) if count
    }
    untrained = math.log(1 + settings.negatives) if settings.loss == "softmax" else settings.margin + 1
    # The first steps overshoot, and on a few triples they are all that there is.
    loss_limit = untrained * (2 if sums[1, 0] * settings.epochs >= FEWEST_STEPS else 100)
    if not (means["knowledge_loss"] < loss_limit and math.isfinite(sum(means.values()))):
        raise DivergedError(settings.task, settings.epochs)
    return means


def _normalise(tables: Mapping[str, AnyArray], settings: TransferSettings) -> Mapping[str, AnyArray]:
    """Brings the entities and the relations to length 1 if the settings say so, and returns the tables."""
    for table in (tables["entity"], tables["relation"]) if settings.normalise else ():
        for part in row_slices(table):
            table[part] = unit(table[part])
    return tables


def epoch_sampler(new: Array, settings: TransferSettings, ranks: ProcessGroup) -> Callable[[int], Array]:
    """Returns a function that gives the rows that this rank trains on in an epoch."""
    always, old = (np.flatnonzero(mask)[ranks.rank :: ranks.world_size] for mask in (new, ~new))
    old = np.random.default_rng(settings.seed).permutation(old)
    return lambda epoch: np.concatenate(
        [always, old[replayed(len(old), settings.replay, epoch, settings.epochs)]]
    )


def batch_size(examples: int, settings: TransferSettings) -> int:
    """Returns how many facts a step takes, in an epoch of this many."""
    return max(min(settings.batch_size, math.ceil(examples / FEWEST_STEPS)), 1)


def threads(steps: int, settings: TransferSettings) -> int:
    """Returns how many steps run at once, in an epoch of this many."""
    return max(min(settings.workers, steps // STEPS_FOR_A_THREAD), 1)


def cut(facts: Array, size: int) -> list[Array]:
    return [facts[start : start + size] for start in range(0, len(facts), size)]


def with_inverses(triples: Array, relations: int) -> Array:
    """Returns the triples followed by their inverses, [tail, relation + `relations`, head]."""
    return np.concatenate([triples, triples[:, ::-1] + np.array([0, relations, 0], np.int32)])


def sentence_batches(
    rows: Array, steps: int, settings: TransferSettings, random: np.random.Generator
) -> list[Array]:
    """Spreads an epoch's sentences evenly over its steps, and returns each step's, which may be none."""
    order = np.concatenate([random.permutation(rows) for _ in range(settings.sentence_passes)])
    count = min(steps, len(order), max(FEWEST_STEPS, math.ceil(len(order) / SENTENCES_IN_A_STEP)))
    by_step = [order[:0]] * steps
    for number, batch in enumerate(np.array_split(order, count) if count else ()):
        by_step[number * steps // count] = batch
    return by_step
