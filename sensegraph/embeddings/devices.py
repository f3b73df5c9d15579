"""Chooses the device that PyTorch computes on, its number of threads and its seed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from sensegraph.errors import UsageError


def checked(name: str, ranked: bool) -> torch.device:
    """Returns the device of this name, or raises a `UsageError` if PyTorch cannot use it.

    In a job of several ranks (`ranked`), a plain `cuda` means the GPU with this process's local rank.
    """
    if ranked and name == "cuda":
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0].partition(". ")[0]
        raise UsageError(f'PyTorch cannot use the device "{name}": {reason}. Try --device cpu.') from error
    if ranked and name.startswith("cuda"):
        torch.cuda.set_device(name)  # NCCL works on the current device.
    return torch.device(name)


@contextmanager
def reproducible(seed: int, workers: int) -> Iterator[None]:
    """Sets PyTorch's seed and number of threads for a block, and restores the caller's afterwards.

    It also turns a device's running out of memory into a `MemoryError` that says what to do.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(workers)
    try:
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            yield
    except torch.OutOfMemoryError as error:
        raise MemoryError(
            "The device cannot hold the model and a step. Lower --dim, or train with --device cpu."
        ) from error
    finally:
        torch.set_num_threads(threads)
