"""Checks the state of a TCP port on the loopback interface."""

import os
import socket


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        # As Neo4j does, so that connections left over from its last run do not count.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
