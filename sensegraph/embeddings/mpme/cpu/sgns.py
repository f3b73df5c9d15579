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
    """Allocates a step's buffers: for its input vectors, for the change to their mean and for their errors.

    The errors have one more row, which holds the targets' signs.
    """
    buffers = np.zeros((inputs + 1) * width + SIMD_WIDTH, np.float32)
    skip = -(buffers.ctypes.data // 4) % SIMD_WIDTH  # Aligned, so that no load spans two cache lines.
    rows = buffers[np.int64(skip) :][: (inputs + 1) * width].reshape(inputs + 1, width)
    return rows[1:], rows[:1], np.zeros((inputs + 1, SIMD_WIDTH), np.float32)


@inlined
def skip_gram_step(
    table: Any,
    rows: Any,
    count: int,
    outputs: Any,
    targets: Any,
    step: int,
    rate: float,
    buffers: Any,
    coming: Any,
) -> Any:
    """Trains each of the first `count` rows to predict `targets[step, 0]` against the rest of that row.

    Returns the loss. `coming` holds rows of `table` that the next step will need.
    """
    inputs, _, errors = buffers
    for i in range(count):
        for column in range(0, table.shape[1], SIMD_WIDTH):
            store(inputs, i, column, load(table, rows[i], column))
    return _predict(inputs, errors, table, rows, count, outputs, targets, step, rate, coming)


@inlined
def mean_step(
    table: Any,
    rows: Any,
    count: int,
    outputs: Any,
    targets: Any,
    step: int,
    rate: float,
    output_rate: float,
    buffers: Any,
) -> Any:
    """Trains the mean of the first `count` rows to predict `targets[step, 0]`, as CBOW does."""
    inputs, change, errors = buffers
    share = splat(1 / count)
    for column in range(0, table.shape[1], SIMD_WIDTH):
        mean = splat(0)
        for i in range(count):
            mean = fma(share, load(table, rows[i], column), mean)
        store(inputs, 0, column, mean)
        store(change, 0, column, splat(0))
    loss = _predict(inputs, errors, change, (0,), 1, outputs, targets, step, output_rate, (0,))
    share = splat(rate / output_rate / count)
    for i in range(count):
        for column in range(0, table.shape[1], SIMD_WIDTH):
            add(table, rows[i], column, fma(share, load(change, 0, column), splat(0)))
    return loss


@inlined
def _block(targets: Any, step: int, first: int) -> Any:
    """Returns `BLOCK` of a step's targets. A short last block is filled up by repeating its last row."""
    last = targets.shape[1] - 1
    a, b, c = targets[step, first], targets[step, min(first + 1, last)], targets[step, min(first + 2, last)]
    d, e = targets[step, min(first + 3, last)], targets[step, min(first + 4, last)]
    return a, b, c, d, e, targets[step, min(first + 5, last)]


@inlined
def _prefetch(outputs: Any, block: Any, table: Any, rows: Any, column: int) -> None:
    """Prefetches one cache line of each of a block's outputs, and of each of these rows of the table."""
    for k in range(BLOCK):
        prefetch(outputs, block[k], column)
    for k in range(len(rows)):
        prefetch(table, rows[k], column)


@inlined
def _predict(
    inputs: Any,
    errors: Any,
    table: Any,
    rows: Any,
    count: int,
    outputs: Any,
    targets: Any,
    step: int,
    rate: float,
    coming: Any,
) -> Any:
    """Updates the targets' rows, adds each input's change to its row of `table`, and returns the loss.

    A target's sign is 1 for the true one, −1 for a negative and 0 for one to skip. The loss is the sum of
    log(1 + exp(−sign · score)). Those terms are multiplied up in `pending`, so that few logarithms are taken.

    The next step's rows are prefetched a column at a time, between the products. A CPU can wait for only a
    dozen cache lines at once, so prefetching whole rows would stall it nearly as long as the misses do.
    """
    loss, pending, last, zero, one = 0.0, 1.0, targets.shape[1] - 1, splat(0), splat(1)
    for first in range(0, last + 1, BLOCK):
        for k in range(BLOCK):
            at = first + k
            errors[-1, k] = 1 if at == 0 else 0 if at > last or targets[step, at] == targets[step, 0] else -1
        a, b, c, d, e, f = _block(targets, step, first)
        upcoming, prefetched = _block(targets, min(step + 1, len(targets) - 1), first), 0
        for i in range(count):
            if prefetched < outputs.shape[1]:
                _prefetch(outputs, upcoming, table, coming, prefetched)
                prefetched += SIMD_WIDTH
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
            if column >= prefetched:
                _prefetch(outputs, upcoming, table, coming, column)
            oa, ob, oc = load(outputs, a, column), load(outputs, b, column), load(outputs, c, column)
            od, oe, of = load(outputs, d, column), load(outputs, e, column), load(outputs, f, column)
            sa = sb = sc = sd = se = sf = zero
            for i in range(count):
                x = load(inputs, i, column)
                ea, eb, ec = splat(errors[i, 0]), splat(errors[i, 1]), splat(errors[i, 2])
                ed, ee, ef = splat(errors[i, 3]), splat(errors[i, 4]), splat(errors[i, 5])
                change = fma(ec, oc, fma(eb, ob, fma(ea, oa, zero)))
                add(table, rows[i], column, fma(ef, of, fma(ee, oe, fma(ed, od, change))))
                sa, sb, sc = fma(ea, x, sa), fma(eb, x, sb), fma(ec, x, sc)
                sd, se, sf = fma(ed, x, sd), fma(ee, x, se), fma(ef, x, sf)
            add(outputs, a, column, sa)
            add(outputs, b, column, sb)
            add(outputs, c, column, sc)
            add(outputs, d, column, sd)
            add(outputs, e, column, se)
            add(outputs, f, column, sf)
    return loss + math.log(pending)
