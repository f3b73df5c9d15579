import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from sensegraph.core.scoring import energy, energy_matrix


@pytest.mark.parametrize("array", [np.array, torch.tensor])
def test_the_energy_is_half_the_squared_distance_from_the_translated_head_to_the_tail(array):
    assert energy(array([1.0, 2]), array([3.0, 1]), array([1.0, -1])) == (3**2 + 4**2) / 2


@given(st.integers(0, 999), st.sampled_from([np.asarray, torch.from_numpy]))
def test_the_matrix_holds_the_energy_of_every_pair(seed, array):
    random = np.random.default_rng(seed)
    points, tails = random.normal(size=(3, 5)), random.normal(size=(4, 5))
    found = np.asarray(energy_matrix(array(points), array(tails)).tolist())
    assert np.allclose(found, cdist(points, tails, "sqeuclidean") / 2)
