"""Recordings of real servers, replayed. tests/fixtures/hyperqueue/README.md describes the clusters."""

import os
from collections import defaultdict

import pytest
from pytest import approx

from support import MIB
from support.exporter import once, run
from support.hyperqueue import messages, recordings
from support.hyperqueue.server import Server
from support.page import Page

GIB = 1024 * MIB


@pytest.fixture(scope="module")
def page():
    with Server(recordings.replies()) as server:
        return once(server.source)


def test_workers(page):
    states = {labels["worker"]: (labels["node"], labels["state"]) for labels, _ in page.series("node_info")}
    assert states == {
        **{str(number): (f"node{number}", "running") for number in range(1, 5)},
        "5": ("node5", "stopped"),
        "6": ("node5", "connection lost"),
    }
    assert page.by("node_healthy", "worker") == {"1": 1, "2": 1, "3": 1, "4": 1, "5": 0, "6": 0}
    assert page.labels("node_label_info", worker="2")["label"] == "pair"
    assert page.labels("node_info", worker="4")["usage_basis"] == "cores"
    assert page.labels("source_info")["version"] == "0.26.2-dev"
    assert page.by("source_part_up", "part") == {"cores": 1, "tasks": 1}


def test_only_running_workers_have_capacity(page):
    assert page.by("node_capacity", "worker", resource="cpu") == {"1": 2, "2": 2, "3": 2, "4": 8}
    assert page.by("scheduler_capacity", "resource") == {
        "cpu": 14,
        "gpu": 2,
        "memory": 16 * GIB,
        "licence": 4,
    }
    assert page.by("scheduler_allocated", "resource") == {
        "cpu": 12.5,
        "gpu": 1.5,
        "memory": 5 * GIB,
        "licence": 4,
    }


def test_allocated_used_and_idle_cpus_of_each_worker(page):
    def cpus(family):
        return page.by(family, "worker", resource="cpu")

    assert cpus("node_allocated") == {"1": 2, "2": 2, "3": 2, "4": 6.5}
    assert cpus("node_used") == approx({"1": 2, "2": 1.5, "3": 0.75, "4": 4.4})
    assert cpus("node_idle_allocated") == approx({"1": 0, "2": 0.5, "3": 1.25, "4": 2.1})
    assert page.total("allocation_idle_allocated", worker="4", resource="cpu") == approx(1.4)


@pytest.mark.parametrize(
    ("job", "allocated", "idle"),
    [
        pytest.param("1", 4, 0.5, id="a multi-node task holds its workers whole"),
        pytest.param("4", 2, 1.25, id="an unpinned task is bounded by the machine"),
        pytest.param("5", 4, 1.4, id="an index is not a CPU number"),
        pytest.param("6", 1, 0, id="an unpinned task can be busy on a core that it does not hold"),
        pytest.param("7", 1.5, 0, id="omp does not pin"),
    ],
)
def test_cpus_of_each_job(page, job, allocated, idle):
    assert page.value("job_allocated", job_id=job, resource="cpu") == allocated
    assert page.value("job_idle_allocated", job_id=job, resource="cpu") == approx(idle)
    assert page.value("job_used", job_id=job, resource="cpu") == approx(allocated - idle)


def test_holders_are_on_the_devices_that_the_tasks_were_told(page):
    told = defaultdict(dict)
    for line in (recordings.RECORDINGS / "cluster-0.26.2/task-env.txt").read_text().splitlines():
        task, *settings = line.split()
        for name, numbers in (setting.split("=") for setting in settings):
            told[task.split(".")[0]][name] = set(numbers.split(","))
    for job in "4567":
        assert set(page.by("core_holder_info", "core", job_id=job)) == told[job]["cpus"]
    # A task that asks for no GPU inherits its worker's list.
    for job in "56":
        assert set(page.by("gpu_holder_info", "gpu", job_id=job)) == told[job]["gpus"]
    assert page.by("core_holder_info", "worker", job_id="1") == {"1": 2, "2": 2}


def test_cores_are_held_free_or_not_the_workers(page):
    loads = [1, 0.9, 0.8, 0.7, 0.4, 0.3, 0.2, 0.1]
    held = [1, 1, 0, 0.5, 1, 1, 1, 1]
    assert page.by("core_utilization_ratio", "core", worker="4") == approx(
        dict(zip("01234567", loads, strict=True))
    )
    assert page.by("core_allocated_ratio", "core", worker="4") == dict(zip("01234567", held, strict=True))
    assert page.by("core_utilization_ratio", "core", worker="3") == {"0": 0, "1": 0, "2": 0.75, "3": 0}
    assert page.by("core_allocated_ratio", "core", worker="3") == {"2": 1, "3": 1}


def test_a_gpu_that_has_only_read_zero_is_not_called_idle(page):
    assert page.by("gpu_info", "vendor") == {"nvidia": 4}
    assert page.by("gpu_utilization_ratio", "gpu") == approx({"0": 1, "2": 0.8})
    assert page.by("gpu_memory_utilization_ratio", "gpu") == {"0": 0.75, "1": 0.25, "2": 0.5, "3": 0}
    assert page.by("gpu_allocated_ratio", "gpu") == {"2": 0.5, "3": 1}
    assert page.by("job_allocated", "job_id", resource="gpu") == {"5": 1, "6": 0.5}
    assert page.by("job_idle_allocated", "job_id", resource="gpu") == {"6": 0}
    assert page.value("node_used", worker="4", resource="gpu") is None


def test_memory_is_known_for_machines_but_not_for_tasks(page):
    assert page.by("job_allocated", "job_id", resource="memory") == {"5": 4 * GIB, "6": GIB}
    assert page.by("node_physical_used", "resource", node="node4") == approx({"cpu": 4.4, "memory": 8 * GIB})
    assert page.by("node_physical_capacity", "resource", node="node4") == {"cpu": 8, "memory": 32 * GIB}
    assert not page.series("job_used", resource="memory")
    assert not page.series("node_idle_allocated", resource="memory")


def test_active_jobs(page):
    jobs = {labels["job_id"]: (labels["name"], labels["state"]) for labels, _ in page.series("job_info")}
    running = {"1": "mpi", "4": "unpinned", "5": "train", "6": "infer", "7": "solve"}
    assert jobs == {job: (name, "running") for job, name in running.items()} | {"8": ("open", "opened")}
    tasks = page.by("job_tasks", "state", job_id="7")
    assert {state: count for state, count in tasks.items() if count} == {"running": 1, "waiting": 3}
    assert page.value("allocation_tasks", job_id="6", state="running") == 2
    assert page.by("job_pending", "resource", job_id="7") == {"cpu": 4.5, "licence": 12}
    assert page.value("scheduler_pending", resource="cpu") == 4.5
    assert page.value("job_progress_ratio", job_id="7") == 0
    assert page.value("job_progress_ratio", job_id="8") is None


def test_a_worker_in_a_slurm_job_with_an_amd_gpu():
    replies = recordings.replies()
    connected = next(event for event in replies.events if event[12:20] == messages.u32(0, 7))
    replies.workers = messages.worker_list([messages.worker(7, connected[20:], running=0)])
    with Server(replies) as server:
        page = once(server.source)
    assert page.labels("node_info", node="node6")["parent_job_id"] == "4242"
    assert page.labels("gpu_info")["vendor"] == "amd"
    assert page.value("gpu_utilization_ratio") == approx(0.35)
    assert page.by("node_available", "resource") == {"cpu": 2, "gpu": 1, "nic": 2}


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("recording", ["lab-0.25.0", "lab-0.27.0"])
def test_each_version_with_and_without_a_key(recording, keyed):
    with Server(recordings.replies(recording), keyed=keyed) as server:
        page = once(server.source)
    assert page.by("job_allocated", "job_id", resource="cpu") == {"2": 1, "3": 0.5, "4": 0}
    assert page.by("core_allocated_ratio", "core") == {"0": 1, "1": 0.5}
    assert page.value("scheduler_pending", resource="cpu") == 192
    assert page.value("scheduler_idle_allocated", resource="cpu") == 0


@pytest.mark.parametrize("through", ["address", "HQ_SERVER_DIR", "HOME"])
def test_the_source_flag_finds_the_server_as_hq_does(tmp_path, through):
    folder = tmp_path / ".hq-server"
    folder.mkdir()
    env = os.environ | {"HOME": str(tmp_path / "nowhere"), "HQ_SERVER_DIR": ""}
    env |= {through: str(tmp_path if through == "HOME" else folder)}
    flag = f"hyperqueue={folder}" if through == "address" else "hyperqueue"
    with Server(recordings.replies(), folder=folder):
        result = run("once", "--source", flag, env=env)
    assert Page(result.stdout).value("scheduler_capacity", resource="cpu") == 14, result.stderr


def test_an_access_file_with_no_link_to_it():
    with Server(recordings.replies()) as server:
        page = once(server.source | {"server_dir": str(server.access_file.parent)})
    assert page.value("scheduler_capacity", resource="cpu") == 14
