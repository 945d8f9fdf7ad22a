"""Answers for a scheduler and all of its workers, from a process of its own."""

import asyncio
import contextlib
import multiprocessing
import resource
import socket
from collections.abc import Callable, Iterator

from bench.replies import Reply

MASTER = "127.0.0.1"
HANG = Reply(None)
_CHUNK_BYTES = 1 << 18

# From the address that was asked, and the path with its query, to a reply, HANG, or None for a 404.
Answer = Callable[[str, str], Reply | None]


@contextlib.contextmanager
def in_background(work: Callable[[], object]) -> Iterator[None]:
    """A thread would hold the interpreter's lock while a scrape is being timed."""
    process = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


class Server:
    def __init__(self, visit_path: str = "") -> None:
        """`visit_path` is what a worker is asked for once in each round."""
        self._visit_path = visit_path
        # Tied to the loopback device, one socket takes every 127.x.y.z and nothing from outside.
        self._socket = socket.socket(proto=socket.IPPROTO_TCP)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        self._socket.bind(("", 0))
        self._socket.listen(socket.SOMAXCONN)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{MASTER}:{self.port}"
        self._visits = multiprocessing.RawValue("q", 0)

    def visits(self) -> int:
        return int(self._visits.value)

    @contextlib.contextmanager
    def answering(self, answer: Answer) -> Iterator[None]:
        with self._socket, in_background(lambda: asyncio.run(self._serve(answer))):
            yield

    async def _serve(self, answer: Answer) -> None:
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

        async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            address = writer.get_extra_info("sockname")[0]
            with contextlib.closing(writer), contextlib.suppress(ConnectionError, EOFError):
                while True:
                    request = await reader.readuntil(b"\r\n\r\n")
                    target = request.split(b" ", 2)[1].decode()
                    self._visits.value += target == self._visit_path
                    reply = answer(address, target)
                    if reply is not HANG:
                        await _send(writer, reply, gzip_accepted=b"gzip" in request)

        server = await asyncio.start_server(talk, sock=self._socket, backlog=socket.SOMAXCONN)
        await server.serve_forever()


async def _send(writer: asyncio.StreamWriter, reply: Reply | None, gzip_accepted: bool) -> None:
    head, body = "HTTP/1.1 404 Not Found\r\n", b""
    if reply:
        head, body = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n", reply.plain
        if gzip_accepted and reply.compressible:
            head, body = head + "Content-Encoding: gzip\r\n", reply.gzipped
    writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body[:_CHUNK_BYTES])
    for start in range(_CHUNK_BYTES, len(body), _CHUNK_BYTES):
        await writer.drain()
        writer.write(memoryview(body)[start : start + _CHUNK_BYTES])
