"""Loads tests/fixtures/hyperqueue."""

import json
import re
from datetime import UTC, datetime, timedelta

from support import FIXTURES
from support.hyperqueue.server import Replies

RECORDINGS = FIXTURES / "hyperqueue"
_DATE = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
_RECORDED_BY = datetime(2027, 1, 2, 14, 6)


def messages(recording: str, name: str) -> list[bytes]:
    """With their dates moved to a minute or two ago."""
    shift: timedelta = datetime.now(UTC).replace(tzinfo=None, microsecond=0) - _RECORDED_BY

    def moved(date: re.Match[bytes]) -> bytes:
        return (datetime.fromisoformat(date[0].decode()) + shift).isoformat().encode()

    lines = (RECORDINGS / recording / f"{name}.hex").read_text().split()
    return [_DATE.sub(moved, bytes.fromhex(line)) for line in lines]


def replies(recording: str = "cluster-0.26.2") -> Replies:
    return Replies(
        workers=messages(recording, "workers")[0],
        jobs=messages(recording, "jobs")[0],
        details=dict(enumerate(messages(recording, "job-details"), start=1)),
        events=list(messages(recording, "events")),
        version=json.loads((RECORDINGS / recording / "access.json").read_text())["version"],
    )
