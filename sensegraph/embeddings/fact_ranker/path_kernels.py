"""The kernels for path rules: they find the paths that join a fact's ends, and follow a rule's body.

A body is three relations, of which the last one or two may be `NO_STEP`. Following it from an entity gives
that entity's row of the product of the relations' matrices. As in AnyBURL (Meilicke et al. 2019), no path
passes an entity twice, or else a fact would be its own evidence.
"""

import math

import numpy as np

from sensegraph.core.disk_array import Array
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency, find, stride
from sensegraph.embeddings.jit import compiled, inlined

NO_STEP = -1
PATHS, PATHS_FOR_AN_ANSWER, MOST_PATHS = 256, 4, 16_384
"""A body is followed along `PATHS` paths, and along more from an entity that has many answers already."""
FIRST_STEPS, SECOND_STEPS, LAST_STEPS = 48, 48, 1024
"""The most edges that the search for bodies takes from the head, from each neighbour, and from the tail."""
ENTRIES = 1 << 16
LEARNING_RATE, UNREACHED = 0.2, 100.0
"""While weights are fitted, the entities that no rule reaches count as `UNREACHED` rivals of score 0."""


@inlined
def path_budget(answers: int) -> int:
    return min(PATHS + PATHS_FOR_AN_ANSWER * answers, MOST_PATHS)


@compiled
def follow(graph: Adjacency, start: int, body: Array, budget: int, ends: Array, chances: Array) -> int:
    """Writes the ends of at most `budget` paths, and returns their number. An end may come more than once.

    `chances` gets the probability that a random walk along the body takes each path, or one that it stands
    for in a sample.
    """
    first_row, relation, first_edge, neighbour, _ = graph
    row = find(relation, first_row[start], first_row[start + 1], body[0])
    if row < 0:
        return 0
    count, size = 0, first_edge[row + 1] - first_edge[row]
    step = stride(size, budget if body[1] == NO_STEP else budget // 4)
    left = (size + step - 1) // step
    chance = 1 / left
    for edge in range(first_edge[row], first_edge[row + 1], step):
        first, share = neighbour[edge], (budget - count) // left
        left -= 1
        if body[1] == NO_STEP:
            ends[count], chances[count] = first, chance
            count += 1
            continue
        row2 = find(relation, first_row[first], first_row[first + 1], body[1])
        if row2 < 0 or first == start:
            continue
        size2, limit = first_edge[row2 + 1] - first_edge[row2], count + share
        step2 = stride(size2, share if body[2] == NO_STEP else (share + 1) // 2)
        left2 = (size2 + step2 - 1) // step2
        chance2 = chance / left2
        for edge2 in range(first_edge[row2] + edge % step2, first_edge[row2 + 1], step2):
            second, share2 = neighbour[edge2], (limit - count) // left2
            left2 -= 1
            if second == start or second == first:  # noqa: SIM109
                continue
            if body[2] == NO_STEP:
                ends[count], chances[count] = second, chance2
                count += 1
                continue
            row3 = find(relation, first_row[second], first_row[second + 1], body[2])
            if row3 < 0:
                continue
            size3 = first_edge[row3 + 1] - first_edge[row3]
            step3 = stride(size3, share2)
            for edge3 in range(first_edge[row3] + edge2 % step3, first_edge[row3 + 1], step3):
                end = neighbour[edge3]
                if end != start and end != first and end != second:
                    ends[count], chances[count] = end, chance2 * step3 / size3
                    count += 1
    return count


@compiled
def count_rules(
    graph: Adjacency,
    heads: Array,
    asked: int,
    bodies: Array,
    marks: Array,
    ends: Array,
    chances: Array,
    counts: Array,
) -> None:
    """Adds each body's hits and predictions, for these heads of the relation `asked`, to `counts`.

    `marks` has a zero for each entity, before and after.
    """
    first_row, relation, first_edge, neighbour, _ = graph
    for head in heads:
        row = find(relation, first_row[head], first_row[head + 1], asked)
        budget = path_budget(first_edge[row + 1] - first_edge[row])
        for edge in range(first_edge[row], first_edge[row + 1]):
            marks[neighbour[edge]] = 1
        for rule in range(len(bodies)):
            found = follow(graph, head, bodies[rule], budget, ends, chances)
            hits = predictions = 0
            for at in range(found):
                mark = marks[ends[at]]
                hits += mark == 1
                predictions += mark < 2
                marks[ends[at]] = mark | 2
            for at in range(found):
                marks[ends[at]] &= 1
            counts[rule, 0] += hits
            counts[rule, 1] += predictions
        for edge in range(first_edge[row], first_edge[row + 1]):
            marks[neighbour[edge]] = 0


@inlined
def weighed(weights: Array, rule: int, paths: float, chance: float) -> float:
    """Returns what a rule adds to the score of an entity that so many paths reach with this chance."""
    by_paths, by_chance = weights[rule, 1] * (math.sqrt(paths) - 1), weights[rule, 2] * 2 * math.sqrt(chance)
    added: float = weights[rule, 0] + by_paths + by_chance
    return added


@compiled
def fit_weights(
    graph: Adjacency,
    heads: Array,
    asked: int,
    bodies: Array,
    marks: Array,
    ends: Array,
    chances: Array,
    weights: Array,
) -> None:
    """Fits the three `weights` of each rule by Adagrad, with one step for each of the heads.

    Each of a head's answers is set against the other entities that its rules reach, in a softmax, as in the
    path ranking algorithm (Lao and Cohen 2010). Rules that say the same then share their weight, whereas
    their confidences would add up.
    """
    first_row, relation, first_edge, neighbour, _ = graph
    # An entry is one rule's paths to one entity, and `marks` gives each entity that is reached a place.
    entry, paths = np.empty((ENTRIES, 2), np.int32), np.empty((ENTRIES, 2), np.float32)
    reached, latest = np.empty(ENTRIES + 1, np.int32), np.empty(ENTRIES + 1, np.int32)
    scores, gradient = np.empty(ENTRIES + 1, np.float32), np.zeros((len(bodies), 3), np.float32)
    squares = np.full((len(bodies), 3), 0.1, np.float32)
    for head in heads:
        row = find(relation, first_row[head], first_row[head + 1], asked)
        answers, entries, places = first_edge[row + 1] - first_edge[row], 0, 1
        for rule in range(len(bodies)):
            first = entries
            found = follow(graph, head, bodies[rule], path_budget(answers), ends, chances)
            for at in range(min(found, ENTRIES - entries)):
                if marks[ends[at]] == 0:
                    marks[ends[at]], reached[places], latest[places], scores[places] = places, ends[at], -1, 0
                    places += 1
                place = marks[ends[at]]
                if latest[place] < first:
                    latest[place], entry[entries, 0], entry[entries, 1] = entries, place, rule
                    paths[entries, 0] = paths[entries, 1] = 0
                    entries += 1
                paths[latest[place], 0] += 1
                paths[latest[place], 1] += chances[at]
        for at in range(entries):
            scores[entry[at, 0]] += weighed(weights, entry[at, 1], paths[at, 0], paths[at, 1])
        for edge in range(first_edge[row], first_edge[row + 1]):
            latest[marks[neighbour[edge]]] = -1  # From here on, −1 marks an answer.
        rivals, pull, missed = UNREACHED, 0.0, answers
        for place in range(1, places):
            marks[reached[place]] = 0
            scores[place] = math.exp(min(scores[place], 50))
            rivals += scores[place] * (latest[place] >= 0)
        for place in range(1, places):
            if latest[place] < 0:
                pull, missed = pull + 1 / (rivals + scores[place]), missed - 1
        pull += 0.2 * missed / rivals
        for place in range(1, places):
            slope = scores[place] * pull if latest[place] >= 0 else -rivals / (rivals + scores[place])
            scores[place] = slope / math.sqrt(answers)
        for at in range(entries):
            rule, slope = entry[at, 1], scores[entry[at, 0]]
            gradient[rule, 0] += slope
            gradient[rule, 1] += slope * (math.sqrt(paths[at, 0]) - 1)
            gradient[rule, 2] += slope * 2 * math.sqrt(paths[at, 1])
        for rule in range(len(bodies)):
            for part in range(3):
                squares[rule, part] += gradient[rule, part] ** 2
                weights[rule, part] -= LEARNING_RATE * gradient[rule, part] / math.sqrt(squares[rule, part])
                gradient[rule, part] = 0


@compiled
def find_bodies(
    graph: Adjacency, head: int, asked: int, tail: int, marks: Array, bodies: Array, chances: Array
) -> int:
    """Writes the bodies of a sample of the other paths from a fact's head to its tail, and returns how many.

    The search takes two steps from the head and one from the tail. `chances` is as in `follow`, and `marks`
    as in `count_rules`.
    """
    first_row, relation, first_edge, neighbour, reverse_row = graph
    count = 0
    for row in range(first_row[head], first_row[head + 1]):
        if relation[row] != asked and find(neighbour, first_edge[row], first_edge[row + 1], tail) >= 0:
            count = _add(bodies, chances, count, relation[row], NO_STEP, NO_STEP, 1.0)
    if head == tail:
        return count
    # An entity that is joined to the tail in several ways keeps one, which differs from fact to fact.
    low, high = first_edge[first_row[tail]], first_edge[first_row[tail + 1]]
    step = stride(high - low, LAST_STEPS)
    for edge in range(low + head % step, high, step):
        if not marks[neighbour[edge]] or (edge + head) & 1:
            marks[neighbour[edge]] = reverse_row[edge] + 1
    marks[head] = marks[tail] = 0
    quota = max(FIRST_STEPS // (first_row[head + 1] - first_row[head]), 1)
    for row in range(first_row[head], first_row[head + 1]):
        size = first_edge[row + 1] - first_edge[row]
        step1 = stride(size, quota)
        for edge in range(first_edge[row] + tail % step1, first_edge[row + 1], step1):
            first, chance = neighbour[edge], step1 / size
            if first == head or first == tail:  # noqa: SIM109
                continue
            quota2 = max(SECOND_STEPS // (first_row[first + 1] - first_row[first]), 1)
            joined = marks[first] > 0 or step > 1
            for row2 in range(first_row[first], first_row[first + 1]):
                size2 = first_edge[row2 + 1] - first_edge[row2]
                if joined and find(neighbour, first_edge[row2], first_edge[row2 + 1], tail) >= 0:
                    count = _add(
                        bodies, chances, count, relation[row], relation[row2], NO_STEP, chance / size2
                    )
                step2 = stride(size2, quota2)
                for edge2 in range(first_edge[row2] + tail % step2, first_edge[row2 + 1], step2):
                    last = marks[neighbour[edge2]] - 1
                    if last >= 0 and neighbour[edge2] != first:
                        whole = chance * step2 / size2 * step / (first_edge[last + 1] - first_edge[last])
                        count = _add(
                            bodies, chances, count, relation[row], relation[row2], relation[last], whole
                        )
    for edge in range(low + head % step, high, step):
        marks[neighbour[edge]] = 0
    return count


@inlined
def _add(
    bodies: Array, chances: Array, count: int, first: int, second: int, third: int, chance: float
) -> int:
    at = min(count, len(chances) - 1)
    bodies[at, 0], bodies[at, 1], bodies[at, 2], chances[at] = first, second, third, chance
    return at + 1


@compiled
def find_paths(graph: Adjacency, head: int, bodies: Array, tail: int, most: int, out: Array) -> int:
    """Finds a path from the head to the tail for the first bodies that have one, and returns how many.

    About `most` paths are tried for a body. A row of `out` gets the body's place, and the entities between
    the two ends or −1.
    """
    first_row, relation, first_edge, neighbour, _ = graph
    count = 0
    for rule in range(len(bodies)):
        if count == len(out):
            break
        steps = 1 + (bodies[rule, 1] != NO_STEP) + (bodies[rule, 2] != NO_STEP)
        start = find(relation, first_row[head], first_row[head + 1], bodies[rule, 0])
        last = find(relation, first_row[tail], first_row[tail + 1], bodies[rule, steps - 1] ^ 1)
        if start < 0 or last < 0 or (head == tail and steps > 1):
            continue
        out[count, 0], out[count, 1], out[count, 2] = rule, -1, -1
        if steps == 1:
            count += find(neighbour, first_edge[start], first_edge[start + 1], tail) >= 0
        elif steps == 2:
            out[count, 1] = _meet(first_edge, neighbour, start, last, (head, tail, -1), most)
            count += out[count, 1] >= 0
        else:
            size = first_edge[start + 1] - first_edge[start]
            for edge in range(first_edge[start], first_edge[start + 1], stride(size, most // 4)):
                first = neighbour[edge]
                row = find(relation, first_row[first], first_row[first + 1], bodies[rule, 1])
                if row >= 0 and first != head and first != tail:
                    second = _meet(first_edge, neighbour, row, last, (head, tail, first), 4 + most // size)
                    if second >= 0:
                        out[count, 1], out[count, 2] = first, second
                        count += 1
                        break
    return count


@inlined
def _meet(first_edge: Array, neighbour: Array, a: int, b: int, taken: tuple[int, int, int], most: int) -> int:
    """Returns an entity that is in both rows and is not `taken`, or −1. It tries at most so many."""
    if first_edge[a + 1] - first_edge[a] > first_edge[b + 1] - first_edge[b]:
        a, b = b, a
    for edge in range(first_edge[a], first_edge[a + 1], stride(first_edge[a + 1] - first_edge[a], most)):
        entity: int = neighbour[edge]
        is_free = entity != taken[0] and entity != taken[1] and entity != taken[2]
        if is_free and find(neighbour, first_edge[b], first_edge[b + 1], entity) >= 0:
            return entity
    return -1
