"""Boosted trees that divide a mention's probability among its candidates and "none of them".

The trees correct a fixed linear formula, which is used alone on a graph too small to train on. The formula
also estimates what the other mentions mean, from which the coherence features are computed.
"""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sensegraph.core.progress import counted, progress
from sensegraph.core.vectors import Array, State, pack_keys, unpack_keys
from sensegraph.linking.candidates import LabelledAliases
from sensegraph.linking.coherence import coherence
from sensegraph.linking.corrections import corrected
from sensegraph.linking.features import FeatureMatrix
from sensegraph.linking.peers import peer_support
from sensegraph.linking.target_encoding import PassageKeys, TargetEncoder
from sensegraph.linking.trees import Trees
from sensegraph.text import phrases

FORMULA = {
    "uses": 1.0,
    "named": 1.5,
    "borrowed": 3.0,
    "other_number": 1.0,
    "is_searched": -4.0,
    "searched": 3.0,
    "centre_near": 3.0,
    "sense_wide": 3.0,
}
FORMULA_BIAS = -1.0
TREES = {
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
FOR_ARTICLES: dict[str, Any] = {
    "num_iterations": 160,
    "learning_rate": 0.16,
    "num_leaves": 16,
    "extra_trees": True,
    "bin_construct_sample_cnt": 10_000,
}
"""Random split points keep these few, large steps from overfitting, and carry over better to news."""
FOR_LABELLED: dict[str, Any] = {"num_iterations": 300, "learning_rate": 0.06, "num_leaves": 12}


class Features(NamedTuple):
    """All that the trees need of a passage. It holds neither the text nor the candidates' vectors."""

    sizes: Array
    """Each mention's number of rows."""
    formula: Array
    """Each row's score under the fixed formula."""
    columns: Mapping[str, Array]
    """The local features and the coherence, by name."""
    hashes: PassageKeys | None
    """The input of the target encoding, if the ranker has one."""

    @classmethod
    def of(cls, matrix: FeatureMatrix, encoded: bool) -> "Features":
        scores = _formula(matrix)
        columns = matrix.columns | coherence(matrix, softmax(scores, matrix.sizes))
        columns |= peer_support(matrix)
        return cls(matrix.sizes, scores, columns, PassageKeys.of(matrix) if encoded else None)


class Ranker:
    """Scores the candidates of a passage. `state` holds the arrays that are stored with its run."""

    def __init__(self, state: Mapping[str, Array] | None = None) -> None:
        """Loads a trained ranker from its state. Without a state, the ranker uses the formula alone."""
        self.state = dict(state or {})
        self.labelled_aliases: LabelledAliases = {}
        self.judges_searched = False
        """Whether it was trained with the candidates that only a search of the names finds."""
        self._trees: Trees | None = None
        if state:
            self._encoder = TargetEncoder(self.state) if "passages" in state else None
            self._trees = Trees(state["trees"].tobytes().decode())
            # The trees read columns by name, so that a release may add some and still use stored trees.
            self._names = unpack_keys(state["columns"])
            self.judges_searched = "searched" in self._names
            # "taught" is the key under which stored runs hold them.
            self.labelled_aliases = _by_key(json.loads(state["taught"].tobytes()))

    def probabilities(self, matrix: FeatureMatrix) -> Array:
        """Returns for each row the probability that its candidate is the mention's entity."""
        if not self._trees:
            return softmax(_formula(matrix), matrix.sizes)
        features = Features.of(matrix, encoded=self._encoder is not None)
        encoded = self._encoder.columns(features.hashes) if self._encoder and features.hashes else {}
        table = _table(features, encoded, self._names)
        chances = softmax(features.formula + self._trees.predict(table), matrix.sizes)
        return chances if self._encoder else corrected(chances, matrix, features.columns)


def fit(
    passages: Sequence[Features],
    labels: Sequence[Array],
    folds: Sequence[int],
    labelled_aliases: LabelledAliases,
    seed: int,
    workers: int,
) -> tuple[Ranker, float]:
    """Trains a ranker, and returns it with its mean loss.

    `labels` marks the correct rows of each passage. `folds` gives each one's fold, and must be sorted. If the
    passages have hashes, each one's target encoding is computed from the other folds.
    """
    import lightgbm

    state: State = {}
    boosting, names = FOR_ARTICLES, list(passages[0].columns)
    encoded: Iterable[Mapping[str, Array]] = [{}] * len(passages)
    if hashes := [each.hashes for each in passages if each.hashes]:
        encoder = TargetEncoder.of(hashes, labels)
        boosting, state = FOR_LABELLED, dict(encoder.state)
        names += encoder.columns(hashes[0])
        hidden = (slice(*np.searchsorted(folds, [fold, fold + 1])) for fold in folds)
        encoded = map(encoder.columns, counted("weigh candidates", hashes), hidden)
    table, end = np.empty((sum(map(len, labels)), 2 * len(names)), np.float32), 0
    for passage, columns in zip(passages, encoded, strict=True):
        table[end : (end := end + len(passage.formula))] = _table(passage, columns, names)
    sizes, right = np.concatenate([each.sizes for each in passages]), np.concatenate(labels)
    chances = right

    def objective(scores: Array, _: object) -> tuple[Array, Array]:
        nonlocal chances
        chances = softmax(scores, sizes)
        return chances - right, chances * (1 - chances)

    if sys.platform == "darwin":
        workers = 1  # PyTorch brings a second OpenMP runtime there, beside which LightGBM's threads crash.
    settings = TREES | boosting | {"objective": objective, "seed": seed % 2**31, "num_threads": workers}
    with progress("grow trees", boosting["num_iterations"]) as advance:
        data = lightgbm.Dataset(table, right, init_score=np.concatenate([each.formula for each in passages]))
        trees = lightgbm.train(settings, data, callbacks=[lambda _: advance(1)])
    texts = {
        "trees": trees.model_to_string(),
        "taught": json.dumps(labelled_aliases),
        "columns": "\n".join(names),
    }
    state |= {name: pack_keys([text]) for name, text in texts.items()}
    # The loss is the one that the last tree was grown on, which saves scoring every row again.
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


def _table(features: Features, encoded: Mapping[str, Array], names: Sequence[str]) -> Array:
    """Returns the trees' input: the named columns, and each one's distance from the mention's best value.

    The distances are needed because a tree sees one row at a time and cannot compare candidates.
    """
    columns = {**features.columns, **encoded}
    table = np.ascontiguousarray(np.array([columns[name] for name in names], np.float32).T)
    sizes = features.sizes[features.sizes > 0]
    best = np.fmax.reduceat(table, np.cumsum(sizes) - sizes)
    return np.hstack([table, table - np.repeat(best, sizes, axis=0)])
