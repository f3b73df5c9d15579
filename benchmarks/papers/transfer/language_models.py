"""The baseline RNNLM, and the two that build on it. They treat an entity as one token."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from gensim.models import LdaModel
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from benchmarks.papers.transfer import metrics
from benchmarks.papers.transfer.baseline import PADDING, UNKNOWN, Baseline, Vocabulary, shuffled
from benchmarks.papers.transfer.dataset import Dataset, System
from sensegraph.core.records import Blank
from sensegraph.core.vectors import Array, unit
from sensegraph.text import patterns

HIDDEN, DROPOUT, RATE, BATCH = 100, 0.3, 0.003, 32
TOPICS = 50
SIMILARITY_WEIGHTS = 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1
BLANK = "?"


def token(entity: int) -> str:
    return f"#{entity}"


def spelt(pattern: str, subject: str, object: str) -> list[str]:
    """Returns a pattern's tokens with its entities filled in. A question is followed by its answer."""
    filled = {patterns.SUBJECT: subject, patterns.OBJECT: object}
    tokens = ["^", *(filled.get(each, each) for each in patterns.tokens(pattern))]
    return [*tokens, "answer:", subject] if patterns.is_question(pattern) else tokens


def with_blank(blank: Blank) -> list[str]:
    pair = BLANK, token(blank.known)
    return spelt(blank.pattern, *(pair if blank.asks_subject else pair[::-1]))


class Rnnlm(Baseline):
    """Mikolov et al. 2010: one recurrent layer predicts the token after those before the blank."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__()
        self.texts = [spelt(pattern, token(s), token(o)) for s, o, pattern in dataset.numbered_sentences]
        entities = [token(entity) for each in dataset.numbered_sentences for entity in each[:2]]
        self.vocabulary = Vocabulary([*self.texts, entities])  # One sentence is enough for an entity.
        self.entity_tokens = self.vocabulary.padded([map(token, range(len(dataset.entities)))])[0]
        self.words = nn.Embedding(len(self.vocabulary), HIDDEN)
        self.recurrent = nn.RNN(HIDDEN, HIDDEN, batch_first=True)
        self.output, self.dropout = nn.Linear(HIDDEN, len(self.vocabulary)), nn.Dropout(DROPOUT)
        nn.init.normal_(self.words.weight, std=0.1)

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), RATE, fused=True)

    def losses(self) -> Iterator[Tensor]:
        for batch in shuffled(len(self.texts), BATCH):
            tokens = self.vocabulary.padded(self.texts[at] for at in batch)
            real = tokens[:, 1:] != PADDING
            yield cross_entropy(self.output(self._states(tokens[:, :-1])[real]), tokens[:, 1:][real])

    def forward(self, blanks: Sequence[Blank]) -> Tensor:
        """Returns a probability for each entity. It is zero for one that is in no training sentence."""
        before = [tokens[: tokens.index(BLANK)] for tokens in map(with_blank, blanks)]
        states = self._states(self.vocabulary.padded(before))
        logits = self.output(states[range(len(before)), [len(each) - 1 for each in before]])
        unseen = self.entity_tokens == UNKNOWN
        return logits[:, self.entity_tokens].masked_fill(unseen, -torch.inf).softmax(dim=1)

    def _states(self, tokens: Tensor) -> Tensor:
        return self.dropout(self.recurrent(self.dropout(self.words(tokens)))[0])


def lsalm(dataset: Dataset, rnnlm: Rnnlm) -> System:
    """Zweig et al. 2012: the language model, plus an entity's mean similarity to the sentence's tokens.

    Similarity is the cosine of two tokens' LDA topics. Its weight is chosen on the validation cases.
    """
    vocabulary = rnnlm.vocabulary
    bags = [[(row, 1) for row in text.tolist() if row > UNKNOWN] for text in vocabulary.padded(rnnlm.texts)]
    names = dict(enumerate(map(str, range(len(vocabulary)))))
    counts = LdaModel(bags, TOPICS, names, passes=10, chunksize=len(bags), random_state=0).state.sstats
    topics = unit(counts.T)
    entities = topics[rnnlm.entity_tokens]

    def weighted(weight: float) -> System:
        def scores(blanks: Sequence[Blank]) -> Array:
            rows = vocabulary.padded(map(with_blank, blanks)).numpy()
            means = topics[rows].sum(axis=1) / (rows > UNKNOWN).sum(axis=1, keepdims=True)
            return rnnlm.system(blanks) + weight * means @ entities.T

        return scores

    systems = map(weighted, SIMILARITY_WEIGHTS)
    return max(systems, key=lambda system: metrics.mean_reciprocal_rank(system, dataset.validation))


def unt(dataset: Dataset, rnnlm: Rnnlm) -> System:
    """Hassan et al. 2007, as the paper adapts it: the language model ranks the known entity's neighbours."""
    return lambda blanks: np.where(dataset.neighbours(blanks), rnnlm.system(blanks), -np.inf)
