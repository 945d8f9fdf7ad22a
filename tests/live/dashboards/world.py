"""Every source's recorded cluster, read by real exporters that a real Prometheus scrapes."""

import contextlib
import copy
import importlib
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from live.dashboards.history import RECEIVE_HISTORY, write_history
from live.dashboards.preview import Preview, Shown, open_preview
from support import wait_for
from support.clusters import Cluster, mesos
from support.exporter import Exporter
from support.mock import MockServer
from support.page import Page
from support.prometheus import Prometheus, scrape_job, unpaced_rules

# The host source watches the Slurm cluster's node, so that one machine is seen twice.
CLUSTERS = {
    "angel": "hadoop",
    "host": "hpc",
    "hyperqueue": "hq",
    "mesos": "mesos",
    "slurm": "hpc",
    "yarn": "hadoop",
    "yunikorn": "k8s",
}
HISTORY_STEP = 15


@dataclass
class World:
    prometheus: Prometheus
    preview: Preview
    exporters: int
    now: int

    def show(
        self, name: str, source: str, ago: tuple[int, int] = (2700, 0), **chosen: str | list[str]
    ) -> Shown:
        span = (self.now - ago[0], self.now - ago[1])
        return self.preview.show(name, span, **{"cluster": CLUSTERS[source], "source": source} | chosen)

    def add_series(self, lines: Iterable[str], ago: int = 0) -> None:
        """For a case that no recording has."""
        write_history(self.prometheus.url, Page("".join(f"{line}\n" for line in lines)), {}, [self.now - ago])


def _measured(page: Page) -> bool:
    """Rates need two samples."""
    sources = {labels["source"] for labels, _ in page.series("node_idle_allocated", resource="cpu")}
    everything_up = page.total("source_up") == len(CLUSTERS)
    return (
        everything_up
        and sources == set(CLUSTERS) - {"angel"}
        and bool(page.series("job_used", source="mesos", resource="cpu"))
    )


@contextlib.contextmanager
def _with_work_that_ends(cluster: Cluster) -> Iterator[None]:
    """Mesos lists one more framework, and one more of Marathon's tasks, until the block ends."""
    assert cluster.server
    usual: Any = cluster.server.routes["/state"]
    state = copy.deepcopy(usual)
    nightly = [mesos.task("report.1", "agent3", mesos.resources(6, 2048))]
    state["frameworks"].append(mesos.framework("fw-0000", nightly, name="nightly"))
    state["frameworks"][0]["tasks"].append(mesos.task("migrate.1", "agent3", mesos.resources(0.5, 512)))
    cluster.server.routes["/state"] = state
    yield
    cluster.server.routes["/state"] = usual


@contextlib.contextmanager
def open_world(exporter_count: int) -> Iterator[World]:
    with contextlib.ExitStack() as stack:
        clusters: dict[str, Cluster] = {
            source: stack.enter_context(importlib.import_module(f"support.clusters.{source}").recorded())
            for source in CLUSTERS
        }
        sources = [clusters[source].source | {"cluster": name} for source, name in CLUSTERS.items()]
        sources.append({"type": "yarn", "cluster": "broken", "urls": [stack.enter_context(MockServer()).url]})
        with contextlib.ExitStack() as running:
            with _with_work_that_ends(clusters["mesos"]):
                exporters = [
                    running.enter_context(Exporter(*sources, poll_interval="1s"))
                    for _ in range(exporter_count)
                ]
                pages = [exporter.wait(_measured, seconds=60) for exporter in exporters]
            for exporter in exporters:
                exporter.wait(lambda page: _measured(page) and not page.series("job_info", name="nightly"))

            job = scrape_job(*(exporter.address for exporter in exporters))
            rules = Path(stack.enter_context(tempfile.NamedTemporaryFile()).name)
            rules.write_text(yaml.safe_dump(unpaced_rules()))
            prometheus = stack.enter_context(
                Prometheus(job, rule_files=(rules,), interval="2s", flags=[RECEIVE_HISTORY])
            )
            scraped = f"count(sum_over_time(up[1m]) >= 3) == {exporter_count}"
            wait_for(lambda: prometheus.query(scraped), "three scrapes", 90)
            now = int(time.time())

        # As if earlier exporters had seen the same, until just before Prometheus stops looking back.
        past = range(now - 301, now - 3000, -HISTORY_STEP)[::-1]
        for number, page in enumerate(pages):
            write_history(
                prometheus.url, page, {"job": "cluster_exporter", "instance": f"earlier-{number}"}, past
            )
        yield World(
            prometheus, stack.enter_context(open_preview(prometheus.url, HISTORY_STEP)), exporter_count, now
        )
