"""Real processes in real cgroups."""

import contextlib
import os
import sys
import time
from pathlib import Path

import pytest

from support import MIB
from support.host_exporter import HostExporter
from support.labs.cgroups import TREES, CgroupJobs

LIMIT = 256 * MIB
FIRST_JOB = 10 * os.getpid()
LOOP = "while :; do timeout 0.3 sh -c 'while :; do :; done'; done"
HOLD_64_MIB = "import time; data = b'x' * (64 << 20); print(flush=True); time.sleep(600)"


@contextlib.contextmanager
def real_jobs(tree):
    with contextlib.ExitStack() as stack:
        try:
            jobs = stack.enter_context(CgroupJobs(tree))
        except OSError as error:
            pytest.skip(f"may not make cgroups: {error}")
        yield jobs


def kernel_cpu_seconds(pid):
    """From the process's own accounting, which the exporter does not read for a Slurm job."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize("tree", TREES)
def test_cpu_use_is_what_the_kernel_gave_the_jobs(tree):
    commands = {FIRST_JOB: "sleep 600", FIRST_JOB + 1: "while :; do :; done", FIRST_JOB + 2: LOOP}
    with real_jobs(tree) as jobs:
        pids = {str(job): jobs.start(job, "sh", "-c", text).pid for job, text in commands.items()}
        with HostExporter(jobs.source, poll_interval="6s") as exporter:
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
    with real_jobs(TREES[0]) as jobs, HostExporter(jobs.source) as exporter:
        command = ["sh", "-c", fill_cache, "sh", sys.executable, "-c", HOLD_64_MIB]
        process = jobs.start(job, *command, settings=limits | {"cpuset.cpus": core})
        process.stdout.readline()
        page = exporter.settled()
        assert page.by("allocation_allocated", "resource", allocation=job) == {"cpu": 1, "memory": LIMIT}
        assert page.by("core_holder_info", "core", job_id=job) == {core: 1}
        assert 64 * MIB < page.value("allocation_used", allocation=job, resource="memory") < 100 * MIB
        assert page.value("allocation_idle_allocated", allocation=job, resource="cpu") > 0.95

        jobs.close()
        exporter.wait(lambda page: not page.series("allocation_info", allocation=job), "the job to go")
