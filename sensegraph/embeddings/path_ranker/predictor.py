"""Fills blanks with a stored run, and the facts that the graph holds now."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from sensegraph.core import keys
from sensegraph.core.records import Blank, Edges, Known, Route
from sensegraph.core.scoring import energy_matrix, half_square
from sensegraph.core.vectors import Array, State, pack_keys, unpack_keys
from sensegraph.embeddings.path_ranker.features import ABSENT_HOP, KnowledgeGraph, Paths, relation_rows
from sensegraph.embeddings.path_ranker.inference import RankerInference, centred_tables
from sensegraph.embeddings.pattern_encoders import Encoder
from sensegraph.text import patterns

_TAKEN_AS_STORED = ("relation", "ranker", "network.", "doc2vec_")
"""The beginnings of the names of those arrays of a run that do not depend on the graph's entities."""


def predictor_arrays(state: Mapping[str, Array], entities: Iterable[Known]) -> State:
    """Returns all that a `Predictor` needs of a run's state and of the graph's entities, ready to be cached.

    The arrays cover the entities that the run has a vector for, by any key.
    """
    stored = {key: row for row, key in enumerate(unpack_keys(state["entities"]))}
    found = ((each, [stored[key] for key in _keys(each) if key in stored]) for each in entities)
    held = [(each, rows) for each, rows in found if rows]
    known, kept = [each for each, _ in held], [rows[0] for _, rows in held]
    now = np.full(len(stored), -1)
    for row, (_, rows) in enumerate(held):
        now[rows] = row
    arrays = {name: state[name][kept] for name in ("entity", "entity_names") if name in state}
    arrays |= {name: state[name] for name in state if name.startswith(_TAKEN_AS_STORED)}
    return {
        **arrays,
        **centred_tables(arrays),
        **KnowledgeGraph.pack(known, unpack_keys(state["relations"])),
        "entities": pack_keys(each.id for each in known),
        "offered": np.array([each.kind is None for each in known], bool),
        "sentence_pairs": now[state["sentence_pairs"]],
    }


class Predictor:
    """Scores entities for blanks, with the result of `predictor_arrays`.

    `rows` maps an entity's id to its column in the scores, and `offered` says which may be an answer.
    """

    def __init__(
        self,
        arrays: Mapping[str, Array],
        edges: Callable[[Sequence[str]], list[Edges]],
        encoder: Encoder,
        network: Callable[[Array], Array],
        translation_weight: float,
    ) -> None:
        """`edges` reads the facts of entities, and `network` turns an encoded pattern into a translation."""
        self._arrays, self._ids = arrays, unpack_keys(arrays["entities"])
        self.rows, self.offered = {id: row for row, id in enumerate(self._ids)}, arrays["offered"]
        relations = unpack_keys(arrays["relations"])
        self._relation_rows, self._edges = relation_rows(relations), edges
        self._relations = list(self._relation_rows)
        self.knowledge = KnowledgeGraph(arrays, relations, self._adjacent)
        self._encoder, self._network, self._translation_weight = encoder, network, translation_weight
        self._ranker = RankerInference(arrays, self.knowledge.facts)

    @cached_property
    def trained_pairs(self) -> set[frozenset[int]]:
        """The pairs of rows that occur together in a training sentence. An entity that is gone has row −1."""
        return set(map(frozenset, self._arrays["sentence_pairs"].tolist()))

    def understands(self, pattern: str) -> bool:
        """Says whether the encoder knows any of the pattern's words, or a relation's id holds one."""
        words = patterns.words(pattern)
        return any(self._encoder.knows(word) or self.knowledge.spells_a_relation(word) for word in words)

    def scores(self, blanks: Sequence[Blank], paths: Sequence[Paths] | None) -> tuple[Array, Array]:
        """Returns log-probabilities as [blank, entity], and the score of each path.

        Without paths, entities are ranked by the translation alone.
        """
        encoded = self._encoder([blank.pattern for blank in blanks])
        if paths is None:
            scores, path_scores = -self._energies(blanks, encoded), np.empty(0, np.float32)
        else:
            cases = list(map(self.knowledge.blank_features, blanks, paths))
            scores, path_scores = self._ranker(cases, encoded)
            if self._translation_weight:
                scores -= self._translation_weight * self._energies(blanks, encoded)
        if self.offered.sum() > 1:
            scores[:, ~self.offered] = -np.inf
        scores[np.arange(len(blanks)), [blank.known for blank in blanks]] = -np.inf
        scores -= scores.max(axis=1, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)), path_scores

    def reason(self, known: int, entity: int, paths: Paths, path_scores: Array) -> Route | None:
        """Returns the best-scoring path to the entity, or None if no path leads there."""
        if not len(leading := np.flatnonzero(paths.entities[:, 1] == entity)):
            return None
        best = leading[np.argmax(path_scores[leading])]
        hops = paths.roles[best] != ABSENT_HOP
        return Route(
            [self._relations[row] for row in paths.relations[best, hops]],
            [self._ids[row] for row in (known, *paths.entities[best, hops])],
        )

    def _energies(self, blanks: Sequence[Blank], encoded: Array) -> Array:
        """Returns the energy of each blank's translation with every entity."""
        vectors = self._arrays["entity"]
        signs = np.array([[-1 if blank.asks_subject else 1] for blank in blanks], np.float32)
        points = vectors[[blank.known for blank in blanks]] + signs * self._network(encoded)
        return energy_matrix(points, vectors, self._halves)

    @cached_property
    def _halves(self) -> Array:
        return half_square(self._arrays["entity"])

    def _adjacent(self, rows: Sequence[int]) -> list[Array]:
        """Reads the entities' facts as `Adjacent` describes, without those that the run has no rows for."""
        found = []
        for relations, others in self._edges([self._ids[row] for row in rows]) if rows else ():
            numbered = np.array(
                [
                    [self._relation_rows.get(each, -1) for each in relations],
                    [self.rows.get(id, -1) for id in others],
                ],
                np.int64,
            )
            numbered = numbered[:, numbered.min(axis=0) >= 0]
            found.append(numbered.T[np.lexsort(numbered[::-1])])
        return found


def _keys(entity: Known) -> list[str]:
    """Returns every key under which an earlier run may have stored the entity."""
    titles = filter(None, [entity.title, *entity.redirects])
    return [entity.id, *entity.identifiers, *map(keys.of_title, titles)]
