import copy

import pytest

from support import MIB
from support.clusters.yarn import API, CONTAINERS, RECORDINGS, recorded, recording, serving
from support.exporter import Exporter, once, run
from support.mock import MockServer, Reply, hang

N1, N2 = "n1.example.org", "n2.example.org"


def page_of(folder="3.4.2-busy", **replaced):
    with recorded(folder, **replaced) as cluster:
        return once(cluster.source)


def app(number):
    return f"application_1798898158693_{number:04}"


def node_record(nodes, host):
    return next(node for node in nodes["nodes"]["node"] if node["nodeHostName"] == host)


@pytest.fixture(scope="module")
def busy():
    return page_of()


# Per node: vcores of capacity, allocated, used and idle; then MiB allocated, used and idle.
EXPECTED_NODES = {
    "3.4.2-idle": [(8, 6, 0, 5.427, 4096, 7, 4089), (8, 7, 0.013, 6.427, 4608, 117, 4491)],
    "3.4.2-busy": [(8, 8, 2.299, 0.053, 3072, 458, 2614), (8, 4, 0.013, 0, 2048, 121, 1927)],
    "3.5.0-busy": [(8, 8, 1.733, 0.256, 3072, 474, 2598), (8, 4, 0.025, 0, 2048, 128, 1920)],
    "3.4.2-acl": [(1, 2, 0.638, 0.020, 2560, 114, 2446), (1, 1, 0, 0, 2048, 7, 2041)],
    "3.4.2-fair": [(8, 2, None, None, 512, None, None), (8, 3, 0.153, 0, 1024, 115, 909)],
    "3.3.6-accepted": [(8, 1, 0, 0, 1024, 1, 1023)] * 2,
    "2.10.2-stock": [(8, 2, 0.013, 0, 1536, 134, 1402), (8, 1, 0, 0, 1024, 7, 1017)],
}


@pytest.mark.parametrize("folder", EXPECTED_NODES)
def test_allocation_use_and_idleness_per_node(folder):
    page = page_of(folder)
    families = ("node_allocated", "node_used", "node_idle_allocated")
    for node, expected in zip((N1, N2), EXPECTED_NODES[folder], strict=True):
        cpu = [page.value(family, node=node, resource="cpu") for family in ("node_capacity", *families)]
        assert cpu == pytest.approx(expected[:4], abs=0.001)
        memory = [page.value(family, node=node, resource="memory") for family in ("node_capacity", *families)]
        assert memory == [None if mib is None else mib * MIB for mib in (8192, *expected[4:])]
    assert page.labels("source_info")["version"] == folder.partition("-")[0]
    assert not page.series("source_skipped_records")
    assert set(page.by("source_part_up", "part").values()) == {1}


def test_every_column_of_the_nodes_page(busy):
    info = busy.labels("node_info", node=N2)
    assert info.pop("url").startswith("http://127.0.0.1:")
    assert info == {
        **{"cluster": "hadoop", "source": "yarn", "node": N2, "worker": f"{N2}:18121", "state": "running"},
        **{"rack": "/default-rack", "version": "3.4.2", "labels": "gpu", "usage_basis": "scheduler"},
    }
    assert busy.value("node_last_report_timestamp_seconds", node=N2) == 1798898304.304
    assert busy.by("node_label_info", "label") == {"gpu": 1, "os=debian": 1}
    assert busy.by("node_tag_allocations", "node", tag="hold") == {N1: 1, N2: 1}
    assert busy.by("node_allocations", "class", node=N2) == {"guaranteed": 3, "opportunistic": 0, "queued": 0}
    assert busy.value("node_allocations", node=N1, **{"class": "queued"}) == 1
    assert busy.by("node_available", "resource", node=N2) == {"cpu": 4, "memory": 6144 * MIB, "gpu": 1}
    assert busy.value("node_allocated", node=N2, resource="gpu") == 3
    assert busy.by("node_physical_capacity", "resource", node=N2) == {"cpu": 2, "memory": 24102 * MIB}
    ratios = busy.by("node_physical_utilization_ratio", "resource", node=N2)
    assert ratios == pytest.approx({"cpu": 0.9946684, "memory": 0.14957265})


def test_nodes_that_are_sick_or_dead_are_listed_and_not_counted(busy):
    states = {labels["node"][:2]: labels["state"] for labels, _ in busy.series("node_info")}
    assert states == {
        "n1": "running",
        "n2": "running",
        "n3": "unhealthy",
        "n4": "lost",
        "n7": "decommissioned",
    }
    assert busy.labels("node_info", state="unhealthy")["reason"] == 'ERROR disk "sdb" is failing'
    assert busy.total("node_healthy") == busy.total("node_schedulable") == 2
    assert set(busy.by("node_capacity", "node")) == set(busy.by("node_physical_used", "node")) == {N1, N2}


@pytest.mark.parametrize("folder", ["3.4.2-busy", "3.5.0-busy"])
def test_applications_queues_and_totals_cover_labelled_partitions(folder):
    page = page_of(folder)
    assert [
        page.value(f"scheduler_{name}", resource="cpu") for name in ("capacity", "allocated", "pending")
    ] == [16, 12, 9]
    expected = {
        "sleeper": ("user1", "root.research.ml", "running", (5, 1536, 0), (0, 0)),
        "trainer": ("user2", "root.research.ml", "running", (2, 1536, 3), (0, 0)),
        "burner": ("user2", "root.default", "running", (3, 1024, 0), (0, 0)),
        "spare": ("user1", "root.default", "running", (1, 512, 0), None),
        "greedy": ("user3", "root.research.etl", "running", (1, 512, 0), (8, 1024)),
        "waiting": ("user3", "root.research.etl", "accepted", (0, 0, 0), (1, 512)),
    }
    for name, (user, queue, state, (cpu, mib, gpu), pending) in expected.items():
        job = page.labels("job_info", name=name, user=user, queue=queue, state=state)["job_id"]
        assert page.by("job_allocated", "resource", job_id=job) == {
            "cpu": cpu,
            "memory": mib * MIB,
            "gpu": gpu,
        }
        waits = page.by("job_pending", "resource", job_id=job)
        assert pending is None or (waits["cpu"], waits["memory"] / MIB) == pending
    assert page.by("user_allocated", "user", resource="cpu") == {"user1": 6, "user2": 5, "user3": 1}

    def vcores(queue, partition=""):
        names = ("guaranteed", "limit", "allocated", "pending")
        return [
            page.value(f"queue_{name}", queue=queue, partition=partition, resource="cpu") for name in names
        ]

    assert vcores("root.default") == [3, 8, 4, 0]
    assert vcores("root.research.etl") == [1, 4, 1, 9]
    assert vcores("root.research.ml") == [3, 8, 3, 0]
    assert vcores("root.research.ml", "gpu") == [8, 8, 4, 0]
    assert page.total("queue_allocated", leaf="true", resource="cpu") == 12
    assert page.total("queue_allocated", queue="root", resource="cpu") == 12
    assert page.by("queue_jobs", "state", queue="root.research") == {"running": 3, "accepted": 1}
    running_opportunistic = page.value("node_allocations", node=N1, **{"class": "opportunistic"})
    assert running_opportunistic == (folder == "3.5.0-busy")


def test_containers_are_summed_per_application_without_opportunistic_ones(busy):
    assert busy.by("allocation_allocated", "job_id", node=N2, resource="cpu") == {app(2): 2}
    assert busy.total("allocation_allocated", job_id=app(4), resource="cpu") == 1
    # One of its containers was never launched.
    assert busy.total("allocation_allocated", job_id=app(1), resource="cpu") == 3
    assert busy.value("job_dominant_share_ratio", job_id=app(2)) == 0.75


def test_a_job_is_idle_by_what_the_whole_machine_proves():
    page = page_of("3.4.2-idle")
    assert page.by("job_allocated", "resource", user="user1")["memory"] == 8704 * MIB
    assert page.value("job_allocated", resource="cpu") == 13
    assert page.value("job_idle_allocated", resource="cpu") == pytest.approx(5.427 + 6.427, abs=0.002)
    assert page.value("user_idle_allocated", resource="cpu") == page.value(
        "job_idle_allocated", resource="cpu"
    )
    assert not page.series("job_used")


@pytest.mark.parametrize("apps", ["apps.json", "apps-admin.json"])
def test_an_acl_does_not_turn_an_allocation_into_zero(apps):
    with recorded("3.4.2-acl", apps=RECORDINGS / "3.4.2-acl" / apps) as cluster:
        page = once(cluster.source)
        log = run("once", settings={"sources": [cluster.source]}).stderr
    assert page.by("job_allocated", "resource") == {"cpu": 3, "memory": 4608 * MIB}
    assert bool(page.series("job_start_timestamp_seconds")) == (apps == "apps-admin.json")
    assert page.value("node_available", node=N1, resource="cpu") == -1
    assert page.value("scheduler_available", resource="cpu") == 0
    assert ("an ACL hides" in log) == (apps == "apps.json")
    assert "booked as one vcore" in log


def test_a_hidden_application_of_the_fair_scheduler_holds_an_unknown_amount():
    apps = recording("3.4.2-fair/apps.json")
    apps["apps"]["app"][0] |= {"startedTime": 0, "allocatedMB": 0, "allocatedVCores": 0}
    page = page_of("3.4.2-fair", apps=apps)
    assert page.series("job_info")
    assert not page.series("job_allocated") + page.series("user_allocated")


def test_fair_scheduler_queues():
    page = page_of("3.4.2-fair")
    names = ("guaranteed", "limit", "allocated", "pending")
    assert [page.value(f"queue_{name}", queue="root.research.ml", resource="cpu") for name in names] == [
        2,
        6,
        5,
        1,
    ]
    assert page.labels("queue_info", parent="root.solo")["leaf"] == "true"
    assert page.labels("queue_info", queue="root.solo")["leaf"] == "false"
    assert page.value("job_allocated", resource="cpu") == 5
    assert not page.series("job_pending")


def test_short_queue_names_of_old_releases_are_expanded():
    accepted = page_of("3.3.6-accepted").by("job_allocated", "queue", resource="memory")
    assert accepted == {"root.research.ml": 1024 * MIB, "root.research.etl": 1024 * MIB}
    stock = page_of("2.10.2-stock")
    assert stock.by("job_allocated", "resource", queue="root.research.ml") == {"cpu": 3, "memory": 2560 * MIB}
    assert not stock.series("queue_limit")


def test_queues_nest_deeply_and_leaves_may_share_a_name():
    scheduler = recording("2.10.2-stock/scheduler.json")
    top = scheduler["scheduler"]["schedulerInfo"]["queues"]["queue"]
    branch = copy.deepcopy(top[0]) | {"queueName": "ml"}
    for _ in range(40):
        branch = {"queueName": "q", "queues": {"queue": [branch]}}
    top.append(branch)
    page = page_of("2.10.2-stock", scheduler=scheduler)
    assert {"root.research.ml", "root" + ".q" * 40 + ".ml"} <= set(
        page.by("queue_info", "queue", leaf="true")
    )
    assert page.labels("job_info")["queue"] == "ml"


def test_short_lived_processes_are_not_called_idle_and_workers_may_share_a_host():
    page = page_of(nodes=RECORDINGS / "odd/nodes-short-processes.json")
    assert page.value("node_allocated", worker="localhost:18321", resource="cpu") == 4
    assert page.value("node_idle_allocated", worker="localhost:18321", resource="cpu") == 0
    assert len(page.series("node_capacity", node="localhost", resource="cpu")) == 2
    assert len(page.series("node_physical_used", resource="cpu")) == 1


def test_a_node_with_monitoring_off_has_no_use():
    page = page_of(nodes=RECORDINGS / "odd/nodes-unmonitored.json")
    node = "n4.example.org"
    assert page.value("node_capacity", node=node, resource="cpu")
    for family in (
        "used",
        "idle_allocated",
        "physical_used",
        "physical_capacity",
        "physical_utilization_ratio",
    ):
        assert not page.series(f"node_{family}", node=node)


def test_a_draining_node_counts_with_what_it_still_holds():
    page = page_of(nodes=RECORDINGS / "odd/nodes-draining.json")
    assert page.by("node_capacity", "resource", node=N2) == {"cpu": 4, "memory": 2048 * MIB, "gpu": 3}
    assert (page.value("node_healthy", node=N2), page.value("node_schedulable", node=N2)) == (1, 0)
    assert page.value("node_opportunistic_allocated", node=N1, resource="memory") == 1024 * MIB


@pytest.mark.parametrize("apps", ["apps-empty.json", "apps-empty-2.10.2.json", "apps-killed.json"])
def test_an_empty_cluster_is_healthy(apps):
    odd = RECORDINGS / "odd"
    page = page_of(
        apps=odd / apps, nodes=odd / "nodes-empty-2.10.2.json", scheduler=odd / "scheduler-fifo.json"
    )
    assert page.by("source_part_up", "part") == {"queues": 1, "jobs": 1}
    assert page.by("scheduler_capacity", "resource") == {"cpu": 0, "memory": 0}
    assert not page.series("job_info") + page.series("queue_info")


def test_other_resources_keep_their_names_and_get_base_units():
    nodes = recording("3.4.2-busy/nodes.json")
    node_record(nodes, N2)["totalResource"]["resourceInformations"]["resourceInformation"] += [
        {"name": "scratch", "units": "Mi", "value": 102400},
        {"name": "yarn.io/fpga", "units": "m", "value": 500},
    ]
    page = page_of(nodes=nodes)
    assert page.value("scheduler_capacity", resource="scratch", unit="byte") == 100 << 30
    assert page.value("scheduler_capacity", resource="yarn.io/fpga", unit="integer") == 0.5


STANDBY_ANSWERS = {
    "state": RECORDINGS / "odd/info-standby.json",
    "redirect": Reply.recorded(RECORDINGS / "odd/standby-307.http"),
    "no active": Reply.recorded(RECORDINGS / "odd/no-active-307.http"),
    "text": "This is standby RM. Redirecting to the current active RM",
    "hang": hang,
}


@pytest.mark.parametrize("answer", STANDBY_ANSWERS)
def test_a_standby_is_passed_over(answer):
    with recorded() as cluster, MockServer({API + "info": STANDBY_ANSWERS[answer]}) as standby:
        page = once(cluster.source | {"urls": [standby.url, cluster.server.url]}, timeout="6s")
    assert page.value("scheduler_capacity", resource="cpu") == 16
    assert len(standby.requests) == 1


@pytest.mark.parametrize(
    ("reply", "words"),
    [("standby-307", "list every master"), ("kerberos-401", "`kerberos`"), ("simple-401", "`user_name`")],
)
def test_a_refusal_names_its_cure(reply, words):
    with recorded(info=Reply.recorded(RECORDINGS / f"odd/{reply}.http")) as cluster:
        result = run("once", settings={"sources": [cluster.source]})
    assert result.returncode == 1
    assert words in result.stderr.lower()


def test_user_name_goes_to_the_resource_manager_and_not_to_the_workers():
    with serving("3.4.2-busy") as (cluster, managers):
        once(cluster.source | {"user_name": "a b"})
    assert all(request.target.endswith("user.name=a%20b") for request in cluster.server.requests)
    assert [request.target for request in managers["n1"].requests] == [CONTAINERS]


def test_what_has_gone_leaves_at_the_next_poll():
    with recorded() as cluster, Exporter(cluster.source | {"workers": {"poll_interval": "1h"}}) as exporter:
        exporter.wait(
            lambda page: (
                page.series("allocation_info", job_id=app(3)) and page.series("allocation_info", node=N2)
            )
        )
        nodes, apps = copy.deepcopy(cluster.server.routes[API + "nodes"]), recording("3.4.2-busy/apps.json")
        nodes["nodes"]["node"].remove(node_record(nodes, N2))
        apps["apps"]["app"] = [each for each in apps["apps"]["app"] if each["id"] != app(3)]
        cluster.server.routes |= {API + "nodes": nodes, API + "apps": apps}
        polls = exporter.scrape().value("exporter_polls_total")
        page = exporter.wait(lambda page: page.value("exporter_polls_total") >= polls + 2)
    assert N2 not in page.text
    assert app(3) not in page.text


def test_a_node_manager_that_does_not_answer_loses_its_use_and_no_more():
    with serving("3.4.2-busy") as (cluster, managers):
        managers["n1"].stop()
        page = once(cluster.source)
    assert page.value("source_part_up", part="workers") == 0
    assert set(page.by("node_idle_allocated", "node")) == set(page.by("allocation_info", "node")) == {N2}
    assert page.value("node_allocated", node=N1, resource="cpu") == 8
    assert page.value("scheduler_measured_ratio", resource="cpu") == 4 / 12


def test_the_last_thread_count_stands_in_when_two_readings_disagree():
    nodes = recording("3.4.2-idle/nodes.json")
    torn = copy.deepcopy(nodes)
    node_record(torn, N1)["cpuUtilization"] *= 1.3
    assert page_of("3.4.2-idle", nodes=torn).value("node_idle_allocated", node=N1, resource="cpu") is None
    with recorded("3.4.2-idle", nodes=nodes) as cluster, Exporter(cluster.source) as exporter:
        first = exporter.wait(lambda page: page.series("node_info"))
        cluster.server.routes[API + "nodes"] = torn
        percent = {"node": N1, "resource": "cpu"}
        before = first.value("node_physical_utilization_ratio", **percent)
        page = exporter.wait(lambda page: page.value("node_physical_utilization_ratio", **percent) != before)
    assert page.value("node_idle_allocated", node=N1, resource="cpu") == pytest.approx(5.427, abs=0.001)


def test_one_bad_record_costs_that_record():
    nodes, apps = recording("3.4.2-busy/nodes.json"), recording("3.4.2-busy/apps.json")
    scheduler = recording("3.4.2-busy/scheduler.json")
    node_record(nodes, N1)["usedResource"]["vCores"] = "eight"
    apps["apps"]["app"][0]["user"] = ["user1"]
    apps["apps"]["app"].append(7)
    scheduler["scheduler"]["schedulerInfo"]["queues"]["queue"][0]["queueName"] = 5
    page = page_of(nodes=nodes, apps=apps, scheduler=scheduler)
    assert page.by("source_skipped_records", "record") == {"node": 1, "job": 2, "queue": 1}
    assert page.by("node_capacity", "node", resource="cpu") == {N2: 8}
    assert len(page.series("job_info")) == 5
    assert page.series("queue_allocated")
    assert not page.series("queue_allocated", queue="root")


def test_odd_names_spoil_nothing_and_stay_apart():
    ids = [b"a\xff", b"a\xfe", rb"q\"\\\n", b"x" * 300 + b"1", b"x" * 300 + b"2", b"twice", b"twice"]
    records = [b'{"id":"%s","user":"%s","name":"%s","state":"RUNNING"}' % (id, id, id) for id in ids]
    page = page_of(apps=b'{"apps":{"app":[%s]}}' % b",".join(records))
    names = set(page.by("job_info", "name"))
    assert len(names) == 6
    assert 'q"\\\n' in names
    assert max(len(name.encode()) for name in names) == 256
    assert page.value("source_skipped_records", record="job") == 1


@pytest.mark.parametrize("address", ["user:word@127.0.0.1:1", "127.0.0.1:1/other?", "javascript:alert(1)"])
def test_an_address_that_is_not_plain_is_neither_asked_nor_shown(address):
    nodes, apps = recording("3.4.2-idle/nodes.json"), recording("3.4.2-idle/apps.json")
    for node in nodes["nodes"]["node"]:
        node["nodeHTTPAddress"] = address
    apps["apps"]["app"][0]["trackingUrl"] = address
    with recorded("3.4.2-idle", nodes=nodes, apps=apps) as cluster:
        page = once(cluster.source | {"workers": {"enabled": True}})
    assert "url=" not in page.text
    assert page.value("source_part_up", part="workers") == 1


def test_caps_keep_the_largest_and_leave_the_totals_whole(busy):
    with recorded() as cluster:
        page = once(cluster.source | {"max_jobs": 2}, max_allocations=1)
    assert set(page.by("job_info", "name")) == {"trainer", "sleeper"}
    assert page.by("source_omitted_records", "record") == {
        "job": 4,
        "allocation": len(busy.series("allocation_info")) - 1,
    }
    assert page.by("user_allocated", "user") == busy.by("user_allocated", "user")
