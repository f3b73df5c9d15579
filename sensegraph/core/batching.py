"""Cuts streams into batches, and reads ahead in them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: int, weight: Callable[[T], int] = lambda _: 1) -> Iterator[list[T]]:
    """Yields lists of items. Each list ends as soon as its weights add up to `size` or more."""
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
    """Returns whether there are at least `count` items, and an iterator that still yields all of them.

    An error that is met while looking ahead is raised only when that iterator reaches it.
    """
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
    """Yields the same items, making the next on another thread while the caller works. None ends them."""
    with ThreadPoolExecutor(1) as thread:
        upcoming = thread.submit(next, items, None)
        while (item := upcoming.result()) is not None:
            upcoming = thread.submit(next, items, None)
            yield item
