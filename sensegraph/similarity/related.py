"""Answers `related`: the entities to show beside one. `cypher/related.cypher` ranks them."""

from sensegraph.core.progress import log
from sensegraph.core.vectors import Array
from sensegraph.graph import related, resolution
from sensegraph.results import Neighbours
from sensegraph.similarity import inference, terms
from sensegraph.similarity.spaces import TrainedSpaces


def to_name(spaces: TrainedSpaces, name: str, k: int) -> Neighbours:
    """Returns the entities most related to the one with this name. It needs no vectors, but uses any."""
    entity, warning = found = resolution.match(spaces.database, name)
    found.report()
    for space in spaces.of_entities:
        spaces.index(space)  # This raises if the index is not ready.
    inferred, warnings = inferred_vectors(spaces, entity.id), [warning] if warning else []
    if is_inferred := bool(inferred) and (first := spaces.of_entities[0]).name in inferred:
        warnings.append(terms.inferred_warning(entity, first))
        log.warning("%s", warnings[-1])
    return Neighbours(
        related.to_entity(spaces.database, entity.id, k, inferred), [entity], is_inferred, warnings
    )


def inferred_vectors(spaces: TrainedSpaces, id: str) -> dict[str, Array]:
    """Returns, by the name of the space, a vector for each space of cosines in which an entity has none."""
    found = {
        str(space.name): inference.own_or_inferred(spaces, [id], space)
        for space in spaces.of_entities
        if space.metric == "cosine"
    }
    return {name: vectors.values[0] for name, (vectors, inferred) in found.items() if inferred}
