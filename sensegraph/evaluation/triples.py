"""Scores link prediction by the filtered ranks of heads and tails."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from sensegraph.core.scoring import energy_matrix, half_square, ranks
from sensegraph.core.vectors import SCORES_AT_ONCE, Array

Numbered = tuple[int, int, int]
"""A triple as the rows of its head, relation and tail."""


def link_prediction(
    entities: Array, forward: Array, inverse: Array, test: list[Numbered], known: Iterable[Numbered]
) -> dict[str, float]:
    """Returns the mean rank, MRR and Hits@k of each test triple's tail and head.

    Every entity is ranked by ‖h + r − t‖, except the other right answers in `known` and `test`.
    """
    relations = np.concatenate([forward, inverse]).astype(np.float64)
    entities = entities.astype(np.float64)
    questions = [*test, *((tail, relation + len(forward), head) for head, relation, tail in test)]
    answers = defaultdict(set)
    for head, relation, tail in questions:
        answers[head, relation].add(tail)
    for head, relation, tail in known:
        for asked, answer in (((head, relation), tail), ((tail, relation + len(forward)), head)):
            if asked in answers:
                answers[asked].add(answer)

    halves = half_square(entities)
    found = []
    size = max(1, SCORES_AT_ONCE // len(entities))
    for start in range(0, len(questions), size):
        chunk = questions[start : start + size]
        given, asked_of, right = np.array(chunk).T
        scores = -energy_matrix(entities[given] + relations[asked_of], entities, halves)
        for row, (head, relation, tail) in enumerate(chunk):
            scores[row, list(answers[head, relation] - {tail})] = -np.inf
        found.append(ranks(scores, right))
    rank = np.concatenate(found)
    hits = {f"hits@{k}": float((rank <= k).mean()) for k in (1, 3, 10)}
    return {"mean_rank": float(rank.mean()), "mrr": float((1 / rank).mean()), **hits}
