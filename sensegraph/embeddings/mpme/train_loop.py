"""Runs MPME's epochs, either with the CPU kernels on threads that share the tables, or in batched PyTorch."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from sensegraph.core.progress import progress
from sensegraph.core.vectors import Array
from sensegraph.embeddings.distributed.group import SINGLE_PROCESS, ProcessGroup
from sensegraph.embeddings.mpme.corpus import Corpus
from sensegraph.embeddings.mpme.cpu.loops import CpuKernels
from sensegraph.embeddings.mpme.gpu.loops import BatchedKernels
from sensegraph.embeddings.mpme.model import Mpme
from sensegraph.embeddings.mpme.schedule import Kernels, Schedule
from sensegraph.embeddings.mpme.settings import MpmeSettings
from sensegraph.embeddings.mpme.warm_start import WarmStart
from sensegraph.embeddings.warm_start import Checkpoints
from sensegraph.errors import DivergedError

LOSSES = ("text_loss", "mention_loss", "entity_loss")
CPU = torch.device("cpu")


def fit(
    corpus: Corpus,
    settings: MpmeSettings,
    warm: WarmStart | None = None,
    checkpoints: Checkpoints | None = None,
    ranks: ProcessGroup = SINGLE_PROCESS,
    device: torch.device = CPU,
) -> tuple[Mpme, dict[str, float]]:
    """Trains a model on the corpus. Returns it, on the CPU, with each loss's mean over the last epoch."""
    model = Mpme(len(corpus.words), len(corpus.senses), len(corpus.entities), settings.dim, settings.seed)
    if warm:
        warm.start(model)
    schedule = Schedule(corpus, settings, warm.new_links() if warm else None, ranks)
    epochs_done, sums = np.zeros(1, np.int64), np.zeros((2, len(LOSSES)))
    checkpoint = {**model.arrays(), "epochs": epochs_done, "losses": sums}
    if checkpoints:
        checkpoints.restore(checkpoint)
    ranks.broadcast(checkpoint.values())
    host_tables = dict(zip(model.arrays(), map(torch.from_numpy, model.tables()), strict=True))
    tables = {name: table.to(device) for name, table in host_tables.items()}
    exchange = ranks.exchange(tables)
    kernels: Kernels
    if batched := settings.batched or device.type != "cpu":
        kernels = BatchedKernels(list(tables.values()), schedule.sampling, schedule.neighbours)
    else:
        kernels = CpuKernels(model.tables(), schedule.sampling, schedule.neighbours)
    threads = ThreadPoolExecutor(settings.workers)
    run = map if batched else threads.map
    try:
        with progress("train mpme", settings.epochs, " epochs") as advance:
            advance(int(epochs_done[0]))
            for epoch in range(epochs_done[0], settings.epochs):
                jobs = list(schedule.jobs(epoch, kernels))
                sums[:], epochs_done[:] = 0, epoch + 1
                for job_numbers in ranks.rounds(len(jobs), settings.exchanges):
                    for job_sums in run(lambda job: job(), [jobs[at] for at in job_numbers]):
                        sums += job_sums
                        advance(1 / len(jobs))
                    exchange()
                ranks.all_reduce(sums)
                # The limit is a multiple of an untrained model's loss. A warm start is allowed more, since a
                # trained model may be confidently wrong about data that is new to it.
                loss_limit = (1 + settings.negatives) * math.log(2) * (4 if warm else 2)
                if not all(loss < loss_limit for loss in _means(sums).values()):
                    raise DivergedError("mpme", epoch + 1)
                for name, table in tables.items() if device.type != "cpu" else ():
                    host_tables[name].copy_(table)
                if checkpoints:
                    checkpoints.offer(checkpoint)
    finally:
        threads.shutdown(cancel_futures=True)
    return model, _means(sums)


def _means(sums: Array) -> dict[str, float]:
    return {name: float(loss / count) for name, loss, count in zip(LOSSES, *sums, strict=True) if count}
