"""Measures how much training slows down when other processes keep half of the cores busy.

    python -m benchmarks.shared_cores [--seconds 3]

Half the cores should cost about twice the time. To compare with threads that spin while they wait, as GNU
OpenMP's do by default, set GOMP_SPINCOUNT=300000.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

# This loads sensegraph, which must come before the libraries that load OpenMP.
from sensegraph.core.settings import CORES

Work = Callable[[], object]
ENTITIES, RELATIONS = 15_000, 200


def transfer(by_kernel: bool) -> Work:
    """Returns a few of TRANSFER's steps. Without the kernel they are like those that have sentences."""
    import torch

    from sensegraph.embeddings.transfer.model import TransE
    from sensegraph.embeddings.transfer.settings import TransferSettings
    from sensegraph.embeddings.transfer.torch_descent import TorchDescent
    from sensegraph.embeddings.transfer.train_loop import Step

    settings, generator = TransferSettings(), torch.Generator()
    torch.set_num_threads(CORES)
    descent = TorchDescent(TransE(ENTITIES, RELATIONS, settings.dim, generator), None, generator, settings)
    shape = 12 * CORES, settings.batch_size, 3
    batches = np.random.default_rng(0).integers([ENTITIES, RELATIONS, ENTITIES], size=shape, dtype=np.int32)
    steps = [Step(facts, np.zeros(0, int), 0.1, seed) for seed, facts in enumerate(batches)]
    if by_kernel:
        return lambda: descent.take(steps, CORES, lambda: None)
    return lambda: descent.step(torch.from_numpy(batches[0]).long(), None, 0.1)


def batched_mpme() -> Work:
    """Returns one step of `--batched`."""
    import torch

    from sensegraph.embeddings.mpme.gpu.sgns import Table, step

    inputs, outputs = (Table.of(torch.randn(ENTITIES, 200) / 100) for _ in range(2))
    rows, targets = torch.randint(ENTITIES, (2, 1024, 6))
    return lambda: step(inputs, rows, outputs, targets, 0.001, None)


def boosting() -> Work:
    """Returns a round of boosting, as the linker's ranker takes them."""
    import lightgbm

    table = np.random.default_rng(0).random((50_000, 20))
    data = lightgbm.Dataset(table, np.sin(9 * table).sum(axis=1))
    return lightgbm.Booster({"num_threads": CORES, "learning_rate": 0.001, "verbose": -1}, data).update


@contextmanager
def busy(processes: int) -> Iterator[None]:
    """Keeps this many other processes computing for the length of a block."""
    with ExitStack() as stack:
        for _ in range(processes):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(process.kill)
        yield


def milliseconds(work: Work, seconds: float) -> float:
    """Repeats the work for this many seconds, and returns its mean time."""
    started, calls = time.monotonic(), 0
    while time.monotonic() - started < seconds:
        work()
        calls += 1
    return 1000 * (time.monotonic() - started) / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=3, help="how long each figure is measured for")
    seconds = parser.parse_args().seconds
    for name, work in {
        "TRANSFER's kernel": transfer(by_kernel=True),
        "TRANSFER in PyTorch": transfer(by_kernel=False),
        "batched MPME": batched_mpme(),
        "LightGBM": boosting(),
    }.items():
        work()
        alone = milliseconds(work, seconds)
        with busy(max(CORES // 2, 1)):
            shared = milliseconds(work, seconds)
        print(
            f"{name}: {alone:.1f} ms alone, {shared:.1f} ms on shared cores, {shared / alone:.1f} times that"
        )


if __name__ == "__main__":
    main()
