"""The kernels beside brute force, on graphs that are too small for any sampling."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph.embeddings.fact_ranker import adjacency, path_rules, relation_profiles
from sensegraph.embeddings.fact_ranker.adjacency import both_ways, frozen
from sensegraph.embeddings.fact_ranker.constant_kernels import best_rules
from sensegraph.embeddings.fact_ranker.features import Features
from sensegraph.embeddings.fact_ranker.path_kernels import NO_STEP

ENTITIES, RELATIONS = 8, 2
entity = st.integers(0, ENTITIES - 1)
graphs = st.sets(st.tuples(entity, st.integers(0, RELATIONS - 1), entity), min_size=8, max_size=30).map(
    lambda facts: np.array(sorted(facts | {(0, 0, 1), (1, 1, 2)}), np.int32)
)
few = settings(max_examples=25)


def edges_of(facts):
    return set(map(tuple, both_ways(facts).tolist()))


def reached(edges, start, body):
    paths = [[start]]
    for step in body:
        paths = [[*path, b] for path in paths for a, r, b in edges if (a, r) == (path[-1], step)]
    return {path[-1] for path in paths if len(body) == 1 or len(set(path)) == len(path)}


@few
@given(graphs)
def test_the_matrices_hold_each_fact_in_both_directions(facts):
    graph, edges = adjacency.build(facts[::-1], ENTITIES), edges_of(facts)
    assert np.concatenate(list(graph.triples(RELATIONS))).tolist() == facts.tolist()
    every = np.array(list(np.ndindex(ENTITIES, RELATIONS, ENTITIES)))
    assert every[adjacency.holds(graph, every)].tolist() == facts.tolist()
    for start, relation in np.ndindex(ENTITIES, 2 * RELATIONS):
        assert graph.neighbours(start, relation).tolist() == sorted(reached(edges, start, [relation]))


@few
@given(graphs)
def test_a_path_rule_is_counted_on_the_heads_that_have_its_relation(facts):
    edges, rules = edges_of(facts), path_rules.learn(adjacency.build(facts, ENTITIES), RELATIONS, 96, 0, 1)
    for asked in range(2 * RELATIONS):
        heads, counts = {a for a, r, _ in edges if r == asked}, {}
        for body in [*np.ndindex(4), *np.ndindex(4, 4), *np.ndindex(4, 4, 4)]:
            said = [(head, asked, end) in edges for head in heads for end in reached(edges, head, body)]
            if sum(said) >= path_rules.FEWEST_HITS and body != (asked,):
                counts[body] = [sum(said), len(said)]
        own = slice(*rules.first_rule[asked : asked + 2])
        bodies = [tuple(step for step in each if step != NO_STEP) for each in rules.body[own].tolist()]
        assert dict(zip(bodies, rules.counts[own].tolist(), strict=True)).items() <= counts.items()
        assert {body for body in counts if len(body) < 3} <= set(bodies)


@few
@given(graphs)
def test_a_rule_with_a_constant_has_the_counts_of_the_matrix_product(facts):
    edges, triples = edges_of(facts), both_ways(facts)
    out = np.full((len(triples), 5), -1, np.int32)
    best_rules(adjacency.build(facts, ENTITIES), frozen(triples), 2 * RELATIONS, out)
    for (head, asked, answer), (body, constant, hits, predictions, other) in zip(triples, out, strict=True):
        if body >= 0:
            members = reached(edges, constant, [body ^ 1])
            assert {head, other} <= members and (other, asked, answer) in edges and other != head
            assert hits == sum((each, asked, answer) in edges for each in members)
            assert predictions == sum(bool(reached(edges, each, [asked])) for each in members)


def features_of(facts, entities):
    graph, random = adjacency.build(facts, entities), np.random.default_rng(0)
    vectors = {
        "entity": random.random((entities, 4), "f"),
        "relation": random.random((2 * RELATIONS, 4), "f"),
    }
    rules = path_rules.learn(graph, RELATIONS, 96, 0, 1)
    return Features(graph, rules, relation_profiles.count(graph, RELATIONS + 2), vectors)


@few
@given(graphs)
def test_a_query_leaves_no_trace_for_the_next_and_offers_no_known_answer(facts):
    features, edges = features_of(facts, ENTITIES), edges_of(facts)
    queries = np.array(list(np.ndindex(ENTITIES, 2 * RELATIONS)))
    forwards, backwards = features.of(queries), features.of(queries[::-1])
    assert np.isfinite(forwards.rows).all() and np.isfinite(forwards.context).all()
    assert forwards.rows == pytest.approx(backwards.rows[::-1], abs=1e-5)
    for (head, asked), candidates in zip(queries.tolist(), forwards.candidates.tolist(), strict=True):
        counts = Counter(each for each in candidates if each >= 0)
        assert set(counts.values()) <= {1} and not counts.keys() & reached(edges, head, [asked])


def test_a_hub_with_more_neighbours_than_the_pool_holds_is_sampled():
    people = np.arange(2, 100_000, dtype=np.int32)
    facts = np.concatenate([np.stack([people, people * 0 + each, people * 0 + each], 1) for each in range(2)])
    # The first thousand lack their fact of relation 0.
    batch = features_of(facts[1000:], 100_000).of(np.array([[2, 0], [0, 1]]))
    assert 0 in batch.candidates[0] and ((batch.candidates[1] >= 2) & (batch.candidates[1] < 1002)).any()
    assert batch.candidates[1].max() < 1002
