"""Finds relation paths over `FACT` edges, and over links, which may be followed in either direction."""

from collections.abc import Iterable, Sequence

from sensegraph.core.batching import batches
from sensegraph.core.progress import log
from sensegraph.core.records import HUB, MAX_HOPS, Edges, Route
from sensegraph.errors import UsageError
from sensegraph.graph import lookup, nearest, resolution
from sensegraph.graph.database import Database
from sensegraph.results import RelationPath

PAIRS_IN_A_CALL = 250
PATHS_COMPARED = 5000
"""How many of the shortest paths over links are ranked, where there are more."""
Pair = tuple[str, str]


def between(
    database: Database, a: str, b: str, k: int, max_facts: int, links: bool | None = None
) -> list[RelationPath]:
    """Returns up to `k` paths between two named entities, shortest first, or logs what might find one.

    Among paths of one length, those through entities with fewer facts come first. If `links` is None, links
    are followed if no path of facts could exist.
    """
    nearest.check_k(k)
    if not isinstance(max_facts, int) or not 0 <= max_facts < 2**63:
        raise UsageError(f"max_facts must be a whole number from 0 up, not {max_facts!r}.")
    ends = {"a": resolution.entity(database, a).id, "b": resolution.entity(database, b).id}
    if ends["a"] == ends["b"]:
        raise UsageError(f'"{a}" and "{b}" are one entity. Name two.')
    routes: list[Route] = []
    if links or (links is None and not database.value("paths/fact_counts", **ends)):
        routes = _with_links(database, ends, k)
    else:
        for hops in range(1, MAX_HOPS + 1):
            if most := k - len(routes):
                found = database.rows("paths/of_length", **ends, hops=hops, hub=max_facts, most=most)
                routes += map(Route._make, found)
        if not routes:
            _advise(database, ends)
    entities = lookup.described(database, {id for route in routes for id in route.entities})
    return [RelationPath(route.relations, [entities[id] for id in route.entities]) for route in routes]


def _with_links(database: Database, ends: dict[str, str], k: int) -> list[Route]:
    return list(map(Route._make, database.rows("paths/with_links", **ends, most=k, tried=k + PATHS_COMPARED)))


def _advise(database: Database, ends: dict[str, str]) -> None:
    """Logs which option would find a path, if any would."""
    if database.value("paths/any_of_facts", **ends):
        log.warning("Every path of facts passes through a hub. A higher --max-facts lets those in.")
    elif _with_links(database, ends, 1):
        log.warning("No facts join the two, but links do. Pass --links.")


def shortest(database: Database, pairs: Iterable[Pair], most: int) -> dict[Pair, list[Route]]:
    """Returns up to `most` of the shortest paths for each pair of ids that has any."""
    return {
        (pair[0], pair[1]): list(map(Route._make, paths))
        for batch in batches(pairs, PAIRS_IN_A_CALL)
        for pair, paths in database.stream("paths/shortest", pairs=batch, hub=HUB, most=most)
    }


def joined(database: Database, pairs: Iterable[Pair]) -> set[Pair]:
    """Returns those of the pairs of ids that one fact joins."""
    found = (database.value("paths/joined", pairs=batch) for batch in batches(pairs, 10 * PAIRS_IN_A_CALL))
    return {(a, b) for batch in found for a, b in batch}


def edges(database: Database, ids: Sequence[str]) -> list[Edges]:
    """Returns the facts of each entity, in the order of `ids`."""
    found = {id: Edges(*lists) for id, *lists in database.stream("paths/edges", ids=list(ids))}
    return [found.get(id, Edges([], [])) for id in ids]
