"""Measures how far the text loss is from one core's arithmetic limit, and how much of the gap is memory.

    python -m benchmarks.kernel [--words 50 80000 2000000]

The limit is a large matrix product's speed in the same run. Words are drawn by Zipf's law, and all are kept.
Fifty words' rows stay in the nearest caches, so what a larger vocabulary loses is the wait for memory.
"""

import argparse

import numpy as np
import torch

from benchmarks.processes import best_cpu_seconds
from sensegraph.embeddings.mpme.cpu.loops import TEXT, CpuKernels, Sampling
from sensegraph.embeddings.mpme.model import Mpme
from sensegraph.embeddings.mpme.schedule import NOISE_POWER
from sensegraph.embeddings.mpme.settings import MpmeSettings
from sensegraph.embeddings.mpme.shards import Shard

TOKENS, SIDE = 1_000_000, 2048
PRODUCTS = 3
"""The vector products for each pair of an input and a target: their score, and the change to each."""


def product_speed() -> float:
    """Returns a matrix product's FLOP/s in PyTorch or NumPy, whichever's BLAS suits this CPU better."""
    tensor = torch.rand(SIDE, SIDE)
    array = tensor.numpy()
    return (
        2 * SIDE**3 / min(best_cpu_seconds(lambda: tensor @ tensor), best_cpu_seconds(lambda: array @ array))
    )


def kernel_speed(words: int, settings: MpmeSettings) -> float:
    """Returns the text loss's FLOP/s with a vocabulary of this many words."""
    random, chances = np.random.default_rng(0), 1 / np.arange(1, words + 1)

    def drawn(weights: np.ndarray) -> np.ndarray:
        return random.choice(words, TOKENS, p=weights / weights.sum()).astype(np.int32)

    rows, noise = np.arange(words, dtype=np.int32), drawn(chances**NOISE_POWER)
    sampling = Sampling(
        rows, rows, rows, np.ones(words, np.float32), noise, noise, noise, settings.window, settings.negatives
    )
    kernels = CpuKernels(Mpme(words, 0, 1, settings.dim, 0).tables(), sampling, rows)
    shard = Shard(drawn(chances), np.arange(1000, TOKENS + 1, 1000), np.empty((0, 4), np.int32), False)

    def run() -> np.ndarray:
        return kernels.text(shard, settings.learning_rate / 10, 0.0, 0)

    operations = run()[1, TEXT] * (1 + settings.negatives) * PRODUCTS * 2 * settings.dim
    return operations / best_cpu_seconds(run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--words", type=int, nargs="+", default=[50, 80_000, 2_000_000])
    arguments, limit = parser.parse_args(), product_speed()
    print(f"a matrix product: {limit / 1e9:.0f} GFLOP/s")
    for words in arguments.words:
        speed = kernel_speed(words, MpmeSettings())
        print(f"{words:,} words: {speed / 1e9:.0f} GFLOP/s, {speed / limit:.0%} of that")


if __name__ == "__main__":
    main()
