"""`report`: its figures, its formats, and how it treats a terminal."""

import contextlib
import csv
import io
import json
import os
import pty
import re
import subprocess
import termios
import unicodedata

import pytest

from support import free_port
from support.clusters import angel, host, yarn
from support.exporter import PROGRAM, once, run, settings_file
from support.staged import HOSTILE_NAMES, App, app_id, hostile, staged

GIB = 1 << 30
COLOUR = re.compile(r"\x1b\[\d+m")


@pytest.fixture(scope="module")
def cluster():
    with staged() as cluster:
        yield cluster.source


@pytest.fixture(scope="module")
def hostile_cluster():
    with hostile() as cluster:
        yield cluster.source


@pytest.fixture(scope="module")
def machine():
    with host.recorded() as cluster:
        yield cluster.source


def report(source, *flags):
    result = run("report", *flags, settings={"sources": [source]})
    assert result.returncode == 0, result.stderr
    return result.stdout


def as_json(source, *flags):
    (chapter,) = json.loads(report(source, "--format", "json", *flags))
    return chapter


def as_csv(source, *flags):
    return list(csv.DictReader(io.StringIO(report(source, "--format", "csv", *flags))))


def pick(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def on_terminal(source, *flags, columns=100, progress=False, **environment):
    """What a terminal is sent on standard output, and with `progress` on standard error too."""
    screen, line = pty.openpty()
    termios.tcsetwinsize(line, (24, columns))
    env = {key: text for key, text in os.environ.items() if key not in ("COLUMNS", "NO_COLOR")}
    with settings_file({"sources": [source]}) as path:
        process = subprocess.Popen(
            [PROGRAM, "report", "--config.file", path, *flags],
            stdout=line,
            stderr=line if progress else None,
            env=env | {"TERM": "xterm"} | environment,
        )
        os.close(line)
        sent = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal with EIO.
            while piece := os.read(screen, 65536):
                sent += piece
        os.close(screen)
        assert process.wait() == 0
    return sent.decode().replace("\r\n", "\n")


def width_of(line):
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in line)


def test_shows_the_totals_then_the_idlest_jobs_users_and_nodes(cluster):
    assert (
        report(cluster)
        == """\
prod/yarn: version 3.4.2, 3 nodes, 4 jobs

Resource  Capacity  Allocated    Used     Idle     Free  Pending  Measured
CPU            192         80    17.5     38.5      112      n/a       70%
Memory     768 GiB    320 GiB  56 GiB  168 GiB  448 GiB      n/a       70%

Jobs by idle CPU
Job                             Name      User  Queue          Basis   Allocated  Used  Idle  Idle %
application_1700000000000_0001  train     ml    root.research  cgroup         32     2    30     94%
application_1700000000000_0003  notebook  ml    root.research  cgroup          8     0     8    100%
application_1700000000000_0002  nightly   etl   root.batch     cgroup         16  15.5  500m      3%
application_1700000000000_0004  backfill  ops   root.batch                    24   n/a   n/a     n/a

Users by idle CPU
User  Jobs  Allocated  Idle  Idle %
ml       2         40    38     95%
etl      1         16  500m      3%
ops      1         24   n/a     n/a

Nodes by idle CPU
Node  State    Basis      Capacity  Allocated  Used  Idle  Free
n1    running  cgroup           64         48  17.5  30.5    16
n2    running  scheduler        64         32   n/a     8    32
n3    running                   64          0   n/a   n/a    64
"""
    )


def test_json_has_base_units_and_null_for_what_is_unknown(cluster):
    chapter = as_json(cluster, "--resource", "memory")
    assert (chapter["cluster"], chapter["source"], chapter["up"]) == ("prod", "yarn", True)
    assert pick(chapter["totals"], "resource", "unit", "capacity", "idle", "measured_ratio") == [
        ("cpu", "core", 192, 38.5, 0.7),
        ("memory", "byte", 768 * GIB, 168 * GIB, 0.7),
    ]
    assert pick(chapter["jobs"], "name", "allocated", "idle") == [
        ("train", 128 * GIB, 96 * GIB),
        ("nightly", 64 * GIB, 48 * GIB),
        ("notebook", 32 * GIB, 24 * GIB),
        ("backfill", 96 * GIB, None),
    ]


def test_agrees_with_the_metrics_on_a_recorded_cluster():
    with yarn.recorded() as cluster:
        page, chapter = once(cluster.source), as_json(cluster.source, "--top", "0", "--resource", "memory")
    for table, key, family in [
        ("jobs", "job_id", "job"),
        ("users", "user", "user"),
        ("nodes", "node", "node"),
    ]:
        for column, suffix in [("allocated", "allocated"), ("idle", "idle_allocated")]:
            shown = {row[key]: row[column] for row in chapter[table] if row[column]}
            exported = page.by(f"{family}_{suffix}", key, resource="memory")
            assert shown
            assert shown == pytest.approx({name: value for name, value in exported.items() if value})


def test_by_gives_one_ranking_and_top_cuts_it(cluster):
    chapter = as_json(cluster, "--by", "queue")
    assert not {"jobs", "users", "nodes"} & set(chapter)
    assert pick(chapter["queues"], "queue", "jobs", "allocated", "idle") == [
        ("root.research", 2, 40, 38),
        ("root.batch", 2, 40, 0.5),
    ]
    assert "Jobs by idle CPU (top 1 of 4)" in report(cluster, "--top", "1")


def test_user_counts_only_what_that_user_holds(cluster):
    chapter = as_json(cluster, "--user", "ml")
    assert pick(chapter["jobs"], "name") == [("train",), ("notebook",)]
    assert pick(chapter["nodes"], "node", "allocated", "idle") == [("n1", 32, 30), ("n2", 8, 8)]
    assert "Jobs by idle CPU held by nobody\nNothing to list." in report(cluster, "--user", "nobody")


def test_says_so_when_no_job_is_measured():
    with staged([App("train", "ml", "n1", 32, None)]) as cluster:
        assert "What these jobs use is not measured" in report(cluster.source)


def test_a_source_that_knows_no_resources_claims_none():
    with angel.recorded() as cluster:
        heading, note = report(cluster.source).splitlines()
    assert heading.endswith(", 2 jobs") and "node" not in heading
    assert "under their scheduler's source" in note


def test_csv_is_one_table_for_all_sources(cluster):
    sources = [cluster, cluster | {"cluster": "copy"}]
    result = run("report", "--format", "csv", "--by", "user", "--top", "2", settings={"sources": sources})
    assert result.stdout.splitlines() == [
        "cluster,source,user,jobs,allocated,idle,idle_ratio,resource,unit",
        "prod,yarn,ml,2,40,38,0.95,cpu,core",
        "prod,yarn,etl,1,16,0.5,0.03125,cpu,core",
        "copy,yarn,ml,2,40,38,0.95,cpu,core",
        "copy,yarn,etl,1,16,0.5,0.03125,cpu,core",
    ]
    assert pick(as_csv(cluster), "job_id", "idle")[-1] == (app_id(4), "")


def test_a_negative_number_in_csv_stays_a_number():
    with staged([App("greedy", "ml", "n1", 80, 1)], empty_nodes=[]) as cluster:
        assert pick(as_csv(cluster.source, "--by", "node"), "free") == [("-16",)]


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_a_source_that_is_down_costs_only_its_own_figures(cluster, form):
    gone = {"type": "yarn", "cluster": "gone", "urls": [f"http://127.0.0.1:{free_port()}"]}
    result = run("report", "--format", form, settings={"sources": [gone, cluster]})
    assert result.returncode == 1
    assert app_id(1) in result.stdout
    assert "Check the host and port" in (result.stderr if form == "csv" else result.stdout)


@pytest.mark.parametrize(
    "flags",
    [
        ["--by", "rack"],
        ["--resource", "pods"],
        ["--top", "-1"],
        ["--window", "30"],
        ["--format", "xml"],
        ["--view", "node"],
        ["--by", "job", "--node", "n1"],
    ],
    ids=" ".join,
)
def test_a_bad_flag_is_named(cluster, flags):
    result = run("report", *flags, settings={"sources": [cluster]})
    assert (result.returncode, result.stdout) == (2, "")
    assert flags[0] in result.stderr


def test_a_full_disk_is_a_failure(cluster):
    with settings_file({"sources": [cluster]}) as path, open("/dev/full", "w") as full:
        result = subprocess.run(
            [PROGRAM, "report", "--config.file", path], stdout=full, stderr=subprocess.PIPE
        )
    assert result.returncode == 1
    assert b"cannot write" in result.stderr


def test_the_host_source_ranks_its_allocations(machine):
    rows = as_json(machine)["jobs"]
    assert ("103", "slurm", 4, 4) in pick(rows, "job_id", "scheduler", "allocated", "idle")
    assert "hyperqueue" not in {row["scheduler"] for row in rows}, "it is inside job 104, and counts once"


def cores_drawn(text):
    """Each core's number and mark, read down the columns."""
    lines = [
        re.findall(r"(\d+[*. ]) [█░]{8}", line) for line in text.splitlines() if "░" in line or "█" in line
    ]
    return [line[column].strip() for column in range(len(lines[0])) for line in lines if column < len(line)]


def test_node_draws_held_cores_first_and_the_node_view_all_in_order(tmp_path):
    machine = host.Host(tmp_path, cores=6)
    machine.slurm_job(7, "3-4")
    machine.amd_gpu(0, "0000:03:00.0", 0.5)
    with machine.running():
        worker = report(machine.source(), "--node", "n01")
        whole = report(machine.source(), "--node", "n01", "--view", "node")
        cores = as_csv(machine.source(), "--node", "n01")
    assert "Worker utilization (2 held CPUs), average CPU 0%, memory 25% (8 GiB of 32 GiB)" in worker
    assert cores_drawn(worker) == ["3*", "4*", "0.", "1.", "2.", "5."]
    assert re.search(r"0  AMD Instinct MI210 +50%", worker)
    assert "Node utilization (6 CPUs)" in whole
    assert cores_drawn(whole) == ["0.", "1.", "2.", "3*", "4*", "5."]
    assert pick(cores, "node", "core", "allocated_ratio", "holders")[2:4] == [
        ("n01", "2", "0", ""),
        ("n01", "3", "1", "7"),
    ]


def test_node_without_cores_shows_what_is_held_there():
    with staged([App("train", "ml", "n1.example.org", 32, 2)]) as cluster:
        text = report(cluster.source, "--node", "n1")
    assert "Capacity   Memory: 256 GiB, CPU: 64" in text
    assert "does not see single cores" in text
    assert app_id(1) in text


def test_an_unknown_node_is_an_error(cluster):
    result = run("report", "--node", "n9", settings={"sources": [cluster]})
    assert (result.returncode, result.stdout) == (1, "")
    assert 'no source has a node called "n9"' in result.stderr


def test_colour_is_only_for_a_terminal_that_wants_it(cluster):
    coloured = on_terminal(cluster, columns=200)
    assert COLOUR.search(coloured)
    assert COLOUR.sub("", coloured) == report(cluster)
    assert "\x1b" not in on_terminal(cluster, NO_COLOR="1")
    assert "\x1b" not in on_terminal(cluster, TERM="dumb")


def test_window_shows_progress_only_on_a_terminal(machine):
    sent = on_terminal(machine, "--window", "2s", progress=True)
    assert re.match(r"(\rMeasuring: \d of 2 s)+\r +\r\x1b\[1mlocal/host", sent)
    assert run("report", "--window", "1s", settings={"sources": [machine]}).stderr == ""


@pytest.mark.parametrize("columns", [30, 60, 80, 132])
def test_tables_fit_the_terminal_and_line_up_with_wide_characters(hostile_cluster, columns):
    text = COLOUR.sub("", on_terminal(hostile_cluster, "--top", "0", columns=columns))
    assert max(width_of(line) for line in text.splitlines()) <= columns
    users = text.partition("Users by idle CPU\n")[2].partition("\n\n")[0].splitlines()
    assert len(users) == 1 + len(HOSTILE_NAMES)
    assert any("数" in line for line in users)
    assert len({width_of(line) for line in users}) == 1


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_names_cannot_steer_the_terminal(hostile_cluster, form):
    text = report(hostile_cluster, "--top", "0", "--format", form)
    assert r"\u001b[2J" in text
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", text)


def test_json_keeps_names_exactly(hostile_cluster):
    assert [row["name"] for row in as_json(hostile_cluster, "--top", "0")["jobs"]] == HOSTILE_NAMES


def test_names_in_csv_are_no_formulas(hostile_cluster):
    rows = as_csv(hostile_cluster, "--top", "0")
    assert len(rows) == len(HOSTILE_NAMES)
    assert {"'=1+1", "'+1", "'-1", "'@sum(a1)", 'comma, "quote"; semicolon\\'} <= {
        row["name"] for row in rows
    }
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]
