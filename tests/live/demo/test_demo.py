"""The demo, from its start to Ctrl-C. The machine is shared, so the busy jobs may get any share of it."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, wait_for
from support.exporter import direct
from support.labs.hyperqueue import missing_privilege

pytestmark = pytest.mark.skipif(bool(missing_privilege()), reason=missing_privilege())


def descendants(pid):
    children = subprocess.run(["pgrep", "--parent", str(pid)], capture_output=True, text=True).stdout.split()
    return {pid}.union(*(descendants(int(child)) for child in children))


def listening_addresses(pids):
    rows = subprocess.check_output(
        ["ss", "--listening", "--tcp", "--udp", "--numeric", "--processes"], text=True
    )
    return [row.split()[4] for row in rows.splitlines() if any(f"pid={pid}," in row for pid in pids)]


def query(prometheus, expression):
    with direct.open(f"{prometheus}/api/v1/query?query={expression}") as reply:
        return [float(series["value"][1]) for series in json.load(reply)["data"]["result"]]


def test_it_finds_the_wasteful_jobs_on_loopback_and_ctrl_c_leaves_nothing():
    demo = subprocess.Popen(
        [sys.executable, ROOT / "scripts/demo.py"],
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    try:
        printed = ""
        while "Ctrl-C" not in printed:
            printed += (line := demo.stdout.readline())
            assert line, printed
        assert re.search(r"forgotten-notebook.*waiting-for-io", printed, re.DOTALL), printed

        urls = re.findall(r"http://\S+", printed)
        assert [direct.open(url).status for url in urls] == [200] * 4
        prometheus = re.match(r"http://[^/]+", urls[-1])[0]
        wait_for(lambda: query(prometheus, "up") == [1, 1], "Prometheus to scrape both exporters", 90)
        sleeper = 'cluster_job_idle_allocated{job_id="1",resource="cpu"}'
        wait_for(lambda: query(prometheus, sleeper) == [2], "the sleeper's two idle CPUs")

        started = descendants(demo.pid)
        hosts = [address.rpartition(":")[0] for address in listening_addresses(started)]
        assert hosts == ["127.0.0.1"] * 4
    finally:
        os.killpg(demo.pid, signal.SIGINT)  # As the terminal does.
        rest = demo.communicate(timeout=60)[0]
    assert demo.returncode == 0 and "Traceback" not in rest, rest
    wait_for(lambda: not any(Path(f"/proc/{pid}").exists() for pid in started), "every process to end")
