"""The host source on 200 jobs of 25 real processes each, where the kernel's time counts.

Run it from tests/, with the right to make cgroups: python -m bench.real_host
"""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from bench.probe import Process
from support.host_exporter import HostExporter
from support.labs.cgroups import TREES, CgroupJobs

JOBS = range(10_000_000, 10_000_200)
JOB = ["sh", "-c", "for n in $(seq 24); do sleep 900 & done; echo; wait"]
POLLS = 10
YOUTH_SECONDS = 30  # For this long, a process is read again at each poll.


@contextlib.contextmanager
def in_cgroups() -> Iterator[dict[str, Any]]:
    with CgroupJobs(TREES[0]) as jobs:
        for job in JOBS:
            process = jobs.start(job, *JOB)
            assert process.stdout and process.stdout.readline()
        yield jobs.source


@contextlib.contextmanager
def as_process_trees() -> Iterator[dict[str, Any]]:
    with contextlib.ExitStack() as stack:
        for job in JOBS:
            marks = {"HQ_JOB_ID": str(job), "HQ_TASK_ID": "0", "HQ_CPUS": "0"}
            process = subprocess.Popen(
                JOB, env=os.environ | marks, start_new_session=True, stdout=subprocess.PIPE
            )
            stack.enter_context(process)
            stack.callback(os.killpg, process.pid, signal.SIGKILL)
            assert process.stdout and process.stdout.readline()
        yield {"type": "host", "cluster": "local"}


def milliseconds_per_poll(exporter: HostExporter) -> float:
    process = Process(exporter.process.pid)
    before = process.cpu_ms()
    for _ in range(POLLS):
        time.sleep(1)
        exporter.get("/metrics")
    return (process.cpu_ms() - before) / POLLS


def main() -> None:
    print(f"{'':<18}{'CPU ms, all new':>18}{'CPU ms, steady':>18}{'peak MiB':>12}")
    for jobs in (in_cgroups, as_process_trees):
        with jobs() as source, HostExporter(source, poll_interval="1s") as exporter:
            measured = exporter.settled().by("allocation_used", "allocation", resource="cpu")
            assert all(str(job) in measured for job in JOBS)
            young = milliseconds_per_poll(exporter)
            time.sleep(YOUTH_SECONDS - POLLS)
            steady = milliseconds_per_poll(exporter)
            peak = Process(exporter.process.pid).peak_mib()
            print(f"{jobs.__name__:<18}{young:>18.1f}{steady:>18.1f}{peak:>12.1f}")


if __name__ == "__main__":
    main()
