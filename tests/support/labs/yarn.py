"""A real YARN cluster on loopback, from Hadoop's jars. It runs anyone's commands, so it lives briefly."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import urllib.request
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from support import CACHE, free_port, wait_for
from support.exporter import direct

HADOOP_VERSION = os.environ.get("HADOOP_VERSION", "3.4.2")
NODE_VCORES = 8
_YARN = "org.apache.hadoop.yarn"
_SERVICES = ("webapp.address", "address", "scheduler.address", "resource-tracker.address", "admin.address")

_LOG_SETTINGS = """log4j.rootLogger=INFO,e
log4j.appender.e=org.apache.log4j.ConsoleAppender
log4j.appender.e.target=System.err
log4j.appender.e.layout=org.apache.log4j.PatternLayout
log4j.appender.e.layout.ConversionPattern=%d %p %c{1}: %m%n
"""

_QUEUES = {
    "resource-calculator": f"{_YARN}.util.resource.DominantResourceCalculator",
    "maximum-am-resource-percent": "1",
    "root.queues": "default,research",
    "root.default.capacity": "40",
    "root.default.user-limit-factor": "3",
    "root.research.capacity": "60",
    "root.research.queues": "ml",
    "root.research.ml.capacity": "100",
    "root.research.ml.user-limit-factor": "3",
}


def maven_jars(pom: Path, name: str, *options: str) -> Path:
    """A cached folder of the jars that `pom` names."""
    folder = CACHE / name
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = tempfile.mkdtemp(dir=CACHE)
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={partial}"]
        subprocess.run(["mvn", "-B", "-q", "-f", pom, *options, *goal], check=True)
        os.rename(partial, folder)
    return folder


def hadoop_jars() -> Path:
    return maven_jars(
        Path(__file__).with_name("yarn-pom.xml"),
        f"hadoop-{HADOOP_VERSION}",
        f"-Dhadoop.version={HADOOP_VERSION}",
    )


class YarnLab:
    """`nodes` NodeManagers of 8 vcores and 8 GiB, all on this host. Leaf queues: default and ml.

    With `managers=2` the ResourceManagers are a pair, and both start as standbys.
    """

    def __init__(
        self,
        nodes: int = 2,
        managers: int = 1,
        yarn_site: Mapping[str, str] | None = None,
        core_site: Mapping[str, str] | None = None,
        java_options: tuple[str, ...] = (),
    ) -> None:
        self.jars = hadoop_jars()
        self.folder = Path(tempfile.mkdtemp(prefix="yarn-lab-"))
        self.conf = self.folder / "conf"
        self._java_options = java_options
        self._java_home = Path(shutil.which("java") or "java").resolve().parents[1]
        self._processes: list[subprocess.Popen[bytes]] = []
        self._ports = [{service: free_port() for service in _SERVICES} for _ in range(managers)]
        self.urls = [f"http://127.0.0.1:{ports['webapp.address']}" for ports in self._ports]
        self.url = self.urls[0]
        try:
            self._configure(yarn_site or {}, core_site or {})
            for index in range(managers):
                identity = [f"-Dyarn.resourcemanager.ha.id=rm{index}"] if managers > 1 else []
                self.start(f"rm{index}", f"{_YARN}.server.resourcemanager.ResourceManager", *identity)
            for index in range(nodes):
                self._start_node(index)
            if managers == 1:
                wait_for(lambda: self.api("metrics")["clusterMetrics"]["activeNodes"] == nodes, "YARN", 180)
                wait_for(lambda: self.api("info")["clusterInfo"]["haState"] == "ACTIVE", "YARN to be active")
        except BaseException:
            self.stop()
            raise

    def _write_site(self, name: str, properties: Mapping[str, object]) -> None:
        rows = (
            f"<property><name>{key}</name><value>{escape(str(value))}</value></property>"
            for key, value in properties.items()
        )
        (self.conf / f"{name}.xml").write_text(f"<configuration>{''.join(rows)}</configuration>")

    def _configure(self, yarn_site: Mapping[str, str], core_site: Mapping[str, str]) -> None:
        self.conf.mkdir()
        (self.conf / "log4j.properties").write_text(_LOG_SETTINGS)
        self._write_site("core-site", {"hadoop.tmp.dir": self.folder / "tmp", **core_site})
        self._write_site(
            "capacity-scheduler", {f"yarn.scheduler.capacity.{key}": value for key, value in _QUEUES.items()}
        )
        site: dict[str, object] = {
            "scheduler.minimum-allocation-mb": 256,
            "scheduler.maximum-allocation-vcores": NODE_VCORES,
            "application.classpath": f"{self.conf},{self.jars}/*",
            "resourcemanager.connect.retry-interval.ms": 1000,
            "nodemanager.resource.cpu-vcores": NODE_VCORES,
            "nodemanager.resource.memory-mb": 8192,
            "nodemanager.vmem-check-enabled": "false",
            "nodemanager.disk-health-checker.enable": "false",
        }
        paired = len(self._ports) > 1
        for index, ports in enumerate(self._ports):
            for service, port in ports.items():
                site[f"resourcemanager.{service}" + (f".rm{index}" if paired else "")] = f"127.0.0.1:{port}"
        if paired:
            site |= {
                "resourcemanager.ha.enabled": "true",
                "resourcemanager.ha.automatic-failover.enabled": "false",
                "resourcemanager.ha.rm-ids": "rm0,rm1",
                "resourcemanager.cluster-id": "lab",
            }
        self._write_site("yarn-site", {f"yarn.{key}": value for key, value in site.items()} | dict(yarn_site))

    def _start_node(self, index: int) -> None:
        home = self.folder / f"nm{index}"
        own = {
            name: f"127.0.0.1:{free_port()}" for name in ("webapp.address", "address", "localizer.address")
        }
        own |= {"local-dirs": f"{home}/local", "log-dirs": f"{home}/logs"}
        options = [f"-Dyarn.nodemanager.{key}={value}" for key, value in own.items()]
        self.start(f"nm{index}", f"{_YARN}.server.nodemanager.NodeManager", *options)

    def start(self, name: str, *arguments: str, classpath: str = "") -> subprocess.Popen[bytes]:
        """Runs a Java class with the lab's settings until the lab stops, logging to NAME.log."""
        java = [f"{self._java_home}/bin/java", "-Xmx400m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        java += [
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-Djava.net.preferIPv4Stack=true",
            *self._java_options,
        ]
        java += [f"-Duser.home={self.folder}", "-cp", f"{self.conf}:{self.jars}/*:{classpath}".rstrip(":")]
        with (self.folder / f"{name}.log").open("wb") as log:
            process = subprocess.Popen(
                [*java, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"JAVA_HOME": str(self._java_home)},
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def api(self, resource: str, put: object = None) -> Any:
        request = urllib.request.Request(
            f"{self.url}/ws/v1/cluster/{resource}", headers={"Accept": "application/json"}
        )
        if put is not None:
            request.method, request.data = "PUT", json.dumps(put).encode()
            request.add_header("Content-Type", "application/json")
        with direct.open(request, timeout=20) as reply:
            return json.load(reply)

    def submit(self, name: str, command: str, vcores: int, containers: int = 1, user: str = "user1") -> str:
        """Runs a bash command in each container, beside a master of 1 vcore. Returns the application id."""
        script = self.folder / f"{name}.sh"
        script.write_text(command)
        options = {
            "jar": next(self.jars.glob("*distributedshell*.jar")),
            "appname": name,
            "queue": "ml",
            "master_resources": "memory-mb=512,vcores=1",
            "container_resources": f"memory-mb=512,vcores={vcores}",
            "num_containers": containers,
            "shell_command": f"bash {script}",
        }
        arguments = [word for key, value in options.items() for word in (f"-{key}", str(value))]
        main = f"{_YARN}.applications.distributedshell.Client"
        client = self.start(name, f"-DHADOOP_USER_NAME={user}", main, *arguments)
        found = wait_for(
            lambda: re.search(r"Submitted application (\S+)", self.log(name)), f"{name} to be submitted", 90
        )
        client.kill()  # It would only wait for the application to end.
        return found[1]

    def kill(self, application: str, user: str = "user1") -> None:
        self.api(f"apps/{application}/state?user.name={user}", put={"state": "KILLED"})

    def transition(self, manager: int, state: str) -> None:
        """Makes one of a pair Active or Standby."""

        def done() -> bool:
            admin = self.start(
                "admin", f"{_YARN}.client.cli.RMAdminCLI", f"-transitionTo{state}", f"rm{manager}"
            )
            return admin.wait(120) == 0

        wait_for(done, f"rm{manager} to become {state}", 180)

    def container_roots(self) -> dict[str, int]:
        """The first process of each running container, by container id."""
        roots = {}
        for file in self.folder.rglob("container_*.pid"):
            with contextlib.suppress(OSError, ValueError):
                process = int(file.read_text())
                if Path(f"/proc/{process}/cwd").resolve().is_relative_to(self.folder):
                    roots[file.stem] = process
        return roots

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()
        # A container is a process group of its own, and outlives its NodeManager.
        for root in self.container_roots().values():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(root, signal.SIGKILL)
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> "YarnLab":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
