"""Real servers. The machine is shared, so no test expects any particular load."""

import os
import subprocess
import sys

import pytest

from support import wait_for
from support.exporter import Exporter, once
from support.hyperqueue.server import Replies, Server
from support.labs.hyperqueue import VERSIONS, Lab, install, missing_privilege

pytestmark = pytest.mark.skipif(bool(missing_privilege()), reason=missing_privilege())

UNTIL_RELEASED = 'echo "$HQ_CPUS" > cpus-$HQ_JOB_ID; until [ -e released ]; do sleep 0.2; done'


@pytest.mark.parametrize("version", VERSIONS)
def test_a_real_server_is_read_and_left_untouched(version):
    with Lab(version, workers=[2]) as lab:
        assert not lab.wait(lab.submit("true", "false"))
        whole = lab.start(UNTIL_RELEASED, name="whole")
        half = lab.start(UNTIL_RELEASED, cpus=0.5)
        waiting = lab.submit("true", "true", "true", cpus=64)

        page = once(lab.source)

        assert page.labels("source_info")["version"] == version
        assert page.by("source_part_up", "part") == {"cores": 1, "tasks": 1}
        assert page.value("node_capacity", node="localhost", resource="cpu") == 2
        assert page.by("job_allocated", "job_id") == {str(whole): 1, str(half): 0.5, str(waiting): 0}
        assert page.labels("job_info", job_id=str(whole))["name"] == "whole"
        assert page.by("job_tasks", "job_id", state="running") == {
            str(whole): 1,
            str(half): 1,
            str(waiting): 0,
        }
        assert page.value("job_tasks", job_id=str(waiting), state="waiting") == 3
        assert page.value("scheduler_pending", resource="cpu") == 192
        assert 0 <= page.value("node_idle_allocated", resource="cpu") <= 1.5
        for job, share in ((whole, 1), (half, 0.5)):
            told = (lab.folder / f"cpus-{job}").read_text().strip()
            assert page.labels("core_holder_info", job_id=str(job))["core"] == told
            assert page.value("core_allocated_ratio", core=told) == share

        (lab.folder / "released").touch()
        assert lab.wait(whole) and lab.wait(half)
        assert lab.wait(lab.submit("true"))
        after = once(lab.source)
        assert after.by("job_tasks", "job_id", state="waiting") == {str(waiting): 3}
        assert after.by("node_healthy", "worker") == {"1": 1}
        assert after.value("node_allocated", resource="cpu") == 0


@pytest.mark.parametrize("version", [VERSIONS[0], VERSIONS[-1]])
def test_a_multi_node_task_holds_its_workers_whole(version):
    with Lab(version, workers=[2, 2]) as lab:
        job = lab.start("sleep 3600", nodes=2)
        page = once(lab.source)
    assert page.by("allocation_allocated", "worker", job_id=str(job), resource="cpu") == {"1": 2, "2": 2}
    assert 0 <= page.value("job_idle_allocated", resource="cpu") <= 4


def test_it_starts_first_and_follows_a_restart_into_another_version(tmp_path):
    with Exporter({"type": "hyperqueue", "cluster": "hpc", "server_dir": str(tmp_path)}) as exporter:
        for version, cpus in ((VERSIONS[0], 1), (VERSIONS[-1], 2)):
            exporter.wait(lambda page: page.value("source_up") == 0)
            with Lab(version, server_dir=tmp_path) as lab:
                assert lab.start("sleep 3600", cpus=cpus) == 1
                page = exporter.wait(lambda page, cpus=cpus: page.value("job_allocated", job_id="1") == cpus)
                assert page.labels("source_info")["version"] == version


@pytest.mark.parametrize("version", VERSIONS)
def test_the_real_client_agrees_with_the_mock_server_on_encryption(version):
    """The package's server has no key, so this is what ties the encrypted tests to each version."""

    def connect(server):
        command = [
            sys.executable,
            "-c",
            "import hyperqueue, sys; hyperqueue.Client(sys.argv[1])",
            server.folder,
        ]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(install(version))}, timeout=60)

    with Server(Replies(workers=b"", jobs=b"", version=f"v{version}")) as server:
        assert connect(server).returncode == 0
        wait_for(lambda: server.handshakes == 1, "the mock to accept the client's proof")
        server.key = os.urandom(32)
        assert connect(server).returncode != 0
