"""A seeded cluster in no scheduler's words."""

from __future__ import annotations

import random
import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from bench.shapes import Shape

NOW = int(time.time())
NODE_CPUS, NODE_MIB, MIB_PER_CPU = 64, 262_144, 3072
PENDING_CPUS = 8  # What each waiting job asks for.

Key = TypeVar("Key")
Item = TypeVar("Item")


@dataclass(eq=False)
class Node:
    index: int
    gpus: int
    tasks: list[Task] = field(default_factory=list)

    @property
    def address(self) -> str:
        """A loopback address of its own, which is also its name."""
        block, last = divmod(self.index, 250)
        return f"127.{100 + block // 250}.{block % 250}.{last + 1}"


@dataclass(eq=False)
class Job:
    index: int
    state: str  # running, pending or finished
    name: str
    user: str
    queue: str
    start: int
    tasks: list[Task] = field(default_factory=list)


@dataclass(eq=False)
class Task:
    """A container, task or pod. Those of a finished job are in no node's list."""

    uuid: str
    number: int  # From 1, within its job.
    job: Job
    node: Node
    cores: range
    gpus: range
    cpus_used: float
    mib_used: int


@dataclass
class Sum:
    cpus: int = 0
    mib: int = 0
    gpus: int = 0
    cpus_used: float = 0
    mib_used: int = 0


@dataclass
class Cluster:
    nodes: list[Node]
    jobs: list[Job]
    queues: list[str]

    def live_tasks(self) -> list[Task]:
        return [task for node in self.nodes for task in node.tasks]

    def active_jobs(self) -> list[Job]:
        return [job for job in self.jobs if job.state != "finished"]

    def jobs_by_queue(self) -> dict[str, list[Job]]:
        return {queue: [] for queue in self.queues} | group(self.active_jobs(), lambda job: job.queue)


def group(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def add_up(tasks: Iterable[Task]) -> Sum:
    total = Sum()
    for task in tasks:
        total.cpus += len(task.cores)
        total.gpus += len(task.gpus)
        total.cpus_used += task.cpus_used
        total.mib_used += task.mib_used
    total.mib = total.cpus * MIB_PER_CPU
    total.cpus_used = round(total.cpus_used, 2)
    return total


def held_by(jobs: Iterable[Job]) -> Sum:
    return add_up(task for job in jobs if job.state == "running" for task in job.tasks)


def asked_by(jobs: Iterable[Job]) -> Sum:
    cpus = PENDING_CPUS * sum(job.state == "pending" for job in jobs)
    return Sum(cpus, cpus * MIB_PER_CPU)


def capacity_of(nodes: list[Node]) -> Sum:
    return Sum(len(nodes) * NODE_CPUS, len(nodes) * NODE_MIB, sum(node.gpus for node in nodes))


def _new_job(rng: random.Random, index: int, shape: Shape, queues: list[str]) -> Job:
    state = {7: "pending", 8: "pending", 9: "finished"}.get(index % 10, "running")
    name = f"{rng.choice(['etl', 'train', 'report', 'simulate'])}-{rng.getrandbits(40):010x}"
    return Job(
        index=index,
        state=state if index < shape.jobs else "pending",
        name=name.ljust(shape.name_length, "n"),
        user=f"user{rng.randrange(200):03}".ljust(shape.name_length, "u"),
        queue=rng.choice(queues),
        start=NOW - rng.randrange(3600, 86_400),
    )


def _place(rng: random.Random, job: Job, node: Node, widest: int) -> None:
    first_core, first_gpu = (node.tasks[-1].cores.stop, node.tasks[-1].gpus.stop) if node.tasks else (0, 0)
    cores = range(first_core, min(first_core + rng.randint(1, widest), NODE_CPUS))
    task = Task(
        uuid=str(uuid.UUID(int=rng.getrandbits(128), version=4)),
        number=len(job.tasks) + 1,
        job=job,
        node=node,
        cores=cores,
        gpus=range(first_gpu, min(first_gpu + rng.randint(0, 1), node.gpus)),
        cpus_used=round(len(cores) * rng.choice([0.0, rng.random(), rng.uniform(0.8, 1)]), 2),
        mib_used=int(len(cores) * MIB_PER_CPU * rng.uniform(0.05, 0.95)),
    )
    job.tasks.append(task)
    node.tasks.append(task)


def generate(shape: Shape, tasks_per_job: int = 10) -> Cluster:
    """Nodes have 64 CPUs, about two thirds of them allocated; every tenth node has 4 GPUs."""
    rng = random.Random(shape.seed)
    nodes = [Node(index, 0 if index % 10 else 4) for index in range(shape.nodes)]
    queues = [f"team{number:02}".ljust(shape.name_length, "q") for number in range(shape.queues)]
    jobs = [_new_job(rng, index, shape, queues) for index in range(shape.jobs + shape.more_pending)]
    tasks = shape.tasks or shape.jobs * tasks_per_job
    widest = max(1, min(NODE_CPUS, round(1.3 * shape.nodes * NODE_CPUS / tasks)))
    running, roomy = [job for job in jobs if job.state == "running"], list(nodes)
    for number in range(tasks):
        if not roomy:
            break
        node = rng.choice(roomy)
        _place(rng, running[number] if number < len(running) else rng.choice(running), node, widest)
        if node.tasks[-1].cores.stop == NODE_CPUS:
            roomy.remove(node)
    for job in jobs:
        if job.state == "running" and not job.tasks:
            job.state = "pending"
        for _ in range(tasks_per_job if job.state == "finished" else 0):
            _place(rng, job, Node(rng.randrange(shape.nodes), 0), widest)
    return Cluster(nodes, jobs, queues)
