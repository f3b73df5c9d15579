"""Infers doc2vec's vector of a text in NumPy, by the same steps and random draws as gensim takes.

gensim takes seconds to import, which is far longer than a command takes to encode its one text.
"""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from sensegraph.core.vectors import Array, State, unit, unpack_keys
from sensegraph.text import patterns

DIM, EPOCHS, RATE, LAST_RATE = 100, 40, 0.05, 0.001
NEGATIVES, NOISE_EXPONENT = 5, 0.75
REPEATS = 4
"""How many times inference goes over a text at each learning rate."""
RATES = np.linspace(RATE, LAST_RATE, EPOCHS // REPEATS)

# gensim looks the sigmoid up in 1,000 bins from −6 to 6, but reckons with 83 bins a unit when it does.
_EDGES = np.arange(12 * 83 + 1) / 83 - 6
_SIGMOID = 1 / (1 + np.exp(6 - 0.012 * np.arange(12 * 83)))
_ERRORS = np.pad([-_SIGMOID, 1 - _SIGMOID], [(0, 0), (1, 1)]).astype(np.float32)
"""The label minus the sigmoid, as [label, bin]. The first and the last bin, beyond ±6, teach nothing."""
_LABELS: Array = np.array([[_ERRORS.shape[1]]] + [[0]] * NEGATIVES)
"""Where the errors of a word and of its negative samples begin in the flattened table."""


def seed(tokens: Sequence[str]) -> int:
    """Returns the seed of a text's negative samples, which is the same in every process."""
    return zlib.crc32(" ".join(tokens).encode())


class Doc2VecInference:
    """Encodes texts with the state of a trained `Doc2Vec`. Threads may share it."""

    def __init__(self, state: Mapping[str, Array]) -> None:
        self.state: State = {name: state[name] for name in state if name.startswith("doc2vec_")}
        self.dim, self._output = DIM, state["doc2vec_output"]
        self._rows = {word: row for row, word in enumerate(unpack_keys(state["doc2vec_words"]))}
        # gensim puts the commonest words first, and of equally common ones the later.
        self._by_count = np.argsort(state["doc2vec_counts"], kind="stable")[::-1]
        noise = np.cumsum(state["doc2vec_counts"][self._by_count] ** NOISE_EXPONENT)
        self._noise = np.round(noise / noise[-1] * (2**31 - 1)).astype(np.uint64)

    def __call__(self, texts: Sequence[str]) -> Array:
        """Returns a vector of length 1 for each text. All the texts take their steps together."""
        drawn = [self._targets(patterns.tokens(text)) for text in texts]
        targets = np.full((len(RATES), max(each.shape[1] for each in drawn), len(texts), 1 + NEGATIVES), -1)
        for at, each in enumerate(drawn):
            targets[:, : each.shape[1], at] = each
        vectors = np.zeros((len(texts), DIM, 1), np.float32)
        for rate, rows in zip(RATES, targets, strict=True):
            gradients = (_ERRORS * np.float32(rate)).ravel()
            outputs = self._output[rows]
            outputs[rows < 0] = 0
            for output, transposed in zip(outputs, outputs.swapaxes(2, 3), strict=True):
                vectors += transposed @ gradients[_EDGES.searchsorted(output @ vectors, "right") + _LABELS]
        return unit(vectors[..., 0])

    def knows(self, word: str) -> bool:
        return word in self._rows

    def _targets(self, tokens: list[str]) -> Array:
        """Returns each step's word and negative samples as [rate, step, target], with −1 where skipped."""
        words = np.array([self._rows[each] for each in tokens if each in self._rows] * REPEATS, np.int64)
        high, low = np.random.RandomState(seed(tokens)).randint(0, 2**24, (len(RATES), 2)).T
        draws = _linear_congruential(
            high.astype(np.uint64) << 24 | low.astype(np.uint64), len(words) * NEGATIVES
        )
        negatives = self._by_count[self._noise.searchsorted(draws % self._noise[-1])]
        negatives = negatives.reshape(len(RATES), len(words), NEGATIVES)
        negatives[negatives == words[:, None]] = -1
        targets: Array = np.insert(negatives, 0, words, axis=2)
        return targets


def _linear_congruential(seeds: Array, count: int) -> Array:
    """Returns the first draws of word2vec's generator, x ← 25214903917 x + 11 mod 2⁴⁸, as [seed, draw]."""
    factors = np.full(count, 25214903917, np.uint64)
    factors[:1] = 1
    powers = np.cumprod(factors)
    draws: Array = (seeds[:, None] * powers + 11 * (np.cumsum(powers) - powers)) % 2**48 >> 16
    return draws
