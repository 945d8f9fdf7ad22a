"""A real HyperQueue cluster with wasteful and busy jobs, and all that watches it. scripts/demo runs this."""

import contextlib
import signal
import subprocess
import sys
from typing import Any

import yaml

from support import ROOT
from support.exporter import PROGRAM, Exporter
from support.labs.hyperqueue import Lab, missing_privilege
from support.prometheus import Prometheus

SPIN = "sh -c 'while :; do :; done'"
WORKERS = [2, 2, 2]  # The CPUs of each.
# Name, CPUs and script. Together they fill the workers.
JOBS = [
    ("forgotten-notebook", 2, "sleep infinity"),
    ("waiting-for-io", 2, f"while :; do timeout 0.1 {SPIN}; sleep 0.9; done"),
    ("simulation", 1, SPIN),
    ("training", 1, SPIN),
]


def say(text: str) -> None:
    print(text, flush=True)


def start_cluster(stack: contextlib.ExitStack) -> Lab:
    lab = stack.enter_context(Lab(workers=WORKERS))
    for name, cpus, script in JOBS:
        lab.start(script, cpus=cpus, name=name)
    lab.submit("true", cpus=2, name="stuck-in-the-queue")
    return lab


def scrape_jobs(exporter: Exporter) -> list[dict[str, Any]]:
    """The shipped ones, for this exporter's port."""
    text = (ROOT / "config/prometheus.yml").read_text().replace("127.0.0.1:10140", exporter.address)
    return list(yaml.safe_load(text)["scrape_configs"])


def run(stack: contextlib.ExitStack) -> None:
    say("Starting HyperQueue and its jobs, two exporters and Prometheus...")
    lab = start_cluster(stack)
    host = stack.enter_context(Exporter({"type": "host", "cluster": "demo"}, poll_interval="2s"))
    source = lab.source | {
        "cluster": "demo",
        "host_exporters": {"url": host.url.replace("127.0.0.1", "{node}")},
    }
    scheduler = stack.enter_context(Exporter(source, poll_interval="5s"))
    for exporter in (host, scheduler):
        exporter.wait(lambda page: page.value("source_up") == 1)
    rules = (ROOT / "config/rules.yml",)
    prometheus = stack.enter_context(Prometheus(*scrape_jobs(scheduler), rule_files=rules, interval="5s"))

    report = [str(PROGRAM), "report", "--config.file", str(scheduler.settings_path)]
    say(f"\n$ {' '.join(report)}\n")
    subprocess.run(report, check=True)
    say(f"\nStatus page     {scheduler.url}/")
    say(f"Metrics         {scheduler.url}/metrics")
    say(f"Host exporter   {host.url}/")
    say(f"Prometheus      {prometheus.url}/graph?g0.expr=cluster_job_idle_allocated")
    say("\nThe busy jobs keep two cores busy. Ctrl-C stops everything.")
    signal.pause()


def main() -> None:
    if problem := missing_privilege():
        sys.exit(f"The demo {problem}")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        run(stack)


if __name__ == "__main__":
    main()
