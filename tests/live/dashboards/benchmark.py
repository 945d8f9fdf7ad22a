"""Times each dashboard's queries, and the rules, on a large cluster with an hour of history.

From tests/, after `npm ci` in dashboards/generator: python -m live.dashboards.benchmark KIND
"""

import argparse
import contextlib
import signal
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import yaml

from bench.kinds import serve
from bench.probe import Process, scrape
from bench.shapes import Shape
from bench.totals import excerpt
from live.dashboards.history import RECEIVE_HISTORY, write_history
from live.dashboards.preview import ALL_ROWS, NAMES, open_preview
from support import wait_for
from support.exporter import Exporter, Settings
from support.page import Page
from support.prometheus import Prometheus, unpaced_rules

SCRAPE_SECONDS = 15
REPEATS = 5
TARGET = {"job": "cluster_exporter", "instance": "exporter"}


def mostly_measured(exporter: Exporter) -> bool:
    """On a busy machine, a few of the generator's workers answer too late."""
    time.sleep(5)
    page = excerpt(exporter.get("/metrics"), "scheduler_measured_ratio")
    return page.total("scheduler_measured_ratio", resource="cpu") > 0.9


def large_page(kind: str, nodes: int, jobs: int) -> Page:
    # A tenth of the generator's jobs have finished.
    shape = Shape(nodes=nodes, jobs=jobs * 10 // 9, tasks=jobs, workers=True)
    with serve(kind, shape) as served:
        source: Settings = served.source | {"cluster": "bench"}
        source[served.rounds] |= {"poll_interval": "20s", "timeout": "20s"}
        with Exporter(source, poll_interval="20s", timeout="120s", max_age="600s") as exporter:
            wait_for(lambda: mostly_measured(exporter), "the workers' readings", 300)
            page = exporter.scrape()
    # Only exactly measured jobs get a suggested request, so this makes that panel do its most.
    for labels, _ in page.series("job_info"):
        if "usage_basis" in labels:
            labels["usage_basis"] = "cgroup"
    return page


def finished_jobs(page: Page) -> Page:
    """A copy of every tenth job, under another id."""
    chosen = {labels["job_id"] for labels, _ in page.series("job_info")[::10]}
    copies = Page("")
    for family, series in page.families.items():
        copies.families[family] = [
            (labels | {"job_id": f"{labels['job_id']}-finished"}, value)
            for labels, value in series
            if labels.get("job_id") in chosen
        ]
    return copies


@contextlib.contextmanager
def with_history(page: Page, rules: Path) -> Iterator[tuple[Prometheus, range]]:
    """The hour ends in the future, so that the rules still find data once it is written."""
    end = int(time.time()) + 900
    times = range(end - 3600, end, SCRAPE_SECONDS)
    with Prometheus(
        rule_files=(rules,), interval=f"{SCRAPE_SECONDS}s", flags=[RECEIVE_HISTORY]
    ) as prometheus:
        write_history(prometheus.url, finished_jobs(page), TARGET, times[: len(times) // 2])
        write_history(prometheus.url, page, TARGET, times)
        yield prometheus, times


def cost_of(requests: list[str], process: Process) -> tuple[float, float]:
    """Seconds by the clock, and of Prometheus's CPU, when they are made one after another."""
    before = process.cpu_ms()
    seconds = sum(scrape(request).seconds for request in requests)
    return seconds, (process.cpu_ms() - before) / 1000


def report(name: str, costs: list[tuple[float, float]]) -> None:
    clock, cpu = (median(column) for column in zip(*costs, strict=True))
    print(f"{name:<16}{clock:>8.2f} s{cpu:>8.2f} CPU s", flush=True)


def time_dashboards(prometheus: Prometheus, times: range, page: Page) -> None:
    largest_job = max(page.series("job_allocated", resource="cpu"), key=lambda series: series[1])[0]["job_id"]
    with open_preview(prometheus.url, SCRAPE_SECONDS) as preview:
        requests = {
            name: preview.show(name, (times.start, times.stop), job_id=largest_job).requests for name in NAMES
        }
        for name in ("jobs", "finished"):
            shown = preview.show(name, (times.start, times.stop), rows=ALL_ROWS, finished_rows=ALL_ROWS)
            requests[f"{name}, all"] = shown.requests
    process = Process(prometheus.process.pid)
    for name, each in requests.items():
        report(name, [cost_of(each, process) for _ in range(REPEATS)])


def time_rules(prometheus: Prometheus, rules: Path) -> None:
    """Prometheus's own timing, which includes storing results and filling in each alert's text."""
    rules.write_text(yaml.safe_dump(unpaced_rules()))
    prometheus.process.send_signal(signal.SIGHUP)
    wait_for(lambda: prometheus.query("ALERTS"), "the first alerts", 120)
    process, costs = Process(prometheus.process.pid), []
    for _ in range(REPEATS):
        before = process.cpu_ms()
        time.sleep(SCRAPE_SECONDS)
        cpu = (process.cpu_ms() - before) / 1000
        costs.append((sum(group["evaluationTime"] for group in prometheus.api("rules")["groups"]), cpu))
    report("rules", costs)
    print(f"with {prometheus.query('count(ALERTS)')[0][1]:,.0f} alerts pending")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["mesos", "yarn"])
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--jobs", type=int, default=20_000)
    arguments = parser.parse_args()
    page = large_page(arguments.kind, arguments.nodes, arguments.jobs)
    print(f"{sum(map(len, page.families.values())):,} series", flush=True)
    with tempfile.NamedTemporaryFile() as rules, with_history(page, Path(rules.name)) as (prometheus, times):
        time_dashboards(prometheus, times, page)
        time_rules(prometheus, Path(rules.name))


if __name__ == "__main__":
    main()
