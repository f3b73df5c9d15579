"""DistMult over facts and sentences together (Toutanova et al. 2015).

Its convolution reads a sentence's pattern, where theirs reads the dependency path between the two entities.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from benchmarks.papers.transfer.baseline import PADDING, Baseline, Vocabulary, shuffled
from benchmarks.papers.transfer.dataset import Dataset
from sensegraph.core.records import Blank
from sensegraph.embeddings.path_ranker import lexical_features, train

DIM, WORD_DIM, DROPOUT = 100, 50, 0.3
RATE, ENCODER_RATE, REGULARISATION = 0.2, 0.03, 0.01
BATCH, NEGATIVES, SENTENCES_IN_A_STEP = 2048, 200, 32
TEXT_WEIGHT = 0.25


class DistMult(Baseline):
    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self._edges = torch.from_numpy(dataset.edges)
        self._asked = train.blanks(dataset.numbered_sentences)
        # The score is symmetric, so only the tokens can say which entity is asked for.
        self._vocabulary = Vocabulary(
            lexical_features.marked(pattern, True) for *_, pattern in dataset.numbered_sentences
        )
        self.entities = nn.Embedding(len(dataset.entities), DIM)
        self.relations = nn.Embedding(2 * len(dataset.relations), DIM)
        self.words = nn.Embedding(len(self._vocabulary), WORD_DIM, PADDING)
        self.convolution, self.dropout = nn.Conv1d(WORD_DIM, DIM, 3, padding=1), nn.Dropout(DROPOUT)
        for table in (self.entities, self.relations, self.words):
            nn.init.normal_(table.weight, std=0.1)
        with torch.no_grad():
            self.words.weight[PADDING] = 0

    def optimiser(self) -> torch.optim.Optimizer:
        encoder = {"params": [self.words.weight, *self.convolution.parameters()], "lr": ENCODER_RATE}
        knowledge = {"params": [self.entities.weight, self.relations.weight]}
        return torch.optim.Adagrad([knowledge, encoder], RATE, fused=True)

    def losses(self) -> Iterator[Tensor]:
        for batch in shuffled(len(self._edges), BATCH):
            heads, relations, tails = self._edges[batch].T
            drawn = torch.randint(len(self._asked), (SENTENCES_IN_A_STEP,))
            blanks, answers = zip(*(self._asked[at] for at in drawn), strict=True)
            text = self._loss(_known(blanks), self._encoded(blanks), torch.tensor(answers))
            yield self._loss(heads, self.relations(relations), tails) + TEXT_WEIGHT * text

    def forward(self, blanks: Sequence[Blank]) -> Tensor:
        return (self.entities(_known(blanks)) * self._encoded(blanks)) @ self.entities.weight.T

    def _encoded(self, blanks: Sequence[Blank]) -> Tensor:
        rows = self._vocabulary.padded(lexical_features.marked(*blank[1:]) for blank in blanks)
        windows = self.convolution(self.dropout(self.words(rows)).transpose(1, 2)).tanh()
        return windows.masked_fill((rows == PADDING)[:, None], -1).amax(dim=2)

    def _loss(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        """Returns the cross-entropy of the score r·(h ∘ t), against sampled tails."""
        negatives = torch.randint(self.entities.num_embeddings, (NEGATIVES,))
        looked_up = self.entities(torch.cat([heads, tails, negatives]))
        head, tail, negative = looked_up.split([len(heads), len(tails), NEGATIVES])
        point = head * relations
        wrong = (point @ negative.T).masked_fill(tails[:, None] == negatives, -torch.inf)
        scores = torch.cat([(point * tail).sum(dim=1, keepdim=True), wrong], dim=1)
        penalty = REGULARISATION * sum(each.square().sum() for each in (head, relations, tail))
        return cross_entropy(scores, torch.zeros_like(heads), reduction="sum") + penalty


def _known(blanks: Sequence[Blank]) -> Tensor:
    return torch.tensor([blank.known for blank in blanks])
