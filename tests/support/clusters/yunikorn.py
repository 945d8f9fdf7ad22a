"""YuniKorn 1.9.0's recorded replies, and a synthetic Kubernetes metrics API for their pods."""

import contextlib
import json
import time
from collections.abc import Iterator
from typing import Any

from support import FIXTURES
from support.clusters import Cluster
from support.mock import MockServer, Route

PARTITION = "/ws/v1/partition/default"
NODES, QUEUES, APPLICATIONS = f"{PARTITION}/nodes", f"{PARTITION}/queues", f"{PARTITION}/applications/active"
POD_METRICS, NODE_METRICS = "/apis/metrics.k8s.io/v1beta1/pods", "/apis/metrics.k8s.io/v1beta1/nodes"

# CPU and memory in use. The two placeholders are pause containers.
POD_USE = {
    "data/etl-driver": ("250m", "1Gi"),
    "data/etl-exec-1": ("2", "4Gi"),
    "ml/train-0": ("3900m", "12Gi"),
    "ml/tg-train-1-workers-b": ("0", "1Mi"),
    "ml/tg-train-1-workers-c": ("0", "1Mi"),
    "web/frontend": ("500m", "768Mi"),
    "web/besteffort": ("100m", "64Mi"),
}
NODE_USE = {
    "cpu-1": ("600m", "3Gi"),
    "cpu-2": ("2200m", "6Gi"),
    "gpu-1": ("4200m", "14Gi"),
    "drained-1": ("1500m", "2Gi"),
    "empty-1": ("100m", "1Gi"),
}


def routes(scenario: str = "busy") -> dict[str, Any]:
    """Parsed, so that a test can change them."""
    files = {
        "/ws/v1/clusters": "clusters",
        "/ws/v1/partitions": "partitions",
        NODES: "nodes",
        QUEUES: "queues",
        APPLICATIONS: "applications-active",
    }
    folder = FIXTURES / "yunikorn" / scenario
    return {path: json.loads((folder / f"{name}.json").read_text()) for path, name in files.items()}


def date_pods(nodes: list[dict[str, Any]], age_seconds: float) -> None:
    """Readings are checked against a pod's age, so the recording must not lie in the future."""
    for node in nodes:
        for pod in node.get("allocations", []):
            pod["allocationTime"] = int((time.time() - age_seconds) * 1e9)


def timestamp(age_seconds: float = 0) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - age_seconds))


def pod_metrics(path: str, *containers: tuple[str, str], **changes: Any) -> dict[str, Any]:
    namespace, name = path.split("/")
    return {
        "metadata": {"namespace": namespace, "name": name},
        "timestamp": timestamp(),
        "window": "15.021s",
        "containers": [{"usage": {"cpu": cpu, "memory": memory}} for cpu, memory in containers],
    } | changes


def node_metrics(name: str, cpu: str, memory: str) -> dict[str, Any]:
    usage = {"cpu": cpu, "memory": memory}
    return {"metadata": {"name": name}, "timestamp": timestamp(), "window": "20s", "usage": usage}


def metrics_routes() -> dict[str, Route]:
    return {
        POD_METRICS: lambda _: {"items": [pod_metrics(path, use) for path, use in POD_USE.items()]},
        NODE_METRICS: lambda _: {"items": [node_metrics(name, *use) for name, use in NODE_USE.items()]},
    }


@contextlib.contextmanager
def recorded() -> Iterator[Cluster]:
    replies = routes()
    date_pods(replies[NODES], age_seconds=3600)
    with MockServer(replies) as scheduler, MockServer(metrics_routes()) as api:
        source = {"type": "yunikorn", "cluster": "k8s", "urls": [scheduler.url]}
        yield Cluster(source | {"metrics_api": {"url": api.url}}, scheduler, NODES)
