"""Replies that other projects recorded from real Mesos clusters, read in place from $SAMPLES/mesos."""

import itertools
import json
import os
from pathlib import Path

import pytest

from support import MIB
from support.clusters.mesos import agent, framework, master_routes, master_state, resources, task
from support.exporter import once
from support.mock import MockServer


def sample(name):
    return json.loads((Path(os.environ["SAMPLES"]) / "mesos" / f"{name}.json").read_bytes())


def page_of(state, agent_routes=None, master=None):
    """Every agent is first pointed at a mock, because the recordings name other people's hosts."""
    with MockServer(agent_routes or {"/containers": []}) as agents:
        for record in state["slaves"]:
            record["pid"] = f"slave(1)@{agents.address}"
        with MockServer(master_routes(state) | (master or {})) as leader:
            return once({"type": "mesos", "cluster": "c", "urls": [leader.url]})


def state_with_agents(name, frameworks=()):
    """An entry of /slaves is an entry of /state with more fields."""
    return master_state([], frameworks) | sample(name)


def cpus(page):
    families = "capacity", "allocated", "offered", "available"
    return [page.value(f"scheduler_{family}", resource="cpu") for family in families]


def test_0_22_with_an_open_offer():
    page = page_of(sample("master-state-0.22.0-offers"))
    assert cpus(page) == pytest.approx([240, 145.91, 8.4, 85.69])
    storm = page.labels("job_info", name="Storm!!!")["job_id"]
    assert page.value("job_dominant_share_ratio", job_id=storm) == pytest.approx(0.2271, abs=5e-5)
    assert page.by("node_job_offered", "job_id", resource="cpu") == {storm: 8.4}
    assert set(page.by("job_offered", "job_id", resource="cpu").values()) == {0, 8.4}
    assert (len(page.series("node_info")), len(page.series("job_info"))) == (6, 5)
    assert page.total("source_skipped_records") == 0


def test_1_5_with_a_pod_and_a_reserved_agent():
    page = page_of(sample("master-state-1.5.0"))
    assert cpus(page) == [8, 0.5, 0, 7.5]
    assert page.value("node_reserved", node="10.0.6.133", queue="slave_public", resource="cpu") == 4
    pod = page.by("allocation_allocated", "resource", allocation="1eb53d03-e8f2-4de7-8a51-be17b42a3a29")
    assert pod == pytest.approx({"cpu": 0.3, "memory": 288 * MIB, "disk": 10 * MIB, "gpu": 0})
    assert set(page.by("job_info", "name")) == {"marathon", "metronome"}


def test_1_2_with_gpus():
    page = page_of(state_with_agents("master-slaves-1.2.1-gpus"))
    assert page.value("scheduler_capacity", resource="gpu") == 4
    assert page.value("scheduler_allocated", resource="gpu") == 1
    assert page.by("node_reserved", "queue", resource="cpu") == {"elastic-role": 1}


def test_counters_of_an_elected_master():
    page = page_of(master_state([], []), master={"/metrics/snapshot": sample("master-metrics-snapshot")})
    ended = {"finished": 316, "failed": 4388, "killed": 141, "lost": 42, "error": 0}
    assert page.by("scheduler_ended_tasks_total", "state") == ended


def test_1_4_leaves_out_the_overhead_that_the_agent_adds():
    own = sample("agent-state-1.4.1")
    (marathon,) = own["frameworks"]
    (mysql,) = marathon["executors"]
    state = state_with_agents("master-slaves-1.4.1", [framework(marathon["id"], mysql["tasks"])])
    page = page_of(state, {"/containers": [], "/state": own})
    assert page.value("source_part_up", part="workers") == 1
    assert page.value("node_allocated", resource="cpu") == 7.8
    assert page.value("node_allocated", resource="memory") == 17436 * MIB
    assert page.by("allocation_allocated", "allocation", resource="cpu") == {mysql["container"]: 3.5}


@pytest.mark.parametrize(
    ("name", "bounded"), [("agent-containers-docker", 6), ("agent-monitor-statistics", 0)]
)
def test_recorded_statistics(name, bounded):
    """Each recording is one sample. Later ones add half a CPU to it, and the master's view is made up."""
    entries = [{"container_id": entry["executor_id"]} | entry for entry in sample(name)]
    requests = itertools.count()

    def containers(_):
        seconds = 10 * next(requests)
        later = json.loads(json.dumps(entries))
        for entry in later:
            entry["statistics"]["timestamp"] += seconds
            entry["statistics"]["cpus_user_time_secs"] += seconds / 2
        return later

    frameworks = [
        framework(
            identity, [task(entry["executor_id"], "a", resources(0.2, 32), statuses=[]) for entry in own]
        )
        for identity, own in itertools.groupby(entries, lambda entry: entry["framework_id"])
    ]
    page = page_of(master_state([agent("a", resources(8, 8192))], frameworks), {"/containers": containers})
    resident = {entry["container_id"]: entry["statistics"]["mem_rss_bytes"] for entry in entries}
    assert page.by("allocation_used", "allocation", resource="memory") == resident
    assert page.by("allocation_used", "allocation", resource="cpu") == pytest.approx(
        dict.fromkeys(resident, 0.5)
    )
    assert len(page.series("allocation_idle_allocated", resource="cpu")) == bounded
