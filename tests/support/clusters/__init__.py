"""One module per source type, each with `recorded()`: a context manager that serves a busy cluster."""

from dataclasses import dataclass
from typing import Any

from support.mock import MockServer


@dataclass
class Cluster:
    source: dict[str, Any]  # An entry for `sources`, with `type` and `cluster`.
    server: MockServer | None = None  # For an HTTP source, the scheduler itself.
    main_path: str = ""  # The request without which the source is down.
