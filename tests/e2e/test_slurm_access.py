"""How the slurm source finds slurmrestd, authenticates, and explains a refusal."""

import base64
import json
import os
import socket
import struct

import pytest

from support.clusters.slurm import RECORDINGS, recording, routes, source
from support.exporter import Exporter, run
from support.mock import MockServer, Reply, hang
from support.page import Page
from support.slurm_replies import Api

OLD_REFUSAL = (RECORDINGS / "error-nodes.json").read_bytes()
NEW_REFUSAL = b'{"nodes": [], "errors": [{"error_number": 1007, "error": "Protocol authentication error"}]}'
PAST, FUTURE = 1_700_000_000, 4_000_000_000


def token(expiry):
    claims = json.dumps({"exp": expiry, "sun": "???>>>"}).encode()
    return f"e30.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.c2lnbmF0dXJl"


def failure(entry):
    """The reason and the log of a poll that must fail."""
    result = run("once", settings={"sources": [entry]})
    page = Page(result.stdout)
    assert (result.returncode, page.value("source_up")) == (1, 0)
    assert not page.series("scheduler_capacity")
    [reason] = [reason for reason, count in page.by("source_poll_errors_total", "reason").items() if count]
    return reason, result.stderr


@pytest.mark.parametrize(
    ("reply", "expiry", "reason", "message"),
    [
        (Reply(OLD_REFUSAL, 500), PAST, "auth", "the token has expired"),
        (Reply(OLD_REFUSAL, 200), PAST, "auth", "the token has expired"),
        (Reply(NEW_REFUSAL, 511), PAST, "auth", "the token has expired"),
        (Reply(NEW_REFUSAL, 511), FUTURE, "auth", "Protocol authentication error"),
        (Reply(OLD_REFUSAL, 500), FUTURE, "status", "slurmctld is down, or refuses the token"),
        (Reply(b"Authentication failure", 401), FUTURE, "auth", "credentials are missing"),
        (Reply(b"Authentication does not apply to request", 500), FUTURE, "auth", "credentials are missing"),
        (Reply(b'{"errors": []}'), FUTURE, "parse", "no list of nodes"),
        (Reply(b"not found", 404), FUTURE, "status", "each of Slurm's API versions"),
    ],
)
def test_a_refusal_is_a_source_that_is_down(tmp_path, reply, expiry, reason, message):
    (tmp_path / "token").write_text(token(expiry))
    with MockServer(recording("busy") | routes(38, nodes=reply)) as server:
        found, log = failure(source(server, jwt={"user": "monitor", "token_file": str(tmp_path / "token")}))
    assert found == reason
    assert message in log
    assert token(expiry) not in log


def test_a_rotated_token_is_sent_as_scontrol_wrote_it(tmp_path):
    file = tmp_path / "token"
    file.write_text(f"SLURM_JWT={token(PAST)}\n")

    def nodes(request):
        sent = (request.headers["X-SLURM-USER-NAME"], request.headers["X-SLURM-USER-TOKEN"])
        return (
            RECORDINGS / "busy-nodes.json" if sent == ("monitor", token(FUTURE)) else Reply(OLD_REFUSAL, 500)
        )

    with (
        MockServer(recording("busy") | routes(38, nodes=nodes)) as server,
        Exporter(source(server, jwt={"user": "monitor", "token_file": str(file)})) as exporter,
    ):
        exporter.wait(lambda page: page.value("source_poll_errors_total", reason="auth"))
        file.write_text(f"SLURM_JWT={token(FUTURE)}\n")
        exporter.wait(lambda page: page.value("scheduler_allocated", resource="cpu") == 12)


def test_a_missing_token_file_is_named(tmp_path):
    with MockServer(recording("busy")) as server:
        reason, log = failure(source(server, jwt={"token_file": str(tmp_path / "gone")}))
        assert not server.requests
    assert reason == "auth"
    assert str(tmp_path / "gone") in log


def test_the_newest_version_is_kept_until_an_upgrade_removes_it():
    def serving(*versions):
        apis = map(Api, versions)
        return {path: reply for api in apis for path, reply in api.routes([api.node("a")]).items()}

    with MockServer(serving(38, 39, 40)) as server, Exporter(source(server)) as exporter:
        exporter.wait(lambda page: page.series("source_info", version="with 40"))
        probes = len(server.requests)
        exporter.wait(lambda _: len(server.requests) >= probes + 6)
        assert all("v0.0.40" in request.target for request in server.requests[probes:])
        server.routes = serving(41, 42, 43)
        page = exporter.wait(lambda page: page.series("source_info", version="with 43"))
        assert page.total("source_poll_errors_total") == 0


@pytest.mark.parametrize(
    "fault", [hang, Reply(b"bad gateway", 502), b'{"nodes": [%s, ' % json.dumps(Api().node("x")).encode()]
)
def test_a_second_daemon_takes_over(fault):
    with (
        MockServer(routes(45, nodes=fault)) as first,
        MockServer(recording("busy")) as second,
        Exporter(source(first, urls=[first.url, second.url]), timeout="4s") as exporter,
    ):
        page = exporter.wait(lambda page: page.value("source_up"))
    assert page.by("node_info", "node") == {"n01": 1}


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    os.close(request.connection.detach())


@pytest.mark.parametrize("drop", [reset, lambda _: None], ids=["reset", "closed"])
@pytest.mark.parametrize(("drops", "up"), [(1, 1), (2, 0)])
def test_a_new_connection_that_is_dropped_is_tried_once_more(drop, drops, up):
    served = Api(45).routes([Api(45).node("a")])
    path = "/slurm/v0.0.45/nodes"
    answers = iter([drop] * drops + [served[path]])
    with MockServer(served | {path: lambda _: next(answers)}) as server:
        page = Page(run("once", settings={"sources": [source(server)]}).stdout)
    assert page.value("source_up") == up
    assert [request.target for request in server.requests].count(path) == 2


def test_a_missing_socket_is_named(tmp_path):
    reason, log = failure({"type": "slurm", "urls": f"unix://{tmp_path}/restd"})
    assert reason == "connect"
    assert f"{tmp_path}/restd" in log


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "needs the address of slurmrestd"),
        ({"urls": "unix:restd.socket"}, "needs its full path"),
        ({"urls": "127.0.0.1:1", "jwt": {"user": "monitor"}}, "token_file"),
        ({"urls": "127.0.0.1:1", "jwt": {"token_fil": "x"}}, "token_file"),
    ],
)
def test_bad_settings(settings, message):
    result = run("once", settings={"sources": [{"type": "slurm", **settings}]})
    assert result.returncode == 2
    assert message in result.stderr
