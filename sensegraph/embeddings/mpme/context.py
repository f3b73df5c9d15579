"""Computes each sense's context centre: the mean, over its anchors, of the mean word vector around each."""

from typing import Any

import numpy as np

from sensegraph.core.vectors import Array
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.jit import compiled
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.shards import END, ENTITY, START, WRITTEN


def context_centres(corpus: Corpus, words: Array, window: int, ranks: ProcessGroup = SINGLE_PROCESS) -> Array:
    """Returns a row for each sense. It is zero if no word in the windows of its anchors has a vector."""
    sums = np.zeros((len(corpus.senses), words.shape[1]), np.float32)
    counts = np.zeros(len(sums), np.int64)
    for shard in corpus.shards:
        rows = corpus.word_rows[shard.tokens]
        _add_contexts(rows, shard.article_ends, shard.anchors, corpus.sense_rows, words, window, sums, counts)
    ranks.all_reduce(sums)
    ranks.all_reduce(counts)
    sums /= np.maximum(counts, 1)[:, None]
    return sums


@compiled
def _add_contexts(
    rows: Any, ends: Any, anchors: Any, sense_rows: Any, words: Any, window: int, sums: Any, counts: Any
) -> None:
    """Adds the mean word vector around each of a shard's anchors to its sense's sum, and counts the anchor.

    Only the anchors that editors wrote count, and not the later mentions that we linked.
    """
    around = np.empty(2 * window, np.int32)
    for anchor in anchors:
        sense, start, end = sense_rows[anchor[ENTITY]], anchor[START], anchor[END]
        if sense < 0 or not anchor[WRITTEN]:
            continue
        article = np.searchsorted(ends, start, side="right")
        found = 0
        for at in range(
            max(start - window, ends[article - 1] if article else 0), min(end + window, ends[article])
        ):
            if rows[at] >= 0 and not start <= at < end:
                around[found] = rows[at]
                found += 1
        for word in around[:found]:
            share = np.float32(1 / found)
            for column in range(words.shape[1]):
                sums[sense, column] += share * words[word, column]
        counts[sense] += found > 0
