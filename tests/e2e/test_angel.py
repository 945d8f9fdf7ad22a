"""The Angel source on recorded pages. Pages built by `table()`, and any that a test edits, are synthetic."""

import pytest

from support.clusters.angel import APPS, RECORDINGS, add_job, list_jobs, page_path
from support.exporter import Exporter, once, run
from support.mock import MockServer, Reply, hang

RUNNING, RETRIED = "application_1798899752480_0001", "application_1798899752480_0002"
PROGRESS = ("taskid", "state", "current iteration", "workerlog")
GROUP = ("id", "state", "node address", "start time", "end time", "elapsed time", "log")
NONE_FINISHED = RECORDINGS / "running" / "workerGroupsPage-SUCCESS.html"
LOG = "http://node1:8042/node/containerlogs/container_1/user1"


@pytest.fixture
def yarn():
    """A ResourceManager with two jobs."""
    with MockServer() as server:
        list_jobs(server, add_job(server, "running"), add_job(server, "retried"))
        yield server


def source(yarn, **settings):
    return {"type": "angel", "cluster": "training", "urls": [yarn.url], **settings}


def apps(yarn):
    return yarn.routes[APPS]["apps"]["app"]


def table(header, *rows):
    lines = ["".join(f"<td>\n{cell}\n</td>" for cell in row) for row in (header, *rows)]
    return f"<html><table id=job>{''.join(f'<tr>{line}</tr>' for line in lines)}</table></html>"


def task_row(number, state="RUNNING", iterations="1/10", attempt="0_0_0", link=LOG):
    return f"task_{number}", state, iterations, f'<a href="{link}">WorkerAttempt_{attempt}</a>'


def with_progress(yarn, reply):
    yarn.routes[page_path(RUNNING)] = reply
    # Under a sanitizer on a busy machine, reading a huge page can outlast the usual timeout.
    return once(source(yarn), timeout="60s")


def tasks(page, job_id, *labels):
    """The given labels of each task, in the order of their numbers."""
    found = sorted(page.series("task_info", job_id=job_id), key=lambda each: int(each[0]["task"][5:]))
    return [tuple(task.get(label) for label in labels) for task, _ in found]


def assert_only_the_first_job_lost_its_tasks(page, part_up):
    assert page.value("source_part_up", part="tasks") == part_up
    assert page.by("task_info", "job_id") == {RETRIED: 6}
    assert page.by("job_info", "job_id").keys() == {RUNNING, RETRIED}


def container(job_id, node, number):
    return f"http://{node}:19042/node/containerlogs/container_{job_id[12:]}_01_0000{number}/user1"


def test_a_running_job(yarn):
    page = once(source(yarn))
    first = ("WorkerAttempt_0_0_0", "node2", container(RUNNING, "node2", "03"), RUNNING)
    second = ("WorkerAttempt_1_1_0", "node1", container(RUNNING, "node1", "04"), RUNNING)
    third = ("WorkerAttempt_2_2_0", "node2", container(RUNNING, "node2", "05"), RUNNING)
    assert tasks(page, RUNNING, "state", "attempt", "node", "log_url", "allocation") == [
        ("running", *first),
        ("running", *first),
        ("running", *second),
        ("success", *second),
        ("new", *third),
        ("running", *third),
    ]
    assert [page.value("task_iteration", job_id=RUNNING, task=f"task_{n}") for n in range(6)] == [
        3,
        5,
        7,
        20,
        0,
        0,
    ]
    job = {"job_id": RUNNING, "user": "user1", "queue": "root.default"}
    assert page.value("job_info", name="lr-train", state="running", **job) == 1
    assert page.value("job_iterations_planned", **job) == 20
    assert page.value("job_progress_ratio", **job) == pytest.approx(35 / 120)
    assert page.by("job_tasks", "state", **job) == {"running": 4, "success": 1, "new": 1}
    assert page.value("source_part_up", part="tasks") == 1
    assert not [name for name in page.families if name.endswith(("_allocated", "_capacity", "_pending"))]


def test_finished_and_retried_workers_are_corrected(yarn):
    page = once(source(yarn))
    retried = ("running", "WorkerAttempt_0_0_2", "node1", container(RETRIED, "node1", "08"), RETRIED)
    finished = ("success", "WorkerAttempt_1_1_0", "node1", container(RETRIED, "node1", "04"), None)
    plain = ("running", "WorkerAttempt_2_2_0", "node2", container(RETRIED, "node2", "05"), RETRIED)
    found = tasks(page, RETRIED, "state", "attempt", "node", "log_url", "allocation")
    assert found == [retried, retried, finished, finished, plain, plain]
    iterations = [page.value("task_iteration", job_id=RETRIED, task=f"task_{n}") for n in range(6)]
    assert iterations == [4, 6, 20, 20, 25, 2]
    assert page.by("job_tasks", "state", job_id=RETRIED) == {"running": 4, "success": 2}
    assert page.value("job_progress_ratio", job_id=RETRIED) == 0.6


def test_a_group_of_several_workers_is_asked_about_each(yarn):
    def attempt_row(attempt, state, log=f'<a href="{LOG}">log</a>'):
        return f"WorkerAttempt_{attempt}", state, "", "", "", "", log

    yarn.routes[page_path(RUNNING, "workerGroupPage/WorkerGroup_0")] = table(
        GROUP,
        attempt_row("0_0_0", "SUCCESS"),
        attempt_row("0_1_1", "SCHEDULED", "N/A"),
        attempt_row("0_1_0", "FAILED"),
        attempt_row("0_2_0", "KILLED"),
    )
    page = with_progress(yarn, table(PROGRESS, *(task_row(n, "NEW", attempt=f"0_{n}_0") for n in range(3))))
    assert tasks(page, RUNNING, "state", "attempt", "node", "allocation") == [
        ("success", "WorkerAttempt_0_0_0", "node1", None),
        ("new", "WorkerAttempt_0_1_1", None, None),
        ("killed", "WorkerAttempt_0_2_0", "node1", None),
    ]


def test_a_release_that_reports_no_iterations_gives_none(yarn):
    app = add_job(yarn, "v3.2.0")
    yarn.routes[page_path(app["id"], "workerGroupsPage/SUCCESS")] = NONE_FINISHED
    list_jobs(yarn, app)
    page = once(source(yarn))
    assert page.by("job_tasks", "state") == {"running": 3, "success": 1}
    assert not page.series("task_iteration") and not page.series("job_progress_ratio")


@pytest.mark.parametrize("scenario", ["ps-only", "starved"])
def test_status_500_is_normal_without_all_workers(yarn, scenario):
    list_jobs(yarn, add_job(yarn, scenario))
    page = once(source(yarn))
    assert page.value("source_part_up", part="tasks") == 1
    assert page.value("job_info") == 1
    assert not page.series("task_info") and not page.series("job_progress_ratio")


@pytest.mark.parametrize("overview, part_up", [("starved", 1), ("running", 0)])
def test_a_page_that_breaks_off_is_taken_like_status_500(yarn, overview, part_up):
    whole = (RECORDINGS / "running" / "ProgressPage.html").read_text()
    error_page = (RECORDINGS / "starved" / "ProgressPage-500.html").read_text()
    yarn.routes[page_path(RUNNING, "overview")] = RECORDINGS / overview / "overview.html"
    for ending in ("", error_page):
        page = with_progress(yarn, whole[: whole.index("task_4")] + ending)
        assert_only_the_first_job_lost_its_tasks(page, part_up)


def test_a_job_with_no_tasks_yet(yarn):
    page = with_progress(yarn, Reply.recorded(RECORDINGS / "replies" / "no-tasks-yet-200.http"))
    assert_only_the_first_job_lost_its_tasks(page, part_up=1)


def recorded_reply(name, yarn):
    reply = Reply.recorded(RECORDINGS / "replies" / f"{name}.http")
    if "Location" in reply.headers:
        reply.headers["Location"] = f"{yarn.url}/redirected"
    return reply


@pytest.mark.parametrize("name", ["no-container-500", "single-angel-404", "direct-302", "approval-200"])
def test_any_other_reply_for_a_running_job_is_a_failure(yarn, name):
    assert_only_the_first_job_lost_its_tasks(with_progress(yarn, recorded_reply(name, yarn)), part_up=0)
    assert "/redirected" not in [request.target for request in yarn.requests]


@pytest.mark.parametrize("name", ["accepted-302", "killed-302", "finished-500", "unknown-app-404"])
def test_a_job_that_stops_running_in_mid_poll_is_no_failure(yarn, name):
    still_running = apps(yarn)[1]

    def stop_running(_):
        list_jobs(yarn, still_running)
        return recorded_reply(name, yarn)

    yarn.routes[page_path(RUNNING, "overview")] = stop_running
    assert_only_the_first_job_lost_its_tasks(with_progress(yarn, stop_running), part_up=1)


def test_tasks_that_cannot_be_corrected_are_not_published(yarn):
    yarn.routes[page_path(RUNNING, "workerGroupsPage/SUCCESS")] = table(("id", "state", "leader"), ["what?"])
    assert_only_the_first_job_lost_its_tasks(once(source(yarn)), part_up=0)


def test_no_angel_jobs_is_healthy(yarn):
    yarn.routes[APPS] = {"apps": None}
    assert once(source(yarn)).value("source_part_up", part="tasks") == 1
    assert f"{APPS}?applicationTypes=ANGEL&states=RUNNING" in [request.target for request in yarn.requests]


def test_a_frozen_job_costs_only_its_own_tasks(yarn):
    yarn.routes[page_path(RUNNING)] = hang
    assert_only_the_first_job_lost_its_tasks(once(source(yarn), timeout="3s"), part_up=0)


def test_many_frozen_jobs_do_not_crowd_out_the_rest(yarn):
    for number in range(20):
        job_id = f"application_1_{number}"
        apps(yarn).insert(0, apps(yarn)[-1] | {"id": job_id, "trackingUrl": f"{yarn.url}/proxy/{job_id}/"})
        yarn.routes[page_path(job_id)] = hang
    with Exporter(source(yarn), timeout="1500ms") as exporter:
        exporter.wait(lambda page: page.by("task_info", "job_id") == {RUNNING: 6, RETRIED: 6})


def test_every_state_and_an_https_link(yarn):
    states = ["NEW", "INITED", "RUNNING", "WAITING", "COMMITING", "SUCCESS", "FAILED", "KILLED"]
    link = "https://Node-1.example:8044/logs?a=1&amp;b=é"
    page = with_progress(
        yarn, table(PROGRESS, *(task_row(n, state, link=link) for n, state in enumerate(states)))
    )
    expected = [(state.lower(), "Node-1.example", link.replace("&amp;", "&")) for state in states]
    assert tasks(page, RUNNING, "state", "node", "log_url") == expected


def test_unsafe_links_are_dropped(yarn):
    links = [
        "javascript:alert(1)",
        "file:///tmp/x",
        "//node1/log",
        "http://user@node1/",
        "http://a b/",
        "/log",
    ]
    page = with_progress(yarn, table(PROGRESS, *(task_row(n, link=link) for n, link in enumerate(links))))
    assert tasks(page, RUNNING, "log_url", "node") == [(None, None)] * len(links)


def test_bad_rows_are_skipped_and_give_no_totals(yarn):
    bad = [
        task_row(0),
        task_row("x"),
        task_row(1, state="DANCING"),
        task_row(2, iterations="?/10"),
        task_row(3, iterations="-1/10"),
        task_row(4, iterations="99999999999/10"),
        task_row(5, attempt="0"),
        ["task_6"],
    ]
    page = with_progress(yarn, table(PROGRESS, task_row(0), *bad))
    assert page.value("source_skipped_records", record="task") == len(bad)
    assert page.by("task_iteration", "task", job_id=RUNNING) == {"task_0": 1}
    assert not page.series("job_tasks", job_id=RUNNING)
    assert page.value("job_progress_ratio", job_id=RUNNING) is None


def test_no_plan_gives_no_progress(yarn):
    page = with_progress(yarn, table(PROGRESS, task_row(0, iterations="3/0")))
    assert page.value("task_iteration", job_id=RUNNING) == 3
    assert page.value("job_progress_ratio", job_id=RUNNING) is None
    assert page.value("job_iterations_planned", job_id=RUNNING) is None


def test_a_long_page_is_read_exactly(yarn):
    page = with_progress(yarn, table(PROGRESS, *(task_row(n, iterations=f"{n}/5000") for n in range(3000))))
    assert page.by("task_iteration", "task", job_id=RUNNING) == {f"task_{n}": n for n in range(3000)}
    assert set(tasks(page, RUNNING, "log_url")) == {(LOG,)}


def test_nothing_that_the_page_refers_to_is_loaded(yarn, tmp_path):
    (tmp_path / "state").write_text("RUNNING")
    entities = f'<!ENTITY file SYSTEM "file://{tmp_path}/state"><!ENTITY web SYSTEM "{yarn.url}/bait">'
    head = f'<!DOCTYPE html SYSTEM "{yarn.url}/bait" [{entities}]><script src="{yarn.url}/bait"></script>'
    rows = task_row(0, link=f"{yarn.url}/bait"), task_row(1, "&file;"), task_row(2, "&web;")
    page = with_progress(yarn, head + table(PROGRESS, *rows))
    assert tasks(page, RUNNING, "task") == [("task_0",)]
    assert "/bait" not in [request.target for request in yarn.requests]


@pytest.mark.parametrize(
    "markup",
    [
        pytest.param(lambda: "<br>" * (5 << 20), id="too large"),
        pytest.param(lambda: "<div>" * 100_000, id="deep"),
        pytest.param(lambda: f"<p {' '.join(f'a{n}' for n in range(500_000))}>", id="one endless tag"),
        pytest.param(lambda: f"<p {' '.join(f'a{n}' for n in range(1000))}>" * 1000, id="many attributes"),
    ],
)
def test_a_page_past_the_limits_costs_only_its_job(yarn, markup):
    page = with_progress(yarn, markup() + table(PROGRESS, task_row(0)))
    assert_only_the_first_job_lost_its_tasks(page, part_up=0)


@pytest.mark.parametrize("path", ["/bait/", f"/bait?/proxy/{RUNNING}/", f"/bait/proxy/{RETRIED}/"])
def test_a_tracking_url_that_is_not_the_proxy_is_not_asked(yarn, path):
    apps(yarn)[0]["trackingUrl"] = yarn.url + path
    assert_only_the_first_job_lost_its_tasks(once(source(yarn)), part_up=0)
    assert not [request for request in yarn.requests if "bait" in request.target]


def credentials_seen(server):
    pages = [request for request in server.requests if request.target.startswith("/proxy/")]
    return {(request.headers["Authorization"], request.target.partition("?")[2]) for request in pages}


OWN_CREDENTIALS = {"authorization": {"credentials": "for-yarn"}, "user_name": "monitor"}


def test_the_proxy_in_a_resource_manager_gets_its_credentials(yarn):
    once(source(yarn, **OWN_CREDENTIALS))
    assert credentials_seen(yarn) == {("Bearer for-yarn", "user.name=monitor")}


def test_a_standalone_proxy_gets_the_approval_cookie_and_only_its_own_credentials(yarn):
    with MockServer() as proxy:
        list_jobs(yarn, add_job(proxy, "running"))
        assert len(once(source(yarn, **OWN_CREDENTIALS)).series("task_info")) == 6
        assert credentials_seen(proxy) == {(None, "")}
        assert {request.headers["Cookie"] for request in proxy.requests} == {f"checked_{RUNNING}=true"}

        proxy.requests.clear()
        block = {"urls": [proxy.url], "authorization": {"credentials": "for-the-proxy"}}
        once(source(yarn, web_proxy=block, **OWN_CREDENTIALS))
        assert credentials_seen(proxy) == {("Bearer for-the-proxy", "")}


def test_the_log_says_when_a_proxy_needs_its_own_block(yarn):
    with MockServer() as proxy:
        list_jobs(yarn, add_job(proxy, "running"))
        proxy.routes[page_path(RUNNING)] = Reply(status=401)
        result = run("once", settings={"sources": [source(yarn, **OWN_CREDENTIALS)]})
    assert "`web_proxy` block" in result.stderr


def test_the_log_says_when_an_acl_hides_a_job(yarn):
    del apps(yarn)[0]["trackingUrl"]
    apps(yarn)[0]["startedTime"] = 0
    assert "an ACL hides" in run("once", settings={"sources": [source(yarn)]}).stderr


def test_odd_bytes_cost_only_their_rows(yarn):
    html = table(PROGRESS, task_row(0, "@"), task_row(1, "<b #>#</b>"), task_row(2)).encode()
    page = with_progress(yarn, html.replace(b"@", b"\xff").replace(b"#", b"\0"))
    assert tasks(page, RUNNING, "task") == [("task_2",)]
    assert page.value("source_skipped_records", record="task") == 2
