"""Compares the host source with nvidia-smi on a real GPU. Needs PyTorch and the first GPU to itself.

Run with `pytest -s` to see the figures.
"""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

import pytest

from support import MIB
from support.exporter import Exporter
from support.page import Page

pytestmark = pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="needs an NVIDIA GPU")

MATRICES = """
import sys, time, torch
matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
matrix @ matrix
print(flush=True)
while True:
    if time.monotonic() % 5 < float(sys.argv[1]):
        for _ in range(10):
            matrix @ matrix
        torch.cuda.synchronize()
    else:
        time.sleep(0.01)
"""
ONE_THREAD = """
import torch
torch.zeros(1, device="cuda")
print(flush=True)
while True:
    torch.cuda._sleep(200_000_000)
    torch.cuda.synchronize()
"""
UNOPENED = "import time; print(flush=True); time.sleep(600)"
HOLDS_THE_GPU = {"HQ_JOB_ID": "1", "HQ_TASK_ID": "0", "HQ_CPUS": "0", "HQ_RESOURCE_VALUES_gpus_nvidia": "0"}
SAYS_NOTHING_OF_GPUS = {"CONTAINER_ID": "container_1_0001_01_000001"}


def smi(fields: str) -> list[str]:
    query = ["nvidia-smi", "-i", "0", f"--query-gpu={fields}", "--format=csv,noheader,nounits"]
    return subprocess.check_output(query, text=True).strip().split(", ")


@contextlib.contextmanager
def task(marks: dict[str, str], *program: str) -> Iterator[None]:
    command = [sys.executable, "-c", *program]
    with subprocess.Popen(
        command, env=os.environ | marks, stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        try:
            assert process.stdout and process.stdout.readline()
            yield
        finally:
            process.kill()


def one_window() -> tuple[Page, list[int]]:
    """The page that closes a window of 15 s, and what nvidia-smi read during it."""
    with Exporter({"type": "host", "cluster": "local"}, poll_interval="15s") as exporter:
        stamp = "source_last_success_timestamp_seconds"
        opened = exporter.wait(lambda page: page.series("core_utilization_ratio")).value(stamp)
        readings = []
        while (page := exporter.scrape()).value(stamp) == opened:
            readings.append(int(smi("utilization.gpu")[0]))
            time.sleep(0.1)
        assert page.value("source_part_up", part="gpus") == 1, exporter.log()
        return page, readings


@pytest.mark.parametrize(
    ("marks", "program", "expected"),
    [
        pytest.param(HOLDS_THE_GPU, [UNOPENED], 0, id="held-and-never-opened"),
        pytest.param(HOLDS_THE_GPU, [MATRICES, "5"], 1, id="steady"),
        pytest.param(HOLDS_THE_GPU, [MATRICES, "1"], 0.2, id="one-second-in-five"),
        pytest.param(SAYS_NOTHING_OF_GPUS, [ONE_THREAD], 1, id="one-thread"),
    ],
)
def test_agrees_with_nvidia_smi(marks, program, expected):
    with task(marks, *program):
        page, readings = one_window()
        uuid, name, driver, *numbers = smi(
            "uuid,name,driver_version,memory.total,memory.used,temperature.gpu,power.draw"
        )
    total, used, celsius, watts = map(float, numbers)
    ours = {
        family[12:]: page.value(family, gpu="0")
        for family in page.families
        if family.startswith("cluster_gpu_")
    }
    mean = statistics.mean(readings) / 100
    print(
        f"\n{name}, driver {driver}: mean {mean:.3f}, {readings.count(0)} zeros in {len(readings)},", numbers
    )
    print(ours, "used by the task:", page.value("allocation_used", resource="gpu"))

    assert page.value("gpu_info", gpu="0", uuid=uuid, model=name) == 1
    assert ours["utilization_ratio"] == pytest.approx(mean, abs=0.05)
    assert ours["utilization_ratio"] == pytest.approx(expected, abs=0.06)
    assert ours["memory_capacity_bytes"] == pytest.approx(total * MIB, abs=MIB)
    assert ours["memory_used_bytes"] == pytest.approx(used * MIB, abs=2 * MIB)
    assert ours["memory_utilization_ratio"] == pytest.approx(used / total, abs=0.001)
    assert ours["temperature_celsius"] == pytest.approx(celsius, abs=15)
    if expected != 0.2:
        assert ours["power_watts"] == pytest.approx(watts, rel=0.1)
    assert ours["holder_info"] == 1
    assert page.value("allocation_used", resource="gpu") == ours["utilization_ratio"]
