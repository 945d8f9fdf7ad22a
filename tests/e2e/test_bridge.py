"""A scheduler's allocations joined to what host exporters measured, through a feed that the test writes."""

import contextlib
import json
import urllib.error

import pytest
import yaml

from support import MIB, ROOT, wait_for
from support.clusters.yarn import API, recorded, recording
from support.exporter import Exporter, once
from support.mock import MockServer, Reply
from support.prometheus import Prometheus

N1, N2 = "n1.example.org", "n2.example.org"
APP = recording("3.4.2-idle/apps.json")["apps"]["app"][0]["id"]


def containers(number):
    return recording(f"3.4.2-idle/nm{number}-containers.json")["containers"]["container"]


def feed(number, cpu, seconds=100.0, at=1000.0, **changes):
    """Every container of that node uses `cpu` threads of 2, and 100 MiB."""
    use = {"scheduler": "yarn", "allocation": APP, "basis": "process", "cpu": cpu, "cpu_seconds": seconds}
    workloads = [use | {"part": container["id"], "memory": 100 * MIB} for container in containers(number)]
    return {"version": 1, "sampled_at": at, "age": 1, "threads": 2, "workloads": workloads} | changes


@contextlib.contextmanager
def bridged(n1, n2, **replaced):
    """The recorded sleeper holds 6 vcores of 8 in one container on n1, and 7 in two on n2."""
    with (
        recorded("3.4.2-idle", **replaced) as cluster,
        MockServer({f"/{N1}/usage": n1, f"/{N2}/usage": n2}) as hosts,
    ):
        cluster.source["host_exporters"] = {"url": hosts.url + "/{node}"}
        yield cluster, hosts


def page_of(n1, n2):
    with bridged(n1, n2) as (cluster, _):
        return once(cluster.source)


def test_measured_threads_become_vcores_and_replace_the_schedulers_figures():
    page = page_of(feed(1, 1.0), feed(2, 0.25))
    for family in ("allocation_used", "node_used"):
        assert page.by(family, "node", resource="cpu") == {N1: 4, N2: 2}
    assert page.by("node_idle_allocated", "node", resource="cpu") == {N1: 2, N2: 5}
    assert page.by("job_used", "resource") == {"cpu": 6, "memory": 300 * MIB}
    assert page.by("user_idle_allocated", "resource") == {"cpu": 7, "memory": (8704 - 300) * MIB}
    assert (
        page.labels("job_info")["usage_basis"]
        == page.labels("node_info", node=N1)["usage_basis"]
        == "process"
    )
    assert page.value("source_part_up", part="host_exporters") == 1


def test_a_container_with_no_reading_counts_as_busy():
    partial = feed(2, 0)
    large = next(each["id"] for each in containers(2) if each["totalVCoresNeeded"] == 6)
    partial["workloads"] = [each for each in partial["workloads"] if each["part"] != large]
    page = page_of(feed(1, 0), partial)
    assert page.by("allocation_idle_allocated", "node", resource="cpu") == {N1: 6, N2: 1}
    assert page.value("job_idle_allocated", resource="cpu") == 7
    assert not page.series("job_used")
    assert page.value("scheduler_measured_ratio", resource="cpu") == 6 / 13


UNUSABLE = {
    "silent": lambda _: None,
    "withdrawn": Reply(b"", 503),
    "stale": feed(2, 0, age=3600),
    "unknown version": feed(2, 0, version=2),
    "negative": feed(2, -1),
    "wrong type": feed(2, "0"),
    "not json": "<html>",
}


@pytest.mark.parametrize("fault", UNUSABLE)
def test_an_unusable_feed_leaves_its_node_unmeasured(fault):
    page = page_of(feed(1, 1.0), UNUSABLE[fault])
    assert page.value("source_part_up", part="host_exporters") == 0
    assert page.by("allocation_used", "node", resource="cpu") == {N1: 4}
    assert not page.series("job_used")


def test_another_schedulers_job_of_the_same_id_is_not_taken():
    other = feed(1, 0)
    other["workloads"][0]["scheduler"] = "slurm"
    assert set(page_of(other, feed(2, 0)).by("allocation_used", "node")) == {N2}


def test_later_readings_are_averages_over_the_readers_own_interval():
    def used(page):
        return page.value("allocation_used", node=N1, resource="cpu")

    with bridged(feed(1, 0), feed(2, 0)) as (cluster, hosts), Exporter(cluster.source) as exporter:

        def serve(**reading):
            hosts.routes[f"/{N1}/usage"] = feed(1, 0, **reading)

        exporter.wait(lambda page: used(page) == 0)
        serve(seconds=130, at=1060)
        exporter.wait(lambda page: used(page) == 2)
        serve(seconds=5, at=1120)
        exporter.wait(lambda page: used(page) is None, "a falling total to give no reading")
        serve(seconds=65, at=1180)
        exporter.wait(lambda page: used(page) == 4)
        restarted = feed(1, 0, seconds=66, at=1240)
        restarted["workloads"][0]["incarnation"] = "new"
        hosts.routes[f"/{N1}/usage"] = restarted
        exporter.wait(
            lambda page: not page.series("allocation_used", node=N1), "a new process to be unmeasured"
        )
        hosts.stop()
        exporter.wait(lambda page: not page.series("allocation_used"), "the readings to expire")


def test_yarn_gpus_are_attributed_by_the_host():
    trainer = recording("3.4.2-busy/nm2-containers.json")["containers"]["container"][1]["id"]
    job = "application_1798898158693_0002"
    use = {"scheduler": "yarn", "allocation": job, "part": trainer, "basis": "process", "gpu": 0.5, "gpus": 3}
    with recorded() as cluster, MockServer({f"/{N2}/usage": feed(2, 0, workloads=[use])}) as hosts:
        page = once(cluster.source | {"host_exporters": {"url": hosts.url + "/{node}"}})
    assert page.by("job_idle_allocated", "job_id", resource="gpu") == {job: 2.5}


def test_a_node_name_that_is_no_host_name_goes_into_no_url():
    nodes = recording("3.4.2-idle/nodes.json")
    for node in nodes["nodes"]["node"]:
        node["nodeHostName"] = N1 if node["nodeHostName"] == N1 else "../elsewhere?"
    with bridged(feed(1, 0), feed(2, 0), nodes=nodes) as (cluster, hosts):
        once(cluster.source)
    assert [request.target for request in hosts.requests] == [f"/{N1}/usage"]


def test_discovery_lists_the_hosts_and_is_an_error_while_the_scheduler_is_down():
    with bridged(feed(1, 0), feed(2, 0)) as (cluster, hosts), Exporter(cluster.source) as exporter:
        targets = json.loads(wait_for(lambda: exporter.get("/sd"), "the list"))
        assert {
            (each["targets"][0], each["labels"]["node"], each["labels"]["cluster"]) for each in targets
        } == {(hosts.address, node, "hadoop") for node in (N1, N2)}
        cluster.server.routes[API + "info"] = Reply(b"", 500)
        exporter.wait(lambda page: page.value("source_up") == 0)
        with pytest.raises(urllib.error.HTTPError, match="503"):
            exporter.get("/sd")


def test_the_shipped_scrape_config_finds_a_host_exporter_under_the_schedulers_names():
    nodes = recording("3.4.2-fair/nodes.json")
    for node in nodes["nodes"]["node"]:
        node["nodeHostName"] = "127.0.0.1"
    with recorded("3.4.2-fair", nodes=nodes) as cluster, Exporter() as host:
        pattern = host.url.replace("127.0.0.1", "{node}")
        with Exporter(cluster.source | {"host_exporters": {"url": pattern}}) as exporter:
            exporter.wait(lambda page: page.value("source_part_up", part="host_exporters") == 1)
            shipped = (
                (ROOT / "config" / "prometheus.yml").read_text().replace("127.0.0.1:10140", exporter.address)
            )
            with Prometheus(*yaml.safe_load(shipped)["scrape_configs"]) as prometheus:
                ((labels, _),) = wait_for(
                    lambda: prometheus.query('cluster_core_utilization_ratio{core="0"}'), "a core", 60
                )
                wait_for(
                    lambda: prometheus.query('cluster_source_up{cluster="hadoop", source="yarn"}'), "YARN"
                )
    assert (labels["cluster"], labels["node"], labels["job"]) == (
        "hadoop",
        "127.0.0.1",
        "cluster_exporter_hosts",
    )
    assert not [name for name in labels if name.startswith("exported_")]
