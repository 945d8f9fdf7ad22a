"""Synthetic /proc, /sys and cgroup trees, laid out as the kernel and the schedulers document them."""

import contextlib
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from support import MIB
from support.clusters import Cluster

TICKS = os.sysconf("SC_CLK_TCK")
PAGE = os.sysconf("SC_PAGESIZE")
GIB = 1 << 30
V1_NO_LIMIT = 9223372036854771712
SLURM_SCOPE = "system.slice/slurmstepd.scope"

Layout = Literal["v1", "v2", "hybrid"]


def write(path: Path, text: object) -> None:
    """Writes one line or more. The file is replaced whole, so that a reader never sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{threading.get_ident()}")
    draft.write_text(f"{text}\n")
    draft.replace(path)


@dataclass
class Cgroup:
    """`save()` writes changed fields. While the host runs, CPU time grows at `busy` threads."""

    host: "Host"
    path: str
    busy: float = 0
    cpu_seconds: float = 100
    working_set: int = 100 * MIB
    cache: int = 0
    cpus: str = ""
    shares: int = 1024  # v1
    weight: int = 100  # v2
    quota: float | None = None
    memory_limit: int | None = None
    memory_soft: int | None = None  # v1's soft limit, v2's memory.high
    memory_low: int = 0
    pids: list[int] = field(default_factory=list)
    populated: bool = True

    def folder(self, controller: str = "") -> Path:
        if self.host.layout == "v2":
            return self.host.cgroupfs / self.path
        mount = "cpu,cpuacct" if controller.startswith("cpu") and controller != "cpuset" else controller
        return self.host.cgroupfs / mount / self.path

    def file(self, name: str) -> Path:
        return self.folder(name.split(".")[0]) / name

    def save(self) -> None:
        quota = self.quota and round(self.quota * 100_000)
        files: dict[str, object]
        if self.host.layout == "v2":
            files = {
                "cgroup.events": f"populated {int(self.populated)}\nfrozen 0",
                "cpu.weight": self.weight,
                "cpu.max": f"{quota or 'max'} 100000",
                "cpuset.cpus": self.cpus,
                "memory.current": self.working_set + self.cache,
                "memory.stat": f"anon {self.working_set}\nfile {self.cache}\ninactive_file {self.cache}",
                "memory.max": self.memory_limit or "max",
                "memory.high": self.memory_soft or "max",
                "memory.low": self.memory_low,
            }
        else:
            files = {
                "cpu.shares": self.shares,
                "cpu.cfs_quota_us": quota or -1,
                "cpu.cfs_period_us": 100_000,
                "memory.usage_in_bytes": self.working_set + self.cache,
                "memory.stat": f"inactive_file 0\ntotal_inactive_file {self.cache}",
                "memory.limit_in_bytes": self.memory_limit or V1_NO_LIMIT,
                "memory.soft_limit_in_bytes": self.memory_soft or V1_NO_LIMIT,
            } | ({"cpuset.cpus": self.cpus} if self.cpus else {})
        for name, text in files.items():
            write(self.file(name), text)
        (self.folder("cpuacct") / "cgroup.procs").write_text("".join(f"{pid}\n" for pid in self.pids))
        self.advance(0)

    def advance(self, seconds: float) -> None:
        self.cpu_seconds += self.busy * seconds
        if self.host.layout == "v2":
            write(self.file("cpu.stat"), f"usage_usec {round(self.cpu_seconds * 1e6)}\nuser_usec 0")
        else:
            write(self.file("cpuacct.usage"), round(self.cpu_seconds * 1e9))

    def remove(self) -> None:
        self.host.parts.remove(self)
        for folder in {self.folder(controller) for controller in ("cpu", "cpuset", "memory", "devices")}:
            shutil.rmtree(folder, ignore_errors=True)


@dataclass
class Process:
    """Like a Cgroup, but a folder in /proc."""

    host: "Host"
    pid: int
    environment: Mapping[str, str] = field(default_factory=dict)
    parent: int = 1
    session: int | None = None  # Its own, unless given.
    command: str = "sh"
    title: str = "sh"
    uid: int = 65534
    cgroup: str = ""
    busy: float = 0
    cpu_seconds: float = 0
    reaped_seconds: float = 0
    resident: int = 10 * MIB
    ignored_signals: int = 0
    started: int | None = None  # In ticks; in the order of the pids, unless given.

    def file(self, name: str) -> Path:
        return self.host.procfs / str(self.pid) / name

    def save(self) -> None:
        """A new process appears all at once, as in the kernel."""
        home = self.file("")
        folder = home if home.exists() else home.with_name(f"new{self.pid}")
        write(folder / "status", f"Name:\t{self.command}\nUid:" + f"\t{self.uid}" * 4)
        write(folder / "cgroup", f"0::/{self.cgroup}")
        write(folder / "stat", self._stat())
        (folder / "cmdline").write_text(f"{self.title}\0")
        (folder / "environ").write_text("".join(f"{key}={text}\0" for key, text in self.environment.items()))
        folder.rename(home)

    def advance(self, seconds: float) -> None:
        self.cpu_seconds += self.busy * seconds
        write(self.file("stat"), self._stat())

    def remove(self) -> None:
        self.host.parts.remove(self)
        shutil.rmtree(self.file("").rename(self.host.procfs / f"old{self.pid}"))

    def _stat(self) -> str:
        fields = {  # Numbered as in proc(5).
            4: self.parent,
            6: self.session or self.pid,
            14: round(self.cpu_seconds * TICKS),
            16: round(self.reaped_seconds * TICKS),
            22: self.started or self.pid,
            24: self.resident // PAGE,
            33: self.ignored_signals,
            51: len(self.environment),
        }
        return f"{self.pid} ({self.command}) S " + " ".join(str(fields.get(n, 0)) for n in range(4, 53))


class Host:
    """A machine under `root`. Its counters stand still except in `advance()` and `running()`."""

    def __init__(self, root: Path, cores: int = 8, memory: int = 32 * GIB, layout: Layout = "v2") -> None:
        self.root = root
        self.layout = layout
        self.procfs = root / "proc"
        self.sysfs = root / "sys"
        self.cgroupfs = root / "sys/fs/cgroup"
        self.kubelet = root / "kubelet"
        self.core_busy = dict.fromkeys(range(cores), 0.0)  # From 0 to 1, by CPU number.
        self.parts: list[Cgroup | Process] = []
        self._core_seconds: dict[int, tuple[float, float]] = {}
        self._last_pid = 1000
        write(self.procfs / "meminfo", f"MemTotal: {memory >> 10} kB\nMemAvailable: {memory * 3 >> 12} kB")
        if layout == "v2":
            write(self.cgroupfs / "cgroup.controllers", "cpuset cpu memory")
        else:
            for mount in ["cpu,cpuacct", "cpuset", "memory"] + ["unified"] * (layout == "hybrid"):
                (self.cgroupfs / mount).mkdir(parents=True)
            (self.cgroupfs / "cpu").symlink_to("cpu,cpuacct")
            (self.cgroupfs / "cpuacct").symlink_to("cpu,cpuacct")
        self.process(pid=1, parent=0, command="init", uid=0)
        self.advance(0)

    def source(self, **settings: Any) -> dict[str, Any]:
        """An entry for `sources`."""
        paths = {"procfs": str(self.procfs), "sysfs": str(self.sysfs), "kubelet_dir": str(self.kubelet)}
        return {"type": "host", "cluster": "local", "node": "n01"} | paths | settings

    def in_root_namespace(self) -> None:
        """Lets the exporter find itself in the machine's own PID namespace."""
        (self.procfs / "self/ns").mkdir(parents=True)
        (self.procfs / "self/ns/pid").symlink_to("pid:[4026531836]")

    def cgroup(self, path: str, **fields: Any) -> Cgroup:
        group = Cgroup(self, path, **fields)
        group.save()
        self.parts.append(group)
        return group

    def process(self, environment: Mapping[str, str] | None = None, **fields: Any) -> Process:
        self._last_pid += 1
        process = Process(self, fields.pop("pid", self._last_pid), environment or {}, **fields)
        process.save()
        self.parts.append(process)
        return process

    def slurm_job(
        self,
        job: int,
        cpus: str = "",
        memory: int | None = None,
        uid: int = 65534,
        environment: Mapping[str, str] | None = None,
        path: str | None = None,
        **fields: Any,
    ) -> Cgroup:
        """A batch job with its slurmstepd and its script."""
        v2 = self.layout == "v2"
        path = path or (f"{SLURM_SCOPE}/job_{job}" if v2 else f"slurm/uid_{uid}/job_{job}")
        group = self.cgroup(path, cpus=cpus, memory_soft=memory, **{"memory_limit": memory} | fields)
        task = f"{path}/step_batch/{'user/' * v2}task_0"
        script = self.process({"SLURM_JOB_ID": str(job), **(environment or {})}, uid=uid, cgroup=task)
        self.cgroup(task, pids=[script.pid])
        if v2:
            daemon = self.process(uid=0, title=f"slurmstepd: [{job}.batch]")
            self.cgroup(f"{path}/step_batch/slurm", pids=[daemon.pid])
        return group

    def pod(
        self, uid: str, millicores: int = 0, qos: str = "burstable", driver: str = "systemd", **fields: Any
    ) -> Cgroup:
        """A pod with one container. `qos` is burstable, besteffort or guaranteed."""
        classes = ["kubepods"] if qos == "guaranteed" else ["kubepods", qos]
        container = uid.replace("-", "") * 2
        if driver == "systemd":
            names = [*classes, "pod" + uid.replace("-", "_")]
            path = "/".join("-".join(names[: n + 1]) + ".slice" for n in range(len(names)))
            container = f"docker-{container}.scope"
        else:
            path = "/".join([*classes, f"pod{uid}"])
        shares = max(2, millicores * 1024 // 1000)
        group = self.cgroup(path, shares=shares, weight=1 + (shares - 2) * 9999 // 262142, **fields)
        self.cgroup(f"{path}/{container}", cpus=f"0-{max(self.core_busy)}")
        return group

    def hq_task(
        self,
        job: int,
        task: int = 0,
        cpus: str = "0",
        environment: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> Process:
        marks = {"HQ_JOB_ID": str(job), "HQ_TASK_ID": str(task), "HQ_INSTANCE_ID": "0", "HQ_CPUS": cpus}
        marks["HQ_RESOURCE_REQUEST_cpus"] = f"{len(cpus.split(','))} compact"
        return self.process(marks | dict(environment or {}), **fields)

    def amd_gpu(self, card: int, address: str, busy: float = 0, unique_id: str = "") -> Path:
        device = self.sysfs / f"class/drm/card{card}/device"
        files = {
            "uevent": f"DRIVER=amdgpu\nPCI_ID=1002:740F\nPCI_SLOT_NAME={address}",
            "product_name": "AMD Instinct MI210",
            "unique_id": unique_id or f"{card + 1:016x}",
            "gpu_busy_percent": round(busy * 100),
            "mem_info_vram_total": 64 * GIB,
            "mem_info_vram_used": round(busy * 48) * GIB,
            "hwmon/hwmon3/power1_average": round((40 + busy * 260) * 1e6),
            "hwmon/hwmon3/temp1_input": round((35 + busy * 40) * 1e3),
        }
        for name, text in files.items():
            write(device / name, text)
        return device

    def advance(self, seconds: float) -> None:
        rows = ["cpu  0 0 0 0 0 0 0 0 0 0"]
        for core, share in self.core_busy.items():
            busy, idle = self._core_seconds.get(core, (10, 1000))
            busy, idle = self._core_seconds[core] = busy + share * seconds, idle + (1 - share) * seconds
            rows.append(f"cpu{core} {round(busy * TICKS)} 0 0 {round(idle * TICKS)} 0 0 0 0 0 0")
        write(self.procfs / "stat", "\n".join([*rows, "intr 0"]))
        for part in list(self.parts):
            if part.busy:
                part.advance(seconds)

    @contextlib.contextmanager
    def running(self) -> Iterator["Host"]:
        """Moves the counters with the clock. They lag when the machine is busy, so rates are approximate."""
        stop = threading.Event()

        def follow_the_clock() -> None:
            last = time.monotonic()
            while not stop.wait(0.02):
                now = time.monotonic()
                self.advance(now - last)
                last = now

        thread = threading.Thread(target=follow_the_clock)
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()


@contextlib.contextmanager
def recorded() -> Iterator[Cluster]:
    """A Slurm node with a busy job, a half-busy one, an idle one, and one that runs HyperQueue tasks."""
    with tempfile.TemporaryDirectory() as folder:
        host = Host(Path(folder), cores=16, memory=64 * GIB)
        for card, busy in enumerate([0.95, 0, 0]):
            host.amd_gpu(card, f"0000:{card + 1}3:00.0", busy)
        host.slurm_job(101, "0-3", 16 * GIB, 65534, {"SLURM_JOB_GPUS": "0"}, busy=3.9, working_set=12 * GIB)
        host.slurm_job(102, "4-7", 8 * GIB, 1, busy=2, working_set=3 * GIB)
        host.slurm_job(103, "8-11", 16 * GIB, 2, {"SLURM_JOB_GPUS": "1"}, cache=6 * GIB)
        worker = host.slurm_job(104, "12-13", 4 * GIB, busy=0.6)
        host.hq_task(7, 0, "12", {"HQ_PIN": "taskset"}, cgroup=worker.path, busy=0.6)
        host.cgroup(f"system.slice/docker-{'5e' * 32}.scope", busy=0.1, quota=1, memory_limit=GIB)
        host.core_busy |= dict(enumerate([0.975] * 4 + [1, 1, 0, 0] + [0] * 4 + [0.6, 0, 0.1, 0]))
        with host.running():
            yield Cluster(host.source())
