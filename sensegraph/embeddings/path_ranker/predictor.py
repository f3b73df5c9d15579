"""Fills blanks with a stored run, and the facts that the graph holds now."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise

import numpy as np

from sensegraph.core import keys
from sensegraph.core.disk_array import AnyArray, Array, row_slices, slices
from sensegraph.core.packed import InvertedIndex, PackedList, pack_indexes
from sensegraph.core.packed_keys import PackedKeys, batched
from sensegraph.core.records import Blank, Edges, Known, Route
from sensegraph.core.scoring import energy_matrix, half_square
from sensegraph.core.storage import IN_MEMORY, Storage
from sensegraph.core.vectors import unpack_keys
from sensegraph.embeddings.path_ranker.features import (
    ABSENT_HOP,
    BlankFeatures,
    KnowledgeGraph,
    Paths,
    relation_rows,
)
from sensegraph.embeddings.path_ranker.inference import TABLES, RankerInference, centred_tables
from sensegraph.embeddings.pattern_encoders import Encoder

_TAKEN_AS_STORED = ("relation", "ranker", "network.", "doc2vec_")
"""The beginnings of the names of those arrays of a run that do not depend on the graph's entities."""


def predictor_arrays(
    state: Mapping[str, AnyArray], entities: Iterable[Known], storage: Storage = IN_MEMORY
) -> dict[str, AnyArray]:
    """Returns all that a `Predictor` needs of a run's state and of the graph's entities, ready to be cached.

    The arrays cover the entities that the run has a vector for, by any key.
    """
    stored = PackedKeys(state["entities"])
    now, kept, offered = np.full(len(stored), -1, np.int32), [np.empty(0, np.int32)], [np.empty(0, bool)]

    def held() -> Iterator[Known]:
        count = 0
        for batch in batched(entities):
            spellings = list(map(_keys, batch))
            rows = stored.find(chain.from_iterable(spellings))
            owners = np.repeat(np.arange(len(batch)), list(map(len, spellings)))[rows >= 0]
            rows = rows[rows >= 0]
            places, firsts, numbers = np.unique(owners, return_index=True, return_inverse=True)
            now[rows] = count + numbers
            found = [batch[at] for at in places.tolist()]
            kept.append(rows[firsts])
            offered.append(np.array([each.kind is None for each in found], bool))
            count += len(found)
            yield from found
        stored.forget_index()

    arrays = KnowledgeGraph.pack(held(), unpack_keys(state["relations"][:]), storage)
    known, rows = PackedList("known", arrays, Known._make), np.concatenate(kept)
    arrays |= pack_indexes(["rows"], (("rows", each.id, 0, row) for row, each in enumerate(known)), storage)
    for name in filter(state.__contains__, TABLES):
        table = state[name]
        parts = slices(len(rows), 4 * table.shape[1])
        arrays[name] = storage.joined(table[rows[part]].astype(np.float32, copy=False) for part in parts)
    return {
        **arrays,
        **centred_tables(arrays, storage),
        **{name: state[name][:] for name in state if name.startswith(_TAKEN_AS_STORED)},
        "halves": storage.mapped(half_square, arrays["entity"]),
        "offered": np.concatenate(offered),
        "sentence_pairs": now[state["sentence_pairs"][:]]
        if "sentence_pairs" in state
        else np.empty((0, 2), np.int32),
    }


class Rows(Mapping[str, int]):
    """Maps an entity's id to its row, without holding the ids in memory."""

    def __init__(self, arrays: Mapping[str, AnyArray]) -> None:
        self._index, self._known = InvertedIndex("rows", arrays), PackedList("known", arrays, Known._make)
        self.find = self._index.first_numbers
        """Returns the row of each id, or −1 if it has none."""

    def __getitem__(self, id: str) -> int:
        if not len(rows := self._index[id]):
            raise KeyError(id)
        return int(rows[0])

    def __iter__(self) -> Iterator[str]:
        return (each.id for each in self._known)

    def __len__(self) -> int:
        return len(self._known)


class Predictor:
    """Scores entities for blanks, with the result of `predictor_arrays`, whose `TABLES` may be on disk.

    `rows` maps an entity's id to its column in the scores, and `offered` says which may be an answer.
    """

    def __init__(
        self,
        arrays: Mapping[str, AnyArray],
        edges: Callable[[Sequence[str]], list[Edges]],
        encoder: Encoder | None,
        network: Callable[[Array], Array] | None,
        translation_weight: float,
    ) -> None:
        """`edges` reads the facts of entities, and `network` turns an encoded pattern into a translation.

        A run that was trained without sentences has no network, and no encoder unless that is pretrained.
        """
        self._arrays, self.rows, self.offered = arrays, Rows(arrays), arrays["offered"][:]
        relations = unpack_keys(arrays["relations"][:])
        self._relation_rows, self._edges = relation_rows(relations), edges
        self._relations = list(self._relation_rows)
        self.knowledge = KnowledgeGraph(arrays, relations, self._adjacent)
        self.encoder, self._network, self._translation_weight = encoder, network, translation_weight
        self._ranker = RankerInference(arrays, self.knowledge.facts) if network else None
        self.has_sentences = network is not None

    @cached_property
    def trained_pairs(self) -> set[frozenset[int]]:
        """The pairs of rows that occur together in a training sentence. An entity that is gone has row −1."""
        return set(map(frozenset, self._arrays["sentence_pairs"][:].tolist()))

    def trust(self, blank: Blank) -> float:
        """Returns how far the trained ranker can be relied on for a blank, from 0 to under 1."""
        return self._ranker.familiarity(blank) if self._ranker else 0

    def ranked(self, case: BlankFeatures) -> tuple[Array, Array]:
        """Returns the trained ranker's log-probability of each entity, and its score of each path."""
        assert self._ranker and self.encoder
        [scores], path_scores = self._ranker([case], self.encoder([case.blank.pattern]))
        if self._translation_weight:
            scores += self._translation_weight * self.translated(case.blank)
        return self.normalised(scores, case.blank.known), path_scores

    def translated(self, blank: Blank) -> Array:
        """Returns each entity's log-probability by the translation f(s) of the blank's pattern."""
        assert self._network and self.encoder
        [translation] = self._network(self.encoder([blank.pattern]))
        return self._nearest(blank.known, -translation if blank.asks_subject else translation)

    def predicted(self, known: int, relation: int) -> Array:
        """Returns each entity's log-probability of being the tail of a directed relation, by the vectors."""
        return self._nearest(known, self._arrays["relation"][relation : relation + 1][0])

    def normalised(self, scores: Array, known: int) -> Array:
        """Turns scores into log-probabilities, in place. The known entity and those not offered get −∞."""
        if np.count_nonzero(self.offered) > 1:
            scores[~self.offered] = -np.inf
        scores[known] = -np.inf
        if np.isfinite(highest := scores.max()):
            scores -= highest
            scores -= np.log(sum(np.exp(scores[part]).sum() for part in slices(len(scores), 4)))
        return scores

    def best(self, scores: Array, known: int, k: int) -> list[int]:
        """Returns the rows of the `k` best answers to one blank. In a tie, the lower row comes first."""
        best = np.empty(0, np.int64)
        for part in slices(len(scores), 8):
            rows = part.start + np.flatnonzero(self.offered[part])
            rows = np.concatenate([best, rows[rows != known]])
            if len(rows) > k:
                own = -scores[rows]
                rows = rows[~(own > np.partition(own, k - 1)[k - 1])]
            best = rows[np.argsort(-scores[rows], kind="stable")[:k]]
        chosen: list[int] = best.tolist()
        return chosen

    def reason(self, known: int, entity: int, paths: Paths, path_scores: Array) -> Route | None:
        """Returns the best-scoring path to the entity, or None if no path leads there."""
        if not len(leading := np.flatnonzero(paths.entities[:, 1] == entity)):
            return None
        best = leading[np.argmax(path_scores[leading])]
        hops = paths.roles[best] != ABSENT_HOP
        return Route(
            [self._relations[row] for row in paths.relations[best, hops]],
            self._ids([known, *paths.entities[best, hops]]),
        )

    def _nearest(self, known: int, translation: Array) -> Array:
        vectors, halves = self._arrays["entity"], self._arrays["halves"]
        point, scores = vectors[known : known + 1] + translation, np.empty(len(self.rows), np.float32)
        for part in row_slices(vectors):
            scores[part] = -energy_matrix(point, vectors[part], halves[part])[0]
        return self.normalised(scores, known)

    def _ids(self, rows: Iterable[int]) -> list[str]:
        return [self.knowledge.entities[row].id for row in rows]

    def _adjacent(self, rows: Sequence[int]) -> list[Array]:
        """Reads the entities' facts as `Adjacent` describes, without those that the run has no rows for."""
        edges = self._edges(self._ids(rows)) if rows else []
        both = np.stack(
            [
                np.array(
                    [self._relation_rows.get(each, -1) for names, _ in edges for each in names], np.int64
                ),
                self.rows.find([id for _, others in edges for id in others]),
            ]
        )
        found = []
        for start, end in pairwise(accumulate((len(others) for _, others in edges), initial=0)):
            numbered = both[:, start:end]
            numbered = numbered[:, numbered.min(axis=0) >= 0]
            found.append(numbered.T[np.lexsort(numbered[::-1])])
        return found


def _keys(entity: Known) -> list[str]:
    """Returns every key under which an earlier run may have stored the entity."""
    titles = filter(None, [entity.title, *entity.redirects])
    return [entity.id, *entity.identifiers, *map(keys.of_title, titles)]
