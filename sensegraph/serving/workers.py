"""Runs queries in a fixed number of threads, so that the event loop stays free to refuse bad requests."""

import json
from collections.abc import Callable
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import Response

from sensegraph.errors import SensegraphError
from sensegraph.serving import limits, query_log, responses

WARNINGS_HEADER = "Sensegraph-Warnings"
WARNINGS_BYTES = 3000
"""Proxies refuse a response whose headers take more than a few kilobytes."""


class Workers:
    """The threads of one endpoint, and the requests that wait for them.

    Each endpoint has its own, so that one whose model takes long to open does not hold up the others.
    """

    def __init__(self) -> None:
        self._threads, self._requests = CapacityLimiter(limits.THREADS), 0

    async def respond(self, query: Callable[[], Any]) -> Response:
        """Returns the response with the query's result or its error."""
        if self._requests >= limits.REQUESTS:
            return responses.refusal(503, f"{limits.REQUESTS} requests are waiting already. Try again soon.")
        self._requests += 1
        try:
            return await to_thread.run_sync(_response, query, limiter=self._threads)
        finally:
            self._requests -= 1


def _response(query: Callable[[], Any]) -> Response:
    try:
        with query_log.collected() as warnings:
            result = query()
    except SensegraphError as error:
        return responses.of_error(error)
    while len(header := json.dumps(warnings)) > WARNINGS_BYTES:
        warnings.pop()
    return responses.as_json(result, headers={WARNINGS_HEADER: header} if warnings else None)
