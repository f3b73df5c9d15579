"""Runs TRANSFER's epochs, which minimise the weighted sum of the knowledge, sentence and path losses."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from sensegraph.core.progress import progress
from sensegraph.core.vectors import State
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.transfer.losses import Margin, Softmax
from sensegraph.embeddings.transfer.model import TransE
from sensegraph.embeddings.transfer.optimizer import Optimizer
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.embeddings.warm_start import Checkpoints, replayed
from sensegraph.errors import DivergedError

LOSSES = ("knowledge", "sentence", "path")
FEWEST_STEPS = 32
"""The fewest steps in an epoch. A small graph gets smaller batches, or it would learn nothing."""
SENTENCES_IN_A_STEP = 64


class Sentences(NamedTuple):
    """The training sentences as tensors, and the network that learns from them."""

    network: nn.Module
    """The network f, which maps an encoded pattern to a translation."""
    pairs: Tensor
    """The rows of each sentence's subject and object, as [sentence, 2]."""
    pattern_rows: Tensor
    """The rows of `encoded` for each sentence's pattern, whole and cut short, as [sentence, 2]."""
    encoded: Tensor
    paths: Tensor
    """The rows of each path's relations, as [path, hop], padded with `NO_HOP`."""
    path_ranges: Tensor
    """Each sentence's first row in `paths` and its number of paths, as [sentence, 2]."""
    new: Tensor
    """Whether each sentence is new, and so is trained on in every epoch."""


class SentenceBatch(NamedTuple):
    """The sentences of one step."""

    rows: Tensor
    with_paths: Tensor
    """The positions in `rows` of the sentences that have a path."""


class TrainLoop:
    """Trains a model. A step's data is kept and sampled on the model's device, where `generator` must be."""

    def __init__(
        self,
        model: TransE,
        sentences: Sentences | None,
        generator: torch.Generator,
        settings: TransferSettings,
        ranks: ProcessGroup = SINGLE_PROCESS,
    ) -> None:
        self._model, self._generator, self._settings, self._ranks = model, generator, settings, ranks
        self._device = device = model.entity.device
        self._sentences = sentences and Sentences._make(each.to(device) for each in sentences)
        self._loss = (Softmax if settings.loss == "softmax" else Margin)(model, settings, self._draw)
        self._optimizer = Optimizer(model, sentences.network if sentences else None, settings)

    def tables(self) -> State:
        """Returns the parameters and Adagrad's sums. After changing them, pass them to `load_tables`."""
        return {name: table.numpy(force=True) for name, table in self._optimizer.tables.items()}

    @torch.no_grad()
    def load_tables(self, tables: State) -> None:
        for name, table in self._optimizer.tables.items():
            table.copy_(torch.from_numpy(tables[name]))

    def run(self, facts: Tensor, new: Tensor | None, checkpoints: Checkpoints | None) -> dict[str, float]:
        """Trains on rows of [head, relation, tail], and returns the mean losses of the last epoch.

        A refresh says which facts are `new`. Every epoch takes those, and replays a share of the rest.
        """
        settings, ranks, facts = self._settings, self._ranks, facts.to(self._device)
        rate = 1 if new is None else settings.refresh_rate
        fact_sampler = self._epoch_sampler(torch.ones(len(facts), dtype=torch.bool) if new is None else new)
        sentence_sampler = self._epoch_sampler(
            self._sentences.new if self._sentences else torch.zeros(0).bool()
        )
        if settings.normalise:
            self._model.normalise()
        epochs_done, sums = np.zeros(1, np.int64), np.zeros((2, len(LOSSES)))
        checkpoint = self.tables() | {"epochs": epochs_done, "losses": sums}
        if checkpoints:
            checkpoints.restore(checkpoint)
        ranks.broadcast(checkpoint.values())
        self.load_tables(checkpoint)
        exchange = ranks.exchange(self._optimizer.tables)
        with progress("train transfer", settings.epochs, " epochs") as advance:
            advance(int(epochs_done[0]))
            for epoch in range(epochs_done[0], settings.epochs):
                # Seeded afresh, so that a run can resume at any epoch.
                seeds = np.random.default_rng([settings.seed, epoch, ranks.rank])
                self._generator.manual_seed(int(seeds.integers(2**63)))
                batches = self._batches(fact_sampler(epoch))
                by_step = self._sentence_batches(sentence_sampler(epoch), len(batches))
                totals, counts = torch.zeros(len(LOSSES), device=self._device), np.zeros(len(LOSSES))
                for steps in ranks.rounds(len(batches), settings.exchanges):
                    for at in steps:
                        rate_scale = rate * (1 - (epoch + at / len(batches)) / settings.epochs)
                        for name, loss, count in self.step(
                            facts[batches[at]].long(), by_step.get(at), rate_scale
                        ):
                            totals[LOSSES.index(name)] += loss.detach()
                            counts[LOSSES.index(name)] += count
                        advance(1 / len(batches))
                    exchange()
                sums[:], epochs_done[:] = np.stack([totals.numpy(force=True), counts]), epoch + 1
                ranks.all_reduce(sums)
                if checkpoints and np.isfinite(sums).all():
                    checkpoints.offer(self.tables() | {"epochs": epochs_done, "losses": sums})
        if settings.normalise and ranks.world_size > 1:
            self._model.normalise()
        means = {
            f"{name}_loss": float(loss / count)
            for name, loss, count in zip(LOSSES, *sums, strict=True)
            if count
        }
        untrained = math.log(1 + settings.negatives) if settings.loss == "softmax" else settings.margin + 1
        # The first steps overshoot, and on a few triples they are all that there is.
        loss_limit = untrained * (2 if sums[1, 0] * settings.epochs >= FEWEST_STEPS else 100)
        if not (means["knowledge_loss"] < loss_limit and math.isfinite(sum(means.values()))):
            raise DivergedError("transfer", settings.epochs)
        return means

    def step(
        self, facts: Tensor, sentence_batch: SentenceBatch | None, rate_scale: float
    ) -> list[tuple[str, Tensor, int]]:
        """Takes one optimizer step. Returns each loss's name, its sum and its number of examples."""
        settings, terms = self._settings, list(self._terms(facts, sentence_batch))
        weights = {
            "knowledge": settings.knowledge_weight,
            "sentence": settings.sentence_weight,
            "path": settings.path_weight,
        }
        torch.autograd.backward(torch.stack([weights[name] * loss for name, loss, _ in terms]).sum())
        self._optimizer.step(rate_scale)
        return terms

    def _terms(
        self, facts: Tensor, sentence_batch: SentenceBatch | None
    ) -> Iterator[tuple[str, Tensor, int]]:
        yield "knowledge", self._loss.knowledge(*facts.T), len(facts)
        if sentence_batch is None or (sentences := self._sentences) is None:
            return
        short = self._uniform(len(sentence_batch.rows)) < self._settings.cut_short
        hidden = sentences.network(
            sentences.encoded[sentences.pattern_rows[sentence_batch.rows, short.long()]]
        )
        subjects, objects = sentences.pairs[sentence_batch.rows].T
        yield "sentence", self._loss.sentence(subjects, hidden, objects), len(subjects)
        if len(sentence_batch.with_paths):
            first, count = sentences.path_ranges[sentence_batch.rows[sentence_batch.with_paths]].T
            paths = sentences.paths[first + (self._uniform(len(first)) * count).long()]
            yield (
                "path",
                self._loss.path(hidden.index_select(0, sentence_batch.with_paths), paths),
                len(paths),
            )

    def _epoch_sampler(self, new: Tensor) -> Callable[[int], Tensor]:
        """Returns a function that gives the rows that this rank trains on in an epoch."""
        new, own = new.to(self._device), slice(self._ranks.rank, None, self._ranks.world_size)
        always, old = new.nonzero()[own, 0], self._shuffled((~new).nonzero()[own, 0])
        replay, epochs = self._settings.replay, self._settings.epochs
        return lambda epoch: torch.cat(
            [always, old[torch.from_numpy(replayed(len(old), replay, epoch, epochs))]]
        )

    def _batches(self, rows: Tensor) -> tuple[Tensor, ...]:
        size = min(self._settings.batch_size, math.ceil(len(rows) / FEWEST_STEPS))
        return torch.split(self._shuffled(rows), size) if size else ()

    def _sentence_batches(self, rows: Tensor, steps: int) -> dict[int, SentenceBatch]:
        """Spreads an epoch's sentences evenly over its steps, and returns the batches by step."""
        if not (self._sentences and len(rows) and steps):
            return {}
        order = torch.cat([self._shuffled(rows) for _ in range(self._settings.sentence_passes)])
        count = min(steps, len(order), max(FEWEST_STEPS, math.ceil(len(order) / SENTENCES_IN_A_STEP)))
        return {
            number * steps // count: SentenceBatch(
                batch, self._sentences.path_ranges[batch, 1].nonzero()[:, 0]
            )
            for number, batch in enumerate(order.tensor_split(count))
        }

    def _shuffled(self, rows: Tensor) -> Tensor:
        return rows[torch.randperm(len(rows), generator=self._generator, device=self._device)]

    def _uniform(self, count: int) -> Tensor:
        return torch.rand(count, generator=self._generator, device=self._device)

    def _draw(self, below: int, *shape: int) -> Tensor:
        return torch.randint(below, shape, generator=self._generator, device=self._device)
