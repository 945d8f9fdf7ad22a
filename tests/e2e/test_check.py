"""`check` on a set-up that works, and on each of the usual mistakes."""

import base64
import json
import os

import pytest

from support import free_port
from support.certificates import Authority
from support.clusters import host, mesos, slurm, yarn
from support.exporter import run
from support.mock import MockServer, Reply
from support.staged import staged


def check(*sources, status, **options):
    result = run("check", settings={"sources": list(sources)}, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout.splitlines()


def assert_mistake(source, start, cause, cure, **options):
    """There is one line that starts so, and it gives the cause and then the cure."""
    lines = check(source, status=1 if start.startswith("FAIL") else 0, **options)
    matching = [line for line in lines if line.startswith(start) and cause in line.partition(" Fix: ")[0]]
    assert len(matching) == 1, lines
    assert cure in matching[0].partition(" Fix: ")[2]


def yarn_at(url, **settings):
    return {"type": "yarn", "cluster": "prod", "urls": [url], **settings}


def answering(reply, **options):
    return MockServer({yarn.API + "info": reply}, **options)


def test_a_working_set_up_gets_a_line_for_the_source_and_each_side_request():
    with yarn.recorded() as cluster:
        assert check(cluster.source, status=0) == [
            "ok    settings: valid, 1 source",
            "ok    hadoop/yarn: version 3.4.2, 5 nodes, 6 jobs",
            "ok    hadoop/yarn queues: 8 queues",
            "ok    hadoop/yarn jobs: 6 jobs",
            "ok    hadoop/yarn workers: all that were asked answered",
        ]
        targets = [request.target for request in cluster.server.requests]
    assert len(targets) == len(set(targets)), "each request is made once"


def test_one_failure_does_not_hide_the_other_sources():
    with yarn.recorded() as cluster:
        lines = check(yarn_at(f"http://127.0.0.1:{free_port()}"), cluster.source, status=1)
    assert [line.partition(":")[0] for line in lines[1:3]] == ["FAIL  prod/yarn", "ok    hadoop/yarn"]


def test_wrong_settings_are_never_called_valid():
    result = run("check", settings={"sources": [yarn_at("http://127.0.0.1:1", user_nam="x")]})
    assert (result.returncode, result.stdout) == (2, "")
    assert "user_name" in result.stderr


def test_wrong_web_settings(tmp_path):
    (tmp_path / "web.yml").write_text("basic_auth_user: {}\n")
    settings = {"sources": [yarn_at("http://127.0.0.1:1")]}
    result = run("check", "--web.config.file", str(tmp_path / "web.yml"), settings=settings)
    assert (result.returncode, result.stdout) == (2, "")
    assert "web.yml" in result.stderr


def test_nothing_on_the_port():
    address = f"127.0.0.1:{free_port()}"
    assert_mistake(yarn_at(f"http://{address}"), "FAIL  prod/yarn:", address, "host and port")


def test_a_web_site_on_the_port():
    with answering(Reply(b"<html></html>", headers={"Content-Type": "text/html"})) as server:
        assert_mistake(yarn_at(server.url), "FAIL  prod/yarn:", server.address, "Check the port")


@pytest.mark.parametrize(
    ("wrong_type", "cure"), [("mesos", "`type`"), ("slurm", "slurmrestd"), ("yunikorn", "YuniKorn's")]
)
def test_the_wrong_source_type(wrong_type, cure):
    with yarn.recorded() as cluster:
        source = {"type": wrong_type, "cluster": "prod", "urls": cluster.source["urls"]}
        assert_mistake(source, f"FAIL  prod/{wrong_type}:", cluster.server.address, cure)


def test_only_a_standby():
    with answering(yarn.RECORDINGS / "odd/info-standby.json") as server:
        assert_mistake(yarn_at(server.url), "FAIL  prod/yarn:", "standby", "under `urls`")


@pytest.mark.parametrize(
    ("recording", "cure"), [("kerberos-401", "`kerberos`"), ("simple-401", "`user_name`")]
)
def test_missing_credentials(recording, cure):
    with answering(Reply.recorded(yarn.RECORDINGS / f"odd/{recording}.http")) as server:
        assert_mistake(yarn_at(server.url), "FAIL  prod/yarn:", "401", cure)


def test_an_expired_token(tmp_path):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": 1_700_000_000}).encode()).decode().rstrip("=")
    (tmp_path / "token").write_text(f"e30.{claims}.c2ln")
    refusal = Reply((slurm.RECORDINGS / "error-nodes.json").read_bytes(), 500)
    with MockServer(slurm.routes(38, nodes=refusal)) as server:
        source = slurm.source(server, jwt={"user": "monitor", "token_file": str(tmp_path / "token")})
        assert_mistake(source, "FAIL  hpc/slurm:", "has expired", "`scontrol token`")


def test_an_untrusted_certificate(tmp_path):
    with answering({}, tls=Authority(tmp_path).server_context()) as server:
        assert_mistake(yarn_at(server.url), "FAIL  prod/yarn:", "certificate", "ca_file")


def test_jobs_hidden_by_a_yarn_acl():
    with yarn.recorded("3.4.2-acl") as cluster:
        assert_mistake(cluster.source, "warn  hadoop/yarn:", "an ACL hides", "yarn.admin.acl")


def test_jobs_hidden_by_a_mesos_acl():
    task = mesos.task("t", "a", mesos.resources(2, 1024))
    state = mesos.master_state([mesos.agent("a", mesos.resources(8, 8192))], [mesos.framework("f", [task])])
    with MockServer(mesos.master_routes(state | {"frameworks": []})) as master:
        source = {"type": "mesos", "cluster": "prod", "urls": [master.url], "workers": {"enabled": False}}
        assert_mistake(source, "warn  prod/mesos:", "an ACL hides", "view_frameworks")


def test_jobs_hidden_by_private_data():
    hidden = slurm.routes(38, jobs=slurm.RECORDINGS / "private-jobs.json")
    with MockServer(slurm.recording("busy") | hidden) as server:
        assert_mistake(slurm.source(server), "FAIL  hpc/slurm jobs:", "PrivateData hides", "operator")


def test_every_container_counted_as_one_vcore():
    with yarn.recorded("2.10.2-stock") as cluster:
        assert_mistake(cluster.source, "warn  hadoop/yarn:", "one vcore", "DominantResourceCalculator")


def test_host_exporters_that_do_not_answer():
    with staged() as cluster:
        source = cluster.source | {"host_exporters": {"url": f"http://127.0.0.1:{free_port()}/{{node}}"}}
        assert_mistake(source, "FAIL  prod/yarn host_exporters:", "3 of 3", "host")


def test_an_unreadable_cgroup_tree(tmp_path):
    source = host.Host(tmp_path).source(cgroupfs=str(tmp_path / "absent"))
    assert_mistake(source, "FAIL  local/host cgroups:", f"cannot read {tmp_path}/absent", "`cgroupfs`")


def test_an_unreadable_gpu_library(tmp_path):
    machine = host.Host(tmp_path)
    (machine.procfs / "driver/nvidia").mkdir(parents=True)
    # Found before any real one.
    (tmp_path / "libnvidia-ml.so.1").write_text("not a library")
    env = os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}
    assert_mistake(
        machine.source(), "FAIL  local/host gpus:", "not its library", "libnvidia-ml.so.1", env=env
    )


def test_unreadable_records_are_a_warning():
    with staged() as cluster:
        cluster.server.routes[yarn.API + "apps"]["apps"]["app"].append({"id": 7})
        assert_mistake(cluster.source, "warn  prod/yarn:", "1 job record could not be read", "leave them out")


def test_text_from_the_cluster_cannot_steer_the_terminal():
    with staged() as cluster:
        cluster.server.routes[yarn.API + "info"] = {"clusterInfo": {"resourceManagerVersion": "3\x1b[2J\nok"}}
        assert (
            check(cluster.source, status=0)[1]
            == r"ok    prod/yarn: version 3\u001b[2J\u000aok, 3 nodes, 4 jobs"
        )
