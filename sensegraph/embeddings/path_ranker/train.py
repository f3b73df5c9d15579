"""Trains the ranker to pick each sentence's object and its subject from among all entities."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import torch

from sensegraph.core.progress import progress
from sensegraph.core.records import Blank
from sensegraph.core.vectors import SCORES_AT_ONCE, Array
from sensegraph.embeddings.path_ranker import lexical_features
from sensegraph.embeddings.path_ranker.features import BlankFeatures, KnowledgeGraph
from sensegraph.embeddings.path_ranker.model import Ranker, Tables
from sensegraph.text import patterns

EPOCHS, LEARNING_RATE, WEIGHT_DECAY = 4, 0.015, 0.5
BATCH_SIZE, FEWEST_STEPS = 64, 16
MOST_BLANKS = 40_000
"""Each blank is scored against every entity, so beyond this many a sample is taken."""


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
) -> tuple[Ranker, float]:
    """Trains a ranker, and returns it with the mean loss of the last epoch.

    Args:
        knowledge: The graph that features are extracted from.
        tables: The trained vectors, which stay fixed.
        sentences: Each sentence as (subject's row, object's row, pattern).
        encoded: The encoder's vector of each pattern, both whole and cut short.
        cut_short: The chance that a pattern is cut short after its later entity, as a user types it.
        rng: Draws the sample of blanks, their order and which are cut short.
    """
    asked = blanks(sentences)
    asked = [asked[at] for at in rng.permutation(len(asked))[:MOST_BLANKS]]
    paths = cache(knowledge.paths)

    @cache
    def blank_features(blank: Blank, short: bool) -> BlankFeatures:
        pattern = patterns.cut_short(blank.pattern) if short else blank.pattern
        return knowledge.blank_features(blank._replace(pattern=pattern), paths(blank.known))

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
    size = max(1, min(BATCH_SIZE, len(asked) // FEWEST_STEPS, SCORES_AT_ONCE // len(tables.entities)))
    steps = math.ceil(len(asked) / size)
    with progress("train ranker", EPOCHS, " epochs") as advance:
        for epoch in range(EPOCHS):
            total = 0.0
            for step, batch in enumerate(np.array_split(rng.permutation(len(asked)), steps)):
                optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - (epoch + step / steps) / EPOCHS)
                cases = [blank_features(asked[at][0], rng.random() < cut_short) for at in batch]
                scores, _ = ranker(
                    cases, torch.tensor(np.stack([encoded[each.blank.pattern] for each in cases]))
                )
                loss = torch.nn.functional.cross_entropy(scores, torch.tensor([asked[at][1] for at in batch]))
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                optimiser.step()
                total += loss.item() / steps
                advance(1 / steps)
    return ranker.eval(), total
