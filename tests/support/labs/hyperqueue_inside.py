"""Process 1 of the HyperQueue lab's namespaces: runs the cluster, a relay to it, and the lab's calls."""

import contextlib
import fcntl
import json
import os
import queue
import socket
import struct
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Installed by the lab, so unknown to the type checker.
from hyperqueue import Job, LocalCluster  # type: ignore[import-not-found]
from hyperqueue.cluster import WorkerConfig  # type: ignore[import-not-found]
from hyperqueue.ffi.protocol import ResourceRequest  # type: ignore[import-not-found]

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


class Cluster:
    def __init__(self) -> None:
        self._cluster = LocalCluster(str(Path("server").resolve()))
        self._client = self._cluster.client()
        self._jobs: dict[int, Any] = {}
        self.port = json.loads(Path("server/hq-current/access.json").read_text())["client"]["port"]

    def add_worker(self, cpus: int) -> None:
        self._cluster.start_worker(WorkerConfig(cores=cpus))

    def submit(self, scripts: list[str], cpus: float, nodes: int, name: str | None) -> int:
        job = Job(default_workdir=Path.cwd(), max_fails=None)
        job.name = name
        for script in scripts:
            request = ResourceRequest(cpus=cpus, n_nodes=nodes)
            job.program(["sh", "-c", script], stdout=None, stderr=None, resources=request)
        submitted = self._client.submit(job)
        self._jobs[submitted.id] = submitted
        return int(submitted.id)

    def wait(self, job: int) -> bool:
        return bool(self._client.wait_for_jobs([self._jobs[job]], raise_on_error=False))


def in_thread(work: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def copy(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def relay(outside: socket.socket, port: int) -> None:
    """A socket stays in the namespace where it was made."""
    while True:
        client, _ = outside.accept()
        server = socket.create_connection(("127.0.0.1", port))
        in_thread(copy, client, server)
        in_thread(copy, server, client)


def answer(control: socket.socket, calls: "queue.Queue[bytes]", outside: socket.socket) -> None:
    cluster = Cluster()
    in_thread(relay, outside, cluster.port)
    while True:
        method, arguments = json.loads(calls.get())
        control.sendall(json.dumps(getattr(cluster, method)(**arguments)).encode())


def take_calls(control: socket.socket, calls: "queue.Queue[bytes]") -> None:
    with contextlib.suppress(OSError):
        for line in control.makefile("rb"):
            calls.put(line)
    os._exit(0)  # The end of process 1 is the end of the server, the workers and their tasks.


def main() -> None:
    assert os.getpid() == 1, "start this through Lab"
    socket.sethostname(sys.argv[1])
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    control, outside = (socket.socket(fileno=int(number)) for number in sys.argv[2:])
    for inherited in (control, outside):
        inherited.set_inheritable(False)
    calls: queue.Queue[bytes] = queue.Queue()
    in_thread(take_calls, control, calls)
    answer(control, calls, outside)


if __name__ == "__main__":
    main()
