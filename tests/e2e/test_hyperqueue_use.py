"""What is held, used and waited for, on synthetic clusters."""

import math
import time

import pytest
from pytest import approx

from support.exporter import Exporter, once, run
from support.hyperqueue.messages import (
    array,
    configuration,
    job,
    job_detail,
    job_list,
    overview,
    worker,
    worker_list,
)
from support.hyperqueue.server import Replies, Server
from support.mock import MockServer
from support.page import Page

ONE_CPU = {"cpus": 1}


def one_worker(pools, tasks, percents, pin="none", **gpus):
    jobs = sorted({ids[0] for ids in tasks})
    return Replies(
        workers=worker_list([worker(1, configuration("n1", pools))]),
        jobs=job_list(job(number, running=sum(ids[0] == number for ids in tasks)) for number in jobs),
        details={number: job_detail(number, array(ONE_CPU, pin=pin)) for number in jobs},
        events=[overview(1, tasks, percents, **gpus)],
    )


def page_of(replies, **settings):
    with Server(replies) as server:
        return once(server.source | settings)


def idle_cpus(page):
    return page.by("job_idle_allocated", "job_id", resource="cpu")


def test_the_first_overview_only_opens_the_window():
    tasks = {(1, 0): {"cpus": [0, 1]}}
    replies = one_worker({"cpus": range(2)}, tasks, [100, 100])
    replies.first_events = [overview(1, tasks, [14, 14])]
    assert idle_cpus(page_of(replies)) == {"1": 0}


def test_a_task_that_began_within_the_window_counts_as_busy():
    old = {(1, 0): {"cpus": [0]}}
    replies = one_worker({"cpus": range(4)}, old | {(1, 1): {"cpus": [1]}, (2, 0): {"cpus": [2]}}, [0] * 4)
    replies.first_events = [overview(1, old, [0] * 4)]
    page = page_of(replies)
    assert page.by("job_allocated", "job_id", resource="cpu") == {"1": 2, "2": 1}
    assert idle_cpus(page) == {"1": 1}
    assert page.value("node_idle_allocated", resource="cpu") == 1
    assert not page.series("job_used") and not page.series("node_used")


def test_many_unpinned_jobs_on_a_quiet_machine_show_in_the_nodes_figure():
    tasks = {(number + 1, 0): {"cpus": [number]} for number in range(8)}
    page = page_of(one_worker({"cpus": range(8)}, tasks, [25] * 8))
    assert set(idle_cpus(page).values()) == {0}
    assert page.value("node_idle_allocated", resource="cpu") == 6
    assert page.value("node_used", resource="cpu") == 2


@pytest.mark.parametrize(
    ("cpus", "index", "core"), [(range(2, 4), 3, "3"), (["0", "2"], 1, "2"), (["3", "1"], 0, "3")]
)
def test_an_index_leads_to_a_label_and_the_label_is_the_cpu(cpus, index, core):
    page = page_of(one_worker({"cpus": cpus}, {(1, 0): {"cpus": [index]}}, [10, 20, 30, 40], pin="taskset"))
    assert page.labels("core_holder_info")["core"] == core
    assert idle_cpus(page) == approx({"1": 1 - (int(core) + 1) / 10})


@pytest.mark.parametrize("cpus", [["0", "b"], ["0", "2"], ["0", ""], ["0", "1x"], range(1, 3)])
def test_labels_that_are_not_the_machines_cpus_place_nothing(cpus):
    replies = one_worker({"cpus": cpus}, {(1, 0): {"cpus": [1]}}, [60, 0], pin="taskset")
    with Server(replies) as server:
        result = run("once", settings={"sources": [server.source]})
    page = Page(result.stdout)
    assert not page.series("core_holder_info") and not page.series("core_allocated_ratio")
    assert idle_cpus(page) == approx({"1": 0.4})
    assert "offers CPUs that its machine does not have" in result.stderr


@pytest.mark.parametrize(("percents", "idle"), [([100, 100], 0), ([50, 0], 12)])
def test_a_worker_with_more_cpus_than_its_machine_is_not_idle_when_that_is_full(percents, idle):
    assert idle_cpus(page_of(one_worker({"cpus": range(16)}, {(1, 0): {"cpus": range(16)}}, percents))) == {
        "1": idle
    }


def test_a_job_is_pinned_only_if_all_its_submits_are():
    replies = one_worker({"cpus": range(2)}, {(1, 0): {"cpus": [0]}}, [0, 100])
    replies.details[1] = job_detail(1, array(ONE_CPU), array(ONE_CPU, pin="taskset"))
    assert idle_cpus(page_of(replies)) == {"1": 0}


def test_a_pinned_task_may_use_all_of_a_core_that_it_holds_half_of():
    tasks = {(1, 0): {"cpus": {0: 1.0, 1: 0.5}}}
    assert idle_cpus(page_of(one_worker({"cpus": range(3)}, tasks, [0, 100, 100], pin="taskset"))) == {
        "1": 0.5
    }


@pytest.mark.parametrize("percent", [math.nan, -1])
def test_a_load_that_is_no_percentage_is_unknown(percent):
    page = page_of(one_worker({"cpus": range(2)}, {(1, 0): {"cpus": [0, 1]}}, [percent, 0]))
    assert page.by("core_utilization_ratio", "core") == {"1": 0}
    assert not page.series("job_idle_allocated") and not page.series("node_idle_allocated")


@pytest.mark.parametrize(("started_ago", "idle"), [(60, {"1": 2}), (-60, {})])
def test_a_multi_node_task_is_measured_only_if_it_is_older_than_the_window(started_ago, idle):
    replies = one_worker({"cpus": range(2)}, {(1, 0): {"cpus": [0]}}, [0, 0])
    replies.workers = worker_list(
        [worker(1, configuration("n1", {"cpus": range(2)}), multi_node=(1, started_ago))]
    )
    page = page_of(replies)
    assert page.value("job_allocated", resource="cpu") == 2
    assert idle_cpus(page) == idle


def test_gpus_of_two_vendors_are_numbered_in_pci_order():
    pools = {"cpus": range(2), "gpus/nvidia": ["0"], "gpus/amd": ["0"]}
    tasks = {(1, 0): {"cpus": [0], "gpus/nvidia": [0]}, (2, 0): {"cpus": [1], "gpus/amd": [0]}}
    page = page_of(
        one_worker(pools, tasks, [0, 0], nvidia=[("00000000:C1:00.0", 25)], amd=[("0000:0a:00.0", 50)])
    )
    assert page.labels("gpu_info", gpu="0")["vendor"] == "amd"
    assert page.labels("gpu_holder_info", gpu="1")["job_id"] == "1"
    assert page.by("job_idle_allocated", "job_id", resource="gpu") == {"1": 0.75, "2": 0.5}
    assert page.value("node_capacity", resource="gpu") == 2


def test_a_gpu_labelled_by_uuid_is_allocated_but_not_measured():
    pools, tasks = (
        {"cpus": range(1), "gpus/nvidia": ["GPU-5e1f"]},
        {(1, 0): {"cpus": [0], "gpus/nvidia": [0]}},
    )
    page = page_of(one_worker(pools, tasks, [0], nvidia=[("00000000:07:00.0", 1)]))
    assert page.value("job_allocated", resource="gpu") == 1
    assert not page.series("gpu_holder_info") and not page.series("job_idle_allocated", resource="gpu")


def test_zero_counts_once_a_gpu_has_been_busy():
    pools, tasks = {"cpus": range(1), "gpus/nvidia": ["0"]}, {(1, 0): {"cpus": [0], "gpus/nvidia": [0]}}
    replies = one_worker(pools, tasks, [0], nvidia=[("00000000:07:00.0", 100)])
    with Server(replies) as server, Exporter(server.source) as exporter:
        exporter.wait(lambda page: page.value("job_idle_allocated", resource="gpu") == 0)
        replies.events = [overview(1, tasks, [0], nvidia=[("00000000:07:00.0", 0)])]
        page = exporter.wait(lambda page: page.value("job_idle_allocated", resource="gpu") == 1)
    assert page.value("gpu_utilization_ratio") == 0


def test_a_users_own_resource_is_not_taken_for_one_of_ours():
    page = page_of(one_worker({"cpus": range(1), "disk": 500.0}, {(1, 0): {"cpus": [0], "disk": 20.0}}, [0]))
    assert page.by("node_allocated", "resource") == {"cpu": 1, "custom/disk": 20}


def test_tasks_of_a_job_that_has_ended_since_the_overview_hold_nothing():
    replies = one_worker({"cpus": range(2)}, {(1, 0): {"cpus": [0]}}, [0, 0])
    replies.jobs = job_list([job(1, finished=1)])
    page = page_of(replies)
    assert page.value("node_allocated", resource="cpu") == 0
    assert not page.series("core_holder_info") and not page.series("job_info")


def test_a_running_job_that_no_overview_shows_yet_does_not_hold_zero():
    replies = one_worker({"cpus": range(2)}, {}, [0, 0])
    replies.jobs = job_list([job(1, running=1), job(2, waiting=1)])
    assert page_of(replies).by("job_allocated", "job_id") == {"2": 0}


def test_workers_on_one_host_show_its_machine_once_and_ended_ones_go_after_an_hour():
    replies = one_worker({"cpus": range(2)}, {}, [50, 50])
    same = configuration("n1", {"cpus": range(2)})
    replies.workers = worker_list(
        [worker(2, same), worker(1, same), worker(3, same, ended_ago=3000), worker(4, same, ended_ago=4000)]
    )
    replies.events.append(overview(2, {}, [100, 100]))
    page = page_of(replies)
    assert set(page.by("node_info", "worker")) == {"1", "2", "3"}
    assert page.labels("node_info", worker="3")["state"] == "idle timeout"
    assert page.value("node_physical_used", resource="cpu") == 1


def test_pending_demand_is_known_only_where_every_task_asks_the_same():
    two = {"cpus": 2, "mem": 1}
    submits = {
        1: [array(two), array({"mem": 1, "cpus": 2})],
        2: [array(two), array(ONE_CPU), array(two)],
        3: [array(two, ONE_CPU)],
        4: [array({"cpus": None}), array(two)],
    }
    jobs = job_list(job(number, waiting=3, finished=1) for number in submits)
    details = {number: job_detail(number, *each) for number, each in submits.items()}
    page = page_of(Replies(worker_list([]), jobs, details))
    assert page.by("job_pending", "job_id", resource="cpu") == {"1": 6}
    assert page.value("job_pending", resource="memory") == 3 << 20
    assert page.value("job_progress_ratio", job_id="1") == 0.25
    assert page.labels("job_info", job_id="1")["state"] == "waiting"


def test_a_job_is_described_once_and_again_when_it_grows():
    replies = one_worker({"cpus": range(2)}, {(1, 0): {"cpus": [0]}}, [0, 100], pin="taskset")
    with Server(replies) as server, Exporter(server.source) as exporter:
        exporter.wait(lambda page: idle_cpus(page) == {"1": 1} and server.requests.count("jobs") >= 3)
        assert server.requests.count("detail 1") == 1
        replies.details[1] = job_detail(1, array(ONE_CPU, pin="taskset"), array(ONE_CPU))
        replies.jobs = job_list([job(1, running=1, waiting=1)])
        exporter.wait(lambda page: idle_cpus(page) == {"1": 0})
        assert server.requests.count("detail 1") == 2
        assert len(server.connections) == 2


def test_a_name_stays_text():
    page = page_of(Replies(worker_list([]), job_list([job(1, name=b'a"\n\xff', waiting=1)])))
    assert page.labels("job_info")["name"].startswith('a"\n\ufffd')


def test_a_host_exporter_measures_tasks_by_their_ids_and_the_others_count_as_busy():
    tasks = {(1, 10): {"cpus": [0, 1]}, (1, 11): {"cpus": [2]}, (2, 0): {"cpus": [3]}}
    replies = one_worker({"cpus": range(4)}, tasks, [100] * 4)
    replies.workers = worker_list([worker(1, configuration("127.0.0.1", {"cpus": range(4)}))])

    def feed(_request):
        now = time.monotonic()
        quarter = {"incarnation": "1", "basis": "process", "cpu": 0.25, "cpu_seconds": now / 4}
        workloads = [
            {"scheduler": "hyperqueue", "allocation": job, "part": task} | quarter
            for job, task in [("1", "10"), ("2", "0")]
        ]
        return {"version": 1, "sampled_at": now, "age": 0, "threads": 4, "workloads": workloads}

    with MockServer({"/usage": feed}) as host:
        page = page_of(replies, host_exporters={"url": f"http://{{node}}:{host.port}"})
    assert idle_cpus(page) == approx({"1": 1.75, "2": 0.75})
    assert page.by("job_used", "job_id", resource="cpu") == approx({"2": 0.25})


def test_a_multi_node_task_is_not_judged_by_its_launcher_alone():
    replies = one_worker({"cpus": range(2)}, {(1, 0): {"cpus": [0]}}, [100, 100])
    replies.workers = worker_list([worker(1, configuration("n1", {"cpus": range(2)}), multi_node=(1, 3600))])
    launcher = {"scheduler": "hyperqueue", "allocation": "1", "part": "0", "basis": "process", "cpu": 0}
    feed = {"version": 1, "sampled_at": 1, "age": 0, "threads": 2, "workloads": [launcher]}
    with MockServer({"/n1/usage": feed}) as host:
        page = page_of(replies, host_exporters={"url": host.url + "/{node}"})
    assert page.value("source_part_up", part="host_exporters") == 1
    assert idle_cpus(page) == {"1": 0}
