"""Allocations in synthetic cgroup trees."""

import json
import os
import pwd
import shutil

import pytest

from support import MIB, wait_for
from support.clusters.host import GIB, SLURM_SCOPE, Host, write
from support.host_exporter import HostExporter, settled_page

NOBODY = pwd.getpwuid(65534).pw_name
APP = "application_1700000000000_0007"
CONTAINER = "container_e12_1700000000000_0007_01_00000"
UUID = "7a96c459-d529-44ae-9f99-90d3798d642"
LAYOUTS = pytest.mark.parametrize("layout", ["v1", "v2"])


def amounts(page, family, allocation):
    return page.by(f"allocation_{family}", "resource", allocation=allocation)


@pytest.mark.parametrize("layout", ["v1", "v2", "hybrid"])
def test_a_sleeping_slurm_job_is_idle_and_its_cache_is_not_use(tmp_path, layout):
    host = Host(tmp_path, layout=layout)
    host.slurm_job(
        12, "2-3,6", 4 * GIB, working_set=GIB, cache=3 * GIB, memory_limit=5 * GIB, cpu_seconds=7.5
    )
    page = settled_page(host.source())

    labels = page.labels("allocation_info")
    assert (labels["scheduler"], labels["job_id"], labels["user"]) == ("slurm", "12", NOBODY)
    assert amounts(page, "allocated", "12") == {"cpu": 3, "memory": 4 * GIB}
    assert amounts(page, "limit", "12") == {"memory": 5 * GIB}
    assert amounts(page, "used", "12") == {"cpu": 0, "memory": GIB}
    assert amounts(page, "idle_allocated", "12") == {"cpu": 3, "memory": 3 * GIB}
    assert page.by("node_idle_allocated", "resource") == {"cpu": 3, "memory": 3 * GIB}
    assert page.value("allocation_cpu_seconds_total") == 7.5
    assert page.by("core_allocated_ratio", "core") == {str(n): n in (2, 3, 6) for n in range(8)}
    assert page.by("core_holder_info", "core", job_id="12") == {"2": 1, "3": 1, "6": 1}
    assert page.labels("node_info")["usage_basis"] == "cgroup"


@LAYOUTS
def test_cpu_use_is_a_rate_and_idle_is_floored_for_each_job(tmp_path, layout):
    host = Host(tmp_path, layout=layout)
    host.core_busy = dict.fromkeys(range(8), 1)
    host.slurm_job(1, "0-3", busy=1.5)
    host.slurm_job(2, "4", busy=4)

    def agrees(page):
        return page.by("allocation_used", "allocation", resource="cpu") == pytest.approx(
            {"1": 1.5, "2": 4}, 0.1
        )

    with host.running(), HostExporter(host.source(), poll_interval="300ms") as exporter:
        page = exporter.wait(agrees)
    idle = 4 - amounts(page, "used", "1")["cpu"]
    assert page.by("allocation_idle_allocated", "allocation") == {"1": idle, "2": 0}
    assert page.value("node_idle_allocated", resource="cpu") == idle


def test_every_slurm_layout_on_v2(tmp_path):
    host = Host(tmp_path)
    host.slurm_job(1, "0", path="system.slice/n01_slurmstepd.scope/job_1")
    host.slurm_job(2, "1", path="hpc.slice/slurmstepd.scope/job_2")
    # An opaque name: the id comes from slurmstepd, which the job's owner cannot alter.
    host.slurm_job(3, "2", path=f"{SLURM_SCOPE}/sEKNKTV3WPV500", environment={"SLURM_JOB_ID": "1"})
    host.slurm_job(4, "3", path=f"{SLURM_SCOPE}/sEKNKTV3WPV600")
    shutil.rmtree(host.cgroupfs / SLURM_SCOPE / "sEKNKTV3WPV600/step_batch/slurm")
    host.cgroup(f"{SLURM_SCOPE}/sEKNKTV3WPV700", cpus="4")
    host.cgroup(f"{SLURM_SCOPE}/system")
    host.cgroup(f"{SLURM_SCOPE}/job_9", cpus="5", populated=False)
    page = settled_page(host.source())
    ids = {labels["allocation"]: labels.get("job_id") for labels, _ in page.series("allocation_info")}
    assert ids == {"1": "1", "2": "2", "3": "3", "4": "4", "sEKNKTV3WPV700": None}


def test_on_v1_a_job_under_two_slurmd_adds_up_and_a_deserted_cgroup_is_no_job(tmp_path):
    host = Host(tmp_path, layout="v1")
    host.in_root_namespace()
    host.slurm_job(5, "0-1", GIB, uid=4000123, path="slurm_n01/uid_4000123/job_5")
    host.slurm_job(5, "2", GIB, uid=4000123, path="slurm_n02/uid_4000123/job_5")
    host.cgroup("slurm_n01/uid_0/job_4", cpus="7")
    (host.cgroupfs / "memory/elsewhere").mkdir()  # Each controller may have its own path.
    (host.cgroupfs / "memory/slurm_n01").rename(host.cgroupfs / "memory/elsewhere/slurm_n01")
    page = settled_page(host.source())
    assert page.labels("allocation_info")["user"] == "4000123"
    assert amounts(page, "allocated", "5") == {"cpu": 3, "memory": 2 * GIB}
    assert amounts(page, "used", "5") == {"cpu": 0, "memory": 200 * MIB}


def test_an_unconstrained_slurm_job_has_use_but_no_allocation(tmp_path):
    host = Host(tmp_path)
    host.slurm_job(1, "0-1", GIB)
    write(host.slurm_job(2).file("cpuset.cpus.effective"), "0-7")
    page = settled_page(host.source())
    assert amounts(page, "used", "2") == {"cpu": 0, "memory": 100 * MIB}
    assert amounts(page, "allocated", "2") == amounts(page, "idle_allocated", "2") == {}
    assert not page.series("node_allocated")
    assert page.by("core_allocated_ratio", "core") == {"0": 1, "1": 1}


def test_a_slurm_node_whose_last_job_ends_holds_nothing(tmp_path):
    host = Host(tmp_path)
    job = host.slurm_job(1, "0-1", GIB)
    with HostExporter(host.source()) as exporter:
        exporter.wait(lambda page: page.series("allocation_info"))
        job.remove()
        page = exporter.wait(lambda page: not page.series("allocation_info"))
    assert page.by("node_allocated", "resource") == {"cpu": 0, "memory": 0}
    assert page.by("core_allocated_ratio", "core") == dict.fromkeys("01234567", 0)


def test_slurm_without_cpuacct_has_no_cpu_use_and_says_why(tmp_path):
    host = Host(tmp_path, layout="v1")
    host.slurm_job(1, "0-1", GIB)
    shutil.rmtree(host.cgroupfs / "cpu,cpuacct/slurm")
    with HostExporter(host.source()) as exporter:
        page = exporter.settled()
        assert "JobAcctGatherType=jobacct_gather/cgroup" in exporter.log()
    assert amounts(page, "allocated", "1") == {"cpu": 2, "memory": GIB}
    assert list(amounts(page, "idle_allocated", "1")) == ["memory"]


@LAYOUTS
def test_yarn_containers_add_up_to_their_application(tmp_path, layout):
    host = Host(tmp_path, layout=layout)
    first = host.cgroup(
        f"hadoop-yarn/{CONTAINER}1", shares=4096, weight=400, memory_limit=GIB, cpu_seconds=10
    )
    host.cgroup(f"site/yarn/{CONTAINER}2", memory_limit=2 * GIB, cpu_seconds=5)
    with HostExporter(host.source()) as exporter:
        page = exporter.settled()
        assert set(exporter.workloads()) == {f"{APP}/{CONTAINER}1", f"{APP}/{CONTAINER}2"}
        assert amounts(page, "used", APP) == {"cpu": 0, "memory": 200 * MIB}
        # A vcore need not be a thread, so the host alone cannot say how much CPU is idle.
        assert amounts(page, "allocated", APP) == {"memory": 3 * GIB}
        assert page.value("allocation_cpu_seconds_total", job_id=APP) == 15

        first.remove()
        page = exporter.settled()
        assert amounts(page, "allocated", APP) == {"memory": 2 * GIB}
        assert page.value("allocation_cpu_seconds_total") == 15


@LAYOUTS
def test_mesos_containers_hold_their_requests_and_no_named_cores(tmp_path, layout):
    host = Host(tmp_path, layout=layout)
    request = {"memory_soft": GIB} if layout == "v1" else {"memory_low": GIB}
    host.cgroup(
        f"mesos/{UUID}1", shares=2560, weight=250, cpus="0-7", memory_limit=2 * GIB, quota=4, **request
    )
    host.cgroup(f"mesos/{UUID}1/mesos/{UUID}2")
    host.cgroup("mesos/agent")
    page = settled_page(host.source())
    assert page.labels("allocation_info")["scheduler"] == "mesos"
    assert amounts(page, "allocated", f"{UUID}1") == {"cpu": 2.5, "memory": GIB}
    assert amounts(page, "limit", f"{UUID}1") == {"cpu": 4, "memory": 2 * GIB}
    assert not page.series("core_allocated_ratio")


@LAYOUTS
@pytest.mark.parametrize("driver", ["systemd", "cgroupfs"])
def test_pods_hold_their_requests_and_not_their_limits(tmp_path, layout, driver):
    host = Host(tmp_path, layout=layout)
    host.pod(f"{UUID}1", 1000, "burstable", driver, quota=4, memory_limit=2 * GIB)
    host.pod(f"{UUID}2", 2000, "guaranteed", driver, quota=2, memory_limit=GIB)
    host.pod(f"{UUID}3", 0, "besteffort", driver)
    page = settled_page(host.source())
    assert page.by("allocation_info", "scheduler") == {"kubernetes": 3}
    # On v2, 976m is the least request that gives the weight of 1000m.
    assert amounts(page, "allocated", f"{UUID}1") == {"cpu": 1 if layout == "v1" else 0.976}
    assert amounts(page, "limit", f"{UUID}1") == {"cpu": 4, "memory": 2 * GIB}
    assert amounts(page, "allocated", f"{UUID}2") == {"cpu": 2, "memory": GIB}
    assert amounts(page, "allocated", f"{UUID}3") == {"cpu": 0}
    assert not page.series("core_allocated_ratio")


def test_only_the_static_cpu_manager_makes_a_pod_hold_cores(tmp_path):
    host = Host(tmp_path, cores=4)
    host.pod(f"{UUID}1", 2000, "guaranteed", quota=2)
    host.pod(f"{UUID}2", 500)
    entries = {f"{UUID}1": {"init": "2", "main": "2-3"}, f"{UUID}9": {"ended": "1"}}
    write(host.kubelet / "cpu_manager_state", json.dumps({"policyName": "static", "entries": entries}))
    page = settled_page(host.source())
    assert page.by("core_allocated_ratio", "core") == {"0": 0, "1": 0, "2": 1, "3": 1}
    assert page.by("core_holder_info", "allocation") == {f"{UUID}1": 2}


@LAYOUTS
def test_a_desktop_with_containers_has_limits_but_nothing_allocated(tmp_path, layout):
    host = Host(tmp_path, layout=layout)
    a, b, c, d = (letter * 64 for letter in "abcd")
    host.cgroup(f"docker/{a}", quota=1.5, memory_limit=GIB, cpus="0-7")
    host.cgroup(f"system.slice/docker-{b}.scope", cpus="0-1")
    host.cgroup(f"user.slice/user-65534.slice/user@65534.service/user.slice/libpod-{c}.scope", cpus="0-7")
    host.cgroup(f"machine.slice/libpod-conmon-{d}.scope")
    host.cgroup("system.slice/postgresql.service", quota=2, memory_limit=GIB)
    host.cgroup("user.slice/user-1000.slice/job_1", cpus="0")
    page = settled_page(host.source())
    assert page.by("allocation_info", "scheduler") == {"docker": 2, "podman": 1}
    assert page.labels("allocation_info", allocation=c)["user"] == NOBODY
    assert [amounts(page, "limit", each) for each in (a, b, c)] == [
        {"cpu": 1.5, "memory": GIB},
        {"cpu": 2},
        {},
    ]
    assert amounts(page, "used", a) == {"cpu": 0, "memory": 100 * MIB}
    assert not [name for name in page.families if "allocated" in name or "holder" in name]


def test_an_allocation_inside_another_counts_once(tmp_path):
    host = Host(tmp_path)
    job = host.slurm_job(1, "0-3", GIB)
    host.hq_task(
        1, cpus="0,1", environment={"HQ_PIN": "taskset"}, cgroup=f"{job.path}/step_batch/user/task_0"
    )
    # A container is no allocation, so a job inside one still counts.
    host.slurm_job(2, "4", GIB, path=f"system.slice/docker-{'e' * 64}.scope/{SLURM_SCOPE}/job_2")
    page = settled_page(host.source())
    assert page.by("allocation_idle_allocated", "scheduler", resource="cpu") == {"slurm": 5, "hyperqueue": 2}
    assert (
        page.value("node_allocated", resource="cpu") == page.value("node_idle_allocated", resource="cpu") == 5
    )
    assert page.by("core_holder_info", "scheduler", core="0") == {"slurm": 1, "hyperqueue": 1}


@LAYOUTS
def test_a_bad_file_costs_one_reading_and_never_reads_as_zero(tmp_path, layout):
    host = Host(tmp_path, layout=layout)
    cpu, memory = {"v1": ("cpuacct.usage", "memory.usage_in_bytes"), "v2": ("cpu.stat", "memory.current")}[
        layout
    ]
    faults = {
        "missing": lambda path, text: None,
        "empty": lambda path, text: path.write_text(""),
        "cut short": lambda path, text: path.write_text(text.split("\n")[0][:-2]),
        "not a number": lambda path, text: path.write_text(text.replace("0", "x")),
        "blocking": lambda path, text: os.mkfifo(path),
    }
    expected = {}
    for name, survivor in [(cpu, "memory"), (memory, "cpu"), ("memory.stat", "cpu")]:
        for fault, spoil in faults.items():
            job = len(expected) + 1
            path = host.slurm_job(job, "0", GIB).file(name)
            text = path.read_text()
            path.unlink()
            spoil(path, text)
            expected[str(job), name, fault] = [survivor]
    page = settled_page(host.source())
    for family in ("used", "idle_allocated"):
        assert {case: list(amounts(page, family, case[0])) for case in expected} == expected
    assert not page.series("node_used")


def test_the_incarnation_changes_only_when_the_totals_start_again(tmp_path):
    host = Host(tmp_path)
    job = host.slurm_job(1, "0", cpu_seconds=100)
    with HostExporter(host.source()) as exporter:

        def incarnation_at(cpu_seconds):
            job.cpu_seconds = cpu_seconds
            job.save()
            entry = wait_for(
                lambda: (w := exporter.workloads()["1"])["cpu_seconds"] == cpu_seconds and w, "/usage"
            )
            return entry["incarnation"]

        assert incarnation_at(100) == incarnation_at(130) != incarnation_at(2)


def test_an_unusable_cgroup_tree_is_named_with_its_cure(tmp_path):
    host = Host(tmp_path)
    for folder, cause in [(tmp_path / "nowhere", "No such file"), (host.procfs, "holds no cgroup tree")]:
        with HostExporter(host.source(cgroupfs=str(folder))) as exporter:
            page = exporter.next_page()
            assert page.by("source_part_up", "part") == {"cores": 1, "memory": 1, "cgroups": 0}
            assert cause in exporter.log() and "Set `cgroupfs`" in exporter.log()

    write(host.cgroupfs / "cgroup.type", "domain")
    with HostExporter(host.source()) as exporter:
        wait_for(lambda: "is one container's cgroup" in exporter.log(), "the warning")
