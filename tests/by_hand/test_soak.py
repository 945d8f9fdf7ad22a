"""Long runs. `pytest -s` prints the figures."""

import contextlib
import copy
import itertools
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import wait_for
from support.clusters.yarn import API, recorded, recording
from support.exporter import Exporter
from support.mock import MockServer


def footprint(exporter):
    folder = Path(f"/proc/{exporter.process.pid}")
    status = dict(
        line.split(":\t", 1) for line in (folder / "status").read_text().splitlines() if ":\t" in line
    )
    return {
        "KiB": int(status["VmRSS"].split()[0]),
        "threads": int(status["Threads"]),
        "files": len(list((folder / "fd").iterdir())),
    }


def test_ten_thousand_polls_of_a_churning_cluster_leave_it_flat():
    numbers = itertools.count()
    with recorded("3.4.2-idle") as cluster, MockServer() as hosts:
        nodes, apps = cluster.server.routes[API + "nodes"], recording("3.4.2-idle/apps.json")

        def new_nodes(_):
            changed = copy.deepcopy(nodes)
            for node in changed["nodes"]["node"]:
                node["id"] = node["nodeHostName"] = f"n{next(numbers) // 20}-{node['nodeHostName']}"
            return changed

        def new_apps(_):
            fresh = [
                apps["apps"]["app"][0] | {"id": f"app{(n := next(numbers))}", "user": f"u{n}"}
                for _ in range(5)
            ]
            return {"apps": {"app": apps["apps"]["app"] + fresh}}

        cluster.server.routes |= {API + "nodes": new_nodes, API + "apps": new_apps}
        source = cluster.source | {"host_exporters": {"url": hosts.url + "/{node}"}}
        with Exporter(source, {"type": "host"}, poll_interval="5ms") as exporter:

            def after(polls):
                exporter.wait(
                    lambda page: page.total("exporter_polls_total", source="yarn") >= polls, seconds=1800
                )
                return footprint(exporter)

            early, late = after(1000), after(11_000)
            assert len(exporter.scrape().series("job_info")) == 6
    print(early, late)
    assert late["KiB"] < early["KiB"] + 2048
    # A scrape or a round may be under way at either moment.
    assert late["threads"] <= early["threads"] + 2
    assert late["files"] <= early["files"] + 8


@contextlib.contextmanager
def resting_exporter():
    with (
        recorded("3.4.2-fair") as cluster,
        Exporter(cluster.source, poll_interval="1h", max_age="3h") as exporter,
    ):
        exporter.wait(lambda page: page.series("node_info"))
        yield exporter, cluster.server


def test_two_hundred_scrapers_for_a_minute():
    with resting_exporter() as (exporter, scheduler):
        asked, end = len(scheduler.requests), time.monotonic() + 60

        def scrape_until_the_end(_):
            count = 0
            while time.monotonic() < end:
                page = exporter.get("/metrics")
                assert b"cluster_job_tasks{" in page
                assert page.splitlines()[-1].startswith(b"process_start_time_seconds")
                count += 1
            return count

        with ThreadPoolExecutor(200) as pool:
            counts = list(pool.map(scrape_until_the_end, range(200)))
        print(sum(counts), "scrapes", footprint(exporter))
        assert min(counts) > 0
        assert len(scheduler.requests) == asked


def test_idle_and_dripping_clients_delay_no_scrape_and_are_dropped():
    with resting_exporter() as (exporter, _), contextlib.ExitStack() as stack:
        host, port = exporter.address.split(":")
        clients = [stack.enter_context(socket.create_connection((host, int(port)))) for _ in range(100)]
        done = threading.Event()
        stack.callback(done.set)

        def drip():
            while not done.wait(1):
                for client in clients[:50]:
                    with contextlib.suppress(OSError):
                        client.send(b"G")

        threading.Thread(target=drip).start()
        slowest = 0
        for _ in range(8):
            start = time.monotonic()
            exporter.get("/metrics")
            slowest = max(slowest, time.monotonic() - start)
            time.sleep(1)
        print(f"slowest scrape: {slowest:.3f} s")
        assert slowest < 1
        assert footprint(exporter)["threads"] > 100
        wait_for(lambda: footprint(exporter)["threads"] < 10, "the clients to be dropped")
