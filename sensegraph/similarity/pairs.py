"""Answers `similarity`: how near two entities are, and what they have in common."""

import numpy as np

from sensegraph.core.spaces import Space
from sensegraph.graph import nearest
from sensegraph.results import SharedNeighbour, Similarity
from sensegraph.similarity import terms
from sensegraph.similarity.spaces import TrainedSpaces, comparable, scores

LISTED = 10


def compare(spaces: TrainedSpaces, a: str, b: str, space: Space, infer: bool) -> Similarity:
    first, second = terms.reported(spaces, [a, b], space, infer)
    vectors = comparable(np.array([first.vector, second.vector], float), space)
    linked, total, shared = nearest.common(spaces.database, first.entity, second.entity, LISTED)
    return Similarity(
        score=float(scores(vectors[:1], vectors[1:], space).item()),
        space=str(space.name),
        a=first.entity,
        b=second.entity,
        inferred=first.inferred or second.inferred,
        linked=linked,
        shared=[SharedNeighbour(**fields) for fields in shared],
        shared_count=total,
    )
