"""TransE with inverse relations and shared negatives."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding


def energy(head: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
    """½‖h + r − t‖²"""
    return (head + relation - tail).square().sum(dim=-1) / 2


class TransE(nn.Module):
    """The inverse of relation `r` is row `r + relations`, so predicting a head is predicting a tail."""

    def __init__(self, entities: int, relations: int, dim: int, generator: torch.Generator) -> None:
        super().__init__()
        self.entity = nn.Parameter(torch.randn(entities, dim, generator=generator) / 100)
        self.relation = nn.Parameter(torch.randn(2 * relations, dim, generator=generator) / 100)

    def loss(self, triples: Tensor, negatives: Tensor, regularisation: float) -> Tensor:
        """Cross-entropy of each tail against the shared negatives and its own head, by their energies.

        The head is there because it is the wrong answer that TransE likes best, and is seldom drawn.
        """
        heads, relations, tails = triples.T
        rows = embedding(torch.cat([heads, tails, negatives]), self.entity, sparse=True)
        head, tail, negative = torch.split(rows, [len(heads), len(tails), len(negatives)])
        relation = embedding(relations, self.relation)
        point = head + relation
        # The energy of every negative for every triple, as one matrix product.
        sampled = torch.addmm(
            _half_square(point)[:, None] + _half_square(negative), point, negative.T, alpha=-1
        )
        right = energy(head, relation, tail)
        own = _half_square(relation).masked_fill(heads == tails, torch.inf)
        sampled = sampled.masked_fill(tails[:, None] == negatives, torch.inf)
        energies = torch.cat([right[:, None], own[:, None], sampled], dim=1)
        penalty = regularisation * (head.square().sum(dim=1) + tail.square().sum(dim=1))
        return torch.mean(penalty - (-energies).log_softmax(dim=1)[:, 0])


def _half_square(vectors: Tensor) -> Tensor:
    return vectors.square().sum(dim=-1) / 2
