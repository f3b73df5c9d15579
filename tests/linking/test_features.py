"""The ranker's features, against plain loops over their definitions."""

from collections import Counter

import numpy as np
import pytest

from sensegraph import Entity
from sensegraph.core.vectors import unit
from sensegraph.graph.alias_table import Profile, Word
from sensegraph.linking.candidates import Candidate, Mention, Passage
from sensegraph.linking.coherence import coherence
from sensegraph.linking.context import Context, Vocabulary
from sensegraph.linking.features import NEAR, WIDE, FeatureMatrix
from sensegraph.linking.peers import peer_support

WORDS = ["ore", "moon", "delta", "tin", "unknown"]


def random_matrix(seed):
    """Some entities lack a node, links or vectors, and some mentions lack candidates."""
    rng = np.random.default_rng(seed)

    def profile(node):
        title = " ".join(rng.choice(WORDS, rng.integers(1, 4)))
        entity = Entity(f"e{node}", title, None, title)
        if rng.random() < 0.2:
            return Profile(entity)
        links = (np.flatnonzero(rng.random(12) < 0.1 * (seed % 4)) for _ in range(2))
        return Profile(entity, node, False, 0, 0, 0, 0, *links, *unit(rng.normal(size=(3, 4))))

    profiles, text, mentions = list(map(profile, range(8))), "", []
    for number in range(rng.integers(1, 9)):
        text += "".join(f"{word} " for word in rng.choice(WORDS, rng.integers(12)))
        phrase, chosen = str(rng.choice(WORDS)), rng.permutation(8)[: rng.integers(not number, 4)]
        candidates = [Candidate(profiles[at]) for at in chosen]
        mentions.append(Mention(len(text), len(text) + len(phrase), phrase, 0, candidates))
        text += f"{phrase}, "
    words = {word: Word(at + 1, rng.normal(size=4).astype(np.float32)) for at, word in enumerate(WORDS[:-1])}
    vocabulary = Vocabulary(words, 10_000)
    return FeatureMatrix(Passage(text, 0, len(text), mentions), vocabulary), vocabulary


def cosine(one, other):
    one, other = Counter(one), Counter(other)
    lengths = [sum(count**2 for count in bag.values()) ** 0.5 or 1 for bag in (one, other)]
    return sum(one[key] * other[key] for key in one) / lengths[0] / lengths[1]


def similarities(matrix, row, other_row):
    one, other = (matrix.candidates[at].profile for at in (row, other_row))
    titles = [matrix.comparisons[at] for at in (row, other_row)]
    links = [[*each.linked_from, *each.links_to] for each in (one, other)]
    known = one.node >= 0 and other.node >= 0
    return {
        "same": one is other,
        "embedding": known and one.embedding @ other.embedding,
        "sense": known and one.sense @ other.sense,
        "linked": other.node in links[0] or one.node in links[1],
        "cocited": cosine(one.linked_from, other.linked_from),
        "near": known and cosine([*links[0], one.node], [*links[1], other.node]),
        "kind": titles[0].kind == titles[1].kind,
        "extra": cosine(titles[0].extra, titles[1].extra),
    }


@pytest.mark.parametrize("seed", range(24))
def test_coherence_is_the_expected_similarity_to_the_other_phrases_entities(seed):
    matrix, _ = random_matrix(seed)
    beliefs = np.random.default_rng(seed).random(len(matrix.candidates))
    columns, phrases = coherence(matrix, beliefs), [each.phrase for each in matrix.passage.mentions]
    for row, own in enumerate(matrix.mention_of_row):
        others = [at for at, phrase in enumerate(phrases) if phrase != phrases[own] and matrix.sizes[at]]
        once = np.array([1 / phrases.count(phrases[at]) for at in others])
        nearby = once * [0.5 ** (abs(at - own) / 3) for at in others]
        pairs = [similarities(matrix, row, other) for other in range(len(beliefs))]
        assert columns["company"][row] == len(others)
        for name in pairs[0]:
            weighted = beliefs * [each[name] for each in pairs]
            fits = [weighted[matrix.mention_of_row == at].sum() for at in others]
            means = [fits @ weights / weights.sum() if others else 0 for weights in (once, nearby)]
            found = [columns[f"{name}_{scope}"][row] for scope in ("all", "nearby", "best")]
            assert found == pytest.approx([*means, max([0, *fits])], abs=1e-5), name


@pytest.mark.parametrize("seed", range(24))
def test_peer_support_is_the_root_mean_square_of_the_best_cosine_to_each_other_phrase(seed, monkeypatch):
    monkeypatch.setattr("sensegraph.linking.peers.ENTITIES_AT_ONCE", 3)
    matrix, _ = random_matrix(seed)
    phrases = [matrix.passage.mentions[at].phrase for at in matrix.mention_of_row]
    profiles = [each.profile for each in matrix.candidates]

    def fit(one, other):
        ours, theirs = ({*each.linked_from, *each.links_to} for each in (one, other))
        return (one is not other) * len(ours & theirs) / ((len(ours) + 5) * (len(theirs) + 5)) ** 0.5

    for own, one, found in zip(phrases, profiles, peer_support(matrix)["peers"], strict=True):
        best = [
            max(fit(one, other) for its, other in zip(phrases, profiles, strict=True) if its == phrase)
            for phrase in set(phrases) - {own}
        ]
        assert found**2 == pytest.approx(sum(np.square(best)) / (len(best) + 3), abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_a_context_feature_is_the_cosine_to_the_weighted_sum_of_the_known_words(seed):
    matrix, vocabulary = random_matrix(seed)
    context = Context(matrix.passage)
    whole = [context.words] * len(matrix.sizes)
    for name, bags in {"near": context.around(NEAR), "wide": context.around(WIDE), "whole": whole}.items():
        for row, (candidate, at) in enumerate(zip(matrix.candidates, matrix.mention_of_row, strict=True)):
            rows, sense, expected = vocabulary.numbers(bags[at]), candidate.profile.sense, np.nan
            if rows and sense is not None:
                total = vocabulary.weights[rows] @ vocabulary.vectors[rows]
                expected = sense @ total / np.linalg.norm(total)
            assert matrix.columns[f"sense_{name}"][row] == pytest.approx(expected, abs=1e-5, nan_ok=True)
