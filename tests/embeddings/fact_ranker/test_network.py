import numpy as np
import pytest

from sensegraph.embeddings.fact_ranker.network import Examples, Network, listwise, logistic, sigmoid, softmax
from sensegraph.embeddings.predictor import hold_out
from sensegraph.evaluation.predictions import calibration_error

LOSSES = {
    listwise: lambda scores, labels: -(labels * np.log(softmax(scores))).sum(),
    logistic: lambda scores, labels: (np.logaddexp(0, scores) - labels * scores).sum(),
}


@pytest.mark.parametrize("slope", LOSSES)
def test_the_gradients_are_those_of_finite_differences(slope):
    random = np.random.default_rng(0)
    shapes = (5, 4, 3), (5, 2), (5, 4)
    batch = Examples(np.array([0, 1, 1, 0, 1]), *map(random.standard_normal, shapes), random.random((5, 4)))
    untrained = Network.untrained(np.ones(3), 2, 2, 0).parameters
    network = Network({name: each + random.normal(0, 0.1, each.shape) for name, each in untrained.items()})

    def loss(name, step):
        moved = Network(network.parameters | {name: network.parameters[name] + step})
        return LOSSES[slope](moved.scores(*batch[:3]) + batch.offsets, batch.labels) / 5

    for name, gradient in network.gradients(batch, slope).items():
        step = random.normal(0, 1e-7, gradient.shape)
        expected = (loss(name, step) - loss(name, -step)) / 2
        assert (gradient * step).sum() == pytest.approx(expected, rel=1e-3, abs=1e-13), name


def test_a_fitted_network_gives_calibrated_probabilities_that_differ_by_relation():
    random = np.random.default_rng(0)
    relations, rows = random.integers(2, size=8000), random.standard_normal((8000, 1, 2), "f")
    truth = sigmoid(3 * rows[np.arange(8000), :, relations])
    labels = (random.random(truth.shape) < truth).astype("f")
    examples = Examples(relations, rows, rows[:, 0], labels * 0, labels)
    network = Network.untrained(np.zeros(2), 2, 2, 0).fit(examples, logistic, 0, "fit")
    assert np.abs(sigmoid(network.scores(*examples[:3])) - truth).mean() < 0.03


def test_the_calibration_error_is_the_mean_gap_of_the_bins():
    scores, is_right = np.array([0.25, 0.25, 0.25, 0.25, 1, 0.9]), np.array([1, 0, 0, 0, 0, 1], bool)
    assert calibration_error(scores, is_right) == pytest.approx(0.9 / 6)


@pytest.mark.parametrize("seed", range(5))
def test_a_fold_hides_its_facts_and_leaves_every_entity_one(seed):
    random = np.random.default_rng(seed)
    facts, valid = (np.unique(random.integers(60, size=(n, 3)) % [60, 2, 60], axis=0) for n in (150, 20))
    for fold in hold_out.folds(facts, np.concatenate([valid, facts[:3]]), seed):
        kept = np.delete(facts, fold.hidden, axis=0)
        assert not set(map(tuple, fold.held_out)) & set(map(tuple, kept))
        assert set(kept[:, ::2].ravel()) == set(facts[:, ::2].ravel())
