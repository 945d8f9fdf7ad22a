"""An HTTP server on loopback that answers from a table."""

import contextlib
import json
import socket
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


@dataclass
class Request:
    target: str  # The path with its query.
    headers: Message
    connection: socket.socket
    closing: threading.Event  # Set when the server stops; a route that hangs waits on it.


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def recorded(path: Path) -> "Reply":
        """From a file that holds a whole response."""
        head, _, body = path.read_bytes().partition(b"\r\n\r\n")
        status, *lines = head.decode().split("\r\n")
        headers = dict(line.split(": ", 1) for line in lines if ": " in line)
        for framing in ("Content-Length", "Transfer-Encoding"):
            headers.pop(framing, None)
        return Reply(body, int(status.split()[1]), headers)


# A function may also write to the connection itself and return None, which closes it.
Route = Reply | bytes | str | Path | dict[str, Any] | list[Any] | Callable[[Request], Any]


def hang(request: Request) -> None:
    request.closing.wait()


def to_reply(route: Route | None, request: Request) -> Reply | None:
    if route is None or isinstance(route, Reply):
        return route
    if callable(route):
        return to_reply(route(request), request)
    if isinstance(route, Path):
        return Reply(route.read_bytes())
    if isinstance(route, dict | list):
        return Reply(json.dumps(route).encode())
    return Reply(route.encode() if isinstance(route, str) else route)


class MockServer:
    """`routes` is keyed by path, or by path and query, and may be changed while it runs."""

    def __init__(
        self,
        routes: dict[str, Route] | None = None,
        host: str = "127.0.0.1",
        port: int = 0,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.routes = dict(routes or {})
        self.requests: list[Request] = []
        self.host, self.port, self._tls = host, port, tls
        self.start()

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{'https' if self._tls else 'http'}://{self.address}"

    def start(self) -> None:
        """Listens, on the same port as before if it was stopped."""
        self._closing = threading.Event()
        self._server = _Server((self.host, self.port), _Handler)
        self._server.mock, self._server.closing = self, self._closing
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        if not self._closing.is_set():
            self._closing.set()
            self._server.shutdown()
            self._server.server_close()

    def __enter__(self) -> "MockServer":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    mock: MockServer
    closing: threading.Event


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        mock, closing = self.server.mock, self.server.closing
        request = Request(self.path, self.headers, self.connection, closing)
        reply = None
        if not closing.is_set():
            mock.requests.append(request)
            by_path = mock.routes.get(urlsplit(self.path).path, Reply(b"not found", 404))
            reply = to_reply(mock.routes.get(self.path, by_path), request)
        if reply is None:
            self.close_connection = True
            return
        self.send_response_only(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(reply.body))} | reply.headers
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, *_: Any) -> None:
        pass
