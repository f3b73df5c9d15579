"""One step of skip-gram with negative sampling (SGNS), in place and without locks.

It follows the gradients of the losses in `mpme/model.py`. A step's inputs share their negatives, which makes
it one small matrix product (Ji et al. 2016).
"""

import math
from typing import Any

import numpy as np

from sensegraph.embeddings.jit import compiled, inlined
from sensegraph.embeddings.simd import (
    SIMD_WIDTH,
    add,
    div,
    exp,
    fma,
    horizontal_sums,
    load,
    mul,
    prefetch,
    product,
    splat,
    store,
)

BLOCK = 6
"""How many targets are held in registers at once: a word and the usual five negatives."""
MAX_EXPONENT = 14.0
"""Scores are clamped to this, so that the product of six exponentials still fits in a float32."""


@compiled
def scratch(inputs: int, width: int) -> Any:
    """Allocates a step's buffers: for its input vectors, for their changes and for their errors.

    The errors have one more row, which holds the targets' signs.
    """
    buffers = np.zeros(2 * inputs * width + SIMD_WIDTH, np.float32)
    skip = -(buffers.ctypes.data // 4) % SIMD_WIDTH  # Aligned, so that no load spans two cache lines.
    rows = buffers[np.int64(skip) :][: 2 * inputs * width].reshape(2, inputs, width)
    return rows[0], rows[1], np.zeros((inputs + 1, SIMD_WIDTH), np.float32)


@inlined
def prefetch_row(table: Any, row: int) -> None:
    """Asks the CPU to start loading a row into its cache."""
    for column in range(0, table.shape[1], SIMD_WIDTH):
        prefetch(table, row, column)


@inlined
def skip_gram_step(
    table: Any, rows: Any, count: int, outputs: Any, targets: Any, rate: float, buffers: Any
) -> Any:
    """Trains each of the first `count` rows to predict `targets[0]` against the rest. Returns the loss."""
    inputs, changes, errors = buffers
    for i in range(count):
        for column in range(0, table.shape[1], SIMD_WIDTH):
            store(inputs, i, column, load(table, rows[i], column))
    loss = _predict(inputs, changes, errors, count, outputs, targets, rate)
    for i in range(count):
        for column in range(0, table.shape[1], SIMD_WIDTH):
            add(table, rows[i], column, load(changes, i, column))
    return loss


@inlined
def mean_step(
    table: Any,
    rows: Any,
    count: int,
    outputs: Any,
    targets: Any,
    rate: float,
    output_rate: float,
    buffers: Any,
) -> Any:
    """Trains the mean of the first `count` rows to predict `targets[0]`, as CBOW does. Returns the loss."""
    inputs, changes, errors = buffers
    share = splat(1 / count)
    for column in range(0, table.shape[1], SIMD_WIDTH):
        mean = splat(0)
        for i in range(count):
            mean = fma(share, load(table, rows[i], column), mean)
        store(inputs, 0, column, mean)
    loss = _predict(inputs, changes, errors, 1, outputs, targets, output_rate)
    share = splat(rate / output_rate / count)
    for i in range(count):
        for column in range(0, table.shape[1], SIMD_WIDTH):
            add(table, rows[i], column, fma(share, load(changes, 0, column), splat(0)))
    return loss


@inlined
def _predict(
    inputs: Any, changes: Any, errors: Any, count: int, outputs: Any, targets: Any, rate: float
) -> Any:
    """Updates the targets' rows, leaves in `changes` what to add to the inputs, and returns the loss.

    A target's sign is 1 for the true one, −1 for a negative and 0 for one to skip. The loss is the sum of
    log(1 + exp(−sign · score)). Those terms are multiplied up in `pending`, so that few logarithms are taken.
    """
    loss, pending, last, zero, one = 0.0, 1.0, len(targets) - 1, splat(0), splat(1)
    for first in range(0, len(targets), BLOCK):
        for k in range(BLOCK):
            at = first + k
            errors[-1, k] = 1 if at == 0 else 0 if at > last or targets[at] == targets[0] else -1
        # A short last block is filled up by repeating a row, whose sign of 0 keeps it from counting.
        a, b, c = targets[first], targets[min(first + 1, last)], targets[min(first + 2, last)]
        d, e, f = targets[min(first + 3, last)], targets[min(first + 4, last)], targets[min(first + 5, last)]
        for i in range(count):
            sa = sb = sc = sd = se = sf = zero
            for column in range(0, outputs.shape[1], SIMD_WIDTH):
                x = load(inputs, i, column)
                sa, sb = fma(x, load(outputs, a, column), sa), fma(x, load(outputs, b, column), sb)
                sc, sd = fma(x, load(outputs, c, column), sc), fma(x, load(outputs, d, column), sd)
                se, sf = fma(x, load(outputs, e, column), se), fma(x, load(outputs, f, column), sf)
            store(errors, i, 0, horizontal_sums((sa, sb, sc, sd, se, sf)))
        signs = load(errors, len(errors) - 1, 0)
        for i in range(count):
            exps = mul(exp(mul(load(errors, i, 0), mul(signs, splat(-1))), MAX_EXPONENT), mul(signs, signs))
            denominators = fma(exps, one, one)
            store(errors, i, 0, mul(div(exps, denominators), mul(signs, splat(rate))))
            pending *= product(denominators)
            if pending > 1e250:
                loss, pending = loss + math.log(pending), 1.0
        for column in range(0, outputs.shape[1], SIMD_WIDTH):
            oa, ob, oc = load(outputs, a, column), load(outputs, b, column), load(outputs, c, column)
            od, oe, of = load(outputs, d, column), load(outputs, e, column), load(outputs, f, column)
            sa = sb = sc = sd = se = sf = zero
            for i in range(count):
                x = load(inputs, i, column)
                ea, eb, ec = splat(errors[i, 0]), splat(errors[i, 1]), splat(errors[i, 2])
                ed, ee, ef = splat(errors[i, 3]), splat(errors[i, 4]), splat(errors[i, 5])
                change = load(changes, i, column) if first else zero
                change = fma(ec, oc, fma(eb, ob, fma(ea, oa, change)))
                store(changes, i, column, fma(ef, of, fma(ee, oe, fma(ed, od, change))))
                sa, sb, sc = fma(ea, x, sa), fma(eb, x, sb), fma(ec, x, sc)
                sd, se, sf = fma(ed, x, sd), fma(ee, x, se), fma(ef, x, sf)
            add(outputs, a, column, sa)
            add(outputs, b, column, sb)
            add(outputs, c, column, sc)
            add(outputs, d, column, sd)
            add(outputs, e, column, se)
            add(outputs, f, column, sf)
    return loss + math.log(pending)
