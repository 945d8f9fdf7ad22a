"""Throw-away root file systems, to install into as a user would. They need root and debootstrap.

Whatever is mounted in one is mounted in the namespaces of a single command, and ends with it.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from support import CACHE, wait_for

_ISOLATED = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]
_ENTER = """set -e
    mount -t proc proc "$0/proc"
    mount --rbind /sys "$0/sys"
    mkdir -p "$0/dev/pts" "$0/dev/shm"
    mount -t devpts -o ptmxmode=666 devpts "$0/dev/pts"
    mount -t tmpfs shm "$0/dev/shm"
    exec chroot "$0" "$@"
"""
_ENVIRONMENT = {"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root"}
# Authorities that this machine was given, such as a proxy's. Without them nothing could be downloaded.
_LOCAL_AUTHORITIES = "usr/local/share/ca-certificates"


class Root:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in ("proc", "sys"):
            (folder / name).mkdir(parents=True, exist_ok=True)

    def path(self, inside: str) -> Path:
        return self.folder / inside.lstrip("/")

    def write(self, inside: str, content: str | bytes, mode: int = 0o644) -> None:
        path = self.path(inside)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        path.chmod(mode)

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(self._entering(command), env=_ENVIRONMENT, capture_output=True, text=True)

    def shell(self, script: str, user: str = "root") -> str:
        """What the script printed. It runs as after a login, and must succeed."""
        result = self.run(*_login(user, script))
        assert result.returncode == 0, result.stdout[-5000:] + result.stderr[-5000:]
        return result.stdout

    def install(self, *packages: str) -> None:
        self.shell(f"apt-get update && apt-get install --yes --no-install-recommends {' '.join(packages)}")

    @contextlib.contextmanager
    def running(self, script: str, user: str = "root") -> Iterator[subprocess.Popen[bytes]]:
        """Runs the script until the block ends."""
        command = self._entering(_login(user, script))
        with subprocess.Popen(command, env=_ENVIRONMENT) as process:
            try:
                yield process
            finally:
                # The innermost alone, so that each parent adds its child's CPU time to ours.
                if process.poll() is None:
                    os.kill(_innermost(process.pid), signal.SIGTERM)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(20)
                process.kill()

    def _entering(self, command: tuple[str, ...]) -> list[str]:
        return [*_ISOLATED, "sh", "-c", _ENTER, str(self.folder), *command]


class BootedRoot(Root):
    """Runs commands beside the root's systemd, whose process id this is."""

    def __init__(self, folder: Path, pid: int) -> None:
        super().__init__(folder)
        self._pid = pid

    def _entering(self, command: tuple[str, ...]) -> list[str]:
        return ["nsenter", f"--target={self._pid}", "--all", *command]


def _newest_child(pid: int) -> int | None:
    child = subprocess.run(["pgrep", "--newest", "--parent", str(pid)], stdout=subprocess.PIPE).stdout
    return int(child) if child else None


def _innermost(pid: int) -> int:
    child = _newest_child(pid)
    return _innermost(child) if child else pid


def _login(user: str, script: str) -> tuple[str, ...]:
    return ("runuser", "--login", user, "--command", f"set -e\n{script}")


def _minimal_debian() -> Path:
    base = CACHE / "debian-bookworm"
    if not base.is_dir():
        partial = base.with_suffix(f".{os.getpid()}")
        partial.mkdir(parents=True)
        subprocess.run([*_ISOLATED, "debootstrap", "--variant=minbase", "bookworm", partial], check=True)
        partial.rename(base)
    return base


@contextlib.contextmanager
def debian_root() -> Iterator[Root]:
    """Debian 12 with its required packages and apt."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cp", "--archive", f"{_minimal_debian()}/.", folder], check=True)
        root = Root(Path(folder))
        shutil.copytree(f"/{_LOCAL_AUTHORITIES}", root.path(_LOCAL_AUTHORITIES), dirs_exist_ok=True)
        root.write("/etc/hosts", Path("/etc/hosts").read_text())
        # As in Debian's own images: a package starts no server.
        root.write("/usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n", 0o755)
        yield root


@contextlib.contextmanager
def booted(root: Root) -> Iterator[BootedRoot]:
    """With systemd as process 1, and a network that has only loopback. It needs systemd-nspawn."""
    root.install("systemd")
    root.path("/usr/sbin/policy-rc.d").unlink()
    options = ["--boot", "--private-network", "--register=no", "--keep-unit", "--console=passive", "--quiet"]
    command = ["unshare", "--mount", "systemd-nspawn", *options, f"--directory={root.folder}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as container:

        def started() -> BootedRoot | None:
            pid = _newest_child(container.pid)
            if not pid or Path(f"/proc/{pid}/comm").read_text() != "systemd\n":
                return None
            system = BootedRoot(root.folder, pid)
            state = system.run("systemctl", "is-system-running").stdout.strip()
            return system if state in ("running", "degraded") else None

        try:
            yield wait_for(started, "systemd", 120)
        finally:
            container.terminate()
