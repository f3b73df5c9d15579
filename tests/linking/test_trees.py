import lightgbm
import numpy as np
import pytest

from sensegraph.linking.trees import Trees


@pytest.mark.parametrize(("leaves", "rows"), [(2, 600), (8, 600), (12, 600), (16, 600), (64, 3000), (12, 25)])
def test_the_scores_are_lightgbms(leaves, rows):
    """With 25 rows no split is allowed, so that the only tree is one leaf."""
    rng = np.random.default_rng(leaves)
    table = rng.normal(size=(rows, 6)).astype(np.float32)
    table[:, 1] = table[:, 1].round()
    missing = rng.random(table.shape) < [0, 0, 0, 0.3, 0.3, 0.3]
    labels = np.sin(3 * table).sum(axis=1) + missing @ [0, 0, 0, 3, -3, 0]
    table[missing] = np.nan
    settings = {"num_leaves": leaves, "verbosity": -1, "num_threads": 1, "feature_pre_filter": False}
    booster = lightgbm.train(settings, lightgbm.Dataset(table, labels), 20)

    # Besides the training rows: values at the thresholds, and NaN in columns that never had one.
    splits = booster.trees_to_dataframe().threshold.dropna().to_numpy(float).clip(-9, 9).astype(np.float32)
    odd = [np.nan, 0, 1e30, -1e30] * 40 + [*splits, *np.nextafter(splits, 99), *np.nextafter(splits, -99)]
    asked = np.vstack([table, rng.choice(odd, (1000, 6)).astype(np.float32)])
    trees = Trees(booster.model_to_string())
    assert trees.predict(asked) == pytest.approx(booster.predict(asked, raw_score=True, num_threads=1))
    assert trees.predict(asked[:0]).shape == (0,)
