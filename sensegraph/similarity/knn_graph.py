"""Keeps `SIMILAR_TO` edges from each entity to its nearest, for the spaces in which they were asked for.

The request is stored before the edges, and names their run only once all are written. So whichever job comes
next can tell that they are outdated or were cut off, and writes them again.
"""

from collections.abc import Iterator
from itertools import compress

from sensegraph.core.array_cache import ArrayCache
from sensegraph.core.checks import check_count
from sensegraph.core.disk_array import row_slices
from sensegraph.core.packed_keys import PackedKeys, batched
from sensegraph.core.progress import log, progress
from sensegraph.core.spaces import Space
from sensegraph.embeddings import registry
from sensegraph.graph import runs, similar_edges
from sensegraph.graph.database import Database
from sensegraph.graph.similar_edges import Request
from sensegraph.results import SimilarEdges
from sensegraph.similarity.exact_search import Ranking
from sensegraph.similarity.nearest import NearestSearch
from sensegraph.similarity.spaces import TrainedSpaces

MAX_K = 100


def check_k(k: int) -> None:
    check_count("k", k, MAX_K)


def write(spaces: TrainedSpaces, space: Space, k: int) -> SimilarEdges:
    """Gives each entity with a vector edges to its `k` nearest. With a `k` of 0, it deletes the edges."""
    database, name = spaces.database, str(space.name)
    live = runs.live(database, space.model)
    database.require_room(k * spaces.size(space) * similar_edges.EDGE_BYTES, "Writing the SIMILAR_TO edges")
    similar_edges.record(database if k else database.using_reserve(), Request(name, k, None))
    written = _write(spaces, space, k) if k and spaces.size(space) else PackedKeys.of(())
    entities = edges = 0

    def outdated() -> Iterator[str]:
        nonlocal entities, edges
        for batch in batched(similar_edges.sources(database, name)):
            ids, counts = zip(*batch, strict=True)
            is_current = written.find(ids) >= 0
            entities, edges = entities + int(is_current.sum()), edges + sum(compress(counts, is_current))
            yield from compress(ids, ~is_current)

    # They are all read first, because a stream whose rows change cannot be resumed.
    similar_edges.write(database, name, ((id, []) for id in PackedKeys.of(outdated())))
    if k:
        similar_edges.record(database, Request(name, k, live.id if live else ""))
    else:
        similar_edges.forget(database, name)
    return SimilarEdges(name, k, entities, edges)


def follow(database: Database, cache: ArrayCache) -> None:
    """Brings the edges of each requested space up to date with its live run. The caller holds the lease."""
    for request in similar_edges.requests(database):
        space = registry.entity_spaces().get(request.space)
        live = runs.live(database, space.model) if space else None
        if space and request.run != (live.id if live else ""):
            log.info("Updating the SIMILAR_TO edges of the %s space", space.name)
            write(TrainedSpaces(database, cache), space, request.k)


def _write(spaces: TrainedSpaces, space: Space, k: int) -> PackedKeys:
    """Writes the edges, and returns the ids of the entities that they start from."""
    search = NearestSearch(spaces, space, k)
    table = search.table

    def rows() -> Iterator[tuple[str, Ranking]]:
        with progress("write SIMILAR_TO edges", len(table.keys), " entities") as advance:
            for part in row_slices(table.values):
                ids = table.keys[part]
                rankings = search.rankings(table.values[part], [[id] for id in ids], len(table.keys))
                for id, ranking in zip(ids, rankings, strict=True):
                    # Rounding hides the last digits, which depend on what a vector was compared along with.
                    yield id, [(other, round(score, 5)) for other, score in ranking]
                    advance(1)

    similar_edges.write(spaces.database, str(space.name), rows())
    return table.keys
