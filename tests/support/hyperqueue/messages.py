"""Synthetic messages in the layout of HyperQueue 0.26."""

import struct
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

ERROR, EVENT = 13, 16
NONE = b"\0"
PINS = ["none", "taskset", "omp"]

# A range of units, a list of their labels, or a plain amount.
Pool = range | list[str] | float
# The indices of whole units, the fraction held of each index, or a plain amount.
Held = Sequence[int] | dict[int, float] | float
# For each job and task id, what it holds of each resource.
Tasks = Mapping[tuple[int, int], Mapping[str, Held]]
# The amount of each resource, or None for all of it.
Request = Mapping[str, float | None]
# A PCI address and how busy that GPU is, in percent.
Gpu = tuple[str, float]


def u32(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def u64(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def text(value: str | bytes) -> bytes:
    raw = value.encode() if isinstance(value, str) else value
    return u64(len(raw)) + raw


def listed(items: Iterable[bytes]) -> bytes:
    parts = list(items)
    return u64(len(parts)) + b"".join(parts)


def optional(value: bytes | None) -> bytes:
    return NONE if value is None else b"\1" + value


def duration(seconds: int) -> bytes:
    return u64(seconds) + u32(0)


def date(seconds_ago: float) -> bytes:
    return text(datetime.fromtimestamp(time.time() - seconds_ago, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"))


def amount(value: float) -> bytes:
    return u64(round(value * 10_000))


def _pool(name: str, pool: Pool) -> bytes:
    if isinstance(pool, range):
        return text(name) + u32(2, pool[0], pool[-1])
    if isinstance(pool, list):
        return text(name) + u32(0) + listed(map(text, pool))
    return text(name) + u32(3) + amount(pool)


def configuration(host: str, pools: Mapping[str, Pool], interval: int | None = None) -> bytes:
    resources = listed(_pool(*each) for each in pools.items()) + listed([])
    names = text(f"{host}:1") + text(host) + text("default") + text("/work")
    reporting = duration(8) + optional(duration(interval) if interval else None) + listed([])
    return resources + names + reporting + NONE + NONE + duration(30) + u32(0, 0) + listed([])


def worker(
    number: int,
    configured: bytes,
    *,
    running: int = 1,
    age: float = 7200,
    ended_ago: float | None = None,
    multi_node: tuple[int, float] | None = None,
) -> bytes:
    """`multi_node` is the job of such a task, and how many seconds ago it started."""
    if ended_ago is not None:
        state = optional(date(ended_ago) + u32(3)) + NONE + NONE
    elif multi_node:
        state = NONE + optional(u32(1) + b"\1") + optional(u32(multi_node[0], 0) + date(multi_node[1]))
    else:
        state = NONE + optional(u32(0, running, running) + b"\0") + NONE
    return u32(number) + optional(u32(number) + configured + date(age) + state)


def worker_list(workers: Iterable[bytes]) -> bytes:
    return u32(5) + listed(workers)


def job(
    number: int, name: str | bytes = "job", running: int = 0, waiting: int = 0, finished: int = 0
) -> bytes:
    counts = u32(running + waiting + finished, running, finished, 0, 0, 0)
    return u32(number) + text(name) + counts + b"\0" + NONE + listed([])


def job_list(jobs: Iterable[bytes]) -> bytes:
    return u32(0) + listed(jobs)


def array(*variants: Request, pin: str = "none", command: str = "true") -> bytes:
    """One submit of a job. Its tasks may have any one of the `variants`."""

    def request(amounts: Request) -> bytes:
        asked = (text(name) + (u32(5) if n is None else u32(0) + amount(n)) for name, n in amounts.items())
        return u32(0) + listed(asked) + duration(0) + u32(10_000)

    environment = listed([text("COMMAND") + text(command)])
    output = u32(1) + text("stdout") + u32(0)
    program = u32(0) + listed([text(command)]) + environment + output + u32(0) + text("") + text("/work")
    task = program + u32(PINS.index(pin)) + b"\0" + optional(duration(60)) + u32(0, 2)
    tasks = u32(0) + listed([u32(0, 1, 1)]) + NONE + listed(map(request, variants)) + task
    return date(60) + tasks + text("/work") + NONE


def job_detail(number: int, *submits: bytes) -> bytes:
    detail = job(number) + text("job") + NONE + listed(submits) + u64(0, 0) + date(60) + date(0)
    return u32(1) + listed([u32(number) + optional(detail)]) + text("server")


def forgotten_job(number: int) -> bytes:
    return u32(1) + listed([u32(number) + NONE]) + text("server")


def _held(name: str, held: Held) -> bytes:
    if isinstance(held, float | int):
        return text(name) + listed([]) + amount(held)
    shares = held if isinstance(held, dict) else dict.fromkeys(held, 1.0)
    indices = listed(u32(index, round(share % 1 * 10_000)) for index, share in shares.items())
    return text(name) + indices + amount(sum(shares.values()))


def _gpus(gpus: Sequence[Gpu]) -> bytes:
    return optional(
        listed(text(name) + struct.pack("<2f", busy, 50) for name, busy in gpus) if gpus else None
    )


def overview(
    worker_id: int,
    tasks: Tasks,
    percents: Sequence[float],
    nvidia: Sequence[Gpu] = (),
    amd: Sequence[Gpu] = (),
) -> bytes:
    holdings = listed(
        u32(*ids) + listed(_held(*each) for each in held.items()) for ids, held in tasks.items()
    )
    loads = listed(struct.pack("<f", percent) for percent in percents)
    hardware = loads + u64(32 << 30, 24 << 30, *[0] * 6) + _gpus(nvidia) + _gpus(amd) + u64(0)
    return u32(EVENT) + u64(0) + u32(2, worker_id) + holdings + optional(hardware)


def error(reason: str) -> bytes:
    return u32(ERROR) + text(reason)
