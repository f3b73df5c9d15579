"""Boosted trees that divide a mention's probability among its candidates and "none of them".

The trees correct a fixed linear formula, which is used alone on a graph too small to train on. The formula
also estimates what the other mentions mean, from which the coherence features are computed.
"""

import json
import sys
from collections.abc import Mapping, Sequence

import numpy as np

from sensegraph.core.progress import counted, progress
from sensegraph.core.vectors import Array, pack_keys, unpack_keys
from sensegraph.linking.candidates import LabelledAliases
from sensegraph.linking.coherence import coherence
from sensegraph.linking.features import FeatureMatrix
from sensegraph.linking.target_encoding import TargetEncoder
from sensegraph.linking.trees import Trees
from sensegraph.text import phrases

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
    """Scores the candidates of a passage. `state` holds the arrays that are stored with its run."""

    def __init__(self, state: Mapping[str, Array] | None = None) -> None:
        """Loads a trained ranker from its state. Without a state, the ranker uses the formula alone."""
        self.state = dict(state or {})
        self.labelled_aliases: LabelledAliases = {}
        self._trees: Trees | None = None
        if state:
            self._encoder = TargetEncoder(self.state)
            self._trees = Trees(state["trees"].tobytes().decode())
            # The trees read columns by name, so that a release may add some and still use stored trees.
            self._names = unpack_keys(state["columns"])
            # "taught" is the key under which stored runs hold them.
            self.labelled_aliases = _by_key(json.loads(state["taught"].tobytes()))

    def probabilities(self, matrix: FeatureMatrix) -> Array:
        """Returns for each row the probability that its candidate is the mention's entity."""
        scores = _formula(matrix)
        if self._trees:
            table = _table(matrix, _columns(matrix, self._encoder), self._names)
            scores += self._trees.predict(table)
        return softmax(scores, matrix.sizes)


def fit(
    matrices: Sequence[FeatureMatrix],
    labels: Sequence[Array],
    folds: Sequence[int],
    labelled_aliases: LabelledAliases,
    seed: int,
    workers: int,
) -> tuple[Ranker, float]:
    """Trains a ranker, and returns it with its mean loss.

    `labels` marks the correct rows of each matrix. `folds` gives each matrix's fold, and must be sorted. A
    matrix's target encoding is computed from the other folds only.
    """
    import lightgbm

    encoder = TargetEncoder.of(matrices, labels)
    names = list(_columns(matrices[0], encoder))
    table = np.concatenate(
        [
            _table(matrix, _columns(matrix, encoder, slice(*np.searchsorted(folds, [fold, fold + 1]))), names)
            for matrix, fold in zip(counted("weigh candidates", matrices), folds, strict=True)
        ]
    )
    sizes, right = np.concatenate([matrix.sizes for matrix in matrices]), np.concatenate(labels)
    start = np.concatenate(list(map(_formula, matrices)))

    def objective(scores: Array, _: object) -> tuple[Array, Array]:
        chances = softmax(scores, sizes)
        return chances - right, chances * (1 - chances)

    if sys.platform == "darwin":
        workers = 1  # PyTorch brings a second OpenMP runtime there, beside which LightGBM's threads crash.
    settings = TREES | {"objective": objective, "seed": seed % 2**31, "num_threads": workers}
    with progress("grow trees", ROUNDS) as advance:
        data = lightgbm.Dataset(table, right, init_score=start)
        trees = lightgbm.train(settings, data, ROUNDS, callbacks=[lambda _: advance(1)])
    chances = softmax(start + trees.predict(table, raw_score=True, num_threads=workers), sizes)
    texts = {
        "trees": trees.model_to_string(),
        "taught": json.dumps(labelled_aliases),
        "columns": "\n".join(names),
    }
    state = {**encoder.state, **{name: pack_keys([text]) for name, text in texts.items()}}
    return Ranker(state), float(-np.log(chances[right > 0]).mean())


def softmax(scores: Array, sizes: Array) -> Array:
    """Returns the softmax over each mention's rows, with an extra "none of them" whose score is 0.

    `sizes` gives each mention's number of rows.
    """
    mention_of_row = np.repeat(np.arange(len(sizes)), sizes)
    weights = np.exp(scores.clip(-50, 50))
    chances: Array = weights / (1 + np.bincount(mention_of_row, weights, len(sizes)))[mention_of_row]
    return chances


def _by_key(stored: LabelledAliases) -> LabelledAliases:
    """Returns the aliases under their phrases' keys. Older runs hold the phrases in their own typography."""
    aliases: dict[str, list[str]] = {}
    for phrase, targets in stored.items():
        aliases.setdefault(phrases.key(phrase), []).extend(targets)
    return aliases


def _formula(matrix: FeatureMatrix) -> Array:
    """Returns each row's score under the fixed formula."""
    terms = np.nan_to_num(np.stack([matrix.columns[name] for name in FORMULA], axis=1))
    scores: Array = FORMULA_BIAS + terms @ np.array(list(FORMULA.values()))
    return scores


def _columns(matrix: FeatureMatrix, encoder: TargetEncoder, hidden: slice = slice(0)) -> dict[str, Array]:
    """Returns all the features by name: the local ones, the target encodings and the coherence."""
    beliefs = softmax(_formula(matrix), matrix.sizes)
    return matrix.columns | encoder.columns(matrix, hidden) | coherence(matrix, beliefs)


def _table(matrix: FeatureMatrix, columns: Mapping[str, Array], names: Sequence[str]) -> Array:
    """Returns the trees' input: the named columns, and each one's distance from the mention's best value.

    The distances are needed because a tree sees one row at a time and cannot compare candidates.
    """
    table = np.stack([columns[name] for name in names], axis=1, dtype=np.float32)
    sizes = matrix.sizes[matrix.sizes > 0]
    best = np.fmax.reduceat(table, np.cumsum(sizes) - sizes)
    return np.hstack([table, table - np.repeat(best, sizes, axis=0)])
