"""MPME's tensors and its three losses (Cao et al. 2017, section 3). `steps.py` descends these in place."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from sensegraph.core.vectors import Array
from sensegraph.embeddings.mpme.cpu.simd import LANES


class Mpme(nn.Module):
    """`text` holds the words and then the senses. The `_output` tables are what skip-gram predicts.

    In each loss, `targets` is the row to predict and then the negative samples, which all inputs share.
    """

    def __init__(self, words: int, senses: int, entities: int, dim: int, seed: int) -> None:
        super().__init__()
        # Rows are padded to whole vector registers. The padding is zero, and so is its gradient.
        width = -(-dim // LANES) * LANES
        self._padded = [_zeros(rows, width) for rows in (words + senses, words, entities, entities)]
        tables = [nn.Parameter(table[:, :dim]) for table in self._padded]
        self.text, self.word_output, self.entity, self.entity_output = tables
        generator = torch.Generator().manual_seed(seed)
        for table in (self.text, self.entity):
            nn.init.uniform_(table, -1 / dim, 1 / dim, generator)

    def tables(self) -> list[Array]:
        """`text`, `word_output`, `entity` and `entity_output`: the same memory, with its padding."""
        return [table.numpy() for table in self._padded]

    def arrays(self) -> dict[str, Array]:
        """The same memory again, by name and without the padding."""
        return {name: table.detach().numpy() for name, table in self.named_parameters()}

    def text_loss(self, window: Tensor, targets: Tensor) -> Tensor:
        """The words and senses around a word each predict it."""
        return _negative_sampling(self.text[window], self.word_output, targets)

    def entity_loss(self, neighbours: Tensor, targets: Tensor) -> Tensor:
        """The entities linked with an entity each predict it."""
        return _negative_sampling(self.entity[neighbours], self.entity_output, targets)

    def mention_loss(self, context: Tensor, targets: Tensor) -> Tensor:
        """The mean of an anchor's context words and its sense predicts its entity."""
        return _negative_sampling(self.text[context].mean(dim=0, keepdim=True), self.entity, targets)


def _zeros(rows: int, width: int) -> Tensor:
    """On a cache line's start. NumPy asks for huge pages, without which most rows miss the TLB too."""
    room = np.zeros(rows * width + LANES, np.float32)
    return torch.from_numpy(room[-(room.ctypes.data // 4) % LANES :][: rows * width].reshape(rows, width))


def _negative_sampling(inputs: Tensor, outputs: Tensor, targets: Tensor) -> Tensor:
    """−log σ(x·o) − Σ log σ(−x·n), summed over the inputs. A sample that is the target itself is skipped."""
    target, samples = targets[0], targets[1:]
    negatives = outputs[samples[samples != target]]
    return -logsigmoid(inputs @ outputs[target]).sum() - logsigmoid(-inputs @ negatives.T).sum()
