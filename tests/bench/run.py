"""Runs our exporter on a served cluster."""

import contextlib
import resource
import subprocess
import time
from collections.abc import Iterator
from dataclasses import asdict
from statistics import median

from bench.kinds import Served
from bench.probe import Process, Scrape, scrape
from bench.shapes import Shape
from bench.totals import excerpt, mismatches
from support import wait_for
from support.exporter import PROGRAM, Exporter, Settings, settings_file
from support.prometheus import Prometheus, scrape_job

Figures = dict[str, float]

_WORKER_TIMEOUT_SECONDS = 10  # The default.
_WARM_UP_SECONDS = 3  # A source that needs two samples takes the second early.


class WrongTotalsError(Exception):
    pass


class Run:
    def __init__(self, served: Served, shape: Shape, interval: float | None = None) -> None:
        self._served = served
        self._visits_per_round = shape.nodes * shape.sources
        self._clusters = [f"bench{number}" for number in range(shape.sources)]
        # Long enough for the generator to answer everything, and for the exporter to rest afterwards.
        seconds_per_node = 0.004 if served.rounds else 0.0003
        records = shape.sources * (shape.nodes + shape.more_pending / 2)
        shortest = 1.5 * _WORKER_TIMEOUT_SECONDS if shape.hanging else 2 if served.rounds else 1
        self.interval = interval or max(shortest, seconds_per_node * records)

    def _settings(self, interval: float) -> Settings:
        every = {"poll_interval": f"{round(interval * 1000)}ms"}
        source = dict(self._served.source)
        if rounds := self._served.rounds:
            source[rounds] = every | {"timeout": f"{_WORKER_TIMEOUT_SECONDS}s"} | source[rounds]
        sources = [source | {"cluster": cluster} for cluster in self._clusters]
        return every | {"timeout": "300s", "max_age": "7200s", "sources": sources}

    def _exporter(self, interval: float) -> Exporter:
        settings = self._settings(interval)
        return Exporter(*settings.pop("sources"), **settings)

    def _polls(self, reply: Scrape) -> float:
        return excerpt(reply.text(), "exporter_polls_total").total("exporter_polls_total") / len(
            self._clusters
        )

    def _mismatches(self, page: bytes) -> list[str]:
        return mismatches(page, self._clusters, self._served.totals)

    @contextlib.contextmanager
    def checked(self, patience: int = 12) -> Iterator[Exporter]:
        """The exporter, once its totals are the generator's, which must be within `patience` polls."""
        with self._exporter(self.interval) as exporter:
            while True:
                time.sleep(self.interval / 2)
                reply = scrape(f"{exporter.url}/metrics")
                if not (wrong := self._mismatches(reply.text())):
                    break
                if self._polls(reply) >= patience:
                    raise WrongTotalsError("\n".join([*wrong, exporter.log()]))
            yield exporter

    def steady(self, exporter: Exporter, polls: int) -> Figures:
        """One scrape a poll, each taken at rest, so that the CPU time between them is that of whole polls."""
        process, start = Process(exporter.process.pid), time.monotonic()
        replies: list[Scrape] = []
        cpu_ms, visits = [], []
        done: Figures = {}
        while not done or not all(done.values()):
            time.sleep(max(0, start + len(replies) * self.interval - time.monotonic()))
            process.await_rest(self.interval)
            if not replies:
                start = time.monotonic()
            replies.append(scrape(f"{exporter.url}/metrics"))
            cpu_ms.append(process.cpu_ms())
            visits.append(self._served.visits() if self._served.visits else 0)
            if len(replies) > polls:
                done["polls"] = self._polls(replies[-1]) - self._polls(replies[0])
                if self._served.rounds:
                    done["rounds"] = (visits[-1] - visits[0]) / self._visits_per_round
        if wrong := self._mismatches(replies[-1].text()):
            raise WrongTotalsError("\n".join([*wrong, exporter.log()]))
        # If the rounds fell behind the polls, this errs on the high side.
        cost = process.cost((cpu_ms[-1] - cpu_ms[0]) / min(done.values()), replies)
        return asdict(cost) | {"page_kib": len(replies[-1].body) / 1024} | done

    def mid_poll(self, exporter: Exporter, samples: int) -> Figures:
        process, seconds = Process(exporter.process.pid), []
        for _ in range(samples):
            process.await_rest(self.interval)
            process.await_work(self.interval)
            seconds.append(scrape(f"{exporter.url}/metrics").seconds)
        return {"mid_poll_scrape_ms": 1000 * median(seconds)}

    def between_polls(self) -> Figures:
        """On a second process, whose next poll is an hour away."""
        with self._exporter(3600) as exporter:
            process = Process(exporter.process.pid)
            wait_for(lambda: self._polls(scrape(f"{exporter.url}/metrics")) >= 1, "the first poll", 300)
            time.sleep(_WARM_UP_SECONDS)
            process.await_rest(60)
            switches, seconds = process.context_switches(), 2
            time.sleep(seconds)
            wakeups, before = process.context_switches() - switches, process.cpu_ms()
            exporter.get("/")
            return {"wakeups_per_second": wakeups / seconds, "status_page_cpu_ms": process.cpu_ms() - before}

    def command(self, name: str) -> Figures:
        def children_cpu_ms() -> float:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return 1000 * (usage.ru_utime + usage.ru_stime)

        before = children_cpu_ms()
        with settings_file(self._settings(max(60, self.interval))) as path:
            subprocess.run([PROGRAM, name, "--config.file", path], stdout=subprocess.DEVNULL, check=True)
        return {f"{name}_cpu_ms": children_cpu_ms() - before}

    def prometheus(self, exporter: Exporter, scrapes: int = 5) -> Figures:
        """A young Prometheus: it grows until its first block is cut, and as jobs come and go."""
        seconds = round(3 * self.interval)
        with Prometheus(scrape_job(exporter.address), interval=f"{seconds}s") as prometheus:
            process = Process(prometheus.process.pid)
            empty_mib = process.peak_mib()
            enough = f"sum_over_time(up[1h]) >= {scrapes}"
            wait_for(lambda: prometheus.query(enough), "Prometheus's scrapes", 60 + 2 * scrapes * seconds)
            return {"prometheus_empty_mib": empty_mib, "prometheus_peak_mib": process.peak_mib()}
