"""Does slow work in the background, so that a request need not wait for its end."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


def result_or(fallback: T, work: Callable[[], T], seconds: float) -> T:
    """Returns the work's result or raises its error. If it takes longer, it goes on, and `fallback` is given.

    The thread is no executor's, since Python would wait for such a one before it exits.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result() if wait([outcome], seconds).done else fallback
