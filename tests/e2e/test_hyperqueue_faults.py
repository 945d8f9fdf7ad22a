"""Servers that are missing, unknown, restarted or broken."""

import json

import pytest

from support import wait_for
from support.exporter import Exporter, run
from support.hyperqueue import recordings
from support.hyperqueue.messages import (
    array,
    configuration,
    error,
    job,
    job_detail,
    job_list,
    overview,
    u32,
    u64,
    worker,
    worker_list,
)
from support.hyperqueue.server import Raw, Replies, Server
from support.page import Page

TWO_CPUS = {"cpus": range(2)}


def small_cluster(pin="none", host="n1"):
    return Replies(
        workers=worker_list([worker(1, configuration(host, TWO_CPUS))]),
        jobs=job_list([job(1, running=1, waiting=1)]),
        details={1: job_detail(1, array({"cpus": 1}, pin=pin, command="--token=hunter2"))},
        events=[overview(1, {(1, 0): {"cpus": [0]}}, [0, 100])],
    )


def failure(source, reason):
    """What `once` logs, after checking that its page says only that the source is down."""
    result = run("once", settings={"sources": [source]})
    page = Page(result.stdout)
    assert (result.returncode, page.value("source_up")) == (1, 0), result.stderr
    assert page.value("source_poll_errors_total", reason=reason) == 1, result.stderr
    assert not page.series("scheduler_capacity")
    return result.stderr


def edit_access(server, **client):
    access = json.loads(server.access_file.read_text())
    access["client"] |= client
    server.access_file.write_text(json.dumps(access))


def is_up(page):
    return page.value("source_up") == 1


def is_down(page):
    return page.value("source_up") == 0 and page.total("source_poll_errors_total") > 0


@pytest.mark.parametrize(
    "version",
    ["v0.24.0", "v0.28.0", "v1.27.0", "v0.270.0", "0.27.0-dev", "0.24.0-dev", "v0.26.0-rc1", "nightly-1", ""],
)
def test_an_unknown_version_is_not_even_connected_to(version):
    replies = small_cluster()
    replies.version = version
    with Server(replies) as server:
        log = failure(server.source, "other")
        assert not server.connections
    assert f"HyperQueue {version} is not a known version" in log and "`protocol`" in log


def test_the_protocol_setting_vouches_for_an_unknown_version():
    replies = small_cluster()
    replies.version = "v0.28.0"
    with Server(replies) as server:
        assert run("once", settings={"sources": [server.source | {"protocol": 0.27}]}).returncode == 0
        assert "cannot decode" in failure(server.source | {"protocol": "0.25"}, "parse")
        refused = run("once", settings={"sources": [server.source | {"protocol": "0.28"}]})
    assert refused.returncode == 2 and "protocol" in refused.stderr


def test_only_active_jobs_are_asked_about():
    with Server(recordings.replies()) as server:
        assert run("once", settings={"sources": [server.source]}).returncode == 0
    assert set(server.requests) == {"workers", "jobs", "events", *(f"detail {job}" for job in "145678")}


def test_no_key_command_or_environment_is_shown():
    with (
        Server(small_cluster()) as server,
        Exporter(server.source, arguments=["--log.level=debug"]) as exporter,
    ):
        shown = exporter.wait(lambda page: page.value("job_pending") == 1).text + exporter.log()
    assert "hunter2" not in shown and server.key.hex() not in shown


@pytest.mark.parametrize(
    ("keyed", "key", "message"),
    [
        (True, "ab" * 32, "the server has another key than the access file"),
        (True, None, "the server wants a key"),
        (False, "ab" * 32, "the server uses no key"),
    ],
)
def test_a_key_that_does_not_fit(keyed, key, message):
    with Server(small_cluster(), keyed=keyed) as server:
        edit_access(server, secret_key=key)
        log = failure(server.source, "auth")
    assert message in log and "abab" not in log
    assert not server.requests


@pytest.mark.parametrize(
    "client",
    [
        {"secret_key": "ab" * 31},
        {"secret_key": "ab" * 31 + "zz"},
        {"secret_key": 7},
        {"port": "abab"},
        {"host": None},
    ],
)
def test_a_bad_access_file_is_named_but_not_quoted(client):
    with Server(small_cluster()) as server:
        edit_access(server, **client)
        log = failure(server.source, "parse")
        assert not server.connections
    assert "hq-current/access.json is not an access file" in log and "abab" not in log


def test_a_folder_with_no_server(tmp_path):
    log = failure({"type": "hyperqueue", "cluster": "hpc", "server_dir": str(tmp_path)}, "read")
    assert f"{tmp_path}/access.json" in log and "set `server_dir`" in log


def test_the_access_file_of_a_crashed_server():
    with Server(small_cluster()) as server:
        server.crash()
        assert "Connection refused" in failure(server.source, "connect")


def test_the_port_for_workers():
    with Server(small_cluster()) as server:
        server.role = "server"
        assert "not from a server's port for clients" in failure(server.source, "parse")


def test_another_program_on_the_port():
    with Server(small_cluster()) as server:
        server.banner = Raw(b"SSH-2.0-OpenSSH\r\n")
        assert "is not a HyperQueue server" in failure(server.source, "limit")


def test_a_server_that_never_greets():
    with Server(small_cluster()) as server:
        server.banner = Raw()
        assert "timed out" in failure(server.source | {"timeout": "300ms"}, "timeout")


# From a good message to a bad one, the reason that is counted, and what the log says.
BROKEN = {
    "cut short": (lambda good: good[:-1], "parse", "cannot decode"),
    "too long": (lambda good: good + b"\0", "parse", "bytes are left over"),
    "empty": (lambda good: b"", "parse", "it ends early"),
    "a huge count": (
        lambda good: good[:4] + u64(1 << 62) + good[12:20] + u64(1 << 62),
        "parse",
        "a length is larger",
    ),
    "another reply": (lambda good: u32(7) + good[4:], "parse", "another kind of message"),
    "a refusal": (lambda good: error("Cannot parse message"), "status", "Cannot parse message"),
    "not encrypted": (lambda good: Raw(u32(len(good)) + good), "parse", "cannot decrypt"),
    "a huge frame": (lambda good: Raw(u32(1 << 31)), "limit", "more than 134217728 bytes"),
    "closed midway": (lambda good: Raw(u32(100) + b"x", close=True), "connect", "cannot read from"),
}


@pytest.mark.parametrize("fault", BROKEN)
@pytest.mark.parametrize("message", ["workers", "jobs", "events"])
def test_a_broken_message_fails_the_poll(message, fault):
    broken, reason, said = BROKEN[fault]
    replies = small_cluster()
    good = getattr(replies, message)
    setattr(replies, message, [broken(good[0])] if message == "events" else broken(good))
    with Server(replies, interval=0.01) as server:
        assert said in failure(server.source, reason)


@pytest.mark.parametrize("detail", [Raw(close=True), u32(1)], ids=["too large to send", "cut short"])
def test_a_broken_description_costs_only_pinning_and_pending_demand(detail):
    replies = small_cluster(pin="taskset")
    replies.details[1] = detail
    with Server(replies) as server, Exporter(server.source) as exporter:
        page = exporter.wait(lambda page: is_up(page) and server.requests.count("jobs") >= 3)
    assert page.value("source_part_up", part="tasks") == 0
    assert page.total("source_poll_errors_total") == 0
    assert page.value("job_idle_allocated") == 0
    assert not page.series("job_pending") and not page.series("scheduler_pending")
    assert server.requests.count("detail 1") == 1


def test_the_poll_after_a_broken_event_recovers():
    replies = small_cluster()
    good = replies.events
    with Server(replies) as server, Exporter(server.source) as exporter:
        exporter.wait(is_up)
        replies.events = [good[0][:-1]]
        exporter.wait(is_down)
        replies.events = good
        assert exporter.wait(is_up).value("job_allocated") == 1


def test_late_events_end_the_stream_at_once():
    with (
        Server(small_cluster()) as server,
        Exporter(server.source, poll_interval="1h", max_age="3h") as exporter,
    ):
        exporter.wait(is_up)
        server.clock_offset = -60
        wait_for(lambda: server.listeners == 0, "the exporter to hang up")


def test_stopping_does_not_wait_for_a_hung_server():
    replies = small_cluster()
    replies.jobs = Raw()
    with Server(replies) as server, Exporter(server.source, poll_interval="1h", timeout="1h", max_age="3h"):
        wait_for(lambda: "jobs" in server.requests, "the request that hangs")


def test_it_may_start_first_and_follows_a_restart(tmp_path):
    with Exporter({"type": "hyperqueue", "cluster": "hpc", "server_dir": str(tmp_path)}) as exporter:
        exporter.wait(is_down)
        with Server(small_cluster(pin="taskset"), folder=tmp_path):
            assert exporter.wait(is_up).value("job_idle_allocated") == 1
        exporter.wait(is_down)
        # Another port and key. Worker 1 and job 1 are others too, and the new job is not pinned.
        with Server(small_cluster(host="n2"), folder=tmp_path):
            page = exporter.wait(is_up)
    assert page.by("allocation_idle_allocated", "node") == {"n2": 0}


def test_a_frozen_workers_readings_vanish_and_come_back():
    first = overview(1, {(1, 0): {"cpus": [0]}, (2, 0): {"cpus": [1]}}, [0, 0])
    second = overview(2, {(2, 1): {"cpus": [0]}, (3, 0): {"cpus": [1]}}, [0, 0])
    replies = Replies(
        workers=worker_list(worker(number, configuration(f"n{number}", TWO_CPUS)) for number in (1, 2)),
        jobs=job_list([job(1, running=1), job(2, running=2), job(3, running=1)]),
        events=[first, second],
    )
    with Server(replies) as server, Exporter(server.source) as exporter:
        exporter.wait(lambda page: page.value("scheduler_idle_allocated", resource="cpu") == 4)
        replies.events = [first]
        page = exporter.wait(lambda page: page.value("source_part_up", part="cores") == 0)
        assert is_up(page) and page.value("node_capacity", node="n2") == 2
        for family in (
            "node_allocated",
            "node_available",
            "node_used",
            "core_utilization_ratio",
            "core_holder_info",
        ):
            assert set(page.by(family, "node")) == {"n1"}, family
        assert page.by("job_allocated", "job_id") == {"1": 1}
        assert page.by("job_used", "job_id") == {"1": 0}
        replies.events = [first, second]
        exporter.wait(lambda page: page.value("scheduler_idle_allocated", resource="cpu") == 4)
