"""Shows progress on standard error, as a bar on a terminal and otherwise as an occasional log line."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

log = logging.getLogger("sensegraph")

SECONDS_BETWEEN_LINES = 10
T = TypeVar("T")


@contextmanager
def progress(task: str, total: float, unit: str = "") -> Iterator[Callable[[float], None]]:
    """Shows a task's progress. It yields a function to call with each further amount that is done."""
    from tqdm import tqdm  # Every command imports this module, and a query shows no progress.

    done, reported = 0.0, time.monotonic()
    hidden = True if log.level > logging.INFO else None  # None leaves it to whether there is a terminal.
    with tqdm(desc=task, total=total, unit=unit, unit_scale=True, leave=False, disable=hidden) as bar:

        def advance(amount: float) -> None:
            nonlocal done, reported
            done += amount
            bar.update(amount)
            if bar.disable and time.monotonic() - reported > SECONDS_BETWEEN_LINES:
                reported = time.monotonic()
                log.info("%s: %s", task, f"{done / total:.0%}" if total else f"{done:,.0f} {unit}")

        yield advance


def counted(task: str, items: Collection[T], unit: str = "") -> Iterator[T]:
    """Yields the items, and shows how many of them are done."""
    with progress(task, len(items), unit) as advance:
        for item in items:
            yield item
            advance(1)
