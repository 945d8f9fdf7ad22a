"""The slurm source against a real Slurm."""

import contextlib
import subprocess

from support import MIB, wait_for
from support.exporter import PROGRAM, Exporter, once, run, settings_file
from support.page import Page


@contextlib.contextmanager
def configured(slurm, line):
    file = slurm.folder / "slurm.conf"
    before = file.read_text()
    try:
        file.write_text(f"{before}{line}\n")
        slurm.run("scontrol", "reconfigure")
        yield
    finally:
        file.write_text(before)
        slurm.run("scontrol", "reconfigure")


def test_running_suspended_and_finished_jobs(slurm):
    finished = slurm.submit("--cpus-per-task=4", "true")
    slurm.wait_for_job(finished, "%T", "COMPLETED")
    wide = slurm.start("--nodes=2 --ntasks=2 --gpus=3 --mem=300 --account=physics")
    per_node = slurm.start("--nodelist=n01 --cpus-per-task=3 --hint=nomultithread --gres=gpu:h200 --mem=1536")
    per_task = slurm.start("--nodelist=n01 --ntasks=2 --gpus-per-task=1 --mem=100", user="bin")

    page = once(slurm.source)
    assert page.by("scheduler_capacity", "resource") == {"cpu": 32, "memory": 16000 * MIB, "gpu": 12}
    assert page.by("job_allocated", "job_id", resource="cpu") == {wide: 4, per_node: 6, per_task: 2}
    assert page.by("job_allocated", "job_id", resource="gpu") == {wide: 3, per_node: 1, per_task: 2}
    assert page.by("user_allocated", "user", resource="memory") == {"daemon": 2136 * MIB, "bin": 100 * MIB}
    assert page.labels("job_info", job_id=wide)["account"] == "physics"
    assert not page.series("job_info", job_id=finished)
    # These jobs are too young for the load to say anything.
    assert not page.series("node_idle_allocated")

    slurm.run("scontrol", "suspend", per_node)
    suspended = once(slurm.source)
    assert suspended.by("job_allocated", "resource", job_id=per_node) == {
        "cpu": 0,
        "memory": 1536 * MIB,
        "gpu": 1,
    }
    for each in (page, suspended):
        for node in ("n01", "n02"):
            by_slurm = each.by("node_allocated", "resource", node=node)
            assert each.by("allocation_allocated", "resource", node=node) == by_slurm


def test_only_runnable_work_is_pending(slurm):
    blocker = slurm.start("--nodes=2 --exclusive")
    slurm.submit("--hold")
    slurm.submit(f"--dependency=afterok:{blocker}")
    slurm.submit("--begin=now+1hour")
    both = slurm.submit("--partition=debug,high --cpus-per-task=16 --mem=0")
    gpus = slurm.submit("--nodes=2 --gpus-per-node=h200:4 --mem-per-gpu=500")
    array = slurm.submit("--array=1-100:3%5 --cpus-per-task=2")

    page = once(slurm.source)
    assert page.value("job_allocated", job_id=blocker, resource="gpu") == 12
    assert page.total("job_info", state="pending") == 6
    assert page.by("job_pending", "job_id", resource="cpu") == {both: 16, gpus: 2, array: 10}
    assert page.value("job_tasks", job_id=array) == 34
    assert page.by("scheduler_pending", "resource", unit="core") == {"cpu": 28}
    assert page.value("scheduler_pending", resource="gpu") == 8
    assert page.value("job_pending", job_id=both, resource="memory") == 8000 * MIB
    assert page.by("queue_pending", "queue", resource="cpu") == {"main": 12, "debug": 16, "high": 16}


def test_a_drained_node(slurm):
    slurm.run("scontrol", "update", "nodename=n02", "state=drain", 'reason=fan "B" noisy')
    page = once(slurm.source)
    slurm.run("scontrol", "update", "nodename=n02", "state=resume")
    node = page.labels("node_info", node="n02")
    assert (node["state"], node["reason"]) == ("idle+drain", 'fan "B" noisy')
    assert page.by("node_available", "node", resource="cpu") == {"n01": 16, "n02": 0}


def test_tcp_and_the_socket_that_needs_no_token(slurm):
    over_tcp = slurm.source | {"cluster": "tcp", "urls": ["127.0.0.1"]}
    local = {"type": "slurm", "cluster": "local", "urls": [str(slurm.folder / "sockets" / "local")]}
    with settings_file({"sources": [over_tcp, local]}) as file:
        text = subprocess.check_output([*slurm.inside, PROGRAM, "once", "--config.file", file], text=True)
    assert Page(text).by("scheduler_capacity", "cluster", resource="cpu") == {"tcp": 32, "local": 32}


def test_the_controller_s_port_in_place_of_slurmrestd_s(slurm):
    command = [*slurm.inside, PROGRAM, "once", "--source", "slurm=127.0.0.1:6817"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "Its usual port is 6820" in result.stderr


def test_no_token(slurm):
    result = run("once", settings={"sources": [slurm.source | {"jwt": None}]})
    assert result.returncode == 1
    assert "credentials are missing" in result.stderr


def test_a_token_expires_and_is_renewed(slurm):
    slurm.renew_token(seconds=1)
    with Exporter(slurm.source) as exporter:
        wait_for(lambda: "the token has expired" in exporter.log(), "the token to expire")
        exporter.wait(lambda page: page.value("source_up") == 0)
        slurm.renew_token()
        exporter.wait(lambda page: page.value("source_up") == 1)


def test_private_jobs_leave_the_node_figures(slurm):
    slurm.start("--cpus-per-task=4")
    with configured(slurm, "PrivateData=jobs"):
        result = run("once", settings={"sources": [slurm.source]})
    page = Page(result.stdout)
    assert "PrivateData hides" in result.stderr
    assert page.value("source_part_up", part="jobs") == 0
    assert page.value("scheduler_allocated", resource="cpu") == 4
    assert not page.series("scheduler_pending")
