"""Debian's Slurm with its cgroup plugins: nodes n01 and n02, each posing as 16 CPUs and 6 GPUs."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support import wait_for

CONTROLLERS = ("cpuacct", "cpuset", "devices", "freezer", "memory")


def _own_cgroups() -> list[Path]:
    """This process's cgroup in each version 1 hierarchy that Slurm uses."""
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    return [
        Path("/sys/fs/cgroup", controllers, path.lstrip("/"))
        for _, controllers, path in lines
        if set(controllers.split(",")) & set(CONTROLLERS)
    ]


def missing_privilege() -> str | None:
    if os.geteuid() != 0 or subprocess.run(["unshare", "--net", "--mount", "true"]).returncode != 0:
        return "Slurm needs root and namespaces of its own"
    cgroups = _own_cgroups()
    if len(cgroups) < len(CONTROLLERS) or not all(os.access(cgroup, os.W_OK) for cgroup in cgroups):
        return "Slurm without systemd needs writable version 1 cgroups"
    return None


@contextlib.contextmanager
def _child_cgroup(parent: Path, name: str) -> Iterator[Path]:
    cgroup = parent / name

    def remove() -> bool:
        for folder, _, _ in os.walk(cgroup, topdown=False):
            os.rmdir(folder)
        return True

    cgroup.mkdir()
    try:
        # A new cpuset is empty, and takes no process.
        for setting in ("cpuset.cpus", "cpuset.mems"):
            if (cgroup / setting).exists():
                (cgroup / setting).write_text((parent / setting).read_text())
        yield cgroup
    finally:
        wait_for(remove, f"{cgroup} to empty")


class Slurm:
    def __init__(self, folder: Path, pid: int) -> None:
        self.folder = folder
        self.cgroupfs = Path(f"/proc/{pid}/root/sys/fs/cgroup")
        # Runs a command in the lab's namespaces. From outside, only the socket in `source` can be used.
        self.inside = [
            "nsenter",
            f"--target={pid}",
            "--net",
            "--mount",
            f"--pid=/proc/{pid}/ns/pid_for_children",
        ]
        self.token_file = folder / "token"
        self.source: dict[str, Any] = {
            "type": "slurm",
            "cluster": "lab",
            "urls": [f"unix:{folder}/sockets/jwt"],
            "jwt": {"user": "nobody", "token_file": str(self.token_file)},
        }

    def run(self, *command: str) -> str:
        environment = {"PATH": os.environ["PATH"], "SLURM_CONF": str(self.folder / "slurm.conf")}
        result = subprocess.run(
            [*self.inside, *command], env=environment, cwd="/", capture_output=True, text=True, timeout=60
        )
        assert result.returncode == 0, f"{command}: {result.stderr}"
        return result.stdout.strip()

    def renew_token(self, seconds: int = 86400) -> None:
        self.token_file.write_text(self.run("scontrol", "token", "username=nobody", f"lifespan={seconds}"))

    def submit(self, options: str, script: str = "sleep infinity", user: str = "daemon") -> str:
        """The job's id."""
        sbatch = ["sbatch", "--parsable", "--output=/dev/null", *options.split(), "--wrap", script]
        return self.run("setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", *sbatch)

    def start(self, options: str, script: str = "sleep infinity", user: str = "daemon") -> str:
        """Submits a job and waits until it runs."""
        job = self.submit(options, script, user)
        self.wait_for_job(job, "%T", "RUNNING")
        return job

    def wait_for_job(self, job: str, field: str, value: str) -> None:
        squeue = ["squeue", "--noheader", "--states=all", f"--jobs={job}", f"--format={field}"]
        wait_for(lambda: value in self.run(*squeue).splitlines(), f"job {job} to show {value}", 60)

    def clear(self) -> None:
        """Cancels every job and waits until both nodes are idle."""
        if jobs := self.run("squeue", "--noheader", "--format=%F").split():
            self.run("scancel", *set(jobs))
        sinfo = ["sinfo", "--noheader", "--partition=main", "--format=%T %D"]
        wait_for(lambda: self.run(*sinfo) == "idle 2", "idle nodes", 60)


@contextlib.contextmanager
def running() -> Iterator[Slurm]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-lab-")))
        folder.chmod(0o755)
        cgroups = [stack.enter_context(_child_cgroup(parent, folder.name)) for parent in _own_cgroups()]
        namespaces = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
        script = Path(__file__).with_suffix(".sh")
        log = stack.enter_context((folder / "log").open("w"))
        process = subprocess.Popen([*namespaces, "bash", script, folder, *cgroups], stdout=log, stderr=log)
        stack.callback(process.wait)
        stack.callback(process.kill)
        slurm = Slurm(folder, process.pid)
        try:
            wait_for(lambda: len(list(folder.glob("sockets/*"))) == 2, "slurmrestd")
            slurm.clear()
        except AssertionError as error:
            raise AssertionError(f"{error}\n{(folder / 'log').read_text()}") from None
        slurm.renew_token()
        yield slurm
