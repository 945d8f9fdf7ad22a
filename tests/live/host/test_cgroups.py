"""Real processes in real cgroups, which the test makes below its own in each of the machine's trees."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import MIB, wait_for
from support.host_exporter import HostExporter

CGROUPFS = Path("/sys/fs/cgroup")
V2 = (CGROUPFS / "cgroup.controllers").exists()
LIMIT = 256 * MIB
FIRST_JOB = 10 * os.getpid()
LOOP = "while :; do timeout 0.3 sh -c 'while :; do :; done'; done"
HOLD_64_MIB = "import time; data = b'x' * (64 << 20); print(flush=True); time.sleep(600)"


def own_cgroup(controller):
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            return (CGROUPFS / controller / path.lstrip("/")).resolve()
    raise FileNotFoundError(f"no {controller} controller")


class Jobs:
    """Lays out cgroups as slurmd does, in the trees under `homes`."""

    def __init__(self, stack, homes, v2):
        self.stack, self.homes, self.v2 = stack, homes, v2
        self.parents = [f"test{os.getpid()}_slurmstepd.scope"] if v2 else [f"slurm_{os.getpid()}", "uid_0"]

    def make(self, folder):
        if folder.exists():
            return
        folder.mkdir()
        self.stack.callback(wait_for, lambda: folder.rmdir() or True, f"{folder} to empty")
        if not self.v2 and (folder / "cpuset.cpus").exists():
            for name in ("cpuset.cpus", "cpuset.mems"):
                (folder / name).write_text((folder.parent / name).read_text())

    def start(self, job, *command, settings):
        folders = set()
        for folder in self.homes:
            for name in [*self.parents, f"job_{job}"]:
                if self.v2 and folder.name == self.parents[0]:
                    available = (folder / "cgroup.controllers").read_text().split()
                    wanted = [f"+{name}" for name in ("cpuset", "memory") if name in available]
                    (folder / "cgroup.subtree_control").write_text(" ".join(wanted))
                folder /= name
                self.make(folder)
            folders.add(folder)
            for name, value in settings.items():
                if (folder / name).exists():
                    (folder / name).write_text(str(value))
        enter = "".join(f"echo $$ > {folder}/cgroup.procs; " for folder in folders) + 'exec "$@"'
        process = subprocess.Popen(["sh", "-ec", enter, "sh", *command], stdout=subprocess.PIPE)
        self.stack.callback(self.end, process, next(iter(folders)))
        return process

    @staticmethod
    def end(process, folder):
        def none_left():
            pids = (folder / "cgroup.procs").read_text().split()
            for pid in pids:
                os.kill(int(pid), 9)
            return not pids

        process.kill()
        wait_for(none_left, "the job's processes to end")
        process.communicate()


@contextlib.contextmanager
def real_jobs(tree):
    """The jobs, and the `cgroupfs` to read them in. A hybrid host has both a v1 and a v2 tree."""
    with contextlib.ExitStack() as stack:
        if tree == "v2":
            root = CGROUPFS if V2 else CGROUPFS / "unified"
            jobs = Jobs(stack, [root], v2=True)
        else:
            root = CGROUPFS
            jobs = Jobs(stack, [own_cgroup(name) for name in ("cpuacct", "cpuset", "memory")], v2=False)
        try:
            for home in jobs.homes:
                jobs.make(home / jobs.parents[0])
        except OSError as error:
            pytest.skip(f"may not make cgroups: {error}")
        yield jobs, {"type": "host", "cluster": "local", "cgroupfs": str(root)}


TREES = ["v2"] if V2 else ["v1"] + ["v2"] * (CGROUPFS / "unified").exists()


def kernel_cpu_seconds(pid):
    """From the process's own accounting, which the exporter does not read for a Slurm job."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize("tree", TREES)
def test_cpu_use_is_what_the_kernel_gave_the_jobs(tree):
    commands = {FIRST_JOB: "sleep 600", FIRST_JOB + 1: "while :; do :; done", FIRST_JOB + 2: LOOP}
    with real_jobs(tree) as (jobs, source):
        pids = {
            str(job): jobs.start(job, "sh", "-c", text, settings={}).pid for job, text in commands.items()
        }
        with HostExporter(source, poll_interval="6s") as exporter:
            exporter.wait(lambda page: page.series("core_utilization_ratio"), "the short first window")
            start, before = time.monotonic(), {job: kernel_cpu_seconds(pid) for job, pid in pids.items()}
            page = exporter.next_page()
            truth = {job: kernel_cpu_seconds(pid) - before[job] for job, pid in pids.items()}
            elapsed = time.monotonic() - start
    for job, seconds in truth.items():
        used = page.value("allocation_used", allocation=job, scheduler="slurm", resource="cpu")
        print(f"{tree}, {commands[int(job)]}: exporter {used:.3f}, kernel {seconds / elapsed:.3f}")
        assert used == pytest.approx(seconds / elapsed, abs=0.1)
        assert (used == 0) == (job == str(FIRST_JOB))


def test_a_job_holds_its_cpuset_and_its_cache_is_not_use():
    job, core = str(FIRST_JOB + 3), str(max(os.sched_getaffinity(0)))
    limits = dict.fromkeys(
        ["memory.max", "memory.high", "memory.limit_in_bytes", "memory.soft_limit_in_bytes"], LIMIT
    )
    # /var/tmp, since /tmp may be a tmpfs, whose pages are no cache.
    fill_cache = 'f=$(mktemp -p /var/tmp); exec 3>"$f"; rm "$f"; head -c 128M /dev/zero >&3; exec "$@"'
    with real_jobs(TREES[0]) as (jobs, source), HostExporter(source) as exporter:
        command = ["sh", "-c", fill_cache, "sh", sys.executable, "-c", HOLD_64_MIB]
        process = jobs.start(job, *command, settings=limits | {"cpuset.cpus": core})
        process.stdout.readline()
        page = exporter.settled()
        assert page.by("allocation_allocated", "resource", allocation=job) == {"cpu": 1, "memory": LIMIT}
        assert page.by("core_holder_info", "core", job_id=job) == {core: 1}
        assert 64 * MIB < page.value("allocation_used", allocation=job, resource="memory") < 100 * MIB
        assert page.value("allocation_idle_allocated", allocation=job, resource="cpu") > 0.95

        jobs.stack.close()
        exporter.wait(lambda page: not page.series("allocation_info", allocation=job), "the job to go")
