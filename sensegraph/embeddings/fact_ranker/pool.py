"""The entities that one query has reached, and the columns of evidence that are gathered for them."""

from typing import NamedTuple

import numpy as np

from sensegraph.core.disk_array import Array
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency
from sensegraph.embeddings.fact_ranker.path_kernels import MOST_PATHS
from sensegraph.embeddings.jit import inlined

# A stored ranker has a weight for each column, so a change to the columns needs a migration of stored runs.
# What path rules say: the best confidence by length and in all, and four sums over the rules.
ONE_STEP, TWO_STEPS, THREE_STEPS, BEST_PATH, SECOND_PATH = range(5)
PATH_SUM, PATH_COUNTS, PATH_CHANCE, PATH_SCORE = range(5, 9)
# What the rules say whose constant is the candidate.
BEST_CONSTANT, SECOND_CONSTANT, CONSTANT_MEAN, CONSTANT_SQUARES, RARE_CONSTANTS = range(9, 14)
# How many edges it shares with the head, how the head's peers vote, and how like the known answers it is.
LIKENESS, PEER_VOTES, BEST_PEER, LIKE_ANSWERS = range(14, 18)
# Whether a fact, a link or an article's text joins it to the head, and a random walk's mass after each step.
JOINED, LINKED, NAMED, WALK = range(18, 22)
WALK_STEPS = 4
PUSHED = WALK + WALK_STEPS
"""The columns before this one are pushed to the whole pool. Only the candidates get the others."""
# What the rules say whose constant is the head.
BEST_REVERSE, SECOND_REVERSE, REVERSE_SUM, REVERSE_MEAN, REVERSE_VOTES, REVERSE_UNSEEN = range(26, 32)
# One more step of the walk, and its edges to the known answers.
PULLED_WALK, FAR_WALK, NEAR_ANSWERS, ANSWER_EDGES = range(32, 36)
# Its edges, its relations, how often it is this relation's answer, and how well its relations fit that.
DEGREE, RELATIONS, FREQUENCY, BEST_FIT, MEAN_FIT, WORST_FIT, IS_HEAD, PROMISE = range(36, 44)
COLUMNS = PROMISE + 1
# The columns that describe the query itself.
ANSWERS, HEAD_DEGREE, HEAD_RELATIONS, HEAD_BEST_FIT, HEAD_MEAN_FIT, FAN_OUT, FAN_IN, FACTS, REACHED = range(9)
QUERY_COLUMNS = REACHED + 1

POOL_SIZE = 1 << 15


class Pool(NamedTuple):
    """The working memory of one thread. A query leaves `place`, `values` and the counters at zero."""

    place: Array
    """For each entity of the graph, its place in the pool, or 0. Place 0 takes what a full pool cannot."""
    entity: Array
    """The entity at each place, of which the head is at 1. Place 0 holds the first free place."""
    values: Array
    is_known: Array
    shared: Array
    """For each row of the graph, how many of the sampled known answers are in it."""
    fit: Array
    """For each relation, the share of its heads that have the relation in question."""
    tally: Array
    listed: Array
    keys: Array
    ends: Array
    chances: Array

    @classmethod
    def of(cls, graph: Adjacency, relations: int) -> "Pool":
        """Takes the number of relations with their directions."""
        return cls(
            place=np.zeros(graph.entities, np.int32),
            entity=np.zeros(POOL_SIZE, np.int32),
            values=np.zeros((POOL_SIZE, PUSHED), np.float32),
            is_known=np.zeros(POOL_SIZE, np.bool_),
            shared=np.zeros(len(graph.relation), np.uint8),
            fit=np.zeros(relations, np.float32),
            tally=np.zeros((POOL_SIZE, 2), np.float32),
            listed=np.zeros(POOL_SIZE + 1, np.int32),
            keys=np.zeros(POOL_SIZE, np.float32),
            ends=np.zeros(MOST_PATHS, np.int32),
            chances=np.zeros(MOST_PATHS, np.float32),
        )


@inlined
def enter(place: Array, members: Array, entity: int) -> int:
    """Returns an entity's place in the pool, and gives it one if it has none."""
    at: int = place[entity]
    if at == 0 and members[0] < POOL_SIZE:
        at = place[entity] = members[0]
        members[at] = entity
        members[0] += 1
    return at


@inlined
def keep_best_two(values: Array, at: int, best: int, value: float) -> None:
    """Keeps the two highest values in the column `best` and in the one after it."""
    values[at, best + 1] = max(values[at, best + 1], min(values[at, best], value))
    values[at, best] = max(values[at, best], value)


@inlined
def bounds(keys: Array, count: int, most: int) -> tuple[float, float]:
    """Returns two close bounds for the first `count` keys. At most `most` of them are above the second.

    At least as many reach the first, if there are that many.
    """
    low, high = np.float32(0), np.float32(0)
    for at in range(count if count > most else 0):
        high = max(high, keys[at])
    for _ in range(20 if count > most else 0):
        middle, above = np.float32(low + (high - low) * 0.3), 0
        for at in range(count):
            above += keys[at] > middle
        if above > most:
            low = middle
        else:
            high = middle
    return low.item(), high.item()
