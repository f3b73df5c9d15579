"""The CPU kernel against autograd and PyTorch's optimizer step."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph.embeddings.transfer.kernel import BLOCK, Scratch, knowledge_step
from sensegraph.embeddings.transfer.kernel_descent import TABLES
from sensegraph.embeddings.transfer.losses import Softmax
from sensegraph.embeddings.transfer.model import TransE
from sensegraph.embeddings.transfer.optimizer import Optimizer
from sensegraph.embeddings.transfer.settings import TransferSettings

WEIGHT, REGULARISATION, RATE = 3.0, 0.1, 0.2


@settings(max_examples=60)
@given(
    entities=st.sampled_from([1, 3, 40, 1000]),
    dim=st.sampled_from([2, 15, 16, 47, 200]),
    size=st.sampled_from([1, 7, BLOCK, 2 * BLOCK + 9]),
    drawn=st.sampled_from([1, 16, 17, 40, 256]),
    length=st.sampled_from([0.1, 2, 12]),
)
def test_steps_of_the_kernel_are_steps_of_autograd(entities, dim, size, drawn, length):
    random = np.random.default_rng([entities, dim, size, drawn])
    chosen = TransferSettings(dim=dim, regularisation=REGULARISATION, learning_rate=RATE)
    model = TransE(entities, 3, dim, torch.Generator().manual_seed(size))
    optimizer, scratch = Optimizer(model, None, chosen), Scratch.of(size, drawn, dim)
    for name in ("entity", "relation"):
        optimizer.tables[name].data *= 100 * length / dim**0.5
        # From a sum of zero, Adagrad would take a full step along a gradient that is only rounding error.
        optimizer.tables[f"{name}_adagrad"] += 1
    for count in (size, size // 2 + 1):  # The second step finds what the first left in the buffers.
        tables = tuple(optimizer.tables[name].detach().numpy().copy() for name in TABLES)
        facts = random.integers([entities, 6, entities], size=(count, 3), dtype=np.int32)
        negatives = torch.from_numpy(random.integers(entities, size=drawn))
        loss = Softmax(model, chosen, lambda *_, drawn=negatives: drawn).knowledge(
            *torch.tensor(facts).long().T
        )
        (WEIGHT * loss).backward()
        optimizer.step(1)
        found = knowledge_step(facts, negatives.numpy(), tables, REGULARISATION, WEIGHT, RATE, scratch)
        assert found == pytest.approx(loss.item(), rel=1e-4, abs=1e-4)
        for name, table in zip(TABLES, tables, strict=True):
            np.testing.assert_allclose(table, optimizer.tables[name].detach(), rtol=2e-3, atol=2e-4)
