"""Two question-answering baselines. Both learn only from the sentences that one fact states."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from benchmarks.papers.transfer.baseline import PADDING, Baseline, Vocabulary, shuffled
from benchmarks.papers.transfer.dataset import Dataset
from sensegraph.core.records import Blank
from sensegraph.text import patterns

DIM, RATE, MARGIN, BATCH, NEGATIVES, DROPOUT = 64, 0.05, 1.0, 32, 20, 0.3


class _BagModel(Baseline):
    """A text is the sum of its features' vectors, and is set against corrupted facts by a margin."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self._dataset, self._matched = dataset, dataset.matched()
        self._vocabulary = Vocabulary((self.features(blank) for blank, *_ in self._matched), least=1)
        self.bag = _table(len(self._vocabulary))
        self.relations = _table(2 * len(dataset.relations))
        self.dropout = nn.Dropout(DROPOUT)

    def features(self, blank: Blank) -> list[str]:
        raise NotImplementedError

    def fits(self, texts: Tensor, facts: Tensor) -> Tensor:
        """Returns how well each text fits each of its facts, as [text, fact]. `facts` is [text, fact, 3]."""
        raise NotImplementedError

    def corrupted(self, facts: Tensor) -> Tensor:
        raise NotImplementedError

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adagrad(self.parameters(), RATE, fused=True)

    def losses(self) -> Iterator[Tensor]:
        for batch in shuffled(len(self._matched), BATCH):
            chosen = [self._matched[at] for at in batch]
            right = torch.tensor([[(blank.known, relation, tail)] for blank, relation, tail in chosen])
            wrong = self.corrupted(right.repeat(1, NEGATIVES, 1))
            fits = self.fits(self._encoded([blank for blank, *_ in chosen]), torch.cat([right, wrong], dim=1))
            yield ((MARGIN - fits[:, :1] + fits[:, 1:]).relu() * (wrong != right).any(dim=2)).sum()

    def _encoded(self, blanks: Sequence[Blank]) -> Tensor:
        rows = self._vocabulary.padded(map(self.features, blanks))
        return (self.bag(rows) * self.dropout((rows != PADDING).float())[..., None]).sum(dim=1)


class Embedding(_BagModel):
    """Bordes et al. 2014: a triple is the sum of its parts. An entity gets the score of its best triple."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self._edges = torch.from_numpy(dataset.edges)
        self.heads, self.tails = _table(len(dataset.entities)), _table(len(dataset.entities))

    def features(self, blank: Blank) -> list[str]:
        return [f"#{blank.known}", *patterns.words(blank.pattern)]

    def fits(self, texts: Tensor, facts: Tensor) -> Tensor:
        triples = self.heads(facts[..., 0]) + self.relations(facts[..., 1]) + self.tails(facts[..., 2])
        return (triples * texts[:, None]).sum(dim=2)

    def corrupted(self, facts: Tensor) -> Tensor:
        """Replaces each part of each fact, two times in three, with that of a random triple."""
        others = self._edges[torch.randint(len(self._edges), facts.shape[:2])]
        return torch.where(torch.rand(facts.shape) < 2 / 3, others, facts)

    def forward(self, blanks: Sequence[Blank]) -> Tensor:
        texts, (heads, relations, tails) = self._encoded(blanks), self._edges.T.contiguous()
        parts = (texts @ table.weight.T for table in (self.heads, self.relations, self.tails))
        scores = []
        for head, relation, tail in zip(*parts, strict=True):
            fits = head.index_select(0, heads) + relation.index_select(0, relations)
            # An entity that ends no triple is still ranked, and last.
            scores.append(tail + torch.full_like(tail, -1e9).scatter_reduce(0, tails, fits, "amax"))
        return torch.stack(scores)


class JointEmbed(_BagModel):
    """Yang et al. 2014: a pattern picks a relation of the known entity, and its tails are the answers."""

    def features(self, blank: Blank) -> list[str]:
        tokens = patterns.tokens(blank.pattern)
        return [*tokens, *map(" ".join, pairwise(tokens))]

    def fits(self, texts: Tensor, facts: Tensor) -> Tensor:
        return (texts @ self.relations.weight.T).gather(1, facts[..., 1])

    def corrupted(self, facts: Tensor) -> Tensor:
        facts[..., 1] = torch.randint(self.relations.num_embeddings, facts.shape[:2])
        return facts

    def forward(self, blanks: Sequence[Blank]) -> Tensor:
        scores = torch.full((len(blanks), len(self._dataset.entities)), -torch.inf)
        for row, fits, blank in zip(
            scores, self._encoded(blanks) @ self.relations.weight.T, blanks, strict=True
        ):
            relations, tails = torch.from_numpy(self._dataset.facts_of(blank.known)).T
            row.scatter_reduce_(0, tails, fits[relations], "amax")
        return scores


def _table(rows: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.randn(rows, DIM) / DIM, freeze=False)
