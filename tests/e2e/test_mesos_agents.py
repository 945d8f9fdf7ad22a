"""Real use, from the agents. All replies are synthetic."""

import itertools

import pytest

from support import MIB, wait_for
from support.clusters.mesos import (
    Site,
    agent,
    container,
    executor,
    framework,
    master_routes,
    master_state,
    queued,
    recorded,
    resources,
    task,
)
from support.exporter import Exporter, once
from support.mock import Reply, hang

SIZE = resources(4, 1024)
POSIX = "posix/cpu,posix/mem,cgroups/cpuset"


def near(expected):
    return pytest.approx(expected, abs=0.001)


class Lab:
    """A cluster with one agent for each case, and one framework named after it unless told otherwise."""

    def __init__(self, site):
        self.site, self.agents, self.frameworks, self.servers = site, [], [], {}

    def add(self, name, containers, tasks=None, executors=(), **state):
        self.add_agent(name, containers, **state)
        tasks = tasks or [task("t", name, SIZE)]
        self.frameworks.append(framework(name, tasks, executors=list(executors)))

    def add_agent(self, name, containers, **state):
        self.agents.append(agent(name, resources(32, 8192, disk=8192)))
        self.servers[name] = self.site.serve_agent(self.agents[-1], containers, **state)

    def source(self, **more):
        self.state = master_state(self.agents, self.frameworks)
        master = self.site.serve(master_routes(self.state))
        return {"type": "mesos", "cluster": "c", "urls": [master.url]} | more


@pytest.fixture
def lab():
    with Site() as site:
        yield Lab(site)


def steady(name, cpus=1, **statistics):
    """The executor `t`, using 256 MiB."""
    return lambda _: [container(name, "t", cpus, 256, **statistics)]


def changing(make):
    """Calls `make` with the number of the request."""
    count = itertools.count()
    return lambda _: make(next(count))


def add_isolation_cases(lab):
    docker = {"container": {"type": "DOCKER"}}
    lab.add("cgroups", steady("cgroups"))
    lab.add("all", steady("all"), isolation="filesystem/linux,cgroups/all")
    lab.add("posix", steady("posix"), isolation=POSIX)
    lab.add("throttled", steady("throttled", cpus_nr_periods=9), flags={})
    lab.add("docker", steady("docker"), [task("t", "docker", SIZE, **docker)], isolation=POSIX)
    lab.add("only-docker", steady("only-docker"), flags={"containerizers": "docker"})
    lab.add("handed-on", steady("handed-on"), [task("in", "handed-on", SIZE, pod="t", **docker)], flags={})
    lab.add("no-state", steady("no-state"))
    lab.servers["no-state"].routes["/state"] = Reply(status=503)


def add_limit_cases(lab):
    lab.add("1.9", steady("1.9", cpus_limit=4.1, mem_limit_bytes=1056 * MIB))
    lab.add("1.9-cfs", steady("1.9-cfs", cpus_limit=4.1, cpus_nr_periods=9))
    memory = {"mem_soft_limit_bytes": 1056 * MIB, "mem_limit_bytes": 4096 * MIB, "mem_total_bytes": 600 * MIB}
    unlimited = [task("t", "1.10", SIZE, limits={"cpus": "Infinity", "mem": 4096})]
    lab.add("1.10", steady("1.10", cpus_soft_limit=4.1, cpus_limit=32, **memory), unlimited)
    lab.add("bursting", steady("bursting", cpus=6))


def add_cases_without_a_rate(lab):
    lab.add("falling", changing(lambda n: [container("falling", "t", 0, 256, cpus_user_time_secs=900 - n)]))
    lab.add("frozen", steady("frozen", timestamp=1_800_000_000))
    lab.add("undated", steady("undated", timestamp=None))
    lab.add("no-times", steady("no-times", cpus_system_time_secs=None))
    restarting = changing(lambda n: [container("restarted", "t", 1, 256) | {"container_id": f"run{n}"}])
    lab.add("restarted", restarting, [task("t", "restarted", SIZE, statuses=[])])


def add_cases_without_a_reading(lab):
    lab.add("earlier-run", lambda _: [container("earlier-run", "t", 1, 256) | {"container_id": "old"}])
    lab.add("starting", lambda _: [container("starting", "t", 1, 256) | {"statistics": None}])
    lab.add("mistyped", steady("mistyped", mem_rss_bytes="0"))


def add_executor_cases(lab):
    tasks = [
        task("old", "grown", SIZE, pod="t"),
        task("new", "grown", resources(8, 2048), "STAGING", pod="t"),
    ]
    before = steady("grown", cpus_soft_limit=4.5, mem_soft_limit_bytes=1056 * MIB)
    own = [executor("t", "grown", resources(0.5, 32))]
    lab.add("grown", before, tasks, own, frameworks=[queued("grown", "t", "new")])
    lab.add("1.1", steady("1.1"), [task("t", "1.1", SIZE, statuses=[{"state": "TASK_RUNNING"}])])
    for name, disk in ("sandbox", 100), ("volume", 1100):
        sandbox = steady(name, disk_used_bytes=30 * MIB, disk_limit_bytes=100 * MIB)
        lab.add(name, sandbox, [task("t", name, SIZE | {"disk": disk})])


@pytest.fixture(scope="module")
def cases():
    with Site() as site:
        lab = Lab(site)
        add_isolation_cases(lab)
        add_limit_cases(lab)
        add_cases_without_a_rate(lab)
        add_cases_without_a_reading(lab)
        add_executor_cases(lab)
        return once(lab.source())


@pytest.mark.parametrize("name", ["cgroups", "all", "throttled", "docker", "only-docker"])
def test_cpu_time_from_a_cgroup_gives_an_idle_figure(cases, name):
    for family in "allocation", "node":
        assert cases.by(f"{family}_used", "resource", node=name) == near({"cpu": 1, "memory": 256 * MIB})
    assert cases.by("job_idle_allocated", "resource", job_id=name) == near({"cpu": 3, "memory": 768 * MIB})
    assert cases.labels("job_info", job_id=name)["usage_basis"] == "scheduler"
    assert cases.value("allocation_cpu_seconds_total", node=name) > 0


@pytest.mark.parametrize("name", ["posix", "handed-on", "no-state"])
def test_cpu_time_that_may_lack_exited_children_gives_no_idle_cpu(cases, name):
    assert cases.value("allocation_used", node=name, resource="cpu") == near(1)
    assert cases.by("job_idle_allocated", "resource", job_id=name) == {"memory": 768 * MIB}
    assert cases.by("node_idle_allocated", "resource", node=name) == {"memory": 768 * MIB}
    assert not cases.series("allocation_cpu_seconds_total", node=name)


@pytest.mark.parametrize(
    ("name", "limits"), [("1.9", {}), ("1.9-cfs", {"cpu": 4.1}), ("1.10", {"cpu": 32, "memory": 4096 * MIB})]
)
def test_neither_the_executor_overhead_nor_a_limit_counts_as_allocated(cases, name, limits):
    assert cases.value("allocation_allocated", node=name, resource="cpu") == 4
    assert cases.value("allocation_idle_allocated", node=name, resource="cpu") == near(3)
    assert cases.by("allocation_limit", "resource", node=name) == limits


def test_use_above_the_allocation_leaves_nothing_idle(cases):
    assert cases.value("job_used", job_id="bursting", resource="cpu") == near(6)
    assert cases.value("job_idle_allocated", job_id="bursting", resource="cpu") == 0


def test_memory_outside_the_resident_size_is_not_idle(cases):
    assert cases.value("job_used", job_id="1.10", resource="memory") == 256 * MIB
    assert cases.value("job_idle_allocated", job_id="1.10", resource="memory") == 424 * MIB


@pytest.mark.parametrize("name", ["falling", "frozen", "undated", "no-times", "restarted"])
def test_samples_that_give_no_rate_give_memory_alone(cases, name):
    assert cases.by("allocation_used", "resource", node=name) == {"memory": 256 * MIB}
    assert not cases.series("job_idle_allocated", job_id=name, resource="cpu")


@pytest.mark.parametrize("name", ["earlier-run", "starting", "mistyped"])
def test_a_container_with_no_reading_of_its_own_is_unmeasured(cases, name):
    assert cases.value("allocation_allocated", node=name, resource="cpu") == 4
    assert not cases.series("allocation_used", node=name)
    assert not cases.series("job_idle_allocated", job_id=name)


def test_an_unreadable_container_is_counted_and_its_agent_stays_up(cases):
    assert cases.value("source_skipped_records", record="container") == 1
    assert cases.value("source_part_up", part="workers") == 1


def test_a_task_launched_since_the_reading_counts_as_busy_and_as_queued(cases):
    assert cases.value("allocation_allocated", node="grown", resource="cpu") == 12.5
    assert cases.by("job_idle_allocated", "resource", job_id="grown") == near(
        {"cpu": 3.5, "memory": 800 * MIB}
    )
    assert cases.by("allocation_tasks", "state", node="grown") == {"running": 1, "staging": 0, "queued": 1}


def test_the_agent_names_the_container_where_the_master_does_not(cases):
    assert cases.labels("task_info", job_id="1.1")["allocation"] == "t-container"
    assert cases.value("allocation_used", node="1.1", allocation="t-container", resource="cpu") == near(1)


def test_a_persistent_volume_is_not_idle_disk(cases):
    assert cases.by("allocation_used", "node", resource="disk") == {"sandbox": 30 * MIB}
    assert cases.by("allocation_idle_allocated", "node", resource="disk") == {
        "sandbox": 70 * MIB,
        "volume": 70 * MIB,
    }


def test_an_agent_that_hangs_costs_only_its_own_usage(lab):
    lab.add_agent("well", lambda _: [container("split", "t", 1, 256), container("whole", "u", 2, 256)])
    lab.add_agent("hung", hang)
    lab.frameworks = [
        framework("split", [task("t", "well", SIZE), task("v", "hung", SIZE)]),
        framework("whole", [task("u", "well", SIZE)]),
    ]
    with Exporter(lab.source(workers={"timeout": "1s", "poll_interval": "1s"})) as exporter:
        page = exporter.wait(
            lambda page: (
                page.series("job_used", resource="cpu") and page.value("source_part_up", part="workers") == 0
            )
        )
    assert page.value("source_up") == 1
    assert page.by("job_used", "job_id", resource="cpu") == near({"whole": 2})
    assert page.by("job_idle_allocated", "job_id", resource="cpu") == near({"split": 3, "whole": 2})
    assert page.by("node_used", "node", resource="cpu") == near({"well": 3})
    assert page.value("scheduler_measured_ratio", resource="cpu") == near(2 / 3)


def test_work_that_an_acl_hides_counts_as_busy(lab):
    lab.add("a", steady("a"), [task("t", "a", SIZE), task("hidden", "a", SIZE)])
    source = lab.source()
    lab.state["frameworks"][0]["tasks"].pop()
    page = once(source)
    for family in "node", "job":
        assert not page.series(f"{family}_used", resource="cpu")
        assert page.value(f"{family}_idle_allocated", resource="cpu") == near(3)


def test_the_log_says_why_figures_are_missing(lab):
    lab.add("posix", steady("posix"), isolation=POSIX)
    lab.add("undated", steady("undated", timestamp=None))
    lab.add("moved", steady("moved"), id="another-id")
    said = (
        "cgroups/cpu in --isolation",
        "lack a timestamp",
        "another agent answers at the address of moved-id",
    )
    with Exporter(lab.source()) as exporter:
        wait_for(lambda: all(words in exporter.log() for words in said), "the three warnings")


def test_agents_get_their_own_credentials_and_never_the_masters(lab):
    lab.add("a", steady("a"))
    tokens = {"authorization": {"credentials": "for-masters"}}
    for workers, expected in ({}, None), ({"authorization": {"credentials": "own"}}, "Bearer own"):
        lab.servers["a"].requests.clear()
        once(lab.source(workers=workers, **tokens))
        assert {request.headers["Authorization"] for request in lab.servers["a"].requests} == {expected}


def test_disconnected_agents_and_addresses_that_are_not_plain_are_not_asked(lab):
    lab.add("away", steady("away"))
    lab.add("odd", steady("odd"))
    lab.agents[0]["active"] = False
    lab.agents[1]["pid"] += "/elsewhere?:80"
    page = once(lab.source())
    assert [server.requests for server in lab.servers.values()] == [[], []]
    assert page.value("source_skipped_records", record="node_address") == 1


def test_agents_can_be_asked_by_host_name(lab):
    lab.add("a", steady("a"))
    port = lab.servers["a"].port
    lab.agents[0] |= {"hostname": "127.0.0.1", "pid": f"slave(1)@127.0.0.2:{port}"}
    page = once(lab.source(workers={"address": "hostname"}))
    assert page.labels("node_info")["url"] == f"http://127.0.0.1:{port}"
    assert page.value("job_used", resource="cpu") == near(1)


def test_the_scheme_of_agents_can_differ_from_the_masters(lab):
    lab.add("a", steady("a"))
    page = once(lab.source(workers={"enabled": False, "scheme": "https"}))
    assert page.labels("node_info")["url"] == f"https://{lab.servers['a'].address}"


def test_the_busy_cluster_is_measured_in_full():
    with recorded() as cluster:
        page = once(cluster.source)
    assert page.by("source_part_up", "part") == {"queues": 1, "tasks": 1, "workers": 1}
    assert page.by("user_idle_allocated", "user", resource="cpu") == near(
        {"root": 5.25, "analytics": 13, "research": 12}
    )
    assert page.value("node_used", node="agent3", resource="cpu") == 0
