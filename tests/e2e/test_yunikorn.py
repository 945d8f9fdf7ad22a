"""The YuniKorn source on recorded replies. Wherever a test changes one, the result is synthetic."""

import copy

import pytest

from support import FIXTURES, MIB
from support.clusters.yunikorn import APPLICATIONS, NODES, PARTITION, QUEUES, routes
from support.exporter import Exporter, once, run
from support.mock import MockServer, Reply, hang

DRIVER = "a466fb9b-a548-02ff-05d5-aa76bb589a26"
JOBS = {"etl-1", "train-1", "waiting-1", "yunikorn-web-autogen"}
UNSET = (None, None, None)


def source(*servers):
    return {"type": "yunikorn", "cluster": "k8s", "urls": [server.url for server in servers]}


def poll(replies, **options):
    with MockServer(replies) as server:
        return once(source(server), **options)


def amounts(page, family, **labels):
    """Cores, MiB and GPUs."""
    cpu, memory, gpu = (page.value(family, resource=name, **labels) for name in ("cpu", "memory", "gpu"))
    return None if cpu is None else round(cpu, 6), None if memory is None else memory / MIB, gpu


def record(records, name):
    return next(each for each in records if name in each.values())


@pytest.fixture(scope="module")
def busy():
    return poll(routes())


@pytest.mark.parametrize(
    "node, capacity, allocated, occupied, available, pods",
    [
        ("cpu-1", (16, 65536, None), (1.5, 4096, None), (0.1, 128, None), (14.4, 61312, None), 2),
        ("cpu-2", (8, 32768, None), (8, 16384, None), (0, 0, None), (0, 16384, None), 1),
        ("gpu-1", (32, 131072, 4), (12, 49152, 3), (0.1, 128, 0), (19.9, 81792, 1), 3),
        ("drained-1", (4, 16384, None), (3, 1024, None), (1.5, 512, None), (-0.5, 14848, None), 1),
        ("empty-1", (4, 16384, None), (0, 0, None), (0, 0, None), (4, 16384, None), 0),
    ],
)
def test_nodes(busy, node, capacity, allocated, occupied, available, pods):
    assert amounts(busy, "node_capacity", node=node) == capacity
    assert amounts(busy, "node_allocated", node=node) == allocated
    assert amounts(busy, "node_occupied", node=node) == occupied
    assert amounts(busy, "node_available", node=node) == available
    assert busy.value("node_allocations", node=node, **{"class": "guaranteed"}) == pods
    assert busy.value("node_schedulable", node=node) == (node != "drained-1")


def test_totals(busy):
    assert busy.labels("source_info")["version"] == "1.9.0"
    assert busy.by("source_part_up", "part") == {"version": 1, "queues": 1, "jobs": 1}
    assert amounts(busy, "scheduler_capacity") == (64, 262144, 4)
    assert amounts(busy, "scheduler_allocated") == (24.5, 70656, 3)
    assert amounts(busy, "scheduler_pending") == (44, 24576, 0)
    assert amounts(busy, "user_allocated", user="user2") == (12, 49152, 3)


@pytest.mark.parametrize(
    "queue, leaf, guaranteed, limit, allocated, pending",
    [
        ("root", "false", UNSET, (64, 262144, 4), (24.5, 70656, 3), (44, 24576, 0)),
        (
            "root.analytics",
            "false",
            (16, 65536, None),
            (40, 163840, None),
            (9.5, 20480, None),
            (44, 24576, None),
        ),
        ("root.analytics.adhoc", "true", UNSET, UNSET, (0, 0, None), (36, 8192, None)),
        ("root.analytics.etl", "true", (8, 32768, None), (12, 49152, 0), (9.5, 20480, 0), (8, 16384, 0)),
        ("root.ml", "true", (None, None, 2), (32, None, 4), (12, 49152, 3), (0, 0, 0)),
        ("root.spare", "true", UNSET, UNSET, (0, 0, None), (0, 0, None)),
        ("root.web", "true", UNSET, UNSET, (3, 1024, None), (0, 0, None)),
    ],
)
def test_queues(busy, queue, leaf, guaranteed, limit, allocated, pending):
    labels = {"queue": queue, "partition": "default", "leaf": leaf}
    assert busy.value("queue_info", parent=queue.rpartition(".")[0], state="active", **labels) == 1
    assert amounts(busy, "queue_guaranteed", **labels) == guaranteed
    assert amounts(busy, "queue_limit", **labels) == limit
    assert amounts(busy, "queue_allocated", **labels) == allocated
    assert amounts(busy, "queue_pending", **labels) == pending


@pytest.mark.parametrize(
    "job, user, queue, state, allocated, pending, start",
    [
        (
            "etl-1",
            "user1",
            "root.analytics.etl",
            "running",
            (9.5, 20480, None),
            (8, 16384, None),
            1798898231.538,
        ),
        ("train-1", "user2", "root.ml", "running", (12, 49152, 3), (0, 0, None), 1798898232.444),
        ("waiting-1", "user3", "root.analytics.adhoc", "accepted", (0, 0, None), (36, 8192, None), None),
        (
            "yunikorn-web-autogen",
            "nobody",
            "root.web",
            "running",
            (3, 1024, None),
            (0, 0, None),
            1798898232.898,
        ),
    ],
)
def test_jobs(busy, job, user, queue, state, allocated, pending, start):
    assert busy.value("job_info", job_id=job, user=user, queue=queue, state=state) == 1
    assert amounts(busy, "job_allocated", job_id=job) == allocated
    assert amounts(busy, "job_pending", job_id=job) == pending
    assert busy.value("job_start_timestamp_seconds", job_id=job) == start


def test_jobs_are_counted_by_queue_and_their_pods_by_state(busy):
    assert busy.by("job_info", "job_id").keys() == JOBS
    assert busy.value("queue_jobs", queue="root", state="running") == 3
    assert busy.value("queue_jobs", queue="root.analytics", state="accepted") == 1
    assert busy.by("job_tasks", "state", job_id="etl-1") == {"allocated": 2, "placeholder": 0, "pending": 1}
    assert busy.by("job_tasks", "state", job_id="train-1") == {"allocated": 1, "placeholder": 2, "pending": 0}
    assert busy.labels("job_info", job_id="waiting-1")["namespace"] == "data"


def test_pods_are_allocations_and_foreign_pods_are_not(busy):
    pod = {"node": "cpu-1", "allocation": DRIVER, "job_id": "etl-1"}
    assert busy.value("allocation_info", name="etl-driver", namespace="data", user="user1", **pod) == 1
    assert amounts(busy, "allocation_allocated", **pod) == (1.5, 4096, None)
    assert busy.by("allocation_info", "kind") == {"pod": 5, "placeholder": 2}
    best_effort = busy.labels("allocation_info", name="besteffort")["allocation"]
    assert amounts(busy, "allocation_allocated", allocation=best_effort) == (0, 0, None)


def test_other_resources_keep_their_names(busy):
    in_bytes = {"node": "cpu-1", "unit": "byte"}
    assert busy.value("node_capacity", resource="ephemeral-storage", **in_bytes) == 100_000_000_000
    assert busy.value("node_allocated", resource="ephemeral-storage", **in_bytes) == 2_000_000_000
    assert busy.value("node_capacity", resource="hugepages-2Mi", **in_bytes) == 1024 * MIB
    assert busy.value("node_allocated", resource="hugepages-2Mi", **in_bytes) == 256 * MIB
    assert busy.value("node_occupied", resource="hugepages-2Mi", **in_bytes) == 0
    assert busy.value("node_available", node="cpu-1", resource="pods", unit="integer") == 107


def test_the_scheduler_alone_gives_no_use_and_no_idleness(busy):
    assert not [name for name in busy.families if name.endswith(("_used", "_idle_allocated"))]


def test_later_state():
    page = poll(routes("later"))
    assert page.value("scheduler_capacity", resource="cpu") == 60
    assert page.value("scheduler_allocated", resource="cpu") == 21.75
    assert amounts(page, "node_occupied", node="cpu-1") == (0, 0, None)
    assert page.value("node_available", node="drained-1", resource="cpu") == 2.5
    assert page.value("job_allocated", job_id="done-1", queue="root.spare", resource="cpu") == 0.25
    for job, state in {"yunikorn-web-autogen": "completing", "new-1": "new"}.items():
        assert page.labels("job_info", job_id=job)["state"] == state
        assert amounts(page, "job_allocated", job_id=job) == (0, 0, None)


def test_a_scheduler_without_nodes_is_up():
    page = poll(routes("empty"))
    assert not page.series("node_info") and not page.series("queue_limit", queue="root")
    assert amounts(page, "queue_allocated", queue="root") == (0, 0, None)


def test_vendors_gpus_are_summed_and_no_other_name_is_taken_for_a_standard_one():
    replies = routes()
    extra = {"amd.com/gpu": 2, "nvidia.com/mig-1g.5gb": 7, "example.com/gpu": 400}
    record(replies[NODES], "gpu-1")["capacity"] |= extra
    record(replies[QUEUES]["children"], "root.spare")["maxResource"] = {"cpu": 10}
    page = poll(replies)
    counted = page.by("node_capacity", "resource", node="gpu-1", unit="integer")
    assert counted == {"gpu": 6, "nvidia.com/mig-1g.5gb": 7, "example.com/gpu": 400, "pods": 110}
    assert page.by("queue_limit", "resource", queue="root.spare") == {"yunikorn/cpu": 10}


def test_partitions_keep_their_queues_apart():
    replies = routes()
    replies["/ws/v1/partitions"].append({"name": "gpu pool"})
    other = "/ws/v1/partition/gpu%20pool"
    replies[f"{other}/nodes"] = [{"nodeID": "far-1", "capacity": {"vcore": 6000}, "schedulable": True}]
    replies[f"{other}/queues"] = {"queuename": "root", "isLeaf": True, "pendingResource": {"vcore": 1000}}
    replies[f"{other}/applications/active"] = [
        {"applicationID": "far-job", "queueName": "root", "applicationState": "Running"},
        {"applicationID": "just-ended", "queueName": "root", "applicationState": "Completed"},
    ]
    page = poll(replies)
    assert page.value("scheduler_capacity", resource="cpu") == 70
    assert page.value("scheduler_pending", resource="cpu") == 45
    assert page.by("queue_jobs", "partition", queue="root", state="running") == {"default": 3, "gpu pool": 1}
    assert page.by("job_info", "job_id").keys() == JOBS | {"far-job"}


def before_1_5():
    """No list of all applications, and no `startTime`."""
    replies = routes()
    del replies[APPLICATIONS]
    for file in (FIXTURES / "yunikorn" / "busy").glob("applications-root.*.json"):
        queue = file.stem.removeprefix("applications-")
        replies[f"{PARTITION}/queue/{queue}/applications"] = file.read_text().replace("startTime", "unknown")
    return replies


def test_before_1_5_applications_are_read_by_queue(busy):
    page = poll(before_1_5())
    assert page.by("job_allocated", "job_id", resource="cpu") == busy.by(
        "job_allocated", "job_id", resource="cpu"
    )
    assert page.value("job_start_timestamp_seconds", job_id="etl-1") == pytest.approx(
        1798898231.539, abs=1e-3
    )
    assert page.value("job_start_timestamp_seconds", job_id="waiting-1") is None


@pytest.mark.parametrize("status", [400, 404])
def test_a_queue_that_has_just_gone_is_empty(status):
    gone = Reply((FIXTURES / "yunikorn" / "error-queue-not-found.json").read_bytes(), status)
    page = poll(before_1_5() | {f"{PARTITION}/queue/root.web/applications": gone})
    assert page.value("source_part_up", part="jobs") == 1
    assert page.by("job_info", "job_id").keys() == JOBS - {"yunikorn-web-autogen"}


@pytest.mark.parametrize("path", [QUEUES, f"{PARTITION}/queue/root.web/applications"])
def test_jobs_read_from_only_some_queues_are_not_published(path):
    page = poll(before_1_5() | {path: Reply(b"404 page not found", 404)})
    assert page.value("source_part_up", part="jobs") == 0
    assert not page.series("job_info")


def test_1_3_writes_out_empty_fields():
    replies = routes()
    record(replies[NODES], "empty-1").update(allocated={}, occupied={}, allocations=[], hostName="")
    record(replies[QUEUES]["children"], "root.spare").update(maxResource={}, children=None, template=None)
    record(replies[APPLICATIONS], "waiting-1").update(allocations=None)
    page = poll(replies)
    assert page.total("source_skipped_records") == 0
    assert amounts(page, "node_allocated", node="empty-1") == (0, 0, None)
    assert amounts(page, "queue_limit", queue="root.spare") == UNSET
    assert amounts(page, "job_allocated", job_id="waiting-1") == (0, 0, None)


@pytest.mark.parametrize(
    "path, part, lost",
    [
        ("/ws/v1/clusters", "version", []),
        (QUEUES, "queues", ["queue_info", "scheduler_pending"]),
        (APPLICATIONS, "jobs", ["job_info", "queue_jobs", "user_allocated"]),
    ],
)
@pytest.mark.parametrize("fault", [Reply(status=500), {}])
def test_a_failed_side_request_costs_only_what_it_gives(path, part, lost, fault):
    page = poll(routes() | {path: fault})
    assert [name for name, up in page.by("source_part_up", "part").items() if not up] == [part]
    assert not [family for family in lost if page.series(family)]
    assert len(page.series("allocation_info")) == 7


def test_a_hanging_side_request_leaves_time_for_the_next():
    page = poll(routes() | {QUEUES: hang}, timeout="4s")
    assert page.by("source_part_up", "part") == {"version": 1, "queues": 0, "jobs": 1}


@pytest.mark.parametrize("path", ["/ws/v1/partitions", NODES])
def test_a_reply_without_the_main_list_is_no_empty_cluster(path):
    page = poll(routes() | {path: {}}, up=False)
    assert not page.series("scheduler_capacity")


@pytest.mark.parametrize(
    "field", ["nodeID", "capacity", "allocated", "occupied", "available", "allocations", "schedulable"]
)
def test_a_wrong_type_costs_the_node(field):
    replies = routes()
    record(replies[NODES], "cpu-2")[field] = 7
    page = poll(replies)
    assert page.value("source_skipped_records", record="node") == 1
    assert page.by("node_info", "node").keys() == {"cpu-1", "gpu-1", "drained-1", "empty-1"}


def test_a_bad_pod_costs_neither_its_node_nor_the_next_application():
    replies = routes()
    record(replies[NODES], "cpu-1")["allocations"][0]["resource"]["vcore"] = "1500"
    record(replies[APPLICATIONS], "etl-1")["allocations"][0]["resource"]["vcore"] = "1500"
    page = poll(replies)
    assert page.value("source_skipped_records", record="allocation") == 1
    assert page.value("node_allocated", node="cpu-1", resource="cpu") == 1.5
    assert page.series("job_info", job_id="etl-1")
    assert amounts(page, "job_allocated", job_id="etl-1") == UNSET
    assert amounts(page, "job_allocated", job_id="train-1") == (12, 49152, 3)


@pytest.mark.parametrize("field", ["applicationID", "allocations", "requests", "pendingResource", "user"])
def test_a_wrong_type_costs_the_application(field):
    replies = routes()
    record(replies[APPLICATIONS], "etl-1")[field] = 7
    page = poll(replies)
    assert page.value("source_skipped_records", record="job") == 1
    assert page.by("job_info", "job_id").keys() == JOBS - {"etl-1"}
    assert amounts(page, "job_allocated", job_id="train-1") == (12, 49152, 3)


def test_a_bad_queue_does_not_cost_its_children():
    replies = routes()
    record(replies[QUEUES]["children"], "root.analytics")["maxResource"] = "40"
    page = poll(replies)
    assert page.value("source_skipped_records", record="queue") == 1
    assert not page.series("queue_info", queue="root.analytics")
    assert page.value("queue_limit", queue="root.analytics.etl", resource="cpu") == 12


def test_a_sum_of_pods_is_exact():
    replies = routes()
    application = record(replies[APPLICATIONS], "etl-1")
    application["allocations"] = [copy.deepcopy(application["allocations"][0]) for _ in range(3)]
    for pod in application["allocations"]:
        pod["resource"]["vcore"] = 100
    assert poll(replies).value("job_allocated", job_id="etl-1", resource="cpu") == 0.3


def test_the_next_address_takes_over():
    first, second = MockServer(routes()), MockServer(routes("later"))
    with first, second, Exporter(source(first, second)) as exporter:
        exporter.wait(lambda page: page.value("scheduler_capacity", resource="cpu") == 64)
        assert not second.requests
        first.stop()
        exporter.wait(lambda page: page.value("scheduler_capacity", resource="cpu") == 60)


@pytest.mark.parametrize(
    "reply, advice",
    [
        (Reply(status=404), "port 9080 of yunikorn-service"),
        ("<html></html>", "port 9080 of yunikorn-service"),
        ([], "finish starting"),
    ],
)
def test_the_log_names_the_cure(reply, advice):
    with MockServer({"/ws/v1/partitions": reply}) as server:
        result = run("once", settings={"sources": [source(server)]})
    assert result.returncode == 1
    assert advice in result.stderr
