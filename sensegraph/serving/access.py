"""Decides who may use the server: it reads the token, and opens the socket."""

import os
import re
import socket
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from sensegraph.errors import InputError, ServerError, UsageError
from sensegraph.serving import TOKEN_VARIABLE

SHORTEST_TOKEN, LONGEST_TOKEN = 16, 1000
_ADVICE = "`openssl rand -hex 32` makes one."


def read_token(given: str | None, file: Path | None) -> str | None:
    """Returns the token that was given, or else the file's, or else the environment's, or else None."""
    if given is not None and file is not None:
        raise UsageError("Give either a token or a file that holds one.")
    if file is not None:
        try:
            with file.open(encoding="utf-8-sig", errors="replace") as opened:
                given = opened.read(2 * LONGEST_TOKEN)
        except OSError as error:
            raise InputError(f"The token cannot be read from {file}: {error.strerror}.") from error
    if given is None and not (given := os.environ.get(TOKEN_VARIABLE)):
        return None
    if not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},{LONGEST_TOKEN}}}", token := given.strip()):
        raise UsageError(
            f"A token has {SHORTEST_TOKEN} to {LONGEST_TOKEN:,} ASCII characters and no space. {_ADVICE}"
        )
    return token


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return False


def allowed_address(host: str, port: int, has_token: bool) -> tuple[socket.AddressFamily, Any]:
    """Returns the family and the address to listen on. Without a token, it must be on loopback."""
    if not isinstance(port, int) or not 0 <= port < 65536:
        raise UsageError(f"A port is a whole number from 0 to 65535, not {port!r}.")
    try:
        # Where a name has addresses of both kinds, more clients reach the one of IPv4.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise UsageError(f'"{host}" is no address to listen on: {error}.') from error
    if not has_token and not is_loopback(str(address[0])):
        raise UsageError(
            f"Other machines could reach {host}, so it needs a token. Put one in {TOKEN_VARIABLE}, or in a "
            f"file that --token-file names. {_ADVICE}"
        )
    return family, address


def listen(host: str, port: int, has_token: bool) -> socket.socket:
    """Returns a listening socket, or raises ServerError if the port is taken."""
    family, address = allowed_address(host, port, has_token)
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise ServerError(
            f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port or --host."
        ) from error
    # Connections inherit this. Without it, each body would wait 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
