"""One step of skip-gram with negative sampling (SGNS), on a batch of windows.

It follows the gradients of the losses in `mpme/model.py`.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding, softplus

MOST_UPDATES = 16
"""The most full updates that one row gets in a step.

They are all computed from the same value of the row, so more would overshoot and are scaled down.
"""


class Table(NamedTuple):
    """A table of vectors whose updates are capped at `MOST_UPDATES` for each row and step."""

    rows: Tensor
    uses: Tensor
    """A buffer for counting each row's updates. It is zero between steps."""

    @classmethod
    def of(cls, rows: Tensor) -> "Table":
        return cls(rows, rows.new_zeros(len(rows)))

    def add(self, rows: Tensor, changes: Tensor, updates: int) -> None:
        """Adds the changes to the rows. Each change counts as `updates` updates towards the cap."""
        rows = rows.flatten()
        self.uses.index_add_(0, rows, self.uses.new_full(rows.shape, updates))
        shares = (MOST_UPDATES / self.uses[rows]).clamp(max=1)
        self.uses.index_fill_(0, rows, 0)
        self.rows.index_add_(0, rows, changes.flatten(0, 1).mul_(shares[:, None]))


def step(
    inputs: Table, rows: Tensor, outputs: Table, targets: Tensor, rate: float, mean_rate: float | None = None
) -> Tensor:
    """Updates both tables for a batch of windows, and returns the summed loss.

    `rows` is [window, input], and `targets` has each window's true target followed by its negatives. Each
    input predicts the target by itself. If `mean_rate` is given, the mean of a window's inputs predicts it
    instead, and `mean_rate` is the learning rate of the outputs.
    """
    input_vectors, output_vectors = embedding(rows, inputs.rows), embedding(targets, outputs.rows)
    if mean_rate:
        input_vectors = input_vectors.mean(dim=1, keepdim=True)
    signs = torch.where(torch.arange(targets.shape[1], device=targets.device) == 0, 1.0, -1.0)
    counted = ((targets != targets[:, :1]) | (signs > 0))[:, None]
    logits = input_vectors @ output_vectors.mT * -signs
    errors = logits.sigmoid() * signs * counted
    changes = errors * (rate / rows.shape[1] if mean_rate else rate) @ output_vectors
    outputs.add(targets, (errors * (mean_rate or rate)).mT @ input_vectors, input_vectors.shape[1])
    inputs.add(rows, changes.expand(-1, rows.shape[1], -1).contiguous(), 1)
    return (softplus(logits) * counted).sum()
