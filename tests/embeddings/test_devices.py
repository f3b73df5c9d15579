"""Whole runs of the trainers on a device, without a database. Most also run on the CPU, to test the test."""

import os
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import torch
from torch import distributed

from sensegraph.core.edge_list import EdgeList
from sensegraph.core.records import Facts, Route, Sentence
from sensegraph.core.storage import IN_MEMORY
from sensegraph.embeddings import devices
from sensegraph.embeddings.distributed import torch_group
from sensegraph.embeddings.mpme import trainer as mpme
from sensegraph.embeddings.transfer import trainer as transfer
from sensegraph.embeddings.transfer.sentence_streams import SentenceStreams
from sensegraph.embeddings.transfer.settings import TransferSettings
from sensegraph.embeddings.warm_start import LiveRun
from sensegraph.errors import DivergedError, UsageError
from sensegraph.text import patterns
from sensegraph.text.segments import tokenized
from tests.embeddings.distributed.threaded_group import on_ranks
from tests.embeddings.mpme.test_partitioned import SETTINGS, articles, live_run, purity
from tests.embeddings.test_gpu import needs_gpu, on_each_device
from tests.embeddings.transfer.test_sharded import mean_rank
from tests.embeddings.transfer.test_transe import ring

RING = ring(200)
TRANSFER = TransferSettings(dim=16, epochs=8, batch_size=24, negatives=16, workers=1, exchanges=4)
"""The batches do not divide an epoch's 800 examples, so its last step is smaller than the others."""
LEARNT = 15
"""A bound on the mean rank in the ring, where chance is 100."""
MPME = replace(SETTINGS, batched=True)


class AfterEpoch2:
    """Checkpoints that keep the second epoch alone, and count the epochs of the latest run."""

    saved = None

    def restore(self, arrays):
        self.epochs = 0
        for name, array in (self.saved or {}).items():
            arrays[name][:] = array

    def offer(self, arrays):
        self.epochs += 1
        if arrays["epochs"][0] == 2:
            self.saved = {name: array.copy() for name, array in arrays.items()}


def train_mpme(folder, device, **others):
    texts, outlinks = articles()
    return mpme.train(tokenized(texts), outlinks, folder, replace(MPME, device=device), **others)


def assert_topics(trained):
    for place in ("Entity.embedding", "Sense.embedding", "Word.embedding"):
        assert purity(trained.vectors[place]) > 0.95


def sentences():
    pairs = [(str(at), str(at + 1)) for at in range(8)]
    pattern = patterns.make("A comes before B.", (0, 1), (15, 16))
    return SentenceStreams(
        [Sentence(*pair, "", pattern) for pair in pairs],
        [],
        lambda _: {pair: [Route(["next"], list(pair))] for pair in pairs[::2]},
    )


@on_each_device
def test_mpme_learns_the_topics_and_a_refresh_keeps_them(device, tmp_path):
    assert_topics(first := train_mpme(tmp_path, device))
    live = live_run(first, articles()[1], IN_MEMORY)
    assert_topics(train_mpme(tmp_path, device, live=live, changed={"0-0"}))


@on_each_device
def test_mpme_resumes_from_a_checkpoint(device, tmp_path):
    checkpoints = AfterEpoch2()
    whole, resumed = (train_mpme(tmp_path, device, checkpoints=checkpoints) for _ in range(2))
    assert checkpoints.epochs == MPME.epochs - 2
    np.testing.assert_allclose(resumed.state["text"], whole.state["text"], atol=0.01)


@on_each_device
def test_transfer_learns_a_ring_and_a_refresh_keeps_it(device):
    settings = replace(TRANSFER, device=device)
    first = transfer.train(RING, settings)
    live = LiveRun(first.state | {"seen_facts": EdgeList.of(Facts, RING[5:]).fingerprints}, {}, warm=True)
    assert mean_rank(first.state) < LEARNT
    assert mean_rank(transfer.train(RING, settings, live=live).state) < LEARNT


@on_each_device
def test_transfer_resumes_from_a_checkpoint(device):
    settings, checkpoints = replace(TRANSFER, device=device, epochs=3), AfterEpoch2()
    whole, resumed = (transfer.train(RING, settings, checkpoints=checkpoints) for _ in range(2))
    assert checkpoints.epochs == 1
    np.testing.assert_allclose(resumed.state["entity"], whole.state["entity"], atol=1e-3)


@needs_gpu
@pytest.mark.parametrize("given", [{}, {"loss": "margin", "optimiser": "sgd", "normalise": True}])
def test_transfer_with_sentences_reaches_the_losses_of_the_cpu(given):
    cpu, gpu = (
        transfer.train(RING, replace(TRANSFER, device=device, **given), sentences())
        for device in ("cpu", "cuda")
    )
    assert gpu.state.keys() == cpu.state.keys()
    assert gpu.metrics["knowledge_loss"] == pytest.approx(cpu.metrics["knowledge_loss"], rel=0.3)
    for name in ("sentence_loss", "path_loss"):
        assert gpu.metrics[name] == pytest.approx(cpu.metrics[name], abs=0.7)


@on_each_device
def test_a_run_that_diverges_on_the_device_is_refused(device, tmp_path):
    texts, outlinks = articles()
    with pytest.raises(DivergedError):
        mpme.train(tokenized(texts), outlinks, tmp_path, replace(MPME, device=device, learning_rate=1000))
    with pytest.raises(DivergedError):
        transfer.train(RING, replace(TRANSFER, device=device, epochs=2, learning_rate=1000))


@on_each_device
def test_two_ranks_merge_their_tables_on_the_device(device, tmp_path):
    device = "cuda:0" if device == "cuda" else device  # Both ranks share one GPU.
    texts, outlinks = articles()

    def work(ranks):
        own = slice(ranks.rank * len(texts) // 2, (ranks.rank + 1) * len(texts) // 2)
        settings = replace(MPME, device=device)
        return mpme.train(tokenized(texts[own]), outlinks[own], tmp_path, settings, ranks=ranks)

    assert_topics(on_ranks(2, work)[0])


@pytest.fixture
def one_rank():
    """A real group of `torch.distributed`, whose only rank is this process."""
    given = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": 0, "RANK": 0, "WORLD_SIZE": 1, "LOCAL_WORLD_SIZE": 1}
    variables = {name: str(value) for name, value in given.items()}
    with patch.dict(os.environ, variables), torch_group.joined() as ranks:
        yield ranks


@on_each_device
def test_one_rank_sends_its_rows_through_the_backend_of_the_device(device, one_rank, tmp_path):
    assert_topics(train_mpme(tmp_path, device, ranks=one_rank))
    assert distributed.get_backend(one_rank.groups[device]) == {"cpu": "gloo", "cuda": "nccl"}[device]
    assert mean_rank(transfer.train(RING, replace(TRANSFER, device=device), ranks=one_rank).state) < LEARNT


def test_a_gpu_that_is_not_there_is_refused():
    with pytest.raises(UsageError, match="Try --device cpu"):
        devices.checked(f"cuda:{torch.cuda.device_count()}", ranked=False)


@needs_gpu
def test_a_model_that_the_gpu_cannot_hold_is_explained():
    devices.checked("cuda", ranked=False)
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + (16 << 20)
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.get_device_properties(0).total_memory)
    try:
        with pytest.raises(MemoryError, match="Lower --dim"):
            transfer.train(ring(10_000), replace(TRANSFER, device="cuda", dim=4096))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
