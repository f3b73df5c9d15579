"""The kernels for rules with a constant, such as nationality(X, Germany) ← born in(X, Ulm).

With B the matrix of entities by (relation, neighbour) and A that of a relation, BᵀA holds the hits of all
such rules. It is far larger than the graph, so it is never stored. A query (h, r) computes the rows of the
product that belong to h's edges, and for the inverse relation the column that belongs to h.
"""

import math

import numpy as np

from sensegraph.core.disk_array import Array
from sensegraph.core.rules import SMOOTHING
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency, find, row_quota, stride
from sensegraph.embeddings.fact_ranker.pool import (
    BEST_CONSTANT,
    BEST_PEER,
    CONSTANT_MEAN,
    CONSTANT_SQUARES,
    LIKE_ANSWERS,
    LIKENESS,
    PEER_VOTES,
    RARE_CONSTANTS,
    Pool,
    bounds,
    enter,
    keep_best_two,
)
from sensegraph.embeddings.jit import compiled, inlined

# The sizes of the samples. Doubling them all changes the mean reciprocal rank by less than 0.002.
HEAD_EDGES, MEMBERS, ANSWERS_OF_A_MEMBER = 64, 48, 24
PEERS, ANSWERS_OF_A_PEER = 48, 64
KNOWN_ANSWERS, EDGES_OF_AN_ANSWER, REVERSE_RULES, REVERSE_MEMBERS, MOST_REVERSE_MEMBERS = (
    48,
    128,
    128,
    96,
    512,
)
MOST_COUNTED = 5000
"""A rule that is shown as a reason is counted on all entities that it applies to, or on this many."""


@compiled
def push_constants(graph: Adjacency, head: int, asked: int, pool: Pool) -> None:
    """For each of the head's edges, counts the answers of the other entities that have the same edge."""
    first_row, relation, first_edge, neighbour, reverse_row = graph
    place, members, values, tally, listed = pool.place, pool.entity, pool.values, pool.tally, pool.listed
    quota, bodies = row_quota(first_edge, first_row[head], first_row[head + 1], HEAD_EDGES), 0
    for row in range(first_row[head], first_row[head + 1]):
        size = first_edge[row + 1] - first_edge[row]
        for edge in range(first_edge[row], first_edge[row + 1], stride(size, quota)):
            low, high = first_edge[reverse_row[edge]], first_edge[reverse_row[edge] + 1]
            step, rarity = stride(high - low, MEMBERS), np.float32(1 / math.sqrt(high - low))
            count = tried = 0
            for other in range(low + edge % step, high, step):
                member = neighbour[other]
                if member == head:
                    continue
                values[enter(place, members, member), LIKENESS] += rarity
                own = find(relation, first_row[member], first_row[member + 1], asked)
                if own < 0:
                    continue
                tried += 1
                skip = stride(first_edge[own + 1] - first_edge[own], ANSWERS_OF_A_MEMBER)
                for answer in range(first_edge[own] + other % skip, first_edge[own + 1], skip):
                    # A rule whose two constants are the same is a path rule of one step.
                    if neighbour[answer] != neighbour[edge] and neighbour[answer] != member:
                        at = enter(place, members, neighbour[answer])
                        listed[count] = at
                        count += tally[at, 0] == 0
                        tally[at, 0] += 1
            bodies += tried > 0
            for each in range(count):
                at = listed[each]
                ratio = np.float32(tally[at, 0] / (tried + SMOOTHING))
                keep_best_two(values, at, BEST_CONSTANT, ratio)
                values[at, CONSTANT_MEAN] += ratio
                values[at, CONSTANT_SQUARES] += ratio * ratio
                values[at, RARE_CONSTANTS] += rarity * tally[at, 0] / tried
                tally[at, 0] = 0
    for at in range(members[0] if bodies else 0):
        values[at, CONSTANT_MEAN] /= bodies


@compiled
def push_peers(graph: Adjacency, asked: int, pool: Pool) -> None:
    """Lets the entities that share most edges with the head vote for their own answers."""
    first_row, relation, first_edge, neighbour, _ = graph
    place, members, values, keys, listed = pool.place, pool.entity, pool.values, pool.keys, pool.listed
    count = 0
    for at in range(1, members[0]):
        if values[at, LIKENESS] > 0:
            peer = members[at]
            listed[count] = find(relation, first_row[peer], first_row[peer + 1], asked)
            degree = first_edge[first_row[peer + 1]] - first_edge[first_row[peer]]
            values[at, LIKENESS] /= math.sqrt(degree + SMOOTHING)
            keys[count] = values[at, LIKENESS]
            count += listed[count] >= 0
    least, total, voters = bounds(keys, count, PEERS)[0], 1e-9, 0
    for each in range(count):
        if keys[each] >= least and voters < 2 * PEERS:
            low, high, vote = first_edge[listed[each]], first_edge[listed[each] + 1], keys[each] ** 2
            total, voters = total + vote, voters + 1
            for edge in range(low, high, stride(high - low, ANSWERS_OF_A_PEER)):
                at = enter(place, members, neighbour[edge])
                values[at, PEER_VOTES] += vote
                values[at, BEST_PEER] = max(values[at, BEST_PEER], keys[each])
    for at in range(members[0]):
        values[at, PEER_VOTES] /= total


@compiled
def push_reverse(graph: Adjacency, head: int, low: int, high: int, pool: Pool) -> int:
    """Counts the edges that the known answers share, and pushes the best to the others that have them.

    The known answers are the neighbours from `low` to `high`. It lists the rows that it counted in
    `pool.ends`, and returns their number.
    """
    first_row, _, first_edge, neighbour, reverse_row = graph
    place, members, values, keys, shared, rows = (
        pool.place,
        pool.entity,
        pool.values,
        pool.keys,
        pool.shared,
        pool.ends,
    )
    count, step = 0, stride(high - low, KNOWN_ANSWERS)
    for known in range(low, high, step):
        start, stop = first_edge[first_row[neighbour[known]]], first_edge[first_row[neighbour[known] + 1]]
        for edge in range(start, stop, stride(stop - start, EDGES_OF_AN_ANSWER)):
            if neighbour[edge] != head:
                rows[count] = reverse_row[edge]
                count += shared[reverse_row[edge]] == 0
                shared[reverse_row[edge]] += 1
    for each in range(count):
        hits, size = shared[rows[each]], first_edge[rows[each] + 1] - first_edge[rows[each]]
        keys[each] = reverse_confidence(hits, step, size) if hits < size else 0
    least, pushed = bounds(keys, count, REVERSE_RULES)[0], 0
    for each in range(count):
        if keys[each] >= least and keys[each] > 0 and pushed < 2 * REVERSE_RULES:
            pushed += 1
            start, stop = first_edge[rows[each]], first_edge[rows[each] + 1]
            skip = stride(stop - start, min(REVERSE_MEMBERS + high - low, MOST_REVERSE_MEMBERS))
            for edge in range(start + each % skip, stop, skip):
                values[enter(place, members, neighbour[edge]), LIKE_ANSWERS] += keys[each] ** 2
    return count


@inlined
def reverse_confidence(hits: int, step: int, size: int) -> float:
    """Estimates a rule's confidence from every `step`-th known answer. The first hit counts only once."""
    return min(1 + (hits - 1) * step, size) / (size + SMOOTHING)


@compiled
def best_rules(graph: Adjacency, triples: Array, relations: int, out: Array) -> None:
    """Finds, for each [head, relation, answer], the most confident rule whose constant is that answer.

    A row of `out` gets the body's relation, its constant, the hits, the predictions, and another entity than
    the head for which the rule holds. It stays as it is if no rule holds for any. The body's relation is
    below the number `relations`.
    """
    first_row, relation, first_edge, neighbour, reverse_row = graph
    for at in range(len(triples)):
        head, asked, answer = triples[at, 0], triples[at, 1], triples[at, 2]
        right = find(relation, first_row[answer], first_row[answer + 1], asked ^ 1)
        quota = row_quota(first_edge, first_row[head], first_row[head + 1], HEAD_EDGES)
        best, best_edge = 0.0, -1
        for row in range(first_row[head], first_row[head + 1] if right >= 0 else 0):
            size = first_edge[row + 1] - first_edge[row]
            for edge in range(first_edge[row], first_edge[row + 1], stride(size, quota)):
                if relation[row] < relations and neighbour[edge] != answer and neighbour[edge] != head:
                    hits, predictions, other = _count(graph, reverse_row[edge], right, head, answer, MEMBERS)
                    if other >= 0 and hits / (predictions + SMOOTHING) > best:
                        best, best_edge = hits / (predictions + SMOOTHING), edge
                        out[at, 0], out[at, 1], out[at, 4] = relation[row], neighbour[edge], other
        if best_edge >= 0:
            out[at, 2], out[at, 3], _ = _count(
                graph, reverse_row[best_edge], right, head, answer, MOST_COUNTED
            )


@inlined
def _count(
    graph: Adjacency, body: int, right: int, head: int, answer: int, most: int
) -> tuple[int, int, int]:
    """Returns how many of the row `body` are in the row `right`, how many could be, and one that is."""
    first_row, relation, first_edge, neighbour, _ = graph
    hits, predictions, other = 0, 0, -1
    for edge in range(
        first_edge[body], first_edge[body + 1], stride(first_edge[body + 1] - first_edge[body], most)
    ):
        member = neighbour[edge]
        if find(relation, first_row[member], first_row[member + 1], relation[right] ^ 1) >= 0:
            predictions += 1
            if find(neighbour, first_edge[right], first_edge[right + 1], member) >= 0:
                hits += 1
                if member != head and member != answer:
                    other = member
    return hits, predictions, other
