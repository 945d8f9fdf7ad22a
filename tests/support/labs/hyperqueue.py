"""A real HyperQueue server and its workers, from upstream's Python package.

The package's server has no key and listens on every interface, so it runs in a network namespace of its
own, and a relay offers it on the caller's loopback. Any local user can submit jobs there while it runs.
Tasks are ordinary processes of this machine, which a host exporter sees, and end with the lab.

    with Lab(workers=[2, 2]) as lab:
        lab.start("sleep 3600", cpus=2, name="sleeper")
        page = once(lab.source)
"""

import contextlib
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from support import CACHE, wait_for

VERSIONS = ["0.25.0", "0.26.2", "0.27.0"]

_USER = [] if os.geteuid() == 0 else ["--map-root-user"]
_UNSHARE = ["unshare", *_USER, "--net", "--uts", "--pid", "--fork", "--kill-child"]


def missing_privilege() -> str:
    """Why a lab cannot run here, or nothing if it can."""
    result = subprocess.run([*_UNSHARE, "true"], capture_output=True, text=True)
    return f"needs root or user namespaces: {result.stderr.strip()}" if result.returncode else ""


def install(version: str) -> Path:
    target = CACHE / "hyperqueue" / version
    if not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=target.parent))
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
        subprocess.run([*pip, "--target", str(partial), f"hyperqueue=={version}"], check=True)
        # Another lab may have got there first.
        with contextlib.suppress(OSError):
            partial.rename(target)
        shutil.rmtree(partial, ignore_errors=True)
    return target


class Lab:
    """`workers` gives each one's CPUs, numbered from 0. All are on the host `hostname`."""

    def __init__(
        self,
        version: str = VERSIONS[-1],
        workers: Sequence[int] = (2,),
        hostname: str = "localhost",
        server_dir: Path | None = None,
    ) -> None:
        packages = install(version)
        with contextlib.ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # Where tasks run.
            self.server_dir = server_dir or self.folder / "client"
            self.source = {"type": "hyperqueue", "cluster": "hpc", "server_dir": str(self.server_dir)}
            relay = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            self._launch(stack, packages, hostname, relay)
            for cpus in workers:
                self._call("add_worker", cpus=cpus)
            self._publish(stack, relay.getsockname()[1])
            self._cleanup = stack.pop_all()

    def submit(self, *scripts: str, cpus: float = 1, nodes: int = 0, name: str | None = None) -> int:
        """A job with a task for each shell script, holding `cpus` or whole `nodes`. Returns its id."""
        return int(self._call("submit", scripts=scripts, cpus=cpus, nodes=nodes, name=name))

    def start(self, script: str, cpus: float = 1, nodes: int = 0, name: str | None = None) -> int:
        """Submits a job of one task, and waits until it runs."""
        job = self.submit(f"touch started-$HQ_JOB_ID; {script}", cpus=cpus, nodes=nodes, name=name)
        wait_for((self.folder / f"started-{job}").exists, f"job {job} to start")
        return job

    def wait(self, job: int) -> bool:
        """Whether all its tasks finished, with none failed or canceled."""
        return bool(self._call("wait", job=job))

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def stop(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> "Lab":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _launch(
        self, stack: contextlib.ExitStack, packages: Path, hostname: str, relay: socket.socket
    ) -> None:
        self._control, theirs = socket.socketpair()
        inherited = [theirs.fileno(), relay.fileno()]
        inside = Path(__file__).with_name("hyperqueue_inside.py")
        # -P keeps this file from being imported in place of the package.
        command = [*_UNSHARE, sys.executable, "-P", str(inside), hostname, *map(str, inherited)]
        env = os.environ | {"PYTHONPATH": str(packages), "TMPDIR": str(self.folder)}
        with theirs, (self.folder / "log").open("w") as log:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=inherited,
            )
        stack.callback(process.wait, 30)
        stack.enter_context(self._control)  # Closing it ends the namespace, even if we are killed.

    def _publish(self, stack: contextlib.ExitStack, port: int) -> None:
        access = json.loads((self.folder / "server/hq-current/access.json").read_text())
        access["client"] |= {"host": "127.0.0.1", "port": port}
        self.server_dir.mkdir(parents=True, exist_ok=True)
        (self.server_dir / "access.json").write_text(json.dumps(access))
        stack.callback((self.server_dir / "access.json").unlink)

    def _call(self, method: str, **arguments: Any) -> Any:
        self._control.sendall(json.dumps([method, arguments]).encode() + b"\n")
        answered = select.select([self._control], [], [], 120)[0]
        reply = self._control.recv(4096) if answered else b""
        assert reply, f"HyperQueue did not answer {method}:\n{self.log()}"
        return json.loads(reply)
