"""Tables that name their jobs through a hidden variable show what they would without it."""

import json

import pytest

from live.dashboards.preview import ALL_ROWS

pytestmark = pytest.mark.parametrize("world", [1], indirect=True, ids=["one exporter"])

ODD = ['say "hi"', "back\\slash", "a|b", "(open", "two\nlines", "$cluster", "任务", "a.b", "plain"]


def job(cluster, job_id, cpus, name="batch", used=1):
    quoted_id, quoted_name = (json.dumps(text, ensure_ascii=False) for text in (job_id, name))
    labels = f'cluster="{cluster}",source="slurm",job_id={quoted_id},user="ann"'
    yield f'cluster_job_info{{{labels},name={quoted_name},usage_basis="cgroup"}} 1'
    for figure, value in {"allocated": cpus, "used": used, "idle_allocated": cpus - used}.items():
        yield from (f'cluster_job_{figure}{{{labels},resource="{id}"}} {value}' for id in ("cpu", "memory"))


def add(world, jobs, ago=0):
    world.add_series((line for each in jobs for line in each), ago)


def test_any_text_may_be_a_job_s_id_or_name(world):
    add(world, (job("odd", text, 20 - rank, text) for rank, text in enumerate(ODD)))
    add(world, (job("odd", f"{text} ended", 3) for text in ODD), ago=600)
    world.add_series(['cluster_source_up{cluster="odd",source="slurm"} 1'])

    def grid(name, title, *columns):
        return world.show(name, "slurm", cluster="odd").grid(title, *columns)

    expected = [[text, str(20 - rank)] for rank, text in enumerate(ODD)]
    assert grid("jobs", "Active jobs", "Job", "CPUs") == expected
    assert grid("idle", "Jobs by idle CPUs", "Job", "CPUs allocated") == expected
    assert grid("requests", "Suggested requests", "Job name", "CPUs requested") == expected
    ended = grid("finished", "Finished in the range", "Job", "CPUs held")
    assert sorted(ended) == sorted([f"{text} ended", "3"] for text in ODD)


@pytest.mark.parametrize(("rows", "count"), [("200", 200), (ALL_ROWS, 1100)])
def test_the_jobs_that_hold_the_most_are_shown(world, rows, count):
    add(world, (job(f"top-{rows}", str(cpus), cpus) for cpus in range(1, 1101)))
    shown = world.show("jobs", "slurm", cluster=f"top-{rows}", rows=rows)
    largest = range(1100, 1100 - count, -1)
    assert shown.grid("Active jobs", "Job", "CPUs") == [[str(cpus), f"{cpus:,}"] for cpus in largest]
    assert max(map(len, shown.requests)) < 10_000


def test_the_finished_jobs_that_were_listed_longest_are_shown(world):
    add(world, (job("past", f"long-{number}", 2) for number in range(1000)), ago=700)
    add(
        world,
        [*(job("past", f"long-{number}", 2) for number in range(1000)), job("past", "brief", 2)],
        ago=600,
    )
    world.add_series(['cluster_source_up{cluster="past",source="slurm"} 1'])

    def listed(**chosen):
        return set(
            world.show("finished", "slurm", cluster="past", **chosen).column("Finished in the range", "Job")
        )

    assert listed() == {f"long-{number}" for number in range(1000)}
    assert listed(finished_rows=ALL_ROWS) - listed() == {"brief"}


@pytest.mark.parametrize("runs", [10, 1100])
def test_a_suggestion_covers_the_peak_of_every_run(world, runs):
    cluster = f"runs-{runs}"
    add(
        world, (job(cluster, str(run), 8, used=4.5 if run == runs - 1 else 2) for run in range(runs)), ago=600
    )
    add(world, [job(cluster, "now", 8)])
    shown = world.show("requests", "slurm", cluster=cluster)
    assert shown.grid("Suggested requests", "Job name", "CPUs suggested") == [["batch", "5"]]
    assert max(map(len, shown.requests)) < 10_000
