"""YuniKorn's recorded pods, joined to real host exporters that read synthetic cgroup trees."""

import contextlib

from pytest import approx

from support.clusters.host import GIB, Host
from support.clusters.yunikorn import routes
from support.exporter import Exporter
from support.mock import MockServer

# By node: each pod's UID, request in millicores, busy threads and working set.
PODS = {
    "cpu-1": [("a466fb9b-a548-02ff-05d5-aa76bb589a26", 1500, 0, 1 * GIB)],
    "cpu-2": [("e34e700e-1b6d-b82d-1d52-2c042f2d4c52", 8000, 2, 4 * GIB)],
    "gpu-1": [
        ("16b56124-ef5d-4443-876f-f695d2499e8a", 4000, 20, 16 * GIB),
        ("cba68bef-9045-2ede-984a-dc5abf15b4a7", 4000, 0, 0),
        ("b0e28eab-9a95-9d8b-8210-dd7308e3ffa7", 4000, 0, 0),
        ("00000000-0000-0000-0000-000000000001", 100, 0, GIB),  # Another scheduler's pod.
    ],
}


def test_pods_give_idle_cpu_and_memory_per_application_and_user(tmp_path):
    with contextlib.ExitStack() as stack:
        relay = stack.enter_context(MockServer())
        for (node, pods), driver in zip(PODS.items(), ["systemd", "cgroupfs", "systemd"], strict=True):
            host = Host(tmp_path / node, cores=32)
            for uid, millicores, busy, working_set in pods:
                host.pod(uid, millicores, driver=driver, busy=busy, working_set=working_set, cache=GIB)
            stack.enter_context(host.running())
            worker = stack.enter_context(Exporter(host.source()))
            worker.wait(lambda page: page.series("allocation_used"))
            relay.routes[f"/{node}/usage"] = lambda _, worker=worker: worker.get("/usage")
        scheduler = stack.enter_context(MockServer(routes()))
        hosts = {"url": relay.url + "/{node}", "poll_interval": "1s"}
        exporter = stack.enter_context(
            Exporter({"type": "yunikorn", "urls": scheduler.url, "host_exporters": hosts})
        )

        def used(page, node):
            return page.total("allocation_used", node=node, resource="cpu")

        # The synthetic counters lag on a busy machine, so their rates are only roughly as given.
        page = exporter.wait(lambda page: 1 < used(page, "cpu-2") < 3 and used(page, "gpu-1") > 4, seconds=60)

    idle = approx(1.5 + 8 - used(page, "cpu-2"))
    assert page.by("job_idle_allocated", "job_id", resource="cpu") == {"etl-1": idle, "train-1": 8}
    assert page.by("user_idle_allocated", "user", resource="cpu") == {"user1": idle, "user2": 8}
    assert page.by("job_idle_allocated", "job_id", resource="memory") == {
        "etl-1": 15 * GIB,
        "train-1": 32 * GIB,
    }
    assert page.by("user_idle_allocated", "user", resource="memory") == {"user1": 15 * GIB, "user2": 32 * GIB}
    assert page.labels("job_info", job_id="etl-1")["usage_basis"] == "cgroup"
    # One node has no host exporter.
    assert page.value("scheduler_measured_ratio", resource="cpu") == approx(21.5 / 24.5)
