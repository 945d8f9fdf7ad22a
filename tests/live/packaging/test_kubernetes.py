"""The manifests, applied to a real API server.

The Prometheus Operator's types are stand-ins that accept any field, unless the environment variable
OPERATOR_CRDS names a folder with the real definitions.
"""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml

from support import ROOT
from support.exporter import once
from support.labs.kubernetes import api_server
from support.mock import MockServer

MANIFESTS = ROOT / "docker/kubernetes"
NAMESPACE = "--namespace=cluster-exporter"
ACCOUNT = "--as=system:serviceaccount:cluster-exporter:cluster-exporter"


def stand_in_type(kind):
    plural = kind.lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def succeeded(result):
    """Its output. A warning, such as of a deprecated field, is a failure too."""
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("kubernetes")) as kubectl:
        # First without the Operator's types, which the plain manifests must not need.
        succeeded(kubectl("apply", "-k", MANIFESTS))
        types = yaml.safe_dump_all(map(stand_in_type, ["ServiceMonitor", "PodMonitor", "PrometheusRule"]))
        succeeded(kubectl("create", "-f", os.environ.get("OPERATOR_CRDS", "-"), stdin=types))
        succeeded(kubectl("wait", "--for=condition=Established", "--all", "crd"))
        yield kubectl


def get(kubectl, *what):
    return json.loads(succeeded(kubectl("get", NAMESPACE, "--output=json", *what)))


def pod_of(kubectl, workload):
    return get(kubectl, workload)["spec"]["template"]


def apply_with(kubectl, component, folder):
    shutil.copytree(MANIFESTS, folder, dirs_exist_ok=True)
    top = folder / "kustomization.yaml"
    top.write_text(top.read_text().replace("components: []", f"components: [{component}]"))
    succeeded(kubectl("apply", "-k", folder))


def test_the_account_gains_only_the_right_to_list_pod_and_node_metrics(kubectl):
    def rights(account):
        rows = succeeded(kubectl("auth", "can-i", "--list", NAMESPACE, account)).splitlines()
        return {" ".join(row.split()) for row in rows}

    assert rights(ACCOUNT) - rights("--as=system:serviceaccount:cluster-exporter:other") == {
        "nodes.metrics.k8s.io [] [] [list]",
        "pods.metrics.k8s.io [] [] [list]",
    }
    assert pod_of(kubectl, "deployment/cluster-exporter-yunikorn")["spec"]["serviceAccountName"] in ACCOUNT


def test_the_deployments_pod_meets_the_restricted_standard(kubectl):
    succeeded(kubectl("create", "namespace", "strict"))
    succeeded(kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/enforce=restricted"))
    for account in ("default", "cluster-exporter"):
        succeeded(kubectl("create", "--namespace=strict", "serviceaccount", account))

    def admit(workload):
        pod = {"apiVersion": "v1", "kind": "Pod", **pod_of(kubectl, workload), "metadata": {"name": "pod"}}
        return kubectl("create", "--namespace=strict", "--dry-run=server", "-f-", stdin=json.dumps(pod))

    succeeded(admit("deployment/cluster-exporter-yunikorn"))
    assert "violates PodSecurity" in admit("daemonset/cluster-exporter-hosts").stderr


@pytest.mark.parametrize(
    ("workload", "source"),
    [("deployment/cluster-exporter-yunikorn", "yunikorn"), ("daemonset/cluster-exporter-hosts", "host")],
)
def test_each_pod_mounts_valid_settings_where_the_image_reads_them(kubectl, workload, source):
    pod = pod_of(kubectl, workload)["spec"]
    (volume,) = (volume for volume in pod["volumes"] if "configMap" in volume)
    (mount,) = (mount for mount in pod["containers"][0]["volumeMounts"] if mount["name"] == volume["name"])
    ((name, text),) = get(kubectl, "configmap", volume["configMap"]["name"])["data"].items()
    command = re.search(r"^CMD (.*)", (ROOT / "docker/Dockerfile").read_text(), re.MULTILINE)[1]
    assert f"{mount['mountPath']}/{name}" in json.loads(command)

    (settings,) = yaml.safe_load(text)["sources"]
    with MockServer() as empty:
        if "urls" in settings:
            settings["urls"] = [empty.url]
        page = once(settings, up=source == "host", env={})
    assert page.labels("source_up") == {"cluster": "kubernetes", "source": source}


def test_the_gpu_component_adds_to_the_daemonset(kubectl, tmp_path):
    apply_with(kubectl, "gpus", tmp_path)
    pod = pod_of(kubectl, "daemonset/cluster-exporter-hosts")["spec"]
    assert pod["hostPID"]
    assert {volume["name"] for volume in pod["volumes"]} == {"settings", "cgroups", "device-plugins"}
    assert pod["containers"][0]["securityContext"]["capabilities"] == {"drop": ["ALL"]}


def test_the_monitors_find_the_exporters_under_the_job_names_of_the_rules(kubectl, tmp_path):
    apply_with(kubectl, "monitoring", tmp_path)
    service = get(kubectl, "service/cluster-exporter")
    labels = pod_of(kubectl, "deployment/cluster-exporter-yunikorn")["metadata"]["labels"]
    assert service["spec"]["selector"] == labels
    scheduler = get(kubectl, "servicemonitor/cluster-exporter")["spec"]
    assert scheduler["selector"]["matchLabels"] == service["metadata"]["labels"]
    hosts = get(kubectl, "podmonitor/cluster-exporter-hosts")["spec"]
    labels = pod_of(kubectl, "daemonset/cluster-exporter-hosts")["metadata"]["labels"]
    assert hosts["selector"]["matchLabels"] == labels

    endpoints = scheduler["endpoints"] + hosts["podMetricsEndpoints"]
    steps = [step for endpoint in endpoints for step in endpoint["relabelings"]]
    jobs = {step["replacement"] for step in steps if step.get("targetLabel") == "job"}
    assert jobs == set(re.findall(r'job="(\w+)"', (ROOT / "config/rules.yml").read_text()))


def test_the_prometheus_rule_is_the_rules_file(kubectl):
    printed = subprocess.check_output(MANIFESTS / "monitoring/print-rules", text=True)
    succeeded(kubectl("apply", "-f-", stdin=printed))
    stored = get(kubectl, "prometheusrule/cluster-exporter")["spec"]
    assert stored == yaml.safe_load((ROOT / "config/rules.yml").read_text())
