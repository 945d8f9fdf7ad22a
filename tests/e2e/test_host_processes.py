"""Tasks without a cgroup: synthetic process tables, then real processes."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys

import pytest

from support import MIB, wait_for
from support.clusters.host import GIB, Host
from support.host_exporter import HostExporter, settled_page

APP = "application_1700000000000_0007"
CONTAINER = "container_1700000000000_0007_01_000002"


def cpu_seconds(exporter):
    exporter.settled()
    return {name: each.get("cpu_seconds") for name, each in exporter.workloads().items()}


def test_a_hyperqueue_job_sums_its_tasks_and_holds_cores_only_if_pinned(tmp_path):
    host = Host(tmp_path)
    pinned = {"HQ_PIN": "taskset", "HQ_RESOURCE_REQUEST_mem": "512 compact", "HQ_ACCESS_KEY": "hunter2"}
    host.hq_task(1, 0, "0,1", pinned)
    host.hq_task(1, 1, "2", pinned | {"HQ_RESOURCE_REQUEST_cpus": "0.25 compact"})
    host.hq_task(2, 0, "3,4,5", {"HQ_RESOURCE_REQUEST_cpus": "all"})
    host.process({"HQ_JOB_ID": 'x"\n', "HQ_TASK_ID": "0", "CONTAINER_ID": "a-docker-name"})
    with HostExporter(host.source()) as exporter:
        page = exporter.settled()
        assert set(exporter.workloads()) == {"1/0", "1/1", "2/0"}
        assert "hunter2" not in page.text + exporter.log() + str(exporter.feed())
    assert page.by("allocation_idle_allocated", "allocation", resource="cpu") == {"1": 2.25, "2": 3}
    assert page.by("allocation_idle_allocated", "allocation", resource="memory") == {"1": GIB - 20 * MIB}
    assert page.by("core_allocated_ratio", "core") == {"0": 1, "1": 1, "2": 0.25}
    assert page.labels("node_info")["usage_basis"] == "process"


def test_a_tree_has_every_descendant_however_it_is_tied(tmp_path):
    host = Host(tmp_path)
    marks = {"CONTAINER_ID": CONTAINER, "USER": "ada"}
    main = host.process(marks, cpu_seconds=1, reaped_seconds=2)
    child = host.process(parent=main.pid, cpu_seconds=4, command="a) S (b")  # No environment, own session.
    host.process(parent=child.pid, cpu_seconds=8).file("environ").unlink()
    host.process(session=main.pid, cpu_seconds=16)  # An orphan with no environment.
    host.process(marks, cpu_seconds=32)  # A daemon.
    host.process(cpu_seconds=64)
    page = settled_page(host.source())
    assert page.value("allocation_cpu_seconds_total", allocation=APP) == 63
    assert page.value("allocation_used", resource="memory") == 50 * MIB
    assert page.labels("allocation_info")["user"] == "ada"


def test_a_container_is_found_once_its_launch_script_has_set_the_variables(tmp_path):
    host = Host(tmp_path)
    script = host.process(cpu_seconds=3)
    host.process({"CONTAINER_ID": CONTAINER}, parent=script.pid, session=script.pid, command="find")
    with HostExporter(host.source()) as exporter:
        exporter.settled()
        script.environment = {"CONTAINER_ID": CONTAINER}
        script.file("environ").write_text(f"CONTAINER_ID={CONTAINER}\0")
        script.advance(0)
        assert cpu_seconds(exporter) == {f"{APP}/{CONTAINER}": 3}


def test_processes_fill_in_what_a_yarn_cgroup_does_not_count(tmp_path):
    host = Host(tmp_path, layout="v1")
    group = host.cgroup(f"hadoop-yarn/{CONTAINER}", cpu_seconds=50)
    shutil.rmtree(group.folder("memory"))
    host.process({"CONTAINER_ID": CONTAINER}, cpu_seconds=3, resident=GIB, cgroup=group.path)
    page = settled_page(host.source())
    assert page.value("allocation_cpu_seconds_total") == 50
    assert page.value("node_used", resource="memory") == GIB


def test_cpu_time_that_the_tree_does_not_get_back_ends_its_readings(tmp_path):
    host = Host(tmp_path)
    mains = [host.hq_task(job) for job in (1, 2, 3, 4)]
    waited_for = host.process(parent=mains[0].pid, cpu_seconds=5)
    orphan = host.process(session=mains[1].pid, cpu_seconds=5)
    discarded = host.process(parent=mains[2].pid, cpu_seconds=5)
    host.process(parent=mains[3].pid, cpu_seconds=5)
    with HostExporter(host.source()) as exporter:
        assert cpu_seconds(exporter) == {"1/0": 5, "2/0": 5, "3/0": 5, "4/0": 5}
        exporter.process.send_signal(signal.SIGSTOP)  # The kernel does the first two steps as one.
        os.waitpid(exporter.process.pid, os.WUNTRACED)
        mains[0].reaped_seconds = 6
        mains[0].advance(0)
        for process in (waited_for, orphan, discarded, mains[3]):
            process.remove()
        exporter.process.send_signal(signal.SIGCONT)
        assert cpu_seconds(exporter) == {"1/0": 6, "2/0": None, "3/0": None}
        assert exporter.scrape().by("allocation_idle_allocated", "allocation") == {"1": 1}


def test_a_tree_whose_work_may_be_out_of_sight_is_never_idle(tmp_path):
    host = Host(tmp_path)
    host.hq_task(1)
    host.hq_task(2, ignored_signals=1 << signal.SIGCHLD - 1)
    host.process(parent=host.hq_task(3).pid, command="docker")
    closed = host.hq_task(4)
    closed.file("environ").unlink()
    host.hq_task(4, parent=closed.pid, session=closed.pid)
    host.hq_task(5, 0)
    host.hq_task(5, 1, "1,2", ignored_signals=1 << signal.SIGCHLD - 1)
    page = settled_page(host.source())
    assert list(page.by("allocation_info", "allocation")) == list("12345")
    assert page.by("allocation_idle_allocated", "allocation") == {"1": 1, "5": 1}
    assert page.by("allocation_used", "allocation", resource="cpu") == {"1": 0}


@pytest.mark.parametrize("fault", ["hidden", "garbled"])
def test_no_tree_is_measured_while_processes_cannot_be_seen(tmp_path, fault):
    host = Host(tmp_path)
    init = host.parts[0]
    host.hq_task(1)
    host.process(command="hq").file("environ").unlink()
    if fault == "hidden":
        init.remove()
    else:
        host.process().file("stat").write_text("1002 (sh) S 1")
    with HostExporter(host.source()) as exporter:
        assert cpu_seconds(exporter) == {"1/0": None}
        assert "hidden or unreadable" in exporter.log()
        assert "runs here as another user" in exporter.log()


def test_what_an_ended_task_left_running_holds_nothing(tmp_path):
    host = Host(tmp_path)
    host.in_root_namespace()
    host.hq_task(1, parent=host.process(command="hq").pid)
    host.hq_task(2, parent=1, command="gpg-agent")
    assert list(settled_page(host.source()).by("allocation_info", "allocation")) == ["1"]


SHORT_COMMANDS = """
import resource, subprocess, sys
burn = "import time\\nwhile time.process_time() < 0.05: pass"
for _ in range(10):
    subprocess.run([sys.executable, "-S", "-c", burn])
print(sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))
input()
"""


@contextlib.contextmanager
def real_task(*command):
    job = str(os.getpid())
    marks = {"HQ_JOB_ID": job, "HQ_TASK_ID": "0", "HQ_CPUS": "0"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | marks, start_new_session=True, **pipes) as process:
        try:
            yield f"{job}/0", process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_real_commands_that_have_exited_still_count():
    source = {"type": "host", "cluster": "local"}
    with (
        HostExporter(source) as exporter,
        real_task(sys.executable, "-uc", SHORT_COMMANDS) as (name, process),
    ):
        exporter.next_page()
        first = wait_for(lambda: exporter.workloads().get(name), "the task")
        truth = float(process.stdout.readline())
        assert truth > 0.5
        assert cpu_seconds(exporter)[name] == pytest.approx(truth, abs=0.05)  # Four counters of 10 ms ticks.
        assert exporter.workloads()[name]["incarnation"] == first["incarnation"]
