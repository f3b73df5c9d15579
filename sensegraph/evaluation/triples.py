"""Scores link prediction by the filtered ranks of heads and tails, in one pass over the entities."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from sensegraph.core.disk_array import Array, row_slices, slices
from sensegraph.core.scoring import energy, energy_matrix, half_square

Numbered = tuple[int, int, int]
"""A triple as the numbers of its head, relation and tail."""
TIE = 1e-12
"""Energies tie if they differ by less than this share of the vectors' squares, which is rounding error."""


def link_prediction(
    entities: Array | Mapping[int, Array],
    forward: Array,
    inverse: Array,
    test: Sequence[Numbered],
    known: Sequence[Numbered] | Array,
    candidates: Iterable[tuple[Array, Array]] | None = None,
) -> dict[str, float]:
    """Returns the mean rank, MRR and Hits@k of each test triple's tail and head.

    Every entity is ranked by ‖h + r − t‖, except the other right answers in `known` and `test`. Tied entities
    share the mean of their ranks. If `candidates` yields all entities in chunks of (numbers, vectors), then
    `entities` needs only those of `test`.
    """
    if candidates is None:
        table = np.asarray(entities)
        candidates = ((np.arange(part.start, part.stop), table[part]) for part in row_slices(table))
    relations = np.concatenate([forward, inverse]).astype(np.float64)
    asked = _both_ways(np.array(test), len(forward))
    # A question is an entity and a relation. Test triples that share one are scored together.
    questions, question_of = np.unique(asked[:, 0] * len(relations) + asked[:, 1], return_inverse=True)
    given, asked_of = np.divmod(questions, len(relations))
    points = np.array([entities[number] for number in given.tolist()]) + relations[asked_of]
    right = np.array([entities[number] for number in asked[:, 2].tolist()])
    order = np.argsort(question_of, kind="stable")
    question_of, right = question_of[order], right[order]
    own, slack = np.empty((2, len(asked)))
    for part in slices(len(asked), 8 * relations.shape[1]):
        starts, ends = points[question_of[part]], right[part].astype(np.float64)
        own[part], slack[part] = energy(starts, 0, ends), TIE * (half_square(starts) + half_square(ends))
    # NaN ranks last.
    below, above = (np.nan_to_num(own + side * slack, nan=np.inf)[:, None] for side in (-1, 1))
    answers = _Answers(questions, chain([asked], _in_chunks(known, len(forward))), len(relations))

    rank = np.ones(len(asked))
    for numbers, vectors in candidates:
        tails = vectors.astype(np.float64)
        halves, (answered, columns) = half_square(tails), answers.among(numbers)
        for part in slices(len(questions), 8 * len(tails)):
            energies = energy_matrix(points[part], tails, halves)
            within = slice(*answered.searchsorted([part.start, part.stop]))
            energies[answered[within] - part.start, columns[within]] = np.nan
            first, end = question_of.searchsorted([part.start, part.stop])
            for some in slices(end - first, 8 * len(tails)):
                cases = slice(first + some.start, first + some.stop)
                rows = energies[question_of[cases] - part.start]
                rank[cases] += ((rows < below[cases]).sum(axis=1) + (rows <= above[cases]).sum(axis=1)) / 2
    return rank_metrics(rank)


def rank_metrics(rank: Array) -> dict[str, float]:
    hits = {f"hits@{k}": float((rank <= k).mean()) for k in (1, 3, 10)}
    return {"mean_rank": float(rank.mean()), "mrr": float((1 / rank).mean()), **hits}


class _Answers:
    """The right answers to the questions, in 12 bytes each."""

    def __init__(self, questions: Array, triples: Iterable[Array], relations: int) -> None:
        asked, answers = [], []
        for given, relation, answer in (each.T for each in triples):
            codes = given * relations + relation
            places = questions.searchsorted(codes).clip(max=len(questions) - 1)
            is_asked = questions[places] == codes
            asked.append(places[is_asked].astype(np.int32))
            answers.append(answer[is_asked])
        order = np.argsort(joined := np.concatenate(answers))
        self._answers, self._questions = joined[order], np.concatenate(asked)[order]

    def among(self, numbers: Array) -> tuple[Array, Array]:
        """Returns the question and the place in `numbers` of each answer that is there, by question."""
        starts = self._answers.searchsorted(numbers)
        counts = self._answers.searchsorted(numbers, "right") - starts
        questions = self._questions[
            np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        ]
        order = np.argsort(questions)
        return questions[order], np.repeat(np.arange(len(numbers)), counts)[order]


def _in_chunks(known: Sequence[Numbered] | Array, relations: int) -> Iterator[Array]:
    for part in slices(len(known), 48):
        yield _both_ways(np.array(known[part], np.int64).reshape(-1, 3), relations)


def _both_ways(triples: Array, relations: int) -> Array:
    """Returns [given entity, relation, answer] for each triple's tail, and then for each one's head."""
    return np.concatenate([triples, triples[:, ::-1] + [0, relations, 0]])
