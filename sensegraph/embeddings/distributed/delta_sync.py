"""Merges what several ranks have learnt since their tables were last alike."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

FLOATS_AT_ONCE = 1 << 21


class DeltaSync:
    """Keeps a copy of the tables, by which it finds the rows that this rank touched. Only those are sent.

    `gather` returns each rank's tensor. A table named `…_adagrad` holds sums, and its changes add up.
    """

    def __init__(self, tables: Mapping[str, Tensor], gather: Callable[[Tensor], list[Tensor]]) -> None:
        self._gather = gather
        self._parts = [
            (name, part, part.clone())
            for name, table in tables.items()
            if len(table)
            for part in torch.split(table.detach().view(len(table), -1), FLOATS_AT_ONCE // table[0].numel())
        ]

    def __call__(self) -> None:
        for name, now, before in self._parts:
            own = now - before
            touched = own.abs().amax(dim=1).nonzero()[:, 0]
            rows, changes = self._gather(touched), self._gather(own.index_select(0, touched))
            total, squares = own.zero_(), own.new_zeros(len(own))
            for its_rows, its_changes in zip(rows, changes, strict=True):
                total.index_add_(0, its_rows, its_changes)
                squares.index_add_(0, its_rows, its_changes.norm(dim=1).square())
            if not name.endswith("_adagrad"):
                # Ranks that moved a row in unrelated directions learnt different things: that adds up.
                # Where they moved it alike, the sum would overshoot, and this makes it the mean.
                total *= (squares / total.norm(dim=1).square().clamp(min=1e-30)).clamp(max=1)[:, None]
            now.copy_(before.add_(total))
