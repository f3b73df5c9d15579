"""Shares many queries among threads. The kernels and the matrix products run without the GIL."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from sensegraph.core.batching import batches
from sensegraph.core.progress import progress

T = TypeVar("T")

QUERIES_AT_ONCE = 32


def in_batches(
    work: Callable[[slice], T], count: int, workers: int, task: str | None, size: int = QUERIES_AT_ONCE
) -> Iterator[T]:
    """Yields the work's result for each `size` of `count` items, in order. A `task` shows its progress."""
    parts = (slice(at, min(at + size, count)) for at in range(0, count, size))
    if count <= 2 * size:
        # On a busy machine, BLAS takes many times as long for small products if it uses several threads.
        with _libraries().limit(limits=1):
            results = list(map(work, parts))
        yield from results
        return
    shown = progress(task, count) if task else nullcontext(lambda _: None)
    with ThreadPoolExecutor(workers) as threads, shown as advance:
        for group in batches(parts, 8 * workers):
            with _libraries().limit(limits=1):
                results = list(threads.map(work, group))
            advance(group[-1].stop - group[0].start)
            yield from results


_libraries = cache(ThreadpoolController)
