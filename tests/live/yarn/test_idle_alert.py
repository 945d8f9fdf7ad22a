"""The main job, end to end: real YARN, through the exporter, to an alert in a real Prometheus."""

import re

import yaml

from support import MIB, wait_for
from support.exporter import Exporter
from support.labs.yarn import YarnLab
from support.prometheus import Prometheus, scrape_job, unpaced_rules

FIRING = 'ALERTS{alertname="ClusterNodeIdleAllocatedCpus", alertstate="firing", cluster="lab"}'


def shipped_rules_without_the_wait(folder):
    """The hold is `for`, together with the window that carries an alert over a lost poll."""
    rules = unpaced_rules()
    for group in rules["groups"]:
        for rule in group["rules"]:
            rule["expr"] = re.sub(r"\[\d+m\]", "[5s]", rule["expr"])
            if "for" in rule:
                rule["for"] = "3s"
    (folder / "rules.yml").write_text(yaml.safe_dump(rules))
    return folder / "rules.yml"


def test_an_application_that_sleeps_fires_the_shipped_alert_until_it_is_killed(tmp_path):
    with (
        YarnLab() as yarn,
        Exporter({"type": "yarn", "cluster": "lab", "urls": [yarn.url]}, poll_interval="2s") as exporter,
        Prometheus(
            scrape_job(exporter.address), rule_files=(shipped_rules_without_the_wait(tmp_path),)
        ) as prometheus,
    ):
        empty = exporter.wait(lambda page: page.value("scheduler_capacity", resource="cpu") == 16)
        assert empty.value("scheduler_allocated", resource="cpu") == 0
        assert len(empty.by("node_info", "worker")) == 2
        assert len(empty.by("node_info", "node")) == 1

        sleeper = yarn.submit("sleeper", "sleep 900", vcores=7, containers=2)
        page = exporter.wait(
            lambda page: page.total("allocation_allocated", resource="cpu") == 15, "containers", 120
        )
        page.lint()
        for node in yarn.api("nodes")["nodes"]["node"]:
            for family in ("node_allocated", "allocation_allocated"):
                assert page.value(family, worker=node["id"], resource="cpu") == node["usedVirtualCores"]
                assert page.value(family, worker=node["id"], resource="memory") == node["usedMemoryMB"] * MIB
        app = yarn.api(f"apps/{sleeper}")["app"]
        held = page.value(
            "job_allocated", job_id=sleeper, user="user1", queue="root.research.ml", resource="cpu"
        )
        assert held == app["allocatedVCores"] == 15

        # Whatever else runs on this machine counts as use, so this waits for a quiet moment.
        wait_for(lambda: prometheus.query(FIRING), "the alert", 240)
        ((_, idle),) = prometheus.query('max_over_time(cluster_job_idle_allocated{resource="cpu"}[10s])')
        assert 2 <= idle <= 15
        assert len(prometheus.query('cluster_node_physical_capacity{resource="cpu"}')) == 1

        yarn.kill(sleeper)
        wait_for(lambda: not prometheus.query(FIRING), "the alert to clear", 60)
        exporter.wait(lambda page: not page.series("job_info") and not page.series("allocation_info"))
