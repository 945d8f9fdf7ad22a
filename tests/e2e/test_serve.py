"""The life of the serving process: routes, ageing, reloading and stopping."""

import signal
import urllib.error
import urllib.request

import pytest

from support import wait_for
from support.clusters.yarn import API, recorded
from support.exporter import Exporter, direct, run
from support.mock import Reply, hang
from support.page import Page


def status_of(exporter, path, **request):
    try:
        return direct.open(urllib.request.Request(exporter.url + path, **request), timeout=30).status
    except urllib.error.HTTPError as error:
        return error.code


def data_of(page):
    return {
        name: series
        for name, series in page.families.items()
        if name.startswith(("cluster_node", "cluster_job"))
    }


def test_two_sources_share_each_family_in_gzip_and_in_plain_text():
    with (
        recorded() as one,
        recorded("3.4.2-idle") as two,
        Exporter(one.source, two.source | {"cluster": "b"}) as exporter,
    ):
        zipped = exporter.wait(
            lambda page: (
                len(page.by("allocation_info", "worker")) == 2
                and page.by("source_part_up", "cluster") == {"hadoop": 3, "b": 3}
            )
        )
        zipped.lint()
        with direct.open(exporter.url + "/metrics") as reply:
            assert reply.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
            assert "Content-Encoding" not in reply.headers
            plain = Page(reply.read().decode())
        assert set(plain.families) == set(zipped.families)
        assert plain.by("scheduler_allocated", "cluster", resource="cpu") == {"hadoop": 12, "b": 13}
        assert set(exporter.scrape("?cluster=b").by("node_info", "cluster")) == {"b"}
        assert status_of(exporter, "/metrics?cluster=c") == 404


def test_only_get_and_head_are_served_and_ranges_are_ignored():
    with Exporter() as exporter:
        assert status_of(exporter, "/metrics", method="HEAD") == 200
        assert status_of(exporter, "/metrics", headers={"Range": "bytes=0-99999999"}) == 200
        assert status_of(exporter, "/metrics", method="DELETE") == 405
        assert status_of(exporter, "/nothing") == 404


def test_a_source_that_hangs_delays_no_scrape_no_other_source_and_no_exit():
    with recorded(nodes=hang) as stuck, recorded() as fine:
        with Exporter(stuck.source | {"cluster": "stuck", "timeout": "1h"}, fine.source) as exporter:
            page = exporter.wait(lambda page: page.total("exporter_polls_total") > 2)
            assert page.by("source_up", "cluster") == {"hadoop": 1}
            assert (status_of(exporter, "/-/healthy"), status_of(exporter, "/-/ready")) == (200, 503)
        assert len(stuck.server.requests) == 2


def test_data_outlives_a_lost_poll_but_not_max_age_and_the_fault_is_logged_once():
    with recorded() as cluster, Exporter(cluster.source, poll_interval="100ms", max_age="3s") as exporter:
        good = exporter.wait(lambda page: page.series("allocation_info"))
        assert status_of(exporter, "/-/ready") == 200
        info, cluster.server.routes[API + "info"] = cluster.server.routes[API + "info"], Reply(b"", 502)
        lost = exporter.wait(lambda page: page.value("source_up") == 0)
        assert lost.by("node_capacity", "node") == good.by("node_capacity", "node")
        aged = exporter.wait(lambda page: not data_of(page))
        assert aged.value("source_poll_errors_total", reason="status") > 3
        assert aged.value("source_last_success_timestamp_seconds") == lost.value(
            "source_last_success_timestamp_seconds"
        )
        assert exporter.log().count(f"{cluster.server.url}{API}info: HTTP status 502") == 1
        cluster.server.routes[API + "info"] = info
        exporter.wait(lambda page: page.value("source_up") == 1 and data_of(page))
        assert "up again" in exporter.log()


def test_data_ages_out_while_a_poll_is_still_hanging():
    with recorded() as cluster, Exporter(cluster.source, timeout="1h", max_age="1s") as exporter:
        exporter.wait(data_of)
        cluster.server.routes[API + "nodes"] = hang
        exporter.wait(lambda page: not data_of(page))


def test_a_reload_keeps_unchanged_sources_and_a_bad_file_changes_nothing():
    with (
        recorded("3.4.2-fair") as kept,
        recorded() as added,
        Exporter(kept.source, poll_interval="1h", max_age="3h") as exporter,
    ):

        def reload(*sources, worked, **settings):
            exporter.write_settings(*sources, poll_interval="1h", max_age="3h", **settings)
            logged = exporter.log().count("settings")
            exporter.process.send_signal(signal.SIGHUP)
            wait_for(lambda: exporter.log().count("settings") > logged, "the reload")
            assert exporter.scrape().value("exporter_config_last_reload_successful") == worked

        exporter.wait(data_of)
        asked = len(kept.server.requests)
        reload(kept.source, added.source | {"cluster": "new"}, worked=1, exclude_metrics=["cluster_queue_*"])
        page = exporter.wait(lambda page: set(page.by("node_info", "cluster")) == {"hadoop", "new"})
        assert not page.series("queue_info")

        reload(kept.source | {"workers": {"enable": False}}, worked=0)
        assert "did you mean enabled?" in exporter.log()
        assert set(exporter.scrape().by("node_info", "cluster")) == {"hadoop", "new"}

        reload(kept.source, worked=1)
        assert set(exporter.scrape().by("source_up", "cluster")) == {"hadoop"}
        assert len(kept.server.requests) == asked


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_it_cleanly(number):
    with Exporter() as exporter:
        exporter.process.send_signal(number)
        assert exporter.process.wait(20) == 0


def test_a_second_exporter_cannot_share_the_port():
    with Exporter() as first:
        second = run("--web.listen-address", first.address)
    assert second.returncode == 1
    assert "Address already in use" in second.stderr
