"""TLS, passwords and limits towards scrapers."""

import base64
import contextlib
import http.client
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

import bcrypt
import pytest
import yaml

from support import wait_for
from support.certificates import Authority
from support.clusters.yarn import recorded
from support.exporter import Exporter, run
from support.prometheus import Prometheus, scrape_job

ROUTES = ["/", "/metrics", "/usage", "/sd", "/-/healthy", "/-/ready", "/nothing"]


def hashed(password, cost=4):
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt(cost)).decode()


def with_web_config(folder, config, *sources):
    (folder / "web.yml").write_text(yaml.safe_dump(config))
    return Exporter(*sources, arguments=["--web.config.file", str(folder / "web.yml")])


def status_of(exporter, path="/metrics", login=None, tls=None, source="127.0.0.1"):
    options = {"timeout": 60, "source_address": (source, 0)}
    if tls:
        connection = http.client.HTTPSConnection(exporter.address, context=tls, **options)
    else:
        connection = http.client.HTTPConnection(exporter.address, **options)
    headers = {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()} if login else {}
    with contextlib.closing(connection):
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        reply.read()
        return reply.status


def connect(exporter):
    host, port = exporter.address.split(":")
    return socket.create_connection((host, int(port)), timeout=60)


def test_a_password_covers_every_route_and_a_change_needs_no_restart(tmp_path):
    with with_web_config(tmp_path, {"basic_auth_users": {"prom": hashed("a:b")}}) as exporter:
        assert {status_of(exporter, path) for path in ROUTES} == {401}
        assert status_of(exporter, login="prom:a:b") == 200
        assert {
            status_of(exporter, login=login) for login in ("prom:a", "other:a:b", "prom:a:b\0c", "prom")
        } == {401}

        (tmp_path / "web.yml").write_text(yaml.safe_dump({"basic_auth_users": {"prom": hashed("new")}}))
        assert [status_of(exporter, login=login) for login in ("prom:a:b", "prom:new")] == [401, 200]
        for broken in ("", "basic_auth_users: {prom: plain}"):
            (tmp_path / "web.yml").write_text(broken)
            assert [status_of(exporter, login=login) for login in (None, "prom:new")] == [401, 200]


def test_wrong_passwords_do_not_keep_a_scraper_out(tmp_path):
    done = threading.Event()
    with with_web_config(tmp_path, {"basic_auth_users": {"prom": hashed("right", 8)}}) as exporter:

        def guess(number):
            statuses = []
            while not done.is_set() and len(statuses) < 1000:
                statuses.append(
                    status_of(exporter, login=f"prom:{number}-{len(statuses)}", source="127.0.0.2")
                )
            return statuses

        with ThreadPoolExecutor(30) as pool:
            guessers = [pool.submit(guess, number) for number in range(30)]
            try:
                scrapes = [status_of(exporter, login="prom:right") for _ in range(20)]
            finally:
                done.set()
    assert set(scrapes) == {200}
    assert {status for guesser in guessers for status in guesser.result()} <= {401, 429}


def test_a_renewed_certificate_is_picked_up(tmp_path):
    old, new = Authority(tmp_path, "old"), Authority(tmp_path, "new")
    trusting = {authority: ssl.create_default_context(cafile=authority.file) for authority in (old, new)}
    with with_web_config(tmp_path, {"tls_server_config": old.issue("server").files()}) as exporter:
        assert status_of(exporter, tls=trusting[old]) == 200
        with pytest.raises((OSError, http.client.HTTPException)):
            status_of(exporter)
        new.issue("server")
        assert status_of(exporter, tls=trusting[new]) == 200


def test_a_client_certificate_can_be_required(tmp_path):
    authority, stranger = Authority(tmp_path), Authority(tmp_path, "stranger")
    server = authority.issue("server").files()
    server |= {"client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": authority.file}

    def presenting(issuer):
        context = ssl.create_default_context(cafile=authority.file)
        if issuer:
            context.load_cert_chain(*issuer.issue("client").files().values())
        return context

    with with_web_config(tmp_path, {"tls_server_config": server}) as exporter:
        assert status_of(exporter, tls=presenting(authority)) == 200
        for issuer in (None, stranger):
            with pytest.raises(OSError):
                status_of(exporter, tls=presenting(issuer))


def test_a_real_prometheus_scrapes_over_tls_with_a_password(tmp_path):
    authority = Authority(tmp_path)
    config = {
        "tls_server_config": authority.issue("server").files(),
        "basic_auth_users": {"prom": hashed("word")},
    }
    access = {"scheme": "https", "tls_config": {"ca_file": authority.file}}
    access["basic_auth"] = {"username": "prom", "password": "word"}
    with (
        recorded() as cluster,
        with_web_config(tmp_path, config, cluster.source) as exporter,
        Prometheus(scrape_job(exporter.address, **access)) as prometheus,
    ):
        found = wait_for(
            lambda: prometheus.query('cluster_scheduler_allocated{resource="cpu"}'), "a scrape", 60
        )
    assert found[0][1] == 12


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"rate_limit": {"burst": 1}}, "rate_limit: unknown key"),
        ({"tls_server_config": {"client_allowed_sans": ["a"]}}, "client_allowed_sans: unknown key"),
        (
            {"tls_server_config": {"cert_file": "missing", "key_file": "missing"}},
            "cert_file: cannot be loaded",
        ),
        ({"tls_server_config": None}, "cert_file: is needed"),
        ({"basic_auth_users": None}, "basic_auth_users: names no user"),
        ({"basic_auth_users": {"prom": "hunter2"}}, "must be a bcrypt hash"),
    ],
)
def test_web_settings_that_cannot_be_honoured_are_refused(tmp_path, config, message):
    (tmp_path / "web.yml").write_text(yaml.safe_dump(config))
    result = run("--web.config.file", str(tmp_path / "web.yml"))
    assert result.returncode == 2
    assert message in result.stderr
    assert "hunter2" not in result.stderr


def test_more_idle_clients_than_there_is_room_for_do_not_keep_a_scraper_out():
    with Exporter() as exporter, contextlib.ExitStack() as stack:
        idle = [stack.enter_context(connect(exporter)) for _ in range(600)]
        for connection in idle[300:]:
            connection.sendall(b"GET /metr")
        assert status_of(exporter) == 200
        # The newest was still open when the scrape was served: its request can be finished.
        idle[-1].sendall(b"ics HTTP/1.1\r\n\r\n")
        assert idle[-1].recv(15) == b"HTTP/1.1 200 OK"


@pytest.mark.parametrize(
    "request_bytes",
    [
        b"GET /" + b"a" * 9000 + b" HTTP/1.1\r\n\r\n",
        b"GET / HTTP/1.1\r\n" + b"A: " + b"b" * 9000 + b"\r\n\r\n",
    ],
    ids=["address", "header"],
)
def test_an_oversized_request_is_refused(request_bytes):
    with Exporter() as exporter, connect(exporter) as connection:
        connection.sendall(request_bytes)
        assert connection.recv(10) == b"HTTP/1.1 4"


def test_many_scrapers_get_whole_pages_and_cause_no_upstream_request():
    with (
        recorded("3.4.2-fair") as cluster,
        Exporter(cluster.source, poll_interval="1h", max_age="3h") as exporter,
    ):
        exporter.wait(lambda page: page.series("node_info"))
        asked = len(cluster.server.requests)
        with ThreadPoolExecutor(50) as pool:
            pages = list(pool.map(lambda _: exporter.scrape(), range(100)))
    assert {page.value("scheduler_allocated", resource="cpu") for page in pages} == {5}
    assert len(cluster.server.requests) == asked
