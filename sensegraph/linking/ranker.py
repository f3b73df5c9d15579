"""Boosted trees that share a mention's probability among its candidates and "none of them".

They start from a fixed formula, which alone serves a graph too small to train on. The formula also says
what the other mentions probably mean, which the trees read as coherence.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sensegraph.core.progress import counted, progress
from sensegraph.core.vectors import Array, pack_keys, unpack_keys
from sensegraph.linking.candidates import Taught
from sensegraph.linking.coherence import coherence
from sensegraph.linking.features import FeatureMatrix
from sensegraph.linking.target_encoding import TargetEncoder

FORMULA = {
    "uses": 1.0,
    "named": 1.5,
    "borrowed": 3.0,
    "other_number": 1.0,
    "centre_near": 3.0,
    "sense_wide": 3.0,
}
FORMULA_BIAS = -1.0
ROUNDS = 300
TREES = {
    "learning_rate": 0.06,
    "num_leaves": 12,
    "min_data_in_leaf": 30,
    "min_sum_hessian_in_leaf": 1,
    "lambda_l2": 10,
    "feature_fraction": 0.25,
    "max_bin": 63,
    "feature_pre_filter": False,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


class Ranker:
    def __init__(self, state: Mapping[str, Array] | None = None) -> None:
        """Without a state, it is the formula."""
        self.state = dict(state or {})
        self.taught: Taught = {}
        self._trees: Any = None
        if state:
            import lightgbm

            self._precedents = TargetEncoder(self.state)
            self._trees = lightgbm.Booster(model_str=state["trees"].tobytes().decode())
            # The trees read columns by name, so that a release may add some and still use stored trees.
            self._names = unpack_keys(state["columns"])
            self.taught = json.loads(state["taught"].tobytes())

    def probabilities(self, sheet: FeatureMatrix) -> Array:
        scores = _formula(sheet)
        if self._trees:
            table = _table(sheet, _columns(sheet, self._precedents), self._names)
            scores += self._trees.predict(table, raw_score=True, num_threads=1)
        return softmax(scores, sheet.sizes)


def fit(
    sheets: Sequence[FeatureMatrix],
    labels: Sequence[Array],
    folds: Sequence[int],
    taught: Taught,
    seed: int,
    workers: int,
) -> tuple[Ranker, float]:
    """Returns the mean loss too.

    `labels` marks each sheet's right rows, and a sheet gets no precedent from its own fold. `folds` rises.
    """
    import lightgbm

    precedents = TargetEncoder.of(sheets, labels)
    names = list(_columns(sheets[0], precedents))
    table = np.concatenate(
        [
            _table(
                sheet, _columns(sheet, precedents, slice(*np.searchsorted(folds, [fold, fold + 1]))), names
            )
            for sheet, fold in zip(counted("weigh candidates", sheets), folds, strict=True)
        ]
    )
    sizes, right = np.concatenate([sheet.sizes for sheet in sheets]), np.concatenate(labels)
    start = np.concatenate(list(map(_formula, sheets)))

    def objective(scores: Array, _: object) -> tuple[Array, Array]:
        chances = softmax(scores, sizes)
        return chances - right, chances * (1 - chances)

    settings = TREES | {"objective": objective, "seed": seed % 2**31, "num_threads": workers}
    with progress("grow trees", ROUNDS) as advance:
        data = lightgbm.Dataset(table, right, init_score=start)
        trees = lightgbm.train(settings, data, ROUNDS, callbacks=[lambda _: advance(1)])
    chances = softmax(start + trees.predict(table, raw_score=True, num_threads=workers), sizes)
    texts = {"trees": trees.model_to_string(), "taught": json.dumps(taught), "columns": "\n".join(names)}
    state = {**precedents.state, **{name: pack_keys([text]) for name, text in texts.items()}}
    return Ranker(state), float(-np.log(chances[right > 0]).mean())


def softmax(scores: Array, sizes: Array) -> Array:
    """Within each run of `sizes` rows, beside a "none of them" whose score is 0."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    weights = np.exp(scores.clip(-50, 50))
    chances: Array = weights / (1 + np.bincount(owners, weights, len(sizes)))[owners]
    return chances


def _formula(sheet: FeatureMatrix) -> Array:
    terms = np.nan_to_num(np.stack([sheet.columns[name] for name in FORMULA], axis=1))
    scores: Array = FORMULA_BIAS + terms @ np.array(list(FORMULA.values()))
    return scores


def _columns(sheet: FeatureMatrix, precedents: TargetEncoder, hidden: slice = slice(0)) -> dict[str, Array]:
    beliefs = softmax(_formula(sheet), sheet.sizes)
    return sheet.columns | precedents.columns(sheet, hidden) | coherence(sheet, beliefs)


def _table(sheet: FeatureMatrix, columns: Mapping[str, Array], names: Sequence[str]) -> Array:
    """Each column, and how far it is behind the mention's best: trees see one row at a time."""
    table = np.stack([columns[name] for name in names], axis=1, dtype=np.float32)
    sizes = sheet.sizes[sheet.sizes > 0]
    best = np.fmax.reduceat(table, np.cumsum(sizes) - sizes)
    return np.hstack([table, table - np.repeat(best, sizes, axis=0)])
