"""Builds what MPME trains on: the vocabularies, the shards of text and the link graph."""

from collections.abc import Container, Iterable
from typing import IO

import numpy as np
from scipy import sparse

from sensegraph.core.id_map import IdMap
from sensegraph.core.records import Outlinks
from sensegraph.core.vectors import Array
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.mpme.settings import MpmeSettings
from sensegraph.embeddings.mpme.shards import ENTITY, WRITTEN, ShardFile
from sensegraph.text.segments import TokenizedArticle


class Corpus:
    """The tokenized articles, the undirected link graph and the vocabularies of words, senses and entities.

    The shards number every word and entity, however rare. `word_rows`, `sense_rows` and `entity_rows`
    map those numbers to rows of the model, or to −1 for what gets no vector.

    Each rank is given its share of the articles, and all outlinks. The rows come out the same on all ranks.
    """

    def __init__(
        self,
        articles: Iterable[TokenizedArticle],
        outlinks: Iterable[Outlinks],
        shard_file: IO[bytes],
        settings: MpmeSettings,
        changed: Container[str] = (),
        ranks: ProcessGroup = SINGLE_PROCESS,
    ) -> None:
        entities = IdMap()
        written = ShardFile(articles, shard_file, entities, settings.later_mentions, changed)
        self.shards = written.shards

        occurrences = np.zeros(len(written.words), np.int64)
        anchors, mentions = np.zeros((2, len(entities)), np.int64)
        for shard in self.shards:
            np.add.at(occurrences, shard.tokens, 1)
            np.add.at(anchors, shard.anchors[:, ENTITY], shard.anchors[:, WRITTEN])
            np.add.at(mentions, shard.anchors[:, ENTITY], 1)
        if ranks.world_size > 1:
            [occurrences] = _totals(written.words, [occurrences], ranks)
            anchors, mentions = _totals(entities, [anchors, mentions], ranks)
        links = _undirected(outlinks, entities)
        anchors, mentions = np.pad([anchors, mentions], ((0, 0), (0, len(entities) - len(anchors))))
        self.tokens = int(occurrences.sum())
        self.words, self.word_rows = written.words.select(occurrences, settings.min_count)
        self.word_counts = _by_row(occurrences, self.word_rows)
        self.senses, self.sense_rows = entities.select(anchors * bool(self.words), settings.min_anchors)
        self.sense_counts = _by_row(mentions, self.sense_rows)

        degrees = np.diff(links.indptr)
        # With no anchor, and no neighbour that has a vector, an entity would keep its random start.
        trainable = (links @ (degrees >= settings.min_links)) | (mentions * bool(self.words) > 0)
        self.entities, self.entity_rows = entities.select(degrees * trainable, settings.min_links)
        self.entity_mentions = _by_row(mentions, self.entity_rows)
        kept = _by_row(np.arange(len(entities)), self.entity_rows)
        self.links = links[kept][:, kept]
        self.links.sort_indices()


def _totals(id_map: IdMap, counts: list[Array], ranks: ProcessGroup) -> Array:
    """Returns each key's counts summed over all ranks, and adds the other ranks' keys to `id_map`."""
    own = zip(list(id_map), *(each.tolist() for each in counts), strict=True)
    numbered = ((id_map[key], *its) for key, *its in ranks.all_gather_rows(own, tuple))
    rows: Array = np.fromiter(numbered, np.dtype((np.int64, 1 + len(counts))))
    totals = np.zeros((len(id_map), len(counts)), np.int64)
    np.add.at(totals, rows[:, 0], rows[:, 1:])
    return totals.T


def _by_row(values: Array, rows: Array) -> Array:
    """Moves `values[i]` to position `rows[i]`, and drops the values whose row is −1."""
    ordered = np.empty((rows >= 0).sum(), values.dtype)
    ordered[rows[rows >= 0]] = values[rows >= 0]
    return ordered


def _undirected(outlinks: Iterable[Outlinks], entities: IdMap) -> sparse.csr_array:
    """Returns the symmetric adjacency matrix. Most entities have no article, so a link trains both ends."""
    heads, tails = [], [np.empty(0, np.int32)]
    for entity, targets in outlinks:
        heads.append(entities[entity])
        tails.append(entities.numbers(targets))
    rows = np.repeat(np.array(heads, np.int32), [len(targets) for targets in tails[1:]])
    directed = sparse.csr_array(
        (np.ones(len(rows), bool), (rows, np.concatenate(tails))), (len(entities),) * 2
    )
    return sparse.csr_array(directed + directed.T)
