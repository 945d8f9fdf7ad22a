"""This machine, with real cgroups in Slurm's layout and sleeping processes: the kernel's cost counts.

It needs root and cgroup v1. A shape of 1,000 nodes and jobs stands for 200 jobs of 25 processes each.
"""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.kinds import Served
from bench.shapes import Shape
from bench.totals import Total
from support import MIB

CGROUPFS = Path("/sys/fs/cgroup")
CONTROLLERS = ("cpuacct", "cpuset", "memory")
PROCESSES_PER_JOB = 25
JOB_BYTES = 512 * MIB
FIRST_JOB = 9_000_000


def own_memory_cgroup() -> tuple[str, ...]:
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controller, path = line.split(":", 2)
        if controller == "memory":
            return Path(path).parts[1:]
    raise SystemExit("real_host needs cgroup v1")


def make_cgroup(stack: contextlib.ExitStack, parents: dict[str, Path], name: str) -> dict[str, Path]:
    """Makes it under each controller's parent. A new cpuset is empty, and so takes no process."""
    folders = {controller: parent / name for controller, parent in parents.items()}
    missing = [folder for folder in folders.values() if not folder.exists()]
    for folder in missing:
        folder.mkdir()
        stack.callback(folder.rmdir)
    for file in ("cpuset.cpus", "cpuset.mems") if folders["cpuset"] in missing else ():
        (folders["cpuset"] / file).write_text((parents["cpuset"] / file).read_text())
    return folders


def start_job(stack: contextlib.ExitStack, user: dict[str, Path], number: int, core: int) -> None:
    job = make_cgroup(stack, user, f"job_{number}")
    (job["cpuset"] / "cpuset.cpus").write_text(str(core))
    for limit in ("memory.limit_in_bytes", "memory.soft_limit_in_bytes"):
        (job["memory"] / limit).write_text(str(JOB_BYTES))
    task = make_cgroup(stack, make_cgroup(stack, job, "step_0"), "task_0")
    for _ in range(PROCESSES_PER_JOB):
        process = stack.enter_context(subprocess.Popen(["sleep", "3600"], env={"SLURM_JOB_ID": str(number)}))
        stack.callback(process.kill)
        for folder in task.values():
            (folder / "cgroup.procs").write_text(str(process.pid))


def expected(number: int) -> list[Total]:
    """By job, because the machine may have others."""
    job = {"job_id": str(number)}
    return [
        Total("allocation_limit", JOB_BYTES, job | {"resource": "memory"}),
        Total("allocation_idle_allocated", 1, job | {"resource": "cpu"}),
    ]


@contextlib.contextmanager
def serve(shape: Shape) -> Iterator[Served]:
    numbers, cores = range(FIRST_JOB, FIRST_JOB + max(1, shape.jobs // 5)), sorted(os.sched_getaffinity(0))
    with contextlib.ExitStack() as stack:
        cgroup = {controller: CGROUPFS / controller for controller in CONTROLLERS}
        # One path under every controller, as Slurm has, and inside any memory limit that binds us.
        for name in (*own_memory_cgroup(), f"bench-{os.getpid()}", "slurm", f"uid_{os.getuid()}"):
            cgroup = make_cgroup(stack, cgroup, name)
        for number in numbers:
            start_job(stack, cgroup, number, cores[number % len(cores)])
        yield Served({"type": "host"}, [total for number in numbers for total in expected(number)])
