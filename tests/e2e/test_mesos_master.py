"""What the master alone gives. All replies are synthetic."""

import json

import pytest

from support import MIB
from support.clusters.mesos import (
    REGISTERED,
    agent,
    executor,
    framework,
    master_routes,
    master_state,
    offer,
    resources,
    task,
)
from support.exporter import Exporter, once
from support.mock import MockServer, Reply


def source(master):
    return {"type": "mesos", "cluster": "c", "urls": [master.url], "workers": {"enabled": False}}


def page_of(state, roles=(), up=True, routes=None):
    with MockServer(master_routes(state, roles) | (routes or {})) as master:
        return once(source(master), up=up)


def busy_state():
    agents = [
        agent("a1", resources(16, 4096, disk=1000, gpus=2), attributes={"rack": "r1", "generation": 3.0}),
        agent("a2", resources(8, 4096, disk=1000)),
    ]
    web = framework(
        "f1",
        [
            task("web.1", "a1", resources(2.5, 2048, disk=100, gpus=1)),
            task("web.2", "a2", resources(1, 1024)),
        ],
        name="marathon",
        user="ops",
        role="web",
        webui_url="http://marathon.example:8080",
        offers=[offer("a1", resources(4, 512)), offer("a1", resources(1, 256, disk=50))],
    )
    pod = [
        task("app", "a2", resources(2, 128), pod="pod"),
        task("proxy", "a2", resources(0.5, 64), pod="pod"),
    ]
    pods = framework("f2", pod, executors=[executor("pod", "a2", resources(0.1, 32))])
    return master_state(agents, [web, pods])


@pytest.fixture(scope="module")
def busy():
    return page_of(busy_state())


def test_home_page_totals_with_mem_and_disk_in_mebibytes(busy):
    expected = {
        "capacity": {"cpu": 24, "gpu": 2, "memory": 8192 * MIB, "disk": 2000 * MIB},
        "allocated": {"cpu": 6.1, "gpu": 1, "memory": 3296 * MIB, "disk": 100 * MIB},
        "offered": {"cpu": 5, "gpu": 0, "memory": 768 * MIB, "disk": 50 * MIB},
        "available": {"cpu": 12.9, "gpu": 1, "memory": 4128 * MIB, "disk": 1850 * MIB},
    }
    for family, amounts in expected.items():
        assert busy.by(f"scheduler_{family}", "resource") == pytest.approx(amounts)
    assert busy.total("job_tasks", state="running") == 4
    assert busy.by("scheduler_ended_tasks_total", "state") == {"finished": 316, "failed": 12}
    assert busy.labels("source_info")["version"] == "1.11.0"


def test_a_frameworks_share_leaves_out_its_offers(busy):
    info = {"name": "marathon", "user": "ops", "queue": "web", "state": "active"}
    assert busy.labels("job_info", job_id="f1", **info)["url"] == "http://marathon.example:8080"
    assert busy.value("job_allocated", job_id="f1", resource="cpu") == 3.5
    assert busy.value("job_offered", job_id="f1", resource="cpu") == 5
    assert busy.value("job_dominant_share_ratio", job_id="f1") == 0.5  # One GPU of two.
    assert busy.value("job_start_timestamp_seconds", job_id="f1") == REGISTERED


def test_offers_are_summed_by_framework_and_agent(busy):
    assert busy.by("node_job_offered", "node", job_id="f1", resource="cpu") == {"a1": 5}


def test_agents_keep_their_id_attributes_and_registered_time(busy):
    assert busy.labels("node_info", node="a1", worker="a1-id", state="active")["version"] == "1.11.0"
    assert busy.value("node_start_timestamp_seconds", node="a1") == REGISTERED
    assert set(busy.by("node_label_info", "label")) == {"rack=r1", "generation=3"}


def test_a_task_names_its_host_and_its_executors_container(busy):
    assert (
        busy.value("task_info", task="web.1", node="a1", state="running", allocation="web.1-container") == 1
    )
    assert busy.value("task_allocated", task="web.1", resource="disk") == 100 * MIB
    assert busy.labels("task_info", task="proxy")["allocation"] == "pod-container"


def test_a_pod_is_one_allocation_of_its_tasks_and_its_executor(busy):
    held = busy.by("allocation_allocated", "allocation", node="a2", resource="cpu")
    assert held == pytest.approx({"web.2-container": 1, "pod-container": 2.6})
    assert busy.by("allocation_tasks", "state", allocation="pod-container") == {"running": 2}


def test_the_master_alone_gives_no_use_and_no_idle_figure(busy):
    assert not [name for name in busy.families if name.endswith(("_used", "_idle_allocated"))]


def test_the_order_of_keys_does_not_matter(busy):
    page = page_of(json.dumps(busy_state(), sort_keys=True, indent=1))
    for family in "allocation_allocated", "task_info", "node_job_offered", "queue_allocated":
        assert sorted(map(str, page.series(family))) == sorted(map(str, busy.series(family)))


def test_totals_come_from_the_frameworks_where_agents_do_not_say():
    state = busy_state()
    for record in state["slaves"]:
        del record["used_resources"], record["offered_resources"]
    page = page_of(state)
    cpus = [page.value(f"scheduler_{each}", resource="cpu") for each in ("allocated", "offered", "available")]
    assert cpus == pytest.approx([6.1, 5, 12.9])
    assert not page.series("node_available")


@pytest.mark.parametrize("residue", [1.2e-12, -1.2e-12])
def test_float_residue_is_zero(residue):
    sums = {"used_resources": resources(8.40000000000185), "offered_resources": resources(residue)}
    page = page_of(master_state([], [framework("f", **sums)]))
    assert page.value("job_allocated", resource="cpu") == 8.4
    assert str(page.value("job_offered", resource="cpu")) == "0.0"


def test_names_may_repeat_or_be_empty():
    agents = [agent("a", resources(4, 64)), agent("a", resources(2, 64), id="again")]
    staging = [task("0", "a", resources(1, 1), "STAGING")]
    names = {"f1": "spark", "f2": "spark", "f3": ""}
    page = page_of(master_state(agents, [framework(key, staging, name=name) for key, name in names.items()]))
    assert {labels["job_id"]: labels.get("name", "") for labels, _ in page.series("job_info")} == names
    assert page.by("node_capacity", "worker", resource="cpu") == {"a-id": 4, "again": 2}
    assert page.by("allocation_allocated", "allocation", resource="cpu") == {"f1/0": 1, "f2/0": 1, "f3/0": 1}


def test_revocable_resources_stay_apart_and_custom_scalars_keep_their_name():
    total = resources(8, 1024, cpus_revocable=6, mem_revocable=512, licences=3, disks="{sda, sdb}")
    tasks = [task("t", "a", resources(0, 64, cpus_revocable=2))]
    page = page_of(master_state([agent("a", total)], [framework("f", tasks)]))
    capacity = {"cpu": 8, "memory": 1024 * MIB, "gpu": 0, "disk": 0, "licences": 3}
    assert page.by("scheduler_capacity", "resource") == capacity
    assert page.by("scheduler_available", "resource") == capacity | {"memory": 960 * MIB}
    assert page.by("node_opportunistic_allocated", "resource") == {"cpu": 2, "memory": 0}
    assert page.by("node_allocations", "class") == {"guaranteed": 0, "opportunistic": 1}


def test_agents_keep_their_state():
    size, off = resources(4, 64), {"active": False, "deactivated": True}
    agents = [
        agent("active", size),
        agent("disconnected", size, active=False),
        agent("deactivated", size, **off),
        agent("draining", size, drain_info={"state": "DRAINING"}, **off),
        agent("drained", size, drain_info={"state": "DRAINED"}, **off),
    ]
    recovered = [{"id": "recovered-id", "hostname": "recovered", "port": 5051, "attributes": {}}]
    page = page_of(master_state(agents, [], recovered_slaves=recovered))
    assert [labels["state"] == labels["node"] for labels, _ in page.series("node_info")] == [True] * 6
    assert page.by("node_healthy", "node") == {"active": 1, "disconnected": 0}
    assert [node for node, value in page.by("node_schedulable", "node").items() if value] == ["active"]
    assert page.value("scheduler_capacity", resource="cpu") == 20


def test_frameworks_keep_their_state():
    frameworks = [
        framework("inactive", active=False, webui_url="javascript:alert(1)"),
        framework("disconnected", active=False, connected=False),
        framework("recovered", active=False, connected=False, recovered=True, registered_time=0),
    ]
    page = page_of(master_state([], frameworks))
    assert [labels["state"] == labels["job_id"] for labels, _ in page.series("job_info")] == [True] * 3
    assert "javascript" not in page.text
    assert page.value("job_start_timestamp_seconds", job_id="recovered") is None
    assert page.value("job_tasks", job_id="inactive", state="running") == 0


def test_ended_and_unreachable_tasks_hold_nothing_and_history_is_not_listed():
    size = resources(1, 64)
    live = framework(
        "f",
        [task("running", "a", size), task("unacknowledged", "a", size, "FINISHED")],
        unreachable_tasks=[task("away", "gone", size, "UNREACHABLE")],
        completed_tasks=[task("old", "a", size, "KILLED")],
    )
    history = [framework("over", completed_tasks=[task("older", "a", size, "FAILED")])]
    page = page_of(master_state([agent("a", resources(4, 256))], [live], completed_frameworks=history))
    assert page.by("job_tasks", "state") == {"running": 1, "finished": 1, "unreachable": 1}
    assert set(page.by("task_info", "task")) == {"running", "away"}
    assert page.by("task_allocated", "task", resource="cpu") == {"running": 1}
    assert page.total("allocation_allocated", resource="cpu") == 1
    assert set(page.by("job_info", "job_id")) == {"f"}


def test_roles_are_queues_whose_leaves_add_up():
    tasks = [
        task("t1", "a", resources(1, 10), role="eng"),
        task("t2", "a", resources(2, 10), role="eng/web"),
        task("t3", "a", resources(4, 10), role="ops"),
    ]
    node = agent("a", resources(16, 1024), reserved_resources={"ops": resources(6, 512)})
    many = framework("f", tasks, roles=["ops", "eng/web", "eng"], offers=[offer("a", resources(3, 10))])
    quota = {"guarantee": {"cpus": 2, "mem": 100}, "limit": {"cpus": 8}}
    page = page_of(master_state([node], [many]), [{"name": "eng", "quota": quota}, {"name": "spare"}])
    leaves = page.by("queue_allocated", "queue", resource="cpu", leaf="true")
    assert leaves == {"eng/.": 1, "eng/web": 2, "ops": 4, "spare": 0}
    assert page.by("queue_allocated", "queue", resource="cpu", leaf="false") == {"eng": 3}
    assert page.labels("queue_info", queue="eng/web")["parent"] == "eng"
    assert page.by("queue_guaranteed", "resource") == {"cpu": 2, "memory": 100 * MIB}
    assert page.by("queue_limit", "resource") == {"cpu": 8}
    assert page.value("node_reserved", node="a", queue="ops", resource="cpu") == 6
    assert page.labels("job_info")["queue"] == "eng,eng/web,ops"


def test_an_acl_hides_a_framework_and_the_totals_stay_whole():
    state = busy_state()
    del state["frameworks"][0]
    state["frameworks"][0]["executors"].append({})
    roles = [{"name": "web", "allocated": {"cpus": 3.5, "mem": 3072, "ports": 2}}]
    with MockServer(master_routes(state, roles)) as master, Exporter(source(master)) as exporter:
        page = exporter.wait(lambda page: page.value("source_up") and "view_frameworks" in exporter.log())
    assert page.value("scheduler_allocated", resource="cpu") == pytest.approx(6.1)
    assert page.value("scheduler_offered", resource="cpu") == 5
    assert page.by("queue_allocated", "resource", queue="web") == {"cpu": 3.5, "memory": 3072 * MIB}
    assert page.total("source_skipped_records") == 0
    assert not page.series("node_allocations")


@pytest.mark.parametrize("reply", [Reply(status=403), {}])
@pytest.mark.parametrize(("path", "part"), [("/roles", "queues"), ("/metrics/snapshot", "tasks")])
def test_a_failed_side_request_costs_only_its_own_series(path, part, reply):
    page = page_of(busy_state(), routes={path: reply})
    assert page.by("source_part_up", "part") == {"queues": 1, "tasks": 1} | {part: 0}
    assert page.value("queue_allocated", queue="web", resource="cpu") == 3.5


@pytest.mark.parametrize(
    ("path", "value", "record", "family", "labels"),
    [
        (("slaves", 0, "resources", "cpus"), "16", "node", "node_capacity", {"node": "a1"}),
        (("slaves", 0, "used_resources", "cpus"), None, "node", "node_allocated", {"node": "a1"}),
        (("slaves", 0, "used_resources", "mem"), -5, "node", "node_allocated", {"node": "a1"}),
        (("slaves", 0, "active"), "yes", "node", "node_info", {"node": "a1"}),
        (("frameworks", 0, "used_resources"), [], "job", "task_info", {"task": "web.1"}),
        (("frameworks", 0, "tasks"), "none", "job", "job_tasks", {"job_id": "f1"}),
        (("frameworks", 0, "tasks", 0, "resources", "gpus"), {}, "task", "task_info", {"task": "web.1"}),
        (("frameworks", 0, "tasks", 0, "statuses"), 7, "task", "job_tasks", {"job_id": "f1"}),
    ],
)
def test_a_wrong_type_costs_that_record(path, value, record, family, labels):
    state = holder = busy_state()
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    page = page_of(state)
    assert page.value("source_skipped_records", record=record) == 1
    assert not page.series(family, **labels)
    assert page.value("allocation_allocated", job_id="f2", resource="cpu") == pytest.approx(2.6)


@pytest.mark.parametrize("key", ["slaves", "frameworks"])
def test_a_state_without_its_lists_is_a_failure_not_an_empty_cluster(key):
    state = busy_state()
    del state[key]
    assert not page_of(state, up=False).series("scheduler_capacity")


def test_series_go_with_their_agents_and_frameworks():
    with MockServer(master_routes(busy_state())) as master, Exporter(source(master)) as exporter:
        exporter.wait(lambda page: page.series("job_info", job_id="f1"))
        master.routes["/state"] = master_state([agent("new", resources(1, 1))], [framework("next")])
        page = exporter.wait(lambda page: page.series("job_info", job_id="next"))
        assert "ACL" not in exporter.log()
    assert not [old for old in ("a1", "a2", "f1", "f2", "web") if f'"{old}' in page.text]
