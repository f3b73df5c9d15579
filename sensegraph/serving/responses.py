"""Writes results and failures as JSON, and chooses the status of each failure."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from sensegraph import errors
from sensegraph.core.json_values import plain
from sensegraph.core.progress import log
from sensegraph.results import Entity
from sensegraph.serving import METHODS

STATUSES: dict[type[Exception], int] = {
    errors.UsageError: 422,
    errors.UnknownNameError: 404,
    errors.AmbiguousNameError: 409,
    errors.NoVectorError: 409,
    errors.IncompatibleRunError: 409,
    errors.ResizingError: 503,
    errors.ServerError: 503,
}
"""Any other error is the server's own fault, and gets the status 500."""
MEANINGS = {
    400: "The body is not JSON, or the fields are in the wrong part of the request.",
    401: "The token is missing or wrong.",
    403: "The server has no token, and the Host header does not name this machine.",
    404: "Nothing in the graph has this name.",
    408: "The body came too slowly.",
    409: "Several entities have this name, or the vector or the model that is needed has not been trained.",
    413: "The body is too large.",
    414: "The URL is too long.",
    415: "The body's Content-Type is not application/json.",
    422: "A field is unknown, missing, of the wrong type or out of range.",
    503: "Neo4j does not answer, the graph is empty or being resized, or too many requests are waiting.",
}
PROBLEMS_SHOWN, RETRY_SECONDS = 5, 5


@dataclass(frozen=True)
class Failure:
    """Why a request got no result."""

    error: str
    """The name of the error that Python raises, such as `UnknownNameError`, or else that of the status."""
    message: str
    """What happened, and what to do next."""
    suggestions: list[str] = field(default_factory=list)
    """For an unknown name, the names that may have been meant."""
    candidates: list[Entity] = field(default_factory=list)
    """For an ambiguous name, the entities that have it."""


def as_json(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # A message may quote half of a surrogate pair, which UTF-8 lacks. Python's escape for it is also JSON's.
    content = f"{json.dumps(plain(value), ensure_ascii=False)}\n".encode(errors="backslashreplace")
    response = Response(content, status, headers, "application/json")
    if status == 503:
        response.headers["Retry-After"] = str(RETRY_SECONDS)
    return response


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """Returns the response for a failure that has no counterpart in Python."""
    # Python 3.13 renamed these two statuses.
    name = {413: "Content Too Large", 414: "URI Too Long"}.get(status) or HTTPStatus(status).phrase
    return as_json(Failure(name.replace(" ", ""), message), status, headers)


def of_error(error: errors.SensegraphError) -> Response:
    """Returns the response for one of sensegraph's errors, which is named by its nearest public class."""
    kind = next(each for each in type(error).__mro__ if each.__module__ == errors.__name__)
    status = next((STATUSES[each] for each in kind.__mro__ if each in STATUSES), 500)
    if status == 500:
        log.error("%s", error)
    details = {name: getattr(error, name, []) for name in ("suggestions", "candidates")}
    return as_json(Failure(kind.__name__, str(error), **details), status)


async def of_invalid_request(_: Request, error: RequestValidationError) -> Response:
    problems = error.errors()
    if problems[0]["type"] == "json_invalid":
        cause, place = problems[0]["ctx"]["error"], problems[0]["loc"][-1]
        return refusal(400, f"The body is not JSON: {cause} at character {place}.")
    return of_error(errors.UsageError(" ".join(map(_sentence, problems[:PROBLEMS_SHOWN]))))


async def of_http_error(request: Request, error: HTTPException) -> Response:
    messages = {
        400: "The body is not JSON in UTF-8, or it nests too deeply or has too long a number.",
        404: "There is no such endpoint. /docs lists them.",
        405: f"This endpoint does not take {request.method}. /docs lists what it takes.",
    }
    response = refusal(error.status_code, messages.get(error.status_code, error.detail), error.headers)
    if error.status_code == 405 and request.scope["path"].strip("/") in METHODS:
        response.headers["Allow"] += ", POST"  # Starlette lists only the methods of a path's first route.
    return response


async def of_crash(_: Request, __: Exception) -> Response:
    return refusal(500, "The server failed to answer. Its log says why.")


def _sentence(problem: Mapping[str, Any]) -> str:
    """Returns what is wrong with one field. It does not repeat the value, which may be huge."""
    place: Sequence[Any] = problem["loc"][1:]
    if not place and problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if not place:
        return "The body must be a JSON object."
    name = place[0] + "".join(f"[{each}]" for each in place[1:])
    return f"{name}: {problem['msg']}."
