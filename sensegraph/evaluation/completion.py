"""Scores sentence completion and question answering by the right entity's rank among all entities."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from sensegraph.completion.scorer import Scorer
from sensegraph.core.progress import counted
from sensegraph.core.records import Blank, Sentence
from sensegraph.core.scoring import ranks
from sensegraph.core.vectors import Array
from sensegraph.text import patterns

COMPLETION_HITS, ANSWER_HITS = (1, 3, 5, 10), range(1, 21)


class CompletionEvaluator:
    """Measures a scorer. `rows` maps each entity key of the test data to the predictor's row, if any."""

    def __init__(self, scorer: Scorer, rows: Mapping[str, int], use_paths: bool) -> None:
        self._scorer, self._predictor, self._rows, self._use_paths = scorer, scorer.predictor, rows, use_paths
        self._paths = cache(scorer.predictor.knowledge.paths)

    def completion(self, sentences: Sequence[Sentence]) -> dict[str, float]:
        """Returns the mean rank and Hits@k for objects, subjects and the objects of unfinished sentences.

        Each is also given for the sentences whose pair of entities, or one of whose entities, is in no
        training sentence.
        """
        rows = self._rows
        covered = [
            (rows[each.subject], rows[each.object], each.pattern)
            for each in sentences
            if each.subject in rows and each.object in rows
        ]
        if not covered:
            return {"coverage": 0}
        objects = [(Blank(subject, pattern, False), object) for subject, object, pattern in covered]
        asked = {
            "object": objects,
            "subject": [(Blank(object, pattern, True), subject) for subject, object, pattern in covered],
            "unfinished_object": [
                (blank._replace(pattern=patterns.cut_short(blank.pattern)), right) for blank, right in objects
            ],
        }
        pairs = self._predictor.trained_pairs
        seen = frozenset().union(*pairs)
        groups = {
            "": np.ones(len(covered), bool),
            "unseen_pair_": np.array([frozenset(each[:2]) not in pairs for each in covered]),
            "unseen_entity_": np.array([not seen.issuperset(each[:2]) for each in covered]),
        }
        metrics: dict[str, float] = {}
        for role, cases in asked.items():
            scored = zip(self._scores([blank for blank, _ in cases]), cases, strict=True)
            rank = np.array([_rank(scores, [right])[0] for scores, (_, right) in scored])
            for group, chosen in groups.items():
                metrics[f"{group}{role}_cases"] = int(chosen.sum())
                if chosen.any():
                    metrics[f"{group}{role}_mean_rank"] = float(rank[chosen].mean())
                    metrics |= _hits(f"{group}{role}", rank[chosen], COMPLETION_HITS)
        return {**metrics, "coverage": len(covered) / len(sentences)}

    def answers(self, questions: Sequence[Sequence[Sentence]]) -> dict[str, float]:
        """Returns Hits@k and recall@10. A question is given as one sentence for each of its answers.

        The groups are: ranking all entities, ranking only the known entity's neighbours, a baseline that
        ranks those neighbours by their number of facts, and the questions whose pairs training never saw.
        """
        rows, knowledge = self._rows, self._predictor.knowledge
        covered = [
            (Blank(rows[first.object], first.pattern, True), answers)
            for first, *others in questions
            if (answers := sorted({rows[each.subject] for each in (first, *others) if each.subject in rows}))
            and first.object in rows
        ]
        if not covered:
            return {"coverage": 0}
        found: dict[str, list[Array]] = {"all": [], "neighbours": [], "baseline": [], "unseen_pair": []}
        for scores, (blank, answers) in zip(
            self._scores([each for each, _ in covered]), covered, strict=True
        ):
            is_near = np.zeros(len(scores), bool)
            is_near[knowledge.adjacent([blank.known])[0][:, 1]] = True
            found["all"].append(_rank(scores, answers))
            found["neighbours"].append(_rank(np.where(is_near, scores, -np.inf), answers, is_near))
            found["baseline"].append(_rank(np.where(is_near, knowledge.facts, -1), answers, is_near))
            if self._predictor.trained_pairs.isdisjoint(frozenset((blank.known, each)) for each in answers):
                found["unseen_pair"].append(found["all"][-1])
        metrics: dict[str, float] = {}
        for group, ranked in found.items():
            metrics[f"{group}_cases"] = len(ranked)
            if ranked:
                metrics |= _hits(group, np.array([rank.min() for rank in ranked]), ANSWER_HITS)
                metrics[f"{group}_recall@10"] = float(np.mean([np.mean(rank <= 10) for rank in ranked]))
        return {**metrics, "coverage": len(covered) / len(questions)}

    def _scores(self, blanks: list[Blank]) -> Iterator[Array]:
        for blank in counted("evaluate", blanks):
            yield self._scorer(blank, self._paths(blank.known) if self._use_paths else None).scores


def _rank(scores: Array, right: list[int], offered: Array | None = None) -> Array:
    """Returns the rank of each right entity. It is infinite for one that is not `offered`."""
    rank = np.concatenate([ranks(scores[None], np.array([each])) for each in right])
    return rank if offered is None else np.where(offered[right], rank, np.inf)


def _hits(name: str, rank: Array, cutoffs: Sequence[int]) -> dict[str, float]:
    return {f"{name}_hits@{k}": float(np.mean(rank <= k)) for k in cutoffs}
