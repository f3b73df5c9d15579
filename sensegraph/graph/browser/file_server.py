"""Serves the style and the guide on loopback, to the Browser of a server that we do not manage.

Run as a script, with their folder. It prints its port, and ends after an hour without a request.
"""

import re
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

IDLE_SECONDS = 3600
SERVED = re.compile(r"/(style\.grass|guide-[0-9a-f]+\.html)")


class Server(ThreadingHTTPServer):
    timeout = IDLE_SECONDS

    def handle_timeout(self) -> None:
        sys.exit()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if not SERVED.fullmatch(self.path) or not (path := Path(sys.argv[1]) / self.path[1:]).exists():
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self._allow("text/html" if path.suffix == ".html" else "text/plain")
        self.wfile.write(path.read_bytes())

    def do_OPTIONS(self) -> None:
        self._allow("text/plain")

    def _allow(self, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        # Browser's page comes from another origin, and asks with headers of its own.
        self.send_header("Access-Control-Allow-Origin", "*")
        self.send_header("Access-Control-Allow-Headers", "*")
        self.end_headers()


if __name__ == "__main__":
    with Server(("127.0.0.1", 0), Handler) as server:
        print(server.server_port, flush=True)
        while True:
            server.handle_request()
