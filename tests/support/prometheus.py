"""Runs a real Prometheus on loopback."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import yaml

from support import ROOT, free_port, wait_for
from support.exporter import direct
from support.page import Labels


def scrape_job(*addresses: str, **options: Any) -> dict[str, Any]:
    targets = [{"targets": list(addresses)}]
    return {"job_name": "cluster_exporter", "honor_labels": True, "static_configs": targets} | options


def unpaced_rules() -> Any:
    """The shipped rules, evaluated as often as Prometheus is told to and not at a group's own interval."""
    rules = yaml.safe_load((ROOT / "config" / "rules.yml").read_text())
    for group in rules["groups"]:
        group.pop("interval", None)
    return rules


class Prometheus:
    def __init__(
        self,
        *jobs: dict[str, Any],
        rule_files: tuple[Path, ...] = (),
        interval: str = "1s",
        flags: Sequence[str] = (),
    ) -> None:
        self._folder = tempfile.TemporaryDirectory()
        folder = Path(self._folder.name)
        settings = {
            "global": {"scrape_interval": interval, "evaluation_interval": interval},
            "rule_files": [str(path) for path in rule_files],
            "scrape_configs": list(jobs),
        }
        (folder / "prometheus.yml").write_text(yaml.safe_dump(settings))
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        paths = [f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/data"]
        self.process = subprocess.Popen(
            ["prometheus", *paths, *flags, f"--web.listen-address={address}", "--log.level=warn"]
        )
        wait_for(lambda: direct.open(f"{self.url}/-/ready").status == 200, "Prometheus", 60)

    def api(self, path: str, **parameters: str) -> Any:
        with direct.open(f"{self.url}/api/v1/{path}?{urlencode(parameters)}", timeout=60) as reply:
            return json.load(reply)["data"]

    def query(self, expression: str) -> list[tuple[Labels, float]]:
        result = self.api("query", query=expression)["result"]
        return [(series["metric"], float(series["value"][1])) for series in result]

    def __enter__(self) -> "Prometheus":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()
