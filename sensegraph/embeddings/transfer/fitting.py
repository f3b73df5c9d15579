"""Descends the sum of the knowledge, sentence and path losses."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sensegraph.embeddings.settings import TransferSettings
from sensegraph.embeddings.transfer.losses import Margin, Softmax
from sensegraph.embeddings.transfer.model import TransE
from sensegraph.errors import DivergedError
from sensegraph.progress import progress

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
        self.optimiser = (torch.optim.Adagrad if settings.optimiser == "adagrad" else torch.optim.SGD)(groups)

    def run(self, facts: Tensor) -> dict[str, float]:
        """Returns the mean losses of the last epoch."""
        settings = self._settings
        size = min(settings.batch_size, math.ceil(len(facts) / FEWEST_STEPS))
        steps = math.ceil(len(facts) / size)
        rates = [group["lr"] for group in self.optimiser.param_groups]
        weights = {"knowledge": settings.knowledge_weight, "sentence": 1, "path": settings.path_weight}
        if settings.normalise:
            self._model.normalise()
        with progress("train transfer", settings.epochs, " epochs") as advance:
            for epoch in range(settings.epochs):
                totals: dict[str, tuple[Tensor, int]] = {}
                chosen = self._sentence_batches(steps)
                for step, batch in enumerate(torch.split(self._shuffled(len(facts)), size)):
                    for group, rate in zip(self.optimiser.param_groups, rates, strict=True):
                        group["lr"] = rate * (1 - (epoch + step / steps) / settings.epochs)
                    terms = list(self._terms(facts[batch].long().to(self._device), chosen.get(step)))
                    self.optimiser.zero_grad()
                    torch.autograd.backward(
                        torch.stack([weights[name] * loss for name, loss, _ in terms]).sum()
                    )
                    self.optimiser.step()
                    if settings.normalise:
                        self._model.normalise()
                    for name, loss, count in terms:
                        total, seen = totals.get(name, (0, 0))
                        totals[name] = loss.detach() + total, seen + count
                    advance(1 / steps)
        means = {f"{name}_loss": total.item() / count for name, (total, count) in totals.items()}
        untrained = math.log(1 + settings.negatives) if settings.loss == "softmax" else settings.margin + 1
        # The first steps overshoot, and on a few triples they are all that there is.
        allowed = untrained * (2 if steps * settings.epochs >= FEWEST_STEPS else 100)
        if not (means["knowledge_loss"] < allowed and math.isfinite(sum(means.values()))):
            raise DivergedError("transfer", settings.epochs)
        return means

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

    def _sentence_batches(self, steps: int) -> dict[int, Tensor]:
        """An epoch's sentences, by the step that takes them."""
        if self._sentences is None:
            return {}
        passes = range(self._settings.sentence_passes)
        order = torch.cat([self._shuffled(len(self._sentences.pairs)) for _ in passes])
        count = min(steps, len(order), max(FEWEST_STEPS, math.ceil(len(order) / SENTENCES_IN_A_STEP)))
        return {number * steps // count: batch for number, batch in enumerate(order.tensor_split(count))}

    def _shuffled(self, count: int) -> Tensor:
        return torch.randperm(count, generator=self._generator)

    def _draw(self, below: int, *shape: int) -> Tensor:
        return torch.randint(below, shape, generator=self._generator).to(self._device)
