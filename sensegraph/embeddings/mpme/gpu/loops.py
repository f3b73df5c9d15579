"""Does what `mpme/cpu/loops.py` does, in batched PyTorch on any device.

The host waits for the device while it prepares a job, but never during the job's steps.
"""

import numpy as np
import torch
from torch import Tensor

from sensegraph.core.vectors import Array
from sensegraph.embeddings.mpme.cpu.loops import LINK, LINKS_IN_A_STEP, MENTION, TEXT, Sampling
from sensegraph.embeddings.mpme.gpu.sgns import Table, step
from sensegraph.embeddings.mpme.shards import END, ENTITY, START, Shard

NO_ROW = -1
WINDOWS_IN_A_STEP = 8192
FEWEST_STEPS = 32
"""The fewest steps in a job. A small corpus gets smaller batches, or it would learn little."""


class BatchedKernels:
    """Trains on many windows at a time. It implements `schedule.Kernels`, as `CpuKernels` does."""

    job_size = 16

    def __init__(self, tables: list[Tensor], sampling: Sampling, neighbours: Array) -> None:
        self._device = tables[0].device
        self._text, self._word_output, self._entity, self._entity_output = map(Table.of, tables)
        self._arrays = {
            name: self._to_device(each) for name, each in sampling._asdict().items() if np.ndim(each)
        }
        self._window, self._negatives = sampling.window, sampling.negatives
        self._neighbours = self._to_device(neighbours)
        self._generator = torch.Generator(self._device)

    def text(self, shard: Shard, rate: float, mention_rate: float, seed: int) -> Array:
        self._generator.manual_seed(seed)
        tokens, ends, anchors = (
            self._to_device(each).long() for each in (shard.tokens, shard.article_ends, shard.anchors)
        )
        words = self._arrays["word_rows"][tokens].long()
        kept = (words >= 0) & self._kept(words)
        positions = torch.cat([ends.new_zeros(1), kept.cumsum(0)])
        articles, words = torch.searchsorted(ends, kept.nonzero()[:, 0], right=True), words[kept]
        if not len(words):
            return np.zeros((2, 3))

        senses = self._arrays["sense_rows"][anchors[:, ENTITY]].long()
        senses = torch.where(senses < 0, NO_ROW, senses + len(self._word_output.rows))
        kept = (senses < 0) | self._kept(senses)
        anchors, senses = anchors[kept], senses[kept]
        first, after = positions[anchors[:, START]], positions[anchors[:, END]]
        anchor_articles = torch.searchsorted(ends, anchors[:, START].contiguous(), right=True)
        around, near = self._around(first, after, anchor_articles, articles)

        sums = np.zeros((2, 3))
        windows = self._windows(words, articles, senses, around, near)
        sums[:, TEXT] = self._descend(self._text, windows, self._word_output, words, "word_noise", rate, seed)
        if mention_rate and len(anchors):
            contexts = torch.cat([senses[:, None], words[around].masked_fill(~near, NO_ROW)], dim=1)
            entities = self._arrays["entity_rows"][anchors[:, ENTITY]].long()
            contexts[entities < 0] = NO_ROW
            sums[:, MENTION] = self._descend(
                self._text, contexts, self._entity, entities, "mention_noise", rate, seed, mention_rate
            )
        return sums

    def links(self, groups: Array, rate: float, seed: int) -> Array:
        if not len(groups):
            return np.zeros((2, 3))
        self._generator.manual_seed(seed)
        centres, starts, ends = self._to_device(groups).long().T
        positions = starts[:, None] + torch.arange(LINKS_IN_A_STEP, device=self._device)
        beyond = positions >= ends[:, None]
        rows = self._neighbours[positions.masked_fill(beyond, 0)].long().masked_fill(beyond, NO_ROW)
        sums = np.zeros((2, 3))
        sums[:, LINK] = self._descend(
            self._entity, rows, self._entity_output, centres, "link_noise", rate, seed
        )
        return sums

    def _around(
        self, first: Tensor, after: Tensor, anchor_articles: Tensor, articles: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns the positions on either side of each span, nearest first, and which are in its article."""
        steps = torch.arange(self._window, device=self._device)
        positions = torch.cat([first[:, None] - 1 - steps, after[:, None] + steps], dim=1)
        inside = positions.clamp(0, len(articles) - 1)
        return inside, (inside == positions) & (articles[inside] == anchor_articles[:, None])

    def _windows(
        self, words: Tensor, articles: Tensor, senses: Tensor, around: Tensor, near: Tensor
    ) -> Tensor:
        """Returns for each word the rows of the words and senses within a random distance of it."""
        positions = torch.arange(len(words), device=self._device)
        others, same_article = self._around(positions, positions + 1, articles, articles)
        # A sense is as far from a word as its anchor is. If two senses fall in one slot, the rarer stays.
        beside = torch.full_like(others, NO_ROW)
        beside.scatter_reduce_(
            0, around, senses[:, None].expand_as(around).masked_fill(~near, NO_ROW), "amax"
        )
        distances = torch.arange(4 * self._window, device=self._device) % self._window
        windows = torch.cat([words[others].masked_fill(~same_article, NO_ROW), beside], dim=1)
        return windows.masked_fill(distances > self._randint(self._window, len(words), 1), NO_ROW)

    def _descend(
        self,
        inputs: Table,
        rows: Tensor,
        outputs: Table,
        centres: Tensor,
        noise: str,
        rate: float,
        seed: int,
        mean_rate: float | None = None,
    ) -> tuple[float, int]:
        """Trains each window of `rows` to predict its centre. Returns the loss and the number of predictions.

        Windows are batched by their width, so that no step has padding.
        """
        widths = (rows >= 0).sum(dim=1)
        order = torch.randperm(len(rows), generator=self._generator, device=self._device)
        order = order[widths[order].argsort(stable=True)]
        drawn = self._arrays[noise][self._randint(len(self._arrays[noise]), len(rows), self._negatives)]
        rows = rows[order].sort(dim=1, descending=True).values
        targets = torch.cat([centres[order, None], drawn], dim=1)
        size, counts = min(WINDOWS_IN_A_STEP, len(rows) // FEWEST_STEPS + 1), widths.bincount().tolist()
        steps = [
            (batch[:, :width], batch_targets)
            for width, same_width in enumerate(
                zip(torch.split(rows, counts), torch.split(targets, counts), strict=True)
            )
            if width and counts[width]
            for batch, batch_targets in zip(*(torch.split(each, size) for each in same_width), strict=True)
        ]
        loss = torch.zeros((), device=self._device)
        for at in np.random.default_rng(seed).permutation(len(steps)):
            loss += step(inputs, steps[at][0], outputs, steps[at][1], rate, mean_rate)
        return float(loss), sum(len(batch) if mean_rate else batch.numel() for batch, _ in steps)

    def _kept(self, rows: Tensor) -> Tensor:
        """Draws for each occurrence whether it survives subsampling."""
        return (
            torch.rand(len(rows), generator=self._generator, device=self._device) < self._arrays["keep"][rows]
        )

    def _randint(self, bound: int, *shape: int) -> Tensor:
        return torch.randint(bound, shape, generator=self._generator, device=self._device)

    def _to_device(self, array: Array) -> Tensor:
        return torch.tensor(array, device=self._device)
