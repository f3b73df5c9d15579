"""Descends the sum of the knowledge, sentence and path losses."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from sensegraph.embeddings.continuing import Checkpoints, replayed
from sensegraph.embeddings.settings import TransferSettings
from sensegraph.embeddings.transfer.losses import Margin, Softmax
from sensegraph.embeddings.transfer.model import TransE
from sensegraph.errors import DivergedError
from sensegraph.progress import progress
from sensegraph.vectors import Array, State

LOSSES = ("knowledge", "sentence", "path")
FEWEST_STEPS = 32
"""In an epoch. A small graph gets smaller batches, or it would learn nothing."""
SENTENCES_IN_A_STEP = 64


class Sentences(NamedTuple):
    network: nn.Module
    """f"""
    pairs: Tensor
    """[sentence, 2]: subject and object."""
    wordings: Tensor
    """[sentence, 2]: the rows of `encoded` for its pattern, whole and cut short."""
    encoded: Tensor
    paths: Tensor
    """[path, hop]"""
    path_ranges: Tensor
    """[sentence, 2]: its first row of `paths`, and how many it has."""
    new: Tensor
    """[sentence]: whether every epoch takes it."""


class Fitting:
    def __init__(
        self,
        model: TransE,
        sentences: Sentences | None,
        generator: torch.Generator,
        settings: TransferSettings,
    ) -> None:
        self._model, self._sentences, self._generator, self._settings = model, sentences, generator, settings
        self._device = model.entity.device
        self._loss = (Softmax if settings.loss == "softmax" else Margin)(model, settings, self._draw)
        groups = [{"params": list(model.parameters()), "lr": settings.learning_rate}]
        if sentences:
            groups.append(
                {"params": list(sentences.network.parameters()), "lr": settings.network_learning_rate}
            )
        self._optimiser = (torch.optim.Adagrad if settings.optimiser == "adagrad" else torch.optim.SGD)(
            groups
        )

    def tables(self) -> State:
        """The parameters and Adagrad's sums. After changing them, hand them to `adopt`."""
        return {name: table.numpy(force=True) for name, table in self._tensors().items()}

    @torch.no_grad()
    def adopt(self, tables: State) -> None:
        for name, table in self._tensors().items():
            table.copy_(torch.from_numpy(tables[name]))

    def run(self, facts: Tensor, new: Tensor | None, checkpoints: Checkpoints | None) -> dict[str, float]:
        """Returns the mean losses of the last epoch.

        A refresh says which facts are `new`. Every epoch takes those, and a share of the rest.
        """
        settings = self._settings
        rate = 1 if new is None else settings.refresh_rate
        rates = [rate * group["lr"] for group in self._optimiser.param_groups]
        picks = self._picker(torch.ones(len(facts), dtype=torch.bool) if new is None else new)
        sentence_picks = self._picker(self._sentences.new if self._sentences else torch.zeros(0).bool())
        if settings.normalise:
            self._model.normalise()
        epochs_done, sums = np.zeros(1, np.int64), np.zeros((2, len(LOSSES)))
        if checkpoints:
            checkpoints.restore(reached := self.tables() | {"epochs": epochs_done, "losses": sums})
            self.adopt(reached)
        with progress("train transfer", settings.epochs, " epochs") as advance:
            advance(int(epochs_done[0]))
            for epoch in range(epochs_done[0], settings.epochs):
                # Seeded afresh, so that a run can resume at any epoch.
                self._generator.manual_seed(
                    int(np.random.default_rng([settings.seed, epoch]).integers(2**63))
                )
                sums[:] = self._epoch(epoch, facts, picks(epoch), sentence_picks(epoch), rates, advance)
                epochs_done[:] = epoch + 1
                if checkpoints and np.isfinite(sums).all():
                    checkpoints.offer(self.tables() | {"epochs": epochs_done, "losses": sums})
        means = {
            f"{name}_loss": float(loss / count)
            for name, loss, count in zip(LOSSES, *sums, strict=True)
            if count
        }
        untrained = math.log(1 + settings.negatives) if settings.loss == "softmax" else settings.margin + 1
        # The first steps overshoot, and on a few triples they are all that there is.
        allowed = untrained * (2 if sums[1, 0] * settings.epochs >= FEWEST_STEPS else 100)
        if not (means["knowledge_loss"] < allowed and math.isfinite(sum(means.values()))):
            raise DivergedError("transfer", settings.epochs)
        return means

    def _epoch(
        self,
        epoch: int,
        facts: Tensor,
        rows: Tensor,
        sentences: Tensor,
        rates: list[float],
        advance: Callable[[float], None],
    ) -> Array:
        """Returns each loss's sum, and its number of examples."""
        settings = self._settings
        batches = torch.split(
            self._shuffled(rows), min(settings.batch_size, math.ceil(len(rows) / FEWEST_STEPS))
        )
        chosen = self._sentence_batches(sentences, len(batches))
        weights = {"knowledge": settings.knowledge_weight, "sentence": 1, "path": settings.path_weight}
        totals, counts = torch.zeros(len(LOSSES), device=self._device), np.zeros(len(LOSSES))
        for step, batch in enumerate(batches):
            for group, rate in zip(self._optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * (1 - (epoch + step / len(batches)) / settings.epochs)
            terms = list(self._terms(facts[batch].long().to(self._device), chosen.get(step)))
            self._optimiser.zero_grad()
            torch.autograd.backward(torch.stack([weights[name] * loss for name, loss, _ in terms]).sum())
            self._optimiser.step()
            if settings.normalise:
                self._model.normalise()
            for name, loss, count in terms:
                totals[LOSSES.index(name)] += loss.detach()
                counts[LOSSES.index(name)] += count
            advance(1 / len(batches))
        return np.stack([totals.numpy(force=True), counts])

    def _tensors(self) -> dict[str, Tensor]:
        network = self._sentences.network.named_parameters("network") if self._sentences else ()
        tensors: dict[str, Tensor] = dict([*self._model.named_parameters(), *network])
        if self._settings.optimiser == "adagrad":
            tensors |= {
                f"{name}_adagrad": self._optimiser.state[each]["sum"] for name, each in tensors.items()
            }
        return tensors

    def _picker(self, new: Tensor) -> Callable[[int], Tensor]:
        """The rows that an epoch takes."""
        always, old = new.nonzero()[:, 0], self._shuffled((~new).nonzero()[:, 0])
        replay, epochs = self._settings.replay, self._settings.epochs
        return lambda epoch: torch.cat(
            [always, old[torch.from_numpy(replayed(len(old), replay, epoch, epochs))]]
        )

    def _terms(self, facts: Tensor, chosen: Tensor | None) -> Iterator[tuple[str, Tensor, int]]:
        """Each loss of one step, and over how many examples."""
        yield "knowledge", self._loss.knowledge(*facts.T), len(facts)
        if chosen is None or (sentences := self._sentences) is None:
            return
        short = torch.rand(len(chosen), generator=self._generator) < self._settings.cut_short
        hidden = sentences.network(
            sentences.encoded[sentences.wordings[chosen, short.long()]].to(self._device)
        )
        subjects, objects = sentences.pairs[chosen].to(self._device).T
        yield "sentence", self._loss.sentence(subjects, hidden, objects), len(chosen)
        first, count = sentences.path_ranges[chosen].T
        if (joined := count > 0).any():
            picked = first + (torch.rand(len(chosen), generator=self._generator) * count).long()
            paths = sentences.paths[picked[joined]].to(self._device)
            yield "path", self._loss.path(hidden[joined.to(self._device)], paths), len(paths)

    def _sentence_batches(self, rows: Tensor, steps: int) -> dict[int, Tensor]:
        """An epoch's sentences, by the step that takes them."""
        if not len(rows):
            return {}
        passes = range(self._settings.sentence_passes)
        order = torch.cat([self._shuffled(rows) for _ in passes])
        count = min(steps, len(order), max(FEWEST_STEPS, math.ceil(len(order) / SENTENCES_IN_A_STEP)))
        return {number * steps // count: batch for number, batch in enumerate(order.tensor_split(count))}

    def _shuffled(self, rows: Tensor) -> Tensor:
        return rows[torch.randperm(len(rows), generator=self._generator)]

    def _draw(self, below: int, *shape: int) -> Tensor:
        return torch.randint(below, shape, generator=self._generator).to(self._device)
