"""Infers a vector for an entity that has none, from its neighbours, its anchors' contexts and its name.

Each kind of evidence gives an estimate of the vector, and the result is their weighted mean.
`benchmarks/inference.py` fits the weights, by hiding all but one or two links of trained entities.
"""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from sensegraph.captions import BACKWARD
from sensegraph.core.batching import batches
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, Vectors
from sensegraph.embeddings import registry
from sensegraph.graph import evidence, resolution, vector_read
from sensegraph.graph.evidence import Evidence
from sensegraph.similarity.spaces import TrainedSpaces, comparable
from sensegraph.text import tokenizer

ENTITIES_AT_ONCE = 2000
MOST_HOPS = 3
"""How far from an entity the nearest one with a vector may be."""
FOLLOWED_NEIGHBOURS = 10
"""How many of its neighbours are inferred in turn, for an entity about which nothing else is known."""
ENOUGH = 100
"""An estimate weighs no more for resting on more links or facts than this."""
NEAR_ANCHOR = 50
"""An anchor this many characters away weighs half as much as one that is adjacent."""


class Weights(NamedTuple):
    """How much each estimate counts. `estimates` returns them in this order.

    A weight is multiplied by the square root of the number of links, anchors or facts behind its estimate.
    """

    neighbours: float
    """The mean of the entities that it is linked with, in which hubs weigh least."""
    anchors_beside: float
    """The mean of the targets of the anchors that stand near its own."""
    contexts: float
    """The words around its anchors."""
    name: float
    """The words of its name."""
    other_spaces: float
    """Its own vectors in the other spaces."""
    translations: float
    """Where its facts place it: at the other entity of each, plus or minus the relation."""


WEIGHTS = {
    "links": Weights(0.2, 0.27, 0.16, 0.24, 0.14, 0),
    "text": Weights(0.04, 0.21, 0.23, 0.34, 0.18, 0),
    "facts": Weights(0.05, 0.49, 0.02, 0.05, 0.34, 0.06),
}
"""The weights by the name of the space. Any other space has those of the links."""


def own_or_inferred(spaces: TrainedSpaces, ids: Iterable[str], space: Space) -> tuple[Vectors, set[str]]:
    """Returns a vector for each entity that has or can be given one, and the ids of the latter."""
    wanted = list(dict.fromkeys(ids))
    own = spaces.stored(wanted, space)
    others = infer(spaces, [id for id in wanted if id not in own.rows], space)
    return own.updated(others) if others.keys else own, set(others.keys)


def infer(spaces: TrainedSpaces, ids: Sequence[str], space: Space, hops: int = MOST_HOPS) -> Vectors:
    """Returns a vector for each of these entities about which anything is known, without reading its own."""
    found: dict[str, Array] = {}
    others = [each for each in spaces.of_entities if each != space]
    for batch in batches(ids if spaces.size(space) else (), ENTITIES_AT_ONCE):
        known = evidence.read(spaces.database, batch)
        weights = WEIGHTS.get(str(space.name), WEIGHTS["links"])
        vectors = blended(estimates(spaces, known, space, others), known, weights, space)
        if any(unplaced := [not each.any() for each in vectors]) and hops > 1:
            vectors[unplaced] = _from_afar(spaces, list(compress(known, unplaced)), space, hops)
        found |= {each.id: vector for each, vector in zip(known, vectors, strict=True) if vector.any()}
    return spaces.checked(Vectors(list(found), np.array(list(found.values()), np.float32)), space)


def estimates(
    spaces: TrainedSpaces, known: Sequence[Evidence], space: Space, others: Iterable[Space]
) -> Array:
    """Returns the estimates of `Weights`, as [estimate, entity, dim]. One that cannot be made is zero.

    `others` are the spaces in which the entities' own vectors are read.
    """
    neighbours = [[(each.id, (1 + each.degree) ** -0.5) for each in own.neighbours] for own in known]
    beside = [
        [
            (id, (1 + degree) ** -0.25 / (NEAR_ANCHOR + distance))
            for context in own.contexts
            for id, degree, distance in context.beside
        ]
        for own in known
    ]
    table = spaces.stored((id for group in (*neighbours, *beside) for id, _ in group), space)
    found = np.zeros((len(Weights._fields), len(known), spaces.dim(space)), np.float32)
    found[0], found[1] = _means(table, neighbours, space), _means(table, beside, space)
    if spaces.size(text := registry.space("text")):
        # The first and the last word of a context may be cut off.
        contexts = [
            [word for each in own.contexts for word in _words(spaces, each.text)[1:-1]] for own in known
        ]
        words = spaces.of_words([*contexts, *(_words(spaces, own.name) for own in known)])
        found[2], found[3] = np.split(spaces.projected(words, text, space), 2)
    found[4] = _from_other_spaces(spaces, [own.id for own in known], space, others)
    if space.model == registry.space("relations").model:
        found[5] = _translations(spaces, known, table)
    return found


def blended(parts: Array, known: Sequence[Evidence], weights: Weights, space: Space) -> Array:
    """Returns the weighted mean of each entity's `estimates`, or zeros where there is none."""
    shares = np.array(weights, np.float32)[:, None] * parts.any(axis=2)
    shares *= np.sqrt(np.array(list(map(_amounts, known))).T.clip(1, ENOUGH))
    shares /= shares.sum(axis=0).clip(1e-30)
    return comparable(np.einsum("pe,ped->ed", shares, parts), space)


def _amounts(known: Evidence) -> Weights:
    """Returns how many pieces of evidence each estimate rests on."""
    facts, anchors = sum(bool(each.relation) for each in known.neighbours), len(known.contexts)
    return Weights(len(known.neighbours) - facts, anchors, anchors, 1, 1, facts)


def _words(spaces: TrainedSpaces, text: str) -> list[str]:
    return tokenizer.words(text, spaces.language)


def _means(table: Vectors, groups: Sequence[Sequence[tuple[str, float]]], space: Space) -> Array:
    """Returns the weighted mean of each group of (id, weight), over the ids that the table has."""
    values, found = comparable(table.values, space), np.zeros((len(groups), table.dim), np.float32)
    for mean, group in zip(found, groups, strict=True):
        if present := [(table.rows[id], weight) for id, weight in group if id in table.rows]:
            rows, weights = zip(*present, strict=True)
            mean += np.array(weights, np.float32) @ values[list(rows)] / sum(weights)
    return comparable(found, space)


def _from_other_spaces(spaces: TrainedSpaces, ids: list[str], space: Space, others: Iterable[Space]) -> Array:
    places = {id: at for at, id in enumerate(ids)}
    sums, counts = np.zeros((len(ids), spaces.dim(space)), np.float32), np.zeros((len(ids), 1), np.float32)
    for other in others:
        own = spaces.stored(ids, other)
        rows, placed = [places[id] for id in own.keys], spaces.projected(own.values, other, space)
        sums[rows] += placed
        counts[rows] += placed.any(axis=1, keepdims=True)
    return comparable(sums / counts.clip(1), space)


def _translations(spaces: TrainedSpaces, known: Sequence[Evidence], table: Vectors) -> Array:
    """A tail lies at its head plus the relation, and a head at its tail plus the relation's inverse."""
    facts = [[each for each in own.neighbours if each.relation and each.id in table.rows] for own in known]
    named = {str(each.relation).removeprefix(BACKWARD) for own in facts for each in own}
    relations, found = vector_read.relations(spaces.database, named), np.zeros((len(known), table.dim))
    for mean, own in zip(found, facts, strict=True):
        points, weights = [], []
        for id, degree, relation in own:
            if (row := relations.rows.get(str(relation).removeprefix(BACKWARD))) is not None:
                forward, inverse = np.split(relations.values[row], 2)
                step = forward if str(relation).startswith(BACKWARD) else inverse
                points.append(table.values[table.rows[id]] + step)
                weights.append((1 + degree) ** -0.5)
        if points:
            mean += np.average(points, axis=0, weights=weights)
    return found


def _from_afar(spaces: TrainedSpaces, known: Sequence[Evidence], space: Space, hops: int) -> Array:
    """Places entities by their neighbours' inferred vectors or, failing that, by those of like names."""
    followed = [sorted(own.neighbours, key=lambda each: -each.degree)[:FOLLOWED_NEIGHBOURS] for own in known]
    table = infer(spaces, sorted({each.id for group in followed for each in group}), space, hops - 1)
    found = _means(table, [[(each.id, 1) for each in group] for group in followed], space)
    for at in np.flatnonzero(~found.any(axis=1)).tolist() if hops == MOST_HOPS else ():
        namesakes = [each.id for each in resolution.close(spaces.database, known[at].name)]
        ranked = [(id, 1 / rank) for rank, id in enumerate(namesakes, 1) if id != known[at].id]
        [found[at]] = _means(spaces.stored((id for id, _ in ranked), space), [ranked], space)
    return found
