"""Reports that an optional part of sensegraph is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from sensegraph.errors import UsageError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turns a failed import in the block into a UsageError that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        missing = str(error.name).partition(".")[0]
        raise UsageError(f'{missing} is not installed. Run `pip install "sensegraph[{extra}]"`.') from error
