"""What any running exporter costs, seen from outside."""

import gzip
import re
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from support.exporter import direct

_REST_SECONDS = 0.1


@dataclass
class Scrape:
    seconds: float
    body: bytes
    gzipped: bool

    def text(self) -> bytes:
        return gzip.decompress(self.body) if self.gzipped else self.body


@dataclass
class Cost:
    cpu_ms: float  # User and system time of one poll and one scrape.
    peak_mib: float
    scrape_ms: float  # The median.
    series: int


def scrape(url: str) -> Scrape:
    request = urllib.request.Request(url, headers={"Accept-Encoding": "gzip"})
    start = time.perf_counter()
    with direct.open(request, timeout=300) as reply:
        body = reply.read()
        return Scrape(time.perf_counter() - start, body, reply.headers["Content-Encoding"] == "gzip")


class Process:
    def __init__(self, pid: int) -> None:
        self._folder = Path(f"/proc/{pid}")
        # What clock_getcpuclockid(3) gives. It counts nanoseconds, where /proc counts hundredths.
        self._clock = (~pid << 3) | 2

    def cpu_ms(self) -> float:
        return time.clock_gettime(self._clock) * 1000

    def peak_mib(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", (self._folder / "status").read_text())[0]) / 1024

    def context_switches(self) -> int:
        statuses = "".join(path.read_text() for path in self._folder.glob("task/*/status"))
        return sum(map(int, re.findall(r"ctxt_switches:\s*(\d+)", statuses)))

    def await_rest(self, seconds: float) -> None:
        """Returns once it has stopped using CPU, or after `seconds`."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            before = self.cpu_ms()
            time.sleep(_REST_SECONDS)
            if self.cpu_ms() - before < 0.2:
                return

    def await_work(self, seconds: float) -> None:
        """Returns once it has started using CPU, or after `seconds`."""
        deadline, before = time.monotonic() + seconds, self.cpu_ms()
        while time.monotonic() < deadline and self.cpu_ms() - before < 1:
            time.sleep(0.001)

    def cost(self, cpu_ms: float, scrapes: list[Scrape]) -> Cost:
        page = b"\n" + scrapes[-1].text()
        series = page.count(b"\n") - 1 - page.count(b"\n#")
        return Cost(cpu_ms, self.peak_mib(), 1000 * median(each.seconds for each in scrapes), series)


def measure_other(pid: int, url: str, scrapes: int, pause: float = 0) -> Cost:
    """For an exporter that polls when it is scraped. If it polls on a timer, `pause` is its interval."""
    process = Process(pid)
    scrape(url)
    process.await_rest(1)
    before, replies = process.cpu_ms(), []
    for _ in range(scrapes):
        replies.append(scrape(url))
        time.sleep(max(0, pause - replies[-1].seconds))
    process.await_rest(1)
    return process.cost((process.cpu_ms() - before) / scrapes, replies)
