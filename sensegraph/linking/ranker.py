"""Boosted trees that share a mention's probability among its candidates and "none of them".

They start from a fixed formula, which alone serves a graph too small to train on. Each stage reads how the
candidates go with what the stage before believed of the other mentions.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sensegraph.linking.coherence import coherence
from sensegraph.linking.features import Sheet
from sensegraph.linking.precedents import Precedents
from sensegraph.progress import counted, log
from sensegraph.vectors import Array, pack_keys, unpack_keys

FORMULA = {
    "uses": 1.0,
    "named": 1.5,
    "borrowed": 3.0,
    "other_number": 1.0,
    "centre_near": 3.0,
    "sense_wide": 3.0,
}
FORMULA_BIAS = -1.0
STAGES, ROUNDS, FOLDS = 2, 150, 5
TREES = {
    "learning_rate": 0.08,
    "num_leaves": 31,
    "min_data_in_leaf": 30,
    "min_sum_hessian_in_leaf": 1,
    "lambda_l2": 10,
    "feature_fraction": 0.25,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class Ranker:
    def __init__(self, state: Mapping[str, Array] | None = None) -> None:
        """Without a state, it is the formula."""
        self.state = dict(state or {})
        self.taught: dict[str, list[str]] = {}
        """The keys of the entities that users' labels gave each phrase."""
        self._stages: list[Any] = []
        if state:
            import lightgbm

            self._precedents = Precedents(state)
            self._stages = [
                lightgbm.Booster(model_str=state[f"trees_{stage}"].tobytes().decode())
                for stage in range(STAGES)
            ]
            self.taught = json.loads(unpack_keys(state["taught"])[0])

    def probabilities(self, sheet: Sheet) -> Array:
        scores = start = _formula(sheet)
        columns = sheet.columns | (self._precedents.columns(sheet) if self._stages else {})
        for trees in self._stages:
            table = _table(columns | coherence(sheet, softmax(scores, sheet.sizes)), sheet.sizes)
            scores = start + trees.predict(table, raw_score=True, num_threads=1)
        return softmax(scores, sheet.sizes)


def fit(
    sheets: Sequence[Sheet],
    labels: Sequence[Array],
    places: Sequence[float],
    taught: Mapping[str, list[str]],
    seed: int,
    workers: int,
) -> tuple[Ranker, float]:
    """Returns the mean loss too.

    `labels` marks each sheet's right rows, and `places` says how far through the documents it is, below 1.
    """
    import lightgbm

    precedents = Precedents.of(sheets, labels)
    folds = (np.array(places) * FOLDS).astype(int)
    known = [
        sheet.columns | precedents.columns(sheet, slice(*np.searchsorted(folds, [fold, fold + 1])))
        for sheet, fold in zip(sheets, folds, strict=True)
    ]
    sizes, right = np.concatenate([sheet.sizes for sheet in sheets]), np.concatenate(labels)
    cuts = np.cumsum([len(label) for label in labels])[:-1]
    scores = start = np.concatenate(list(map(_formula, sheets)))

    def objective(predicted: Array, _: object) -> tuple[Array, Array]:
        chances = softmax(predicted, sizes)
        return chances - right, chances * (1 - chances)

    state = {**precedents.state, "taught": pack_keys([json.dumps(taught)])}
    for stage in range(STAGES):
        beliefs = np.split(softmax(scores, sizes), cuts)
        table = np.concatenate(
            [
                _table(columns | coherence(sheet, belief), sheet.sizes)
                for sheet, columns, belief in zip(
                    counted("weigh candidates", sheets), known, beliefs, strict=True
                )
            ]
        )
        log.info("Growing trees")
        settings = TREES | {
            "objective": objective,
            "seed": seed % 2**31,
            "num_threads": workers,
            "feature_pre_filter": False,
        }
        trees = lightgbm.train(settings, lightgbm.Dataset(table, right, init_score=start), ROUNDS)
        scores = start + trees.predict(table, raw_score=True, num_threads=workers)
        state[f"trees_{stage}"] = pack_keys([trees.model_to_string()])
    return Ranker(state), float(-np.log(softmax(scores, sizes)[right > 0]).mean())


def softmax(scores: Array, sizes: Array) -> Array:
    """Within each run of `sizes` rows, beside a "none of them" whose score is 0."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    weights = np.exp(scores.clip(-50, 50))
    chances: Array = weights / (1 + np.bincount(owners, weights, len(sizes)))[owners]
    return chances


def _formula(sheet: Sheet) -> Array:
    terms = (weight * np.nan_to_num(sheet.columns[name]) for name, weight in FORMULA.items())
    return FORMULA_BIAS + np.sum(list(terms), axis=0, dtype=np.float64)


def _table(columns: Mapping[str, Array], sizes: Array) -> Array:
    """Each column, and how far it is behind the mention's best: trees see one row at a time."""
    table = np.stack(
        [column for name, column in columns.items() if name not in DROP], axis=1, dtype=np.float32
    )
    sizes = sizes[sizes > 0]
    best = np.fmax.reduceat(table, np.cumsum(sizes) - sizes)
    return np.hstack([table, table - np.repeat(best, sizes, axis=0)])


DROP = {"belief", "repeats_belief"}
