"""A Hadoop 3.4 ResourceManager (CapacityScheduler, one partition) and its NodeManagers."""

import contextlib
import functools
from collections import Counter
from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

from bench import totals
from bench.kinds import Served
from bench.model import (
    NODE_CPUS,
    NODE_MIB,
    NOW,
    Cluster,
    Job,
    Node,
    Sum,
    Task,
    add_up,
    asked_by,
    capacity_of,
    generate,
    group,
    held_by,
)
from bench.replies import Json, Reply, templates
from bench.server import MASTER, Answer, Server
from bench.shapes import Shape

REAL = templates("yarn")
CLUSTER_ID = (NOW - 900_000) * 1000
STATES = {"running": "RUNNING", "pending": "ACCEPTED", "finished": "FINISHED"}
SYSTEM_CPUS, SYSTEM_MIB = 0.25, 2000  # What each machine uses outside its containers.


def resource(total: Sum) -> Json:
    kinds = [("memory-mb", "Mi", total.mib), ("vcores", "", total.cpus), ("yarn.io/gpu", "", total.gpus)]
    fixed = {"attributes": {}, "maximumAllocation": 2**63 - 1, "minimumAllocation": 0}
    entries = [
        fixed | {"name": name, "resourceType": "COUNTABLE", "units": units, "value": value}
        for name, units, value in kinds
    ]
    return {
        "memory": total.mib,
        "vCores": total.cpus,
        "resourceInformations": {"resourceInformation": entries},
    }


def usage(template: Json, jobs: list[Job]) -> Json:
    figures = {"used": resource(held_by(jobs)), "pending": resource(asked_by(jobs))}
    return {"resourceUsagesByPartition": [template["resourceUsagesByPartition"][0] | figures]}


def machine_cpus(held: Sum) -> float:
    return min(NODE_CPUS, held.cpus_used + SYSTEM_CPUS)


def node_record(node: Node, port: int) -> Json:
    held = add_up(node.tasks)
    free = Sum(NODE_CPUS - held.cpus, NODE_MIB - held.mib, node.gpus - held.gpus)
    return {
        **REAL["node"],
        "rack": f"/rack{node.index // 40:03}",
        "id": f"{node.address}:{port}",
        "nodeHostName": node.address,
        "nodeHTTPAddress": f"{node.address}:{port}",
        "lastHealthUpdate": NOW * 1000 - node.index * 7,
        "numContainers": len(node.tasks),
        "usedMemoryMB": held.mib,
        "availMemoryMB": free.mib,
        "usedVirtualCores": held.cpus,
        "availableVirtualCores": free.cpus,
        "memUtilization": round(100 * (held.mib_used + SYSTEM_MIB) / NODE_MIB, 6),
        "cpuUtilization": round(100 * machine_cpus(held) / NODE_CPUS, 6),
        "nodeLabels": [],
        "allocationTags": {},
        "resourceUtilization": {
            "nodePhysicalMemoryMB": held.mib_used + SYSTEM_MIB,
            "nodeVirtualMemoryMB": held.mib_used + SYSTEM_MIB,
            "nodeCPUUsage": machine_cpus(held),
            "aggregatedContainersPhysicalMemoryMB": held.mib_used,
            "aggregatedContainersVirtualMemoryMB": held.mib,
            "containersCPUUsage": held.cpus_used,
        },
        "usedResource": resource(held),
        "availableResource": resource(free),
        "totalResource": resource(capacity_of([node])),
    }


def container_record(task: Task, port: int) -> Json:
    identity = f"container_{CLUSTER_ID}_{task.job.index + 1:04}_01_{task.number:06}"
    return {
        **REAL["container"],
        "id": identity,
        "user": task.job.user,
        "totalMemoryNeededMB": add_up([task]).mib,
        "totalVCoresNeeded": len(task.cores),
        "containerLogsLink": f"http://{task.node.address}:{port}/node/containerlogs/{identity}/{task.job.user}",
        "nodeId": f"{task.node.address}:{port}",
    }


def app_record(job: Job, cluster: Cluster, port: int) -> Json:
    identity = f"application_{CLUSTER_ID}_{job.index + 1:04}"
    over, held = job.state == "finished", held_by([job])
    percent = 100 * held.cpus / (len(cluster.nodes) * NODE_CPUS)
    record = {
        **REAL["app"],
        "id": identity,
        "user": job.user,
        "name": job.name,
        "queue": f"root.{job.queue}",
        "state": STATES[job.state],
        "finalStatus": "SUCCEEDED" if over else "UNDEFINED",
        "trackingUrl": f"http://{MASTER}:{port}/proxy/{identity}/",
        "clusterId": CLUSTER_ID,
        "startedTime": job.start * 1000,
        "launchTime": job.start * 1000 + 900 if job.tasks else 0,
        "finishedTime": NOW * 1000 if over else 0,
        "elapsedTime": (NOW - job.start) * 1000,
        "allocatedMB": -1 if over else held.mib,
        "allocatedVCores": -1 if over else held.cpus,
        "runningContainers": -1 if over else len(job.tasks),
        "queueUsagePercentage": round(percent * len(cluster.queues), 7),
        "clusterUsagePercentage": round(percent, 7),
        "resourceInfo": usage(REAL["app"]["resourceInfo"], [job]),
    }
    if job.tasks:
        master = container_record(job.tasks[0], port)
        record["amContainerLogs"] = master["containerLogsLink"]
        record["amHostHttpAddress"] = record["masterNodeId"] = master["nodeId"]
    return record


def with_capacities(template: Json, whole: Sum, share: float, held: Sum) -> Json:
    percent = 100 * held.cpus / whole.cpus
    shares = {
        "capacity": 100 * share,
        "usedCapacity": percent / share,
        "absoluteCapacity": 100 * share,
        "absoluteUsedCapacity": percent,
    }
    least = Sum(int(whole.cpus * share), int(whole.mib * share), int(whole.gpus * share))
    bounds = {"effectiveMinResource": resource(least), "effectiveMaxResource": resource(whole)}
    partition = template["capacities"]["queueCapacitiesByPartition"][0] | shares | bounds
    return template | shares | {"capacities": {"queueCapacitiesByPartition": [partition]}}


def user_record(user: str, jobs: list[Job]) -> Json:
    template = REAL["leaf"]["users"]["user"][0]
    return {
        **template,
        "username": user,
        "resourcesUsed": resource(held_by(jobs)),
        "resources": usage(template["resources"], jobs),
    }


def queue_record(name: str, jobs: list[Job], whole: Sum, share: float) -> Json:
    running, containers = sum(job.state == "running" for job in jobs), sum(len(job.tasks) for job in jobs)
    return with_capacities(REAL["leaf"], whole, share, held_by(jobs)) | {
        "queueName": name,
        "queuePath": f"root.{name}",
        "numApplications": len(jobs),
        "numActiveApplications": running,
        "numPendingApplications": len(jobs) - running,
        "numContainers": containers,
        "allocatedContainers": containers,
        "resourcesUsed": resource(held_by(jobs)),
        "resources": usage(REAL["leaf"]["resources"], jobs),
        "users": {"user": [user_record(*entry) for entry in group(jobs, lambda job: job.user).items()]},
    }


def scheduler(cluster: Cluster) -> Json:
    whole, share = capacity_of(cluster.nodes), 1 / len(cluster.queues)
    queues = [queue_record(name, jobs, whole, share) for name, jobs in cluster.jobs_by_queue().items()]
    root = with_capacities(REAL["root"], whole, 1, held_by(cluster.jobs)) | {"queues": {"queue": queues}}
    return {"scheduler": {"schedulerInfo": root}}


def metrics(cluster: Cluster) -> Json:
    """Only other exporters ask for this."""
    held, whole = held_by(cluster.jobs), capacity_of(cluster.nodes)
    states = Counter(job.state for job in cluster.jobs)
    zeroed = {key: 0 if type(value) is int else value for key, value in REAL["metrics"].items()}
    values = {
        "appsSubmitted": len(cluster.jobs),
        "appsCompleted": states["finished"],
        "appsPending": states["pending"],
        "appsRunning": states["running"],
        "totalMB": whole.mib,
        "allocatedMB": held.mib,
        "availableMB": whole.mib - held.mib,
        "totalVirtualCores": whole.cpus,
        "allocatedVirtualCores": held.cpus,
        "availableVirtualCores": whole.cpus - held.cpus,
        "containersAllocated": len(cluster.live_tasks()),
        "totalNodes": len(cluster.nodes),
        "activeNodes": len(cluster.nodes),
        "totalUsedResourcesAcrossPartition": resource(held),
        "totalClusterResourcesAcrossPartition": resource(whole),
    }
    return {"clusterMetrics": zeroed | values}


def listing(plural: str, records: list[Json]) -> Reply:
    return Reply({plural: {plural[:-1]: records} if records else {}})


def site(cluster: Cluster, port: int) -> Answer:
    nodes = {node.address: node for node in cluster.nodes}
    pages = {
        "info": Reply(REAL["info"]),
        "metrics": Reply(metrics(cluster)),
        "scheduler": Reply(scheduler(cluster)),
        "nodes": listing("nodes", [node_record(node, port) for node in cluster.nodes]),
    }

    @functools.cache
    def answer(address: str, target: str) -> Reply | None:
        url = urlsplit(target)
        if address != MASTER:
            records = [container_record(task, port) for task in nodes[address].tasks]
            return listing("containers", records) if url.path == "/ws/v1/node/containers" else None
        if url.path == "/ws/v1/cluster/apps":
            states = parse_qs(url.query).get("states", STATES.values())
            jobs = [job for job in cluster.jobs if STATES[job.state] in ",".join(states)]
            return listing("apps", [app_record(job, cluster, port) for job in jobs])
        return pages.get(url.path.removeprefix("/ws/v1/cluster/"))

    return answer


def expected(cluster: Cluster, workers: bool) -> list[totals.Total]:
    """Only the whole machine's CPU time bounds what containers use."""
    held = [add_up(node.tasks) for node in cluster.nodes]
    cpus = sum(max(0, each.cpus - machine_cpus(each)) for each in held)
    allocations = len({(task.job, task.node) for task in cluster.live_tasks()})
    return [
        *totals.of_any_scheduler(cluster),
        *totals.of_queues(cluster),
        *totals.idle(cpus, sum(each.mib - each.mib_used for each in held)),
        totals.Total("allocation_info", allocations if workers else 0, capped="allocation"),
    ]


@contextlib.contextmanager
def serve(shape: Shape) -> Iterator[Served]:
    cluster, server = generate(shape), Server(visit_path="/ws/v1/node/containers")
    source = {"type": "yarn", "urls": [server.url], "workers": {"enabled": shape.workers}}
    with server.answering(site(cluster, server.port)):
        rounds = "workers" if shape.workers else ""
        yield Served(source, expected(cluster, shape.workers), rounds, server.visits)
