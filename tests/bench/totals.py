"""What a page must add up to before its cost is worth reporting."""

import math
import re
from dataclasses import dataclass, field

from bench.model import Cluster, Sum, add_up, asked_by, capacity_of
from support import MIB
from support.page import Labels, Page


@dataclass
class Total:
    """The sum of a family's series that have these labels."""

    family: str  # Without `cluster_`.
    value: float
    labels: Labels = field(default_factory=dict)
    tolerance: float = 1e-6  # Relative.
    capped: str = ""  # For an `_info` family, the kind of record whose omitted ones count too.


def amounts(family: str, total: Sum, **labels: str) -> list[Total]:
    values = {"cpu": total.cpus, "memory": total.mib * MIB, "gpu": total.gpus}
    return [Total(family, value, labels | {"resource": name}) for name, value in values.items()]


def idle(cpus: float, mib: int, family: str = "scheduler_idle_allocated") -> list[Total]:
    """CPU rates come from counters that are rounded, as real ones are."""
    return [Total(family, cpus, {"resource": "cpu"}, 0.01), Total(family, mib * MIB, {"resource": "memory"})]


def of_any_scheduler(cluster: Cluster) -> list[Total]:
    held = add_up(cluster.live_tasks())
    return [
        Total("node_info", len(cluster.nodes)),
        Total("job_info", len(cluster.active_jobs()), capped="job"),
        *amounts("scheduler_capacity", capacity_of(cluster.nodes)),
        *amounts("scheduler_allocated", held),
        *amounts("node_allocated", held),
        *amounts("user_allocated", held),
    ]


def of_queues(cluster: Cluster) -> list[Total]:
    return [
        *amounts("queue_allocated", add_up(cluster.live_tasks()), leaf="true"),
        *amounts("scheduler_pending", asked_by(cluster.jobs)),
    ]


def excerpt(page: bytes, *families: str) -> Page:
    """Only these families, because parsing a million series in Python would take most of a run."""
    pattern = f"\n(cluster_(?:{'|'.join(families)})\\{{.*)".encode()
    return Page(b"".join(line + b"\n" for line in re.findall(pattern, page)).decode())


def mismatches(text: bytes, clusters: list[str], totals: list[Total]) -> list[str]:
    totals = [Total("source_up", 1), Total("source_skipped_records", 0), *totals]
    page = excerpt(text, "source_omitted_records", *{total.family for total in totals})
    wrong = []
    for cluster in clusters:
        for total in totals:
            found = page.total(total.family, cluster=cluster, **total.labels)
            if total.capped:
                found += page.total("source_omitted_records", cluster=cluster, record=total.capped)
            if not math.isclose(found, total.value, rel_tol=total.tolerance):
                wrong.append(f"{cluster}: {total.family} {total.labels} is {found}, not {total.value}")
    return wrong
