"""Recorded Angel jobs behind a ResourceManager and its web proxy."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

from support import FIXTURES
from support.clusters import Cluster
from support.mock import MockServer, Reply

RECORDINGS = FIXTURES / "angel"
INFO, APPS = "/ws/v1/cluster/info", "/ws/v1/cluster/apps"


def page_path(job_id: str, page: str = "ProgressPage") -> str:
    return f"/proxy/{job_id}/" if page == "overview" else f"/proxy/{job_id}/angel/angel/{page}"


def add_job(proxy: MockServer, scenario: str) -> dict[str, Any]:
    """Serves a recording's pages, and returns the job's record with its tracking URL pointed at them."""
    app: dict[str, Any] = json.loads((RECORDINGS / scenario / "apps.json").read_text())["apps"]["app"][-1]
    app["trackingUrl"] = proxy.url + page_path(app["id"], "overview")
    for file in (RECORDINGS / scenario).glob("*.html"):
        page = file.stem.removesuffix("-500")
        reply = Reply(file.read_bytes(), 200 if page == file.stem else 500, {"Content-Type": "text/html"})
        proxy.routes[page_path(app["id"], page.replace("-", "/"))] = reply
    return app


def list_jobs(manager: MockServer, *apps: dict[str, Any]) -> None:
    manager.routes[INFO] = RECORDINGS / "info.json"
    manager.routes[APPS] = {"apps": {"app": list(apps)}}


@contextlib.contextmanager
def recorded() -> Iterator[Cluster]:
    with MockServer() as manager:
        list_jobs(manager, add_job(manager, "running"), add_job(manager, "retried"))
        yield Cluster({"type": "angel", "cluster": "training", "urls": [manager.url]}, manager, APPS)
