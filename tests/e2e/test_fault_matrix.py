"""Every HTTP source against every fault. Each fault has a source of its own, all in one exporter."""

import contextlib
import copy
import importlib
import json
from collections import defaultdict
from pathlib import Path

import pytest

from support import BUILD
from support.exporter import Exporter, run
from support.faults import faults
from support.mock import MockServer
from support.page import Page

TYPES = ["angel", "mesos", "slurm", "yarn", "yunikorn"]
SLOW_FAULTS = ("hanging", "dripping")
# A sanitizer reserves terabytes of address space.
MEMORY_CAP = [] if BUILD.name in ("build-address", "build-thread") else ["prlimit", f"--as={1 << 30}"]


def recorded(source_type):
    return importlib.import_module(f"support.clusters.{source_type}").recorded()


def scheduler_alone(source):
    alone = {key: value for key, value in source.items() if key not in ("host_exporters", "metrics_api")}
    return alone | ({"workers": {"enabled": False}} if source["type"] in ("yarn", "mesos") else {})


def data_by_cluster(page):
    """All that the page says of each cluster, apart from the health of its source."""
    data = defaultdict(dict)
    for family, series in page.families.items():
        if family.startswith("cluster_") and not family.startswith(("cluster_source_", "cluster_exporter_")):
            for labels, value in series:
                rest = tuple(item for item in labels.items() if item[0] != "cluster")
                data[labels["cluster"]][family, rest] = value
    return data


@pytest.mark.parametrize("source_type", TYPES)
def test_a_fault_gives_no_data_or_old_data_and_passes(source_type):
    with recorded(source_type) as cluster, contextlib.ExitStack() as stack:
        good = cluster.server.routes[cluster.main_path]
        spoilers = faults(good)
        servers = {
            name: stack.enter_context(MockServer(cluster.server.routes)) for name in [*spoilers, "refused"]
        }
        common = scheduler_alone(cluster.source)
        if source_type == "angel":
            common["max_tasks"] = 0
        sources = [
            common
            | {
                "cluster": name,
                "urls": server.url,
                "max_age": "3s",
                "timeout": "3s" if name in SLOW_FAULTS else "60s",
            }
            for name, server in servers.items()
        ]
        control = common | {"cluster": "control", "timeout": "60s", "max_age": "5m"}
        exporter = stack.enter_context(Exporter(control, *sources, prefix=MEMORY_CAP, poll_interval="1s"))

        def all_whole(page):
            data = data_by_cluster(page)
            return data["control"] and all(data[name] == data["control"] for name in servers)

        truth = data_by_cluster(exporter.wait(all_whole, "all sources", 60))["control"]
        for name, route in spoilers.items():
            servers[name].routes[cluster.main_path] = route
        servers["refused"].stop()

        def all_gone(page):
            data, up = data_by_cluster(page), page.by("source_up", "cluster")
            failed = [name for name in servers if not up[name]]
            # A fault that began in mid-poll may have cost the last good poll a side request.
            kept = [(truth.get(key, value), value) for name in failed for key, value in data[name].items()]
            if not up["control"] or data["control"] != truth or any(true != shown for true, shown in kept):
                pytest.fail(f"wrong data on the page:\n{page.text}")
            return len(failed) == len(servers) and not any(data[name] for name in servers)

        page = exporter.wait(all_gone, "every spoilt source to be down, with its data gone", 60)
        for name, reason in {
            "gzip bomb": "limit",
            "endless nesting": "limit",
            "401": "auth",
            "refused": "connect",
        }.items():
            assert page.value("source_poll_errors_total", cluster=name, reason=reason), name
        for name, server in servers.items():
            assert any(
                f"cluster {name}: down" in line and server.address in line
                for line in exporter.log().splitlines()
            ), name
            server.routes[cluster.main_path] = good
        servers["refused"].start()
        exporter.wait(
            lambda page: all_whole(page) and page.total("source_up") == len(servers) + 1, "recovery", 60
        )


def field_paths(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if inner is not None:
                yield (*path, key)
                yield from field_paths(inner, (*path, key))


def with_wrong_type(document, path):
    holder = changed = copy.copy(document)
    for key in path[:-1]:
        holder[key] = copy.copy(holder[key])
        holder = holder[key]
    holder[path[-1]] = "x" if isinstance(holder[path[-1]], bool) else True
    return changed


def mutations(routes):
    """For each field of each JSON reply, named by its last two keys, the reply with that field spoilt."""
    for route, reply in routes.items():
        if isinstance(reply, Path) and reply.suffix == ".json":
            reply = json.loads(reply.read_bytes())
        seen = set()
        for path in field_paths(reply):
            name = tuple(key if isinstance(key, str) else "[]" for key in path[-2:])
            if name not in seen:
                seen.add(name)
                yield route, path, with_wrong_type(reply, path)


@pytest.mark.parametrize("source_type", TYPES)
def test_a_wrong_type_in_any_field_is_reported_or_changes_nothing(source_type):
    with recorded(source_type) as cluster, MockServer() as server:
        cases = {"control": cluster.server.routes}
        for route, path, reply in mutations(cluster.server.routes):
            cases[f"{route} {path}"[-200:]] = cluster.server.routes | {route: reply}
        sources = []
        for number, (name, routes) in enumerate(cases.items()):
            server.routes |= {f"/{number}{route}": reply for route, reply in routes.items()}
            sources.append(
                scheduler_alone(cluster.source) | {"cluster": name, "urls": f"{server.url}/{number}"}
            )
        result = run("once", settings={"sources": sources, "timeout": "100s"})
    assert result.returncode in (0, 1), result.stderr[-2000:]
    page = Page(result.stdout)
    data = data_by_cluster(page)
    assert len(page.series("source_up")) == len(cases) > 20
    reported = {
        labels["cluster"] for labels, up in page.series("source_up") + page.series("source_part_up") if not up
    }
    reported |= set(page.by("source_skipped_records", "cluster"))
    assert data["control"]
    assert "control" not in reported
    assert len(reported) > 5

    wrong = []
    for name in cases:
        if name not in reported and data[name] != data["control"]:
            wrong.append((name, "silently changed", sorted(data[name].items() ^ data["control"].items())[:2]))
        for key, value in data[name].items():
            truth = data["control"].get(key, value)
            # Sums lose what a skipped record held; a figure of one node, job or task must not.
            own_figure = key[0].startswith(
                ("cluster_node_", "cluster_job_", "cluster_allocation_", "cluster_task_")
            )
            if (own_figure and value == 0 != truth) or ("idle" in key[0] and value > truth):
                wrong.append((name, key, value, truth))
    assert not wrong, "\n".join(map(str, wrong[:30]))
