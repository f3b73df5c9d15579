"""Maps a function over chunks on all cores, in order, with a bounded number of chunks in memory."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from itertools import islice, repeat
from typing import Any, TypeVar

import loky

from sensegraph.core.records import Anchor, Article
from sensegraph.core.settings import CORES
from sensegraph.errors import InputError

T = TypeVar("T")
U = TypeVar("U")

CHUNKS_BEFORE_WORKERS = 4
"""How many chunks are done in this process first. A small file ends before a worker could start."""


def parallel_map(work: Callable[[T], U], chunks: Iterator[T]) -> Iterator[U]:
    """Yields `work(chunk)` for each chunk, in order.

    The workers are loky's because, unlike those of `multiprocessing`, they do not run the user's script
    again.
    """
    cores = 1 if multiprocessing.current_process().daemon else CORES
    yield from map(work, islice(chunks, CHUNKS_BEFORE_WORKERS if cores > 1 else None))
    pending: deque[Future[U]] = deque()
    pool = None
    try:
        unreadable = None
        try:
            for chunk in chunks:
                pool = pool or loky.ProcessPoolExecutor(
                    cores,
                    result_reducers={Article: _reduced},
                    initializer=_init_worker,
                    initargs=(os.getpid(),),
                )
                pending.append(pool.submit(work, chunk))
                if len(pending) > 2 * cores:
                    yield pending.popleft().result()
        except InputError as error:
            unreadable = error  # It is raised after the results of the chunks that came before it.
        while pending:
            yield pending.popleft().result()
        if unreadable:
            raise unreadable
    except BrokenExecutor as error:
        raise InputError("A process that was parsing was killed, perhaps for lack of memory.") from error
    finally:
        if pool:
            pool.shutdown()


def _init_worker(parent: int) -> None:
    """Makes a worker ignore Ctrl-C, which its parent handles, and exit if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    gc.set_threshold(100_000)  # Records hold no cycles, and the default would look for some all the time.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _reduced(article: Article) -> tuple[Any, ...]:
    """Pickles an article's anchors as three columns, since a named tuple costs a Python call at each end."""
    return _restored, (tuple(zip(*article.anchors, strict=True)), *article._replace(anchors=()))


def _restored(columns: tuple[tuple[Any, ...], ...], *fields: Any) -> Article:
    anchors = map(tuple.__new__, repeat(Anchor), zip(*columns, strict=True))
    return Article(*fields)._replace(anchors=tuple(anchors))
