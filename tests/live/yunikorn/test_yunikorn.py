"""Against the real YuniKorn scheduler core."""

import pytest

from support import MIB, wait_for
from support.clusters.yunikorn import APPLICATIONS, PARTITION
from support.exporter import Exporter, once
from support.labs.yunikorn import YuniKorn


@pytest.fixture
def scheduler():
    with YuniKorn() as lab:
        wait_for(lambda: pods(lab) == 7, "the scenario's pods")
        yield lab


def source(lab):
    return {"type": "yunikorn", "cluster": "lab", "urls": [lab.url]}


def pods(lab):
    return lab.get("/ws/v1/partitions")[0].get("totalContainers")


def next_poll(exporter):
    """The page of the first poll that is sure to have begun after this call."""
    page = exporter.scrape()
    for _ in ("one that may be under way", "the next"):
        last = page.value("source_last_success_timestamp_seconds")
        page = exporter.wait(
            lambda new, last=last: new.value("source_last_success_timestamp_seconds") != last
        )
    return page


def test_the_page_follows_a_drained_node_and_a_removed_application(scheduler):
    with Exporter(source(scheduler), poll_interval="1s") as exporter:
        page = next_poll(exporter)
        page.lint()
        assert page.value("node_schedulable", node="cpu-2") == 1
        assert page.value("job_allocated", job_id="etl-1", resource="cpu") == 9.5
        assert page.value("job_allocated", job_id="train-1", resource="gpu") == 3
        assert page.by("allocation_info", "kind") == {"pod": 5, "placeholder": 2}
        assert page.value("queue_limit", queue="root.analytics.etl", resource="gpu") == 0

        scheduler.run("drain cpu-2")
        scheduler.run("remove-app etl-1")
        wait_for(lambda: not scheduler.get(f"{PARTITION}/node/cpu-2")["schedulable"], "the drain")
        wait_for(
            lambda: "etl-1" not in str(scheduler.get(APPLICATIONS)) and pods(scheduler) == 5, "the removal"
        )

        page = next_poll(exporter)
        assert page.value("node_schedulable", node="cpu-2") == 0
        assert page.labels("node_info", node="cpu-2")["state"] == "unschedulable"
        assert page.value("node_allocated", node="cpu-2", resource="cpu") == 0
        assert page.value("queue_allocated", queue="root.analytics.etl", resource="cpu") == 0
        assert page.value("scheduler_allocated", resource="cpu") == 15
        assert "etl-1" not in page.text


def test_5000_nodes_and_100000_pods(scheduler):
    # The first would otherwise get the room that the new nodes bring.
    for application in ("waiting-1", "etl-1"):
        scheduler.run(f"remove-app {application}")
    scheduler.run("scale 5000 20")
    wait_for(lambda: pods(scheduler) == 100_005, "all pods", 120)

    page = once(source(scheduler), timeout="100s", max_allocations=1000)
    assert scheduler.get("/lab/overlaps") == 0
    assert page.by("source_part_up", "part") == {"version": 1, "queues": 1, "jobs": 1}
    assert page.total("source_skipped_records") == 0
    assert page.value("source_omitted_records", record="allocation") == 99_005
    assert len(page.series("node_info")) == 5005
    assert page.total("node_allocations") == 100_005
    assert page.value("scheduler_capacity", resource="cpu") == 5000 * 64 + 64
    assert page.value("user_allocated", user="user4", resource="memory") == 100_000 * 2048 * MIB
    cores = 100_000 * 0.5 + 15
    assert page.value("scheduler_allocated", resource="cpu") == cores
    assert page.total("job_allocated", resource="cpu") == cores
    assert page.total("queue_allocated", leaf="true", resource="cpu") == cores
