"""Runs commands in real cgroups, laid out as slurmd does."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

from support import wait_for

CGROUPFS = Path("/sys/fs/cgroup")
_ONLY_V2 = (CGROUPFS / "cgroup.controllers").exists()
# The machine's trees, that with the controllers first. A hybrid machine has both.
TREES = ["v2"] if _ONLY_V2 else ["v1"] + ["v2"] * (CGROUPFS / "unified").exists()


def _own_v1_cgroup(controller: str) -> Path:
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            return (CGROUPFS / controller / path.lstrip("/")).resolve()
    raise FileNotFoundError(f"no {controller} controller")


def _empty_and_remove(folder: Path) -> bool:
    for pid in (folder / "cgroup.procs").read_text().split():
        os.kill(int(pid), signal.SIGKILL)
    folder.rmdir()
    return True


class CgroupJobs(contextlib.ExitStack):
    """Raises OSError without the right to make cgroups. Closing it ends the jobs and removes theirs."""

    def __init__(self, tree: str) -> None:
        super().__init__()
        root = CGROUPFS / "unified" if tree == "v2" and not _ONLY_V2 else CGROUPFS
        self.source = {"type": "host", "cluster": "local", "cgroupfs": str(root)}
        if tree == "v2":
            scope = self._make(root / f"test{os.getpid()}_slurmstepd.scope")
            offered = set((scope / "cgroup.controllers").read_text().split()) & {"cpuset", "memory"}
            (scope / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in offered))
            self._parents = [scope]
        else:
            homes = {_own_v1_cgroup(name) for name in ("cpuacct", "cpuset", "memory")}
            self._parents = [
                self._make(self._make(home / f"slurm_{os.getpid()}") / "uid_0") for home in homes
            ]

    def start(
        self, job: int | str, *command: str, settings: Mapping[str, object] | None = None
    ) -> subprocess.Popen[bytes]:
        """Each of `settings` is written to the job's file of that name, where there is one."""
        folders = [self._make(parent / f"job_{job}") for parent in self._parents]
        for folder in folders:
            for name, value in (settings or {}).items():
                if (folder / name).exists():
                    (folder / name).write_text(str(value))
        enter = "".join(f"echo $$ > {folder}/cgroup.procs; " for folder in folders) + 'exec "$@"'
        process = self.enter_context(
            subprocess.Popen(["sh", "-ec", enter, "sh", *command], stdout=subprocess.PIPE)
        )
        self.callback(process.kill)
        return process

    def _make(self, folder: Path) -> Path:
        folder.mkdir()
        self.callback(wait_for, lambda: _empty_and_remove(folder), f"{folder} to empty")
        if (folder / "cpuset.effective_cpus").exists():  # A v1 cpuset starts with no CPUs and no memory.
            for name in ("cpuset.cpus", "cpuset.mems"):
                (folder / name).write_text((folder.parent / name).read_text())
        return folder
