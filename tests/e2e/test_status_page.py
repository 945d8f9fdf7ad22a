"""The status page as it is served; tests/live/status_page looks at it in a browser."""

import html
import re

import pytest

from bench.kinds import yarn as generated_yarn
from bench.shapes import Shape
from support.exporter import Exporter, direct
from support.mock import Reply, hang
from support.staged import App, staged


def text_of(exporter, query=""):
    body = exporter.get("/" + query).decode().partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


@pytest.fixture(scope="module")
def exporter():
    with staged() as cluster, Exporter(cluster.source) as exporter:
        exporter.wait(lambda page: page.total("job_idle_allocated", resource="cpu") == 38.5)
        yield exporter


def test_it_forbids_scripts_frames_and_the_network(exporter):
    with direct.open(exporter.url) as reply:
        headers = reply.headers
    assert headers["Content-Type"] == "text/html; charset=utf-8"
    assert headers["Referrer-Policy"] == "no-referrer"
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert re.fullmatch(r"'sha256-[\w+/]{43}='", policy.pop("style-src"))
    assert policy == {
        "default-src": "'none'",
        "img-src": "data:",
        "form-action": "'self'",
        "base-uri": "'none'",
        "frame-ancestors": "'none'",
    }


@pytest.mark.parametrize(
    "query",
    [
        "?cluster=none",
        "?resource=pods&by=rack",
        "?sort=jobs.nothing&order=asc",
        "?sort=jobs.unit",
        "?view=%ff",
    ],
)
def test_a_query_that_makes_no_sense_gives_the_usual_view(exporter, query):
    assert re.search("Jobs by idle CPU .* train .* notebook .* nightly .* backfill", text_of(exporter, query))


def test_a_node_that_has_gone_is_named(exporter):
    assert "prod/yarn has no node “n9” now" in text_of(exporter, "?node=n9")


def test_it_answers_before_the_first_poll_ends():
    with staged() as cluster:
        cluster.server.routes[cluster.main_path] = hang
        with Exporter(cluster.source, timeout="60s") as exporter:
            assert "Starting yarn · no data yet" in text_of(exporter)


def test_old_figures_are_marked_and_go_with_max_age():
    with staged() as cluster, Exporter(cluster.source, max_age="10m") as exporter:
        exporter.wait(lambda page: page.value("source_up") == 1)
        working, cluster.server.routes[cluster.main_path] = (
            cluster.server.routes[cluster.main_path],
            Reply(status=503),
        )
        exporter.wait(lambda page: page.value("source_up") == 0)
        assert re.search("Down .* ago .* 503 .* from the last poll that worked.* train", text_of(exporter))

        cluster.server.routes[cluster.main_path] = working
        with Exporter(cluster.source, poll_interval="100ms", max_age="1s") as brief:
            brief.wait(lambda page: page.value("source_up") == 1)
            cluster.server.routes[cluster.main_path] = Reply(status=503)
            brief.wait(lambda page: not page.series("node_info"))
            assert re.search("Down .* ago .* 503", text := text_of(brief))
            assert "train" not in text


def test_a_failed_side_request_shows_its_cause():
    with staged([App("train", "ml", "n1", 32, 2)]) as cluster:
        cluster.server.routes["/ws/v1/cluster/apps"] = Reply(status=500)
        with Exporter(cluster.source) as exporter:
            exporter.wait(lambda page: page.value("source_part_up", part="jobs") == 0)
            assert re.search("Partly up .* jobs unknown .* Failed: jobs .*500", text_of(exporter))


def test_its_size_does_not_grow_with_the_cluster_and_the_filter_still_reaches_every_node():
    with (
        generated_yarn.serve(Shape(nodes=1000, jobs=1000)) as served,
        Exporter(served.source, poll_interval="10m", timeout="100s", max_age="30m") as exporter,
    ):
        page = exporter.wait(lambda page: page.series("node_info"), seconds=100)
        for view in ("", "?by=node", "?by=job"):
            assert len(exporter.get("/" + view)) < 300_000
        listed = text_of(exporter, "?by=node")
        assert "top 200 of 1,000" in listed
        unlisted = next(name for name in page.by("node_info", "node") if name not in listed)
        assert f" {unlisted} running" in text_of(exporter, f"?by=node&filter={unlisted.upper()}")
