"""MPME's tables and its three losses (Cao et al. 2017, section 3).

The losses here are the reference. Training uses the faster steps of `cpu/sgns.py` and `gpu/sgns.py`, which
are tested against them.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from sensegraph.core.vectors import Array
from sensegraph.embeddings.simd import aligned_zeros


class Mpme(nn.Module):
    """Holds four tables. `text` has the words and then the senses; the `_output` tables are skip-gram's.

    In each loss, `targets` is the row to predict followed by the negative samples, which all inputs share.
    """

    def __init__(self, words: int, senses: int, entities: int, dim: int, seed: int) -> None:
        super().__init__()
        # Rows are padded to whole vector registers. The padding is zero, and so is its gradient.
        sizes = words + senses, words, entities, entities
        self._padded = [torch.from_numpy(aligned_zeros(rows, dim)) for rows in sizes]
        tables = [nn.Parameter(table[:, :dim]) for table in self._padded]
        self.text, self.word_output, self.entity, self.entity_output = tables
        generator = torch.Generator().manual_seed(seed)
        for table in (self.text, self.entity):
            nn.init.uniform_(table, -1 / dim, 1 / dim, generator)

    def tables(self) -> list[Array]:
        """Returns views of `text`, `word_output`, `entity` and `entity_output`, with their padding."""
        return [table.numpy() for table in self._padded]

    def arrays(self) -> dict[str, Array]:
        """Returns views of the tables by name, without their padding."""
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


def _negative_sampling(inputs: Tensor, outputs: Tensor, targets: Tensor) -> Tensor:
    """Returns −log σ(x·o) − Σ log σ(−x·n), summed over the inputs. It skips any n that is the target o."""
    target, samples = targets[0], targets[1:]
    negatives = outputs[samples[samples != target]]
    return -logsigmoid(inputs @ outputs[target]).sum() - logsigmoid(-inputs @ negatives.T).sum()
