"""Real use of YuniKorn's recorded pods, from a synthetic Kubernetes metrics API."""

import os
import ssl
import subprocess

import pytest

from support import MIB
from support.clusters import yunikorn
from support.clusters.yunikorn import NODE_METRICS, NODES, POD_METRICS, pod_metrics, timestamp
from support.exporter import Exporter, once, run
from support.mock import MockServer, Reply

EXECUTOR = "data/etl-exec-1"  # Holds 8 cores and 16 GiB, alone on cpu-2.
POD_AGE_SECONDS = 600
OUTSIDE_A_POD = {name: value for name, value in os.environ.items() if not name.startswith("KUBERNETES_")}


@pytest.fixture
def scheduler():
    replies = yunikorn.routes()
    yunikorn.date_pods(replies[NODES], POD_AGE_SECONDS)
    with MockServer(replies) as server:
        yield server


@pytest.fixture
def api():
    with MockServer(yunikorn.metrics_routes()) as server:
        yield server


def source(scheduler, **metrics_api):
    return {"type": "yunikorn", "cluster": "k8s", "urls": [scheduler.url], "metrics_api": metrics_api}


def executor_use(page, resource="cpu"):
    return page.value("allocation_used", node="cpu-2", resource=resource)


def test_use_and_idleness_by_job_user_and_node():
    with yunikorn.recorded() as cluster:
        page = once(cluster.source)
    assert page.value("source_part_up", part="metrics_api") == 1
    assert page.value("job_used", job_id="etl-1", resource="cpu") == 2.25
    assert page.by("user_idle_allocated", "user", resource="cpu") == pytest.approx(
        {"user1": 7.25, "user2": 8.1, "nobody": 2.5}
    )
    assert page.value("job_idle_allocated", job_id="etl-1", resource="memory") == 15 * 1024 * MIB
    assert page.value("node_idle_allocated", node="cpu-1", resource="cpu") == 1.25
    assert page.value("node_physical_used", node="cpu-2", resource="cpu") == 2.2
    assert page.labels("job_info", job_id="etl-1")["usage_basis"] == "metrics_api"
    assert not page.series("job_idle_allocated", resource="gpu")


def test_containers_are_summed_in_any_notation(scheduler, api):
    containers = [
        ("123456789n", "123457"),
        ("1234u", "102404Ki"),
        ("250m", "1k"),
        ("2", "1E3"),
        ("0", "0.5Gi"),
    ]
    api.routes[POD_METRICS] = {"items": [pod_metrics(EXECUTOR, *containers, window="1m0.5s")]}
    page = once(source(scheduler, url=api.url))
    assert executor_use(page) == pytest.approx(0.123456789 + 0.001234 + 0.25 + 2)
    assert executor_use(page, "memory") == 123457 + 102404 * 1024 + 1000 + 1000 + 512 * MIB
    # The driver has no reading, so it counts as busy.
    assert page.value("job_used", job_id="etl-1", resource="cpu") is None
    assert page.value("job_idle_allocated", job_id="etl-1", resource="cpu") == pytest.approx(5.625309211)


@pytest.mark.parametrize(
    "changes, skipped",
    [
        pytest.param({"containers": []}, 0, id="no containers"),
        pytest.param({"timestamp": timestamp(200)}, 0, id="stale"),
        pytest.param({"timestamp": "2999-01-01T00:00:00Z"}, 0, id="from the future"),
        pytest.param({"window": "10m30s"}, 0, id="began before the pod"),
        pytest.param({"metadata": {"namespace": "other", "name": "etl-exec-1"}}, 0, id="other namespace"),
        ({"timestamp": "yesterday"}, 1),
        ({"window": "15"}, 1),
        ({"containers": [{"usage": {"cpu": "1", "memory": "1K"}}]}, 1),
        ({"containers": [{"usage": {"cpu": "-1", "memory": "1"}}]}, 1),
        ({"containers": [{"usage": {"cpu": "", "memory": "1"}}]}, 1),
        ({"containers": [{"usage": {"cpu": "1", "memory": "1"}}, {"usage": {"memory": "1"}}]}, 1),
    ],
)
def test_a_doubtful_reading_leaves_the_pod_unmeasured(scheduler, api, changes, skipped):
    items = [pod_metrics(EXECUTOR, ("1", "1Gi"), **changes), pod_metrics("web/frontend", ("1", "1Gi"))]
    api.routes[POD_METRICS] = {"items": items}
    page = once(source(scheduler, url=api.url))
    assert page.by("allocation_idle_allocated", "node", resource="cpu") == {"drained-1": 2}
    assert page.total("source_skipped_records", record="pod_metrics") == skipped


def test_two_pods_of_one_name_are_both_unmeasured(scheduler, api):
    for node in scheduler.routes[NODES]:
        if node["nodeID"] == "cpu-1":
            node["allocations"][0]["allocationTags"]["kubernetes.io/meta/podName"] = "etl-exec-1"
    page = once(source(scheduler, url=api.url))
    assert page.by("job_idle_allocated", "job_id").keys() == {"train-1", "yunikorn-web-autogen"}


def test_a_reading_that_lost_a_container_is_passed_over(scheduler, api):
    def publish(age_seconds, *cores):
        containers = [(cpu, "1Mi") for cpu in cores]
        api.routes[POD_METRICS] = {
            "items": [pod_metrics(EXECUTOR, *containers, timestamp=timestamp(age_seconds))]
        }

    publish(30, "7", "10m")
    with Exporter(source(scheduler, url=api.url)) as exporter:
        exporter.wait(lambda page: executor_use(page) == 7.01)
        publish(15, "10m")
        exporter.wait(lambda page: executor_use(page) is None)
        asked = len(api.requests)
        exporter.wait(lambda _: len(api.requests) > asked + 4, "two more polls")
        assert executor_use(exporter.scrape()) is None
        publish(0, "20m")
        exporter.wait(lambda page: executor_use(page) == 0.02)


def test_pages_are_followed(scheduler, api):
    api.routes[POD_METRICS] = {"metadata": {"continue": "a/b="}, "items": []}
    api.routes[f"{POD_METRICS}?continue=a%2Fb%3D"] = {"items": [pod_metrics(EXECUTOR, ("3", "1Gi"))]}
    assert executor_use(once(source(scheduler, url=api.url))) == 3


@pytest.mark.parametrize("path, use", [(POD_METRICS, None), (NODE_METRICS, 2)])
def test_a_failure_costs_only_readings(scheduler, api, path, use):
    api.routes[path] = {"kind": "Status"}
    page = once(source(scheduler, url=api.url))
    assert page.value("source_part_up", part="metrics_api") == 0
    assert executor_use(page) == use
    assert page.value("job_allocated", job_id="etl-1", resource="cpu") == 9.5


@pytest.mark.parametrize(
    "status, advice", [(403, "ClusterRole"), (404, "Install metrics-server"), (503, "kubectl get apiservice")]
)
def test_the_log_names_the_cure(scheduler, api, status, advice):
    api.routes[POD_METRICS] = Reply(status=status)
    result = run("once", settings={"sources": [source(scheduler, url=api.url)]})
    assert advice in result.stderr


def test_each_server_gets_only_its_own_credentials(scheduler, api):
    settings = source(scheduler, url=api.url, authorization={"credentials": "for-kubernetes"})
    once(settings | {"authorization": {"credentials": "for-yunikorn"}})
    assert {request.headers["Authorization"] for request in api.requests} == {"Bearer for-kubernetes"}
    assert {request.headers["Authorization"] for request in scheduler.requests} == {"Bearer for-yunikorn"}


def test_it_can_be_switched_off(scheduler, api):
    page = once(source(scheduler, url=api.url, enabled=False))
    assert not api.requests and not page.series("source_part_up", part="metrics_api")


def test_outside_a_pod_it_needs_an_address(scheduler):
    result = run("once", settings={"sources": [source(scheduler, enabled=True)]}, env=OUTSIDE_A_POD)
    assert "Set metrics_api.url" in result.stderr


def test_inside_a_pod_the_service_account_is_enough(scheduler, api, tmp_path):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*own_mounts, "true"]).returncode != 0:
        pytest.skip("may not create a mount namespace")
    account = tmp_path / "secrets" / "kubernetes.io" / "serviceaccount"
    account.mkdir(parents=True)
    (account / "token").write_text("first")
    certificate, key = account / "ca.crt", tmp_path / "key.pem"
    self_signed = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=api -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*self_signed.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    as_in_a_pod = [*own_mounts, "sh", "-c", 'mount --bind "$0" /var/run && exec "$@"', str(tmp_path)]
    with MockServer(yunikorn.metrics_routes(), tls=tls) as own_api:
        env = OUTSIDE_A_POD | {
            "KUBERNETES_SERVICE_HOST": own_api.host,
            "KUBERNETES_SERVICE_PORT": str(own_api.port),
        }
        named = source(scheduler, url=api.url) | {"cluster": "elsewhere"}
        with Exporter(source(scheduler, enabled=True), named, prefix=as_in_a_pod, env=env) as exporter:
            exporter.wait(lambda page: page.total("source_part_up", part="metrics_api") == 2)
            assert own_api.requests[0].headers["Authorization"] == "Bearer first"
            (account / "token").write_text("second")
            exporter.wait(lambda _: own_api.requests[-1].headers["Authorization"] == "Bearer second")
    assert not [
        request for request in scheduler.requests + api.requests if "Authorization" in request.headers
    ]
