"""Checks the host source on other projects' recorded trees, in the folder that SAMPLES names."""

import json
import os
import pwd
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from support.clusters.host import Host, write
from support.host_exporter import HostExporter, settled_page

SAMPLES = Path(os.environ["SAMPLES"])
POD = "7a96c459-d529-44ae-9f99-90d3798d6426"


def unpack(name, folder, v2=False):
    """The recorded tree, with a made-up /proc/stat and /proc/meminfo where it has none."""
    with tarfile.open(SAMPLES / "host" / f"{name}.tar.gz") as archive:
        archive.extractall(folder)
    host = Host(folder / "filler")
    root = folder / name
    (root / "proc").mkdir(exist_ok=True)
    for file in ("stat", "meminfo"):
        if not (root / "proc" / file).exists():
            shutil.copy(host.procfs / file, root / "proc")
    if v2:
        write(root / "sys/fs/cgroup/cgroup.controllers", "cpu cpuset memory")
    return root


def source(root, **settings):
    return {"type": "host", "cluster": "local", "procfs": f"{root}/proc", "sysfs": f"{root}/sys"} | settings


def figures(page, allocation):
    found = {"cpu seconds": page.value("allocation_cpu_seconds_total", allocation=allocation)}
    for family in ("allocated", "limit", "used"):
        by_resource = page.by(f"allocation_{family}", "resource", allocation=allocation)
        found |= {f"{resource} {family}": value for resource, value in by_resource.items()}
    return found


def user_1000():
    return next((user.pw_name for user in pwd.getpwall() if user.pw_uid == 1000), "1000")


def lift(pod):
    """Only the pod's one container was recorded, so its files stand for the pod's."""
    (container,) = pod.iterdir()
    for file in container.iterdir():
        shutil.copy(file, pod)


def test_slurm_v1(tmp_path):
    root = unpack("slurm-v1", tmp_path)
    page = settled_page(source(root))
    assert page.by("allocation_info", "allocation", user=user_1000()) == page.by("allocation_info", "job_id")
    assert list(page.by("allocation_info", "allocation")) == ["10", "11"]
    stat = (root / "sys/fs/cgroup/memory/slurm/uid_1000/job_10/memory.stat").read_text().split()
    assert figures(page, "10") == {
        "cpu seconds": 0.007710215,
        "cpu allocated": 2,
        "memory allocated": 2147483648,
        "memory limit": 2147483648,
        "cpu used": 0,
        "memory used": 356352 - int(stat[stat.index("total_inactive_file") + 1]),
    }
    assert figures(page, "11") == {
        "cpu seconds": 33146.523011972,
        "cpu allocated": 40,
        "memory allocated": 191092490240,
        "memory limit": 191092490240,
        "cpu used": 0,
        "memory used": 6126714880 - 69820416,
    }


def test_slurm_v2(tmp_path):
    page = settled_page(source(unpack("slurm-v2", tmp_path, v2=True)))
    assert page.labels("allocation_info")["user"] == user_1000()
    assert page.by("core_holder_info", "core", job_id="4") == {"0": 1}
    assert figures(page, "4") == {
        "cpu seconds": 0.126686,
        "cpu allocated": 1,
        "memory allocated": 1835008000,
        "memory limit": 1835008000,
        "cpu used": 0,
        "memory used": 5660672 - 499712,
    }


def test_kubernetes_v1(tmp_path):
    root = unpack("k8s-v1", tmp_path)
    for pod in root.glob("sys/fs/cgroup/*/*/*/*-pod*.slice"):
        lift(pod)
    page = settled_page(source(root))
    assert page.labels("allocation_info")["scheduler"] == "kubernetes"
    assert figures(page, POD) == {
        "cpu seconds": 124659.500367,
        "cpu allocated": 0.1,
        "memory limit": 2147483648,
        "cpu used": 0,
        "memory used": 1137303552,
    }
    assert not page.series("core_holder_info")


def test_containers_v1_and_the_machine(tmp_path):
    page = settled_page(source(unpack("containers-v1-v2", tmp_path)))
    container = page.labels("allocation_info")["allocation"]
    assert container.startswith("b43d92bf")
    assert page.by("allocation_limit", "resource") == {"cpu": 1.5, "memory": 21474836480}
    assert page.by("node_physical_capacity", "resource") == {"cpu": 16, "memory": 65871236 * 1024}
    assert page.value("node_physical_used", resource="memory") == (65871236 - 23826720) * 1024


def test_containers_v2(tmp_path):
    root = unpack("containers-v1-v2", tmp_path, v2=True)
    for v1_tree in ("cpu", "cpuacct", "memory"):  # Another machine's.
        shutil.rmtree(root / "sys/fs/cgroup" / v1_tree)
    lift(next(root.glob("sys/fs/cgroup/kubepods.slice/*/*")))
    page = settled_page(source(root))
    seconds = {"kubernetes": 3795.681254, "docker": 5531.521992}
    assert page.by("allocation_cpu_seconds_total", "scheduler") == seconds
    assert page.by("allocation_limit", "scheduler", resource="cpu") == {"kubernetes": 0.1}
    assert page.by("allocation_limit", "scheduler", resource="memory") == {"docker": 4294967296}
    assert not page.series("allocation_allocated")


@pytest.mark.parametrize(("machine", "memory"), [("procfs", 16042172416), ("node_exporter", 3831959552)])
def test_machines(tmp_path, machine, memory):
    root = unpack("node", tmp_path) / machine
    with HostExporter(source(root)) as exporter:
        page = exporter.settled()
        assert page.by("node_physical_capacity", "resource") == {"cpu": 8, "memory": memory}
        assert not page.series("node_physical_used")

        rows = (root / "proc/stat").read_text().split("\n")
        ticks = [int(word) for word in rows[1].split()[1:]]
        guest_30_idle_70 = [30, 0, 0, 70, 0, 0, 0, 0, 30, 0]
        rows[1] = "cpu0 " + " ".join(str(sum(pair)) for pair in zip(ticks, guest_30_idle_70, strict=False))
    with HostExporter(source(root), poll_interval="3s") as exporter:
        exporter.next_page()
        write(root / "proc/stat", "\n".join(rows))
        assert exporter.next_page().by("core_utilization_ratio", "core") == {"0": 0.3}


def test_amd(tmp_path):
    page = settled_page(source(unpack("node", tmp_path) / "procfs"))
    assert page.labels("gpu_info")["uuid"] == "0123456789abcdef"
    assert page.value("gpu_utilization_ratio") == 0.04
    assert page.value("gpu_memory_used_bytes") == 1490378752
    assert page.value("gpu_memory_capacity_bytes") == 8573157376


@pytest.mark.parametrize("case", ["cgroup_v1/test1", "cgroup_v2/test1", "cgroup_v2/test2"])
def test_limits(tmp_path, case):
    recorded = unpack("node", tmp_path) / "limits" / case
    host = Host(tmp_path / "host", layout="v1" if "v1" in case else "v2")
    for folder in recorded.iterdir() if "v1" in case else [recorded]:
        tree = host.cgroupfs / folder.name if "v1" in case else host.cgroupfs
        shutil.copytree(folder, tree / "docker" / ("a" * 64))
    page = settled_page(host.source())
    assert page.series("allocation_info")
    expected = {"cpu": 20000 / 100010, "memory": 123456789} if "test1" in case else {}
    assert page.by("allocation_limit", "resource") == expected


def test_the_generated_host(tmp_path):
    def generate(folder, at):
        command = [
            sys.executable,
            SAMPLES.parent / "bench/fake_cluster.py",
            "host",
            "--at",
            at,
            "--root",
            folder,
        ]
        return json.loads(subprocess.check_output(command))

    root, later = tmp_path / "now", tmp_path / "later"
    truth = generate(root, "0")
    generate(later, "15")
    with HostExporter(source(root), poll_interval="15s") as exporter:
        exporter.wait(lambda page: page.series("node_used"), "the short first window")
        for file in [later / "proc/stat", *later.glob("sys/fs/cgroup/*/*/job_*/cpu.stat")]:
            file.replace(root / file.relative_to(later))
        page = exporter.next_page()
    assert len(page.series("allocation_info")) == truth["jobs"]["running"]
    assert page.by("node_physical_capacity", "resource") == truth["capacity"]
    assert page.by("node_allocated", "resource") == truth["allocated"]
    assert page.by("node_physical_used", "resource") == pytest.approx(truth["used"])
    for family in ("used", "idle_allocated"):
        print(family, page.by(f"node_{family}", "resource"), truth[family])
        assert page.value(f"node_{family}", resource="memory") == truth[family]["memory"]
        assert page.value(f"node_{family}", resource="cpu") == pytest.approx(truth[family]["cpu"], rel=0.01)
