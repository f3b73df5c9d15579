"""One step of gradient descent on a loss of `model.py`, summed over a batch of windows."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding, softplus

MOST_UPDATES = 16
"""Of one row in a step. They all start from the same value, so any more would overshoot, and share."""


class Table(NamedTuple):
    rows: Tensor
    uses: Tensor
    """Room to count each row's updates in. Zero between steps."""

    @classmethod
    def of(cls, rows: Tensor) -> "Table":
        return cls(rows, rows.new_zeros(len(rows)))

    def add(self, rows: Tensor, changes: Tensor, updates: int) -> None:
        """Each change stands for so many updates."""
        rows = rows.flatten()
        self.uses.index_add_(0, rows, self.uses.new_full(rows.shape, updates))
        shares = (MOST_UPDATES / self.uses[rows]).clamp(max=1)
        self.uses.index_fill_(0, rows, 0)
        self.rows.index_add_(0, rows, changes.flatten(0, 1).mul_(shares[:, None]))


def step(
    inputs: Table, rows: Tensor, outputs: Table, targets: Tensor, rate: float, mean_rate: float | None = None
) -> Tensor:
    """`rows` is [window, input], and `targets` has each window's target and then its negatives.

    Each input predicts; or, given the outputs' `mean_rate`, their mean does. Returns the loss.
    """
    given, wanted = embedding(rows, inputs.rows), embedding(targets, outputs.rows)
    if mean_rate:
        given = given.mean(dim=1, keepdim=True)
    signs = torch.where(torch.arange(targets.shape[1], device=targets.device) == 0, 1.0, -1.0)
    counted = ((targets != targets[:, :1]) | (signs > 0))[:, None]
    doubts = given @ wanted.mT * -signs
    errors = doubts.sigmoid() * signs * counted
    changes = errors * (rate / rows.shape[1] if mean_rate else rate) @ wanted
    outputs.add(targets, (errors * (mean_rate or rate)).mT @ given, given.shape[1])
    inputs.add(rows, changes.expand(-1, rows.shape[1], -1).contiguous(), 1)
    return (softplus(doubts) * counted).sum()
