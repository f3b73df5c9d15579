"""Scores each stored fact by what the rest of the graph says for it, to find those that may be wrong.

A network learns to tell stored facts from corrupted ones, whose head or tail was replaced. It reads neither
the fact's own edge nor the vectors, which have learnt the wrong facts along with the right ones.
"""

import math

import numpy as np

from sensegraph.core.disk_array import Array
from sensegraph.core.rules import SMOOTHING
from sensegraph.embeddings.fact_ranker.adjacency import Adjacency, both_ways, find, frozen, stride
from sensegraph.embeddings.fact_ranker.features import Features
from sensegraph.embeddings.fact_ranker.network import Examples, Network, logistic
from sensegraph.embeddings.fact_ranker.path_kernels import find_paths
from sensegraph.embeddings.fact_ranker.path_rules import PathRules
from sensegraph.embeddings.fact_ranker.relation_profiles import Profiles, fits, set_fit
from sensegraph.embeddings.fact_ranker.threads import in_batches
from sensegraph.embeddings.jit import compiled

EXAMPLES, FACTS_AT_ONCE = 16_000, 1024
WRONG_SHARE = 0.01
"""A score is the probability that a fact is right, if this share of all facts is wrong."""
HEAD_EDGES, MEMBERS, PATHS, RULES = 24, 16, 64, 32
COLUMNS = 15


def log_odds(features: Features, facts: Array, seed: int, workers: int) -> Array:
    """Returns the log-odds that each of the graph's facts, which are given, is right."""
    # Each half of the facts is scored by a network that has not seen it. In a small graph, it would otherwise
    # learn the wrong facts by heart.
    halves = [
        _learnt(features, facts[half::2] if len(facts) > 1 else facts, seed, workers) for half in (1, 0)
    ]

    def scored(part: slice) -> Array:
        rows = _columns(features, facts[part])[:, :-1]
        odds = [
            each.scores(facts[part, 1], rows[:, None], rows[:, :1])[:, 0] + prior for each, prior in halves
        ]
        return np.choose(np.arange(part.start, part.stop) % 2, odds).astype(np.float16)

    return np.concatenate(list(in_batches(scored, len(facts), workers, "check facts", FACTS_AT_ONCE)))


def _learnt(features: Features, facts: Array, seed: int, workers: int) -> tuple[Network, float]:
    """Returns a network that has learnt from these facts, and what to add to its log-odds."""
    random = np.random.default_rng(seed)
    right = facts[random.choice(len(facts), min(EXAMPLES, 4 * len(facts)))]
    triples = np.concatenate([right, _corrupted(right, features.graph.entities, random)])
    parts = in_batches(
        lambda part: _columns(features, triples[part]), len(triples), workers, None, FACTS_AT_ONCE
    )
    columns = np.concatenate(list(parts))
    # A corrupted fact that happens to be stored counts as right.
    labels, rows = columns[:, -1:], columns[:, :-1]
    examples = Examples(triples[:, 1], rows[:, None], rows[:, :1], np.zeros_like(labels), labels)
    network = Network.untrained(np.zeros(rows.shape[1]), 1, features.relations, seed)
    network.fit(examples, logistic, seed, "learn what is plausible")
    return network, math.log((1 - labels.mean() + 1e-3) / labels.mean() / WRONG_SHARE)


def _corrupted(facts: Array, entities: int, random: np.random.Generator) -> Array:
    """Replaces one end of each fact by any entity or, as often, by the end of a fact of the same relation."""
    rows, ends = np.arange(len(facts)), 2 * random.integers(2, size=len(facts))
    order = np.argsort(facts[:, 1], kind="stable")
    first, last = (facts[order, 1].searchsorted(facts[:, 1], side) for side in ("left", "right"))
    alike, corrupted = facts[order[random.integers(first, last)], ends], facts.copy()
    corrupted[rows, ends] = np.where(rows % 2, alike, random.integers(entities, size=len(facts)))
    return corrupted


def _columns(features: Features, triples: Array) -> Array:
    """Returns the evidence for each triple from both ends, and last whether it is stored."""
    out = np.zeros((2 * len(triples), COLUMNS), np.float32)
    fit = np.zeros(len(features.profiles.sizes), np.float32)
    _support(features.graph, features.rules, features.profiles, frozen(both_ways(triples)), fit, out)
    forward, backward = np.split(out, 2)
    return np.hstack([np.log1p(forward[:, :-1]), np.log1p(backward[:, :-1]), forward[:, -1:]])


@compiled
def _support(
    graph: Adjacency, rules: PathRules, profiles: Profiles, triples: Array, fit: Array, out: Array
) -> None:
    """Writes the evidence for each [head, relation, answer], as it would be without that triple's edge."""
    first_row, relation, first_edge, neighbour, reverse_row = graph
    found = np.empty((2, 3), np.int32)
    for at in range(len(triples)):
        head, asked, answer = triples[at, 0], triples[at, 1], triples[at, 2]
        right = find(relation, first_row[answer], first_row[answer + 1], asked ^ 1)
        low, high = (first_edge[right], first_edge[right + 1]) if right >= 0 else (np.int32(0), np.int32(0))
        stored = find(neighbour, low, high, head) >= 0
        degree = first_edge[first_row[answer + 1]] - first_edge[first_row[answer]]
        out[at, 0], out[at, 1], out[at, COLUMNS - 1] = high - low - stored, degree - stored, stored
        set_fit(profiles, asked ^ 1, fit, 1)
        best, mean, worst = fits(first_row, relation, fit, answer, asked ^ 1)
        set_fit(profiles, asked ^ 1, fit, 0)
        out[at, 2], out[at, 3], out[at, 4] = 20 * best, 20 * mean, 50 * worst
        first = rules.first_rule[asked]
        bodies = rules.body[first : min(first + RULES, rules.first_rule[asked + 1])]
        for each in range(find_paths(graph, head, bodies, answer, PATHS, found)):
            hits, predictions = rules.counts[first + found[each, 0]]
            out[at, 5 + each] = 50 * hits / (predictions + SMOOTHING)
        start, stop = first_edge[first_row[head]], first_edge[first_row[head + 1]]
        # The edges are counted as if the triple's own were not there, or the sample would give it away.
        own = find(relation, first_row[head], first_row[head + 1], asked)
        own_edge = find(neighbour, first_edge[own], first_edge[own + 1], answer) if stored else stop
        for place in range(start, stop - stored, stride(stop - stored - start, HEAD_EDGES)):
            edge = place + (place >= own_edge)
            other, row = neighbour[edge], reverse_row[edge]
            if other == answer or other == head:  # noqa: SIM109
                out[at, 7] += other == answer
                continue
            size, hits, tried = first_edge[row + 1] - first_edge[row], 0, 0
            for each in range(first_edge[row], first_edge[row + 1], stride(size, MEMBERS)):
                member = neighbour[each]
                out[at, 8] += (member == answer) * 10 / math.sqrt(size)
                if member != head and member != answer:
                    tried += find(relation, first_row[member], first_row[member + 1], asked) >= 0
                    hits += find(neighbour, low, high, member) >= 0
            ratio = hits / (tried + SMOOTHING)
            out[at, 9] = max(out[at, 9], 50 * ratio)
            out[at, 10] += 20 * ratio
            out[at, 11] += hits > 0
            out[at, 12] += tried
            out[at, 13] += 10 * hits / (tried + 1) / math.sqrt(size)
