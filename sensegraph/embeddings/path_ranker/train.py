"""Trains the ranker to pick each sentence's object and its subject from among all entities."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from sensegraph.core.progress import progress
from sensegraph.core.records import Blank
from sensegraph.core.vectors import Array
from sensegraph.embeddings.path_ranker import footprint, lexical_features
from sensegraph.embeddings.path_ranker.features import BlankFeatures, KnowledgeGraph, Paths
from sensegraph.embeddings.path_ranker.model import Candidates, Ranker, Tables
from sensegraph.embeddings.path_ranker.sampling import CandidateSampler, Sample
from sensegraph.text import patterns

EPOCHS, LEARNING_RATE, WEIGHT_DECAY = 4, 0.015, 0.5
BATCH_SIZE, FEWEST_STEPS = 64, 16
MOST_BLANKS = 40_000
"""Each blank is scored against thousands of entities, so beyond this many a sample is taken."""


def blanks(sentences: Sequence[tuple[int, int, str]]) -> list[tuple[Blank, int]]:
    """Returns (blank, answer) for each sentence's subject and object, and for each question's subject."""
    asked = [(Blank(object, pattern, True), subject) for subject, object, pattern in sentences]
    return asked + [
        (Blank(s, pattern, False), o) for s, o, pattern in sentences if not patterns.is_question(pattern)
    ]


def fit(
    knowledge: KnowledgeGraph,
    tables: Tables,
    sentences: Sequence[tuple[int, int, str]],
    encoded: Mapping[str, Array],
    cut_short: float,
    rng: np.random.Generator,
    room: int = footprint.FEATURES_IN_MEMORY,
) -> tuple[Ranker, float]:
    """Trains a ranker, and returns it with the mean loss of the last epoch.

    Args:
        knowledge: The graph that features are extracted from.
        tables: The trained vectors, which stay fixed.
        sentences: Each sentence as (subject's row, object's row, pattern).
        encoded: The encoder's vector of each pattern, both whole and cut short.
        cut_short: The chance that a pattern is cut short after its later entity, as a user types it.
        rng: Draws the sample of blanks, their order and which are cut short.
        room: How many bytes of features may be kept from one epoch to the next.
    """
    asked = blanks(sentences)
    asked = [asked[at] for at in rng.permutation(len(asked))[:MOST_BLANKS]]
    features = _FeatureCache(knowledge, room)
    counts = Counter(
        feature
        for blank, _ in asked
        for pattern in (blank.pattern, patterns.cut_short(blank.pattern))
        for feature in lexical_features.features(pattern, blank.asks_subject)
    )
    # A sentence counts twice, whole and cut short. A feature of one sentence could only memorise it.
    vocabulary = sorted({"*", *(feature for feature, count in counts.items() if count > 2)})
    ranker = Ranker(tables, vocabulary, len(next(iter(encoded.values()))))
    optimiser = torch.optim.AdamW(ranker.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    size = max(1, min(BATCH_SIZE, len(asked) // FEWEST_STEPS))
    few = len(tables.entities) <= footprint.MOST_CANDIDATES
    offered = Candidates.every(tables) if few else CandidateSampler(tables, rng)
    steps = math.ceil(len(asked) / size)
    with progress("train ranker", EPOCHS, " epochs") as advance:
        for epoch in range(EPOCHS):
            total = 0.0
            for step, batch in enumerate(np.array_split(rng.permutation(len(asked)), steps)):
                optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - (epoch + step / steps) / EPOCHS)
                found = (features.get(asked[at][0], rng.random() < cut_short) for at in batch)
                answers = [asked[at][1] for at in batch]
                cases, answers, candidates, log_weights = (
                    offered.sample(found, answers)
                    if isinstance(offered, CandidateSampler)
                    else Sample(list(found), answers, offered, torch.zeros(()))
                )
                inputs = torch.tensor(np.stack([encoded[each.blank.pattern] for each in cases]))
                scores, _ = ranker(cases, inputs, candidates)
                loss = torch.nn.functional.cross_entropy(scores + log_weights, torch.tensor(answers))
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                optimiser.step()
                total += loss.item() / steps
                advance(1 / steps)
    return ranker.eval(), total


class _FeatureCache:
    """Extracts the features of blanks, and keeps the first that it is asked for, until its room is used up.

    Every epoch goes through all blanks, so replacing the oldest would keep none until it is needed again.
    """

    def __init__(self, knowledge: KnowledgeGraph, room: int) -> None:
        self._knowledge, self._room = knowledge, room
        self._paths: dict[int, Paths] = {}
        self._features: dict[tuple[Blank, bool], BlankFeatures] = {}

    def get(self, blank: Blank, short: bool) -> BlankFeatures:
        if found := self._features.get((blank, short)):
            return found
        if (paths := self._paths.get(blank.known)) is None:
            paths = self._knowledge.paths(blank.known)
            if self._takes(*paths):
                self._paths[blank.known] = paths
        pattern = patterns.cut_short(blank.pattern) if short else blank.pattern
        found = self._knowledge.blank_features(blank._replace(pattern=pattern), paths)._replace(
            facts_of_named=[]
        )
        if blank.known in self._paths and self._takes(*found[-3:]):
            self._features[blank, short] = found
        return found

    def _takes(self, *arrays: Array) -> bool:
        """Sets room aside for these arrays and their objects, and says whether there was enough."""
        if fits := (size := sum(each.nbytes + 200 for each in arrays)) <= self._room:
            self._room -= size
        return fits
