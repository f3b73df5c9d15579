"""Refuses a request that is unauthorised, oversized or misshapen, before FastAPI parses it."""

import asyncio
import hashlib
import hmac
import re
from collections.abc import Collection
from contextlib import aclosing, suppress

from fastapi import Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sensegraph.serving import access, limits
from sensegraph.serving.responses import refusal

LINGER_SECONDS = 5
"""How long the rest of a refused body is read and thrown away."""


class Guard:
    """ASGI middleware that checks the token or the Host header, and the size and the kind of the request."""

    def __init__(self, app: ASGIApp, host: str, token: str | None, open_paths: Collection[str]) -> None:
        """`host` is the name that the server listens on. `open_paths` need no token."""
        self._app, self._names, self._open_paths = app, {"localhost", host.lower()}, open_paths
        self._token = None if token is None else _digest(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_ended = False

        async def watched() -> Message:
            nonlocal has_ended
            message = await receive()
            has_ended = not message.get("more_body")
            return message

        request = Request(scope, watched)
        try:
            body = self._unauthorised(request) or _misshapen(request) or await _body(request)
        except ClientDisconnect:
            return
        if isinstance(body, bytes):
            unread = [{"type": "http.request", "body": body}]

            async def again() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, again, send)
            return
        await send({"type": "http.response.start", "status": body.status_code, "headers": body.raw_headers})
        await send({"type": "http.response.body", "body": body.body, "more_body": True})
        # If the connection were closed while the client is still sending, the client would lose the response.
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                while not has_ended:
                    await watched()
        await send({"type": "http.response.body"})

    def _unauthorised(self, request: Request) -> Response | None:
        if self._token is None:
            # A web page can point a name of its own at 127.0.0.1, and would then be allowed to read answers.
            name = re.sub(r":\d*$", "", request.headers.get("host", "")).strip("[]").lower()
            if name in self._names or access.is_loopback(name):
                return None
            return refusal(403, "The Host header must name localhost, unless the server is given a token.")
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        if request.scope["path"] in self._open_paths or (
            is_bearer and hmac.compare_digest(_digest(given.strip()), self._token)
        ):
            return None
        message = "The token is wrong." if is_bearer else 'Send the header "Authorization: Bearer TOKEN".'
        return refusal(401, message, {"WWW-Authenticate": "Bearer"})


def _digest(token: str) -> bytes:
    """Digests have one length, so the time that a comparison takes does not tell the token's."""
    return hashlib.sha256(token.encode()).digest()


def _misshapen(request: Request) -> Response | None:
    """Returns the refusal that the request's line and headers call for, if any."""
    query, length = request.scope["query_string"], int(request.headers.get("content-length", 0))
    if len(query) + len(request.scope["path"]) > limits.QUERY_BYTES:
        return refusal(414, f"The URL is over the limit of {limits.QUERY_BYTES:,} bytes. Use POST.")
    if length > limits.BODY_BYTES:
        return _too_large()
    if request.method == "GET" and (length or "transfer-encoding" in request.headers):
        return refusal(400, "A GET takes its fields in the URL, and has no body. Use POST.")
    if request.method == "POST":
        if query:
            return refusal(400, "A POST takes its fields in the body, and none in the URL.")
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return refusal(415, 'Send the body with the header "Content-Type: application/json".')
    return None


async def _body(request: Request) -> bytes | Response:
    """Returns the body, or a refusal as soon as it is too large. A chunked one does not tell its size."""
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS), aclosing(request.stream()) as chunks:
            async for chunk in chunks:
                body += chunk
                if len(body) > limits.BODY_BYTES:
                    return _too_large()
    except TimeoutError:
        message = f"The body did not arrive within {limits.BODY_SECONDS} seconds."
        return refusal(408, message, {"Connection": "close"})
    return bytes(body)


def _too_large() -> Response:
    return refusal(413, f"The body is over the limit of {limits.BODY_BYTES:,} bytes.")
