"""A synthetic YARN cluster, with host exporters, in which a test says exactly who holds and uses what."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from support.clusters import Cluster
from support.clusters.yarn import API, CONTAINERS
from support.mock import MockServer, Route

CORES = 64
GIB_PER_CORE = 4
EPOCH = 1700000000000

HOSTILE_NAMES = [
    "<script>document.title='run'</script>",
    "\"'><img src=x onerror=document.title='run'>",
    "</table></style>&amp;{}",
    "\x1b[2J\x1b]0;title\x07\x9b31m",
    "two\r\nlines",
    "\u202egnp.exe",
    "=1+1",
    "+1",
    "-1",
    "@sum(a1)",
    'comma, "quote"; semicolon\\',
    "数据处理任务" * 4,
    "w" * 250,
]


@dataclass
class App:
    """One container, with GIB_PER_CORE to a core, of which it uses a quarter."""

    name: str
    user: str
    node: str
    cpus: int
    used: float | None  # None: its host exporter does not list it.
    queue: str = "root.batch"
    url: str = ""


USUAL_APPS = [
    App("train", "ml", "n1", 32, 2, "root.research", "http://rm.example/proxy/1"),
    App("nightly", "etl", "n1", 16, 15.5),
    App("notebook", "ml", "n2", 8, 0, "root.research"),
    App("backfill", "ops", "n2", 24, None),
]


def app_id(number: int) -> str:
    return f"application_{EPOCH}_{number:04}"


def _container_id(number: int) -> str:
    return f"container_{EPOCH}_{number:04}_01_000001"


def _mebibytes(cpus: int) -> int:
    return cpus * GIB_PER_CORE * 1024


def _application(number: int, app: App) -> dict[str, Any]:
    names = {"id": app_id(number), "name": app.name, "user": app.user, "queue": app.queue}
    held = {"allocatedVCores": app.cpus, "allocatedMB": _mebibytes(app.cpus)}
    return names | held | {"state": "RUNNING", "startedTime": EPOCH, "trackingUrl": app.url}


def _node(name: str, address: str, apps: dict[int, App]) -> dict[str, Any]:
    held = sum(app.cpus for app in apps.values())
    return {
        "id": f"{name}:8041",
        "nodeHostName": name,
        "nodeHTTPAddress": address,
        "state": "RUNNING",
        "usedResource": {"vCores": held, "memory": _mebibytes(held)},
        "availableResource": {"vCores": CORES - held, "memory": _mebibytes(CORES - held)},
    }


def _containers(apps: dict[int, App]) -> dict[str, Any]:
    containers = [
        {
            "id": _container_id(number),
            "state": "RUNNING",
            "totalVCoresNeeded": app.cpus,
            "totalMemoryNeededMB": _mebibytes(app.cpus),
        }
        for number, app in apps.items()
    ]
    return {"containers": {"container": containers}}


def _feed(apps: dict[int, App]) -> dict[str, Any]:
    workloads = [
        {"scheduler": "yarn", "allocation": app_id(number), "part": _container_id(number), "basis": "cgroup"}
        | {"cpu": app.used, "memory": _mebibytes(app.cpus) << 18}
        for number, app in apps.items()
        if app.used is not None
    ]
    return {"version": 1, "sampled_at": 1, "age": 0, "threads": CORES, "workloads": workloads}


@contextlib.contextmanager
def staged(apps: Sequence[App] = USUAL_APPS, empty_nodes: Sequence[str] = ("n3",)) -> Iterator[Cluster]:
    """Apps are numbered from 1. Nodes have CORES each."""
    numbered = dict(enumerate(apps, 1))
    routes: dict[str, Route] = {
        API + "info": {"clusterInfo": {"resourceManagerVersion": "3.4.2"}},
        API + "scheduler": {"scheduler": {"schedulerInfo": {}}},
        API + "apps": {"apps": {"app": [_application(number, app) for number, app in numbered.items()]}},
    }
    with contextlib.ExitStack() as stack:
        nodes = []
        for name in dict.fromkeys([*(app.node for app in apps), *empty_nodes]):
            own = {number: app for number, app in numbered.items() if app.node == name}
            manager = stack.enter_context(MockServer({CONTAINERS: _containers(own)}))
            nodes.append(_node(name, manager.address, own))
            routes[f"/{name}/usage"] = _feed(own)
        server = stack.enter_context(MockServer(routes | {API + "nodes": {"nodes": {"node": nodes}}}))
        source = {"type": "yarn", "cluster": "prod", "urls": [server.url]}
        yield Cluster(source | {"host_exporters": {"url": server.url + "/{node}"}}, server, API + "nodes")


def hostile() -> contextlib.AbstractContextManager[Cluster]:
    """Each of HOSTILE_NAMES is an app's name, its user and its queue; the first three are also nodes."""
    links = ["javascript:document.title='run'", "data:text/html,x", 'http://rm.example/"onclick="x']
    apps = [App(name, name, "n1", 2, 0, name, links[n % len(links)]) for n, name in enumerate(HOSTILE_NAMES)]
    return staged(apps, empty_nodes=HOSTILE_NAMES[:3])
