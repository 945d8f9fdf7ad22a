"""YuniKorn 1.9 with one partition. A task is a pod."""

import contextlib
import uuid
from collections.abc import Iterator

from bench import totals
from bench.kinds import Served
from bench.model import Cluster, Job, Node, Sum, Task, add_up, asked_by, capacity_of, generate, held_by
from bench.replies import Json, Reply, templates
from bench.server import Server
from bench.shapes import Shape
from support import MIB

REAL = templates("yunikorn")
PODS_PER_NODE = 110


def resource(total: Sum, pods: int) -> Json:
    amounts = {
        "memory": total.mib * MIB,
        "nvidia.com/gpu": total.gpus,
        "pods": pods,
        "vcore": total.cpus * 1000,
    }
    return {name: amount for name, amount in amounts.items() if amount}


def pod(job: Job, key: str, number: int, size: Sum) -> Json:
    """Each label of a pod is repeated as a tag."""
    tags = {
        "kubernetes.io/label/app": job.name.partition("-")[0],
        "kubernetes.io/label/applicationId": job.name,
        "kubernetes.io/label/queue": f"root.{job.queue}",
        "kubernetes.io/meta/namespace": job.queue,
        "kubernetes.io/meta/podName": f"{job.name}-{number}",
    }
    return {
        "allocationKey": key,
        "allocationTags": tags,
        "requestTime": job.start * 10**9,
        "resource": resource(size, 1),
        "applicationId": job.name,
    }


def allocation_record(task: Task) -> Json:
    placed = {"allocationTime": task.job.start * 10**9, "nodeId": task.node.address}
    return {**REAL["allocation"], **pod(task.job, task.uuid, task.number, add_up([task])), **placed}


def node_record(node: Node) -> Json:
    held, whole = add_up(node.tasks), capacity_of([node])
    free = Sum(whole.cpus - held.cpus, whole.mib - held.mib, whole.gpus - held.gpus)
    return {
        **REAL["node"],
        "nodeID": node.address,
        "attributes": REAL["node"]["attributes"] | {"si.io/hostname": node.address},
        "capacity": resource(whole, PODS_PER_NODE),
        "allocated": resource(held, len(node.tasks)),
        "available": resource(free, PODS_PER_NODE - len(node.tasks)),
        "allocations": [allocation_record(task) for task in node.tasks],
    }


def allocated(jobs: list[Job]) -> Json:
    return resource(held_by(jobs), sum(len(job.tasks) for job in jobs))


def pending(jobs: list[Job]) -> Json:
    return resource(asked_by(jobs), sum(job.state == "pending" for job in jobs))


def application_record(job: Job) -> Json:
    record = {
        **REAL["application"],
        "applicationID": job.name,
        "usedResource": allocated([job]),
        "maxUsedResource": allocated([job]),
        "queueName": f"root.{job.queue}",
        "submissionTime": job.start * 10**9,
        "user": job.user,
    }
    if job.tasks:
        return record | {
            "startTime": job.start * 1000,
            "allocations": list(map(allocation_record, job.tasks)),
        }
    return record | {
        "applicationState": "Accepted",
        "startTime": -62135596800000,
        "pendingResource": pending([job]),
        "requests": [REAL["request"] | pod(job, str(uuid.UUID(int=job.index)), 1, asked_by([job]))],
    }


def queue_record(template: Json, path: str, jobs: list[Job]) -> Json:
    return template | {
        "queuename": path,
        "allocatedResource": allocated(jobs),
        "pendingResource": pending(jobs),
    }


def pages_of(cluster: Cluster) -> dict[str, Reply]:
    jobs, whole = (
        cluster.active_jobs(),
        resource(capacity_of(cluster.nodes), PODS_PER_NODE * len(cluster.nodes)),
    )
    leaves = [
        queue_record(REAL["leaf"], f"root.{name}", own) for name, own in cluster.jobs_by_queue().items()
    ]
    partition = {
        "capacity": {"capacity": whole, "usedCapacity": allocated(jobs)},
        "totalNodes": len(cluster.nodes),
    }
    documents = {
        "clusters": REAL["clusters"],
        "partitions": [REAL["partition"] | partition],
        "partition/default/nodes": [node_record(node) for node in cluster.nodes],
        "partition/default/queues": queue_record(REAL["root"], "root", jobs)
        | {"maxResource": whole, "children": leaves},
        "partition/default/applications/active": [application_record(job) for job in jobs],
    }
    return {f"/ws/v1/{path}": Reply(document) for path, document in documents.items()}


def expected(cluster: Cluster) -> list[totals.Total]:
    pods = totals.Total("allocation_info", len(cluster.live_tasks()), capped="allocation")
    return [*totals.of_any_scheduler(cluster), *totals.of_queues(cluster), pods]


@contextlib.contextmanager
def serve(shape: Shape) -> Iterator[Served]:
    cluster, server = generate(shape), Server()
    pages = pages_of(cluster)
    with server.answering(lambda _address, target: pages.get(target)):
        yield Served({"type": "yunikorn", "urls": [server.url]}, expected(cluster))
