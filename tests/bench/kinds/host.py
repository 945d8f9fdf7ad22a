"""/proc, /sys and a cgroup v2 tree for one Slurm node, as synthetic plain files: the kernel's cost is absent.

A shape of 1,000 nodes and jobs stands for 256 cores and 200 jobs.
"""

import contextlib
import random
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.kinds import Served
from bench.model import MIB_PER_CPU, NOW
from bench.server import in_background
from bench.shapes import Shape
from bench.totals import Total
from support import MIB

SCOPE = "system.slice/slurmstepd.scope"
TICKS_PER_SECOND = 100
CACHE_BYTES = 64 * MIB
NOBODY = 65534
# The cgroups inside a job, and the program that runs in each leaf.
INSIDE = {
    f"{step}{child}": program
    for step in ("step_batch", "step_extern")
    for child, program in {"": "", "/slurm": "slurmstepd", "/user": "", "/user/task_0": "python3"}.items()
}
OTHER_MEMORY_KEYS = """kernel kernel_stack pagetables sec_pagetables percpu sock vmalloc shmem zswap zswapped
    file_mapped file_dirty file_writeback swapcached anon_thp file_thp shmem_thp inactive_anon active_anon
    active_file unevictable slab_reclaimable slab_unreclaimable slab workingset_refault_anon
    workingset_refault_file workingset_activate_anon workingset_activate_file workingset_restore_anon
    workingset_restore_file workingset_nodereclaim pgscan pgsteal pgscan_kswapd pgscan_direct pgsteal_kswapd
    pgsteal_direct pgfault pgmajfault pgrefill pgactivate pgdeactivate pglazyfree pglazyfreed thp_fault_alloc
    thp_collapse_alloc"""
OTHER_MEMINFO_KEYS = """Buffers Cached SwapCached Active Inactive Active(anon) Inactive(anon) Active(file)
    Inactive(file) Unevictable Mlocked SwapTotal SwapFree Dirty Writeback AnonPages Mapped Shmem KReclaimable
    Slab SReclaimable SUnreclaim KernelStack PageTables NFS_Unstable Bounce WritebackTmp CommitLimit
    Committed_AS VmallocTotal VmallocUsed VmallocChunk Percpu AnonHugePages Hugepagesize DirectMap4k"""
OTHER_STATUS_KEYS = """VmPeak VmSize VmLck VmPin VmHWM VmRSS RssAnon RssFile RssShmem VmData VmStk VmExe VmLib
    VmPTE VmSwap HugetlbPages"""
UNLIMITED_CGROUP = {
    "cgroup.controllers": "cpuset cpu memory\n",
    "cgroup.subtree_control": "cpuset cpu memory\n",
    "cgroup.events": "populated 1\nfrozen 0\n",
    "cgroup.procs": "",
    "cgroup.type": "domain\n",
    "cpu.max": "max 100000\n",
    "cpu.weight": "100\n",
    "cpuset.mems": "0\n",
    "memory.events": "low 0\nhigh 0\nmax 0\noom 0\noom_kill 0\n",
    "memory.low": "0\n",
    "memory.high": "max\n",
    "memory.max": "max\n",
    "memory.swap.current": "0\n",
    "memory.swap.max": "max\n",
}


@dataclass
class Job:
    number: int
    cores: range
    busy: float  # The share of its cores' time that it uses.
    used_bytes: int

    @property
    def cgroup(self) -> str:
        return f"{SCOPE}/job_{self.number}"


def put(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)


def replace(path: Path, text: str) -> None:
    """So that no reader sees half a file."""
    draft = path.with_name("draft")
    draft.write_text(text)
    draft.replace(path)


def rows(names: str, rest: str) -> str:
    return "".join(f"{name}{rest}\n" for name in names.split())


def cpu_stat(job: Job, seconds: float) -> str:
    usec = round(job.busy * len(job.cores) * seconds * 1e6)
    used = f"usage_usec {usec}\nuser_usec {usec - usec // 10}\nsystem_usec {usec // 10}\n"
    return used + rows("nr_periods nr_throttled throttled_usec nr_bursts burst_usec", " 0")


def proc_stat(busy: list[float], seconds: float) -> str:
    ticks = round(seconds * TICKS_PER_SECOND)
    user = [round(share * ticks) for share in busy]
    lines = [f"cpu  {sum(user)} 0 0 {ticks * len(busy) - sum(user)} 0 0 0 0 0 0"]
    lines += [f"cpu{number} {spent} 0 0 {ticks - spent} 0 0 0 0 0 0" for number, spent in enumerate(user)]
    lines += ["intr" + " 0" * 4000, "ctxt 1", f"btime {NOW - 3600}", "processes 1", "procs_running 1"]
    return "\n".join(lines) + "\n"


def write_process(root: Path, pid: int, program: str, job: Job, child: str) -> None:
    daemon = program == "slurmstepd"
    ids = "\t".join([str(0 if daemon else NOBODY)] * 4)
    status = f"Name:\t{program}\n" + rows("Tgid Pid", f":\t{pid}") + rows("Uid Gid", f":\t{ids}")
    files = {
        "cgroup": f"0::/{job.cgroup}/{child}\n",
        "cmdline": f"slurmstepd: [{job.number}.batch]\0" if daemon else f"{program}\0",
        "comm": f"{program}\n",
        "environ": f"HOME=/nonexistent\0PATH=/usr/bin\0SLURM_JOB_ID={job.number}\0",
        "stat": f"{pid} ({program}) S 1 {pid} {pid}" + " 0" * 46 + "\n",
        "status": status + rows(OTHER_STATUS_KEYS, ":\t    4096 kB"),
    }
    put(root / "proc" / str(pid), files)


def write_job(root: Path, job: Job) -> None:
    """Only the job's own counters are true; its children repeat them."""
    cpuset, limit = f"{job.cores[0]}-{job.cores[-1]}\n", f"{len(job.cores) * MIB_PER_CPU * MIB}\n"
    memory = f"anon {job.used_bytes}\nfile {CACHE_BYTES}\ninactive_file {CACHE_BYTES}\n"
    files = UNLIMITED_CGROUP | {
        "cpu.stat": cpu_stat(job, 0),
        "cpuset.cpus": cpuset,
        "cpuset.cpus.effective": cpuset,
        "memory.current": f"{job.used_bytes + CACHE_BYTES}\n",
        "memory.stat": memory + rows(OTHER_MEMORY_KEYS, " 0"),
        "memory.high": limit,
        "memory.max": limit,
    }
    folder = root / "sys/fs/cgroup" / job.cgroup
    put(folder, files)
    for pid, (child, program) in enumerate(INSIDE.items(), job.number * 10):
        put(folder / child, files | {"cgroup.procs": f"{pid}\n" if program else ""})
        if program:
            write_process(root, pid, program, job, child)


def write_machine(root: Path, cores: int, used_bytes: int) -> None:
    total_kib, half = cores * 4096 * 1024, cores // 2
    free = rows("MemFree MemAvailable", f": {total_kib - used_bytes // 1024} kB")
    cpuinfo = "processor\t: {}\nphysical id\t: 0\ncore id\t\t: {}\ncpu cores\t: {}\n\n"
    files = {
        "meminfo": f"MemTotal: {total_kib} kB\n{free}" + rows(OTHER_MEMINFO_KEYS, ":       0 kB"),
        "cpuinfo": "".join(cpuinfo.format(number, number % half, half) for number in range(cores)),
    }
    put(root / "proc", files)
    cpus = root / "sys/devices/system/cpu"
    put(cpus, dict.fromkeys(("online", "possible", "present"), f"0-{cores - 1}\n"))
    for number in range(cores):
        core = number % half
        place = {"core_id": core, "physical_package_id": 0, "thread_siblings_list": f"{core},{core + half}"}
        put(cpus / f"cpu{number}/topology", {name: f"{value}\n" for name, value in place.items()})
    for folder in ("", "system.slice", SCOPE):
        put(root / "sys/fs/cgroup" / folder, UNLIMITED_CGROUP | {"cpuset.cpus.effective": f"0-{cores - 1}\n"})


def generate(shape: Shape) -> tuple[int, list[Job]]:
    """The number of cores, and the jobs on them."""
    rng, cores = random.Random(shape.seed), max(2, shape.nodes * 128 // 1000 * 2)
    count = min(cores, max(1, shape.jobs // 5))
    width = cores // count
    return cores, [
        Job(
            number=1000 + index,
            cores=range(index * width, (index + 1) * width),
            busy=rng.choice([0.0, round(rng.random(), 2), 1.0]),
            used_bytes=rng.randint(100, MIB_PER_CPU - 100) * width * MIB,
        )
        for index in range(count)
    ]


def expected(cores: int, jobs: list[Job]) -> list[Total]:
    """A job's CPU rate is left out: it depends on when its file was last written, unlike a core's."""
    held, used_bytes = sum(len(job.cores) for job in jobs), sum(job.used_bytes for job in jobs)
    return [
        Total("allocation_info", len(jobs)),
        Total("node_physical_capacity", cores, {"resource": "cpu"}),
        Total("allocation_allocated", held, {"resource": "cpu"}),
        Total("allocation_allocated", held * MIB_PER_CPU * MIB, {"resource": "memory"}),
        Total("allocation_used", used_bytes, {"resource": "memory"}),
        Total("core_holder_info", held),
        Total("core_utilization_ratio", sum(job.busy * len(job.cores) for job in jobs), tolerance=0.02),
    ]


@contextlib.contextmanager
def serve(shape: Shape) -> Iterator[Served]:
    cores, jobs = generate(shape)
    busy = [job.busy for job in jobs for _ in job.cores]
    busy += [0.0] * (cores - len(busy))

    def advance() -> None:
        seconds = time.monotonic()
        replace(root / "proc/stat", proc_stat(busy, seconds))
        for job in jobs:
            replace(root / "sys/fs/cgroup" / job.cgroup / "cpu.stat", cpu_stat(job, seconds))

    def keep_advancing() -> None:
        while True:
            time.sleep(0.4)
            advance()

    # In memory, like the file systems that it stands for.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        root = Path(folder)
        write_machine(root, cores, sum(job.used_bytes for job in jobs))
        for job in jobs:
            write_job(root, job)
        advance()
        paths = {"procfs": f"{root}/proc", "sysfs": f"{root}/sys", "cgroupfs": f"{root}/sys/fs/cgroup"}
        with in_background(keep_advancing):
            yield Served({"type": "host", "node": "n01", **paths}, expected(cores, jobs))
