"""Adagrad or plain SGD. PyTorch's optimizers sort a sparse gradient, which makes the host wait for a GPU."""

import torch
from torch import Tensor, nn

from sensegraph.embeddings.transfer.kernel import EPSILON
from sensegraph.embeddings.transfer.model import TransE
from sensegraph.embeddings.transfer.settings import TransferSettings


class Optimizer:
    """Updates the relations and the network densely, and only those entities that were looked up."""

    def __init__(self, model: TransE, network: nn.Module | None, settings: TransferSettings) -> None:
        self._model, self._normalise = model, settings.normalise
        own, networks = (
            dict(model.named_parameters()),
            dict(network.named_parameters("network") if network else ()),
        )
        self._rates = dict.fromkeys(own, settings.learning_rate)
        self._rates |= dict.fromkeys(networks, settings.network_learning_rate)
        self.tables: dict[str, Tensor] = {**own, **networks}
        """The parameters by name, and Adagrad's sums of squares under that name plus `_adagrad`."""
        if settings.optimiser == "adagrad":
            self.tables |= {f"{name}_adagrad": torch.zeros_like(each) for name, each in self.tables.items()}
        self._places = torch.zeros(len(model.entity), dtype=torch.long, device=model.entity.device)

    @torch.no_grad()
    def step(self, rate_scale: float) -> None:
        """Applies the gradients and clears them. The learning rates are multiplied by `rate_scale`."""
        for name, rate in self._rates.items():
            if (gradient := (table := self.tables[name]).grad) is not None:
                _update(table, gradient, self.tables.get(f"{name}_adagrad"), rate_scale * rate)
                table.grad = None
        rows, gradients = self._entity_gradients()
        values, sums = self._model.entity.index_select(0, rows), self.tables.get("entity_adagrad")
        own_sums = None if sums is None else sums.index_select(0, rows)
        _update(values, gradients, own_sums, rate_scale * self._rates["entity"])
        # A row that comes twice gets the same value twice.
        self._model.entity.index_copy_(0, rows, values)
        if sums is not None and own_sums is not None:
            sums.index_copy_(0, rows, own_sums)
        if self._normalise:
            self._model.normalise(rows)

    def _entity_gradients(self) -> tuple[Tensor, Tensor]:
        """Returns the rows that were looked up, repeats included, and each one's total gradient."""
        looked_up = [(rows, copies.grad) for rows, copies in self._model.looked_up if copies.grad is not None]
        self._model.looked_up.clear()
        rows, parts = (
            each[0] if len(each) == 1 else torch.cat(each) for each in zip(*looked_up, strict=True)
        )
        # Of the positions at which a row occurs, the one that is written last collects all its gradients.
        self._places.index_copy_(0, rows, torch.arange(len(rows), device=rows.device))
        places = self._places.index_select(0, rows)
        return rows, torch.zeros_like(parts).index_add_(0, places, parts).index_select(0, places)


def _update(values: Tensor, gradient: Tensor, sums: Tensor | None, rate: float) -> None:
    """Takes an Adagrad step in place, or an SGD step if there are no `sums`."""
    if sums is None:
        values.sub_(gradient, alpha=rate)
    else:
        values.addcdiv_(gradient, sums.addcmul_(gradient, gradient).sqrt().add_(EPSILON), value=-rate)
