"""A synthetic Mesos cluster. Its replies follow the writers in Mesos 1.11's source; none is a recording."""

import contextlib
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from support import MIB
from support.clusters import Cluster
from support.mock import MockServer, Route

Json = dict[str, Any]

MASTER_PID = "master@127.0.0.1:5050"
REGISTERED = 1_700_000_000.5
LIVE_STATES = {"TASK_STAGING", "TASK_STARTING", "TASK_RUNNING", "TASK_KILLING"}


def resources(cpus: float = 0, mem: float = 0, **more: Any) -> Json:
    return {"disk": 0, "mem": mem, "gpus": 0, "cpus": cpus} | more


def add_up(records: Iterable[Json]) -> Json:
    total = resources()
    for record in records:
        for name, value in record["resources"].items():
            if not isinstance(value, str):
                total[name] = total.get(name, 0) + value
    return total


def holders(framework: Json) -> list[Json]:
    """The tasks and executors that count towards `used_resources`."""
    return [*(task for task in framework["tasks"] if task["state"] in LIVE_STATES), *framework["executors"]]


def agent(name: str, total: Json, **fields: Any) -> Json:
    """Its id is `name`-id. Nothing listens at its address until `Site.serve_agent` changes it."""
    return {
        "id": f"{name}-id",
        "hostname": name,
        "port": 5051,
        "attributes": {},
        "pid": "slave(1)@127.0.0.1:5051",
        "registered_time": REGISTERED,
        "resources": total | {"ports": "[31000-32000]"},
        "reserved_resources": {},
        "active": True,
        "deactivated": False,
        "version": "1.11.0",
    } | fields


def task(name: str, host: str, held: Json, state: str = "RUNNING", pod: str = "", **fields: Any) -> Json:
    """It runs in the container `name`-container, which with `pod` is nested in that executor's."""
    container: Json = {"value": f"{name}-container"}
    if pod:
        container["parent"] = {"value": f"{pod}-container"}
    status = {
        "state": f"TASK_{state}",
        "timestamp": REGISTERED,
        "container_status": {"container_id": container},
    }
    return {
        "id": name,
        "name": name.partition(".")[0],
        "executor_id": pod,
        "slave_id": f"{host}-id",
        "state": f"TASK_{state}",
        "resources": held,
        "statuses": [] if state == "STAGING" else [status],
    } | fields


def executor(name: str, host: str, held: Json, **fields: Any) -> Json:
    return {"executor_id": name, "name": "", "slave_id": f"{host}-id", "resources": held} | fields


def offer(host: str, offered: Json) -> Json:
    return {"id": "offer", "slave_id": f"{host}-id", "resources": offered}


def framework(identity: str, tasks: Sequence[Json] = (), **fields: Any) -> Json:
    record: Json = {
        "id": identity,
        "name": identity,
        "user": "root",
        "active": True,
        "connected": True,
        "recovered": False,
        "registered_time": REGISTERED,
        "tasks": list(tasks),
        "unreachable_tasks": [],
        "completed_tasks": [],
        "offers": [],
        "executors": [],
    } | fields
    if "roles" not in record:
        record.setdefault("role", "*")
    used, offers = holders(record), record["offers"]
    sums = {"used_resources": add_up(used), "offered_resources": add_up(offers)}
    return sums | {"resources": add_up(used + offers)} | record


def master_state(agents: Sequence[Json], frameworks: Sequence[Json], **fields: Any) -> Json:
    """Gives each agent the sums of what the frameworks hold, and are offered, on it."""
    used = [record for each in frameworks for record in holders(each)]
    offers = [record for each in frameworks for record in each["offers"]]
    for each in agents:
        for key, records in ("used_resources", used), ("offered_resources", offers):
            each[key] = add_up(record for record in records if record["slave_id"] == each["id"])
    return {
        "version": "1.11.0",
        "pid": MASTER_PID,
        "leader": MASTER_PID,
        "slaves": list(agents),
        "recovered_slaves": [],
        "frameworks": list(frameworks),
        "completed_frameworks": [],
    } | fields


def master_routes(state: Json, roles: Sequence[Json] = ()) -> dict[str, Route]:
    counters = {"master/elected": 1, "master/tasks_finished": 316, "master/tasks_failed": 12}
    return {"/state": state, "/roles": {"roles": list(roles)}, "/metrics/snapshot": counters}


def container(framework_id: str, name: str, cpus: float, rss_mib: int, **statistics: Any) -> Json:
    """An entry of /containers for the executor `name`, which keeps `cpus` CPUs busy by the clock."""
    now = time.time()
    seconds = cpus * (now - REGISTERED)
    times = {"timestamp": now, "cpus_user_time_secs": seconds * 0.75, "cpus_system_time_secs": seconds * 0.25}
    return {
        "framework_id": framework_id,
        "executor_id": name,
        "container_id": f"{name}-container",
        "statistics": times | {"mem_rss_bytes": rss_mib * MIB} | statistics,
    }


def agent_state(record: Json, isolation: str = "cgroups/cpu,cgroups/mem", **fields: Any) -> Json:
    flags = {"isolation": isolation, "containerizers": "docker,mesos"}
    return {"id": record["id"], "pid": record["pid"], "flags": flags, "frameworks": []} | fields


def queued(framework_id: str, name: str, *task_ids: str) -> Json:
    """An entry of an agent's `frameworks`, whose executor `name` has not been handed these tasks yet."""
    return {"id": framework_id, "executors": [{"id": name, "queued_tasks": [{"id": i} for i in task_ids]}]}


class Site(contextlib.ExitStack):
    """Mock masters and agents, stopped together."""

    def serve(self, routes: dict[str, Route]) -> MockServer:
        return self.enter_context(MockServer(routes))

    def serve_agent(self, record: Json, containers: Route, **state: Any) -> MockServer:
        """Also points the master's `record` of the agent at the mock."""
        server = self.serve({"/containers": containers})
        record.update(pid=f"slave(1)@{server.address}", port=server.port)
        server.routes["/state"] = agent_state(record, **state)
        return server


def _busy_frameworks() -> list[Json]:
    docker = {"type": "DOCKER"}
    marathon = framework(
        "fw-0001",
        [
            task("web.1", "agent1", resources(4, 8192, disk=1024), container=docker),
            task("web.2", "agent2", resources(4, 8192, disk=1024), container=docker),
            task("cache.1", "agent2", resources(2, 16384)),
        ],
        name="marathon",
        role="services/web",
        webui_url="http://marathon.example:8080",
    )
    spark = framework(
        "fw-0002",
        [
            task("stage.1", "agent1", resources(12, 32768), pod="spark"),
            task("stage.2", "agent1", resources(2, 4096), "STAGING", pod="spark"),
        ],
        name="spark",
        user="analytics",
        role="batch",
        executors=[executor("spark", "agent1", resources(1, 1024))],
        offers=[offer("agent2", resources(8, 16384, disk=10240))],
    )
    training = [task("train.1", "gpu1", resources(16, 65536, gpus=2))]
    return [marathon, spark, framework("fw-0003", training, name="training", user="research", role="batch")]


@contextlib.contextmanager
def recorded() -> Iterator[Cluster]:
    ordinary = resources(32, 131072, disk=512000)
    agents = [
        agent("agent1", ordinary, attributes={"rack": "r1"}),
        agent("agent2", ordinary, reserved_resources={"services/web": resources(8, 32768)}),
        agent("gpu1", ordinary | {"gpus": 4}, attributes={"rack": "r2"}),
        agent("agent3", ordinary, active=False, deactivated=True, drain_info={"state": "DRAINED"}),
    ]
    use = [
        [("fw-0001", "web.1", 3.5, 6000), ("fw-0002", "spark", 2.0, 9000)],
        [("fw-0001", "web.2", 1.0, 4000), ("fw-0001", "cache.1", 0.25, 15000)],
        [("fw-0003", "train.1", 4.0, 30000)],
        [],
    ]
    quota = {"guarantee": {"cpus": 16, "mem": 65536}, "limit": {"cpus": 64, "mem": 262144, "gpus": 4}}
    with Site() as site:
        for record, entries in zip(agents, use, strict=True):

            def containers(_: object, entries: list[tuple[str, str, float, int]] = entries) -> list[Json]:
                return [container(*entry) for entry in entries]

            waiting = [queued("fw-0002", "spark", "stage.2")] if record is agents[0] else []
            site.serve_agent(record, containers, frameworks=waiting)
        state = master_state(agents, _busy_frameworks())
        master = site.serve(master_routes(state, [{"name": "batch", "quota": quota}]))
        yield Cluster({"type": "mesos", "cluster": "mesos", "urls": [master.url]}, master, "/state")
