"""What the neural baselines share: a vocabulary, and training that keeps the best epoch."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from benchmarks.papers.transfer import metrics
from benchmarks.papers.transfer.dataset import Case, System
from sensegraph.core.records import Blank
from sensegraph.core.vectors import Array

PADDING, UNKNOWN = range(2)
PATIENCE = 5


class Vocabulary:
    def __init__(self, texts: Iterable[Iterable[str]], least: int = 2) -> None:
        counts = Counter(token for text in texts for token in text)
        kept = sorted(token for token, count in counts.items() if count >= least)
        self.rows = {token: row for row, token in enumerate(kept, UNKNOWN + 1)}

    def __len__(self) -> int:
        return len(self.rows) + UNKNOWN + 1

    def padded(self, texts: Iterable[Iterable[str]]) -> Tensor:
        """Returns the rows of the texts' tokens, as [text, token]."""
        rows = [torch.tensor([self.rows.get(token, UNKNOWN) for token in text]) for text in texts]
        return pad_sequence(rows, batch_first=True, padding_value=PADDING)


class Baseline(nn.Module):
    """A neural baseline. Called with blanks, it returns scores as [blank, entity]."""

    def optimiser(self) -> torch.optim.Optimizer:
        raise NotImplementedError

    def losses(self) -> Iterator[Tensor]:
        """Yields the loss of each step of one epoch."""
        raise NotImplementedError

    @torch.no_grad()
    def system(self, blanks: Sequence[Blank]) -> Array:
        return self.eval()(blanks).numpy()

    def fitted(self, validation: Sequence[Case], most_epochs: int) -> System:
        """Trains with early stopping, and returns the system of the epoch with the best validation MRR."""
        optimiser, scores, best = self.optimiser(), [], self.state_dict()
        while len(scores) < most_epochs and (not scores or max(scores[-PATIENCE:]) == max(scores)):
            self.train()
            for loss in self.losses():
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            scores.append(metrics.mean_reciprocal_rank(self.system, validation))
            if scores[-1] == max(scores):
                best = copy.deepcopy(self.state_dict())
        self.load_state_dict(best)
        return self.system


def shuffled(count: int, size: int) -> tuple[Tensor, ...]:
    """Returns shuffled row numbers in batches. Few rows get small batches, or an epoch would be one step."""
    return torch.randperm(count).split(max(1, min(size, count // 16)))
