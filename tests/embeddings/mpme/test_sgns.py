import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph.embeddings.mpme.cpu import loops, sgns
from sensegraph.embeddings.mpme.model import Mpme

RATE = 0.01


def random_model(dim, seed):
    model = Mpme(words=9, senses=3, entities=9, dim=dim, seed=seed)
    generator = torch.Generator().manual_seed(seed)
    for table in model.parameters():
        torch.nn.init.normal_(table, std=dim**-0.25, generator=generator)
    return model


def descended(model, loss):
    """Every tensor after one step of plain gradient descent, by autograd."""
    loss.backward()
    return [
        (table - RATE * (0 if table.grad is None else table.grad)).detach() for table in model.parameters()
    ]


def assert_tensors(model, expected, atol):
    for table, wanted in zip(model.parameters(), expected, strict=True):
        torch.testing.assert_close(table.detach(), wanted, atol=atol, rtol=0)


@pytest.mark.parametrize(
    ("loss", "step", "inputs", "outputs"),
    [
        (Mpme.text_loss, sgns.skip_gram_step, 0, 1),
        (Mpme.entity_loss, sgns.skip_gram_step, 2, 3),
        (Mpme.mention_loss, lambda *given: sgns.mean_step(*given[:-2], RATE, given[-2]), 0, 2),
    ],
)
@settings(max_examples=40)
@given(
    dim=st.sampled_from([2, 16, 37, 200]),
    rows=st.lists(st.integers(0, 8), min_size=1, max_size=12),
    targets=st.lists(st.integers(0, 8), min_size=2, max_size=sgns.BLOCK) | st.permutations(range(9)),
)
def test_a_step_of_the_kernel_is_a_step_of_autograd(loss, step, inputs, outputs, dim, rows, targets):
    model = random_model(dim, seed=len(rows))
    value = loss(model, torch.tensor(rows), torch.tensor(targets))
    expected = descended(model, value)
    tables = model.tables()
    room = sgns.scratch(len(rows), tables[0].shape[1])
    window = tables[inputs], np.int32(rows), len(rows)
    found = step(*window, tables[outputs], np.int32([targets]), 0, RATE, room, (0,))
    assert found == pytest.approx(value.item(), rel=1e-4, abs=1e-5)
    assert_tensors(model, expected, atol=2e-6)
    assert not any(table[:, dim:].any() for table in tables)


def test_an_untrained_model_has_the_loss_of_a_coin():
    model = Mpme(words=4, senses=0, entities=1, dim=8, seed=0)
    assert model.text_loss(torch.tensor([0, 1]), torch.tensor([2, 3, 3, 2])).item() == pytest.approx(
        2 * 3 * math.log(2)
    )


def sampling():
    """Keeps every token, has a window of one and always draws row 8 as the negative."""
    rows, noise = np.arange(9, dtype=np.int32), np.int32([8])
    return loops.Sampling(
        rows, np.int32([-1, 2]), rows[3:], np.ones(12, np.float32), noise, noise, noise, 1, 1
    )


def test_a_pass_over_articles_descends_the_text_and_mention_losses():
    """Two articles, 0 [1 2] 3 and 4 5. The anchor's sense is row 11, and its entity row 4."""
    model, t = random_model(16, seed=1), torch.tensor
    windows = {0: [1, 11], 1: [0, 2], 2: [1, 3], 3: [2, 11], 4: [5], 5: [4]}
    loss = sum(model.text_loss(t(window), t([word, 8])) for word, window in windows.items())
    expected = descended(model, loss + model.mention_loss(t([11, 0, 3]), t([4, 8])))
    shard = np.arange(6, dtype=np.int32), np.int32([4, 6]), np.int32([[1, 3, 1, 1]])
    sums = loops.text_pass(*shard, tuple(model.tables()), sampling(), RATE, RATE, 0)
    assert sums[1].tolist() == [10, 1, 0]
    assert_tensors(model, expected, atol=4e-4)  # Steps follow each other, so they differ by the rate squared.


def test_a_pass_over_links_descends_the_entity_loss():
    model, t = random_model(16, seed=2), torch.tensor
    expected = descended(
        model, model.entity_loss(t([1, 2]), t([0, 8])) + model.entity_loss(t([0]), t([3, 8]))
    )
    groups = np.array([[0, 0, 2], [3, 2, 3]])
    loops.link_pass(groups, np.int32([1, 2, 0]), tuple(model.tables()), sampling(), RATE, 0)
    assert_tensors(model, expected, atol=4e-4)


def test_negatives_are_used_again_but_not_by_steps_less_than_the_lag_apart():
    lag, steps, noise = 11, 440, np.arange(10**7, dtype=np.int32)
    negatives = loops._draw_targets(np.ones(1, np.uint64), np.zeros(steps, np.int32), noise, 5, lag)[:, 1:]
    assert all(len(np.unique(negatives[at : at + lag])) == 5 * lag for at in range(steps - lag))
    assert negatives.size / len(np.unique(negatives)) == pytest.approx(loops.USES_OF_A_NEGATIVE, rel=0.1)
