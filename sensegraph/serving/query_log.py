"""Sends the warnings that a query logs to its client, and keeps clients' texts out of the server's log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from sensegraph.core.progress import log
from sensegraph.graph import server

_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


@contextmanager
def collected() -> Iterator[list[str]]:
    """Yields a list that gets the warnings of this thread in place of the log. Its progress is dropped."""
    warnings: list[str] = []
    earlier = _warnings.set(warnings)
    try:
        yield warnings
    finally:
        _warnings.reset(earlier)


def _is_for_the_log(record: logging.LogRecord) -> bool:
    # A query may have to restart the managed Neo4j, and that concerns whoever runs the server.
    if (warnings := _warnings.get()) is None or Path(record.pathname).parent == Path(server.__file__).parent:
        return True
    if record.levelno >= logging.WARNING:
        warnings.append(record.getMessage())
    return False


log.addFilter(_is_for_the_log)
