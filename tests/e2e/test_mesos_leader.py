"""Finding the leading master. All replies are synthetic."""

import pytest

from support.clusters.mesos import Site, agent, agent_state, master_routes, master_state, resources
from support.exporter import Exporter, once, run
from support.mock import Reply, hang

LOGIN = {"basic_auth": {"username": "exporter", "password": "sesame"}}


@pytest.fixture
def site():
    with Site() as site:
        yield site


def source(*masters, **more):
    urls = [master.url for master in masters]
    return {"type": "mesos", "cluster": "c", "urls": urls, "workers": {"enabled": False}} | more


def leading(cpus=8):
    return master_routes(master_state([agent("a", resources(cpus, 64))], []))


def standing_by(leader):
    """A standby redirects everything but its metrics, which are its own."""
    moved = {path: Reply(status=307, headers={"Location": f"//{leader.address}{path}"}) for path in leading()}
    return moved | {"/metrics/snapshot": {"master/elected": 0, "master/tasks_finished": 0}}


def credentials(master):
    return {request.headers["Authorization"] is not None for request in master.requests}


def failure_of(*masters, **more):
    result = run("once", settings={"sources": [source(*masters, **more)]})
    assert result.returncode == 1
    return result.stderr


def test_a_standby_is_followed_and_totals_come_from_the_leader(site):
    leader = site.serve(leading())
    standby = site.serve(standing_by(leader))
    page = once(source(standby))
    assert page.value("scheduler_capacity", resource="cpu") == 8
    assert page.value("scheduler_ended_tasks_total", state="finished") == 316
    assert {request.target for request in standby.requests} == {"/state"}


@pytest.mark.parametrize("named", [True, False])
def test_credentials_follow_a_redirect_only_to_a_named_master(site, named):
    leader = site.serve(leading())
    standby = site.serve(standing_by(leader))
    once(source(*[standby, leader][: 1 + named], **LOGIN))
    assert credentials(standby) == {True}
    assert credentials(leader) == {named}


def test_an_unnamed_leader_that_wants_credentials_is_explained(site):
    leader = site.serve({"/state": Reply(status=401)})
    said = failure_of(site.serve(standing_by(leader)), **LOGIN)
    assert f"{leader.url}, wants credentials and is not in `urls`" in said


def test_masters_that_are_down_hang_or_show_their_own_empty_view_are_passed_over(site):
    down = site.serve({})
    down.stop()
    old_standby = site.serve({"/state": master_state([], [], leader="master@127.0.0.2:5050")})
    masters = site.serve({"/state": hang}), down, old_standby, site.serve(leading())
    assert once(source(*masters), timeout="4s").value("scheduler_capacity", resource="cpu") == 8


def test_a_failover_loses_no_poll(site):
    first = site.serve(leading(8))
    second = site.serve(standing_by(first))
    with Exporter(source(first, second)) as exporter:
        exporter.wait(lambda page: page.value("scheduler_capacity", resource="cpu") == 8)
        second.routes = leading(6)
        first.routes = standing_by(second)
        page = exporter.wait(lambda page: page.value("scheduler_capacity", resource="cpu") == 6)
    assert page.total("source_poll_errors_total") == 0


def test_counters_of_a_master_that_has_just_lost_the_lead_are_left_out(site):
    master = site.serve(leading())
    master.routes["/metrics/snapshot"] = standing_by(master)["/metrics/snapshot"]
    page = once(source(master))
    assert page.value("source_part_up", part="tasks") == 0
    assert not page.series("scheduler_ended_tasks_total")


def test_no_leader_is_explained(site):
    assert "no leader is elected" in failure_of(site.serve({"/state": Reply(b"No leader elected", 503)}))


def test_a_redirect_loop_ends(site):
    master = site.serve({})
    master.routes = standing_by(master)
    assert "keep redirecting" in failure_of(master)


@pytest.mark.parametrize("location", ["ftp://{}/state", "//user:word@{}/state", "//{}/teardown"])
def test_a_redirect_to_anything_but_a_masters_state_is_not_followed(site, location):
    other = site.serve(leading())
    moved = Reply(status=307, headers={"Location": location.format(other.address)})
    once(source(site.serve({"/state": moved})), up=False)
    assert not other.requests


def test_an_agent_given_as_the_master_is_explained(site):
    wrong = site.serve({"/state": agent_state(agent("a", resources(1, 1)))})
    assert "is a Mesos agent, not a master" in failure_of(wrong)
