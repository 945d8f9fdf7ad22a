"""A Mesos 1.11 master and its agents, synthetic. A job is a framework; every task is a Docker container."""

import contextlib
import functools
import time
from collections.abc import Iterator

from bench import totals
from bench.kinds import Served
from bench.model import NOW, Cluster, Job, Node, Sum, Task, add_up, capacity_of, generate, group, held_by
from bench.replies import Json, Reply
from bench.server import MASTER, Answer, Server
from bench.shapes import Shape
from support import MIB

VERSION = "1.11.0"
MASTER_ID = "5f0c1c52-7d0e-4b55-9a53-0c6f3d1e8a42"
# Stand-ins for the weight of a daemon's flags and counters, which nobody here reads.
FLAGS = {f"unused_setting_{number}": "/var/lib/mesos/default" for number in range(60)}
COUNTERS = {f"allocator/unused_counter_{number}": float(number) for number in range(100)}
ENDED_STATES = ("finished", "failed", "killed", "lost", "error", "dropped", "gone", "gone_by_operator")


def agent_id(node: Node) -> str:
    return f"{MASTER_ID}-S{node.index}"


def framework_id(job: Job) -> str:
    return f"{MASTER_ID}-{job.index:04}"


def task_id(task: Task) -> str:
    return f"{task.uuid[::-1]}.{task.job.name}"


def resources(total: Sum) -> Json:
    return {"disk": 0.0, "mem": float(total.mib), "gpus": float(total.gpus), "cpus": float(total.cpus)}


def agent_record(node: Node, port: int) -> Json:
    capacity = resources(capacity_of([node])) | {"disk": 1_800_000.0, "ports": "[31000-32000]"}
    return {
        "id": agent_id(node),
        "hostname": node.address,
        "port": port,
        "attributes": {"rack": f"rack{node.index // 40:03}", "generation": 3.0},
        "pid": f"slave(1)@{node.address}:{port}",
        "registered_time": NOW - 900_000 + node.index * 0.73171,
        "resources": capacity,
        "used_resources": resources(add_up(node.tasks)),
        "offered_resources": resources(Sum()),
        "reserved_resources": {},
        "unreserved_resources": capacity,
        "active": True,
        "deactivated": False,
        "version": VERSION,
        "capabilities": ["MULTI_ROLE", "HIERARCHICAL_ROLE", "RESERVATION_REFINEMENT", "RESOURCE_PROVIDER"],
    }


def task_record(task: Task) -> Json:
    states = ["TASK_STARTING", "TASK_RUNNING"] + ["TASK_FINISHED"] * (task.job.state == "finished")
    where = {
        "container_id": {"value": task.uuid},
        "network_infos": [{"ip_addresses": [{"protocol": "IPv4", "ip_address": task.node.address}]}],
    }
    started = task.job.start + int(task.uuid[:6], 16) / 1e5
    docker = {
        "image": "batch/worker:2.4.1",
        "network": "HOST",
        "privileged": False,
        "parameters": [{"key": "label", "value": f"MESOS_TASK_ID={task_id(task)}"}],
        "force_pull_image": False,
    }
    return {
        "id": task_id(task),
        "name": task.job.name,
        "framework_id": framework_id(task.job),
        "executor_id": "",
        "slave_id": agent_id(task.node),
        "state": states[-1],
        "resources": resources(add_up([task])),
        "role": task.job.queue,
        "statuses": [
            {"state": state, "timestamp": round(started + step, 5), "container_status": where}
            for step, state in enumerate(states)
        ],
        "discovery": {"visibility": "FRAMEWORK", "name": task.job.name, "ports": {}},
        "container": {"type": "DOCKER", "docker": docker},
    }


def framework_identity(job: Job) -> Json:
    return {
        "id": framework_id(job),
        "name": job.name,
        "user": job.user,
        "role": job.queue,
        "hostname": MASTER,
        "failover_timeout": 604800.0,
        "checkpoint": True,
    }


def framework_record(job: Job, port: int) -> Json:
    live, used = job.state != "finished", resources(held_by([job]))
    tasks = [task_record(task) for task in job.tasks]
    return framework_identity(job) | {
        "pid": f"scheduler-{MASTER_ID}@{MASTER}:{port}",
        "used_resources": used,
        "offered_resources": resources(Sum()),
        "capabilities": ["GPU_RESOURCES", "TASK_KILLING_STATE", "PARTITION_AWARE"],
        "webui_url": f"http://{MASTER}:{port}",
        "active": live,
        "connected": live,
        "recovered": False,
        "registered_time": job.start,
        "unregistered_time": 0 if live else NOW,
        "resources": used,
        "tasks": tasks if live else [],
        "unreachable_tasks": [],
        "completed_tasks": [] if live else tasks,
        "offers": [],
        "executors": [],
    }


def master_state(cluster: Cluster, port: int) -> Json:
    identity = {"id": MASTER_ID, "pid": f"master@{MASTER}:{port}", "hostname": MASTER}
    frameworks = [framework_record(job, port) for job in cluster.jobs]
    return {
        "version": VERSION,
        "start_time": NOW - 900_001.5,
        "elected_time": NOW - 900_000.5,
        **identity,
        "activated_slaves": float(len(cluster.nodes)),
        "deactivated_slaves": 0.0,
        "unreachable_slaves": 0.0,
        "leader": identity["pid"],
        "leader_info": identity | {"port": port},
        "flags": FLAGS,
        "slaves": [agent_record(node, port) for node in cluster.nodes],
        "recovered_slaves": [],
        "frameworks": [entry for entry in frameworks if entry["active"]],
        "completed_frameworks": [entry for entry in frameworks if not entry["active"]],
        "orphan_tasks": [],
        "unregistered_frameworks": [],
    }


def role_record(name: str, jobs: list[Job]) -> Json:
    return {
        "name": name,
        "weight": 1.0,
        "quota": {"role": name, "guarantee": {}, "limit": {}, "consumed": resources(held_by(jobs))},
        "allocated": resources(held_by(jobs)),
        "offered": {},
        "reserved": {},
        "resources": resources(held_by(jobs)),
        "frameworks": [framework_id(job) for job in jobs],
    }


def counters(daemon: str, nodes: list[Node]) -> Json:
    tasks = [task for node in nodes for task in node.tasks]
    values: Json = {f"tasks_{state}": 0.0 for state in ENDED_STATES} | {"tasks_running": len(tasks)}
    capacity = resources(capacity_of(nodes))
    for name, used in resources(add_up(tasks)).items():
        values |= {f"{name}_total": capacity[name], f"{name}_used": used}
    return COUNTERS | {f"{daemon}/{name}": value for name, value in values.items()}


def executor_name(task: Task) -> str:
    return f"Command Executor (Task: {task_id(task)}) (Command: NO EXECUTABLE)"


def executor_record(task: Task) -> Json:
    return {
        "id": task_id(task),
        "name": executor_name(task),
        "source": task_id(task),
        "container": task.uuid,
        "directory": f"/var/lib/mesos/slaves/{agent_id(task.node)}/frameworks/{framework_id(task.job)}"
        f"/executors/{task_id(task)}/runs/{task.uuid}",
        "resources": resources(add_up([task])),
        "role": task.job.queue,
        "tasks": [task_record(task)],
        "queued_tasks": [],
        "completed_tasks": [],
    }


def agent_state(node: Node, port: int) -> Json:
    frameworks = [
        framework_identity(job) | {"executors": list(map(executor_record, tasks)), "completed_executors": []}
        for job, tasks in group(node.tasks, lambda task: task.job).items()
    ]
    flags = FLAGS | {"isolation": "cgroups/cpu,cgroups/mem"}
    return agent_record(node, port) | {"flags": flags, "frameworks": frameworks, "completed_frameworks": []}


def statistics_record(task: Task, now: float) -> Json:
    """The CPU counters follow the clock, so any two readings give the task's true rate."""
    seconds, held = task.cpus_used * (now - task.job.start), add_up([task])
    return {
        "executor_id": task_id(task),
        "executor_name": executor_name(task),
        "framework_id": framework_id(task.job),
        "source": task_id(task),
        "statistics": {
            "cpus_limit": float(held.cpus),
            "cpus_nr_periods": 0,
            "cpus_nr_throttled": 0,
            "cpus_soft_limit": float(held.cpus),
            "cpus_system_time_secs": round(seconds * 0.1, 2),
            "cpus_throttled_time_secs": 0.0,
            "cpus_user_time_secs": round(seconds * 0.9, 2),
            "mem_limit_bytes": held.mib * MIB,
            "mem_rss_bytes": task.mib_used * MIB,
            "timestamp": round(now, 5),
        },
    }


def container_record(task: Task, now: float) -> Json:
    identity = {"container_id": task.uuid, "status": {"container_id": {"value": task.uuid}}}
    return statistics_record(task, now) | identity


def site(cluster: Cluster, port: int) -> Answer:
    nodes = {node.address: node for node in cluster.nodes}
    leading = {"master/elected": 1.0, "master/slaves_active": len(nodes)}
    pages = {
        "/state": Reply(master_state(cluster, port)),
        "/roles": Reply({"roles": [role_record(*entry) for entry in cluster.jobs_by_queue().items()]}),
        "/metrics/snapshot": Reply(counters("master", cluster.nodes) | leading),
    }
    usage_pages = {"/containers": container_record, "/monitor/statistics": statistics_record}

    @functools.cache
    def agent_page(node: Node, path: str) -> Reply | None:
        if path == "/metrics/snapshot":
            return Reply(counters("slave", [node]))
        return Reply(agent_state(node, port)) if path == "/state" else None

    def answer(address: str, target: str) -> Reply | None:
        path = target.partition("?")[0].removeprefix("/master").removeprefix("/slave(1)")
        if address == MASTER:
            return pages.get(path)
        if path in usage_pages:
            return Reply([usage_pages[path](task, time.time()) for task in nodes[address].tasks])
        return agent_page(nodes[address], path)

    return answer


def expected(cluster: Cluster, workers: bool) -> list[totals.Total]:
    tasks = cluster.live_tasks()
    measured = add_up(tasks if workers else [])
    return [
        *totals.of_any_scheduler(cluster),
        *totals.amounts("queue_allocated", add_up(tasks), leaf="true"),
        *totals.idle(measured.cpus - measured.cpus_used, measured.mib - measured.mib_used),
        totals.Total("allocation_info", len(tasks), capped="allocation"),
        totals.Total("task_info", len(tasks), {"state": "running"}, capped="task"),
    ]


@contextlib.contextmanager
def serve(shape: Shape) -> Iterator[Served]:
    cluster, server = generate(shape), Server(visit_path="/containers")
    source = {"type": "mesos", "urls": [server.url], "workers": {"enabled": shape.workers}}
    with server.answering(site(cluster, server.port)):
        rounds = "workers" if shape.workers else ""
        yield Served(source, expected(cluster, shape.workers), rounds, server.visits)
