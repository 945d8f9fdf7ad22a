"""A mock host exporter on every node of a YuniKorn cluster, which knows no use of its own."""

import contextlib
import random
import time
from collections.abc import Iterator

from bench import totals
from bench.kinds import Served, yunikorn
from bench.model import NODE_CPUS, Node, add_up, generate
from bench.replies import Json, Reply
from bench.server import HANG, MASTER, Server
from bench.shapes import Shape
from support import MIB


def feed(node: Node) -> Json:
    now = time.monotonic()
    workloads = [
        {
            "scheduler": "kubernetes",
            "allocation": task.uuid,
            "part": "",
            "incarnation": str(task.job.start),
            "basis": "cgroup",
            "cpu_seconds": round(task.cpus_used * now, 6),
            "cpu": task.cpus_used,
            "memory": task.mib_used * MIB,
        }
        for task in node.tasks
    ]
    return {"version": 1, "sampled_at": now, "age": 0, "threads": NODE_CPUS, "workloads": workloads}


@contextlib.contextmanager
def serve(shape: Shape) -> Iterator[Served]:
    cluster, server = generate(shape), Server(visit_path="/usage")
    pages = yunikorn.pages_of(cluster)
    working = random.Random(shape.seed).sample(cluster.nodes, round(shape.nodes * (1 - shape.hanging)))
    nodes = {node.address: node for node in working}

    def answer(address: str, target: str) -> Reply | None:
        if address == MASTER:
            return pages.get(target)
        if address not in nodes:
            return HANG
        return Reply(feed(nodes[address]), compressible=False) if target == "/usage" else None

    measured = add_up(task for node in working for task in node.tasks)
    idle = totals.idle(measured.cpus - measured.cpus_used, measured.mib - measured.mib_used)
    source = {
        "type": "yunikorn",
        "urls": [server.url],
        "host_exporters": {"url": f"http://{{node}}:{server.port}"},
    }
    with server.answering(answer):
        yield Served(source, yunikorn.expected(cluster) + idle, "host_exporters", server.visits)
