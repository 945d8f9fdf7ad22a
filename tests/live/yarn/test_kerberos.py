"""A real pair of ResourceManagers behind a real KDC."""

import time

import pytest

from support.exporter import Exporter, once, run
from support.labs.kerberos import Kdc
from support.labs.yarn import YarnLab

TICKET_SECONDS = 8


@pytest.fixture(scope="module")
def kdc():
    with Kdc() as running:
        yield running


@pytest.fixture(scope="module")
def pair(kdc):
    spnego = {
        "type": "kerberos",
        "kerberos.principal": "*",
        "kerberos.keytab": kdc.keytab("http", "HTTP/localhost"),
    }
    core_site = {f"hadoop.http.authentication.{key}": str(value) for key, value in spnego.items()}
    core_site["hadoop.http.filter.initializers"] = (
        "org.apache.hadoop.security.AuthenticationFilterInitializer"
    )
    core_site["hadoop.security.auth_to_local"] = "RULE:[1:$1] RULE:[2:$1] DEFAULT"
    options = (f"-Djava.security.krb5.conf={kdc.settings}",)
    with YarnLab(nodes=1, managers=2, core_site=core_site, java_options=options) as yarn:
        yarn.transition(0, "Active")
        yield yarn


def source(pair, **settings):
    return {"type": "yarn", "urls": [url.replace("127.0.0.1", "localhost") for url in pair.urls], **settings}


def whole(page):
    parts = page.by("source_part_up", "part")
    return (
        page.value("source_up") == 1
        and parts == {"queues": 1, "jobs": 1, "workers": 1}
        and page.series("node_capacity")
    )


def test_a_keytab_outlasts_its_tickets_and_a_failover(kdc, pair):
    kerberos = {"keytab": str(kdc.keytab("exporter", "exporter", f"{TICKET_SECONDS}s"))}
    settings = source(pair, kerberos=kerberos, workers={"kerberos": kerberos})
    with Exporter(settings, env=kdc.environment, poll_interval="1s") as exporter:
        before = exporter.wait(whole, "the first ResourceManager", 120)
        time.sleep(TICKET_SECONDS + 4)
        after = exporter.wait(whole)
        assert after.value("exporter_polls_total") > before.value("exporter_polls_total") + 5
        assert after.total("source_poll_errors_total") == before.total("source_poll_errors_total")

        pair.transition(0, "Standby")
        exporter.wait(lambda page: page.value("source_up") == 0)
        assert "standby" in exporter.log()
        pair.transition(1, "Active")
        page = exporter.wait(whole, "the second ResourceManager", 120)
        assert page.value("scheduler_capacity", resource="cpu") == 8


def test_a_ticket_cache_serves_as_well(kdc, pair):
    cache = kdc.folder / "tickets"
    kdc.run("kinit", "-k", "-t", str(kdc.keytab("person", "person")), "-c", str(cache), "person")
    settings = source(pair, kerberos={"ticket_cache": str(cache)}, workers={"enabled": False})
    assert once(settings, env=kdc.environment).value("source_up") == 1


@pytest.mark.parametrize(
    ("settings", "cause"), [({}, "it asks for Kerberos"), ({"kerberos": {}}, "Kerberos: ")]
)
def test_without_a_ticket_the_cause_is_named(kdc, pair, settings, cause):
    result = run("once", settings={"sources": [source(pair, **settings)]}, env=kdc.environment)
    assert result.returncode == 1
    assert cause in result.stderr
