"""The kernel that finds a query's candidates, and gathers what the graph says for each of them.

A query is an entity, called its head, and a relation with a direction. Evidence is first pushed from the head
to a pool of entities, along path rules, rules with a constant and a random walk. The most promising of the
pool become the candidates, and each of those then pulls further evidence from its own edges. Every loop takes
an even sample of a long list, so a query's time does not grow with the graph.
"""

import math

import numpy as np

from sensegraph.core.disk_array import Array
from sensegraph.core.rules import SMOOTHING
from sensegraph.embeddings.fact_ranker import pool as column
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency, find, stride
from sensegraph.embeddings.fact_ranker.constant_kernels import (
    KNOWN_ANSWERS,
    push_constants,
    push_peers,
    push_reverse,
    reverse_confidence,
)
from sensegraph.embeddings.fact_ranker.path_kernels import NO_STEP, follow, path_budget, weighed
from sensegraph.embeddings.fact_ranker.path_rules import PathRules
from sensegraph.embeddings.fact_ranker.pool import (
    PUSHED,
    WALK,
    WALK_STEPS,
    Pool,
    bounds,
    enter,
    keep_best_two,
)
from sensegraph.embeddings.fact_ranker.relation_profiles import Profiles, fits, set_fit
from sensegraph.embeddings.jit import compiled

WALK_EDGES, EDGES_OF_A_CANDIDATE = 2048, 96
SIGNALS = (
    column.PATH_CHANCE,
    column.CONSTANT_MEAN,
    column.RARE_CONSTANTS,
    column.PEER_VOTES,
    column.LIKE_ANSWERS,
)
"""The columns that count towards an entity's promise, each relative to the pool's best."""


@compiled
def gather(
    graph: Adjacency,
    rules: PathRules,
    profiles: Profiles,
    queries: Array,
    pool: Pool,
    candidates: Array,
    evidence: Array,
    of_query: Array,
    known: Array,
) -> None:
    """Fills in each query's candidates, their evidence, its own columns, and a sample of its known answers.

    The candidates that are not −1 to begin with stay, and must come first. No known answer is added.
    """
    first_row, relation, first_edge, neighbour, _ = graph
    place, members, fit = pool.place, pool.entity, pool.fit
    for at in range(len(queries)):
        head, asked = np.int64(queries[at, 0]), np.int64(queries[at, 1])
        row = find(relation, first_row[head], first_row[head + 1], asked)
        low, high = np.int64(0), np.int64(0)
        if row >= 0:
            low, high = np.int64(first_edge[row]), np.int64(first_edge[row + 1])
        members[0] = 1
        enter(place, members, head)
        for entity in profiles.common[asked]:
            if entity >= 0:
                enter(place, members, entity)
        common = members[0]
        for entity in candidates[at]:
            if entity >= 0:
                enter(place, members, entity)
        _push_paths(graph, rules, head, asked, path_budget(high - low), pool)
        push_constants(graph, head, asked, pool)
        push_peers(graph, asked, pool)
        counted = push_reverse(graph, head, low, high, pool)
        _push_walk(graph, head, len(rules.first_rule) - 1, pool)
        if high - low > members[0]:
            for each in range(1, members[0]):
                pool.is_known[each] = find(neighbour, low, high, members[each]) >= 0
        else:
            for edge in range(low, high):
                pool.is_known[place[neighbour[edge]]] = True
        for each in range(min(high - low, known.shape[1])):
            known[at, each] = neighbour[low + each * max((high - low) // known.shape[1], 1)]
        _choose(pool, common, candidates[at], evidence[at])

        set_fit(profiles, asked ^ 1, fit, 1)
        _pull(graph, head, asked, stride(high - low, KNOWN_ANSWERS), pool, candidates[at], evidence[at])
        set_fit(profiles, asked ^ 1, fit, 0)
        set_fit(profiles, asked, fit, 1)
        own = of_query[at]
        own[column.HEAD_BEST_FIT], own[column.HEAD_MEAN_FIT], _ = fits(first_row, relation, fit, head, asked)
        set_fit(profiles, asked, fit, 0)
        own[column.ANSWERS], own[column.HEAD_RELATIONS] = high - low, first_row[head + 1] - first_row[head]
        own[column.HEAD_DEGREE] = first_edge[first_row[head + 1]] - first_edge[first_row[head]]
        own[column.FACTS], own[column.REACHED] = profiles.sizes[asked, 1], members[0]
        own[column.FAN_OUT] = own[column.FACTS] / max(profiles.sizes[asked, 0], 1)
        own[column.FAN_IN] = own[column.FACTS] / max(profiles.sizes[asked ^ 1, 0], 1)

        for each in range(counted):
            pool.shared[pool.ends[each]] = 0
        for each in range(1, members[0]):
            place[members[each]] = 0
        pool.values[: members[0]] = 0
        pool.is_known[: members[0]] = False


@compiled
def _push_paths(graph: Adjacency, rules: PathRules, head: int, asked: int, budget: int, pool: Pool) -> None:
    place, members, values, tally = pool.place, pool.entity, pool.values, pool.tally
    ends, chances, listed, weights = pool.ends, pool.chances, pool.listed, rules.weights
    for rule in range(rules.first_rule[asked], rules.first_rule[asked + 1]):
        body, count = rules.body[rule], 0
        confidence = rules.counts[rule, 0] / (rules.counts[rule, 1] + SMOOTHING)
        steps = column.ONE_STEP + (body[1] != NO_STEP) + (body[2] != NO_STEP)
        for each in range(follow(graph, head, body, budget, ends, chances)):
            at = enter(place, members, ends[each])
            listed[count] = at
            count += tally[at, 0] == 0
            tally[at, 0] += 1
            tally[at, 1] += chances[each]
        for each in range(count):
            at = listed[each]
            values[at, steps] = max(values[at, steps], confidence)
            keep_best_two(values, at, column.BEST_PATH, confidence)
            values[at, column.PATH_SUM] += confidence
            values[at, column.PATH_COUNTS] += confidence * (math.sqrt(tally[at, 0]) - 1)
            values[at, column.PATH_CHANCE] += confidence * tally[at, 1]
            values[at, column.PATH_SCORE] += weighed(weights, rule, tally[at, 0], tally[at, 1])
            tally[at, 0] = tally[at, 1] = 0


@compiled
def _push_walk(graph: Adjacency, head: int, of_facts: int, pool: Pool) -> None:
    """Spreads a random walk from the head, which in a sparse graph reaches further than any rule.

    It also marks the head's neighbours. The relations from `of_facts` on are links, and then names in text.
    """
    first_row, relation, first_edge, neighbour, _ = graph
    place, members, values = pool.place, pool.entity, pool.values
    for step in range(WALK_STEPS):
        for at in range(2 if step else 1, members[0] if step else 2):
            mass = values[at, WALK + step - 1] if step else np.float32(1)
            if mass * WALK_EDGES < 1:
                continue
            low, high = first_edge[first_row[members[at]]], first_edge[first_row[members[at] + 1]]
            if step and mass * WALK_EDGES * 4 < high - low:
                continue
            for edge in range(low, high, stride(high - low, WALK_EDGES)):
                values[enter(place, members, neighbour[edge]), WALK + step] += mass / (high - low)
    for row in range(first_row[head], first_row[head + 1]):
        kind = column.JOINED if relation[row] < of_facts else column.LINKED + (relation[row] - of_facts) // 2
        low, high = first_edge[row], first_edge[row + 1]
        if high - low > 16 * members[0]:
            for at in range(1, members[0]):
                values[at, kind] += find(neighbour, low, high, members[at]) >= 0
        else:
            for edge in range(low, high):
                values[place[neighbour[edge]], kind] += 1


@compiled
def _choose(pool: Pool, common: int, candidates: Array, evidence: Array) -> None:
    """Adds the pool's most promising entities to the candidates, by a fixed sum of their evidence.

    The places below `common` hold the relation's commonest answers.
    """
    place, values, keys, is_known, size = pool.place, pool.values, pool.keys, pool.is_known, pool.entity[0]
    scales = np.full(len(SIGNALS), 1e-9, np.float32)
    for at in range(1, size):
        if not is_known[at]:
            for each in range(len(SIGNALS)):
                scales[each] = max(scales[each], values[at, SIGNALS[each]])
    keys[0] = 0
    for at in range(1, size):
        walked = values[at, WALK + 1] + values[at, WALK + 2] + values[at, WALK + 3]
        promise = 0.02 + 0.3 * (at < common) + values[at, column.BEST_PATH] + math.sqrt(walked)
        promise += 0.3 * max(values[at, column.PATH_SCORE], 0)
        for each in range(len(SIGNALS)):
            promise += math.sqrt(values[at, SIGNALS[each]] / scales[each])
        keys[at] = 0 if is_known[at] else promise
    count = 0
    while count < len(candidates) and candidates[count] >= 0:
        evidence[count, column.PROMISE] = keys[place[candidates[count]]]
        keys[place[candidates[count]]] = 0
        count += 1
    least, sure = bounds(keys, size, len(candidates) - count)
    for bound in (sure, least):
        for at in range(1, size):
            if count < len(candidates) and keys[at] > bound:
                candidates[count], evidence[count, column.PROMISE] = pool.entity[at], keys[at]
                keys[at] = 0
                count += 1


@compiled
def _pull(
    graph: Adjacency, head: int, asked: int, known_step: int, pool: Pool, candidates: Array, evidence: Array
) -> None:
    """Writes the candidates' evidence. `push_reverse` has counted every `known_step`-th known answer."""
    first_row, relation, first_edge, neighbour, reverse_row = graph
    place, values, shared, is_known, fit = pool.place, pool.values, pool.shared, pool.is_known, pool.fit
    for number, entity in enumerate(candidates):
        if entity < 0:
            break
        out = evidence[number]
        for each in range(PUSHED):
            out[each] = values[place[entity], each]
        out[column.PATH_SCORE] = max(out[column.PATH_SCORE] + 1, 0)  # No column is negative.
        low, high = first_edge[first_row[entity]], first_edge[first_row[entity + 1]]
        step = stride(high - low, EDGES_OF_A_CANDIDATE)
        best, second, total, squares, votes, near, far, unseen, answers = (
            0.0,
            0.0,
            0.0,
            0.0,
            0.0,
            0.0,
            0.0,
            0,
            0,
        )
        for edge in range(low, high, step):
            other, row = neighbour[edge], reverse_row[edge]
            if other == head:
                continue
            if shared[row]:
                size = first_edge[row + 1] - first_edge[row]
                ratio = reverse_confidence(shared[row], known_step, size)
                second, best = max(second, min(best, ratio)), max(best, ratio)
                total, squares = total + ratio, squares + ratio * ratio
                votes += shared[row] / math.sqrt(size)
            else:
                unseen += 1
            at = place[other]
            if at > 0:
                degree = first_edge[first_row[other + 1]] - first_edge[first_row[other]]
                near += (values[at, WALK] + values[at, WALK + 1]) / degree
                far += (values[at, WALK + 2] + values[at, WALK + 3]) / degree
                answers += is_known[at]
        taken = max((high - low + step - 1) // step, 1)
        out[column.BEST_REVERSE], out[column.SECOND_REVERSE] = best, second
        out[column.REVERSE_SUM], out[column.REVERSE_MEAN] = squares * step, total / taken
        out[column.REVERSE_VOTES], out[column.REVERSE_UNSEEN] = votes * step, unseen / taken
        out[column.PULLED_WALK], out[column.FAR_WALK] = near * step, far * step
        out[column.NEAR_ANSWERS], out[column.ANSWER_EDGES] = answers / taken, answers * step
        out[column.DEGREE], out[column.RELATIONS] = high - low, first_row[entity + 1] - first_row[entity]
        row = find(relation, first_row[entity], first_row[entity + 1], asked ^ 1)
        out[column.FREQUENCY] = first_edge[row + 1] - first_edge[row] if row >= 0 else 0
        found = fits(first_row, relation, fit, entity, asked ^ 1)
        out[column.BEST_FIT], out[column.MEAN_FIT], out[column.WORST_FIT] = found
        out[column.IS_HEAD] = entity == head
