"""JSON replies, and the recorded records that some are copies of."""

import functools
import gzip
import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Reply:
    def __init__(self, value: object, *, compressible: bool = True) -> None:
        self.plain = json.dumps(value, separators=(",", ":"), check_circular=False).encode()
        self.compressible = compressible and len(self.plain) >= 1024

    @functools.cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.plain, 6)


def templates(name: str) -> dict[str, Any]:
    """Real records to give new values to, so that generated ones keep every field."""
    records: dict[str, Any] = json.loads((Path(__file__).parent / "templates" / f"{name}.json").read_bytes())
    return records
