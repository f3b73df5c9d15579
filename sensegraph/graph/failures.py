"""Turns the driver's errors into ours, which say what to do next, and tells which are worth another try."""

import re
import ssl
from collections.abc import Iterator

from neo4j import exceptions

from sensegraph.errors import QueryError, SensegraphError, ServerError
from sensegraph.results import Credentials

DriverFailure = exceptions.Neo4jError | exceptions.DriverError
PANIC = "needs to be restarted"
"""What Neo4j answers to every query once it has failed to write to its own files."""
NOT_STORED = (
    "Neo.DatabaseError.Transaction.TransactionLogError",
    "Neo.DatabaseError.Transaction.TransactionCommitFailed",
)
INDEX_FAILED = ("Neo.ClientError.Procedure.ProcedureCallFailed", "Neo.ClientError.Schema.IndexCreationFailed")
UNAVAILABLE = "Neo.TransientError.General.DatabaseUnavailable"
NO_SPACE = re.compile("No space left on device|Disk quota exceeded|not enough space|preallocate disk space")
"""What Linux, Windows and Neo4j itself say of a full disk."""


class ServerFailedError(ServerError):
    """The managed server has failed, and a restart did not help."""


def explained(
    error: DriverFailure, login: Credentials, if_down: str, if_refused: str, settings: str | None = None
) -> SensegraphError:
    """Returns our error for one of the driver's. `Database` describes the last three arguments."""
    server, address = f"Neo4j at {login.bolt}", "the address" if settings else "NEO4J_URI"
    if isinstance(error, exceptions.AuthError):
        return ServerError(f'{server} refused the login "{login.username}". {if_refused}')
    if isinstance(error, exceptions.Neo4jError):
        if error.code == "Neo.ClientError.Security.AuthenticationRateLimit":
            return ServerError(f"{server}: {error.message} {if_refused}")
        if error.code == "Neo.ClientError.Database.DatabaseNotFound":
            return ServerError(f"{server}: {error.message} Check {settings or 'NEO4J_DATABASE'}.")
        if error.code == "Neo.ClientError.Statement.AccessMode":
            return QueryError("The query was refused, because it writes and was run as read-only.")
        if is_the_servers_fault(error) and tells_of_full_disk(error):
            return QueryError(
                f"The disk of {server} is full. Free some space there, restart the server if it does not "
                f"answer, and run the command again. {error.message}"
            )
        if error.code in NOT_STORED:
            return QueryError(f"{server} could not store a write. Is its disk full? {error.message}")
        return QueryError(f"Neo4j: {error.message}")
    if isinstance(refusal := _tls_error(error), ssl.SSLCertVerificationError):
        return ServerError(
            f"The certificate of {server} is not trusted: {refusal.verify_message}. Name the file of its "
            f"authority in SSL_CERT_FILE or, to accept any certificate, use +ssc in place of +s in {address}."
        )
    if refusal:
        return ServerError(
            f"{server} did not agree to an encrypted connection: {refusal.reason or refusal}. "
            f"If it has no certificate, leave +s or +ssc out of {address}."
        )
    return ServerError(f"Neo4j does not answer at {login.bolt}. {if_down}")


def is_passing(error: BaseException | None) -> bool:
    """Returns whether one of the driver's errors may pass, as a lost connection or a leader change does."""
    if isinstance(error, exceptions.Neo4jError):
        # Neo4j calls a lack of memory transient, but the same query would need as much again.
        return error.is_retryable() and "Memory" not in str(error.code) and not tells_of_full_disk(error)
    is_lost = isinstance(error, exceptions.ServiceUnavailable | exceptions.SessionExpired)
    return is_lost and not isinstance(_tls_error(error), ssl.SSLCertVerificationError)


def needs_restart(error: BaseException | None) -> bool:
    """Returns whether one of the driver's errors says that the server runs but its database does not."""
    return isinstance(error, exceptions.Neo4jError) and (
        error.code == UNAVAILABLE or PANIC in str(error.message)
    )


def is_the_servers_fault(error: DriverFailure) -> bool:
    """Returns whether the server failed or went away, as opposed to refusing a query or a login.

    A procedure that waits for an index reports the index's failure as a client's error.
    """
    return not isinstance(error, exceptions.ClientError) or error.code in INDEX_FAILED


def tells_of_full_disk(failure: object) -> bool:
    """Returns whether an error, or a text that Neo4j printed, says that a disk is full."""
    return NO_SPACE.search(str(failure)) is not None


def _tls_error(error: BaseException | None) -> ssl.SSLError | None:
    return next((each for each in _causes(error) if isinstance(each, ssl.SSLError)), None)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        if isinstance(error, BaseExceptionGroup):
            yield from (cause for each in error.exceptions for cause in _causes(each))
        error = error.__cause__
