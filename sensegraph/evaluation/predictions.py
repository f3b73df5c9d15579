"""Scores `predict` on test triples: the filtered ranks of heads and tails, and the scores' calibration."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from sensegraph.core.disk_array import Array
from sensegraph.core.progress import log
from sensegraph.core.records import Triple
from sensegraph.errors import NoVectorError
from sensegraph.evaluation.tasks import read_triples
from sensegraph.evaluation.triples import rank_metrics
from sensegraph.graph import lookup
from sensegraph.prediction.live_model import LiveModel

BINS = 10


def evaluate_predictions(
    open_model: Callable[[], LiveModel], paths: Sequence[Path], known: Sequence[Path]
) -> dict[str, float]:
    """Returns the metrics of the triples in `paths`, filtering out the graph's facts and the `known` ones."""
    test, others = read_triples(paths), read_triples(known)
    model = open_model()
    if model.is_behind:
        log.warning("The graph has changed since %s, which is scored as it was trained.", model.status.run)
    ids = lookup.unambiguous(model.database, {key for each in (*test, *others) for key in each[::2]})
    numbers = {key: model.number(id) for key, id in ids.items()}

    def numbered(triples: list[Triple]) -> Array:
        rows = [
            (numbers.get(h, -1), model.relation_numbers.get(r, -1), numbers.get(t, -1)) for h, r, t in triples
        ]
        return np.array([row for row in rows if min(row) >= 0], np.int32).reshape(-1, 3)

    if not len(covered := numbered(test)):
        raise NoVectorError(
            f"Nothing in {', '.join(map(str, paths))} can be scored: {model.status.run} knows the head, "
            "the relation and the tail of none of its triples."
        )
    ranked = model.ranker.ranked(covered, numbered(others), "rank")
    error = calibration_error(ranked.top_score, ranked.is_top_right)
    return {**rank_metrics(ranked.rank), "calibration_error": error, "coverage": len(covered) / len(test)}


def calibration_error(scores: Array, is_right: Array) -> float:
    """Returns the expected calibration error: how far each tenth of the scale is from the truth."""
    bins = (scores * BINS).astype(int).clip(max=BINS - 1)
    return float(np.abs(np.bincount(bins, scores - is_right)).sum() / len(scores))
