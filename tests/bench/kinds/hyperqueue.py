"""HyperQueue 0.26 with a key. Each worker runs a task on each of its 128 cores and reports every 2 s."""

import contextlib
import random
from collections import Counter
from collections.abc import Iterator

from bench.kinds import Served
from bench.server import in_background
from bench.shapes import Shape
from bench.totals import Total
from support.hyperqueue import messages
from support.hyperqueue.server import Replies, Server

CORES = 128
JOBS_PER_WORKER = 8
OVERVIEW_SECONDS = 2


def generate(shape: Shape) -> tuple[Replies, list[Total]]:
    """Every job is pinned, so that all idle CPU time belongs to one."""
    rng = random.Random(shape.seed)
    running: Counter[int] = Counter()
    workers, busy = [], 0.0
    replies = Replies(workers=b"", jobs=b"")
    for number in range(1, shape.nodes + 1):
        tasks = {}
        for core, job in enumerate(
            rng.choices(range(1, shape.jobs + 1), k=JOBS_PER_WORKER) * (CORES // JOBS_PER_WORKER)
        ):
            tasks[job, running[job]] = {"cpus": [core]}
            running[job] += 1
        percents = [rng.randrange(101) for _ in range(CORES)]
        busy += sum(percents) / 100
        pools = {"cpus": [str(core) for core in range(CORES)]}
        workers.append(messages.worker(number, messages.configuration(f"node{number}", pools), running=CORES))
        replies.events.append(messages.overview(number, tasks, percents))

    jobs = range(1, shape.jobs + shape.more_pending + 1)
    name = "sweep".ljust(shape.name_length, "n")
    submit = messages.array({"cpus": 1}, pin="taskset")
    replies.workers = messages.worker_list(workers)
    replies.jobs = messages.job_list(messages.job(job, name, running[job], waiting=1) for job in jobs)
    replies.details = {job: messages.job_detail(job, submit) for job in jobs}

    cpus, cpu = CORES * shape.nodes, {"resource": "cpu"}
    return replies, [
        Total("node_info", shape.nodes),
        Total("job_info", len(jobs), capped="job"),
        Total("scheduler_capacity", cpus, cpu),
        Total("scheduler_allocated", cpus, cpu),
        Total("scheduler_pending", len(jobs), cpu),
        Total("scheduler_idle_allocated", cpus - busy, cpu),
    ]


@contextlib.contextmanager
def serve(shape: Shape) -> Iterator[Served]:
    replies, totals = generate(shape)
    server = Server(replies, interval=OVERVIEW_SECONDS)
    with contextlib.closing(server), in_background(server.serve):
        yield Served({"type": "hyperqueue", "server_dir": str(server.folder)}, totals)
