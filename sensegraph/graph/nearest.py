"""Searches a space for the entities or words nearest a vector, and reads the vectors that pass a filter."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sensegraph import cypher
from sensegraph.core.checks import check_count
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array, Vectors
from sensegraph.errors import NoVectorError
from sensegraph.graph import vector_read, vector_scan
from sensegraph.graph.database import Database
from sensegraph.graph.filters import Filter
from sensegraph.results import Entity, Neighbour

MAX_K = 10_000


def check_k(k: int) -> None:
    check_count("k", k, MAX_K)


class VectorIndex:
    """The index of a space that has vectors or, after a lean run, the scan that stands in for it.

    Raises:
        NoVectorError: The index is being built.
    """

    def __init__(self, database: Database, space: Space, states: Mapping[str, str]) -> None:
        """`states` has the state of each vector index that exists, by its name."""
        self._database, self._space = database, space
        self.is_scan = space.index not in states and bool(vector_scan.left_out(database, [str(space.index)]))
        if states.get(str(space.index)) != "ONLINE" and not self.is_scan:
            raise NoVectorError(
                f"The index {space.index} is not ready. "
                f"Wait for the job that writes {space.model}'s vectors or, if it was cut off, run it again."
            )

    def search(self, vector: Array, k: int, without: Sequence[str] = ()) -> list[Neighbour]:
        """Returns the `k` nearest, leaving out those with these ids."""
        text = self._adapted(cypher.text("nearest/by_vector"))

        def search(count: int) -> list[Neighbour]:
            given = self._parameters(count) | {"vector": vector.tolist(), "without": list(without)}
            return self._database.in_session(lambda run: [Neighbour(*row) for row in run.result(text, given)])

        # Mediators are never listed, and may have crowded out everything else.
        return found if len(found := search(k)) == k else search(k + MAX_K + len(without))[:k]

    def query_of_entity(self, id: str, k: int) -> str:
        """Returns a query, ready for Browser, for the entities nearest the stored vector of this one."""
        space, of_senses = self._space, self._space.label == "Sense"
        text = cypher.text("lookup/nearest") % {
            "start": "(sense:Sense)-[:REFERS_TO]->" * of_senses,
            "holder": "sense" if of_senses else "start",
            "property": space.property,
            "entity": "MATCH (node)-[:REFERS_TO]->(entity)"
            if of_senses
            else "WITH start, node AS entity, score",
            "score": "2 * score - 1" if space.metric == "cosine" else "score",
        }
        return cypher.filled(self._adapted(text), self._parameters(k) | {"name": id})

    def query_of_vector(self, vector: Array, k: int, without: Sequence[str]) -> str:
        """Returns the query that `search` runs, ready for Browser."""
        given = self._parameters(k) | {"vector": vector.tolist(), "without": list(without)}
        return cypher.filled(self._adapted(cypher.text("nearest/by_vector")), given)

    def _parameters(self, k: int) -> dict[str, Any]:
        return {"k": k, "index": self._space.index, "metric": self._space.metric}

    def _adapted(self, text: str) -> str:
        return vector_scan.adapted(text, [str(self._space.index)] * self.is_scan, self._space)


def matching(
    database: Database, space: Space, wanted: Filter, among: list[str] | None = None
) -> Iterator[Vectors]:
    """Yields, a chunk at a time, the vectors of all words, or of the entities that pass the filter."""
    if space.label == "Word":
        return vector_read.in_chunks(database.stream("stream/word_vectors"))
    where = {"label": space.label, "property": space.property, "among": among, "beside": wanted.beside()}
    return vector_read.in_chunks(database.stream("nearest/matching", **where, **wanted._asdict()))


class Common(NamedTuple):
    """What two entities have in common."""

    linked: bool
    """Whether a link or a fact joins them."""
    total: int
    """How many neighbours they share."""
    neighbours: list[dict[str, Any]]
    """The fields of some of those, and the `relations` by which both lead to each."""


def common(database: Database, a: Entity, b: Entity, most: int) -> Common:
    rows = database.rows("nearest/shared", a=a.id, b=b.id, most=most)
    return Common(*rows[0]) if rows else Common(False, 0, [])
