"""A TCP proxy on loopback in front of the tests' Neo4j, whose connections a test can cut."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy:
    """`cut` drops the open connections. `cut_after` does so once some more bytes have come from the server.

    While `refusing` is true, new connections are dropped too. With a TLS context, it speaks TLS to clients.
    """

    def __init__(self, bolt, tls=None):
        self._server, self._tls = (urlsplit(bolt).hostname, urlsplit(bolt).port), tls
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.refusing, self.cuts = False, 0
        self._open, self._bytes_left, self._trigger = [], None, None
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._shut([self._listener, *self._open])
        self._listener.close()

    def cut(self):
        self.cuts += 1
        self._bytes_left = self._trigger = None
        dropped, self._open = self._open, []
        self._shut(dropped)

    def cut_after(self, count):
        self._bytes_left = count

    def cut_answer_to(self, message, times_before=0):
        """Lets these bytes reach the server, and cuts the connection in place of passing on its answer."""
        self._trigger = [message, times_before]

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client):
        with suppress(OSError), client:
            if not self.refusing:
                client = self._tls.wrap_socket(client, server_side=True) if self._tls else client
                with client, socket.create_connection(self._server) as server:
                    for each in (client, server):
                        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._open += [client, server]
                    doomed = threading.Event()
                    threading.Thread(target=self._ask, args=[client, server, doomed], daemon=True).start()
                    self._answer(server, client, doomed)

    def _ask(self, client, server, doomed):
        with suppress(OSError):
            while data := client.recv(1 << 16):
                if (trigger := self._trigger) and trigger[0] in data:
                    trigger[1] -= 1
                    if trigger[1] < 0:
                        doomed.set()
                server.sendall(data)
        self._shut([server])

    def _answer(self, server, client, doomed):
        while data := server.recv(1 << 12):
            if (left := self._bytes_left) is not None:
                self._bytes_left = left = left - len(data)
            if doomed.is_set() or (left is not None and left < 0):
                return self.cut()
            client.sendall(data)
        return self._shut([client])

    @staticmethod
    def _shut(sockets):
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
