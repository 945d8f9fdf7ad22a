"""A mock slurmrestd, and the recorded Slurm cluster."""

import contextlib
import json
import time
from collections.abc import Iterator
from typing import Any

from support import FIXTURES, MIB
from support.clusters import Cluster
from support.mock import MockServer, Request, Route

RECORDINGS = FIXTURES / "slurm"


def routes(version: int, **lists: Route) -> dict[str, Route]:
    return {f"/slurm/v0.0.{version}/{name}": reply for name, reply in lists.items()}


def source(server: MockServer, **settings: Any) -> dict[str, Any]:
    return {"type": "slurm", "cluster": "hpc", "urls": [server.url], **settings}


def recording(situation: str, job_age_seconds: int = 3600) -> dict[str, Route]:
    """The routes of one recorded situation, with its jobs started that long ago."""
    jobs = json.loads((RECORDINGS / f"{situation}-jobs.json").read_text())
    for job in jobs["jobs"]:
        if job["job_state"] != "PENDING":
            job["start_time"] = int(time.time()) - job_age_seconds
    nodes = RECORDINGS / f"{situation}-nodes.json"
    return routes(38, nodes=nodes, jobs=jobs, partitions=RECORDINGS / "busy-partitions.json")


def _usage(_: Request) -> dict[str, Any]:
    """A synthetic host exporter's feed, true to what the jobs did: job 3 spins and the others sleep."""
    now = time.monotonic()
    common = {"scheduler": "slurm", "basis": "cgroup", "memory": 50 * MIB, "cpu": 0, "cpu_seconds": 0}
    own: dict[str, dict[str, float]] = {
        "3": {"cpu": 1, "cpu_seconds": now},
        "4": {"gpus": 1, "gpu": 0, "gpu_seconds": 0},
    }
    workloads = [{**common, "allocation": job, **own.get(job, {})} for job in "23467"]
    return {"version": 1, "run": 1, "sampled_at": now, "age": 0, "threads": 16, "workloads": workloads}


@contextlib.contextmanager
def recorded() -> Iterator[Cluster]:
    """One node whose jobs have held 12 of its 16 CPUs for an hour. Its host exporter finds 11 idle."""
    with MockServer(recording("busy")) as server, MockServer({"/n01/usage": _usage}) as host:
        entry = source(server, host_exporters={"url": host.url + "/{node}"})
        yield Cluster(entry, server, "/slurm/v0.0.38/nodes")
