"""The host source's cores and memory."""

import os
import socket

import pytest

from support.clusters.host import GIB, Host, recorded, write
from support.exporter import once, run
from support.host_exporter import HostExporter, settled_page
from support.page import Page


def test_with_no_settings_this_machine_is_the_source():
    result = run("once")
    assert result.returncode == 0, result.stderr
    page = Page(result.stdout)
    here = {"cluster": "local", "source": "host", "node": socket.gethostname()}
    cores = page.by("core_utilization_ratio", "core", **here)
    assert len(cores) == page.value("node_physical_capacity", resource="cpu") == os.cpu_count()
    assert all(0 <= ratio <= 1 for ratio in cores.values())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert 0 < page.value("node_physical_used", resource="memory") < memory


def test_cores_keep_their_numbers_and_go_when_offline(tmp_path):
    host = Host(tmp_path, memory=32 * GIB)
    host.core_busy = {0: 1, 1: 0, 8: 1, 9: 0}
    with host.running(), HostExporter(host.source()) as exporter:
        expected = {"0": 1, "1": 0, "8": 1, "9": 0}
        page = exporter.wait(lambda page: page.by("core_utilization_ratio", "core") == expected)
        assert page.by("node_physical_used", "resource") == {"cpu": 2, "memory": 8 * GIB}
        assert page.by("node_physical_capacity", "resource") == {"cpu": 4, "memory": 32 * GIB}
        assert page.by("node_physical_utilization_ratio", "resource") == {"cpu": 0.5, "memory": 0.25}

        host.core_busy = {0: 1, 9: 0}
        page = exporter.wait(lambda page: page.by("core_utilization_ratio", "core") == {"0": 1, "9": 0})
        assert page.value("node_physical_capacity", resource="cpu") == 2


def test_counters_that_stand_still_give_no_utilization(tmp_path):
    page = settled_page(Host(tmp_path).source())
    assert page.value("node_physical_capacity", resource="cpu") == 8
    assert not page.series("core_utilization_ratio")
    assert page.value("node_physical_used", resource="cpu") is None


def test_without_memavailable_memory_use_is_unknown(tmp_path):
    host = Host(tmp_path)
    write(host.procfs / "meminfo", "MemTotal:  1000 kB\nMemFree:  10 kB")
    page = settled_page(host.source())
    assert page.value("node_physical_capacity", resource="memory") == 1_024_000
    assert page.value("node_physical_used", resource="memory") is None


def test_a_list_of_cpus_that_is_cut_short_costs_only_the_cpus(tmp_path):
    host = Host(tmp_path)
    (host.procfs / "stat").write_text("cpu  1 0 0 1 0 0 0 0\ncpu0 1 0 0 1 0 0 0 0\n")
    page = settled_page(host.source())
    assert page.by("source_part_up", "part") == {"cores": 0, "memory": 1, "cgroups": 1}
    assert list(page.by("node_physical_capacity", "resource")) == ["memory"]


def test_a_wrong_procfs_is_a_source_that_is_down(tmp_path):
    result = run("once", settings={"sources": [Host(tmp_path).source(procfs=str(tmp_path / "nowhere"))]})
    assert result.returncode == 1
    assert f"{tmp_path}/nowhere/stat: No such file" in result.stderr
    assert "Set `procfs`" in result.stderr


@pytest.mark.parametrize("setting", [{"slurm_gpu_order": "cuda"}, {"node_manager": {"uri": "localhost"}}])
def test_a_wrong_setting_is_refused(tmp_path, setting):
    result = run("once", settings={"sources": [Host(tmp_path).source(**setting)]})
    assert result.returncode == 2
    assert next(iter(setting)) in result.stderr


def test_a_host_has_no_cluster_job_or_user_figures():
    with recorded() as cluster:
        page = once(cluster.source)
    assert page.value("allocation_idle_allocated", allocation="103", resource="cpu") == 4
    assert not [name for name in page.families if name.split("_")[1] in ("job", "user", "scheduler")]
