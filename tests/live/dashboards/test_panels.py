"""What the panels show for each source's recorded cluster. Pictures are left in BUILD_DIR/dashboards."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from live.dashboards.preview import NAMES, definition
from live.dashboards.world import CLUSTERS
from support import BUILD, FIXTURES
from support.clusters import yunikorn

ANGEL_JOB = "application_1798899752480_0001"
JOBS = {
    "angel": ANGEL_JOB,
    "host": "101",
    "hyperqueue": "5",
    "mesos": "fw-0002",
    "slurm": "4",
    "yarn": "application_1798898158693_0002",
    "yunikorn": "train-1",
}
NODES = {"hyperqueue": "node4", "mesos": "gpu1", "yarn": "n2.example.org", "yunikorn": "gpu-1"}
PICTURED = {
    "finished": ["mesos"],
    "health": ["yarn"],
    "idle": ["slurm"],
    "job": ["angel", "mesos"],
    "jobs": ["mesos"],
    "node": ["host", "hyperqueue"],
    "nodes": ["yarn"],
    "overview": ["mesos"],
    "queues": ["yunikorn"],
    "requests": ["slurm"],
}

EVERY = set(CLUSTERS)
NO_TOTALS = {"angel", "host"}
NO_CORES = {"angel", "mesos", "yarn", "yunikorn"}
# The YARN cluster was recorded at full load, and HyperQueue has no users or queues.
NO_IDLE_JOBS = NO_TOTALS | {"yarn"}

# The sources for which a panel shows its reason instead of data. Any other panel must have data.
EMPTY = {
    "health": {"Failed polls a minute": EVERY},
    "idle": {
        "Idle core-hours": NO_TOTALS,
        "Idle GPU-hours": EVERY - {"hyperqueue", "slurm"},
        "Their cost at the prices above": NO_TOTALS,
        "Jobs by idle CPUs": NO_IDLE_JOBS,
        "Users by idle CPUs": NO_IDLE_JOBS | {"hyperqueue"},
        "Queues by idle CPUs": NO_IDLE_JOBS | {"hyperqueue"},
        "Nodes by idle CPUs": {"angel"},
        "Idle hours by user": NO_TOTALS | {"hyperqueue"},
    },
    "requests": {"Suggested requests": EVERY - {"slurm"}},
    "finished": {"Finished in the range": EVERY - {"mesos"}},
    "job": {
        "Job 101": {"host"},
        "Tasks by state": {"host", "slurm"},
        **dict.fromkeys(["CPUs", "GPUs", "Memory"], NO_TOTALS),
        "Allocations": {"angel"},
        **dict.fromkeys(["Tasks", "Offers"], EVERY - {"mesos"}),
        "Angel progress": EVERY - {"angel"},
        "Tasks finished in the range": EVERY,
    },
    "jobs": {
        "Active jobs": {"host"},
        "Offers": EVERY - {"mesos"},
    },
    "node": {
        **dict.fromkeys(["CPUs", "Average load", "Load by CPU: Worker view", "GPUs"], NO_CORES),
        **dict.fromkeys(["Memory", "Memory total"], NO_CORES - {"yarn"}),
        "Memory used": {"angel", "mesos"},
        **dict.fromkeys(["Workers", "Jobs and allocations"], {"angel"}),
        **dict.fromkeys(["CPUs over time", "GPUs over time", "Memory over time"], {"angel"}),
    },
    "nodes": {
        "Unhealthy or dead": {"angel", "host", "yunikorn"},
        "Nodes by state": {"angel"},
        "Nodes": {"angel"},
    },
    "overview": {
        **dict.fromkeys(
            ["What the scheduler has handed out", "What happens to the allocated part"], NO_TOTALS
        ),
        **dict.fromkeys(["Share of the allocation that is measured", "CPUs", "GPUs", "Memory"], NO_TOTALS),
        **dict.fromkeys(["CPUs: waited for and wasted", "Memory: waited for and wasted"], NO_TOTALS),
        "GPUs: waited for and wasted": NO_TOTALS | {"mesos"},
        "Disk": EVERY - {"mesos"},
        "Jobs": {"host"},
        "Nodes by state": {"angel"},
    },
    "queues": dict.fromkeys(["Allocated as a share of the limit", "Resources"], NO_TOTALS | {"hyperqueue"}),
}


@pytest.mark.parametrize("world", [2], indirect=True, ids=["two exporters"])
@pytest.mark.parametrize("source", CLUSTERS)
@pytest.mark.parametrize("name", NAMES)
def test_every_panel_draws_its_data_or_says_why_it_has_none(world, name, source):
    shown = world.show(name, source, job_id=JOBS[source], node=NODES.get(source, "n01"))
    empty = {title for title, rows in shown.panels.items() if not rows}
    assert empty == {title for title, sources in EMPTY[name].items() if source in sources}

    drawn = world.preview.drawn()
    for panel, rows, text in zip(definition(name)["panels"], shown.panels.values(), drawn, strict=True):
        if not rows:
            assert panel["fieldConfig"]["defaults"]["noValue"] in text
        elif panel["type"] != "timeseries":
            assert rows[0][0]["text"].replace(" ", "") in "".join(text.split())
    if source in PICTURED[name]:
        world.preview.save_picture(BUILD / "dashboards" / f"{name}-{source}.png")


def test_mesos_totals(world):
    shown = world.show("overview", "mesos")
    assert shown.grid("What the scheduler has handed out", "Figure", "CPUs", "GPUs", "Memory", "Disk") == [
        ["Total", "128", "4", "512 GiB", "1.95 TiB"],
        ["Allocated", "41", "2", "133 GiB", "2 GiB"],
        ["Offered", "8", "0", "16 GiB", "10 GiB"],
        ["Unallocated (free)", "79", "2", "363 GiB", "1.94 TiB"],
    ]
    used, idle = shown.rows("What happens to the allocated part")
    assert (used["Figure"], used["Memory"]) == ("Really used", "62.5 GiB")
    assert (idle["Figure"], idle["Memory"]) == ("Allocated but idle", "70.5 GiB")
    assert [float(used["CPUs"]), float(idle["CPUs"])] == pytest.approx([10.75, 30.25], abs=0.1)
    assert shown.rows("Jobs") == [{"active": "3"}]


def test_mesos_frameworks_and_offers(world):
    shown = world.show("jobs", "mesos")
    assert shown.grid(
        "Active jobs", "Name", "Active tasks", "CPUs", "GPUs", "Memory", "Disk", "Max share"
    ) == [
        ["training", "1", "16", "2", "64 GiB", "0 B", "50.0%"],
        ["spark", "2", "15", "0", "37 GiB", "0 B", "11.7%"],
        ["marathon", "3", "10", "0", "32 GiB", "2 GiB", "7.8%"],
    ]
    assert shown.grid("Offers", "Job", "Node", "CPUs", "GPUs", "Memory", "Disk") == [
        ["fw-0002", "agent2", "8", "0", "16 GiB", "10 GiB"]
    ]
    finished = world.show("finished", "mesos")
    assert finished.grid("Finished in the range", "Name", "CPUs held", "Memory held") == [
        ["nightly", "6", "2 GiB"]
    ]


def test_mesos_executors_and_tasks(world):
    spark = world.show("job", "mesos", job_id="fw-0002")
    assert spark.grid(
        "Allocations", "Name", "Active tasks", "Queued tasks", "CPUs allocated", "Memory used"
    ) == [["spark", "1", "1", "15", "8.79 GiB"]]
    assert spark.grid("Tasks", "Task", "State", "Node", "CPUs", "Memory") == [
        ["stage.1", "running", "agent1", "12", "32 GiB"],
        ["stage.2", "staging", "agent1", "2", "4 GiB"],
    ]
    marathon = world.show("job", "mesos", job_id="fw-0001")
    assert marathon.grid("Tasks finished in the range", "Task", "CPUs held", "Memory held") == [
        ["migrate.1", "0.5", "512 MiB"]
    ]


def test_mesos_agents_have_their_id_and_registration(world):
    first, *_ = world.show("nodes", "mesos").grid("Nodes", "Node", "Address or id", "Registered")
    assert first == ["agent1", "agent1-id", "2023-11-14 22:13:20"]


def test_yarn_nodes(world):
    shown = world.show("nodes", "yarn")
    expected = {
        "Node": ["n1.example.org", "n2.example.org"],
        "State": ["running", "running"],
        "Labels": ["", "gpu"],
        "Containers": ["6", "3"],
        "CPUs allocated": ["8", "4"],
        "CPUs available": ["0", "4"],
        "Physical CPU": ["99%", "99%"],
        "Memory allocated": ["3 GiB", "2 GiB"],
        "Memory available": ["5 GiB", "6 GiB"],
        "Physical memory": ["15%", "15%"],
        "GPUs allocated": ["0", "3"],
        "GPUs available": ["0", "1"],
        "Running (O)": ["0", "0"],
        "Queued (O)": ["1", "0"],
        "CPUs (O)": ["0", "0"],
        "Memory (O)": ["0 B", "0 B"],
        "Allocation tags": ["hold × 1", "hold × 1"],
        "Rack": ["/default-rack", "/default-rack"],
        "Address or id": ["n1.example.org:18111", "n2.example.org:18121"],
        "Last health update": ["2027-01-02 13:58:24", "2027-01-02 13:58:24"],
        "Version": ["3.4.2", "3.4.2"],
    }
    assert {column: shown.column("Nodes", column) for column in expected} == expected
    assert shown.number("Unhealthy or dead") == "3"
    assert shown.rows("Nodes by state") == [
        {"running": "2", "unhealthy": "1", "lost": "1", "decommissioned": "1"}
    ]


def test_yarn_node_filters(world):
    assert world.show("nodes", "yarn", label=["gpu"]).column("Nodes", "Node") == ["n2.example.org"]
    broken = world.show("nodes", "yarn", least_health="0", state=["unhealthy", "lost"])
    assert broken.grid("Nodes", "Node", "Health report") == [
        ["n3.example.org", 'ERROR disk "sdb" is failing'],
        ["n4.example.org", ""],
    ]
    assert broken.column("Nodes", "HTTP address", "link")[0] == "http://n3.example.org:18130"


RED, YELLOW, GREEN, GREY = "#c4162a", "#fade2a", "#37872d", "#5a5f66"


def tiles(shown, view):
    [row] = shown.panels[f"Load by CPU: {view} view"]
    return [(int(tile["name"]), tile["text"], tile["color"].lower()) for tile in row]


def test_hyperqueue_worker_view_puts_held_cores_first(world):
    shown = world.show("node", "hyperqueue", node="node4")
    assert tiles(shown, "Worker") == [
        (0, "100%", RED),
        (1, "90%", RED),
        (3, "70%", YELLOW),
        (4, "40%", GREEN),
        (5, "30%", GREEN),
        (6, "20%", GREEN),
        (7, "10%", GREEN),
        (2, "80%", GREY),
    ]
    header = [
        shown.number(title) for title in ("CPUs", "Average load", "Memory", "Memory used", "Memory total")
    ]
    assert header == ["7", "51%", "25%", "8 GiB", "32 GiB"]
    assert shown.grid("GPUs", "GPU", "Held by", "Utilization") == [
        ["0", "", "100%"],
        ["1", "", "n/a"],
        ["2", "6", "80%"],
        ["3", "5", "n/a"],
    ]
    assert shown.grid("Jobs and allocations", "Job", "CPUs allocated", "CPUs used")[0] == ["5", "4", "2.6"]
    assert tiles(world.show("node", "hyperqueue", node="node2"), "Worker")[1] == (1, "50%", GREEN)


def test_hyperqueue_node_view_colours_every_core(world):
    shown = world.show("node", "hyperqueue", node="node3", all_cores="1")
    assert tiles(shown, "Node") == [(0, "0%", GREEN), (1, "0%", GREEN), (2, "75%", RED), (3, "0%", GREEN)]
    assert [shown.number("CPUs"), shown.number("Average load")] == ["4", "19%"]


def test_a_schedulers_node_takes_its_cores_from_the_host_exporter_and_is_counted_once(world):
    shown = world.show("node", "slurm", node="n01")
    assert [core for core, _, _ in tiles(shown, "Worker")] == list(range(16))
    assert shown.column("Jobs and allocations", "Job") == ["2", "3", "4", "6", "7"]
    assert shown.column("CPUs over time", "Allocated") == ["12"]


def test_yunikorn_queues(world):
    shown = world.show("queues", "yunikorn")
    resources = ["Memory", "CPU", "pods", "ephemeral-storage", "GPU", "hugepages-2Mi"]
    assert list(shown.rows("Resources")[0]) == ["Queue", "Partition", "Figure", *resources]
    grid = shown.grid("Resources", "Queue", "Figure", *resources)
    assert [row[1:] for row in grid if row[0] == "root.analytics.etl"] == [
        ["guaranteed", "32 GiB", "8", "n/a", "n/a", "n/a", "n/a"],
        ["limit", "48 GiB", "12", "n/a", "n/a", "0", "n/a"],
        ["allocated", "20 GiB", "9.50", "2", "2 GB", "0", "256 MiB"],
        ["pending", "16 GiB", "8", "1", "0 B", "0", "0 B"],
    ]
    assert ["root.spare", "limit", *["n/a"] * 6] in grid


def test_yunikorn_percentages_are_the_schedulers_own(world):
    def expected(queue):
        shares = queue.get("absUsedCapacity") or {}
        yield [
            queue["queuename"],
            *(f"{shares[name]}%" if name in shares else "n/a" for name in ("memory", "vcore")),
        ]
        for child in queue.get("children") or []:
            yield from expected(child)

    grid = world.show("queues", "yunikorn").grid(
        "Allocated as a share of the limit", "Queue", "Memory", "CPU"
    )
    assert grid == sorted(expected(yunikorn.routes()[yunikorn.QUEUES]))


def test_angel_progress(world):
    shown = world.show("job", "angel", job_id=ANGEL_JOB)
    assert shown.grid("Angel progress", "Task", "State", "Iteration", "Worker log") == [
        ["task_0", "running", "3/20", "WorkerAttempt_0_0_0"],
        ["task_1", "running", "5/20", "WorkerAttempt_0_0_0"],
        ["task_2", "running", "7/20", "WorkerAttempt_1_1_0"],
        ["task_3", "success", "20/20", "WorkerAttempt_1_1_0"],
        ["task_4", "new", "0/20", "WorkerAttempt_2_2_0"],
        ["task_5", "running", "0/20", "WorkerAttempt_2_2_0"],
    ]
    recording = (FIXTURES / "angel" / "running" / "ProgressPage.html").read_text()
    assert shown.column("Angel progress", "Worker log", "link") == re.findall(
        r'href="([^"]*containerlogs[^"]*)', recording
    )


def test_angel_tasks_are_in_numeric_order_and_need_no_iterations(world):
    names = [f"task_{number}" for number in range(12)]
    labels = 'cluster="hadoop",source="angel",job_id="wide",state="running"'
    world.add_series(f'cluster_task_info{{{labels},task="{name}"}} 1' for name in sorted(names))
    assert world.show("job", "angel", job_id="wide").column("Angel progress", "Task") == names


def test_idle_rankings(world):
    """Slurm's jobs hold 12 CPUs and a GPU, and only `spinner` works, on one CPU."""
    shown = world.show("idle", "slurm")
    assert shown.grid("Jobs by idle CPUs", "Name", "CPUs held idle", "CPUs allocated")[0] == [
        "holder",
        "4.0",
        "4",
    ]
    assert shown.grid("Users by idle CPUs", "User", "CPUs held idle") == [["daemon", "6.0"], ["bin", "5.0"]]
    assert shown.grid("Queues by idle CPUs", "Queue", "CPUs held idle") == [["main", "7.0"], ["short", "4.0"]]
    assert shown.grid("Nodes by idle CPUs", "Node", "CPUs held idle") == [["n01", "11.0"]]
    assert world.show("idle", "slurm", resource="gpu").grid("Jobs by idle GPUs", "Job", "GPUs held idle") == [
        ["4", "1.0"]
    ]
    by_memory = world.show("idle", "slurm", resource="memory")
    assert by_memory.grid("Jobs by idle memory", "Job", "Memory held idle")[0] == ["2", "950 MiB"]


def test_idle_hours_and_their_price(world):
    shown = world.show("idle", "slurm", ago=(2400, 600), core_hour_price="10", gpu_hour_price="100")
    totals = ["Idle core-hours", "Idle GPU-hours", "Their cost at the prices above"]
    assert [float(shown.number(title)) for title in totals] == pytest.approx([5.5, 0.5, 105], rel=0.03)
    assert [float(cost) for cost in shown.column("Idle hours by user", "Cost")] == pytest.approx(
        [80, 25], rel=0.03
    )


def test_suggested_requests(world):
    rows = {row["Job name"]: row for row in world.show("requests", "slurm").rows("Suggested requests")}
    cpus = {
        name: [row["CPUs requested"], row["CPUs peak"], row["CPUs suggested"]] for name, row in rows.items()
    }
    assert cpus == {
        "holder": ["4", "0.0", "1"],
        "array": ["2", "0.0", "1"],
        "gpu": ["2", "0.0", "1"],
        "spinner": ["2", "1.0", "1"],
    }
    assert rows["holder"]["Memory requested"] == "1000 MiB"
    assert float(rows["holder"]["Memory suggested"].removesuffix(" MiB")) == pytest.approx(60, rel=0.03)


def test_a_job_whose_peak_is_unknown_gets_no_suggestion(world):
    def job(name, *figures):
        labels = f'cluster="partly",source="slurm",job_id="{name}",user="ann"'
        yield f'cluster_job_info{{{labels},name="{name}",usage_basis="cgroup"}} 1'
        for figure in figures:
            yield from (f'cluster_job_{figure}{{{labels},resource="{id}"}} 4' for id in ("cpu", "memory"))

    world.add_series(
        [*job("whole", "allocated", "idle_allocated", "used"), *job("part", "allocated", "idle_allocated")]
    )
    assert world.show("requests", "slurm", cluster="partly").column("Suggested requests", "Job name") == [
        "whole"
    ]


def test_a_row_links_to_the_next_level(world):
    link = world.show("jobs", "mesos", user=["root"]).column("Active jobs", "Queue", "link")[0]
    address = urlsplit(link)
    query = dict(parse_qsl(address.query))
    assert address.path == "/d/cluster-jobs" and {"var-datasource", "from", "to"} <= set(query)
    assert [query[f"var-{name}"] for name in ("cluster", "source", "queue")] == [
        "mesos",
        "mesos",
        "services/web",
    ]


def test_a_parent_queue_lists_its_childrens_jobs(world):
    shown = world.show("jobs", "yunikorn", queue=["root.analytics"])
    assert shown.column("Active jobs", "Job") == ["etl-1", "waiting-1"]


def test_a_scheduler_is_the_default_source(world):
    shown = world.preview.show("overview", (world.now - 60, world.now), cluster="hadoop")
    assert shown.variables["source"] == "yarn"


def test_health_lists_every_source_and_what_fails(world):
    shown = world.show("health", "yarn", cluster="broken")
    exporters = str(world.exporters)
    working = [[cluster, source, "up", exporters, "0"] for source, cluster in CLUSTERS.items()]
    grid = shown.grid("All sources", "Cluster", "Source", "State", "Exporters", "Exporters failing")
    assert sorted(grid) == sorted([*working, ["broken", "yarn", "down", exporters, exporters]])
    assert "var-cluster=broken&var-source=yarn" in shown.column("All sources", "Source", "link")[0]
    failing = shown.column("Exporters that cannot be scraped or cannot poll", "Cluster")
    assert failing == ["broken"] * world.exporters
    assert shown.panels["Failed polls a minute"]


def test_jobs_have_not_finished_just_because_their_source_is_down(world):
    world.add_series(['cluster_job_info{cluster="broken",source="yarn",job_id="1"} 1'], ago=600)
    assert not world.show("finished", "yarn", cluster="broken").panels["Finished in the range"]


def test_the_rules_run_on_real_series_and_count_each_node_once(world):
    rules = [rule for group in world.prometheus.api("rules")["groups"] for rule in group["rules"]]
    assert {rule["health"] for rule in rules} == {"ok"}

    def pending(alert, cluster):
        query = f'last_over_time(ALERTS{{alertname="{alert}", cluster="{cluster}"}}[1h])'
        return sorted(labels["node"] for labels, _ in world.prometheus.query(query))

    assert pending("ClusterNodeIdleAllocatedCpus", "hpc") == ["n01"]
    assert pending("ClusterNodeUnhealthy", "hadoop") == ["n3.example.org", "n4.example.org"]
