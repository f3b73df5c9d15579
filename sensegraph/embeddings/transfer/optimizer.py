"""Adagrad or plain SGD. PyTorch's own sorts a sparse gradient, for which a GPU's host has to wait."""

import torch
from torch import Tensor, nn

from sensegraph.embeddings.transfer.model import TransE
from sensegraph.embeddings.transfer.settings import TransferSettings

EPSILON = 1e-10


class Optimizer:
    def __init__(self, model: TransE, network: nn.Module | None, settings: TransferSettings) -> None:
        self._model, self._normalise = model, settings.normalise
        own, networks = (
            dict(model.named_parameters()),
            dict(network.named_parameters("network") if network else ()),
        )
        self._rates = dict.fromkeys(own, settings.learning_rate)
        self._rates |= dict.fromkeys(networks, settings.network_learning_rate)
        self.tables: dict[str, Tensor] = {**own, **networks}
        """The parameters, and Adagrad's sums."""
        if settings.optimiser == "adagrad":
            self.tables |= {f"{name}_adagrad": torch.zeros_like(each) for name, each in self.tables.items()}
        self._places = torch.zeros(len(model.entity), dtype=torch.long, device=model.entity.device)

    @torch.no_grad()
    def step(self, share: float) -> None:
        """Uses up the gradients, at this share of the learning rates."""
        for name, rate in self._rates.items():
            if (gradient := (table := self.tables[name]).grad) is not None:
                _move(table, gradient, self.tables.get(f"{name}_adagrad"), share * rate)
                table.grad = None
        rows, gradients = self._entity_gradients()
        values, sums = self._model.entity.index_select(0, rows), self.tables.get("entity_adagrad")
        own_sums = None if sums is None else sums.index_select(0, rows)
        _move(values, gradients, own_sums, share * self._rates["entity"])
        # A row that comes twice gets the same value twice.
        self._model.entity.index_copy_(0, rows, values)
        if sums is not None and own_sums is not None:
            sums.index_copy_(0, rows, own_sums)
        if self._normalise:
            self._model.normalise(rows)

    def _entity_gradients(self) -> tuple[Tensor, Tensor]:
        """The rows that were looked up, repeats included, each with its whole gradient."""
        looked_up = [(rows, copies.grad) for rows, copies in self._model.looked_up if copies.grad is not None]
        self._model.looked_up.clear()
        rows, parts = (
            each[0] if len(each) == 1 else torch.cat(each) for each in zip(*looked_up, strict=True)
        )
        # Whichever of a row's places is written last collects for all of them.
        self._places.index_copy_(0, rows, torch.arange(len(rows), device=rows.device))
        places = self._places.index_select(0, rows)
        return rows, torch.zeros_like(parts).index_add_(0, places, parts).index_select(0, places)


def _move(values: Tensor, gradient: Tensor, sums: Tensor | None, rate: float) -> None:
    if sums is None:
        values.sub_(gradient, alpha=rate)
    else:
        values.addcdiv_(gradient, sums.addcmul_(gradient, gradient).sqrt().add_(EPSILON), value=-rate)
