"""Finds relation paths over `FACT` edges, which may be followed in either direction."""

from collections.abc import Iterable, Sequence

from sensegraph.core.batching import batches
from sensegraph.core.records import HUB, MAX_HOPS, Edges, Route
from sensegraph.errors import UsageError
from sensegraph.graph import lookup, nearest
from sensegraph.graph.database import Database
from sensegraph.results import RelationPath

PAIRS_IN_A_CALL = 250
Pair = tuple[str, str]


def between(database: Database, a: str, b: str, k: int, max_facts: int) -> list[RelationPath]:
    """Returns up to `k` paths between two named entities, shortest first.

    Among paths of one length, those through entities with fewer facts come first.
    """
    nearest.check_k(k)
    if not isinstance(max_facts, int) or not 0 <= max_facts < 2**63:
        raise UsageError(f"max_facts must be a whole number from 0 up, not {max_facts!r}.")
    start, end = lookup.entity(database, a), lookup.entity(database, b)
    if start == end:
        raise UsageError(f'"{a}" and "{b}" are one entity. Name two.')
    routes: list[Route] = []
    for hops in range(1, MAX_HOPS + 1):
        if most := k - len(routes):
            found = database.rows(
                "paths/of_length", a=start.id, b=end.id, hops=hops, hub=max_facts, most=most
            )
            routes += map(Route._make, found)
    ids = sorted({id for route in routes for id in route.entities})
    entities = {id: found[0] for id, found in zip(ids, lookup.candidates(database, ids), strict=True)}
    return [RelationPath(route.relations, [entities[id] for id in route.entities]) for route in routes]


def shortest(database: Database, pairs: Iterable[Pair], most: int) -> dict[Pair, list[Route]]:
    """Returns up to `most` of the shortest paths for each pair of ids that has any."""
    return {
        (pair[0], pair[1]): list(map(Route._make, paths))
        for batch in batches(pairs, PAIRS_IN_A_CALL)
        for pair, paths in database.stream("paths/shortest", pairs=batch, hub=HUB, most=most)
    }


def edges(database: Database, ids: Sequence[str]) -> list[Edges]:
    """Returns the facts of each entity, in the order of `ids`."""
    found = {id: Edges(*lists) for id, *lists in database.stream("paths/edges", ids=list(ids))}
    return [found.get(id, Edges([], [])) for id in ids]
