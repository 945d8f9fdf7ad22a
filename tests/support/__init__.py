"""What the end-to-end tests, the live tests and the benchmark share."""

import contextlib
import itertools
import os
import random
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build")).resolve()
# Downloads and builds that outlive a test run, such as Hadoop's jars.
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "cluster_exporter"
MIB = 1 << 20

T = TypeVar("T")


# Below the range that the kernel hands out, where another test's socket could take one before it is used.
_PORTS = itertools.cycle(random.sample(range(12000, 32000), 20000))


def free_port() -> int:
    for port in _PORTS:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            break
    return port


def wait_for(probe: Callable[[], T | None], what: str, seconds: float = 30) -> T:
    """Returns the first true result of `probe`, which may raise OSError or AssertionError until then."""
    deadline = time.monotonic() + seconds
    pause = 0.02
    while True:
        last: object
        try:
            last = result = probe()
            if result:
                return result
        except (OSError, AssertionError) as error:
            last = error
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds} s for {what}; last result: {last!r}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)
