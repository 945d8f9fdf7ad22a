"""Slurm with a host exporter, against the kernel's own accounts. `pytest -s` prints the figures."""

import json
import time

import pytest

from support import MIB
from support.exporter import Exporter, once

SPIN = "while :; do :; done"


def kernel_cpu_seconds(slurm, job):
    files = list(slurm.cgroupfs.glob(f"cpuacct/slurm_*/uid_*/job_{job}/cpuacct.usage"))
    assert files
    return sum(int(file.read_text()) for file in files) / 1e9


def sampled_at(host):
    """On the same clock as time.monotonic()."""
    return json.loads(host.get("/usage"))["sampled_at"]


def at_next_sample(slurm, host, jobs):
    """When the host exporter next samples, each job's CPU seconds then, and how late those were read."""
    last = sampled_at(host)
    while (sample := sampled_at(host)) == last:
        time.sleep(0.01)
    seconds = {job: kernel_cpu_seconds(slurm, job) for job in jobs}
    return sample, seconds, time.monotonic() - sample


def one_window(slurm, host, source, jobs):
    """The scheduler exporter's page, and the kernel's figure for each job, over the same window."""
    for _ in range(8):
        start, before, late_at_start = at_next_sample(slurm, host, jobs)
        end, after, late_at_end = at_next_sample(slurm, host, jobs)
        page = once(source)
        if sampled_at(host) == end and max(late_at_start, late_at_end) < 0.04 * (end - start):
            return page, {job: (after[job] - before[job]) / (end - start) for job in jobs}
    pytest.fail("the machine is too busy to read the kernel and the exporter over one window")


def test_a_sleeper_and_a_spinner_get_their_idle_cpus_under_their_users(slurm):
    sleeper = slurm.start("--nodelist=n01 --cpus-per-task=4 --mem=1000", user="daemon")
    spinner = slurm.start("--nodelist=n01 --cpus-per-task=2", SPIN, user="bin")
    # Nothing of this job runs on its second node.
    wide = slurm.start("--nodes=2 --ntasks=2", user="sys")
    jobs = {sleeper: ("sleeper", "daemon", 4), spinner: ("spinner", "bin", 2), wide: ("wide", "sys", 4)}

    host_source = {"type": "host", "node": "n01", "cgroupfs": str(slurm.cgroupfs)}
    with Exporter(host_source, poll_interval="4s") as host:
        host.wait(lambda page: len(page.by("allocation_cpu_seconds_total", "job_id")) == len(jobs))
        # libcurl itself resolves every name under localhost to loopback.
        url = host.url.replace("127.0.0.1", "{node}.localhost")
        page, truth = one_window(slurm, host, slurm.source | {"host_exporters": {"url": url}}, jobs)

    assert truth[spinner] > 0.05 > truth[sleeper]
    for job, (name, user, cpus) in jobs.items():
        used = page.value("job_used", job_id=job, user=user, resource="cpu")
        idle = page.value("job_idle_allocated", job_id=job, user=user, resource="cpu")
        print(f"{name}: holds {cpus}, kernel {truth[job]:.3f}, job_used {used:.3f}, idle {idle:.3f}")
        assert used == pytest.approx(truth[job], abs=0.1)
        assert -0.1 <= idle - (cpus - truth[job]) <= 0.05
        assert page.value("user_idle_allocated", user=user, resource="cpu") == idle
        assert page.labels("job_info", job_id=job)["usage_basis"] == "cgroup"
    assert 900 * MIB < page.value("job_idle_allocated", job_id=sleeper, resource="memory") < 1000 * MIB
    assert page.value("scheduler_measured_ratio", resource="cpu") == 1
