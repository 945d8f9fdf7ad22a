"""GPUs, through a stand-in for NVIDIA's library and a synthetic /sys for AMD."""

import json
import os
import shutil

import pytest

from support import wait_for
from support.clusters.host import GIB, Host, write
from support.host_exporter import HostExporter
from support.mock import MockServer
from support.nvml import FakeNvml

GPU_IS_LOST, NO_PERMISSION, VERSION_MISMATCH = 15, 4, 18
UUID = "7a96c459-d529-44ae-9f99-90d3798d642"
CONTAINER = "container_1700000000000_000{}_01_000002"


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


@pytest.fixture
def nvml(host):
    return FakeNvml(host)


def serve(host, nvml, **settings):
    return HostExporter(host.source(**settings), env=nvml.env, poll_interval="250ms")


def wait_for_load(exporter, gpus):
    """The first page on which this many GPUs have a window with samples in it."""
    return exporter.wait(lambda page: len(page.series("gpu_utilization_ratio")) == gpus)


def measured(host, nvml, gpus):
    with serve(host, nvml) as exporter:
        page = wait_for_load(exporter, gpus)
    page.lint()
    return page


def holders(page):
    return {(labels["gpu"], labels["allocation"]) for labels, _ in page.series("gpu_holder_info")}


def figures(page, gpu):
    names = [name for name in page.families if name.startswith("cluster_gpu_") and "info" not in name]
    return {name[12:]: value for name in names if (value := page.value(name, gpu=gpu)) is not None}


def test_gpus_of_both_vendors_are_numbered_in_pci_order(host, nvml):
    first = nvml.add(bus=0x10, load=80, activity=7, memory_used=GIB)
    host.amd_gpu(0, "0000:20:00.0", busy=0.5, unique_id="0123456789abcdef")
    write(host.sysfs / "class/drm/card0-DP-1/device/uevent", "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:21:00.0")
    write(host.sysfs / "class/drm/card1/device/uevent", "DRIVER=ast\nPCI_SLOT_NAME=0000:03:00.0")
    last = nvml.add(bus=0xA0, milliwatts="", celsius="")
    page = measured(host, nvml, gpus=3)
    names = [(each["gpu"], each["vendor"], each["uuid"]) for each, _ in page.series("gpu_info")]
    assert names == [("0", "nvidia", first), ("1", "amd", "0123456789abcdef"), ("2", "nvidia", last)]
    assert figures(page, "0") == {
        "up": 1,
        "utilization_ratio": 0.8,
        "compute_activity_ratio": 0.07,
        "memory_utilization_ratio": 1 / 80,
        "memory_used_bytes": GIB,
        "memory_capacity_bytes": 80 * GIB,
        "power_watts": 70.5,
        "temperature_celsius": 31,
    }
    assert figures(page, "1") == {
        "up": 1,
        "utilization_ratio": 0.5,
        "memory_utilization_ratio": 24 / 64,
        "memory_used_bytes": 24 * GIB,
        "memory_capacity_bytes": 64 * GIB,
        "power_watts": 170,
        "temperature_celsius": 55,
    }
    assert not {"power_watts", "temperature_celsius", "compute_activity_ratio"} & set(figures(page, "2"))


def test_a_load_that_runs_one_second_in_five_reads_a_fifth(host, nvml):
    nvml.add(load=[100, 0, 0, 0, 0])
    nvml.add(load=[100, 0, 0, 0, 0], keeps_no_samples=1)
    host.slurm_job(1, "0", environment={"SLURM_JOB_GPUS": "0"})
    fifth = pytest.approx({"0": 0.2, "1": 0.2}, abs=0.05)
    with HostExporter(host.source(), env=nvml.env, poll_interval="5s") as exporter:
        exporter.wait(lambda page: page.series("gpu_utilization_ratio"), "the short first window")

        assert exporter.next_page().value("gpu_utilization_ratio", gpu="0") > 0
        page = exporter.wait(lambda page: page.by("gpu_utilization_ratio", "gpu") == fifth)
    assert page.value("allocation_idle_allocated", resource="gpu") == pytest.approx(0.8, abs=0.05)


def test_a_held_gpu_that_no_process_has_opened_is_idle(host, nvml):
    for load in (0, 90, 0, 30):
        nvml.add(load=load)
    host.slurm_job(1, "0", environment={"SLURM_JOB_GPUS": "1,2", "CUDA_VISIBLE_DEVICES": "0,1"})
    host.slurm_job(2, "1")
    with serve(host, nvml) as exporter:
        page = exporter.wait(lambda page: page.series("allocation_used", resource="gpu"))
        entry = wait_for(lambda: (each := exporter.workloads()["1"]).get("gpu_seconds") and each, "/usage")
    assert (entry["gpus"], entry["gpu"]) == (2, 0.9)
    assert holders(page) == {("1", "1"), ("2", "1")}
    assert page.by("gpu_allocated_ratio", "gpu") == {"0": 0, "1": 1, "2": 1, "3": 0}
    assert page.by("allocation_idle_allocated", "allocation", resource="gpu") == {"1": 1.1}
    assert page.value("node_allocated", resource="gpu") == 2
    assert page.value("node_idle_allocated", resource="gpu") == 1.1


@pytest.mark.parametrize(("order", "gpu"), [(None, None), ("pci", "0"), ("minor", "1")])
def test_slurms_number_names_a_gpu_only_if_it_is_unambiguous(host, nvml, order, gpu):
    for minor in (1, 0, 2):
        nvml.add(minor=minor)
    host.slurm_job(1, "0", environment={"SLURM_JOB_GPUS": "0"})
    host.slurm_job(2, "1", environment={"SLURM_JOB_GPUS": "2"})
    with serve(host, nvml, slurm_gpu_order=order) as exporter:
        page = wait_for_load(exporter, gpus=3)
        assert ("slurm_gpu_order" in exporter.log()) == (order is None)
    assert holders(page) == {("2", "2")} | ({(gpu, "1")} if gpu else set())
    assert page.value("allocation_allocated", allocation="1", resource="gpu") == 1
    assert page.value("allocation_idle_allocated", allocation="1", resource="gpu") == (1 if gpu else None)
    assert len(page.series("gpu_allocated_ratio")) == (3 if gpu else 1)


def test_a_hyperqueue_task_in_a_slurm_job_counts_gpus_its_own_way(host, nvml):
    uuids = [nvml.add() for _ in range(5)]
    job = host.slurm_job(9, "0-3", environment={"SLURM_JOB_GPUS": "1,2"})
    for number, name in [(1, "0"), (2, "2"), (3, "1")]:  # Its own first; the host's third; either.
        host.hq_task(number, environment={"HQ_RESOURCE_VALUES_gpus_nvidia": name}, cgroup=job.path)
    half = {"HQ_RESOURCE_VALUES_gpus_nvidia": "3", "HQ_RESOURCE_REQUEST_gpus_nvidia": "0.5 compact"}
    host.hq_task(4, environment=half)
    host.hq_task(5, environment={"HQ_RESOURCE_VALUES_gpus_nvidia": uuids[4]})
    with serve(host, nvml) as exporter:
        page = exporter.next_page()
        assert wait_for(lambda: exporter.workloads()["4/0"].get("gpus"), "/usage") == 0.5
    assert holders(page) == {("1", "9"), ("2", "9"), ("1", "1"), ("2", "2"), ("3", "4"), ("4", "5")}
    assert page.by("gpu_allocated_ratio", "gpu") == {"0": 0, "1": 1, "2": 1, "3": 0.5, "4": 1}


def test_pods_hold_the_gpus_in_the_kubelets_checkpoint(host, nvml):
    whole, sliced, of_an_ended_pod = (nvml.add() for _ in range(3))
    host.amd_gpu(0, "0000:c0:00.0")
    held = [
        (1, "nvidia.com/gpu", {"0": [whole]}),
        (2, "nvidia.com/gpu.shared", [f"{sliced}::1"]),
        (3, "amd.com/gpu", {"-1": ["0000:c0:00.0"]}),
        (4, "nvidia.com/mlnxnics", ["0000:05:00.1"]),
        (9, "nvidia.com/gpu", {"1": [of_an_ended_pod]}),
    ]
    registered = {"nvidia.com/gpu": [whole], "nvidia.com/gpu.shared": [f"{sliced}::{n}" for n in range(4)]}
    entries = [{"PodUID": f"{UUID}{pod}", "ResourceName": name, "DeviceIDs": ids} for pod, name, ids in held]
    checkpoint = {"Data": {"PodDeviceEntries": entries, "RegisteredDevices": registered}}
    write(host.kubelet / "device-plugins/kubelet_internal_checkpoint", json.dumps(checkpoint))
    for pod in (1, 2, 3, 4):
        host.pod(f"{UUID}{pod}", 1000)
    page = measured(host, nvml, gpus=4)
    assert holders(page) == {("0", f"{UUID}1"), ("1", f"{UUID}2"), ("3", f"{UUID}3")}
    assert page.by("gpu_allocated_ratio", "gpu") == {"0": 1, "1": 0.25, "2": 0, "3": 1}


def test_mesos_and_yarn_name_gpus_by_minor_number(tmp_path):
    host = Host(tmp_path, layout="v1")
    nvml = FakeNvml(host)
    for minor in (2, 0, 1):
        nvml.add(minor=minor)
    write(host.cgroup(f"mesos/{UUID}1").file("devices.list"), "c 1:3 rwm\nc 195:255 rwm\nc 195:2 rwm")
    host.process({"CONTAINER_ID": CONTAINER.format(1)})
    device = {"index": 0, "minorNumber": 1, "containerId": CONTAINER.format(1)}
    listed = {"totalGpuDevices": [{}, {}, {}], "assignedGpuDevices": [device]}
    single = listed | {"assignedGpuDevices": device | {"minorNumber": "1"}}
    path = "/ws/v1/node/resources/yarn.io%2Fgpu"
    with MockServer({path: {}}) as server, serve(host, nvml, node_manager={"url": server.url}) as exporter:
        for reply in (listed, {"nmGpuResourceInfo": single}):
            server.routes[path] = {}
            page = exporter.wait(lambda page: page.value("source_part_up", part="node_manager") == 0)
            assert page.by("gpu_allocated_ratio", "gpu") == {"0": 1}
            server.routes[path] = reply
            page = exporter.wait(lambda page: page.value("source_part_up", part="node_manager") == 1)
            assert holders(page) == {("0", f"{UUID}1"), ("2", "application_1700000000000_0001")}
            assert page.by("gpu_allocated_ratio", "gpu") == {"0": 1, "1": 0, "2": 1}


@pytest.mark.parametrize(("entry_bytes", "bystanders"), [(24, 1), (32, 1), (32, 63), (32, 300)])
def test_a_process_on_a_gpu_shows_its_holder(host, nvml, entry_bytes, bystanders):
    container = host.cgroup(f"system.slice/docker-{'a' * 64}.scope")
    in_container = host.process(cgroup=f"../../{container.path}")
    in_tree = host.process(parent=host.process({"CONTAINER_ID": CONTAINER.format(1)}).pid)
    nvml.set_driver(process_entry_bytes=entry_bytes)
    nvml.add(load=60, pids=[*range(5000, 5000 + bystanders), in_container.pid])
    nvml.add(load=10, pids=[in_tree.pid])
    page = measured(host, nvml, gpus=2)
    assert page.by("allocation_used", "scheduler", resource="gpu") == {"docker": 0.6, "yarn": 0.1}
    assert holders(page) == {("0", "a" * 64), ("1", "application_1700000000000_0001")}
    assert not page.series("gpu_allocated_ratio")


def test_under_mig_use_is_absent(host, nvml):
    nvml.add(mig=1, activity=0, memory_used=GIB, **{"mig0/uuid": "MIG-aa", "mig2/uuid": "MIG-bb"})
    nvml.add()
    host.slurm_job(1, "0", environment={"SLURM_JOB_GPUS": "1", "CUDA_VISIBLE_DEVICES": "MIG-bb"})
    page = measured(host, nvml, gpus=1)
    assert holders(page) == {("0", "1")}
    assert [name for name in figures(page, "0") if name.endswith("ratio")] == ["memory_utilization_ratio"]
    assert figures(page, "0")["memory_used_bytes"] == GIB
    assert not page.series("allocation_used", resource="gpu")
    assert not page.series("allocation_idle_allocated", resource="gpu")


def test_a_lost_gpu_is_down_while_the_rest_go_on(host, nvml):
    nvml.add(error=GPU_IS_LOST)
    uuid = nvml.add(load=20)
    nvml.add(load=50)
    nvml.add(error=NO_PERMISSION)
    host.slurm_job(1, "0", environment={"SLURM_JOB_GPUS": "1,2"})
    with serve(host, nvml) as exporter:
        exporter.wait(lambda page: page.value("allocation_used", resource="gpu") == 0.7)
        before = exporter.workloads()["1"]["incarnation"]
        nvml.set(1, error=GPU_IS_LOST)
        page = exporter.wait(
            lambda page: (
                page.by("gpu_up", "gpu") == {"0": 0, "1": 0, "2": 1}
                and page.by("gpu_utilization_ratio", "gpu") == {"2": 0.5}
            )
        )
        assert page.labels("gpu_info", gpu="1")["uuid"] == uuid
        assert figures(page, "1") == {"up": 0, "allocated_ratio": 1}
        assert not page.series("allocation_idle_allocated", resource="gpu")
        assert "may not be opened" in exporter.log()

        for index in (0, 1):
            nvml.set(index, error=0)
        exporter.wait(lambda page: page.by("gpu_utilization_ratio", "gpu") == {"0": 0, "1": 0.2, "2": 0.5})
        assert exporter.workloads()["1"]["incarnation"] != before


def test_a_hung_driver_blocks_nothing_else(host, nvml):
    uuid = nvml.add(load=40)
    host.amd_gpu(0, "0000:c0:00.0", busy=1)
    host.slurm_job(1, "0-1", environment={"SLURM_JOB_GPUS": uuid})
    with serve(host, nvml, timeout="1s") as exporter:
        for hung in (0, 1, 0, 1):  # It is still hung when the exporter is told to stop.
            nvml.set_driver(hung=hung)
            expected = {"1": 1} if hung else {"0": 0.4, "1": 1}
            exporter.wait(lambda page, want=expected: page.by("gpu_utilization_ratio", "gpu") == want)
        page = exporter.wait(lambda page: page.value("source_part_up", part="gpus") == 0)
        assert page.value("source_up") == 1
        assert page.by("allocation_idle_allocated", "resource") == {"cpu": 2}
        assert "NVIDIA GPU driver does not answer" in exporter.log()


def test_a_library_that_does_not_start_is_tried_again(host, nvml):
    nvml.add()
    nvml.set_driver(init_error=VERSION_MISMATCH)
    host.amd_gpu(0, "0000:c0:00.0")
    host.slurm_job(1, "0", environment={"SLURM_JOB_GPUS": "0"})
    with serve(host, nvml, slurm_gpu_order="pci") as exporter:
        page = exporter.wait(lambda page: page.value("source_part_up", part="gpus") == 0)
        assert not holders(page), "Slurm's first GPU is not the first of those that are left"
        wait_for(lambda: "NVML error 18" in exporter.log(), "the cause")
        nvml.set_driver(init_error=0)
        page = exporter.wait(lambda page: page.value("source_part_up", part="gpus") == 1)
    assert page.by("gpu_up", "gpu") == {"0": 1, "1": 1}
    assert holders(page) == {("0", "1")}


def test_an_unreadable_library_is_named_with_its_cure(host, nvml):
    write(host.root / "libnvidia-ml.so.1", "not a library")
    with HostExporter(host.source(), env=os.environ | {"LD_LIBRARY_PATH": str(host.root)}) as exporter:
        assert exporter.next_page().value("source_part_up", part="gpus") == 0
        assert "Install the driver's libnvidia-ml.so.1" in exporter.log()


def test_amd_gpus_that_are_garbled_asleep_or_gone(host):
    garbled, asleep, gone = (host.amd_gpu(card, f"0000:0{card}:00.0", busy=1) for card in range(3))
    write(garbled / "gpu_busy_percent", "N/A")
    write(asleep / "power/runtime_status", "suspended")
    with HostExporter(host.source()) as exporter:
        exporter.wait(lambda page: page.by("gpu_utilization_ratio", "gpu") == {"1": 0, "2": 1})
        shutil.rmtree(gone)
        page = exporter.wait(lambda page: figures(page, "2") == {"up": 0})
    assert page.by("gpu_up", "gpu") == {"0": 1, "1": 1, "2": 0}
    assert page.by("gpu_power_watts", "gpu") == {"0": 300}
