"""Real YARN and HyperQueue with a host exporter beside them, against the kernel's own accounts.

The exporter measures these jobs by their process trees. The truth comes another way: the test moves each job
into a cgroup of its own, which the exporter does not look at. `pytest -s` prints the figures.
"""

import bisect
import contextlib
import json
import os
import tempfile
import threading
import time
from pathlib import Path

import pytest

from support import wait_for
from support.exporter import Exporter
from support.labs import hyperqueue
from support.labs.yarn import NODE_VCORES, YarnLab
from support.mock import MockServer

SPIN = "while :; do :; done"
SHORT_COMMAND = f"timeout 0.3 sh -c '{SPIN}'"
LOADS = {"spinner": SPIN, "short commands": f"while :; do {SHORT_COMMAND}; done", "sleeper": "sleep 900"}
WINDOW_SECONDS = 5


def accounting_root():
    for folder in ("cpuacct", "cpu,cpuacct", "unified", ""):
        root = Path("/sys/fs/cgroup", folder)
        if os.access(root / "cgroup.procs", os.W_OK):
            return root
    pytest.skip("needs root, to make cgroups")


def processes_with(variable):
    """Those whose environment has an entry that starts like this."""
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if any(
                entry.startswith(variable.encode())
                for entry in (folder / "environ").read_bytes().split(b"\0")
            ):
                yield folder.name


class Account:
    """A cgroup holding one job's processes, and its CPU time, read 50 times a second."""

    def __init__(self, root, processes):
        self._root, self._folder = root, Path(tempfile.mkdtemp(prefix="accuracy-", dir=root))
        self._move(processes, self._folder)
        assert self._members()
        self._readings, self._done = [], threading.Event()
        self._thread = threading.Thread(target=self._record)
        self._thread.start()

    def _members(self):
        return (self._folder / "cgroup.procs").read_text().split()

    def _move(self, processes, folder):
        for process in processes:
            with contextlib.suppress(ProcessLookupError):
                (folder / "cgroup.procs").write_text(process)

    def _record(self):
        while not self._done.wait(0.02):
            if (v1 := self._folder / "cpuacct.usage").exists():
                seconds = int(v1.read_text()) / 1e9
            else:
                seconds = int((self._folder / "cpu.stat").read_text().split()[1]) / 1e6
            self._readings.append((time.monotonic(), seconds))

    def threads_between(self, start, end):
        (t0, first), (t1, last) = (
            self._readings[bisect.bisect(self._readings, (t,)) - 1] for t in (start, end)
        )
        return (last - first) / (t1 - t0)

    def close(self):
        self._done.set()
        self._thread.join()
        wait_for(
            lambda: self._move(self._members(), self._root) or self._folder.rmdir() or True, "an empty cgroup"
        )


@contextlib.contextmanager
def bridged(source):
    """The scheduler's exporter, and the time of each host sample that it was given."""
    sample_times = []
    with Exporter(poll_interval="1s") as host:

        def relay(_):
            feed = host.get("/usage")
            sample_times.append(json.loads(feed)["sampled_at"])
            return feed

        wait_for(lambda: host.get("/usage"), "the host exporter")
        with MockServer({"/localhost/usage": relay}) as recorder:
            hosts = {"url": recorder.url + "/{node}", "poll_interval": f"{WINDOW_SECONDS}s"}
            with Exporter(source | {"host_exporters": hosts}) as exporter:
                yield exporter, sample_times


def page_of_a_window(exporter, sample_times, jobs):
    """A page on which all jobs are measured, and the two sample times that it averages between."""
    rounds = len(sample_times)
    wait_for(lambda: len(sample_times) >= rounds + 3, "two whole windows", 60)

    def settled():
        rounds, polls = len(sample_times), exporter.scrape().value("exporter_polls_total")
        page = exporter.wait(lambda page: page.value("exporter_polls_total") >= polls + 3)
        exact = {labels["job_id"] for labels, _ in page.series("job_info", usage_basis="process")}
        measured = exact & set(page.by("job_used", "job_id", resource="cpu"))
        return (page, sample_times[-2:]) if len(sample_times) == rounds and measured >= set(jobs) else None

    return wait_for(settled, "every job to be measured", 60)


def compare(source, jobs, cores_per_thread):
    """`jobs` gives each load's job id, and the start of an environment entry of its processes."""
    with bridged(source) as (exporter, sample_times), contextlib.ExitStack() as stack:
        accounts = {
            name: stack.enter_context(
                contextlib.closing(Account(accounting_root(), processes_with(variable)))
            )
            for name, (_, variable) in jobs.items()
        }
        page, window = page_of_a_window(exporter, sample_times, [job for job, _ in jobs.values()])
        for name, (job, _) in jobs.items():
            truth = accounts[name].threads_between(*window)
            held, used, idle = (
                page.value(f"job_{figure}", job_id=job, resource="cpu") / cores_per_thread
                for figure in ("allocated", "used", "idle_allocated")
            )
            figures = (held, truth, used, max(0, held - truth), idle)
            print("", source["type"], name, *(f"{figure:.3f}" for figure in figures), "", sep=" | ")
            assert (truth > 0.05) == (name != "sleeper")
            assert used == pytest.approx(truth, abs=0.1)
            assert held - truth - 0.1 <= idle <= max(0, held - truth) + 0.05


def test_yarn():
    accounting_root()
    with YarnLab() as yarn:
        jobs = {}
        for name, command in LOADS.items():
            job = yarn.submit(name.replace(" ", "-"), command, vcores=2 if name == "sleeper" else 5)
            wait_for(
                lambda: len(yarn.container_roots()) == 2 * len(jobs) + 2, f"the containers of {name}", 120
            )
            jobs[name] = (job, "CONTAINER_ID=" + job.replace("application", "container"))
        compare({"type": "yarn", "urls": yarn.url}, jobs, max(1, NODE_VCORES / os.cpu_count()))


@pytest.fixture
def lab():
    if reason := hyperqueue.missing_privilege():
        pytest.skip(reason)
    with hyperqueue.Lab(workers=[2, 2, 2]) as running:
        yield running


def test_hyperqueue(lab):
    ids = {name: lab.start(command, cpus=2) for name, command in LOADS.items()}
    compare(lab.source, {name: (str(job), f"HQ_JOB_ID={job}") for name, job in ids.items()}, 1)


def test_a_stream_of_tasks_shorter_than_a_poll_is_never_idle(lab):
    sleeper = str(lab.start("sleep 900", cpus=2))
    stream = str(lab.submit(*["sleep 0.5"] * 600, cpus=2))
    with bridged(lab.source) as (exporter, sample_times):
        held = []

        def watched_for_three_windows():
            page = exporter.scrape()
            if page.total("job_idle_allocated", job_id=stream, resource="cpu") > 0:
                pytest.fail(page.text)
            held.append(page.value("job_allocated", job_id=stream, resource="cpu"))
            return (
                len(sample_times) > 3
                and page.total("job_idle_allocated", job_id=sleeper, resource="cpu") > 1.9
            )

        wait_for(watched_for_three_windows, "the sleeper beside it to be idle", 60)
    assert 4 in held
