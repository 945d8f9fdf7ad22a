"""A long run on synthetic replies. `pytest -s` prints the figures."""

import itertools
from pathlib import Path

from support import MIB
from support.clusters.mesos import (
    Site,
    agent,
    container,
    framework,
    master_routes,
    master_state,
    resources,
    task,
)
from support.exporter import Exporter


def resident_bytes(exporter):
    status = Path(f"/proc/{exporter.process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) * 1024


def test_agents_frameworks_and_roles_that_churn_leave_memory_flat():
    polls = itertools.count()
    with Site() as site:
        agents = site.serve({"/containers": lambda _: [container("f", f"t{n}", 1, 64) for n in range(20)]})

        def state(_):
            """Each agent lives for ten polls, and each framework for one."""
            poll = next(polls)
            hosts = [f"a{poll // 10}-{n}" for n in range(3)]
            tasks = [task(f"t{poll}-{host}", host, resources(1, 64)) for host in hosts]
            return master_state(
                [agent(host, resources(8, 1024), pid=f"slave(1)@{agents.address}") for host in hosts],
                [framework(each["id"], [each], role=each["id"], user=each["id"]) for each in tasks],
            )

        master = site.serve(master_routes({}) | {"/state": state})
        with Exporter(
            {"type": "mesos", "cluster": "c", "urls": [master.url]}, poll_interval="5ms"
        ) as exporter:

            def after(count):
                page = exporter.wait(lambda page: page.total("exporter_polls_total") >= count, seconds=900)
                assert [len(page.series(f"{each}_info")) for each in ("node", "job", "queue")] == [3, 3, 3]
                return resident_bytes(exporter)

            early, late = after(500), after(5000)
    print(early, late, len(agents.requests))
    assert len(agents.requests) > 1000
    assert late < early + 2 * MIB
