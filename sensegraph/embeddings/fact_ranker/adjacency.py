"""Holds the graph as sparse matrices: for each entity and relation, the sorted list of its neighbours.

Every relation is there in both directions. Relation r of the graph has the number 2r when it is followed from
head to tail, and 2r + 1 when it is followed backwards, so `relation ^ 1` is the inverse of either.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sensegraph.core.disk_array import AnyArray, Array, chunks, slices
from sensegraph.embeddings.jit import compiled, inlined


class Adjacency(NamedTuple):
    """Compressed sparse rows. A row is one entity's neighbours by one relation, and is never empty."""

    first_row: Array
    """For each entity, and one more, where its rows begin. They are in order of relation."""
    relation: Array
    """The relation of each row."""
    first_edge: Array
    """For each row, and one more, where its neighbours begin."""
    neighbour: Array
    """The entity that each edge leads to."""
    reverse_row: Array
    """For each edge, the row that leads back. It lists all entities that have this neighbour in this way."""

    @property
    def entities(self) -> int:
        return len(self.first_row) - 1

    def owners(self, rows: Array) -> Array:
        """Returns the entity of each of these rows."""
        return (self.first_row.searchsorted(rows.astype(np.int32), "right") - 1).astype(np.int32)

    def triples(self, relations: int) -> Iterator[Array]:
        """Yields chunks of [head, relation, tail] for the first so many relations, as `build` takes them."""
        for part in slices(len(self.neighbour), 16):
            back = self.reverse_row[part]
            is_wanted = (self.relation[back] & 1 == 1) & (self.relation[back] < 2 * relations)
            edges = (part.start + np.flatnonzero(is_wanted)).astype(np.int32)
            rows = self.first_edge.searchsorted(edges, "right") - 1
            yield np.stack([self.owners(rows), self.relation[rows] // 2, self.neighbour[edges]], axis=1)

    def relations_of(self, entity: int) -> Array:
        return self.relation[self.first_row[entity] : self.first_row[entity + 1]]

    def neighbours(self, entity: int, relation: int) -> Array:
        own = self.relations_of(entity)
        start, stop = self.first_row[entity] + own.searchsorted([relation, relation + 1])
        return self.neighbour[self.first_edge[start] : self.first_edge[stop]]


def frozen(array: Array) -> Array:
    """Returns a read-only view. Numba would compile each kernel anew for arrays that a cache has mapped."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def build(triples: AnyArray, entities: int) -> Adjacency:
    """Builds the matrices from distinct rows of [head, relation, tail], by a counting sort."""
    ends = np.zeros(entities + 1, np.int64)
    for chunk in chunks(triples):
        np.add.at(ends, chunk[:, ::2].ravel() + 1, 1)
    np.cumsum(ends, out=ends)
    relation_of_edge, neighbour = (np.empty(ends[-1], np.int32) for _ in range(2))
    for chunk in chunks(triples):
        _scatter(np.array(chunk, np.int32, order="C"), ends, relation_of_edge, neighbour)
    first_row = np.zeros(entities + 1, np.int32)
    rows = _sort(ends, relation_of_edge, neighbour, first_row)
    relation, first_edge = np.empty(rows, np.int32), np.empty(rows + 1, np.int32)
    _link_rows(ends, relation_of_edge, neighbour, first_row, relation, first_edge)
    return Adjacency(*map(frozen, (first_row, relation, first_edge, neighbour, relation_of_edge)))


def both_ways(triples: Array) -> Array:
    """Returns [given entity, relation with its direction, answer] for each tail, and then for each head."""
    directed = triples * np.array([1, 2, 1], np.int32)
    return np.concatenate([directed, directed[:, ::-1] + np.array([0, 1, 0], np.int32)])


def holds(graph: Adjacency, triples: Array) -> Array:
    """Says of each row of [head, relation, tail] whether the graph has that edge."""
    found = np.zeros(len(triples), np.bool_)
    _look_up(graph, np.array(triples, np.int32, order="C"), found)
    return found


def places(ordered: Array, triples: Array) -> Array:
    """Returns the places in `ordered`, which is sorted, of those triples that are there."""
    table, wanted = (
        np.ascontiguousarray(each, np.int32).view("i4,i4,i4")[:, 0] for each in (ordered, triples)
    )
    at = table.searchsorted(wanted)
    at, wanted = at[at < len(table)], wanted[at < len(table)]
    found: Array = at[table[at] == wanted]
    return found


@inlined
def find(values: Array, start: int, stop: int, wanted: int) -> int:
    """Returns the place of a value in a sorted stretch of an array, or −1."""
    count = stop - start
    if count <= 0:
        return -1
    while count > 1:
        half = count >> 1
        start += half if values[start + half] <= wanted else 0
        count -= half
    return start if values[start] == wanted else -1


@inlined
def stride(count: int, most: int) -> int:
    """Returns the step that takes at most `most` of `count` items, evenly spread."""
    return 1 if count <= most else (count + most - 1) // most


@inlined
def row_quota(first_edge: Array, start: int, stop: int, total: int) -> int:
    """Returns how many edges to take from each of these rows, so that they make about `total`."""
    quota = total
    while quota > 1:
        taken = 0
        for row in range(start, stop):
            taken += min(first_edge[row + 1] - first_edge[row], quota)
        if taken <= total:
            break
        quota = quota * 2 // 3
    return quota


@compiled
def _look_up(graph: Adjacency, triples: Array, found: Array) -> None:
    first_row, relation, first_edge, neighbour, _ = graph
    for at in range(len(triples)):
        head = triples[at, 0]
        row = find(relation, first_row[head], first_row[head + 1], 2 * triples[at, 1])
        found[at] = row >= 0 and find(neighbour, first_edge[row], first_edge[row + 1], triples[at, 2]) >= 0


@compiled
def _scatter(triples: Array, free: Array, relation: Array, neighbour: Array) -> None:
    for at in range(len(triples)):
        for side in range(2):
            entity = triples[at, 2 * side]
            relation[free[entity]] = 2 * triples[at, 1] + side
            neighbour[free[entity]] = triples[at, 2 - 2 * side]
            free[entity] += 1


@compiled
def _sort(ends: Array, relation: Array, neighbour: Array, first_row: Array) -> int:
    """Sorts each entity's edges, fills in `first_row`, and returns the number of rows."""
    start = rows = 0
    for entity in range(len(first_row) - 1):
        keys = np.empty(ends[entity] - start, np.int64)
        for at in range(len(keys)):
            keys[at] = np.int64(relation[start + at]) << 32 | neighbour[start + at]
        keys.sort()
        for at in range(len(keys)):
            relation[start + at], neighbour[start + at] = keys[at] >> 32, keys[at] & 0xFFFFFFFF
            rows += at == 0 or keys[at] >> 32 != keys[at - 1] >> 32
        start, first_row[entity + 1] = ends[entity], rows
    return rows


@compiled
def _link_rows(
    ends: Array, of_edge: Array, neighbour: Array, first_row: Array, relation: Array, first_edge: Array
) -> None:
    """Fills in the rows, and then overwrites each edge's relation in `of_edge` with its reverse row."""
    start = row = 0
    for entity in range(len(first_row) - 1):
        for edge in range(start, ends[entity]):
            if edge == start or of_edge[edge] != of_edge[edge - 1]:
                relation[row], first_edge[row] = of_edge[edge], edge
                row += 1
        start = ends[entity]
    first_edge[row] = len(neighbour)
    for edge in range(len(neighbour)):
        other = neighbour[edge]
        of_edge[edge] = find(relation, first_row[other], first_row[other + 1], of_edge[edge] ^ 1)
