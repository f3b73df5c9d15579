"""The path that a GPU takes. It runs on the CPU here, and on a GPU too where there is one."""

from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph.core.scoring import energy
from sensegraph.embeddings.mpme.cpu.loops import CpuKernels
from sensegraph.embeddings.mpme.gpu import loops, sgns
from sensegraph.embeddings.mpme.gpu.sgns import MOST_UPDATES, Table
from sensegraph.embeddings.mpme.model import Mpme
from sensegraph.embeddings.mpme.shards import Shard
from sensegraph.embeddings.transfer.model import NO_HOP, TransE, hidden_relation
from sensegraph.embeddings.transfer.optimizer import Optimizer
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.embeddings.transfer.torch_descent import SentenceBatch, Sentences, TorchDescent
from tests.embeddings.mpme.test_sgns import RATE, assert_tensors, descended, random_model, sampling

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
CUDA = pytest.param("cuda", marks=needs_gpu)
on_each_device = pytest.mark.parametrize("device", ["cpu", CUDA])
ROW = st.integers(0, 8)
uncapped = patch.object(sgns, "MOST_UPDATES", 10**6)
"""So few rows reach the cap at once, which neither autograd nor the kernel has. It has a test of its own."""


@on_each_device
@pytest.mark.parametrize(
    ("loss", "inputs", "outputs", "mean_rate"),
    [(Mpme.text_loss, 0, 1, None), (Mpme.entity_loss, 2, 3, None), (Mpme.mention_loss, 0, 2, RATE)],
)
@settings(max_examples=25)
@given(st.lists(st.tuples(st.tuples(*[ROW] * 3), st.tuples(*[ROW] * 4)), min_size=1, max_size=5))
def test_a_batched_step_is_a_step_of_autograd(device, loss, inputs, outputs, mean_rate, windows):
    model = random_model(16, seed=len(windows))
    rows, targets = (torch.tensor(each) for each in zip(*windows, strict=True))
    value = sum(loss(model, *window) for window in zip(rows, targets, strict=True))
    expected = descended(model, value)
    tables = [Table.of(table.detach().to(device)) for table in model.parameters()]
    with uncapped:
        found = sgns.step(
            tables[inputs], rows.to(device), tables[outputs], targets.to(device), RATE, mean_rate
        )
    assert found.item() == pytest.approx(value.item(), rel=1e-4, abs=1e-5)
    torch.testing.assert_close([table.rows.cpu() for table in tables], expected, atol=2e-6, rtol=0)


def test_a_row_that_a_step_updates_too_often_moves_no_further():
    table = Table.of(torch.zeros(2, 1))
    for _ in range(2):
        table.add(torch.tensor([[0] * 4 * MOST_UPDATES + [1]]), torch.ones(1, 4 * MOST_UPDATES + 1, 1), 1)
    assert table.rows.tolist() == [[2 * MOST_UPDATES], [2]]


@st.composite
def shards(draw):
    """Token 9 has no vector. Anchors are in order, do not overlap, and stay within their article."""
    tokens, ends, anchors = [], [], []
    # The two paths take their steps in different orders, so they drift apart with the square of the length.
    phrases = st.lists(st.integers(0, 9), min_size=1, max_size=3)
    for article in draw(st.lists(st.lists(phrases, max_size=4), min_size=1, max_size=3)):
        for phrase in article:
            if set(phrase) != {9} and draw(st.booleans()):
                anchors.append([len(tokens), len(tokens) + len(phrase), draw(st.integers(0, 1)), 1])
            tokens += phrase
        ends.append(len(tokens))
    return Shard(np.int32(tokens), np.int32(ends), np.int32(anchors).reshape(-1, 4), False)


@on_each_device
@settings(max_examples=40)
@given(st.lists(shards(), min_size=1, max_size=2))
def test_batched_passes_make_the_kernels_predictions(device, parts):
    chosen = sampling()._replace(word_rows=np.int32([*range(9), -1]))
    neighbours, groups = np.int32([1, 2, 0, 5, 5]), np.array([[0, 0, 2], [3, 2, 5]])
    model, rate = random_model(16, seed=0), 1e-4
    tables = [torch.tensor(table, device=device) for table in model.tables()]
    kernel = CpuKernels(model.tables(), chosen, neighbours)
    expected = sum(kernel.text(part, rate, rate, 0) for part in parts) + kernel.links(groups, rate, 0)
    passes = loops.BatchedKernels(tables, chosen, neighbours)
    with uncapped:
        found = passes.text(Shard.joined(parts), rate, rate, 0) + passes.links(groups, rate, 0)
    assert found[1].tolist() == expected[1].tolist()
    assert found[0] == pytest.approx(expected[0], rel=0.01)
    assert_tensors(model, [table.cpu() for table in tables], atol=3e-5)


def test_a_window_reaches_as_far_as_the_kernels_on_average():
    chosen = sampling()._replace(window=5, keep=np.full(12, 0.5, np.float32))
    tokens = np.random.default_rng(0).integers(9, size=40_000, dtype=np.int32)
    anchors = np.int32([[at, at + 2, 1, 1] for at in range(0, len(tokens), 10)])
    shard = Shard(tokens, np.arange(100, len(tokens) + 1, 100, dtype=np.int32), anchors, False)
    tables = random_model(16, seed=0).tables()
    expected = CpuKernels(tables, chosen, tokens).text(shard, 1e-6, 1e-6, 0)
    found = loops.BatchedKernels(list(map(torch.tensor, tables)), chosen, tokens).text(shard, 1e-6, 1e-6, 0)
    assert found[1] == pytest.approx(expected[1], rel=0.05)


@on_each_device
@pytest.mark.parametrize(("name", "optimiser"), [("adagrad", torch.optim.Adagrad), ("sgd", torch.optim.SGD)])
def test_descent_on_repeated_rows_is_pytorchs(device, name, optimiser):
    model = TransE(6, 1, 4, torch.Generator().manual_seed(0)).to(device)
    entity, relation = (torch.nn.Parameter(table.detach().clone()) for table in model.parameters())
    ours = Optimizer(model, None, TransferSettings(optimiser=name, learning_rate=0.1))
    theirs = optimiser([entity, relation], lr=0.05)
    for triples in torch.randint(6, (3, 2, 3, 5), generator=torch.Generator().manual_seed(1)).to(device):
        for heads, relations, tails in triples:
            head, tail = model.entities(heads, tails)
            energy(head, model.relations(relations % 2), tail).sum().backward()
            energy(entity[heads], relation[relations % 2], entity[tails]).sum().backward()
        ours.step(0.5)
        theirs.step()
        theirs.zero_grad()
    torch.testing.assert_close(list(model.parameters()), [entity, relation])


# A tensor on the meta device has a shape and no values, so whatever would make the host wait raises.


@pytest.mark.parametrize("mean_rate", [None, 0.1])
def test_a_step_of_mpme_reads_nothing_from_the_device(mean_rate):
    inputs, outputs = (Table.of(torch.zeros(9, 16, device="meta")) for _ in range(2))
    rows = torch.zeros(5, 3, dtype=torch.long, device="meta")
    assert sgns.step(inputs, rows, outputs, rows, 0.1, mean_rate).is_meta


@pytest.mark.parametrize("given", [{}, {"loss": "margin", "optimiser": "sgd", "normalise": True}])
def test_a_step_of_transfer_reads_nothing_from_the_device(given):
    generator, pairs = torch.Generator(), torch.zeros(3, 2, dtype=torch.long)
    paths = torch.tensor([[0, NO_HOP]])
    sentences = Sentences(hidden_relation(5, 6, 4), pairs, pairs, torch.zeros(1, 5), paths, pairs)
    fitting = TorchDescent(
        TransE(6, 1, 4, generator).to("meta"), sentences, generator, TransferSettings(**given)
    )
    rows = torch.zeros(3, 3, dtype=torch.long, device="meta")
    terms = fitting.step(rows, SentenceBatch(rows[0], rows[0, :2]), 1.0)
    assert [(name, loss.is_meta) for name, loss, _ in terms] == [
        (name, True) for name in ("knowledge", "sentence", "path")
    ]
