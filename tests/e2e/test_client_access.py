"""Credentials and TLS towards schedulers and workers."""

import base64
import os

import pytest

from support.certificates import Authority
from support.clusters.yarn import API, recorded, serving
from support.exporter import Exporter, once, run
from support.mock import MockServer, Reply


def headers_seen(server, name):
    return {request.headers[name] for request in server.requests}


def test_credentials_are_not_inherited_by_workers():
    with serving("3.4.2-busy") as (cluster, managers):
        access = {
            "basic_auth": {"username": "me", "password": "pw"},
            "http_headers": {"X-Key": {"secrets": ["k"]}},
        }
        once(cluster.source | access)
        assert headers_seen(cluster.server, "Authorization") == {
            "Basic " + base64.b64encode(b"me:pw").decode()
        }
        assert headers_seen(cluster.server, "X-Key") == {"k"}
        assert (
            headers_seen(managers["n1"], "Authorization") == headers_seen(managers["n1"], "X-Key") == {None}
        )

        cluster.server.requests.clear()
        once(cluster.source | {"workers": {"authorization": {"type": "Token", "credentials": "w"}}})
        assert managers["n1"].requests[-1].headers["Authorization"] == "Token w"
        assert headers_seen(cluster.server, "Authorization") == {None}


def test_a_token_file_is_read_anew_and_may_be_missing_for_a_while(tmp_path):
    token = tmp_path / "token"
    with (
        recorded() as cluster,
        Exporter(cluster.source | {"authorization": {"credentials_file": str(token)}}) as exporter,
    ):
        exporter.wait(lambda page: page.value("source_poll_errors_total", reason="auth"))
        assert f"cannot read {token}" in exporter.log()
        for word in ("first", "second"):
            token.write_text(word + "\n")
            exporter.wait(
                lambda _, word=word: f"Bearer {word}" in headers_seen(cluster.server, "Authorization")
            )


def test_a_token_cannot_add_a_header(tmp_path):
    (tmp_path / "token").write_text("hunter2\nX-Other: 1\n")
    with recorded() as cluster:
        source = cluster.source | {"authorization": {"credentials_file": str(tmp_path / "token")}}
        result = run("once", settings={"sources": [source]})
    assert not cluster.server.requests
    assert "line break" in result.stderr
    assert "hunter2" not in result.stderr


def test_a_redirect_is_not_followed_and_a_cookie_is_not_sent_back():
    with MockServer() as elsewhere, recorded() as cluster:
        info = cluster.server.routes[API + "info"].read_bytes()
        cluster.server.routes[API + "info"] = Reply(info, headers={"Set-Cookie": "hadoop.auth=token"})
        cluster.server.routes[API + "nodes"] = Reply(b"", 302, {"Location": elsewhere.url})
        once(cluster.source, up=False)
    assert not elsewhere.requests
    assert headers_seen(cluster.server, "Cookie") == {None}


def test_no_secret_reaches_any_output():
    with recorded(info=Reply(b"bad password hunter2", 401)) as cluster:
        source = cluster.source | {"basic_auth": {"username": "me", "password": "hunter2"}}
        through_proxy = source | {"cluster": "b", "proxy_url": "http://me:hunter2@127.0.0.1:1"}
        with Exporter(source, through_proxy, arguments=["--log.level", "debug"]) as exporter:
            page = exporter.wait(lambda page: len(page.series("source_up")) == 2)
            outputs = [page.text, exporter.log(), exporter.get("/").decode()]
        for command in ("check", "report"):
            result = run(command, settings={"sources": [source, through_proxy]})
            outputs.append(result.stdout + result.stderr)
    for output in outputs[1:]:
        assert "401" in output
    for output in outputs:
        assert "hunter2" not in output
        assert base64.b64encode(b"me:hunter2").decode() not in output


def test_a_proxy_comes_from_the_settings_and_never_from_the_environment():
    with recorded("3.4.2-fair") as cluster, MockServer(cluster.server.routes) as proxy:
        environment = os.environ | {
            "http_proxy": proxy.url,
            "ALL_PROXY": proxy.url,
            "no_proxy": "",
            "NO_PROXY": "",
        }
        once(cluster.source, env=environment)
        assert not proxy.requests
        once(cluster.source | {"proxy_url": proxy.url}, env=os.environ | {"no_proxy": "*"})
    assert proxy.requests[0].target == f"{cluster.server.url}{API}info"


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


def over_tls(context, **tls_config):
    with recorded("3.4.2-fair") as cluster, MockServer(cluster.server.routes, tls=context) as server:
        return run(
            "once", settings={"sources": [cluster.source | {"urls": server.url, "tls_config": tls_config}]}
        )


def test_a_certificate_is_verified_by_default(authority):
    context = authority.server_context()
    refused = over_tls(context)
    assert refused.returncode == 1
    assert "the certificate is not trusted" in refused.stderr
    assert over_tls(context, ca_file=authority.file).returncode == 0
    assert over_tls(context, insecure_skip_verify=True).returncode == 0


def test_a_certificate_for_another_name_needs_server_name(authority):
    context = authority.server_context("DNS:manager.test")
    assert over_tls(context, ca_file=authority.file).returncode == 1
    assert over_tls(context, ca_file=authority.file, server_name="other.test").returncode == 1
    assert over_tls(context, ca_file=authority.file, server_name="manager.test").returncode == 0


def test_a_client_certificate_is_presented(authority):
    context = authority.server_context(ask_client=True)
    assert over_tls(context, ca_file=authority.file).returncode == 1
    assert over_tls(context, ca_file=authority.file, **authority.issue("client").files()).returncode == 0
