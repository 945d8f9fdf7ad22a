"""The recorded 0.26.2 cluster, with its encryption: four workers, GPUs, and pinned and multi-node jobs."""

import contextlib
from collections.abc import Iterator

from support.clusters import Cluster
from support.hyperqueue import recordings
from support.hyperqueue.server import Server


@contextlib.contextmanager
def recorded() -> Iterator[Cluster]:
    with Server(recordings.replies(), interval=0.5) as server:
        yield Cluster(server.source)
