"""Keeps vectors on the user's own nodes, in the properties that `load graph --write-to` has named.

A request names its run only once all vectors are written, and a load takes that mark away. So whichever job
comes next can tell that they are outdated or were cut off, and writes them again.
"""

import re

from sensegraph.core.progress import log
from sensegraph.embeddings import registry
from sensegraph.errors import QueryError, ServerError, UnknownNameError, UsageError
from sensegraph.graph import runs
from sensegraph.graph.database import Database
from sensegraph.graph.native import connection, requests, vectors
from sensegraph.graph.native.requests import Request

DEFAULT_SPACE = "facts"
"""Every node that has a relationship has a vector in this space."""
_PROPERTY = re.compile(r"[^\W\d]\w{0,99}")


def check_property(name: str) -> None:
    if not _PROPERTY.fullmatch(name):
        raise UsageError(f'--write-to takes a name of letters, digits and underscores, not "{name[:100]}".')


def check(ours: Database, theirs: Database, request: Request) -> bool:
    """Raises UsageError if a request cannot be granted. Returns whether it is still to be met."""
    for other in requests.every(ours):
        if other.property != request.property:
            continue
        if (other.source, other.address) != (request.source, request.address):
            place = f" at {other.address.uri}" if other.address else ""
            raise UsageError(
                f'"{request.property}" already holds the vectors of the source "{other.source}"{place}. '
                f"Give --write-to another name, or run `sensegraph remove vectors {request.property}` first."
            )
        return other.space != request.space or other.run is None
    vectors.check_free(ours, theirs, request)
    return True


def follow(database: Database) -> None:
    """Brings each requested property up to date with its live run. The caller holds the lease.

    Raises:
        ServerError: One of the user's databases could not be written to. The others have been.
    """
    failures = []
    for request in requests.every(database):
        space = registry.entity_spaces().get(request.space)
        live = runs.live(database, space.model) if space else None
        if not (space and live) or request.run == live.id:
            continue
        try:
            with connection.opened(request.address, database) as theirs:
                written = vectors.write(database, theirs, request, space, live.settings["dim"], live.id)
        except (ServerError, QueryError) as error:
            failures.append(
                f'The vectors are live, but were not all written to "{request.property}". {error}'
            )
        else:
            _report(request.property, written)
    if failures:
        raise ServerError(" ".join([*failures, "The next `sensegraph refresh` tries again."]))


def remove(database: Database, properties: list[str]) -> int:
    """Takes the vectors off the user's nodes for good, and returns how many. The caller holds the lease."""
    known = {request.property: request for request in requests.every(database)}
    for name in (each for each in properties if each not in known):
        raise UnknownNameError(
            f'sensegraph writes no property "{name}", so nothing was removed.', list(known)
        )
    return sum(_remove(database, known[name]) for name in dict.fromkeys(properties))


def remove_with_source(database: Database, request: Request) -> None:
    """Does the same for a source that is being removed, whose database may be gone for good."""
    try:
        _remove(database, request)
    except (ServerError, QueryError) as error:
        log.warning(
            'The vectors in "%s" stay on your nodes, and are kept up no more. %s', request.property, error
        )
        requests.forget(database, request)


def _remove(database: Database, request: Request) -> int:
    with connection.opened(request.address, database) as theirs:
        removed = vectors.remove(database, theirs, request)
    requests.forget(database, request)
    return removed


def _report(name: str, written: vectors.Written) -> None:
    indexes = f", in the indexes {', '.join(written.indexes)}" if written.indexes else ""
    log.info('%s of your nodes have a vector in "%s"%s', f"{written.nodes:,}", name, indexes)
    if written.foreign:
        message = '%s of your nodes have a value in "%s" that sensegraph did not write. It was left as it is.'
        log.warning(message, f"{written.foreign:,}", name)
    if written.unindexed:
        message = "Only the %s commonest labels have an index, and %s have none. Choose labels with --labels."
        log.warning(message, vectors.MOST_INDEXES, written.unindexed)
