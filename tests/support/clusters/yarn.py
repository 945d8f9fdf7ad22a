"""Serves recorded YARN replies."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

from support import FIXTURES
from support.clusters import Cluster
from support.mock import MockServer, Route

RECORDINGS = FIXTURES / "yarn"
API = "/ws/v1/cluster/"
CONTAINERS = "/ws/v1/node/containers"


def recording(name: str) -> Any:
    return json.loads((RECORDINGS / name).read_bytes())


@contextlib.contextmanager
def serving(folder: str, **replaced: Route) -> Iterator[tuple[Cluster, dict[str, MockServer]]]:
    """The cluster, and its NodeManagers by short host name; they are asked only if they were recorded."""
    routes: dict[str, Route] = {
        API + name: RECORDINGS / folder / f"{name}.json" for name in ("info", "scheduler", "apps")
    }
    nodes = recording(f"{folder}/nodes.json")
    with contextlib.ExitStack() as stack:
        managers = {}
        for node in nodes["nodes"]["node"]:
            host = node["nodeHostName"].partition(".")[0]
            containers = RECORDINGS / folder / f"nm{host[1:]}-containers.json"
            if containers.exists() and "nodes" not in replaced:
                managers[host] = stack.enter_context(MockServer({CONTAINERS: containers}))
                node["nodeHTTPAddress"] = managers[host].address
        routes[API + "nodes"] = nodes
        server = stack.enter_context(
            MockServer(routes | {API + name: route for name, route in replaced.items()})
        )
        source = {
            "type": "yarn",
            "cluster": "hadoop",
            "urls": [server.url],
            "workers": {"enabled": bool(managers)},
        }
        yield Cluster(source, server, API + "nodes"), managers


@contextlib.contextmanager
def recorded(folder: str = "3.4.2-busy", **replaced: Route) -> Iterator[Cluster]:
    with serving(folder, **replaced) as (cluster, _):
        yield cluster
