"""How large a generated cluster is, and in which direction."""

from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Shape:
    nodes: int
    jobs: int  # Of ten, seven run, two wait and one is over.
    tasks: int | None = None  # Unset: as many to a job as is usual for the kind.
    more_pending: int = 0
    queues: int = 20
    name_length: int = 0  # Names of jobs, users and queues are padded to this.
    sources: int = 1  # How many times over one exporter reads the cluster.
    workers: bool = False  # Whether each NodeManager or agent is asked too.
    hanging: float = 0  # The share of host exporters that take a request and never answer.
    seed: int = 1


# Each grows with the nodes, so that two sizes show whether cost is linear. At 10,000 nodes these are one
# job of 100,000 tasks, 5,000 queues and 100,000 pending jobs.
SHAPES: dict[str, Callable[[Shape], Shape]] = {
    "usual": lambda shape: shape,
    "one-job": lambda shape: replace(shape, jobs=1, tasks=10 * shape.nodes),
    "many-queues": lambda shape: replace(shape, queues=max(1, shape.nodes // 2)),
    "many-pending": lambda shape: replace(shape, more_pending=10 * shape.nodes),
    "long-names": lambda shape: replace(shape, name_length=240),
    "twenty-sources": lambda shape: replace(shape, sources=20),
}


def shape_of(name: str, nodes: int, *, workers: bool = False, hanging: float = 0, seed: int = 1) -> Shape:
    return SHAPES[name](Shape(nodes=nodes, jobs=nodes, workers=workers, hanging=hanging, seed=seed))
