"""What the slurm source makes of recorded and synthetic replies."""

import copy

import pytest

from support import MIB
from support.clusters.slurm import RECORDINGS, recorded, recording, routes, source
from support.exporter import once, run
from support.mock import MockServer, Reply
from support.slurm_replies import VERSIONS, Api

# One version of each shape.
each_shape = pytest.mark.parametrize("api", [Api(38), Api(39), Api(40), Api(44)], ids=str)
newest = Api()


def read(table, **settings):
    with MockServer(table) as server:
        return once(source(server, **settings))


def test_busy_recording():
    page = read(recording("busy", job_age_seconds=90))
    assert page.labels("source_info")["version"] == "22.05.8"
    assert page.by("source_part_up", "part") == {"jobs": 1, "queues": 1}
    held = {"cpu": 12, "memory": 2412 * MIB, "gpu": 1}
    assert page.by("scheduler_capacity", "resource") == {"cpu": 16, "memory": 8000 * MIB, "gpu": 2}
    for family in ("scheduler", "node", "job", "allocation", "user", "queue"):
        assert page.by(f"{family}_allocated", "resource") == held, family
    assert page.by("job_allocated", "job_id", resource="cpu") == {"2": 4, "3": 2, "4": 2, "6": 2, "7": 2}
    mebibytes = {"2": 1000, "3": 500, "4": 512, "6": 200, "7": 200}
    assert page.by("job_allocated", "job_id", resource="memory") == {k: v * MIB for k, v in mebibytes.items()}
    assert page.by("allocation_allocated", "allocation", resource="gpu") == {"4": 1}
    assert page.by("user_allocated", "user", resource="cpu") == {"daemon": 6, "bin": 6}
    assert page.by("job_info", "state") == {"running": 5, "pending": 2}
    assert page.by("job_tasks", "job_id", state="pending") == {"5": 4}
    assert page.by("scheduler_pending", "resource") == {"cpu": 16, "memory": 1600 * MIB, "gpu": 0}
    assert page.by("queue_pending", "queue", resource="cpu") == {"main": 16, "short": 16}
    assert page.by("queue_info", "state") == {"up": 2}
    node = page.labels("node_info")
    assert (node["node"], node["state"], node["version"]) == ("n01", "mixed", "22.05.8")
    assert page.by("node_label_info", "label") == {"main": 1, "short": 1}
    # The load dates from before these jobs.
    assert not page.series("node_idle_allocated")
    assert not page.series("core_allocated_ratio")


def test_load_gives_idle_cpus_for_the_node_alone_once_its_jobs_are_old():
    page = read(recording("busy"))
    assert page.by("node_idle_allocated", "resource") == {"cpu": pytest.approx(11.32)}
    assert page.labels("node_info")["usage_basis"] == "load"
    assert not page.series("job_idle_allocated")
    assert not page.series("node_used")


def test_a_host_exporter_replaces_the_load_with_figures_for_each_job():
    with recorded() as cluster:
        page = once(cluster.source)
    idle = {"2": 4, "3": 1, "4": 2, "6": 2, "7": 2}
    assert page.by("job_idle_allocated", "job_id", resource="cpu") == pytest.approx(idle)
    assert page.by("user_idle_allocated", "user", resource="cpu") == pytest.approx({"daemon": 6, "bin": 5})
    assert page.by("job_idle_allocated", "job_id", resource="gpu") == {"4": 1}
    assert page.value("node_idle_allocated", resource="cpu") == pytest.approx(11)
    assert page.labels("node_info")["usage_basis"] == "cgroup"


def test_suspended_job_on_a_draining_node():
    page = read(recording("drain"))
    for family in ("node", "job", "allocation"):
        assert page.by(f"{family}_allocated", "resource") == {"cpu": 8, "memory": 2412 * MIB, "gpu": 1}
    assert page.by("job_allocated", "resource", job_id="2") == {"cpu": 0, "memory": 1000 * MIB}
    assert page.labels("job_info", job_id="2")["state"] == "suspended"
    node = page.labels("node_info")
    assert (node["state"], node["reason"]) == ("mixed+drain", 'fan "B" noisy')
    assert page.by("scheduler_available", "resource") == {"cpu": 0, "memory": 0, "gpu": 0}


def test_finished_jobs_on_the_running_one_s_core_hold_nothing():
    page = read(recording("cgroup"))
    assert page.by("job_info", "job_id") == {"4": 1}
    assert page.by("allocation_allocated", "resource") == {"cpu": 1, "memory": 100 * MIB}


def test_unregistered_node_has_capacity_and_no_load():
    nodes, jobs = RECORDINGS / "unregistered-nodes.json", RECORDINGS / "private-jobs.json"
    page = read(routes(38, nodes=nodes, jobs=jobs))
    assert page.value("node_capacity", resource="cpu") == 2
    assert page.value("node_schedulable") == 0
    assert not page.series("node_healthy")
    assert not page.series("node_idle_allocated")


@pytest.mark.parametrize(
    ("jobs", "message"),
    [
        (RECORDINGS / "private-jobs.json", "PrivateData hides"),
        (Reply((RECORDINGS / "error-jobs.json").read_bytes(), 500), "gave no jobs"),
        ((RECORDINGS / "busy-jobs.json").read_bytes()[:20000], "/slurm/v0.0.38/jobs"),
        ({"jobs": [{"job_id": 2, "job_state": 7}]}, "no readable job"),
    ],
    ids=["private", "refused", "cut short", "unreadable"],
)
def test_without_jobs_node_figures_stand_and_nothing_reads_zero(jobs, message):
    with MockServer(recording("busy") | routes(38, jobs=jobs)) as server:
        page = once(source(server))
        assert message in run("once", settings={"sources": [source(server)]}).stderr
    assert page.value("source_part_up", part="jobs") == 0
    assert page.value("scheduler_allocated", resource="cpu") == 12
    assert page.by("queue_limit", "queue", resource="cpu") == {"main": 16, "short": 16}
    unknown = ("scheduler_pending", "queue_allocated", "queue_pending", "queue_jobs", "node_idle_allocated")
    assert [family for family in (*unknown, "job_info", "allocation_info") if page.series(family)] == []


def test_a_user_who_sees_only_their_own_jobs_gets_those():
    nodes = [newest.node(name, alloc_cpus=2) for name in "abc"]
    page = read(newest.routes(nodes, [newest.job(1, cores={"a": 1})]))
    assert page.value("source_part_up", part="jobs") == 0
    assert page.by("job_allocated", "job_id", resource="cpu") == {"1": 2}
    assert not page.series("scheduler_pending")


def test_a_job_that_ends_between_the_two_requests_is_not_taken_for_hidden():
    page = read(newest.routes([newest.node("a", alloc_cpus=2)], [newest.job(1, "COMPLETED", {"a": 1})]))
    assert page.value("source_part_up", part="jobs") == 1


def test_jobs_can_be_switched_off():
    with MockServer(recording("busy")) as server:
        page = once(source(server, jobs={"enabled": False}))
        assert not [request for request in server.requests if "jobs" in request.target]
    assert page.value("node_allocated", resource="cpu") == 12
    assert not page.series("scheduler_pending") + page.series("queue_jobs") + page.series("queue_allocated")


def test_a_failed_partition_list_costs_only_their_state():
    page = read(recording("busy") | routes(38, partitions=Reply(b"", 500)))
    assert page.value("source_part_up", part="queues") == 0
    assert page.by("queue_info", "state") == {"": 2}
    assert page.by("queue_allocated", "queue", resource="cpu") == {"main": 8, "short": 4}


@pytest.mark.parametrize("api", [Api(version) for version in VERSIONS], ids=str)
def test_every_version_is_found_and_gives_each_node_s_share(api):
    gpus = {"gres": "gpu:h100:2(S:0),gpu:h200:4(S:0,1)"}
    nodes = [
        api.node(
            "a", alloc_cpus=12, alloc_memory=600, gres_used="gpu:h100:1(IDX:0),gpu:h200:2(IDX:2,5)", **gpus
        ),
        api.node(
            "b", alloc_cpus=2, alloc_memory=100, gres_used="gpu:h100:0(IDX:N/A),gpu:h200:1(IDX:3)", **gpus
        ),
    ]
    detail = ["gpu:h100:1(IDX:0),gpu:h200:2(IDX:2,5)", "gpu:h100:0(IDX:),gpu:h200:1(IDX:3)"]
    page = read(
        api.routes(nodes, [api.job(7, cores={"a": 6, "b": 1}, gres_detail=detail, account="physics")])
    )
    assert page.labels("source_info")["version"] == f"with {api.version}"
    assert page.value("scheduler_capacity", resource="gpu") == 12
    for family in ("node_allocated", "allocation_allocated"):
        assert page.by(family, "resource", node="a") == {"cpu": 12, "memory": 600 * MIB, "gpu": 3}
        assert page.by(family, "resource", node="b") == {"cpu": 2, "memory": 100 * MIB, "gpu": 1}
    assert page.by("job_allocated", "resource") == {"cpu": 14, "memory": 700 * MIB, "gpu": 4}
    job = page.labels("job_info")
    assert (job["job_id"], job["user"], job["queue"], job["account"]) == ("7", "daemon", "main", "physics")
    assert page.labels("queue_info").get("state") == (None if api.version == 39 else "up")
    assert page.by("node_idle_allocated", "node") == {"a": 11, "b": 1}


def test_whole_cores_never_count_as_more_cpus_than_a_job_has():
    api = Api(38)
    nodes = [api.node("a"), api.node("b"), api.node("by-core", cpus=8)]
    jobs = [
        api.job(1, cores={"a": 2}, cpus=3),
        api.job(2, cores={"a": 4, "b": 1}, cpus=9),
        api.job(3, cores={"by-core": 3, "b": 1}, cpus=5),
    ]
    page = read(api.routes(nodes, jobs))
    shares = [page.by("allocation_allocated", "node", job_id=job, resource="cpu") for job in "123"]
    assert shares == [{"a": 3}, {"a": 7, "b": 1}, {"by-core": 3, "b": 2}]


def test_overlapping_partitions_count_once_in_totals():
    node = newest.node("a", alloc_cpus=4, partitions=["main", "debug", "high"])
    jobs = [newest.job(1, cores={"a": 2}), newest.job(2, "PENDING", cpus=14, partition="debug,high")]
    page = read(newest.routes([node], jobs))
    totals = [
        page.value(f"scheduler_{name}", resource="cpu") for name in ("capacity", "allocated", "pending")
    ]
    assert totals == [16, 4, 14]
    assert page.by("queue_limit", "queue", resource="cpu") == {"main": 16, "debug": 16, "high": 16}
    assert page.by("queue_allocated", "queue", resource="cpu") == {"main": 4, "debug": 0, "high": 0}
    assert page.by("queue_pending", "queue", resource="cpu") == {"main": 0, "debug": 14, "high": 14}


@each_shape
def test_only_jobs_that_wait_for_room_are_demand(api):
    runnable = ["Resources", "Priority", "None"]
    blocked = [
        "JobHeldUser",
        "JobHeldAdmin",
        "Dependency",
        "DependencyNeverSatisfied",
        "BeginTime",
        "Licenses",
    ]
    blocked += ["QOSMaxJobsPerUserLimit", "AssocGrpCpuLimit", "ReqNodeNotAvail", "PartitionDown", "NewReason"]
    jobs = [api.job(n, "PENDING", state_reason=why) for n, why in enumerate(runnable + blocked, 1)]
    jobs += [api.job(50, "PENDING", priority=0), api.job(51, "PENDING+REQUEUE_HOLD")]
    page = read(api.routes([api.node("a", "IDLE")], jobs))
    assert page.by("job_pending", "job_id", resource="cpu") == {"1": 1, "2": 1, "3": 1}
    assert page.by("scheduler_pending", "resource") == {"cpu": 3, "memory": 300 * MIB}
    assert page.total("job_info") == len(jobs)
    # A waiting job's start time is a forecast.
    assert not page.series("job_start_timestamp_seconds") + page.series("job_allocated")


@each_shape
def test_what_a_job_holds_in_each_state(api):
    over = ["COMPLETED", "CANCELLED", "FAILED", "TIMEOUT", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE"]
    over += ["OUT_OF_MEMORY", "CANCELLED+COMPLETING", "PENDING+COMPLETING", "COMPLETED+STAGE_OUT"]
    active = ["RUNNING", "RUNNING+CONFIGURING", "RUNNING+STOPPED", "RUNNING+SIGNALING", "SUSPENDED"]
    jobs = [
        api.job(n, state, {"a": 1}, gres_detail=["gpu:1(IDX:0)"]) for n, state in enumerate(active + over)
    ]
    page = read(api.routes([api.node("a", alloc_cpus=8)], jobs))
    assert page.by("job_info", "job_id") == dict.fromkeys("01234", 1)
    for family in ("job_allocated", "allocation_allocated"):
        assert page.by(family, "resource") == {"cpu": 8, "memory": 500 * MIB, "gpu": 5}
    assert not page.series("source_skipped_records", record="job")


@each_shape
def test_a_waiting_array_counts_the_tasks_that_may_start(api):
    def array(job_id, tasks, limit=0, **fields):
        fields |= {"array_job_id": job_id, "array_task_string": tasks, "array_max_tasks": limit}
        return api.job(job_id, "PENDING", cpus=2, **fields)

    jobs = [array(1, "1-100"), array(2, "0-30:3,50"), array(3, "3-100%5", 5), array(4, "2-9%1", 1)]
    jobs += [array(5, "1-7", state_reason="JobHeldUser")]
    jobs += [api.job(n, cores={"a": 1}, array_job_id=of) for n, of in ((11, 3), (12, 3), (13, 4))]
    page = read(api.routes([api.node("a", alloc_cpus=6)], jobs))
    assert page.by("job_tasks", "job_id", state="pending") == {"1": 100, "2": 12, "3": 98, "4": 8, "5": 7}
    assert page.by("job_pending", "job_id", resource="cpu") == {"1": 200, "2": 24, "3": 6}
    assert page.value("scheduler_pending", resource="memory") == 115 * 100 * MIB


@each_shape
def test_gpus_count_however_they_were_asked_for(api):
    requests = {
        1: ({"tres_per_job": "gres/gpu:5"}, 5),
        2: ({"tres_per_node": "gres/gpu:h100:1,gres/gpu:h200:2"}, 6),
        3: ({"tres_per_node": "gres:gpu:2080ti"}, 2),
        4: ({"tres_per_task": "cpu=4,gres/gpu=2", "tasks": 4}, 8),
        5: ({"tres_per_socket": "gres:gpu:3", "sockets_per_node": 2}, 12),
        6: ({"tres_per_job": "gres/gpu:4", "tres_per_node": "gres/gpu:2"}, 4),
    }
    jobs = [api.job(n, "PENDING", node_count=2, **fields) for n, (fields, _) in requests.items()]
    # GPUs without device files have no `gres_detail`.
    jobs += [api.job(n + 10, cores={"a": 1, "b": 1}, **fields) for n, (fields, _) in requests.items()]
    page = read(api.routes([api.node("a"), api.node("b")], jobs))
    expected = [gpus for _, gpus in requests.values()]
    assert [page.value("job_pending", job_id=str(n), resource="gpu") for n in requests] == expected
    assert [page.value("job_allocated", job_id=str(n + 10), resource="gpu") for n in requests] == expected
    assert page.by("allocation_allocated", "job_id", node="b", resource="gpu") == {"12": 3, "13": 1, "16": 2}


def test_shards_are_not_gpus():
    node = newest.node("a", alloc_cpus=2, gres="gpu:2,shard:8", gres_used="gpu:0(IDX:N/A),shard:3(3/4,0/4)")
    page = read(newest.routes([node], [newest.job(1, cores={"a": 1}, gres_detail=["shard:3(3/4,0/4)"])]))
    assert page.by("node_allocated", "resource", unit="integer") == {"gpu": 0, "gres/shard": 3}
    assert page.by("job_allocated", "resource", unit="integer") == {"gres/shard": 3}


@each_shape
def test_node_states(api):
    # Healthy, schedulable, and CPUs available.
    expected = {
        "IDLE": (1, 1, 16),
        "MIXED+COMPLETING+NEW_FLAG": (1, 1, 16),
        "IDLE+DRAIN": (1, 0, 0),
        "IDLE+MAINTENANCE+RESERVED": (1, 0, 0),
        "DOWN": (0, 0, 0),
        "ALLOCATED+NOT_RESPONDING": (0, 0, 0),
        "IDLE+FAIL": (0, 0, 0),
        "IDLE+DRAIN+INVALID_REG": (0, 0, 0),
        "IDLE+CLOUD+POWERED_DOWN": (None, 1, 16),
        "MIXED+NOT_RESPONDING+POWERING_UP": (None, 1, 16),
        "FUTURE": (None, 0, None),
    }
    page = read(api.routes([api.node(state, state) for state in expected]))
    for state, figures in expected.items():
        assert page.labels("node_info", node=state)["state"] == state.lower()
        health = [page.value(family, node=state) for family in ("node_healthy", "node_schedulable")]
        assert (*health, page.value("node_available", node=state, resource="cpu")) == figures, state


@each_shape
def test_a_load_that_may_mislead_gives_no_figure(api):
    nodes = {
        "asleep": {"load": 0},
        "half": {"load": 200},
        "overloaded": {"load": 9000},
        "unknown": {"load": None, "free_memory": None},
        "restarted": {"load": 0, "free_memory": None},
        "down": {"load": 0, "state": "DOWN"},
        "silent": {"state": "MIXED+NOT_RESPONDING"},
        "booting": {"state": "MIXED+POWERING_UP"},
        "young": {},
        "resumed": {},
        "partly-listed": {"alloc_cpus": 6},
    }
    special = {"young": {"age_seconds": 600}, "resumed": {"suspend_time": 1}}
    jobs = [api.job(n, cores={name: 2}, **special.get(name, {})) for n, name in enumerate(nodes, 1)]
    records = [api.node(name, **{"alloc_cpus": 4} | fields) for name, fields in nodes.items()]
    page = read(api.routes(records, jobs))
    assert page.by("node_idle_allocated", "node") == {"asleep": 4, "half": 2, "overloaded": 0}
    assert page.by("node_info", "node", usage_basis="load").keys() == {"asleep", "half", "overloaded"}


def test_long_names_no_memory_and_resources_set_aside():
    name, partition = "rack17-" * 12 + "node.example.org", "long-partition-" * 8
    nodes = [
        newest.node(name, alloc_cpus=2, real_memory=0, partitions=[partition]),
        newest.node("b", "IDLE", effective_cpus=14, specialized_memory=1000),
    ]
    job = newest.job(1, cores={name: 1}, partition=partition, user_name="", user_id=4_000_000_000)
    job["job_resources"]["nodes"]["allocation"][0]["memory"]["allocated"] = 0
    page = read(newest.routes(nodes, [job]))
    assert page.by("node_capacity", "resource", node=name) == {"cpu": 16, "memory": 0}
    assert page.by("node_capacity", "resource", node="b") == {"cpu": 14, "memory": 7000 * MIB}
    assert page.by("job_allocated", "resource", queue=partition, user="4000000000") == {"cpu": 2, "memory": 0}
    assert page.value("queue_allocated", queue=partition, resource="cpu") == 2


def spoiled(record, path):
    """A copy with the field at a dotted path of the wrong type."""
    result = inner = copy.deepcopy(record)
    *outer, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in outer:
        inner = inner[key]
    inner[last] = 7 if isinstance(inner[last], str | list) else "7"
    return result


def test_a_wrong_type_costs_one_record():
    node = newest.node("", alloc_cpus=2)
    nodes = [spoiled(node | {"name": key}, key) for key in node]
    share = "job_resources.nodes.allocation.0"
    paths = ["job_id", "name", "user_name", "partition", "job_state", "cpus", "cpus.number", "cpus.set"]
    paths += ["start_time", "gres_detail", "job_resources", "job_resources.nodes"]
    paths += [f"{share}.name", f"{share}.cpus.count", f"{share}.memory.allocated"]
    jobs = [spoiled(newest.job(n, cores={"good": 1}), path) for n, path in enumerate(paths, 10)]
    waiting = ["state_reason", "priority", "tres_req_str", "array_task_string", "array_max_tasks"]
    jobs += [spoiled(newest.job(n, "PENDING"), path) for n, path in enumerate(waiting, 50)]
    page = read(newest.routes([*nodes, node | {"name": "good"}], [*jobs, newest.job(1, cores={"good": 1})]))
    assert page.by("source_skipped_records", "record") == {"node": len(nodes), "job": len(jobs)}
    assert page.by("node_info", "node") == {"good": 1}
    assert page.by("job_info", "job_id") == page.by("allocation_info", "job_id") == {"1": 1}
