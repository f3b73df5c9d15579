"""Checks the name of a source, which is recorded with everything that is loaded."""

from sensegraph.core import keys
from sensegraph.errors import UsageError


def checked_source(name: str) -> str:
    try:
        return keys.checked(name, "source")
    except ValueError as error:
        raise UsageError(f"Give another name with --source: {error}.") from error
