"""Speaks HyperQueue's client protocol on loopback, and accepts only the four requests that read."""

import contextlib
import json
import os
import re
import socket
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from nacl import bindings as sodium
from nacl.exceptions import CryptoError

from support.hyperqueue.messages import EVENT, forgotten_job, text, u32, u64

# As recorded from clients that real servers answered.
REQUESTS = {
    "workers": "060000000000000001",
    "jobs": "04000000000000000000",
    "detail": "03000000020000000100000000000000(.{8})010000000100000000",
    "events": "0f00000001000000010004000000",
}


@dataclass
class Raw:
    """In place of a message: these bytes with no frame, and then silence or a closed connection."""

    data: bytes = b""
    close: bool = False


Message = bytes | Raw


@dataclass
class Replies:
    workers: Message
    jobs: Message
    details: dict[int, Message] = field(default_factory=dict)
    events: list[Message] = field(default_factory=list)  # Sent over and over.
    first_events: list[Message] = field(default_factory=list)  # Sent once, before those.
    version: str = "v0.26.2"


class Channel:
    """The server's side of one connection."""

    def __init__(self, connection: socket.socket, key: bytes | None) -> None:
        self._connection, self._key = connection, key
        self._sending = sodium.crypto_secretstream_xchacha20poly1305_state()
        self._receiving = sodium.crypto_secretstream_xchacha20poly1305_state()

    def greet(self, role: str, challenge: bytes) -> None:
        def greeting(name: str, nonce: bytes) -> bytes:
            return u32(0) + text(name) + (u32(1) + text(nonce) if self._key else u32(0))

        self._write(greeting(role, challenge))
        theirs = self._read()
        if theirs != greeting("hq-client", theirs[-16:]):
            raise ConnectionError("the client's greeting does not fit")
        if self._key is None:
            self._write(u32(0))
            assert self._read() == u32(0)
            return
        header = sodium.crypto_secretstream_xchacha20poly1305_init_push(self._sending, self._key)
        self._write(u32(1) + text(self._seal(role.encode() + theirs[-16:])) + text(header))
        answer = self._read()
        proof, header = answer[12:-32], answer[-24:]
        assert answer == u32(1) + text(proof) + text(header)
        sodium.crypto_secretstream_xchacha20poly1305_init_pull(self._receiving, header, self._key)
        try:
            assert self._open(proof) == b"hq-client" + challenge
        except CryptoError:
            raise ConnectionError("the client has another key") from None

    def receive(self) -> bytes:
        return self._open(self._read())

    def send(self, message: Message) -> None:
        if isinstance(message, bytes):
            self._write(self._seal(message))
            return
        self._connection.sendall(message.data)
        while not message.close and self._connection.recv(1024):
            pass
        raise ConnectionError("as asked")

    def _seal(self, data: bytes) -> bytes:
        return sodium.crypto_secretstream_xchacha20poly1305_push(self._sending, data) if self._key else data

    def _open(self, data: bytes) -> bytes:
        return (
            sodium.crypto_secretstream_xchacha20poly1305_pull(self._receiving, data)[0] if self._key else data
        )

    def _write(self, frame: bytes) -> None:
        self._connection.sendall(u32(len(frame)) + frame)

    def _read(self) -> bytes:
        return self._read_exactly(int.from_bytes(self._read_exactly(4), "little"))

    def _read_exactly(self, count: int) -> bytes:
        data = self._connection.recv(count, socket.MSG_WAITALL)
        if len(data) < count:
            raise ConnectionError("closed")
        return data


class Server:
    """`replies` may be changed while it runs. Leaving the `with` block checks that the client only read."""

    def __init__(
        self, replies: Replies, *, keyed: bool = True, interval: float = 0.1, folder: Path | None = None
    ) -> None:
        self.replies = replies
        self.key = os.urandom(32) if keyed else None
        self.role = "hq-server"
        self.banner: Raw | None = None  # In place of the handshake.
        self.clock_offset = 0.0
        self.requests: list[str] = []  # Such as "jobs" or "detail 7".
        self.connections: list[socket.socket] = []
        self.handshakes = 0
        self.listeners = 0
        self._interval = interval
        self._violations: list[Exception] = []
        self._cleanup = contextlib.ExitStack()
        self._socket = self._cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.folder = folder or Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.source = {"type": "hyperqueue", "cluster": "hpc", "server_dir": str(self.folder)}
        self._publish()

    def _publish(self) -> None:
        port = self._socket.getsockname()[1]
        client = {"host": "127.0.0.1", "port": port, "secret_key": self.key and self.key.hex()}
        run = Path(tempfile.mkdtemp(dir=self.folder))
        self.access_file = run / "access.json"
        self.access_file.write_text(json.dumps({"version": self.replies.version, "client": client}))
        (self.folder / "hq-current").symlink_to(run)
        self._cleanup.callback((self.folder / "hq-current").unlink, missing_ok=True)

    def serve(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._socket.accept()
                self.connections.append(connection)
                threading.Thread(target=self._talk, args=(connection,), daemon=True).start()

    def crash(self) -> None:
        """Stops, and leaves the access file behind."""
        for each in (self._socket, *self.connections):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.crash()
        self._cleanup.close()
        assert not self._violations, self._violations

    def __enter__(self) -> "Server":
        threading.Thread(target=self.serve, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _talk(self, connection: socket.socket) -> None:
        channel = Channel(connection, self.key)
        with connection, contextlib.suppress(OSError):
            try:
                if self.banner:
                    channel.send(self.banner)
                channel.greet(self.role, os.urandom(16))
                self.handshakes += 1
                while True:
                    self._answer(channel, channel.receive().hex())
            except (AssertionError, CryptoError) as violation:
                self._violations.append(violation)

    def _answer(self, channel: Channel, request: str) -> None:
        if detail := re.fullmatch(REQUESTS["detail"], request):
            job = int.from_bytes(bytes.fromhex(detail[1]), "little")
            self.requests.append(f"detail {job}")
            channel.send(self.replies.details.get(job) or forgotten_job(job))
            return
        name = next((name for name, known in REQUESTS.items() if known == request), None)
        assert name, f"a request that may not be sent: {request}"
        self.requests.append(name)
        if name == "events":
            self._stream(channel)
        channel.send(self.replies.workers if name == "workers" else self.replies.jobs)

    def _stream(self, channel: Channel) -> None:
        """Spreads each round of events over the interval, as workers' overviews are."""
        self.listeners += 1
        try:
            for event in self.replies.first_events:
                channel.send(self._stamped(event))
            due = time.monotonic()
            while True:
                events = list(self.replies.events)
                for event in events:
                    channel.send(self._stamped(event))
                    due += self._interval / len(events)
                    time.sleep(max(0, due - time.monotonic()))
                if not events:
                    time.sleep(self._interval)
        finally:
            self.listeners -= 1

    def _stamped(self, event: Message) -> Message:
        if isinstance(event, Raw) or not event.startswith(u32(EVENT)):
            return event
        return u32(EVENT) + u64(round((time.time() + self.clock_offset) * 1000)) + event[12:]
