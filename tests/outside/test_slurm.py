"""Captures from Slurm-web's development clusters (23.11 to 25.11), read in place from $SAMPLES/slurm."""

import json
import os
from pathlib import Path

import pytest

from support import MIB
from support.clusters.slurm import routes, source
from support.exporter import once, run
from support.mock import MockServer, Reply

SAMPLES = Path(os.environ["SAMPLES"]) / "slurm"


def sample(version, name):
    [path] = SAMPLES.glob(f"*-v0.0.{version}/slurm-{name}")
    return path


def read(version, **names):
    lists = {kind: sample(version, f"{name}.json") for kind, name in names.items()}
    with MockServer(routes(version, **lists)) as server:
        page = once(source(server))
    assert page.total("source_skipped_records") == 0
    return page


@pytest.mark.parametrize(("version", "cpus"), [(39, 6), (40, 20)])
def test_nodes_and_jobs_agree(version, cpus):
    page = read(version, nodes="nodes", jobs="jobs")
    assert page.labels("source_info")["version"] == "23.11.10"
    assert page.value("source_part_up", part="jobs") == 1
    assert (
        page.value("scheduler_allocated", resource="cpu")
        == page.total("job_allocated", resource="cpu")
        == cpus
    )
    for resource in ("cpu", "memory"):
        by_node = page.by("node_allocated", "node", resource=resource)
        assert page.by("allocation_allocated", "node", resource=resource) == by_node


@pytest.mark.parametrize("version", [39, 40, 41, 44])
def test_running_jobs_hold_what_slurm_accounts_to_them(version):
    page = read(version, nodes="nodes", jobs="jobs")
    jobs = json.loads(sample(version, "jobs.json").read_text())["jobs"]
    running = {str(job["job_id"]): job["tres_alloc_str"] for job in jobs if "RUNNING" in job["job_state"]}
    assert running
    assert page.by("job_allocated", "job_id").keys() == running.keys()
    for job, text in running.items():
        tres = dict(entry.split("=") for entry in text.split(","))
        memory = float(tres["mem"][:-1]) * MIB * 1024 ** "MGT".index(tres["mem"][-1])
        assert page.by("job_allocated", "resource", job_id=job, unit="core") == {"cpu": int(tres["cpu"])}
        assert page.value("job_allocated", job_id=job, resource="memory") == memory


def test_nodes_without_load():
    page = read(41, nodes="nodes")
    assert page.total("node_info") == 100
    assert not page.series("node_idle_allocated")


def test_two_types_of_gpu():
    page = read(42, nodes="nodes", jobs="job-gpus-multi-types")
    assert page.by("node_capacity", "node", resource="gpu") == {"ia1": 6, "ia2": 6}
    assert (
        page.value("job_allocated", resource="gpu") == page.value("allocation_allocated", resource="gpu") == 2
    )
    assert page.value("node_healthy", node="cn3") == page.value("node_schedulable", node="cn4") == 0


def test_gpus_on_two_nodes():
    page = read(44, nodes="nodes", jobs="job-gpus-multi-nodes", partitions="partitions")
    assert page.by("allocation_allocated", "node", resource="gpu") == {"gpu1": 4, "gpu2": 4}
    assert page.by("job_allocated", "resource") == {"cpu": 2, "memory": 1024 * MIB, "gpu": 8}
    assert page.by("queue_limit", "queue", resource="cpu") == {"normal": 256, "gpu": 128}
    assert page.by("queue_info", "state") == {"up": 2}


@pytest.mark.parametrize("name", ["node-with-gpus-mixed", "node-with-gpus-model-mixed"])
def test_a_node_with_one_gpu_held(name):
    page = read(44, nodes=name)
    assert (page.value("node_capacity", resource="gpu"), page.value("node_allocated", resource="gpu")) == (
        4,
        1,
    )


def test_a_draining_node():
    page = read(44, nodes="node-draining")
    assert page.labels("node_info")["state"] == "mixed+drain"
    assert (page.value("node_allocated", resource="cpu"), page.value("node_available", resource="cpu")) == (
        13,
        0,
    )


@pytest.mark.parametrize(
    ("name", "status"), [("jwt-expired-token.json", 511), ("jwt-missing-headers.txt", 500)]
)
def test_refusals(name, status):
    with MockServer(routes(44, nodes=Reply(sample(44, name).read_bytes(), status))) as server:
        result = run("once", settings={"sources": [source(server)]})
    assert result.returncode == 1
    assert "credentials are missing, wrong or expired" in result.stderr
