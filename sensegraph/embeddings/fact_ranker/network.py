"""A small neural network that scores each row of a query, given the query's context and relation.

It has two hidden layers, and a linear part whose weights differ by relation. It is written in NumPy with its
own gradients, so that neither training nor a query has to import PyTorch.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from sensegraph.core.disk_array import AnyArray, Array
from sensegraph.core.progress import progress

HIDDEN, SECOND = 64, 32
BATCH, RATE, DECAY = 32, 0.004, 0.05
STEPS, FEWEST_EPOCHS, MOST_EPOCHS = 1500, 4, 10
"""Training aims at `STEPS` steps, within these numbers of passes."""
SAMPLED_ROWS = 50_000
BY_RELATION = ("relation_bias", "relation_linear")
"""The parameters that have a row for each relation and direction."""


class Examples(NamedTuple):
    """Queries to learn from. The arrays are as in a `Batch`, and the rows may be on disk."""

    relations: Array
    rows: AnyArray
    context: Array
    offsets: Array
    labels: Array

    def take(self, places: Array) -> "Examples":
        return Examples._make(each[places] for each in self)


Slope = Callable[[Array, Array], Array]
"""Returns the gradient of a loss, given the scores and the labels."""


def softmax(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Array = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(logits: Array) -> Array:
    probabilities: Array = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return probabilities


def listwise(scores: Array, labels: Array) -> Array:
    """The slope of the cross-entropy of a softmax over each query's rows. A label counts right answers."""
    slopes: Array = softmax(scores) * labels.sum(axis=1, keepdims=True) - labels
    return slopes


def logistic(scores: Array, labels: Array) -> Array:
    slopes: Array = sigmoid(scores) - labels
    return slopes


class Network:
    def __init__(self, parameters: Mapping[str, Array]) -> None:
        self.parameters = dict(parameters)

    @classmethod
    def untrained(cls, prior: Array, context: int, relations: int, seed: int) -> "Network":
        """Returns a network that scores a row by its product with `prior`. A context has so many values."""
        random, width = np.random.default_rng(seed), len(prior)

        def weights(inputs: int, outputs: int) -> Array:
            return random.uniform(-1, 1, (inputs, outputs)) / math.sqrt(inputs)

        parameters = {
            **{"row": weights(width, HIDDEN), "context": weights(context, HIDDEN), "bias": np.zeros(HIDDEN)},
            **{"second": weights(HIDDEN, SECOND), "second_bias": np.zeros(SECOND), "out": np.zeros(SECOND)},
            **{"linear": prior, "row_mean": np.zeros(width), "row_scale": np.ones(width)},
            **{"context_mean": np.zeros(context), "context_scale": np.ones(context)},
            "relation_bias": np.zeros((relations, HIDDEN)),
            "relation_linear": np.zeros((relations, width)),
        }
        return cls({name: each.astype(np.float32) for name, each in parameters.items()})

    def renumbered(self, old: Array) -> "Network":
        """Returns the network for other relations, given each one's old number or −1."""
        moved = {name: self.parameters[name][old] * (old >= 0)[:, None] for name in BY_RELATION}
        return Network(self.parameters | moved)

    def scores(self, relations: Array, rows: Array, context: Array) -> Array:
        return self._forward(relations, rows, context)[0]

    def gradients(self, batch: Examples, slope: Slope) -> dict[str, Array]:
        """Returns the gradient of the mean loss for each parameter that is trained."""
        scores, (rows, context, first, second) = self._forward(batch.relations, batch.rows[:], batch.context)
        own, count = self.parameters, len(scores)
        out = (slope(scores + batch.offsets, batch.labels) / count).astype(np.float32)
        to_second = out.reshape(-1, 1) * own["out"] * (second > 0)
        to_first = to_second @ own["second"].T * (first > 0)
        by_query, linear = to_first.reshape(count, -1, HIDDEN).sum(axis=1), (out[:, None] @ rows)[:, 0]
        found = {name: np.zeros_like(own[name]) for name in BY_RELATION}
        np.add.at(found["relation_bias"], batch.relations, by_query)
        np.add.at(found["relation_linear"], batch.relations, linear)
        return found | {
            **{"row": rows.reshape(len(first), -1).T @ to_first, "context": context.T @ by_query},
            **{"bias": by_query.sum(axis=0), "linear": linear.sum(axis=0), "out": out.ravel() @ second},
            **{"second": first.T @ to_second, "second_bias": to_second.sum(axis=0)},
        }

    def fit(self, examples: Examples, slope: Slope, seed: int, task: str) -> "Network":
        """Trains an untrained network in place with AdamW, and returns it."""
        self._standardise(examples)
        random, count = np.random.default_rng(seed), len(examples.labels)
        batches = math.ceil(count / BATCH)
        epochs = int(np.clip(STEPS // batches, FEWEST_EPOCHS, MOST_EPOCHS))
        moments = {name: np.zeros((2, *each.shape), np.float32) for name, each in self.parameters.items()}
        with progress(task, steps := epochs * batches, " steps") as advance:
            for step in range(steps):
                if step % batches == 0:
                    parts = np.array_split(random.permutation(count), batches)
                rate = RATE * min(10 * (step + 1) / steps, 1 - step / steps)
                for name, gradient in self.gradients(examples.take(parts[step % batches]), slope).items():
                    (mean, square), values = moments[name], self.parameters[name]
                    mean += 0.1 * (gradient - mean)
                    square += 0.002 * (gradient * gradient - square)
                    values *= 1 - rate * DECAY
                    bias = math.sqrt(1 - 0.998 ** (step + 1)) / (1 - 0.9 ** (step + 1))
                    values -= rate * bias * mean / (np.sqrt(square) + 1e-8)
                    # Without this, the means of rare relations shrink to subnormal numbers, which are slow.
                    mean[np.abs(mean) < 1e-20] = 0
                advance(1)
        return self

    def _standardise(self, examples: Examples) -> None:
        """Gives inputs like these a mean of 0 and a spread of about 1. One that never varies is ignored."""
        own, count = self.parameters, len(examples.labels)
        sample = examples.take(np.arange(0, count, count * examples.labels.shape[1] // SAMPLED_ROWS + 1))
        for name, values in (
            ("row", sample.rows[:][np.isfinite(sample.offsets)]),
            ("context", examples.context),
        ):
            spread = values.std(axis=0, dtype=np.float64)
            own[f"{name}_mean"][:] = values.mean(axis=0, dtype=np.float64)
            own[f"{name}_scale"][:] = np.where(spread > 1e-4, 1 / (spread + 0.1), 0)
        own["linear"] /= np.where(own["row_scale"] > 0, own["row_scale"], 1)

    def _forward(self, relations: Array, rows: Array, context: Array) -> tuple[Array, tuple[Array, ...]]:
        own, count = self.parameters, len(rows)
        rows = ((rows - own["row_mean"]) * own["row_scale"]).clip(-8, 8)
        context = ((context - own["context_mean"]) * own["context_scale"]).clip(-8, 8)
        first = (rows.reshape(-1, rows.shape[2]) @ own["row"]).reshape(count, -1, HIDDEN)
        first += (context @ own["context"] + own["bias"] + own["relation_bias"][relations])[:, None]
        first = np.maximum(first, 0, out=first).reshape(-1, HIDDEN)
        second = np.maximum(first @ own["second"] + own["second_bias"], 0)
        linear = rows @ (own["linear"] + own["relation_linear"][relations])[..., None]
        return (second @ own["out"]).reshape(count, -1) + linear[..., 0], (rows, context, first, second)
