import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group

from sensegraph import InputError, UsageError
from sensegraph.embeddings.warm_start import replayed, rotation, shared_rows
from sensegraph.training.checkpoints import CheckpointFile
from sensegraph.training.config import plan


def test_a_flag_beats_a_models_table_and_that_the_top_of_the_file(write):
    config = write("c.toml", "\ufeffepochs = 2\nseed = 1\nwindow = 3\r\n[MPME]\nEpochs = 4\nmin-count = 2\n")
    assert plan(None, {"seed": 9}, config) == {
        "mpme": {"epochs": 4, "seed": 9, "window": 3, "min_count": 2},
        "transfer": {"epochs": 2, "seed": 9},
        "predictor": {"epochs": 2, "seed": 9},
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("epoch = 2", 'no setting "epoch". Did you mean epochs'),
        ("[transfer]\nwindow = 2", r'no setting "window" in \[transfer\]'),
        ("epochs = 2\nEPOCHS = 3", "set twice"),
        ("mpme = 3", "must be a table"),
        ("epochs: 2", "not TOML.*line 1"),
        ("epochs = '2'", "epochs must be a whole number"),
        ("epochs = true", "epochs cannot be true or false"),
    ],
)
def test_a_bad_config_file_is_explained(write, content, message):
    with pytest.raises(UsageError, match=message):
        plan(None, {}, write("c.toml", content))


def test_a_missing_config_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.toml cannot be read"):
        plan(None, {}, tmp_path / "none.toml")


@given(st.integers(2, 12), st.integers(0, 999))
def test_the_rotation_undoes_a_known_one(dim, seed):
    old = np.random.default_rng(seed).normal(size=(50, dim))
    new = old @ ortho_group.rvs(dim, random_state=seed)
    assert np.allclose(new @ rotation([(new, old)]), old, atol=1e-3)


def test_a_rotation_is_fitted_a_chunk_at_a_time(small_chunks):
    old = np.random.default_rng(0).normal(size=(900, 8))
    rows = np.append(np.arange(900)[::-1], -1)
    new = old[rows] @ ortho_group.rvs(8, random_state=0)
    pairs = list(shared_rows(new, old, rows))
    assert max(chunk.nbytes for pair in pairs for chunk in pair) <= 2048
    assert np.allclose(new @ rotation(pairs), old[rows], atol=1e-3)


@given(st.integers(0, 200), st.integers(1, 3), st.integers(3, 20))
def test_a_refresh_replays_every_unchanged_example(unchanged, passes, epochs):
    taken = np.concatenate([replayed(unchanged, passes, epoch, epochs) for epoch in range(epochs)])
    assert (np.bincount(taken, minlength=unchanged) >= passes).all() and len(
        taken
    ) < passes * unchanged + epochs


def test_checkpoints_of_other_settings_and_abandoned_ones_are_cleaned_up(tmp_path):
    arrays = {"epochs": np.ones(1)}
    for owner in ("ours", "theirs", "abandoned"):
        known = set(tmp_path.iterdir())
        CheckpointFile(tmp_path, owner, "first").offer(arrays)
    os.utime(*set(tmp_path.iterdir()) - known, (0, 0))
    CheckpointFile(tmp_path, "ours", "second").restore(fresh := {"epochs": np.zeros(1)})
    assert fresh["epochs"] == 0 and len(list(tmp_path.iterdir())) == 1
    CheckpointFile(tmp_path, "theirs", "first").restore(fresh)
    assert fresh["epochs"] == 1


def test_a_damaged_checkpoint_is_passed_over(tmp_path):
    CheckpointFile(tmp_path, "ours", "").offer({"epochs": np.ones(1)})
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-3])
    CheckpointFile(tmp_path, "ours", "").restore(fresh := {"epochs": np.zeros(1)})
    assert fresh["epochs"] == 0
