"""The compose file, as Docker Compose reads it. No container is started."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from support import ROOT, free_port, wait_for
from support.conda import conda_program
from support.exporter import PROGRAM, direct


@pytest.fixture(scope="module")
def services():
    compose = conda_program("docker-compose", "docker-compose")
    command = [compose, "--file", ROOT / "docker/compose.yml", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command))["services"]


def mounted(service):
    """The repository's files, by their paths in the container."""
    return {each["target"]: Path(each["source"]) for each in service["volumes"] if each["type"] == "bind"}


def flags(service):
    return dict(argument.split("=") for argument in service["command"])


def test_each_listens_on_loopback_where_the_next_one_looks(services):
    assert {service["network_mode"] for service in services.values()} == {"host"}
    exporter, prometheus = (flags(services[name]) for name in ("exporter", "prometheus"))
    grafana = services["grafana"]
    assert grafana["environment"]["GF_SERVER_HTTP_ADDR"] == "127.0.0.1"

    scraping = yaml.safe_load(mounted(services["prometheus"])[prometheus["--config.file"]].read_text())
    (target,) = scraping["scrape_configs"][0]["static_configs"][0]["targets"]
    assert target == exporter["--web.listen-address"] == "127.0.0.1:10140"
    provisioned = mounted(grafana)["/etc/grafana/provisioning/datasources/cluster_exporter.yml"]
    (source,) = yaml.safe_load(provisioned.read_text())["datasources"]
    assert source["url"] == "http://" + prometheus["--web.listen-address"] == "http://127.0.0.1:9090"
    assert source["jsonData"]["timeInterval"] == scraping["global"]["scrape_interval"]


def test_the_exporter_serves_with_its_arguments_and_settings(services):
    given = flags(services["exporter"])
    address = f"127.0.0.1:{free_port()}"
    given["--config.file"] = mounted(services["exporter"])[given["--config.file"]]
    given["--web.listen-address"] = address
    with subprocess.Popen([PROGRAM, *(f"{name}={value}" for name, value in given.items())]) as process:
        try:
            up = b'cluster_source_up{cluster="local",source="host"} 1'
            wait_for(lambda: up in direct.open(f"http://{address}/metrics").read(), "the host source")
        finally:
            process.terminate()


def test_prometheus_finds_its_rules(services, tmp_path):
    for target, source in mounted(services["prometheus"]).items():
        copy = Path(f"{tmp_path}{target}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
    settings = f"{tmp_path}{flags(services['prometheus'])['--config.file']}"
    assert "1 rule files found" in subprocess.check_output(
        ["promtool", "check", "config", settings], text=True
    )


def test_grafana_is_given_every_dashboard_and_nothing_else(services):
    files = mounted(services["grafana"])
    provisioned = files["/etc/grafana/provisioning/dashboards/cluster_exporter.yml"]
    (provider,) = yaml.safe_load(provisioned.read_text())["providers"]
    given = {source for target, source in files.items() if target.startswith(provider["options"]["path"])}
    assert given == set(ROOT.glob("dashboards/*.json"))
    assert services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"] in files
