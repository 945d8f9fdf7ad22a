"""The benchmark on small clusters: its totals, and none of its times."""

import dataclasses

import pytest

from bench.kinds import KINDS, serve
from bench.probe import measure_other
from bench.run import Run, WrongTotalsError
from bench.shapes import shape_of
from bench.totals import Total

NODES = 30
INTERVAL = 0.3


def check(kind, shape, interval=INTERVAL):
    """Raises WrongTotalsError unless the page comes to add up."""
    with serve(kind, shape) as served, Run(served, shape, interval).checked(patience=100) as exporter:
        return exporter.scrape()


# real_host would put its jobs on the machine that other tests are reading.
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "real_host"])
def test_totals_are_the_generators(kind):
    assert check(kind, shape_of("usual", NODES)).value("source_up") == 1


@pytest.mark.parametrize("kind", ["mesos", "yarn"])
def test_totals_with_every_worker_asked(kind):
    assert check(kind, shape_of("usual", NODES, workers=True), interval=1).total("allocation_info") > NODES


@pytest.mark.parametrize("shape", ["one-job", "many-queues", "many-pending", "long-names"])
@pytest.mark.parametrize("kind", ["mesos", "slurm", "yarn", "yunikorn"])
def test_totals_in_odd_shapes(kind, shape):
    assert check(kind, shape_of(shape, 10)).value("source_up") == 1


def test_totals_of_twenty_sources():
    assert check("slurm", shape_of("twenty-sources", 10)).total("source_up") == 20


def test_hanging_host_exporters_cost_only_their_own_nodes():
    page = check("host_exporters", shape_of("usual", NODES, hanging=0.2))
    assert len(page.series("node_used", resource="memory")) == 24


def test_a_wrong_total_stops_the_benchmark():
    shape = shape_of("usual", NODES)
    with serve("yarn", shape) as served:
        off_by_one = dataclasses.replace(served, totals=[Total("node_info", NODES + 1)])
        with (
            pytest.raises(WrongTotalsError, match=r"node_info \{\} is 30\.0, not 31"),
            Run(off_by_one, shape, INTERVAL).checked(patience=2),
        ):
            pass


def test_both_ways_of_measuring_count_the_pages_series():
    shape = shape_of("usual", NODES)
    with serve("yarn", shape) as served:
        run = Run(served, shape, INTERVAL)
        with run.checked() as exporter:
            ours = run.steady(exporter, polls=2)
            other = measure_other(exporter.process.pid, f"{exporter.url}/metrics", scrapes=2)
            series = sum(map(len, exporter.scrape().families.values()))
    assert ours["series"] == other.series == series
    assert min(ours["cpu_ms"], other.cpu_ms) > 0
