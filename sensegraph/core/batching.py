"""Streams in batches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: int, weight: Callable[[T], int] = lambda _: 1) -> Iterator[list[T]]:
    """Lists whose weights add up to `size`, or pass it by less than one item."""
    batch, filled = [], 0
    for item in items:
        batch.append(item)
        filled += weight(item)
        if filled >= size:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


def look_ahead(items: Iterator[T], count: int) -> tuple[bool, Iterator[T]]:
    """Whether there are so many, and all of them. A failure is raised in its turn."""
    seen: deque[T] = deque()
    failure = None
    try:
        seen.extend(islice(items, count))
    except Exception as error:
        failure = error

    def again() -> Iterator[T]:
        while seen:
            yield seen.popleft()
        if failure:
            raise failure
        yield from items

    return len(seen) == count, again()


def read_ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, each made on another thread while the caller works on the one before."""
    with ThreadPoolExecutor(1) as thread:
        upcoming = thread.submit(next, items, None)
        while (item := upcoming.result()) is not None:
            upcoming = thread.submit(next, items, None)
            yield item
