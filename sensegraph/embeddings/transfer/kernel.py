"""One step of the knowledge loss on the CPU: the loss, its gradients and Adagrad's update, in one function.

It follows `Softmax.knowledge` in `losses.py` and `Optimizer.step`. A fact's *point* is p = h + r. Its *score*
for an answer a is ½‖p‖² − ½‖p − a‖², which has the same softmax as the negated energy. For a negative n that
is p·n − ½‖n‖², so all those scores are one matrix product, once each p has a 1 appended and each n −½‖n‖².
"""

import math
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from sensegraph.core.vectors import Array
from sensegraph.embeddings.jit import compiled
from sensegraph.embeddings.matmul import matmul
from sensegraph.embeddings.simd import (
    SIMD_WIDTH,
    aligned_zeros,
    exp,
    fma,
    largest,
    load,
    maximum,
    mul,
    prefetch,
    splat,
    store,
    total,
)

EPSILON = 1e-10
"""What Adagrad adds to the root of a sum of squares."""
BLOCK = 64
"""How many facts are scored at a time, so that their scores stay in the CPU's cache."""
MAX_EXPONENT = 40.0
"""No answer counts as less than e⁻⁴⁰ times as likely as the best, since CPUs are slow on subnormal floats."""
FREE = -1

# Numba vectorises a sum only if it may reorder the terms.
_vectorised = partial(compiled, fastmath={"reassoc", "contract"})


class Scratch(NamedTuple):
    """One thread's buffers. A *key* is an entity's row, or a relation's row plus the number of entities."""

    negatives: Array
    transposed: Array
    """The negatives again, as columns."""
    negative_gradients: Array
    points: Array
    scores: Array
    """A block's scores for the negatives, and later their probabilities."""
    expected: Array
    """For each fact in a block, the sum of the negatives weighted by their probabilities."""
    facts: Array
    """For each fact in a block, the score of its tail and that of its head as an answer."""
    slots: Array
    """A hash table of the keys that have a gradient, as rows of [key, row in `gradients`]."""
    keys: Array
    """The number of keys that have a gradient, and then those keys."""
    gradients: Array

    @classmethod
    def of(cls, batch_size: int, negatives: int, dim: int) -> Self:
        # One more vector of columns keeps a power of two from mapping all rows to the same cache sets.
        columns, keys = negatives + SIMD_WIDTH, 3 * batch_size + negatives
        return cls(
            aligned_zeros(columns, dim + 1),
            aligned_zeros(dim + 1, columns),
            aligned_zeros(columns, dim + 1),
            aligned_zeros(BLOCK, dim + 1),
            aligned_zeros(BLOCK, columns),
            aligned_zeros(BLOCK, dim),
            np.zeros((BLOCK, 2), np.float32),
            np.full((2 << keys.bit_length(), 2), FREE),
            np.zeros(1 + keys, np.int64),
            aligned_zeros(keys, dim),
        )


@_vectorised
def knowledge_step(
    facts: Any, negatives: Any, tables: Any, regularisation: float, weight: float, rate: float, scratch: Any
) -> Any:
    """Takes an Adagrad step on rows of [head, relation, tail], and returns their summed loss before it.

    `tables` holds the entities, the relations and their two sums of squares. The loss's gradient is
    multiplied by `weight`.
    """
    entity, relation, _, _ = tables
    vectors, transposed, negative_gradients, points, scores, expected, own, slots, keys, gradients = scratch
    dim, drawn, half = entity.shape[1], len(negatives), np.float32(0.5)
    loss: Any = 0.0
    decay = np.float32(2 * regularisation)
    for j in range(drawn):
        row, square = negatives[j], np.float32(0)
        for d in range(dim):
            vectors[j, d] = entity[row, d]
            square += vectors[j, d] * vectors[j, d]
        vectors[j, dim] = -half * square
    for d in range(dim + 1):
        for j in range(drawn):
            transposed[d, j] = vectors[j, d]

    for first in range(0, len(facts), BLOCK):
        count = min(BLOCK, len(facts) - first)
        for i in range(count):
            h, r, t = facts[first + i, 0], facts[first + i, 1], facts[first + i, 2]
            tail_score = head_score = squares = np.float32(0)
            for d in range(dim):
                head, tail = entity[h, d], entity[t, d]
                points[i, d] = point = head + relation[r, d]
                tail_score += tail * (point - half * tail)
                head_score += head * (point - half * head)
                squares += head * head + tail * tail
            points[i, dim], own[i, 0], own[i, 1] = 1, tail_score, -np.inf if h == t else head_score
            loss += regularisation * squares
        matmul(scores, points, transposed, count, dim + 1, drawn, False)
        for i in range(count):
            ahead = first + BLOCK + i
            if ahead < len(facts):
                for d in range(0, dim, SIMD_WIDTH):
                    prefetch(entity, facts[ahead, 0], d)
                    prefetch(entity, facts[ahead, 2], d)
            loss += _softmax(scores, own, i, negatives, facts[first + i, 2])
        matmul(expected, scores, vectors, count, drawn, dim, False)
        matmul(negative_gradients, scores.T, points, drawn, count, dim + 1, first > 0)
        for i in range(count):
            h, r, t = facts[first + i, 0], facts[first + i, 1], facts[first + i, 2]
            missed, mistaken = np.float32(1) - own[i, 0], own[i, 1]
            at = _slot(slots, keys, len(entity) + r)
            for d in range(dim):
                # This makes it the relation's gradient, which is most of the head's too.
                expected[i, d] += mistaken * entity[h, d] - missed * entity[t, d]
            for d in range(dim):
                gradients[at, d] += expected[i, d]
            at = _slot(slots, keys, np.int64(h))
            for d in range(dim):
                gradients[at, d] += expected[i, d] + mistaken * relation[r, d] + decay * entity[h, d]
            at = _slot(slots, keys, np.int64(t))
            for d in range(dim):
                gradients[at, d] += missed * (entity[t, d] - points[i, d]) + decay * entity[t, d]

    for j in range(drawn):
        # The points' appended 1 has summed the negative's probabilities.
        at, chances = _slot(slots, keys, negatives[j]), negative_gradients[j, dim]
        for d in range(dim):
            gradients[at, d] += negative_gradients[j, d] - chances * vectors[j, d]
    _adagrad(tables, keys, gradients, np.float32(weight), np.float32(rate))
    for slot in range(len(slots)):
        slots[slot, 0] = FREE
    keys[0] = 0
    return loss


@compiled
def _softmax(scores: Any, own: Any, i: int, negatives: Any, tail: int) -> Any:
    """Turns row i of `scores` and of `own` into probabilities, and returns the fact's cross-entropy."""
    for j in range(len(negatives)):
        scores[i, j] = -np.float32(np.inf) if negatives[j] == tail else scores[i, j]
    for j in range(len(negatives), scores.shape[1]):
        scores[i, j] = -np.inf
    tail_score, head_score = own[i, 0], own[i, 1]
    highest = splat(max(tail_score, head_score))
    for j in range(0, len(negatives), SIMD_WIDTH):
        highest = maximum(highest, load(scores, i, j))
    shift, sums, one = largest(highest), splat(0), splat(1)
    for j in range(0, len(negatives), SIMD_WIDTH):
        exps = exp(fma(load(scores, i, j), one, splat(-shift)), MAX_EXPONENT)
        store(scores, i, j, exps)
        sums = fma(exps, one, sums)
    of_tail, of_head = math.exp(tail_score - shift), math.exp(head_score - shift)
    whole = total(sums) + of_tail + of_head
    for j in range(0, len(negatives), SIMD_WIDTH):
        store(scores, i, j, mul(load(scores, i, j), splat(1 / whole)))
    own[i, 0], own[i, 1] = of_tail / whole, of_head / whole
    return shift - tail_score + math.log(whole)


@compiled
def _slot(slots: Any, keys: Any, key: int) -> Any:
    """Returns the row in which a key's gradients are added up. A new key gets the next free row."""
    slot = (key * 2654435761 >> 8) & (len(slots) - 1)
    while slots[slot, 0] != key:
        if slots[slot, 0] == FREE:
            slots[slot, 0], slots[slot, 1] = key, keys[0]
            keys[0] += 1
            keys[keys[0]] = key
        else:
            slot = (slot + 1) & (len(slots) - 1)
    return slots[slot, 1]


@compiled
def _adagrad(tables: Any, keys: Any, gradients: Any, weight: float, rate: float) -> None:
    """Applies each key's gradient to its row, and clears the gradient."""
    entity, relation, entity_sums, relation_sums = tables
    for at in range(keys[0]):
        key, ahead = keys[1 + at], keys[min(at + 3, keys[0])]
        if ahead < len(entity):
            for d in range(0, entity.shape[1], SIMD_WIDTH):
                prefetch(entity, ahead, d)
                prefetch(entity_sums, ahead, d)
        if key < len(entity):
            _update(entity, entity_sums, key, gradients, at, weight, rate)
        else:
            _update(relation, relation_sums, key - len(entity), gradients, at, weight, rate)


@compiled
def _update(table: Any, sums: Any, row: int, gradients: Any, at: int, weight: float, rate: float) -> None:
    for d in range(table.shape[1]):
        gradient, gradients[at, d] = weight * gradients[at, d], 0
        sums[row, d] = squares = sums[row, d] + gradient * gradient
        table[row, d] -= rate * gradient / (math.sqrt(squares) + np.float32(EPSILON))
